"""What the model is given for an utterance, in each of its modes."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...inference.clip_prompt import ClipPrompt, absent
from ...inference.punctuation import tidied, with_stop
from ...model import Model
from ...text import Segment
from ...voices.voice import Arrays
from .. import Utterance
from .tokenizer import encode

TAGS = ("[laughter]", "[breath]", "<strong>", "</strong>", "<laughter>", "</laughter>")
END_OF_INSTRUCTION = "<endofprompt>"
SHORT_FLOW_PROMPT, SHORT_LLM_PROMPT = 150, 500  # speech tokens: 3 and 10 seconds


@dataclass(frozen=True)
class Prompt(ClipPrompt):
    llm_speaker: NDArray[np.float32] = field(default_factory=absent)
    encoded_text: NDArray[np.float32] = field(default_factory=absent)  # for a check that holds it fixed

    @property
    def length(self) -> int:
        return super().length + 1  # the speaker


def build_prompt(utterance: Utterance) -> Prompt:
    voice, segment = utterance.voice, utterance.segment
    arrays = dict(voice.arrays())
    if utterance.options.short_clip:
        arrays = _shortened(arrays)
    tokens = encode(with_stop(text_of(segment, voice.model), segment.language))
    if utterance.options.instruct:
        arrays["prompt_text_tokens"] = np.array(encode(utterance.options.instruct + END_OF_INSTRUCTION))
        del arrays["llm_speaker"]
    elif len(arrays.get("flow_prompt_tokens", ())) and not len(arrays.get("llm_prompt_tokens", ())):
        tokens = encode(f"<|{segment.language}|>") + tokens  # a cross-lingual clone
    return Prompt.of(arrays | {"text_tokens": np.array(tokens, np.int64)})


def text_of(segment: Segment, model: Model) -> str:
    # Only the Instruct checkpoint learnt [laughter] and its kind; the others would read them out.
    text = segment.marked(TAGS if model.variant == "instruct" else ())
    # The SFT checkpoint is known to stop at an enumeration comma.
    return tidied(text, segment.language).replace("、", "，")


def _shortened(arrays: Arrays) -> Arrays:
    """A clone that costs little in each sentence, however long its clip."""
    if (tokens := len(arrays.get("flow_prompt_tokens", ()))) > SHORT_FLOW_PROMPT:
        frames = max(1, round(arrays["prompt_mel"].shape[1] * SHORT_FLOW_PROMPT / tokens))
        # The end, since the speech goes on from there.
        arrays["flow_prompt_tokens"] = arrays["flow_prompt_tokens"][-SHORT_FLOW_PROMPT:]
        arrays["prompt_mel"] = arrays["prompt_mel"][:, -frames:]
    if len(arrays.get("llm_prompt_tokens", ())) > SHORT_LLM_PROMPT:
        # Nothing tells where to cut the transcript, so it speaks as a clone that has none.
        del arrays["llm_prompt_tokens"]
        arrays.pop("prompt_text_tokens", None)
    return arrays


def unit(speaker: NDArray[np.float32]) -> NDArray[np.float32]:
    return (speaker / max(float(np.linalg.norm(speaker)), 1e-12)).astype(np.float32)
