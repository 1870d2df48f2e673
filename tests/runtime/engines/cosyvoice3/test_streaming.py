"""Streams and caches: what is computed, what is kept, and that neither changes the sound."""

from dataclasses import replace

import numpy as np
import pytest

from cosyvoice_lite.runtime.engines import Report
from cosyvoice_lite.runtime.engines.cosyvoice3.engine import CosyVoice3
from cosyvoice_lite.runtime.engines.cosyvoice3.flow import Flow
from cosyvoice_lite.runtime.engines.cosyvoice3.streaming import BlockCache, Stretch
from cosyvoice_lite.runtime.inference.decoder import Decoder
from cosyvoice_lite.runtime.inference.vocoder import change_speed
from cosyvoice_lite.runtime.request import Request
from support.standin import normal

PASSES = 2 * 2  # steps, and branches of guidance
BLOCK_BYTES = PASSES * (2 + 2 * 3) * 50 * 128 * 2


def clip_voice(tts, name="Ada", tokens=60):
    arrays = {
        "flow_speaker": normal(name, (192,), 0),
        "flow_prompt_tokens": np.arange(100, 100 + tokens),
        "llm_prompt_tokens": np.arange(100, 100 + tokens),
        "prompt_text_tokens": np.arange(300, 310),
        "prompt_mel": normal(name, (80, 2 * tokens), 0),
    }
    return replace(tts.voice("中文女"), arrays=arrays.copy)


def engine_with(tts, blocks=100):
    engine = CosyVoice3(tts.voice("中文女").model, tts.settings)
    engine.blocks = BlockCache(blocks * BLOCK_BYTES)
    return engine


def steps_of(engine, tts, voice, text="Hello", seconds=4.4, first_chunk=20, **options):
    utterance = tts.utterance(Request(text, streamed=True, **options), tts.segments(text)[0], voice, True)
    options = replace(utterance.options, first_chunk=first_chunk)
    return engine.speak(replace(utterance, held_seconds=seconds, options=options), Report())


def chunks(*arguments, **options):
    return [step.samples for step in steps_of(*arguments, **options) if step.samples is not None]


def counting(monkeypatch, owner, method):
    """The number of rows that each call was given."""
    counts, real = [], getattr(owner, method)
    monkeypatch.setattr(
        owner, method, lambda self, x, *rest: counts.append(x.shape[-2]) or real(self, x, *rest)
    )
    return counts


def test_nothing_is_computed_twice_and_a_voice_is_kept_between_requests(tts, monkeypatch):
    engine, voice = engine_with(tts), clip_voice(tts)
    frames, positions = counting(monkeypatch, Flow, "estimate"), counting(monkeypatch, Decoder, "run")
    first = chunks(engine, tts, voice)
    assert sum(frames) == PASSES * 2 * (60 + 110)
    cold = sum(positions)
    frames.clear()
    positions.clear()
    assert np.array_equal(np.concatenate(chunks(engine, tts, voice)), np.concatenate(first))
    assert sum(frames) == PASSES * 2 * (10 + 110)
    assert cold - sum(positions) == 1 + 7 + 10  # the start, the system prompt and the transcript
    assert engine.blocks.held == 2 * BLOCK_BYTES


@pytest.mark.parametrize("blocks", [0, 1, 3])
def test_a_small_cache_is_kept_to_and_changes_no_sample(tts, blocks):
    voice, engine = clip_voice(tts), engine_with(tts, blocks)
    expected = np.concatenate(chunks(engine_with(tts), tts, voice))
    for _ in range(2):
        steps = [(step.samples, engine.blocks.held) for step in steps_of(engine, tts, voice)]
        assert max(held for _, held in steps) == blocks * BLOCK_BYTES
        assert np.array_equal(np.concatenate([piece for piece, _ in steps if piece is not None]), expected)


@pytest.mark.slow
def test_with_no_cache_the_work_only_about_doubles(tts, monkeypatch):
    frames = counting(monkeypatch, Flow, "estimate")
    chunks(engine_with(tts, 0), tts, clip_voice(tts), seconds=14)
    assert sum(frames) < 3 * PASSES * 2 * (60 + 350)


def test_voices_give_way_and_are_not_mistaken_for_each_other(tts):
    engine, voices = engine_with(tts, 3), [clip_voice(tts, name) for name in ("Ada", "Bo")]
    for voice in voices:
        ours, fresh = (chunks(each, tts, voice, seconds=0.4) for each in (engine, engine_with(tts)))
        assert np.array_equal(ours, fresh)
        assert engine.blocks.held == 2 * BLOCK_BYTES


def test_a_stream_that_is_dropped_midway_frees_its_blocks_and_keeps_none_half_made(tts):
    engine, voice = engine_with(tts), clip_voice(tts)
    steps = steps_of(engine, tts, voice)
    next(step for step in steps if step.stage == "flow")
    assert engine.blocks.held
    steps.close()
    assert not engine.blocks.held


@pytest.mark.parametrize("speed", [1, 1.3])
def test_no_join_can_be_heard(tts, speed):
    """Many chunks give the samples that a single one does."""
    many, one = (
        chunks(engine_with(tts), tts, clip_voice(tts), first_chunk=least, speed=speed) for least in (1, 500)
    )
    assert len(many[0]) < 0.6 * 24000
    assert sum(map(len, many)) == int(220 / speed) * 480
    error = np.concatenate(many) - np.concatenate(one)
    assert np.abs(error).max() < 0.01 * np.abs(np.concatenate(one)).max()


@pytest.mark.parametrize("speed", [0.5, 1, 1.25, 2])
def test_a_mel_stretched_in_pieces_is_the_one_stretched_whole(speed):
    mel, stretch = normal("mel", (120, 80), 0), Stretch(speed)
    pieces = np.split(mel, [1, 2, 51, 100])
    stretched = np.concatenate([stretch.push(piece, last=piece is pieces[-1]) for piece in pieces])
    np.testing.assert_allclose(stretched, change_speed(mel, speed), atol=1e-5)


def test_the_vocoder_clamps_magnitudes_and_samples(tts):
    synthesise, output = engine_with(tts).vocoder.synthesise, normal("spectrum", (40, 18), 0)
    loud, louder = (np.hstack([np.full((40, 9), level, np.float32), output[:, 9:]]) for level in (5, 90))
    assert np.array_equal(synthesise(loud), synthesise(louder))
    assert np.abs(synthesise(loud)).max() == np.float32(0.99)


def test_steps_beyond_the_tabled_schedules_are_capped(tts, monkeypatch):
    tts.settings = tts.settings.but(steps=40)
    frames = counting(monkeypatch, Flow, "estimate")
    chunks(engine_with(tts), tts, tts.voice("中文女"), seconds=0.2)
    assert len(frames) == 2 * 16
