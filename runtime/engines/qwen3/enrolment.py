"""A clone's arrays: the clip's speaker vector and, given its transcript, what the speech goes on from."""

import numpy as np

from ...audio.resample import resample
from ...inference.bpe import Bpe
from ...inference.decoder import Floats
from ...inference.mel import vocoder_mel
from ...inference.sessions import Sessions, open_sessions
from ...speech import Samples
from ...system.machine import MB
from ...voices.voice import Arrays
from .. import Step
from ..family import Enrolling, Enrolment
from .codec import CodecStream
from .prompt import Codes, text_of

MEMORY = 1100 * MB  # the codec's encoder, on the longest clip
MEL_BINS = 128
SILENCE_SECONDS = 0.5  # after the clip, or each sentence is reported to begin with the clip's last sound
HALF_RANGE = np.finfo(np.float16).max


def enrol(enrolment: Enrolment) -> Enrolling:
    model, clip, transcript, _, threads = enrolment
    samples = resample(clip.samples, clip.rate, model.sample_rate)
    with open_sessions(model.folder, threads) as sessions:
        arrays: Arrays = {"speaker": speaker_vector(sessions, speaker_mel(samples, model.sample_rate))}
        if not transcript:
            return arrays
        yield Step("speaker")
        _, codes = encode_clip(sessions, np.pad(samples, (0, round(SILENCE_SECONDS * model.sample_rate))))
        sessions.unload()
        codec = CodecStream(sessions, {})
        for _ in codec.push(codes):
            yield Step("codec")
        tokens = np.array(Bpe(model.folder / "bpe.npz").encode(text_of(transcript)), np.int64)
        # Every saved voice is held in memory, and the state is nearly all of one.
        state = {name: x.clip(-HALF_RANGE, HALF_RANGE).astype(np.float16) for name, x in codec.state.items()}
        return arrays | {"transcript": tokens, "codes": codes} | state


def speaker_mel(samples: Samples, rate: int) -> Floats:
    """(bins, frames)"""
    return vocoder_mel(samples, rate, size=1024, hop=256, bins=MEL_BINS, highest=rate / 2)


def speaker_vector(sessions: Sessions, mel: Floats) -> Floats:
    return sessions.run("speaker_encoder", mel=mel)[0].copy()


def encode_clip(sessions: Sessions, samples: Samples) -> tuple[Floats, Codes]:
    """Each frame's latent vector, and its codes."""
    latent, codes = sessions.run("clip_encoder", samples=samples)
    return latent.copy(), codes.copy()
