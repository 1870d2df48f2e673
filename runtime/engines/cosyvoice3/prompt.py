"""What the model is given for an utterance, in each of its modes."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import Utterance
from .tokenizer import END_OF_PROMPT, SPOKEN, encode, pronounce

Tokens = NDArray[np.int64]

SYSTEM = "You are a helpful assistant."


def absent() -> NDArray[Any]:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Prompt:
    """An empty array is absent."""

    text_tokens: Tokens
    flow_speaker: NDArray[np.float32]
    prompt_text_tokens: Tokens = field(default_factory=absent)  # in a voice, its transcript alone
    llm_prompt_tokens: Tokens = field(default_factory=absent)
    flow_prompt_tokens: Tokens = field(default_factory=absent)
    prompt_mel: NDArray[np.float32] = field(default_factory=absent)  # (bins, frames)


def build_prompt(utterance: Utterance) -> Prompt:
    folder, instruction = utterance.voice.model.folder, utterance.options.instruct
    arrays = {name: each for name, each in utterance.voice.arrays().items() if name in Prompt.__annotations__}
    text = utterance.segment.marked(SPOKEN, pronounce).strip()
    prompt = Prompt(text_tokens=np.array(encode(folder, text), np.int64), **arrays)
    if instruction:  # the clip's own manner would outweigh it, so only the flow hears the clip
        prompt = replace(prompt, prompt_text_tokens=absent(), llm_prompt_tokens=absent())
    system = encode(folder, f"{SYSTEM} {instruction.removeprefix(SYSTEM).strip()}".strip())
    return replace(prompt, prompt_text_tokens=np.array([*system, END_OF_PROMPT, *prompt.prompt_text_tokens]))
