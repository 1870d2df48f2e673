"""Speech tokens to a mel spectrogram, (frames, bins)."""

from collections.abc import Callable, Generator, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from ...inference.sessions import Sessions
from ...inference.solver import Solver
from ...inference.vocoder import interpolation
from .. import Step
from .config import Config
from .prompt import Prompt, unit

Floats = NDArray[np.float32]
Noise = Callable[[tuple[int, int]], Floats]

OVERLAP = 20  # tokens that a streamed chunk shares with the next


class Flow:
    def __init__(self, sessions: Sessions, config: Config) -> None:
        self._sessions, self._config = sessions, config
        self.embedded = lru_cache(maxsize=16)(self._embed_times)
        self.overlap_frames = config.frames(OVERLAP)

    def unload(self) -> None:
        self.embedded.cache_clear()

    def encode(self, prompt: Prompt, tokens: Sequence[int]) -> tuple[Floats, Floats]:
        """`mu`, for the prompt's frames and then the speech's, and the speaker vector."""
        count, edge = len(tokens), self.overlap_frames
        frames = self._config.frames(count)
        parts = [(count, frames)]
        if count > 2 * OVERLAP:
            parts = [(OVERLAP, edge), (count - 2 * OVERLAP, frames - 2 * edge), (OVERLAP, edge)]
        if len(prompt.flow_prompt_tokens):
            parts.insert(0, (len(prompt.flow_prompt_tokens), prompt.prompt_mel.shape[1]))
        before, after, share = interpolation(parts)
        mu, speaker = self._sessions.run(
            "flow_encoder",
            tokens=np.concatenate([prompt.flow_prompt_tokens, tokens]).astype(np.int64),
            before=before,
            after=after,
            share=share,
            unit_speaker=unit(prompt.flow_speaker)[None],
        )
        return mu, speaker

    def solve(
        self, x: Floats, mu: Floats, speaker: Floats, prompt: Prompt, solver: Solver
    ) -> Iterator[Floats]:
        """x after each step from noise."""
        conditions = self.conditions(mu, speaker, prompt, guided=bool(solver.guidance))
        times = self.embedded(solver.times)
        return solver.solve(x, lambda step, x: self.velocities(conditions, times[step], x))

    def conditions(self, mu: Floats, speaker: Floats, prompt: Prompt, *, guided: bool) -> list[Floats]:
        """What the estimator reads beside x; for guidance, zeros in its place too."""
        cond = np.zeros_like(mu)
        if prompt.prompt_mel.size:
            cond[: prompt.prompt_mel.shape[1]] = prompt.prompt_mel.T
        given = np.hstack([mu, np.broadcast_to(speaker, mu.shape), cond])
        return [given, np.zeros_like(given)] if guided else [given]

    def velocities(self, conditions: list[Floats], time: Floats, x: Floats) -> list[Floats]:
        return self._sessions.side_by_side(partial(self._estimate, x, time), conditions)

    def _estimate(self, x: Floats, times: Floats, conditions: Floats) -> Floats:
        return self._sessions.run("estimator", inputs=np.hstack([x, conditions]), times=times)[0]

    def _embed_times(self, times: tuple[float, ...]) -> Floats:
        (embedded,) = self._sessions.run("estimator_times", schedule=np.array(times, np.float32))
        self._sessions.forget("estimator_times")
        return embedded


class MelStream:
    """One sentence's mel, a chunk of tokens at a time, joined as the official code joins it."""

    def __init__(self, flow: Flow, prompt: Prompt, solver: Solver, noise: Noise) -> None:
        self._flow, self._prompt, self._solver, self._noise = flow, prompt, solver, noise
        self._carried: tuple[Floats, Floats, Floats] | None = None  # noise, mu and mel of the overlap

    def chunk(self, tokens: Sequence[int], *, last: bool) -> Generator[Step, None, Floats]:
        """The frames that are now final. A later chunk's `tokens` begin with the last OVERLAP again."""
        flow, edge = self._flow, self._flow.overlap_frames
        prompt_frames = self._prompt.prompt_mel.shape[-1]
        mu, speaker = flow.encode(self._prompt, tokens)
        noise = self._noise((len(mu), mu.shape[1]))
        if self._carried:
            noise[: prompt_frames + edge], mu[: prompt_frames + edge], _ = self._carried
        for x in flow.solve(noise, mu, speaker, self._prompt, self._solver):
            mel = x[prompt_frames:]
            yield Step("flow")
        if self._carried:
            fade = np.hamming(2 * edge).astype(np.float32)[:, None]
            mel[:edge] = mel[:edge] * fade[:edge] + self._carried[2] * fade[edge:]
        if last:
            return mel
        kept = np.r_[:prompt_frames, -edge:0]
        self._carried = noise[kept], mu[kept], mel[-edge:]
        return mel[:-edge]
