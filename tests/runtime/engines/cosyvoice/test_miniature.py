"""The trained miniature, whose right tokens are known and whose flow takes a fitted solver."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from cosyvoice_lite.export.graphs.precision import decibels
from cosyvoice_lite.export.install.models import export_model
from cosyvoice_lite.export.install.remarks import remarks
from cosyvoice_lite.runtime.engines import Report, Utterance
from cosyvoice_lite.runtime.engines.cosyvoice.engine import CosyVoice
from cosyvoice_lite.runtime.engines.cosyvoice.language_model import LanguageModel
from cosyvoice_lite.runtime.engines.cosyvoice.options import cost, options_for
from cosyvoice_lite.runtime.engines.cosyvoice.prompt import Prompt, build_prompt
from cosyvoice_lite.runtime.engines.cosyvoice.tokenizer import encode
from cosyvoice_lite.runtime.errors import Damaged
from cosyvoice_lite.runtime.inference import speed
from cosyvoice_lite.runtime.inference.batching import DecodeBatch, Sequence
from cosyvoice_lite.runtime.inference.lengths import Lengths
from cosyvoice_lite.runtime.inference.sampling import RepeatAwareSampler
from cosyvoice_lite.runtime.inference.solver import PLAIN, PROMPTED, Choice, Euler, solver_for
from cosyvoice_lite.runtime.models import read_model
from cosyvoice_lite.runtime.request import Request
from cosyvoice_lite.runtime.settings import Settings
from cosyvoice_lite.runtime.system import machine
from cosyvoice_lite.runtime.text.segment import Run, Segment
from cosyvoice_lite.runtime.voices.selection import runs_live
from cosyvoice_lite.runtime.voices.voice import read_arrays
from support.miniature import CHECKPOINT, SENTENCES, right_tokens

TOKEN_BYTES = {"int8": 2 * 3 * 96, "fp32": 2 * 3 * 96 * 4}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("miniature")
    return {name: export_model(CHECKPOINT, folder / name, precision=name) for name in ("int8", "fp32")}


def speakers(model):
    return read_arrays(model.folder / model.presets[0].file)


def clip(seconds):
    """A zero-shot clone's arrays. Each token and frame holds its own number."""
    tokens, frames = np.arange(50 * seconds), np.arange(int(seconds * 22050 / 256), dtype=np.float32)
    return {
        "flow_prompt_tokens": tokens,
        "llm_prompt_tokens": tokens,
        "prompt_text_tokens": np.arange(3 * seconds),
        "prompt_mel": np.tile(frames, (80, 1)),
    }


class Voice:
    def __init__(self, model, **arrays):
        self.model, self.arrays = model, lambda: speakers(model) | arrays


def utterance(model, quality=None, arrays=None, **settings):
    options = options_for(model, Request("", quality=quality), Settings(**settings), True)
    segment = Segment((Run("Where is my white watch?", "en"),), "en", "")
    return Utterance(segment, Voice(model, **arrays or {}), options=options, held_seconds=0.5)


def steps_taken(model, *args, **settings):
    steps = CosyVoice(model, Settings()).speak(utterance(model, *args, **settings), Report())
    return [step.stage for step in steps].count("flow")


@pytest.mark.parametrize("precision", ["int8", "fp32"])
@pytest.mark.parametrize(
    ("batch_size", "room", "evicts"), [(1, 9999, False), (8, 9999, False), (8, 300, True)]
)
def test_the_right_tokens_are_drawn(models, precision, batch_size, room, evicts):
    engine, sentences = CosyVoice(models[precision], Settings(threads=1)), SENTENCES[:5]
    model, prefills = LanguageModel(engine.sessions, engine.config, batch_size), []
    model.prefill = lambda *args, prefill=model.prefill: prefills.append(args) or prefill(*args)
    batch, sequences = DecodeBatch(model, room * TOKEN_BYTES[precision]), []
    for seed, sentence in enumerate(sentences):
        prompt = Prompt(np.array(encode(sentence)), **speakers(models[precision]))
        draw = RepeatAwareSampler(engine.config, Lengths(0, 0, 0, 500), np.random.default_rng(seed))
        sequences.append(Sequence(prompt, draw, expected=10))
        batch.add(sequences[-1])
    for sequence in sequences:
        while not sequence.ended:
            batch.step(sequence)
    assert [sequence.tokens for sequence in sequences] == list(map(right_tokens, sentences))
    assert max(sequence.batch_size for sequence in sequences) == min(batch_size, len(sentences))
    assert (len(prefills) > len(sentences)) == evicts


