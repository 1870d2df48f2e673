"""What a family of models declares of itself, as `FAMILY`. It is all that the core knows of one."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from ..audio.decode import Clip
from ..model import Model
from ..phonemes.sounds import Phonemes
from ..request import Request
from ..settings import QUALITY_STEPS, Settings
from ..speech import Samples
from ..text import Segment
from ..voices.voice import Arrays, Voice
from . import Engine, Step


class Ability(StrEnum):
    LIVE = "live"  # not declared: it follows from the family's `cost` and the machine
    QUALITY = "quality"  # its options have `steps`
    INSTRUCT = "instruct"
    CLONE = "clone"
    DESIGN = "design"
    MIX = "mix"


@dataclass(frozen=True)
class Entry:
    """A model that can be added by name."""

    name: str
    engine: str
    about: str
    languages: tuple[str, ...]
    repo: str
    download_bytes: int = 0  # roughly; 0 if unknown, as with the next two
    disk_bytes: int = 0  # once installed
    memory_bytes: int = 0  # while it speaks
    abilities: frozenset[Ability] = frozenset()  # those that it is worth installing for
    has_voices: bool = True
    variant: str | None = None
    modelscope: str = ""  # its repository there, for where Hugging Face cannot be reached
    about_zh: str = ""  # `about`, in Chinese
    accent: str = ""  # as `Family.accent` gives it, if all its voices share one
    cost: float = 0.0  # roughly what `Family.cost` will be with the default settings


class Extra(NamedTuple):
    """An optional dependency of ours, and a module that it brings."""

    name: str
    module: str


class Graphs(NamedTuple):
    """Published graphs that cloning runs as they are. They are fetched on first need."""

    folder: str  # hidden, beside the models
    repo: str
    files: tuple[str, ...]
    modelscope: str = ""  # as in `Entry`
    revision: str | None = None  # on Hugging Face, where one is known
    hashes: tuple[str, ...] = ()  # the SHA-256 of each file, where known
    download_bytes: int = 0  # roughly


class Enrolment(NamedTuple):
    """What a clone is made from."""

    model: Model
    clip: Clip
    transcript: Segment | None  # read like any text, and joined
    graphs: Path | None
    threads: int


Enrolling = Generator[Step, None, Arrays]


@dataclass(frozen=True)
class Cloning:
    enrol: Callable[[Enrolment], Enrolling]
    memory: int  # bytes that it takes meanwhile; it leaves nothing loaded
    graphs: Graphs | None = None
    trained: Callable[[Model], bool] = lambda model: True  # else it can clone, but the likeness is poorer
    follows_instructions: bool = True  # a clone does, if its model's presets do


@dataclass(frozen=True)
class Family:
    name: str  # as registered, and as manifests and saved voices have it
    title: str
    maker: str
    url: str
    create: Callable[[Model, Settings], Engine]
    # Seconds of work for a second of audio with these settings, on the machine of `speed.slowness`.
    cost: Callable[[Model, Settings], float]
    config: type = dict  # a dataclass for the `config` in its manifests
    entries: tuple[Entry, ...] = ()
    unlisted: Callable[[str], Entry | None] = lambda name: None  # a model that its name alone describes
    unlisted_about: str = ""
    for_language: Callable[[str], Entry | None] = lambda language: None  # an unlisted model to advise
    unlisted_languages: tuple[str, ...] = ()  # those that it has one for
    extra: Extra | None = None
    abilities: Callable[[Model], frozenset[Ability]] = lambda model: frozenset()
    languages: tuple[str, ...] = ()  # that all its models speak, whatever their manifests list

    # A frozen dataclass for `Utterance.options`. The flag is set for a request's first sentence.
    options: Callable[[Model, Request, Settings, bool], Any] = lambda *_: None
    plain_steps: Mapping[str, int] = field(default_factory=QUALITY_STEPS.copy)  # of a flow, by quality
    reads_kanji: bool = True  # else it needs their readings, from the `ja` extra
    merges_sentences: bool = False  # it may garble a lone word, so that joins a neighbour
    starts_at_once: Callable[[Model], bool] = lambda model: False  # however long a streamed sentence is
    alphabets: frozenset[str] = frozenset()  # which of a run's "ipa" and "pinyin" its engine says
    phonemise: Callable[[Segment, Voice], Phonemes] | None = None  # if its engine reads phonemes
    tunables: Mapping[str, Sequence[int]] = field(default_factory=dict)  # settings' values for `tune` to try
    instructions: Sequence[str] = ()  # that its makers list, for a page to suggest

    accent: Callable[[Voice], str] = lambda voice: ""  # a language tag such as en-GB, where it is known
    voice_arrays: frozenset[str] = frozenset()  # that a saved voice cannot speak without
    borrowed_presets: bool = False  # they were made for another model, so a role prefers a saved voice
    cloning: Cloning | None = None
    blend: Callable[[Sequence[Voice], Samples], Arrays] | None = None  # by shares that sum to 1

    trace: Callable[[Model, Settings, Arrays], Arrays] | None = None  # each stage's output for given inputs
