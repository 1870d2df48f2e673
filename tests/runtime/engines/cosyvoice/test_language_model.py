from collections import Counter

import numpy as np
import pytest

from cosyvoice_lite.runtime.engines import Utterance
from cosyvoice_lite.runtime.engines.cosyvoice.engine import LIMITS
from cosyvoice_lite.runtime.engines.cosyvoice.language_model import LanguageModel
from cosyvoice_lite.runtime.engines.cosyvoice.prompt import Prompt
from cosyvoice_lite.runtime.inference.batching import DecodeBatch, Sequence, decode, replay
from cosyvoice_lite.runtime.inference.lengths import Lengths, lengths_for
from cosyvoice_lite.runtime.inference.sampling import RepeatAwareSampler
from cosyvoice_lite.runtime.text.segment import Run, Segment
from support.parity import decibels

END = 4096
TOKEN_BYTES = 2 * 3 * 128  # of the tiny stand-in, in INT8


def prompt(seed, text=5, **more):
    random = np.random.default_rng(seed)
    speaker = random.standard_normal(192, np.float32)
    return Prompt(random.integers(0, 50000, text), speaker, llm_speaker=speaker, **more)


def decode_together(engine, lengths, batch_size, budget):
    """Each sequence's logits by step, and the most cache that others held beside the wanted one."""
    model = DecodeBatch(LanguageModel(engine.sessions, engine.config, batch_size), budget * TOKEN_BYTES)
    logits, sequences, most = [{} for _ in lengths], [], 0
    for seed, length in enumerate(lengths):
        sampler = RepeatAwareSampler(
            engine.config, Lengths(length, 0, 0, length), np.random.default_rng(seed)
        )

        def draw(row, tokens, seen=logits[seed], sampler=sampler):
            seen[len(tokens)] = row.tobytes()
            return sampler(row, tokens)

        sequences.append(Sequence(prompt(seed, text=3 + 4 * seed), draw, expected=10))
        model.add(sequences[-1])
    for sequence in sequences:
        while not sequence.ended:
            model.step(sequence)
            if len(model._rows) > 1:
                most = max(most, sum(model._cache.lengths))
    assert not model._cache.arrays
    return logits, max(sequence.batch_size for sequence in sequences), most


@pytest.mark.parametrize(("batch_size", "budget", "largest"), [(8, 10_000, 5), (2, 10_000, 2), (8, 130, 5)])
def test_logits_are_the_same_bits_alone_and_in_a_batch(engines, batch_size, budget, largest):
    lengths = [70, 9, 560, 33, 120]  # one outgrows the cache's first capacity
    alone, _, _ = decode_together(engines["int8"], lengths, 1, 0)
    together, batch, most = decode_together(engines["int8"], lengths, batch_size, budget)
    assert together == alone
    assert batch == largest
    assert most <= budget


@pytest.mark.parametrize(
    ("budget", "lengths", "expected"),
    [
        (850, [800, 200], 20),  # the long one's table of positions takes the room that seems to be left
        *((budget, [40, 30, 30], 0) for budget in range(45, 51)),  # a prefix's markers tip it over
    ],
)
def test_no_sequence_is_started_and_evicted_for_ever(engines, budget, lengths, expected):
    engine = engines["int8"]
    model = DecodeBatch(LanguageModel(engine.sessions, engine.config, 8), budget * TOKEN_BYTES)
    first, *others = sequences = [Sequence(prompt(0), replay([7] * length), expected) for length in lengths]
    model.add(first)
    steps = 0
    for sequence in sequences:
        while not sequence.ended:
            for other in others if steps == lengths[0] * 7 // 8 else ():  # they arrive late
                model.add(other)
            model.step(sequence)
            steps += 1
            assert steps < 5 * sum(lengths)
    assert [len(sequence.tokens) for sequence in sequences] == lengths


@pytest.mark.parametrize(("budget", "largest"), [(120, 4), (112, 3)])
def test_a_batch_counts_on_its_short_sequences_ending_first(engines, budget, largest):
    """With 8 tokens of prefix each, they take 192 in all, and about 2 × (8 + 50) at once."""
    engine = engines["int8"]
    model = DecodeBatch(LanguageModel(engine.sessions, engine.config, 8), budget * TOKEN_BYTES)
    sequences = [Sequence(prompt(0), replay([7] * length), length) for length in (80, 10, 20, 50)]
    for sequence in sequences:
        model.add(sequence)
    while not sequences[0].ended:
        model.step(sequences[0])
    assert sequences[0].batch_size == largest


def test_a_long_prompt_reads_as_the_same_tokens_drawn_one_by_one(engine):
    tokens = np.random.default_rng(1).integers(0, END, 600)
    model, short, long = engine.language_model, prompt(0), prompt(0, llm_prompt_tokens=tokens)
    ((_, stepwise),) = decode(model, [(short, replay(tokens.tolist()))])
    ((_, at_once),) = decode(model, [(long, replay([]))])
    assert decibels(stepwise[-1], at_once[0]) > 80


def draws(engine, odds, tokens=(), least=0, count=600):
    logits = np.full(END + 1, -40, np.float32)
    logits[list(odds)] = np.log(list(odds.values()))
    lengths = Lengths(least, 0, 0, len(tokens) + 1)
    samplers = (
        RepeatAwareSampler(engine.config, lengths, np.random.default_rng(seed)) for seed in range(count)
    )
    return Counter(sampler(logits, list(tokens)) for sampler in samplers)


def test_tokens_are_kept_until_they_sum_to_top_p(engine):
    drawn = draws(engine, {1: 0.5, 2: 0.25, 3: 0.15, 4: 0.1})
    assert set(drawn) == {1, 2, 3}
    assert drawn[1] / 600 == pytest.approx(0.5 / 0.9, abs=0.06)


def test_at_most_top_k_tokens_are_kept(engine):
    assert set(draws(engine, {token: 1 - token / 1000 for token in range(100)})) == set(range(25))


def test_a_repeat_is_drawn_again_from_everything_itself_included(engine):
    odds = {1: 0.85, 2: 0.15}
    assert draws(engine, odds, [1] + [9] * 9)[1] / 600 == pytest.approx(0.85, abs=0.05)
    assert set(draws(engine, odds, [1] + [9] * 10)) == {1}


def test_the_end_is_barred_at_first(engine):
    odds = {END: 0.99, 7: 0.01}
    assert set(draws(engine, odds, [1], least=2, count=50)) == {7}
    assert set(draws(engine, odds, [1, 1], least=2, count=50)) == {None}


def test_lengths_follow_the_text():
    def lengths(text, tokens):
        return lengths_for(Utterance(Segment((Run(text, "en"),), "en", text), None), tokens, 50, LIMITS)

    assert lengths("Hello there.", 3) == (6, 14, 35, 120)
    assert lengths("好" * 60, 90).most == 30 * 50


def test_a_companion_that_cannot_start_fails_alone(engine):
    model = DecodeBatch(LanguageModel(engine.sessions, engine.config, 2), 10_000 * TOKEN_BYTES)
    sound = Sequence(prompt(0), replay([1, 2, 3]), expected=3)
    broken = Sequence(prompt(1, llm_prompt_tokens=np.array([10**6])), replay([]), expected=3)
    model.add(sound)
    model.add(broken)
    while not sound.ended:
        model.step(sound)
    assert sound.tokens == [1, 2, 3]
    with pytest.raises(IndexError):
        model.step(broken)
