"""From a description to a voice.

A model that designs voices invents another one for each sentence. So it speaks one sample, which is cloned.
"""

import dataclasses
from collections.abc import Callable
from pathlib import Path

from ..audio.decode import Clip
from ..catalogue import to_install
from ..engines.family import Ability, Entry, Graphs
from ..errors import BadInput, NoVoice, TooLarge
from ..families import abilities_of, families
from ..model import Model
from ..options import MAX_INSTRUCT
from ..request import Request
from ..synthesizer import Synthesizer
from ..validation import check_unicode
from .cloning import check_language, clone
from .saved import check_gender
from .voice import Made, presets

# Each is one sentence of six to eight seconds, with many of its language's sounds.
SAMPLES = {
    "zh": "清晨的阳光穿过窗户，我泡上一杯热茶，慢慢翻开昨天没有读完的那本书。",
    "en": "Each morning I open the window, pour a cup of tea, and enjoy a few quiet pages of a good book.",
    "ja": "朝早く窓を開けて、温かいお茶を飲みながら、好きな本をゆっくり読みます。",
    "ko": "아침 일찍 창문을 열고, 따뜻한 차를 마시며 좋아하는 책을 천천히 읽습니다.",
    "de": "Früh am Morgen öffne ich das Fenster, trinke eine Tasse Tee und lese in Ruhe ein schönes Buch.",
    "fr": "Chaque matin, j'ouvre la fenêtre, je bois une tasse de thé et je lis tranquillement un bon livre.",
    "ru": "Рано утром я открываю окно, наливаю чашку горячего чая и спокойно читаю хорошую книгу.",
    "pt": "Todas as manhãs eu abro a janela, tomo um chá quente e leio algumas páginas de um bom livro.",
    "es": "Cada mañana abro la ventana, me sirvo una taza de té y leo con calma un buen libro.",
    "it": "Ogni mattina apro la finestra, bevo una tazza di tè e leggo con calma un bel libro.",
}


def sample_request(synthesizer: Synthesizer, description: str, language: str | None, seed: int) -> Request:
    _check_description(description)
    designer = _designer(synthesizer)
    language = _language(synthesizer, designer, description, language)
    return Request(SAMPLES[language], presets(designer)[0], language, seed=seed, instruct=description)


def design(
    synthesizer: Synthesizer,
    name: str,
    description: str,
    graphs: Callable[[Graphs], Path],
    *,
    language: str | None = None,
    seed: int = 0,
    gender: str | None = None,
    model: str | None = None,
) -> Made:
    """`language` is the sample's, by default the description's. `model` speaks the voice from then on."""
    gender, speaker = check_gender(gender), _speaker(synthesizer, model)
    request = sample_request(synthesizer, description, language, seed)
    stream, language = synthesizer.open(request), request.language
    speech = stream.collect()

    def recording(max_seconds: float) -> Clip:
        return Clip(speech.samples[: int(max_seconds * speech.sample_rate)], speech.sample_rate)

    about = {"transcript": SAMPLES[language], "language": language, "gender": gender, "model": speaker.name}
    try:
        voice, warnings = clone(synthesizer, name, recording, graphs, **about)
    except BadInput as error:
        if error.field != "clip":
            raise
        raise BadInput("sample_silent", field="seed") from error
    return Made(dataclasses.replace(voice, designed=True), [*stream.notes, *warnings])


def _check_description(description: str) -> None:
    check_unicode(description, "description")
    if len(description) > MAX_INSTRUCT:
        raise TooLarge("description_too_long", most=MAX_INSTRUCT, field="description")
    if not any(map(str.isalpha, description)):
        raise BadInput("no_description", field="description")


def _language(synthesizer: Synthesizer, designer: Model, description: str, language: str | None) -> str:
    spoken = [code for code in SAMPLES if code in designer.languages]
    if not (language := check_language(language, designer)):
        written = (segment.language for segment in synthesizer.segments(description) if segment.runs)
        language = next((code for code in written if code in spoken), "en")
    if language not in spoken:
        raise BadInput("design_language", language=language, languages=", ".join(spoken), field="language")
    return language


def _able(synthesizer: Synthesizer, ability: Ability) -> list[Model]:
    """Of the families that design voices, smallest first."""
    designing = {entry.engine for entry in _entries(Ability.DESIGN)}
    models = (model for model in synthesizer.models.usable() if model.engine in designing)
    return sorted((model for model in models if ability in abilities_of(model)), key=lambda model: model.size)


def _designer(synthesizer: Synthesizer) -> Model:
    if not (designers := _able(synthesizer, Ability.DESIGN)):
        raise _missing(synthesizer, Ability.DESIGN)
    return designers[0]


def _speaker(synthesizer: Synthesizer, name: str | None) -> Model:
    if not (speakers := _able(synthesizer, Ability.CLONE)):
        raise _missing(synthesizer, Ability.DESIGN, Ability.CLONE)
    if name and synthesizer.models.get(name) not in speakers:
        raise NoVoice("cannot_speak_design", name=name, other=speakers[0].name, field="model")
    return synthesizer.models.get(name) if name else speakers[0]


def _entries(ability: Ability) -> list[Entry]:
    """Of the families that design voices, smallest first."""
    designing = [f for f in families() if any(Ability.DESIGN in entry.abilities for entry in f.entries)]
    able = (entry for family in designing for entry in family.entries if ability in entry.abilities)
    return sorted(able, key=lambda entry: entry.download_bytes)


def _missing(synthesizer: Synthesizer, *needs: Ability) -> NoVoice:
    names = [_entries(ability)[0].name for ability in needs if not _able(synthesizer, ability)]
    commands = " && cosyvoice-lite ".join(f"models add {name}" for name in names)
    return NoVoice(
        "design_needs", names=", ".join(names), command=commands, field="model", **to_install(names[0])
    )
