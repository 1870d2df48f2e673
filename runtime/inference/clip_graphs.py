"""A clip through two published graphs: a speaker encoder (CAM++) and a speech tokenizer on Whisper's mel."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..audio.decode import Clip
from ..audio.resample import resample
from ..engines import Step
from ..errors import Damaged
from . import mel
from .sessions import make_session, release_working_memory


def analyse(
    clip: Clip, speaker_graph: Path, token_graph: Path, threads: int
) -> Generator[Step, None, tuple[NDArray[np.float32], NDArray[np.int64]]]:
    """The speaker vector and the speech tokens."""
    samples = resample(clip.samples, clip.rate, mel.GRAPH_RATE)
    speaker = _run(speaker_graph, threads, mel.kaldi_filterbank(samples)[None])
    yield Step("speaker")
    log_mel = mel.whisper_log_mel(samples)
    tokens = _run(token_graph, threads, log_mel[None], np.array([log_mel.shape[1]], np.int32))
    return speaker.astype(np.float32), tokens.astype(np.int64)


def _run(graph: Path, threads: int, *inputs: NDArray[Any]) -> NDArray[Any]:
    """Load a graph, run it once with its inputs bound by position, and free it."""
    try:
        session = make_session(graph, threads)
        names = [declared.name for declared in session.get_inputs()]
        return np.ravel(session.run(None, dict(zip(names, inputs, strict=True)))[0])
    except Exception as error:  # onnxruntime's errors have no common base
        raise Damaged("graph_damaged", folder=str(graph.parent), name=graph.name, cause=error) from error
    finally:
        session = None
        release_working_memory()
