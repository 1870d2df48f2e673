"""What a language model and a flow are given: a text, a speaker and, for a clone, a clip."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..voices.voice import Arrays

absent: Any = partial(np.empty, 0, np.int64)


@dataclass(frozen=True)
class ClipPrompt:
    """An empty array is absent."""

    text_tokens: NDArray[np.int64]
    flow_speaker: NDArray[np.float32]
    prompt_text_tokens: NDArray[np.int64] = field(default_factory=absent)
    llm_prompt_tokens: NDArray[np.int64] = field(default_factory=absent)
    flow_prompt_tokens: NDArray[np.int64] = field(default_factory=absent)
    prompt_mel: NDArray[np.float32] = field(default_factory=absent)  # (bins, frames)

    @classmethod
    def of(cls, arrays: Arrays) -> Self:
        return cls(**{name: array for name, array in arrays.items() if name in cls.__dataclass_fields__})

    @property
    def length(self) -> int:
        """With the markers of the start and the task."""
        return 2 + len(self.prompt_text_tokens) + len(self.text_tokens) + len(self.llm_prompt_tokens)
