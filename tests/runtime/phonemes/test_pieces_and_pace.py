import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cosyvoice_lite.runtime.audio.pace import stretch, stretched
from cosyvoice_lite.runtime.phonemes.pieces import split

RATE = 22050


@given(st.text("ab ,.", max_size=300), st.integers(2, 60))
def test_splitting_loses_only_spaces(phonemes, limit):
    pieces = list(split(phonemes, limit))
    assert all(0 < len(piece) <= limit for piece in pieces)
    assert "".join(pieces).replace(" ", "") == phonemes.replace(" ", "")


def test_splitting_prefers_the_strongest_pause():
    assert list(split("aa bb. cc, dd ee", 12)) == ["aa bb.", "cc, dd ee"]
    assert list(split("aa bb cc, dd ee", 12)) == ["aa bb cc,", "dd ee"]


@pytest.mark.parametrize("speed", [0.3, 0.9, 1.5, 4])
def test_stretching_keeps_pitch_level_and_order(speed):
    time = np.arange(2 * RATE) / RATE
    tones = np.where(time < 1, np.sin(2 * np.pi * 110 * time), np.sin(2 * np.pi * 330 * time))
    result = stretch(tones.astype(np.float32), speed, RATE)
    assert len(result) == round(len(tones) / speed)
    assert np.abs(result).max() <= 1.0001
    for half, pitch in zip(np.array_split(result, 2), (110, 330), strict=True):
        assert np.abs(np.fft.rfft(half, 4 * RATE)).argmax() / 4 == pytest.approx(pitch, abs=2)
        assert half.std() == pytest.approx(0.707, rel=0.05)


@given(st.integers(0, 2000), st.floats(0.2, 6))
def test_any_length_can_be_stretched(length, speed):
    assert len(stretch(np.ones(length, np.float32), speed, RATE)) == round(length / speed)


@given(st.lists(st.integers(0, 5000), max_size=5), st.floats(0.3, 4))
def test_stretching_in_pieces_gives_the_same_samples(cuts, speed):
    samples = np.random.default_rng(0).standard_normal(5000, np.float32)
    pieces = [piece.copy() for piece in stretched(np.split(samples, sorted(cuts)), len(samples), speed, RATE)]
    assert np.array_equal(np.concatenate(pieces), stretch(samples, speed, RATE))
