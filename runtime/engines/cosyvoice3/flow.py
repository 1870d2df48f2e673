"""Speech tokens to a mel spectrogram, (frames, bins): the flow's networks, with and without the mask."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...inference.clip_prompt import ClipPrompt
from ...inference.sessions import Sessions
from ...inference.solver import Solver
from ...inference.tables import Table
from .config import Config

Floats = NDArray[np.float32]
# What later frames need of earlier ones: (each convolution's input and each layer's keys and values, frames,
# width). A block's has two more axes in front, for the solver's steps and the branches of guidance.
State = NDArray[np.floating[Any]]


class Flow:
    def __init__(self, sessions: Sessions, config: Config) -> None:
        self.sessions, self.config = sessions, config

    def unload(self) -> None:
        for name in ("_modulations", "_noise", "no_state"):
            vars(self).pop(name, None)

    def noise(self, frames: int) -> Floats:
        """The same for every sentence, which is what lets a voice's blocks be kept."""
        return self._noise[np.arange(frames) % len(self._noise)]

    def conditions(self, prompt: ClipPrompt, tokens: Sequence[int]) -> Floats:
        """The prompt's mel, `mu` and the speaker side by side, for the prompt's frames and the speech's."""
        mu, speaker = self.sessions.run(
            "flow_encoder",
            tokens=np.array([*prompt.flow_prompt_tokens, *tokens], np.int64),
            speaker=prompt.flow_speaker[None].astype(np.float32),
        )
        mu = mu.repeat(self.config.token_frames, axis=0)
        known = np.zeros_like(mu)
        if prompt.prompt_mel.size:
            known[: prompt.prompt_mel.shape[1]] = prompt.prompt_mel.T
        return np.hstack([known, mu, np.broadcast_to(speaker, mu.shape)])

    def solve(self, noise: Floats, conditions: Floats, solver: Solver) -> Iterator[Floats]:
        """x after each step, with every frame seeing all."""
        times, branches = solver.times, branches_for(conditions, solver.guidance)
        return solver.solve(noise, lambda step, x: self.velocities(branches, times[step], x))

    def velocities(self, branches: Sequence[Floats], time: float, x: Floats) -> list[Floats]:
        modulation = self.modulation(time)
        return self.sessions.side_by_side(
            lambda branch: self.estimate(np.hstack([x, branch]), modulation, self.no_state, 0)[0], branches
        )

    def estimate(self, inputs: Floats, modulation: Floats, past: State, kept: int) -> list[NDArray[Any]]:
        """The velocity of frames that follow `past`, then the parts of the first `kept` frames' state."""
        return self.sessions.run(
            "estimator",
            inputs=inputs,
            modulation=modulation,
            kept=np.array([kept], np.int64),
            **{f"past{number}": part for number, part in enumerate(past)},
        )

    def modulation(self, time: float) -> Floats:
        return self._modulations[np.abs(np.subtract(self.config.times, time)).argmin()]

    @cached_property
    def no_state(self) -> State:
        parts = [each for each in self.sessions["estimator"].get_inputs() if each.name.startswith("past")]
        dtype = np.float16 if parts[0].type == "tensor(float16)" else np.float32
        return np.empty((len(parts), 0, parts[0].shape[-1]), dtype)

    @cached_property
    def _modulations(self) -> Table:
        return Table(self.sessions.folder / "flow_modulations.npy")

    @cached_property
    def _noise(self) -> Table:
        return Table(self.sessions.folder / "flow_noise.npy")


class MaskedFlow:
    """The velocities of the frames after some `known` blocks. It fills `wanted` with the next blocks' states.

    The mask needs no arithmetic: each block is run alone, on the state of those before it. So its result is
    the same to the bit however the speech was cut into chunks, and whichever blocks were kept.
    """

    def __init__(
        self,
        flow: Flow,
        branches: Sequence[Floats],
        known: Sequence[State] = (),
        wanted: Sequence[State] = (),
    ) -> None:
        self._flow, self._branches, self._known, self._wanted = flow, branches, known, wanted
        parts, _, width = flow.no_state.shape
        self._size = flow.config.block_frames
        self._states = np.empty((len(branches), parts, len(branches[0]), width), flow.no_state.dtype)

    def velocities(self, time: float, x: Floats, step: int = 0) -> list[Floats]:
        modulation = self._flow.modulation(time)
        return self._flow.sessions.side_by_side(
            lambda branch: self._run(step, branch, modulation, x), range(len(self._branches))
        )

    def _run(self, step: int, branch: int, modulation: Floats, x: Floats) -> Floats:
        size, state, velocities = self._size, self._states[branch], []
        for number, block in enumerate(self._known):
            state[:, number * size : (number + 1) * size] = block[step, branch]
        first = len(self._known) * size
        inputs = np.hstack([x, self._branches[branch][first:]])
        for number, offset in enumerate(range(0, len(x), size)):
            start = first + offset
            velocity, *parts = self._flow.estimate(inputs[offset:][:size], modulation, state[:, :start], size)
            velocities.append(velocity)
            np.stack(parts, out=state[:, start : start + size])
            if number < len(self._wanted):
                self._wanted[number][step, branch] = state[:, start : start + size]
        return np.concatenate(velocities)


def branches_for(conditions: Floats, guidance: float) -> list[Floats]:
    return [conditions, np.zeros_like(conditions)] if guidance else [conditions]
