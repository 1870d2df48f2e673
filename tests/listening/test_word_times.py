"""Word times against wav2vec2's forced alignment."""

import numpy as np
import pytest

from cosyvoice_lite.runtime import Synthesizer
from cosyvoice_lite.runtime.audio.resample import resample
from support.kokoro import real_kokoro

pytestmark = pytest.mark.listening

MODEL, RATE, FRAME_SECONDS = "facebook/wav2vec2-base-960h", 16_000, 0.02
TEXT = "Dr. Lane paid $25 for all of the books. Then, at 9, she walked home."
SAID = ["doctor", "lane", "paid", "twenty five dollars", "for", "all", "of", "the", "books"]
SAID += ["then", "at", "nine", "she", "walked", "home"]


@pytest.fixture(scope="module")
def word_starts():
    import torch
    from transformers import Wav2Vec2ForCTC, Wav2Vec2Processor

    torch.set_num_threads(1)
    processor, model = Wav2Vec2Processor.from_pretrained(MODEL), Wav2Vec2ForCTC.from_pretrained(MODEL)

    def align(speech):
        audio = resample(speech.samples, speech.sample_rate, RATE)
        with torch.no_grad():
            logits = model(**processor(audio, sampling_rate=RATE, return_tensors="pt")).logits[0]
        letters = processor.tokenizer(" ".join(SAID).upper()).input_ids
        frames = first_frames(logits.log_softmax(-1).numpy(), letters, model.config.pad_token_id)
        return frames[np.cumsum([0, *(len(words) + 1 for words in SAID[:-1])])] * FRAME_SECONDS

    return align


def first_frames(scores, letters, blank):
    """Each letter's first frame on the likeliest CTC path that spells `letters`."""
    states = np.full(2 * len(letters) + 1, blank)
    states[1::2] = letters
    may_skip = states != np.roll(states, 2)
    best, moves = np.where(np.arange(len(states)) == 0, 0, -np.inf), []
    for frame in scores:
        padded = np.pad(best, (2, 0), constant_values=-np.inf)
        ways = np.stack([best, padded[1:-1], np.where(may_skip, padded[:-2], -np.inf)])
        moves.append(ways.argmax(0))
        best = ways.max(0) + frame[states]
    state, path = len(states) - 2 + best[-2:].argmax(), []
    for move in reversed(moves):
        path.append(state)
        state -= move[state]
    return np.searchsorted(path[::-1], np.arange(1, len(states), 2))


@pytest.mark.parametrize(
    ("voice", "speed"), [("en_US-ljspeech-medium", 1), ("af_heart", 1), ("bm_george", 1.5)]
)
def test_words_start_within_a_tenth_of_a_second(word_starts, real_piper, tmp_path, voice, speed):
    with Synthesizer(models=real_kokoro().parent, data=tmp_path) as tts:
        speech = tts.say(TEXT, voice, speed=speed)
    assert [word.text for word in speech.words] == TEXT.split()
    errors = np.array([word.start for word in speech.words]) - word_starts(speech)
    print(voice, np.median(np.abs(errors)).round(3), errors.round(2))
    assert np.median(np.abs(errors)) < 0.1
    assert np.abs(errors).max() < 0.25
