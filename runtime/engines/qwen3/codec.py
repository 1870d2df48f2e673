"""Frames of codes to samples. Nothing looks ahead, so with its state carried, any chunks give the same."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...inference.sessions import Sessions
from ...speech import Samples
from ...voices.voice import Arrays
from .prompt import Codes

STATE = "state."  # begins the names of the graph's carried inputs, and of those arrays in a voice
PIECE = 8  # frames a run: enough to pay for reading the weights, and few enough for the processor's cache


class CodecStream:
    def __init__(self, sessions: Sessions, voice: Arrays) -> None:
        """It goes on from the end of the `voice`'s clip, if that has one."""
        self._sessions = sessions
        self.state = {name: array for name, array in voice.items() if name.startswith(STATE)}

    def push(self, frames: Sequence[Codes] | Codes) -> Iterator[Samples]:
        declared = [each for each in self._sessions["codec"].get_inputs() if each.name.startswith(STATE)]
        for start in range(0, len(frames), PIECE):
            state = {
                each.name: np.asarray(
                    self.state[each.name] if self.state else np.zeros(each.shape), np.float32
                )
                for each in declared
            }
            codes = np.array(frames[start : start + PIECE], np.int64)
            *carried, wave = self._sessions.run("codec", codes=codes, **state)
            self.state = dict(zip(state, carried, strict=True))
            yield wave.copy()
