"""A voice for each speaker of a script or of subtitles."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from ...runtime import Synthesizer
from ...runtime.errors import BadInput, SpeechError, near_matches
from ...runtime.messages import Message, Notify
from ...runtime.request import Request
from ...runtime.voices.voice import Voice
from ..readers.item import Item

SAMPLE = 200  # characters of a speaker's, that tell their language


@dataclass
class Speaker:
    name: str
    voice: str = ""
    lines: int = 0
    sample: str = ""


class Casting:
    def __init__(self, parts: Mapping[str, str]) -> None:
        """`parts` are the voices that were asked for, by the speaker's name in `casefold`."""
        self._parts = parts
        self._speakers: dict[str, Speaker] = {}  # the narrator has no name

    @property
    def speakers(self) -> list[Speaker]:
        return [speaker for speaker in self._speakers.values() if speaker.name]

    def noting(self, items: Iterable[Item]) -> Iterator[Item]:
        """A table's voice column may name speakers too."""
        for item in items:
            if (name := item.options.get("voice", "")).casefold() in self._parts:
                item = replace(
                    item, speaker=name, options={k: v for k, v in item.options.items() if k != "voice"}
                )
            key = item.speaker.casefold()
            speaker = self._speakers.setdefault(key, Speaker(item.speaker, self._parts.get(key, "")))
            speaker.lines += 1
            speaker.sample = f"{speaker.sample} {item.text[:SAMPLE]}"[:SAMPLE]
            yield item
        for name in self._parts.keys() - self._speakers.keys():
            names = [speaker.name for speaker in self.speakers]
            listed = ", ".join(names[:20]) or Message("none")
            raise BadInput(
                "no_such_speaker", name=name, names=listed, field="cast", **near_matches(name, names)
            )

    def complete(self, synthesizer: Synthesizer, defaults: Request, notify: Notify) -> None:
        """Give those left out a voice that nobody else has. `defaults.chosen` keeps them for a later run."""
        chosen = {} if defaults.chosen is None else defaults.chosen
        left_out = [speaker for speaker in self.speakers if not speaker.voice]
        for speaker in left_out:
            speaker.voice = chosen.get(_role(speaker), "")
        taken = Counter(
            found[0]
            for speaker in self._speakers.values()
            if (speaker.voice or not speaker.name) and (found := _voice_of(speaker, synthesizer, defaults))
        )
        for speaker in left_out:
            if not speaker.voice and (found := _voice_of(speaker, synthesizer, defaults.but(voice=None))):
                voice = _distinct(*found, synthesizer, taken)
                speaker.voice = chosen[_role(speaker)] = voice.id
                taken[voice] += 1
            if speaker.voice:
                is_shared = sum(count for voice, count in taken.items() if voice.id == speaker.voice) > 1
                notify(
                    Message(
                        "voice_shared" if is_shared else "voice_given", name=speaker.name, voice=speaker.voice
                    )
                )

    def request(self, item: Item, defaults: Request) -> Request:
        voice = self._speakers[item.speaker.casefold()].voice
        return item.request(defaults.but(voice=voice) if voice else defaults)


def _role(speaker: Speaker) -> str:
    return ascii(f"speaker {speaker.name.casefold()}")


def _voice_of(speaker: Speaker, synthesizer: Synthesizer, defaults: Request) -> tuple[Voice, str] | None:
    """Who would speak their lines as things stand, and in which language."""
    with suppress(SpeechError):  # their rows will say why
        request = defaults.but(text=speaker.sample, voice=speaker.voice or defaults.voice, chosen=None)
        spoken = [each for each in synthesizer.read(request)[0] if each.segment.runs]
        return spoken[0].voice, spoken[0].segment.language
    return None


def _distinct(usual: Voice, language: str, synthesizer: Synthesizer, taken: Counter[Voice]) -> Voice:
    """From a model that is in use if that can be, since each one more takes memory."""
    models, genders = (
        {voice.model for voice in taken} or {usual.model},
        Counter(voice.gender for voice in taken),
    )
    return min(
        (voice for voice in synthesizer.voices() if language in voice.languages),
        default=usual,
        key=lambda voice: (
            taken[voice],
            voice.kind != "preset",
            voice.language != language,
            voice.model not in models,
            voice.model != usual.model and not synthesizer.runs_live(voice),
            genders[voice.gender],
            voice != usual,
        ),
    )
