"""A sentence's mel as its tokens arrive, from the states of earlier blocks."""

import hashlib
import math
from collections.abc import Callable, Generator, Hashable, Sequence
from weakref import WeakValueDictionary

import numpy as np

from ...inference.clip_prompt import ClipPrompt
from ...inference.solver import Solver
from .. import Step
from .flow import Floats, Flow, MaskedFlow, State, branches_for


class BlockCache:
    """One budget for the blocks of sentences under way, and for those of voices' prompts between requests."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._voices: dict[Hashable, list[State]] = {}  # longest unused first
        self._alive: WeakValueDictionary[int, State] = WeakValueDictionary()

    @property
    def held(self) -> int:
        return sum(block.nbytes for block in self._alive.values())

    def clear(self) -> None:
        self._voices.clear()

    def recall(self, voice: Hashable) -> list[State]:
        return list(self._voices.get(voice, ()))

    def keep(self, voice: Hashable, blocks: list[State]) -> None:
        self._voices.pop(voice, None)
        if blocks:
            self._voices[voice] = blocks

    def allot(self, count: int, shape: tuple[int, ...], like: State, voice: Hashable) -> list[State]:
        """Up to `count` empty blocks. Other voices give way."""
        size = math.prod(shape) * like.itemsize
        for other in [other for other in self._voices if other != voice]:
            if self.held + count * size > self._budget >= size:
                del self._voices[other]
        blocks = [np.empty(shape, like.dtype) for _ in range(min(count, (self._budget - self.held) // size))]
        self._alive.update({id(block): block for block in blocks})
        return blocks


class MelStream:
    """Blocks that the cache has no room for are computed again with each chunk, to the same result."""

    def __init__(
        self,
        flow: Flow,
        cache: BlockCache,
        prompt: ClipPrompt,
        solver: Solver,
        noise: Callable[[int], Floats],
    ) -> None:
        self._flow, self._cache, self._prompt, self._solver, self._noise = flow, cache, prompt, solver, noise
        config, self._prompt_tokens = flow.config, len(prompt.flow_prompt_tokens)
        self._block_tokens = config.block_frames // config.token_frames
        # The prompt's last tokens look ahead into the sentence, so their block is not the voice's alone.
        self._voice_blocks = max(0, self._prompt_tokens - config.lookahead) // self._block_tokens
        heard = (prompt.flow_prompt_tokens, prompt.prompt_mel, prompt.flow_speaker)
        self._voice = hashlib.sha256(b"".join(each.tobytes() for each in heard)).digest(), solver
        self._blocks: list[State] = []
        self.sent = 0  # speech tokens whose frames have been returned

    def tokens_needed(self, least: int) -> int:
        """Speech tokens in all, for a chunk of `least` or more that is no shorter than what it redoes."""
        done = self._prompt_tokens + self.sent
        redone = done - len(self._blocks) * self._block_tokens if self.sent else 0
        end = math.ceil((done + max(least, redone)) / self._block_tokens) * self._block_tokens
        return end - self._prompt_tokens + self._flow.config.lookahead

    def chunk(self, tokens: Sequence[int], *, last: bool) -> Generator[Step, None, Floats]:
        """The new frames, given all the `tokens` so far: as many as `tokens_needed` said, unless `last`."""
        flow, solver, config = self._flow, self._solver, self._flow.config
        ready = len(tokens) if last else len(tokens) - config.lookahead
        new_frames = (ready - self.sent) * config.token_frames
        conditions = flow.conditions(self._prompt, tokens)[
            : (self._prompt_tokens + ready) * config.token_frames
        ]
        branches = branches_for(conditions, solver.guidance)

        known = self._blocks = self._blocks or self._cache.recall(self._voice)
        useful = self._voice_blocks if last else len(conditions) // config.block_frames
        parts, _, width = flow.no_state.shape
        shape = (len(solver.times), len(branches), parts, config.block_frames, width)
        wanted = self._cache.allot(useful - len(known), shape, flow.no_state, self._voice)

        masked = MaskedFlow(flow, branches, known, wanted)
        noise = self._noise(len(conditions))[len(known) * config.block_frames :]
        for x in solver.solve(noise, lambda step, x: masked.velocities(solver.times[step], x, step)):
            mel = x[-new_frames:]
            yield Step("flow")
        self._blocks, self.sent = known + wanted, ready
        self._cache.keep(self._voice, self._blocks[: self._voice_blocks])
        return mel


class Stretch:
    """A change of speed for a mel that arrives in pieces, with no seam between them."""

    def __init__(self, speed: float) -> None:
        self._speed, self._made = speed, 0
        self._pieces: list[Floats] = []

    def push(self, frames: Floats, *, last: bool) -> Floats:
        self._pieces.append(frames)
        mel = np.concatenate(self._pieces)
        places = (np.arange(self._made, max(1, int(len(mel) / self._speed))) + 0.5) * self._speed - 0.5
        places = (places if last else places[places <= len(mel) - 1]).clip(0, len(mel) - 1)
        self._made += len(places)
        before, after = mel[np.floor(places).astype(int)], mel[np.ceil(places).astype(int)]
        stretched: Floats = before + (after - before) * (places % 1).astype(np.float32)[:, None]
        return stretched
