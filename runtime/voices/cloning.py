"""From a clip to a voice, through the two cloning graphs."""

import hashlib
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ..audio.decode import Clip
from ..audio.resample import resample
from ..engines.cosyvoice.tokenizer import encode
from ..errors import BadInput, Busy, Cancelled, Damaged, NoVoice, TooLarge
from ..inference import mel
from ..inference.sessions import make_session, release_working_memory
from ..models import Model
from ..request import check_unicode
from ..synthesizer import Synthesizer
from ..system import machine
from ..text import normalise_language, read
from .saved import check_gender, revision
from .voice import Arrays, Made, Voice

SHORTEST, ADVISED, LONGEST = 1.0, 3.0, 30.0  # seconds; the speech tokenizer takes no more
LEAST_SOUND = 0.5  # seconds above SILENCE
SILENCE = 10 ** (-60 / 20)
MAX_TRANSCRIPT = 1000  # characters: twice what a quick speaker says in 30 s
MOST_WAITING = 32
GRAPH_MEMORY = 600 * machine.MB  # the larger graph, loaded and running
BASE_MODEL = "cosyvoice-300m"

_turn = threading.Lock()
_places = threading.BoundedSemaphore(MOST_WAITING)


def clone(
    synthesizer: Synthesizer,
    name: str,
    recording: Callable[[float], Clip],
    graphs: Callable[[], Path],
    *,
    transcript: str | None = None,
    language: str | None = None,
    gender: str | None = None,
    model: str | None = None,
) -> Made:
    """Zero-shot with a transcript, else cross-lingual.

    `recording(max_seconds)` decodes the clip, and `graphs()` finds or fetches the graphs' folder. Both are
    called late, so that a caller who waits holds no audio and a mistake costs no download.
    """
    target = choose_model(synthesizer, model)
    gender, language = check_gender(gender), check_language(language, target)
    words: Arrays = {}
    if transcript and transcript.strip():
        words["prompt_text_tokens"], language = _read_transcript(synthesizer, transcript, language)
    with _one_at_a_time():
        check_open(synthesizer)
        clip = recording(LONGEST)
        warnings = _judge(clip) + unless_base(target)
        arrays = _analyse(clip, graphs(), synthesizer) | words
    if words:
        arrays["llm_prompt_tokens"] = arrays["flow_prompt_tokens"]
    return Made(Voice(target, name, language, gender, "clone", revision(arrays), arrays.copy), warnings)


def choose_model(synthesizer: Synthesizer, name: str | None, variant: str = "base") -> Model:
    """The CosyVoice model of this name, or else of this variant, or else any."""
    models = [synthesizer.models.get(name)] if name else synthesizer.models.usable()
    able = [model for model in models if model.engine == "cosyvoice"]
    if not able:
        cause = f"{name} cannot clone a voice" if name else "Cloning needs a CosyVoice model"
        raise NoVoice(f"{cause}. Run: cosyvoice-lite models add {BASE_MODEL}", field="model")
    return min(able, key=lambda model: (model.variant != variant, model.variant == "instruct"))


def unless_base(model: Model) -> list[str]:
    warning = (
        f"Cloned onto {model.name}, which was not trained for cloning. For a closer likeness, "
        f"install the base model and clone again: cosyvoice-lite models add {BASE_MODEL}"
    )
    return [] if model.variant == "base" else [warning]


def check_language(tag: str | None, model: Model) -> str:
    """A speaker's language; empty if it is not known."""
    language = normalise_language(tag or "auto", others=set(model.languages))
    return "" if language == "auto" else language


def check_open(synthesizer: Synthesizer) -> None:
    if synthesizer.scheduler.closed:
        raise Cancelled("The server is stopping.")


