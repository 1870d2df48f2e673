"""Which voice speaks: the one named, or the best that is installed for a role and the text's languages."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .. import catalogue, families
from ..engines.family import Ability
from ..errors import BadInput, NotFound, NoVoice, Unavailable, near_matches
from ..families import abilities_of, family_of, follows_instructions
from ..inference.speed import keeps_up
from ..messages import Message
from ..model import Model
from ..models import ModelFolder
from ..request import Request
from ..settings import Settings
from ..system import machine
from ..text import Segment, kana
from .voice import Voice

ROLE = re.compile(r"(female|male)(?:[_-]([a-z]{2,3})(?:[_-][a-z]{2,4})?)?", re.IGNORECASE)


class Role(NamedTuple):
    gender: str | None = None
    language: str | None = None


def is_role(name: str) -> bool:
    return bool(ROLE.fullmatch(name))


def role_of(voice: str | Voice | None) -> Role:
    match = ROLE.fullmatch(voice.strip().lower()) if isinstance(voice, str) else None
    return Role(*match.groups()) if match else Role()


def find_voice(name: str, voices: Sequence[Voice]) -> Voice | None:
    """The voice with this id, or with this name if only one has it. None for a role or no name."""
    name = name.strip()
    if not name or is_role(name):
        return None
    matches = [voice for voice in voices if name in (voice.id, voice.name)] or [
        voice for voice in voices if name.casefold() in (voice.id.casefold(), voice.name.casefold())
    ]
    matches = [voice for voice in matches if not _is_borrowed(voice)] or matches
    if len(matches) > 1:
        choices = " or ".join(voice.id for voice in matches)
        raise BadInput("ambiguous_voice", name=name, choices=choices, field="voice")
    if not matches:
        names = [voice.id if "/" in name else voice.name for voice in voices]
        names += [f"{voice.gender}_{voice.language}" for voice in voices if voice.gender]
        raise NotFound(
            "unknown_voice",
            name=name[:100],
            field="voice",
            **(near_matches(name, names) or {"command": "voices list"}),
        )
    return matches[0]


def runs_live(model: Model, settings: Settings) -> bool:
    if settings.live_models:
        return model.name in settings.live_models
    return keeps_up(family_of(model).cost(model, settings), settings)


def can_read_kanji(model: Model) -> bool:
    return family_of(model).reads_kanji or kana.available()


def nothing_to_speak_with(models: ModelFolder, language: str = "en") -> Unavailable:
    if broken := [name for name, model in models.scan().items() if not isinstance(model, Model)]:
        return Unavailable("no_usable_voice", name=broken[0], command="doctor")
    command = catalogue.advice(models, language=language)
    remedy = Message("no_voices", **command)
    if any(Ability.CLONE in abilities_of(model) for model in models.usable()):
        remedy = remedy.then(Message("or_clone"))
    return Unavailable(remedy)


class Selection:
    """A request's main voice, and who stands in for sentences in a language that it lacks."""

    def __init__(
        self,
        request: Request,
        named: Voice | None,
        voices: Sequence[Voice],
        segments: Sequence[Segment],
        settings: Settings,
        models: ModelFolder,
        warn: Callable[[Message], None],
    ) -> None:
        self._warn = warn
        self._request, self._settings, self._models = request, settings, models
        self._installed = voices
        self._role = role_of(request.voice)
        self._voices = [named] if named else list(voices)
        if (request.instruct or "").strip():
            self._voices = [voice for voice in self._voices if follows_instructions(voice)]
            if not self._voices:
                who = named.id if named else Message("what_is_installed")
                remedy = self._remedy(follows_instructions, ability=Ability.INSTRUCT)
                raise BadInput("no_instructions", who=who, field="instruct", **remedy)
        self._named = named
        self.main = self._choose_main(segments)

    def voice_for(self, segment: Segment) -> Voice:
        if not segment.runs:
            return self.main
        languages = {run.language for run in segment.runs}
        if segment.language not in self.main.languages:
            lacking, other = segment.language, self._voice(segment.language, languages)
        elif self._request.chosen is not None and (foreign := sorted(languages - set(self.main.languages))):
            # A kept voice was not chosen with this sentence in view.
            lacking, other = foreign[0], self._voice(segment.language, languages, *foreign)
        else:
            return self.main
        if not other:
            self._warn(self._nobody_speaks(lacking))
        elif lacking in other.languages:
            self._warn(Message("stand_in", voice=self.main.id, language=lacking, reader=other.id))
            return other
        return self.main

    def _choose_main(self, segments: Sequence[Segment]) -> Voice:
        weights: Counter[str] = Counter()
        for segment in segments:
            if segment.runs:
                weights[segment.language] += len(segment.text.encode())  # bytes track speaking time
        everything = {run.language for segment in segments for run in segment.runs}
        languages = [language for language, _ in weights.most_common()]
        speaker = self._one_speaker(everything)
        for language in (*languages, *sorted(everything)):
            if voice := speaker or self._voice(language, everything):
                gender, native = self._role
                if gender not in (None, voice.gender) or native not in (None, voice.language):
                    self._warn(Message("no_such_role", voice=voice.id, role=self._request.voice))
                return voice
        raise NoVoice(self._nobody_speaks(languages[0]), field="voice")

    def _one_speaker(self, languages: set[str]) -> Voice | None:
        """Who stands for a name whatever the text, if that is a live voice that speaks all of this one."""
        if self._named or not self._request.choose:
            return None
        voice = self._best(machine.language(), set(), widest=True) or self._best("en", set(), widest=True)
        if not (voice and languages.issubset(voice.languages) and runs_live(voice.model, self._settings)):
            return None
        return voice if "ja" not in languages or can_read_kanji(voice.model) else None

    def _voice(self, language: str, everything: set[str], *also: str) -> Voice | None:
        """The one that an earlier request chose for this role in these languages, or else the best."""
        chosen = None if self._named else self._request.chosen
        instructed = "instructed" * bool((self._request.instruct or "").strip())
        wish = " ".join(filter(None, (*self._role, "in", language, *also, instructed)))
        if chosen and wish in chosen:
            if voice := next((voice for voice in self._voices if voice.id == chosen[wish]), None):
                return voice
            raise NotFound("narrator_gone", voice=chosen[wish], field="voice")
        if (voice := self._best(language, everything)) and chosen is not None:
            chosen[wish] = voice.id
        return voice

    def _best(self, language: str, everything: set[str], *, widest: bool = False) -> Voice | None:
        """`widest` prefers the voices with the most languages."""
        settings, role, request = self._settings, self._role, self._request
        in_a_hurry = request.prefer_live or request.live_by_default

        def lags(model: Model, is_default: bool = False) -> bool:
            # On ARM a large model may be ten times slower than speech, so it is for those who ask for it.
            minds = request.prefer_live or ((in_a_hurry or not machine.is_x86()) and not is_default)
            return minds and not runs_live(model, settings)

        def rank(voice: Voice) -> tuple[float, ...]:
            model = voice.model
            places = [i for i, name in enumerate(settings.default_voices) if name in (voice.id, voice.name)]
            native = voice.language == (role.language or language)
            return (
                model.name not in request.prefer_models,
                language == "ja" and not can_read_kanji(model),
                0 if places else _rank_of_kind(voice),
                lags(model, bool(places)),
                not everything.issubset(voice.languages),
                not (native or (places and not role.language)),
                role.gender not in (None, voice.gender),
                not places,
                not native,
                min(places, default=0),
                -len(voice.languages) * widest,
            )

        def order(voice: Voice) -> tuple[float, ...]:
            model = voice.model
            quickest_first = in_a_hurry or lags(model)
            return (
                family_of(model).cost(model, settings)
                if quickest_first
                else families.NAMES.index(model.engine),
                Ability.INSTRUCT in abilities_of(model),
            )

        able = [(rank(voice), voice) for voice in self._voices if language in voice.languages]
        if not able:
            return None
        least = min(faults for faults, _ in able)
        best = sorted((voice for faults, voice in able if faults == least), key=order)
        return request.choose(best) if request.choose else best[0]

    def _nobody_speaks(self, language: str) -> Message:
        remedy = self._remedy(lambda voice: language in voice.languages, language)
        if not self._named:
            return Message("nobody_speaks", language=language, **remedy)
        return Message("does_not_speak", voice=self._named.id, language=language, **remedy)

    def _remedy(
        self, able: Callable[[Voice], bool], language: str | None = None, ability: Ability | None = None
    ) -> dict[str, Any]:
        if other := min(
            filter(able, self._installed), key=lambda voice: voice.language != language, default=None
        ):
            return {"other": other.id}
        return catalogue.advice(self._models, language=language, ability=ability)


def _rank_of_kind(voice: Voice) -> int:
    """A role takes a preset before a saved voice, and that before one which was made for another model."""
    if Ability.DESIGN in abilities_of(voice.model):
        return 3  # it is someone else in each sentence
    if voice.kind != "preset":
        return 1
    return 2 if _is_borrowed(voice) else 0


def _is_borrowed(voice: Voice) -> bool:
    return voice.kind == "preset" and family_of(voice.model).borrowed_presets
