"""Voices that the official CosyVoice code saved: spk2info.pt, or one of its entries in a file of its own."""

from collections.abc import Mapping

from ..errors import BadInput, NotFound
from ..synthesizer import Synthesizer
from .cloning import LONGEST, check_language, choose_model, unless_base
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice

TOKEN_RATE, HOP = 50, 256


def import_voice(
    synthesizer: Synthesizer,
    name: str,
    speakers: Mapping[str, Arrays],
    *,
    speaker: str | None = None,
    language: str | None = None,
    gender: str | None = None,
    model: str | None = None,
) -> Made:
    """One of a file's `speakers`: the one called `speaker`, or else `name`, or else the only new one."""
    arrays = speakers[_choose(synthesizer, speakers, speaker, name)]
    if "prompt_mel" in arrays:
        target, kind = choose_model(synthesizer, model), "clone"
        warnings = _check_rate(arrays) + unless_base(target)
    else:
        target, kind, warnings = choose_model(synthesizer, model, "sft"), "imported", []
    language, gender = check_language(language, target), check_gender(gender)
    return Made(Voice(target, name, language, gender, kind, revision(arrays), arrays.copy), warnings)


def _choose(synthesizer: Synthesizer, speakers: Mapping[str, Arrays], speaker: str | None, name: str) -> str:
    if not speakers:
        raise BadInput("The file holds no voice. The official code saves its voices in spk2info.pt.")
    if (speaker or name) in speakers:
        return speaker or name
    choices = ", ".join(map(repr, speakers))
    if speaker:
        raise NotFound(f"The file has no voice {speaker!r}. It has {choices}.")
    # The official code saves a new voice among its checkpoint's own.
    added = speakers.keys() - {voice.name for voice in synthesizer.voices() if voice.kind == "preset"}
    if len(candidates := added or speakers.keys()) > 1:
        raise BadInput(f"The file has several voices. Say which with --speaker: {choices}.")
    return next(iter(candidates))


def _check_rate(arrays: Arrays) -> list[str]:
    """The mel's length against the tokens' tells the sample rate at which it was taken."""
    seconds = len(arrays["flow_prompt_tokens"]) / TOKEN_RATE
    rate = arrays["prompt_mel"].shape[1] * HOP / seconds
    if seconds > LONGEST or not 21_000 < rate < 25_000:
        raise BadInput("That voice was saved for another model than CosyVoice-300M. Clone it from its clip.")
    warning = (
        "The release of the official code that saved this voice read its clip at 24 kHz, where the model "
        "expects 22,050 Hz. Cloning from the clip itself avoids that."
    )
    return [warning] if rate > 23_000 else []