def _judge(clip: Clip) -> list[str]:
    """Refuse a clip that cannot make a voice, and warn of one that will make a poor one."""
    if clip.duration < SHORTEST:
        raise BadInput(
            f"The clip is too short: {clip.duration:.2f} seconds. Record {ADVISED:g} to {LONGEST:g}.",
            field="clip",
        )
    hop = clip.rate // 50
    loudness = clip.samples[: len(clip.samples) // hop * hop].reshape(-1, hop).std(axis=1)
    sounding = np.count_nonzero(loudness > SILENCE) / 50
    if sounding < LEAST_SOUND:
        but = f" but for {sounding:.2f} seconds" if sounding else ""
        raise BadInput(f"The clip is silent{but}. Check the microphone, and record again.", field="clip")
    warnings = []
    if clip.duration < ADVISED:
        warnings.append(f"The clip is short. One of {ADVISED:g} seconds or more gives a closer likeness.")
    if clip.rate < mel.GRAPH_RATE:
        warnings.append(f"The clip was recorded at {clip.rate:,} Hz, so the voice will sound muffled.")
    return warnings


def _read_transcript(synthesizer: Synthesizer, transcript: str, language: str) -> tuple[NDArray[Any], str]:
    """Its tokens, spelled out like the text that will follow them, and its language."""
    check_unicode(transcript, "transcript")
    if len(transcript) > MAX_TRANSCRIPT:
        raise TooLarge(f"The transcript may have at most {MAX_TRANSCRIPT:,} characters.", field="transcript")
    segments = [
        segment for segment in read([transcript], language or "auto", synthesizer.lexicon) if segment.runs
    ]
    if not segments:
        raise BadInput("The transcript holds no words. Give the clip's words, or none.", field="transcript")
    text = ""
    for segment in segments:
        space = " " if text and segment.language not in ("zh", "yue", "ja") else ""
        text += space + segment.text.strip()
    longest = max(segments, key=lambda segment: len(segment.text.encode()))
    return np.array(encode(text), np.int64), language or longest.language


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        raise Busy("Too many clips are waiting to be cloned. Try again shortly.")
    try:
        with _turn:
            yield
    finally:
        _places.release()


def _fingerprint(clip: Clip, graphs: Path, _: Synthesizer) -> Hashable:
    return hashlib.sha256(clip.samples.tobytes()).digest(), clip.rate, graphs, graphs.stat().st_mtime_ns


# The official clients send the same clip with every sentence, and each analysis loads 550 MB.
@cached(LRUCache(8), key=_fingerprint)
def _analyse(clip: Clip, graphs: Path, synthesizer: Synthesizer) -> Arrays:
    synthesizer.scheduler.make_room(GRAPH_MEMORY)
    threads = machine.threads_for(synthesizer.settings.threads)
    samples = resample(clip.samples, clip.rate, mel.GRAPH_RATE)
    speaker = _run(graphs / "campplus.onnx", threads, mel.kaldi_filterbank(samples)[None])
    log_mel = mel.whisper_log_mel(samples)
    length = np.array([log_mel.shape[1]], np.int32)
    tokens = _run(graphs / "speech_tokenizer_v1.onnx", threads, log_mel[None], length)
    return {
        "llm_speaker": speaker.astype(np.float32),
        "flow_speaker": speaker.astype(np.float32),
        "flow_prompt_tokens": tokens.astype(np.int64),
        "prompt_mel": mel.prompt_mel(resample(clip.samples, clip.rate, mel.MEL_RATE)),
    }


def _run(graph: Path, threads: int, *inputs: NDArray[Any]) -> NDArray[Any]:
    """Load a graph, run it once with its inputs bound by position, and free it."""
    try:
        session = make_session(graph, threads)
        names = [declared.name for declared in session.get_inputs()]
        return np.ravel(session.run(None, dict(zip(names, inputs, strict=True)))[0])
    except Exception as error:  # onnxruntime's errors have no common base
        raise Damaged(
            f"The cloning graph {graph.name} does not run ({error}). Delete {graph.parent} to fetch it again."
        ) from error
    finally:
        session = None
        release_working_memory()
