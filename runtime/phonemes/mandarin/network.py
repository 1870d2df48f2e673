"""g2pM's network (Park and Lee, 2020), run for its probabilities, which its package does not give."""

import functools
import warnings

import numpy as np
from numpy.typing import NDArray

from .dictionary import library

Array = NDArray[np.float32]


class Network:
    """A bidirectional LSTM over characters, then two layers that score every syllable."""

    def __init__(self) -> None:
        with warnings.catch_warnings(action="ignore"):  # it leaves its files open
            self._model = model = library("g2pM").G2pM()
        self.classes = {
            "er5" if name == "r5" else name.replace("u:", "v"): at for at, name in model.idx2class.items()
        }
        self._inputs = np.stack([model.weight_ih.T, model.weight_ih_reverse.T])
        self._recurrent = np.stack([model.weight_hh.T, model.weight_hh_reverse.T])
        self._bias = np.stack([model.bias_ih + model.bias_hh, model.bias_ih_reverse + model.bias_hh_reverse])

    def logits(self, text: str) -> Array:
        """[character, syllable]"""
        model, ids = self._model, self._model.char2idx
        x = model.embeddings[
            [ids.get(char, ids["<UNK>"]) for char in f"시{text}끝"]
        ]  # its marks for the two ends
        inputs = np.stack([x, x[::-1]]) @ self._inputs + self._bias[:, None]
        size = self._recurrent.shape[1]
        states = np.zeros((2, len(x), size), np.float32)
        h = c = states[:, :1]
        for step in range(len(x)):  # both directions at once
            gates = inputs[:, step : step + 1] + h @ self._recurrent
            opened = 0.5 + 0.5 * np.tanh(0.5 * gates)  # the sigmoid
            c = opened[..., size : 2 * size] * c + opened[..., :size] * np.tanh(
                gates[..., 2 * size : 3 * size]
            )
            states[:, step : step + 1] = h = opened[..., 3 * size :] * np.tanh(c)
        both = np.concatenate([states[0], states[1, ::-1]], axis=1)[1:-1]
        hidden = np.maximum(both @ model.hidden_weight_l0.T + model.hidden_bias_l0, 0)
        return np.asarray(hidden @ model.hidden_weight_l1.T + model.hidden_bias_l1)


@functools.cache
def network() -> Network:
    return Network()
