"""A clone's arrays from its clip: zero-shot with a transcript, else cross-lingual."""

import numpy as np

from ...audio.resample import resample
from ...inference.clip_graphs import analyse
from ...inference.mel import vocoder_mel
from ...system.machine import MB
from ...voices.voice import Arrays
from ..family import Enrolling, Enrolment, Graphs
from .prompt import text_of
from .tokenizer import encode

REPO, REVISION = "FunAudioLLM/Fun-CosyVoice3-0.5B-2512", "29e01c4e8d000f4bcd70751be16fa94bf3d85a18"
GRAPHS = Graphs(
    ".cloning-cosyvoice3",
    REPO,
    ("campplus.onnx", "speech_tokenizer_v3.onnx"),
    modelscope=REPO,
    revision=REVISION,
    download_bytes=1000 * MB,
    hashes=(
        "a6ac6a63997761ae2997373e2ee1c47040854b4b759ea41ec48e4e42df0f4d73",
        "23236a74175dbdda47afc66dbadd5bcb41303c467a57c261cb8539ad9db9208d",
    ),
)
GRAPH_MEMORY = 1150 * MB  # the larger one, of 970 MB, loaded and running
MEL_RATE, MEL_HOP, MEL_BINS = 24_000, 480, 80


def enrol(enrolment: Enrolment) -> Enrolling:
    model, clip, transcript, folder, threads = enrolment
    assert folder
    speaker, tokens = yield from analyse(clip, folder / GRAPHS.files[0], folder / GRAPHS.files[1], threads)
    samples = resample(clip.samples, clip.rate, MEL_RATE)
    mel = vocoder_mel(samples, MEL_RATE, size=4 * MEL_HOP, hop=MEL_HOP, bins=MEL_BINS, highest=MEL_RATE / 2)
    token_frames = model.config["token_frames"]
    tokens = tokens[: mel.shape[1] // token_frames]
    arrays: Arrays = {
        "flow_speaker": speaker,
        "flow_prompt_tokens": tokens,
        "prompt_mel": np.ascontiguousarray(mel[:, : token_frames * len(tokens)]),
    }
    if transcript:
        words = np.array(encode(model.folder, text_of(transcript)), np.int64)
        arrays |= {"prompt_text_tokens": words, "llm_prompt_tokens": tokens}
    return arrays
