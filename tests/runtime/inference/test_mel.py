"""The three feature extractors, against kaldi-native-fbank's C++."""

import kaldi_native_fbank as knf
import numpy as np
import pytest

from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import prompt_mel
from cosyvoice_lite.runtime.inference import mel as features
from support.cloning import hum


@pytest.fixture(params=[1.0, 1.2345, 4.0])
def clip(request):
    """Overtones, hiss in every band, an offset, and a stretch of digital silence that reaches the floors."""

    def at(rate):
        samples = hum(request.param, rate)
        samples += np.random.default_rng(0).normal(0.01, 0.01, len(samples)).astype(np.float32)
        samples[rate // 4 : rate // 2] = 0
        return samples

    return at


def frames_of(extractor, samples, rate):
    extractor.accept_waveform(rate, samples.tolist())
    extractor.input_finished()
    return np.array([extractor.get_frame(index) for index in range(extractor.num_frames_ready)])


def slaney_mel(samples, rate, size, hop, bins, power):
    options = knf.FbankOptions()
    frame, mel = options.frame_opts, options.mel_opts
    frame.samp_freq, frame.window_type, frame.round_to_power_of_two = rate, "hann", False
    frame.frame_length_ms, frame.frame_shift_ms = (size + 0.5) * 1000 / rate, (hop + 0.5) * 1000 / rate
    frame.dither, frame.preemph_coeff, frame.remove_dc_offset = 0, 0, False
    mel.num_bins, mel.low_freq, mel.high_freq, mel.is_librosa = bins, 0, 8000, True
    options.use_power, options.use_log_fbank = power, False
    return frames_of(knf.OnlineFbank(options), samples, rate).T


def test_speaker_filterbank_is_kaldis(clip):
    options = knf.FbankOptions()
    options.frame_opts.dither, options.mel_opts.num_bins = 0, 80
    expected = frames_of(knf.OnlineFbank(options), clip(16000), 16000)
    found = features.kaldi_filterbank(clip(16000))
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, expected - expected.mean(axis=0), atol=2e-3)


def test_log_mel_is_whispers(clip):
    samples = clip(16000)
    energies = slaney_mel(np.pad(samples, 200, "reflect"), 16000, 400, 160, 128, power=True)
    levels = np.log10(energies[:, :-1].clip(1e-10))
    found = features.whisper_log_mel(samples)
    assert (found.shape, found.dtype) == ((128, len(samples) // 160), np.float32)
    np.testing.assert_allclose(found, levels.clip(levels.max() - 8) / 4 + 1, atol=2e-4)


def test_prompt_mel_is_the_vocoders(clip):
    samples = clip(22050)
    magnitudes = slaney_mel(np.pad(samples, 384, "reflect"), 22050, 1024, 256, 80, power=False)
    found = prompt_mel(samples)
    assert (found.shape, found.dtype) == ((80, len(samples) // 256), np.float32)
    np.testing.assert_allclose(found, np.log(magnitudes.clip(1e-5)), atol=2e-3)
