"""Voices that a family's official code saved, in a file that holds one or several."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..engines.family import Ability
from ..errors import BadInput, NotFound
from ..families import abilities_of
from ..messages import Message
from ..model import Model
from ..synthesizer import Synthesizer
from .cloning import check_language, cloning_models, unless_trained
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice


class Imported(NamedTuple):
    arrays: Arrays
    kind: str  # "clone", or "imported" for a speaker vector alone
    warnings: list[Message]


# Each voice in a file by name, made or refused when called. None if the model's family has no such files.
Reader = Callable[[Model], Mapping[str, Callable[[], Imported]] | None]


def import_voice(
    synthesizer: Synthesizer,
    name: str,
    read: Reader,
    *,
    speaker: str | None = None,
    language: str | None = None,
    gender: str | None = None,
    model: str | None = None,
) -> Made:
    """One of a file's speakers: the one called `speaker`, or else `name`, or else the only new one."""
    fitting, refusals = {}, []
    for each in cloning_models(synthesizer, model):
        try:
            if (speakers := read(each)) is not None:
                fitting[each] = speakers[_choose(synthesizer, speakers, speaker, name)]()
        except BadInput as error:
            refusals.append(error)
    if not fitting:
        raise (
            refusals[0]
            if refusals
            else BadInput("no_voice_files", name=model or Message("what_is_installed"))
        )
    target = next(iter(fitting))
    if fitting[target].kind != "clone":  # a speaker vector is a preset in all but name
        target = min(fitting, key=lambda each: (not each.presets, Ability.INSTRUCT in abilities_of(each)))
    arrays, kind, warnings = fitting[target]
    warnings = warnings + (unless_trained(synthesizer, target) if kind == "clone" else [])
    language, gender = check_language(language, target), check_gender(gender)
    return Made(Voice(target, name, language, gender, kind, revision(arrays), arrays.copy), warnings)


def _choose(synthesizer: Synthesizer, speakers: Mapping[str, object], speaker: str | None, name: str) -> str:
    if not speakers:
        raise BadInput("file_has_no_voice")
    if (speaker or name) in speakers:
        return speaker or name
    choices = ", ".join(map(repr, speakers))
    if speaker:
        raise NotFound("file_lacks_voice", speaker=speaker, choices=choices)
    # The official code saves a new voice among its checkpoint's own.
    added = speakers.keys() - {voice.name for voice in synthesizer.voices() if voice.kind == "preset"}
    if len(candidates := added or speakers.keys()) > 1:
        raise BadInput("file_has_voices", choices=choices)
    return next(iter(candidates))
