"""Which voice speaks: the one named, or the best that is installed for a role and the text's languages."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import BadInput, NotFound, NoVoice, near_matches
from ..models import Model
from ..request import Request
from ..settings import Settings
from ..system import machine
from ..text import Segment
from .voice import Voice

ROLE = re.compile(r"(female|male)(?:[_-]([a-z]{2,3})(?:[_-][a-z]{2,4})?)?", re.IGNORECASE)
SLOWEST_FIRST = ("cosyvoice", "kokoro", "piper")
MODELS_TO_ADD = {
    "en": "en_US-ljspeech-medium",
    "zh": "kokoro (or cosyvoice-300m-sft)",
    "ja": "kokoro (or cosyvoice-300m-sft)",
    "yue": "cosyvoice-300m-sft",
    "ko": "cosyvoice-300m-sft",
}
NEEDS_INSTRUCT = (
    "cannot follow an instruction. The preset voices of cosyvoice-300m-instruct can: "
    "cosyvoice-lite models add cosyvoice-300m-instruct"
)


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
    if len(matches) > 1:
        choices = " or ".join(voice.id for voice in matches)
        raise BadInput(f"More than one voice is called {name!r}. Say which: {choices}.", field="voice")
    if not matches:
        names = [voice.id if "/" in name else voice.name for voice in voices]
        names += [f"{voice.gender}_{voice.language}" for voice in voices if voice.gender]
        advice = near_matches(name, names) or " See: cosyvoice-lite voices list"
        raise NotFound(f"Unknown voice {name[:100]!r}.{advice}", field="voice")
    return matches[0]


def runs_live(model: Model, settings: Settings) -> bool:
    if settings.live_models:
        return model.name in settings.live_models
    return model.engine == "piper" or (model.engine == "kokoro" and machine.is_x86())


class Cast:
    """A request's main voice, and who stands in for sentences in a language that it lacks."""

    def __init__(
        self,
        request: Request,
        named: Voice | None,
        voices: Sequence[Voice],
        segments: Sequence[Segment],
        settings: Settings,
    ) -> None:
        self.warnings: list[str] = []
        self._request, self._settings = request, settings
        self._role = role_of(request.voice)
        self._voices = [named] if named else list(voices)
        if (request.instruct or "").strip():
            self._voices = [voice for voice in self._voices if voice.follows_instructions]
            if not self._voices:
                raise BadInput(
                    f"{named.id if named else 'What is installed'} {NEEDS_INSTRUCT}", field="instruct"
                )
        self._named = named
        self.main = self._choose_main(segments)

    def voice_for(self, segment: Segment) -> Voice:
        if not segment.runs or segment.language in self.main.languages:
            return self.main
        other = self._best(segment.language, {run.language for run in segment.runs})
        if other:
            self._warn(f"{self.main.id} does not speak {segment.language}, so {other.id} read that part.")
        else:
            self._warn(self._nobody_speaks(segment.language))
        return other or self.main

    def _choose_main(self, segments: Sequence[Segment]) -> Voice:
        weights: Counter[str] = Counter()
        for segment in segments:
            if segment.runs:
                weights[segment.language] += len(segment.text.encode())  # bytes track speaking time
        everything = {run.language for segment in segments for run in segment.runs}
        languages = [language for language, _ in weights.most_common()]
        for language in (*languages, *sorted(everything)):
            if voice := self._best(language, everything):
                gender, native = self._role
                if gender not in (None, voice.gender) or native not in (None, voice.language):
                    self._warn(f"No installed {self._request.voice} voice speaks this, so {voice.id} did.")
                return voice
        raise NoVoice(self._nobody_speaks(languages[0]), field="voice")

    def _best(self, language: str, everything: set[str]) -> Voice | None:
        settings, role = self._settings, self._role
        quickest_first = self._request.prefer_live or not machine.is_x86()

        def shortcomings(voice: Voice) -> tuple[int, ...]:
            places = [i for i, name in enumerate(settings.default_voices) if name in (voice.id, voice.name)]
            native = voice.language == (role.language or language)
            return (
                voice.kind != "preset" and not places,
                self._request.prefer_live and not runs_live(voice.model, settings),
                not everything.issubset(voice.languages),
                not (native or (places and not role.language)),
                role.gender not in (None, voice.gender),
                not places,
                not native,
                min(places, default=0),
                SLOWEST_FIRST.index(voice.model.engine) * (-1 if quickest_first else 1),
                voice.model.variant == "instruct",
            )

        return min(
            (voice for voice in self._voices if language in voice.languages), key=shortcomings, default=None
        )

    def _nobody_speaks(self, language: str) -> str:
        model = MODELS_TO_ADD.get(language, f"followed by a Piper voice for {language}")
        who = f"{self._named.id} does not speak" if self._named else "No installed voice speaks"
        return f"{who} {language}. For a voice that does, run: cosyvoice-lite models add {model}"

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)
