"""What each mode hands the model."""

from dataclasses import asdict

import numpy as np
import pytest
import soxr
from starlette.testclient import TestClient

from cosyvoice_lite.app.http.application import create_app
from cosyvoice_lite.app.official_requests import with_speaker
from cosyvoice_lite.app.service import Service
from cosyvoice_lite.runtime.engines.cosyvoice import engine
from cosyvoice_lite.runtime.engines.cosyvoice.enrolment import prompt_mel
from cosyvoice_lite.runtime.engines.cosyvoice.tokenizer import encode
from cosyvoice_lite.runtime.inference import mel as features
from support.cloning import speaker_of, tokens_of
from support.official import CLIP, ask, call, message, over_grpc
from support.standin import normal


def expected_inputs(mode):
    """The model's table of modes. What a mode leaves out is absent."""
    samples = CLIP / np.float32(32768)
    preset, speaker = normal("中文女", (1, 192), 0)[0], speaker_of(features.kaldi_filterbank(samples))
    speech = tokens_of(features.whisper_log_mel(samples))
    mel = prompt_mel(soxr.resample(samples, 16000, 22050))
    cloned = {
        "llm_speaker": speaker,
        "flow_speaker": speaker,
        "flow_prompt_tokens": speech,
        "prompt_mel": mel,
    }
    return {"text_tokens": encode("Hi.")} | {
        "sft": {"llm_speaker": preset, "flow_speaker": preset},
        "instruct": {"prompt_text_tokens": encode("Calm.<endofprompt>"), "flow_speaker": preset},
        "zero_shot": cloned | {"prompt_text_tokens": encode("I have two."), "llm_prompt_tokens": speech},
        "cross_lingual": cloned | {"text_tokens": [50358, *encode("好。")]},  # <|yue|>
    }[mode]


@pytest.mark.parametrize(
    ("mode", "changes", "variant"),
    [
        ("sft", {}, "sft"),
        ("instruct", {}, "instruct"),
        ("instruct", {"instruct_text": "Calm.<endofprompt>"}, "instruct"),
        ("zero_shot", {}, "base"),
        ("cross_lingual", {}, "base"),
    ],
)
def test_each_mode_hands_the_model_exactly_its_inputs(local, monkeypatch, mode, changes, variant):
    handed = []

    def build_prompt(utterance, real=engine.build_prompt):
        prompt = real(utterance)
        if not utterance.held_seconds:  # else it is the probe of a voice's loudness
            handed.append((utterance.voice.model.variant, prompt))
        return prompt

    monkeypatch.setattr(engine, "build_prompt", build_prompt)
    assert ask(TestClient(create_app(Service(local))), mode, **changes).status_code == 200
    assert over_grpc(local, lambda channel: call(channel, message(mode, **changes)))
    assert [checkpoint for checkpoint, _ in handed] == [variant, variant]
    expected = expected_inputs(mode)
    for _, prompt in handed:
        inputs = {name: array for name, array in asdict(prompt).items() if len(array)}
        assert inputs.keys() == expected.keys()
        for name, array in inputs.items():
            np.testing.assert_allclose(array, expected[name], atol=1e-3, err_msg=name)


def test_the_tag_for_japanese_is_the_official_one(local):
    request = with_speaker(local, " <|jp|>今日", "日语男")
    assert (request.text, request.language) == ("今日", "ja")
