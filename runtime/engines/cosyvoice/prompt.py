"""What the model is given for an utterance, in each of its modes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import Utterance
from .tokenizer import encode

END_OF_INSTRUCTION = "<endofprompt>"


def _absent() -> NDArray[Any]:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Prompt:
    """An empty array is absent."""

    text_tokens: NDArray[np.int64]
    flow_speaker: NDArray[np.float32]
    llm_speaker: NDArray[np.float32] = field(default_factory=_absent)
    prompt_text_tokens: NDArray[np.int64] = field(default_factory=_absent)
    llm_prompt_tokens: NDArray[np.int64] = field(default_factory=_absent)
    flow_prompt_tokens: NDArray[np.int64] = field(default_factory=_absent)
    prompt_mel: NDArray[np.float32] = field(default_factory=_absent)  # (bins, frames)


def build_prompt(utterance: Utterance) -> Prompt:
    voice, segment = utterance.voice, utterance.segment
    arrays = {name: array for name, array in voice.arrays().items() if name in Prompt.__dataclass_fields__}
    # Only the Instruct checkpoint learnt [laughter] and its kind; the others would read them out.
    text = (segment.tagged if voice.model.variant == "instruct" else "") or segment.text
    # The SFT checkpoint is known to stop at an enumeration comma.
    tokens = encode(text.strip().replace("、", "，"))
    if utterance.options.instruct:
        arrays["prompt_text_tokens"] = np.array(encode(utterance.options.instruct + END_OF_INSTRUCTION))
        del arrays["llm_speaker"]
    elif len(arrays.get("flow_prompt_tokens", ())) and not len(arrays.get("llm_prompt_tokens", ())):
        tokens = encode(f"<|{segment.language}|>") + tokens  # a cross-lingual clone
    return Prompt(text_tokens=np.array(tokens, np.int64), **arrays)


def unit(speaker: NDArray[np.float32]) -> NDArray[np.float32]:
    return (speaker / max(float(np.linalg.norm(speaker)), 1e-12)).astype(np.float32)
