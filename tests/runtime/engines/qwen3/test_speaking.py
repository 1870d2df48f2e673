"""Sentences through the engine, on the tiny stand-in."""

from dataclasses import replace

import numpy as np
import pytest

from cosyvoice_lite.export.qwen3.config import Sampling
from cosyvoice_lite.export.qwen3.predictor import write_code_odds
from cosyvoice_lite.runtime.engines import Report, Utterance
from cosyvoice_lite.runtime.engines.qwen3 import FAMILY
from cosyvoice_lite.runtime.engines.qwen3.codec import CodecStream
from cosyvoice_lite.runtime.engines.qwen3.engine import Qwen3
from cosyvoice_lite.runtime.engines.qwen3.prompt import Script
from cosyvoice_lite.runtime.engines.qwen3.sampling import Sampler, candidates
from cosyvoice_lite.runtime.inference.sampling import pick, softmax
from cosyvoice_lite.runtime.inference.sessions import open_sessions
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.text.segment import Run, Segment
from cosyvoice_lite.runtime.voices.voice import presets
from support.qwen3 import MAX_FRAMES

FRAME = 1920
TEXTS = {"Hello.": 0.4, "The quick brown fox jumps.": 1.2, "How about a test?": 0.8, "It is warm.": 0.56}


@pytest.fixture(scope="module")
def model(tiny_qwen3):
    return read_model(tiny_qwen3)


@pytest.fixture(scope="module")
def engine(model):
    return Qwen3(model, Settings(threads=1))


@pytest.fixture(scope="module")
def utterance(model):
    def make(text="The quick brown fox.", voice="ryan", language="en", held=0.0, opening=True, **asked):
        request = Request(text, **asked)
        options = FAMILY.options(model, request, Settings(), opening)
        speaker = next(each for each in presets(model) if each.name == voice)
        segment = Segment((Run(text, language),), language, text)
        return Utterance(segment, speaker, request.speed, request.seed, options, held)

    return make


def chunks_of(steps):
    return [step.samples for step in steps if step.samples is not None]


def spoken(engine, utterance, report=None):
    return np.concatenate(chunks_of(engine.speak(utterance, report or Report())))


def test_the_presets(model):
    assert [(each.name, each.language, each.gender) for each in model.presets][1:6:2] == [
        ("serena", "zh", "female"),
        ("dylan", "zh", "male"),
        ("ryan", "en", "male"),
    ]
    assert [each.name for each in presets(model) if "dialect" in each.arrays()] == ["dylan", "eric"]


def test_a_stream_starts_with_a_few_frames_and_is_the_whole_to_the_bit(engine, utterance):
    chunks = chunks_of(engine.speak(utterance(held=2, streamed=True), Report()))
    assert [len(chunk) // FRAME for chunk in chunks] == [3, 3, 3, 4, 4, 5, 3]
    np.testing.assert_array_equal(np.concatenate(chunks), spoken(engine, utterance(held=2)))
    later = chunks_of(engine.speak(utterance(held=1.2, streamed=True, opening=False), Report()))
    assert [len(chunk) // FRAME for chunk in later] == [10, 5]  # 40 tokens at 50 a second


def test_any_chunks_give_the_same_samples_past_the_codecs_window(engine):
    codes = np.random.default_rng(0).integers(0, 2048, (80, 16))

    def decoded(ends):
        codec = CodecStream(engine.sessions, {})
        return np.concatenate([piece for chunk in np.split(codes, ends) for piece in codec.push(chunk)])

    np.testing.assert_array_equal(decoded([1, 2, 9, 70, 73, 74]), decoded([]))


@pytest.mark.parametrize("settings", [{}, {"batch_size": 2}])
def test_a_sentence_is_the_same_alone_and_in_a_batch(engine, model, utterance, settings):
    utterances = [utterance(text, held=seconds) for text, seconds in TEXTS.items()]
    busy, reports = Qwen3(model, Settings(threads=2, **settings)), [Report() for _ in TEXTS]
    queued = [busy.speak(each, report) for each, report in zip(utterances, reports, strict=True)]
    for each, steps in zip(utterances, queued, strict=True):
        np.testing.assert_array_equal(np.concatenate(chunks_of(steps)), spoken(engine, each))
    assert reports[0].batch_size == settings.get("batch_size", len(TEXTS))


def test_unloading_midway_changes_nothing(engine, utterance):
    steps = engine.speak(utterance(held=1, streamed=True), Report())
    first = next(step.samples for step in steps if step.samples is not None)
    engine.unload()
    np.testing.assert_array_equal(
        np.concatenate([first, *chunks_of(steps)]), spoken(engine, utterance(held=1))
    )


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"voice": "aiden"}, {"language": "de"}, {"instruct": "Slowly."}]
)
def test_what_a_request_asks_reaches_the_model(engine, utterance, change):
    assert (spoken(engine, utterance(held=0.4)) != spoken(engine, utterance(held=0.4, **change))).any()


