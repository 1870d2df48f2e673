"""Fitting on a flow made of numpy: no network is needed."""

import json
from dataclasses import replace

import numpy as np
import pytest

from cosyvoice_lite.export.graphs.solver_fitting import MIN_DB, Example, fit_solvers
from cosyvoice_lite.runtime.inference.solver import Euler, Fitted


def example(seed, roughness=0.0, calls=None):
    """A smooth pull towards a target, and a part that changes too fast for any step to be skipped."""
    random = np.random.default_rng(seed)
    noise, target = random.standard_normal((2, 60, 16), np.float32)

    def velocities(time, x):
        if calls is not None:
            calls.append(time)
        rough = roughness * np.random.default_rng([seed, int(1000 * time)]).standard_normal(
            x.shape, np.float32
        )
        return [3 * np.tanh(target - x) + rough, np.sin(2 * x) - x + rough]

    return Example(noise, velocities)


def fit(scoring, guidance=0.7, fitting=None, progress=lambda *_: None):
    return json.loads(
        json.dumps(fit_solvers(fitting or [example(0), example(1)], scoring, guidance, progress))
    )


def agreement(example, solver):
    return example.agreement(example.solve(Euler(10, solver.guidance)), example.solve(solver))


@pytest.mark.parametrize("guidance", [0.7, 0])
def test_the_record_holds_on_speech_that_it_never_saw(guidance):
    record, fresh = fit({"plain": [example(2), example(3)]}, guidance)["plain"], example(4)
    best, fast = (Fitted(record[q]["visited"], record[q]["weights"], guidance) for q in ("best", "fast"))
    assert len(fast.visited) <= len(best.visited) == record["best"]["steps"] < 8
    assert record["best"]["decibels"] >= MIN_DB
    assert agreement(fresh, best) > MIN_DB - 1
    assert agreement(fresh, best) > agreement(fresh, Euler(len(best.visited), guidance)) + 3
    assert agreement(fresh, fast) > min(MIN_DB, agreement(fresh, Euler(4, guidance))) - 1


def test_one_example_that_falls_short_keeps_its_kind_of_voice_on_the_official_steps():
    records = fit({"plain": [example(2)], "prompted": [example(2), example(3, roughness=3)]})
    assert "weights" in records["plain"]["best"]
    assert records["prompted"]["best"] == {"steps": 10}


@pytest.mark.parametrize("steps", [4, 6])
def test_fast_is_not_won_by_blurring(steps):
    """Plain steps are far off here too, and one fitted step would come as close as they do."""
    rough = [example(seed, roughness=3) for seed in range(3)]
    assert agreement(rough[2], Euler(steps, 0.7)) < 10
    records = fit_solvers(rough[:2], {"plain": rough[2:]}, 0.7, lambda *_: None, {"best": 10, "fast": steps})
    fast = records["plain"]["fast"]
    assert fast["steps"] == steps and ("weights" not in fast or fast["decibels"] >= 20)


def test_a_prompt_and_each_bins_mean_earn_nothing():
    mel = example(0).noise
    off = mel + np.float32(0.1)
    off[:20] = 99
    prompted = replace(example(0), prompt_frames=20)
    assert prompted.agreement(mel + 50, off + 50) == pytest.approx(20, abs=0.5)


def test_the_work_is_bounded_and_its_progress_shown():
    fitting, scoring, shown = [], [], []
    examples = {"plain": [example(3, roughness=3, calls=scoring)]}
    fit(examples, fitting=[example(0, calls=fitting)], progress=lambda _, *done: shown.append(done))
    assert len(fitting) <= 154 and len(scoring) <= 59
    assert shown == [(done, 9) for done in range(10)]