def test_best_takes_at_most_four_steps_and_agrees_on_other_sentences(models):
    model = models["int8"]
    flow = CosyVoice(model, Settings()).flow
    best, fast = (solver_for(model, Choice(0, 0.7, quality), PLAIN) for quality in ("best", "fast"))
    assert len(fast.visited) < len(best.visited) <= 4
    for sentence in SENTENCES[:2]:
        prompt = Prompt(np.empty(0), **speakers(model))
        mu, speaker = flow.encode(prompt, right_tokens(sentence))
        noise = np.random.default_rng(7).standard_normal(mu.shape, np.float32)
        solvers = Euler(10, 0.7), best, fast, Euler(4, 0.7)
        exact, *mels = (list(flow.solve(noise, mu, speaker, prompt, solver))[-1] for solver in solvers)
        scores = [decibels(exact - exact.mean(axis=0), mel - exact.mean(axis=0)) for mel in mels]
        assert scores[0] >= 30 and scores[1] >= scores[2]


def test_export_says_what_it_fitted(models):
    steps = models["int8"].solvers[PLAIN]["best"]["steps"]
    assert f"Flow steps for preset voices at best: {steps}, fitted (3" in "".join(
        map(str, remarks(models["int8"]))
    )
    assert "Flow steps" not in "".join(map(str, remarks(models["fp32"])))


def test_a_fitted_solver_is_used_only_as_it_was_checked(models):
    model = models["int8"]
    best, fast = (model.solvers[PLAIN][quality]["steps"] for quality in ("best", "fast"))
    assert steps_taken(model) == steps_taken(model, guidance=0.7) == utterance(model).options.steps == best
    assert steps_taken(model, quality="fast", steps=7) == fast
    assert steps_taken(model, guidance=0.5) == steps_taken(models["fp32"]) == 10
    assert steps_taken(replace(model, solvers={})) == 10
    options = utterance(model, steps=best).options
    assert solver_for(model, Choice(options.steps, options.guidance, options.fitted), PLAIN) == Euler(
        best, 0.7
    )
    unchecked = replace(model, solvers=model.solvers | {PROMPTED: {"best": {"steps": 10}}})
    assert (steps_taken(unchecked), steps_taken(unchecked, "best", clip(1))) == (best, 10)


@pytest.mark.parametrize(("decibels", "steps"), [(20, 1), (19.9, 4)])
def test_a_recorded_solver_needs_20_decibels(models, decibels, steps):
    record = {"steps": 1, "decibels": decibels, "least": 2, "visited": [0], "weights": [[1, 1, 0]]}
    assert steps_taken(replace(models["int8"], solvers={PLAIN: {"fast": record}}), "fast") == steps


@pytest.mark.parametrize("change", [{"visited": [0, 11]}, {"weights": [[1.0]]}, {"weights": None}])
def test_a_spoilt_record_is_damage(models, tmp_path, change):
    manifest = shutil.copytree(models["int8"].folder, tmp_path / "spoilt") / "manifest.json"
    spoilt = json.loads(manifest.read_bytes())
    spoilt["solvers"][PLAIN]["best"] |= change
    manifest.write_text(json.dumps(spoilt))
    model = read_model(manifest.parent)
    assert cost(model, Settings()) > 0  # so voices can still be listed
    with pytest.raises(Damaged, match="solver cannot be read"):
        steps_taken(model)


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_fast_gives_the_flow_the_last_three_seconds_of_a_clip(models, precision):
    prompt = build_prompt(utterance(models[precision], "fast", clip(10)))
    assert prompt.flow_prompt_tokens.tolist() == list(range(350, 500))
    assert prompt.prompt_mel[0].tolist() == list(range(603, 861))
    assert (len(prompt.llm_prompt_tokens), len(prompt.prompt_text_tokens)) == (500, 30)


def test_fast_takes_a_long_clip_as_one_with_no_transcript(models):
    prompt = build_prompt(utterance(models["int8"], "fast", clip(30)))
    assert (len(prompt.llm_prompt_tokens), len(prompt.prompt_text_tokens)) == (0, 0)
    assert (len(prompt.flow_prompt_tokens), prompt.text_tokens[0]) == (150, *encode("<|en|>"))


def test_best_and_a_short_clip_keep_the_whole_clip(models):
    model = models["int8"]
    for each, quality, seconds in [
        (model, "best", 30),
        (model, "fast", 2),
    ]:
        prompt = build_prompt(utterance(each, quality, clip(seconds)))
        assert all(np.array_equal(getattr(prompt, name), array) for name, array in clip(seconds).items())


def test_live_follows_the_size_the_steps_and_the_machine(models, monkeypatch):
    small = models["int8"]
    megabytes = {"lm.weights": 183, "estimator.weights": 84, "vocoder_coarse.weights": 48}
    large = replace(small, files={name: {"bytes": size * machine.MB} for name, size in megabytes.items()})
    unfitted = replace(large, solvers={})
    assert cost(large, Settings()) < cost(unfitted, Settings()) == cost(large, Settings(steps=10))
    for slowness, live in [(0.8, [True, True, False]), (10, [True, False, False])]:
        monkeypatch.setattr(speed, "slowness", lambda _, slowness=slowness: slowness)
        assert [runs_live(model, Settings()) for model in (small, large, unfitted)] == live