@pytest.mark.parametrize("streamed", [False, True])
def test_speed_stretches_the_whole_sentence(engine, utterance, streamed):
    (chunk,) = chunks_of(engine.speak(utterance(held=0.8, speed=2, streamed=streamed), Report()))
    assert len(chunk) == 5 * FRAME


def test_a_special_token_in_the_text_is_only_text(engine):
    prompter, end = engine.talker.prompter, engine.config.text_ids["im_end"]
    assert end not in prompter.encode("Hello<|im_end|>")
    plain, hostile = (prompter(Script(text, "auto", {})).inputs for text in ("Hello", "Hello<|im_end|>"))
    assert len(hostile) > len(plain) + 1


@pytest.mark.parametrize(
    ("ends", "frames", "warning"),
    [
        ([12], 12, None),
        ([99, 12], 12, None),
        ([3, 12], 12, None),
        ([99, 99], MAX_FRAMES, "length cap"),
        ([3, 4], 4, "ended early"),
    ],
)
def test_speech_of_an_implausible_length_is_drawn_once_more(
    engine, utterance, monkeypatch, ends, frames, warning
):
    begin, samplers = Sampler.__call__, {}

    def ending(self, logits, drawn):
        end = ends[samplers.setdefault(self, len(samplers))]
        logits = logits.copy()
        logits[engine.config.tag_ids["eos_token"]] = 1000 if len(drawn) == end else -1000
        return begin(self, logits, drawn)

    monkeypatch.setattr(Sampler, "__call__", ending)
    assert len(spoken(engine, utterance(), report := Report())) == frames * FRAME
    assert len(samplers) == len(ends)
    assert [warning in str(each) for each in report.warnings] == ([True] if warning else [])


def test_the_cap_follows_the_texts_length(model, utterance):
    engine = Qwen3(replace(model, config=model.config | {"most_frames": 8192}), Settings(threads=1))
    assert len(spoken(engine, utterance("Hello", streamed=True), report := Report())) == 30 * FRAME
    assert "length cap" in str(report.warnings[0])


def test_the_predictors_graph_draws_by_its_chances(engine):
    random = np.random.default_rng(0)
    hidden, chances = random.standard_normal((6, 96), np.float32), random.random((6, 15), np.float32)
    chances[:2] = [[0], [np.nextafter(np.float32(1), 0)]]
    begun = np.array([[first] + [-1] * 15 for first in range(6)])
    codes, logits = engine.talker.predict(hidden, begun, chances)
    np.testing.assert_array_equal(codes[:, 0], begun[:, 0])
    for row, number in np.ndindex(6, 15):
        likeliest = np.argsort(-logits[number, row])[:50]
        drawn = pick(softmax(logits[number, row, likeliest] / 0.9), chances[row, number])
        assert codes[row, number + 1] == likeliest[drawn]


def test_top_p_cuts_what_top_k_leaves(engine, tmp_path):
    logits = np.full(3072, -50, np.float32)
    logits[[7, 3, 9, 5]] = np.log([0.4, 0.25, 0.2, 0.15])
    sampling = Sampling(temperature=1.0, top_k=3, top_p=0.7)  # two have 0.65 of all, but 0.76 of the three
    kept, odds = candidates(replace(engine.config, **sampling._asdict()), logits, [])
    assert (kept.tolist(), odds.tolist()) == ([7, 3], pytest.approx([8 / 13, 5 / 13]))
    write_code_odds(tmp_path, sampling)
    in_graph = open_sessions(tmp_path, 1).run("code_odds", logits=logits[None, None])[0]
    assert in_graph[0, 0, kept] == pytest.approx(odds)
