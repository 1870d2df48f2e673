"""What the recordings do not reach: streaming with a prompt, speed, the vocoder's stream and clamps."""

from itertools import pairwise

import numpy as np
import pytest

from cosyvoice_lite.runtime.engines import completed
from cosyvoice_lite.runtime.engines.cosyvoice.flow import MelStream
from cosyvoice_lite.runtime.engines.cosyvoice.prompt import Prompt
from cosyvoice_lite.runtime.inference import vocoder
from cosyvoice_lite.runtime.inference.solver import Euler
from cosyvoice_lite.runtime.inference.vocoder import Source, WaveStream, change_speed
from support import parity

MEL = np.random.default_rng(0).standard_normal((500, 80), np.float32)


def sound(engine, cuts):
    stream = WaveStream(engine.vocoder, Source.drawn(engine.config, np.random.default_rng(1)))
    pushes = [stream.push(MEL[start:end], last=end == cuts[-1]) for start, end in pairwise(cuts)]
    return np.concatenate([piece for push in pushes for piece in push])


@pytest.mark.parametrize("cuts", [[0, 500], [0, 69, 207, 500], [0, 1, 4, 21, 22, 60, 499, 500]])
def test_streamed_audio_equals_one_run_over_the_whole_mel(engine, monkeypatch, cuts):
    streamed = sound(engine, cuts)
    monkeypatch.setattr(vocoder, "FINE_WINDOW_FRAMES", len(MEL))
    source = Source.drawn(engine.config, np.random.default_rng(1))(engine.vocoder.pitch(MEL, 0, len(MEL)))
    whole = engine.vocoder._run(MEL, source, 0, len(MEL))
    assert streamed.shape == whole.shape == (256 * len(MEL),)
    assert np.abs(streamed - whole).max() < 1e-4


def test_a_single_frame_makes_sound(engine):
    assert sound(engine, [0, 1]).shape == (256,)


def test_the_inverse_transform_and_its_clamps_are_torchs(engine):
    import torch

    output = np.random.default_rng(2).standard_normal((65, 18), np.float32) * 3 - 3
    output[30, :9] = 200  # far past the largest magnitude
    rows = torch.from_numpy(output.T)
    spectrum = torch.polar(rows[:9].exp().clip(max=vocoder.MAX_MAGNITUDE), rows[9:].sin())
    expected = torch.istft(spectrum, 16, 4, window=torch.hann_window(16)).clamp(-0.99, 0.99).numpy()
    assert np.abs(expected).max() == np.float32(0.99)
    np.testing.assert_allclose(engine.vocoder.synthesise(output), expected, atol=1e-4)


@pytest.mark.parametrize("speed", [0.25, 0.9, 1, 1.7, 4])
def test_speed_is_torchs_interpolation(speed):
    import torch

    expected = torch.nn.functional.interpolate(torch.from_numpy(MEL.T)[None], int(500 / speed), mode="linear")
    np.testing.assert_allclose(change_speed(MEL, speed), expected[0].T, atol=1e-3)


def test_a_later_chunk_starts_from_the_prompt_and_overlap_of_the_one_before(engine, monkeypatch):
    given = parity.inputs("zero_shot", 0)
    prompt = Prompt.of(given)
    known, seen, solve = prompt.prompt_mel.shape[1], [], engine.flow.solve
    monkeypatch.setattr(engine.flow, "solve", lambda *args: seen.append(args[:2]) or solve(*args))
    random = np.random.default_rng(3)
    stream = MelStream(
        engine.flow, prompt, Euler(2, 0.7), lambda shape: random.standard_normal(shape, np.float32)
    )

    first = completed(stream.chunk(range(60), last=False))
    second = completed(stream.chunk(range(40, 90), last=True))

    assert (len(first), len(second)) == (parity.frames(60) - 34, parity.frames(50))
    for earlier, later in zip(*seen, strict=True):
        assert np.array_equal(later[: known + 34], np.concatenate([earlier[:known], earlier[-34:]]))
