"""A clone's arrays from its clip: zero-shot with a transcript, else cross-lingual."""

import numpy as np

from ...audio.resample import resample
from ...inference.clip_graphs import analyse
from ...inference.mel import vocoder_mel
from ...speech import Samples
from ...system.machine import MB
from ...voices.voice import Arrays
from ..family import Enrolling, Enrolment, Graphs
from .prompt import text_of
from .tokenizer import encode

GRAPHS = Graphs(
    ".cloning",
    "FunAudioLLM/CosyVoice-300M",
    ("campplus.onnx", "speech_tokenizer_v1.onnx"),
    modelscope="iic/CosyVoice-300M",
    download_bytes=550 * MB,
    hashes=(
        "a6ac6a63997761ae2997373e2ee1c47040854b4b759ea41ec48e4e42df0f4d73",
        "23b5a723ed9143aebfd9ffda14ac4c21231f31c35ef837b6a13bb9e5488abb1e",
    ),
)
GRAPH_MEMORY = 600 * MB  # the larger one, loaded and running
MEL_RATE = 22_050


def enrol(enrolment: Enrolment) -> Enrolling:
    model, clip, transcript, folder, threads = enrolment
    assert folder
    speaker, tokens = yield from analyse(clip, folder / GRAPHS.files[0], folder / GRAPHS.files[1], threads)
    arrays: Arrays = {
        "llm_speaker": speaker,
        "flow_speaker": speaker,
        "flow_prompt_tokens": tokens,
        "prompt_mel": prompt_mel(resample(clip.samples, clip.rate, MEL_RATE)),
    }
    if transcript:
        words = np.array(encode(text_of(transcript, model)), np.int64)
        arrays |= {"prompt_text_tokens": words, "llm_prompt_tokens": tokens}
    return arrays


def prompt_mel(samples: Samples) -> Samples:
    return vocoder_mel(samples, MEL_RATE, size=1024, hop=256, bins=80, highest=8000)
