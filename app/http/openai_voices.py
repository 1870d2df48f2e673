"""Who speaks for the `voice` and `model` of a request in OpenAI's API."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from ...runtime.errors import BadInput, NotFound, near_matches
from ...runtime.families import follows_instructions
from ...runtime.messages import Message
from ...runtime.request import Request
from ...runtime.settings import Settings
from ...runtime.synthesizer import Synthesizer
from ...runtime.voices.mixing import MAX_VOICES, mix
from ...runtime.voices.selection import is_role
from ...runtime.voices.voice import Voice

GENDERS = {
    **dict.fromkeys(("alloy", "nova", "shimmer", "coral", "sage", "marin"), "female"),
    **dict.fromkeys(("echo", "onyx", "fable", "ash", "ballad", "verse", "cedar"), "male"),
}  # the longest known first, for they are the first to get voices of their own
WEIGHTED = re.compile(r"([^()]+)\(([^()]*)\)")


def aliases(settings: Settings) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in settings.openai_voices)
    return {name.strip().casefold(): voice.strip() for name, _, voice in pairs}


class VoiceNames:
    """In order: the openai_voices setting, an installed voice, a role, one of OpenAI's names, a mix."""

    def __init__(self, synthesizer: Synthesizer, model: str) -> None:
        self._synthesizer = synthesizer
        self._aliases = aliases(synthesizer.settings)
        self._voices = synthesizer.voices()
        model = model.strip().casefold()
        self._of_model = [voice for voice in self._voices if voice.model.name.casefold() == model] or [
            voice for voice in self._voices if voice.model.engine == model
        ]

    def resolve(self, request: Request) -> tuple[Request, list[Message]]:
        """The request as the Synthesizer understands it, and any warnings."""
        name = self._unaliased(str(request.voice or ""))
        models = tuple({voice.model.name for voice in self._of_model})
        request = request.but(voice=name, prefer_models=models, live_by_default=not name)
        if voice := self._installed(name):
            return request.but(voice=voice), []
        if gender := GENDERS.get(name.casefold()):
            return request.but(voice=gender, prefer_live=True, choose=partial(_share, name.casefold())), []
        if not name or is_role(name) or not self._voices:
            return request, []
        if "+" in name or WEIGHTED.fullmatch(name):
            voice, warnings = self._mix(name)
            return request.but(voice=voice), warnings
        if "/" in name:  # its model may be on its way
            return request, []
        raise self._unknown(name)

    def follows_instructions(self, voice: str | Voice | None) -> bool:
        candidates = [voice] if isinstance(voice, Voice) else self._of_model or self._voices
        return any(follows_instructions(candidate) for candidate in candidates)

    def _unaliased(self, name: str) -> str:
        return self._aliases.get(name.casefold(), name)

    def _installed(self, name: str) -> Voice | None:
        folded = name.casefold()
        named = [voice for voice in self._voices if folded in (voice.id.casefold(), voice.name.casefold())]
        if not named:
            return None
        return next((voice for voice in named if voice in self._of_model), None) or self._synthesizer.voice(
            name
        )

    def _mix(self, recipe: str) -> tuple[Voice, list[Message]]:
        """`a+b`, or with weights `a(2)+b(1)`. It is not saved."""
        if len(parts := recipe.split("+")) > MAX_VOICES:
            raise BadInput("mix_too_many", most=MAX_VOICES, field="voice")
        weights: Counter[str] = Counter()
        for name, weight in map(_weighted, parts):
            weights[self._ingredient(name).id] += weight  # type: ignore[assignment]
        if len(weights := +weights) == 1:
            return self._synthesizer.voice(*weights), []
        try:
            return mix(self._synthesizer, "+".join(each.partition("/")[2] for each in weights), weights)
        except BadInput as error:
            error.field = "voice"
            raise

    def _ingredient(self, name: str) -> Voice:
        name = self._unaliased(name)
        voice = self._installed(name) or _namesake(name.casefold(), self._of_model + self._voices)
        if not voice:
            raise self._unknown(name, in_mix=True)
        return voice

    def _unknown(self, name: str, *, in_mix: bool = False) -> Exception:
        if problem := self._synthesizer.saved_voices.problems(self._synthesizer.models.usable()).get(name):
            return problem
        known = [*([] if in_mix else [*GENDERS, *self._aliases]), *(voice.name for voice in self._voices)]
        return NotFound(
            "unknown_in_mix" if in_mix else "unknown_voice",
            name=name[:100],
            field="voice",
            **(near_matches(name, known) or {"more": Message("see_voices")}),
        )


def _weighted(part: str) -> tuple[str, float]:
    match = WEIGHTED.fullmatch(part.strip())
    name, weight = match.groups() if match else (part, "1")
    if not name.strip() or not re.fullmatch(r"\d{1,9}(\.\d*)?|\.\d+", weight.strip()):
        raise BadInput("bad_mix", part=part[:100], field="voice")
    return name.strip(), float(weight)


def _namesake(name: str, voices: Sequence[Voice]) -> Voice | None:
    """A voice called PREFIX_name, after one of OpenAI's."""
    return next((voice for voice in voices if name in GENDERS and voice.name.endswith(f"_{name}")), None)


def _share(name: str, voices: list[Voice]) -> Voice:
    """Deal the voices out among OpenAI's names, so that names sound different while voices last."""
    rivals = [other for other in GENDERS if GENDERS[other] == GENDERS[name]]
    if voices[0].gender != GENDERS[name]:  # the other gender's names may draw on these too
        rivals = list(GENDERS)
    namesakes = {other: voice for other in rivals if (voice := _namesake(other, voices))}
    if name in namesakes:
        return namesakes[name]
    distinct: dict[str, Voice] = {}  # two models may have one speaker
    for voice in sorted(voices, key=lambda voice: voice in namesakes.values()):
        distinct.setdefault(voice.name, voice)
    place = [other for other in rivals if other not in namesakes].index(name)
    return list(distinct.values())[place % len(distinct)]
