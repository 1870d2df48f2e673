"""Every onnxruntime session is made and run here."""

import functools
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..model import damaged
from ..system import machine

Item = TypeVar("Item")
Result = TypeVar("Result")

# An ONNX model that returns its input, x.
EMPTY_GRAPH = bytes.fromhex("08073a191201675a090a017812040a02080162090a017812040a02080142040a00100d")

# By default a buffer may take a free block of up to twice its size whole, and the next then needs new pages.
ARENA = {"max_dead_bytes_per_chunk": 4096}

_run_options: ContextVar[Any] = ContextVar("run_options", default=None)


def make_session(graph: Path | bytes, threads: int, optimise: bool = True) -> Any:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures arrive as exceptions
    # Working memory comes from one arena, so that it peaks at the largest run and not at the sum of all.
    _register_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.enable_mem_pattern = options.enable_mem_reuse = False  # each holds buffers past their last use
    # Threads spin between operators, but not between runs, when another session wants their core.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if not optimise:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.execution_order = ort.ExecutionOrder.PRIORITY_BASED  # as written, so results are freed early
    return ort.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def release_working_memory() -> None:
    """Give back what the arena is not using. onnxruntime does that only at the end of a run."""
    import onnxruntime as ort

    options = ort.RunOptions()
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    make_session(EMPTY_GRAPH, 1).run(None, {"x": np.zeros(1, np.float32)}, options)
    machine.release_memory()


@functools.cache
def _register_arena() -> None:
    import onnxruntime as ort

    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    with suppress(RuntimeError):  # another thread, or the program that we are part of, was first
        ort.create_and_register_allocator(memory, ort.OrtArenaCfg(ARENA))


class Sessions:
    """A folder's graphs, `NAME.onnx`, each loaded on first use, once."""

    def __init__(
        self,
        folder: Path,
        threads: int,
        *,
        paired: Sequence[str] = (),
        spread: Sequence[str] = (),
        optimise: bool = True,
    ) -> None:
        """`paired` graphs run through `side_by_side`, and `spread` ones a core each; others take all."""
        self.folder = folder
        self.threads = machine.threads_for(threads)
        self.all_paired = False  # set before any is loaded, by one who runs two sentences at once
        self._paired, self._spread, self._optimise = paired, spread, optimise
        self._loaded: dict[str, Any] = {}
        self._lock = threading.Lock()
        self._partners = ThreadPoolExecutor(max(1, self.threads - 1), thread_name_prefix="partner")

    def __getitem__(self, name: str) -> Any:
        with self._lock:
            if name not in self._loaded:
                # Two callers share a paired graph's pool, and each caller is itself a worker.
                paired = self.all_paired or name in self._paired
                threads = 1 if name in self._spread else max(1, self.threads - paired)
                try:
                    self._loaded[name] = make_session(self.folder / f"{name}.onnx", threads, self._optimise)
                except Exception as error:  # onnxruntime's errors have no common base
                    raise damaged(self.folder, f"{name}.onnx does not load ({error})") from error
                machine.release_memory()
            return self._loaded[name]

    def run(self, name: str, /, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self[name].run(None, inputs, _run_options.get())
        return outputs

    def forget(self, name: str) -> None:
        """Unload a graph whose result is kept, so that its weights do not stay in memory beside that."""
        with self._lock:
            self._loaded.pop(name, None)

    def side_by_side(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`work` on one or two items, at once if there are cores for it."""
        if len(items) != 2 or self.threads == 1:
            return [work(item) for item in items]
        second = self._partners.submit(copy_context().run, work, items[1])
        try:
            return [work(items[0]), second.result()]
        finally:
            wait([second])

    def spread(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`work` on each item, by whichever core is free."""
        waiting, results = deque(enumerate(items)), dict[int, Result]()

        def drain() -> None:
            try:
                while next_one := _pop(waiting):
                    results[next_one[0]] = work(next_one[1])
            finally:
                waiting.clear()

        helpers = min(self.threads - self.all_paired, len(items)) - 1
        helping = [self._partners.submit(copy_context().run, drain) for _ in range(helpers)]
        try:
            drain()
        finally:
            wait([each for each in helping if not each.cancel()])
        for each in helping:
            if not each.cancelled():
                each.result()
        return [results[number] for number in range(len(items))]

    def unload(self) -> None:
        with self._lock:
            self._loaded.clear()
        release_working_memory()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.unload()


def open_sessions(folder: Path, threads: int = 0) -> Sessions:
    """Of graphs that we wrote. They are fused already; folding constants would only take time and memory."""
    return Sessions(folder, threads, paired=("estimator", "vocoder_coarse", "vocoder_fine"), optimise=False)


def _pop(waiting: deque[Item]) -> Item | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


class Interrupt:
    """Lets one thread stop the graph that another is running, at its next operator."""

    def __init__(self) -> None:
        import onnxruntime as ort

        self._options = ort.RunOptions()
        self._options.log_severity_level = 4

    def fire(self) -> None:
        self._options.terminate = True

    @contextmanager
    def armed(self) -> Iterator[None]:
        token = _run_options.set(self._options)
        try:
            yield
        finally:
            _run_options.reset(token)
