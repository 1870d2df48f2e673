"""The speech on which the flow's solver is fitted, and the other speech on which it is checked."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...runtime.engines.cosyvoice.config import Config
from ...runtime.engines.cosyvoice.flow import Flow
from ...runtime.engines.cosyvoice.language_model import LanguageModel
from ...runtime.engines.cosyvoice.prompt import SHORT_FLOW_PROMPT, Prompt
from ...runtime.engines.cosyvoice.tokenizer import encode
from ...runtime.inference.batching import decode
from ...runtime.inference.lengths import Lengths
from ...runtime.inference.sampling import RepeatAwareSampler
from ...runtime.inference.sessions import Sessions, open_sessions
from ...runtime.inference.solver import PLAIN, PROMPTED, STEPS, Euler
from ...runtime.messages import Message, Progress
from ..graphs.matmul import Floats
from ..graphs.solver_fitting import Example, fit_solvers


class Sentence(NamedTuple):
    text: str
    voice: int  # of the published presets, one of the text's language
    tokens: int  # the most that are drawn; the flow is given these alone, as with a streamed chunk


FITTED_ON = (
    Sentence("请把窗户关上，外面的风太大了。", 0, 45),
    Sentence("Please call your brother before you leave.", 4, 70),
    Sentence("The shop is closed on Monday morning.", 4, 45),
)
CHECKED_ON = (
    Sentence("Good evening, your dinner is ready.", 5, 41),  # the shortest chunk that is streamed
    Sentence("明天早上八点我们在车站见面。", 1, 90),
    Sentence("The meeting was moved to Friday, because the train from the city will be late.", 6, 160),
)
CLIP_TOKENS = (SHORT_FLOW_PROMPT, 50)  # of the last of those, as a clip before each of the others


class Sampled(NamedTuple):
    prompt: Prompt
    tokens: list[int]


def fit_flow(folder: Path, config: Config, speakers: Sequence[Floats], progress: Progress) -> dict[str, Any]:
    """The manifest's `solvers`, for the graphs in this folder."""
    progress(Message("making_examples"), 0, 0)
    with open_sessions(folder) as sessions:
        fitting, checking = (_draw(sessions, config, speakers, lines) for lines in (FITTED_ON, CHECKED_ON))
        sessions.unload()  # the language model need not be in memory beside the flow
        example = partial(_example, Flow(sessions, config), np.random.default_rng(0))
        plain = list(map(example, checking))
        # The model's own speech stands for a clip, since export has no recording.
        clip, mel = checking[-1], plain[-1].solve(Euler(STEPS, config.guidance))
        prompted = []
        for speech, count in zip(checking, CLIP_TOKENS, strict=False):
            tokens = np.array(clip.tokens[:count])
            clone = replace(
                clip.prompt, flow_prompt_tokens=tokens, prompt_mel=mel[: config.frames(len(tokens))].T
            )
            prompted.append(example(Sampled(clone, speech.tokens)))
        scoring = {PLAIN: plain, PROMPTED: prompted}
        return fit_solvers(list(map(example, fitting)), scoring, config.guidance, progress)


def _draw(
    sessions: Sessions, config: Config, speakers: Sequence[Floats], lines: Sequence[Sentence]
) -> list[Sampled]:
    model, drawn = LanguageModel(sessions, config), []
    for text, voice, most in lines:
        speaker = speakers[voice % len(speakers)]
        prompt = Prompt(np.array(encode(text)), flow_speaker=speaker, llm_speaker=speaker)
        sampler = RepeatAwareSampler(config, Lengths(most // 2, 0, most, most), np.random.default_rng(0))
        drawn.append(Sampled(prompt, decode(model, [(prompt, sampler)])[0][0]))
    return drawn


def _example(flow: Flow, random: np.random.Generator, speech: Sampled) -> Example:
    mu, speaker = flow.encode(*speech)
    conditions = flow.conditions(mu, speaker, speech.prompt, guided=True)
    return Example(
        random.standard_normal(mu.shape, np.float32),
        lambda time, x: flow.velocities(conditions, flow.embedded((time,))[0], x),
        speech.prompt.prompt_mel.shape[-1],
    )
