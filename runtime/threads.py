"""Blocking work on other threads: waiting for it from an event loop, and cancelling it.

Work runs under a `Cancellation`, which it finds in its context, so that no function has to pass one on.
"""

import asyncio
import concurrent.futures
import sys
import threading
from collections.abc import AsyncIterable, AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from .errors import Cancelled

T = TypeVar("T")

# A thread is made only when none is idle. No work ever waits behind one that is blocked on speech or text.
_pool = concurrent.futures.ThreadPoolExecutor(sys.maxsize, "work")


class Cancellation:
    def __init__(self) -> None:
        self.is_set = False
        self._callbacks: list[Callable[[], object]] = []
        self._lock = threading.Lock()

    def run(self, work: Callable[[], T]) -> T:
        token = _current.set(self)
        try:
            check_cancelled()
            return work()
        finally:
            _current.reset(token)

    def cancel(self) -> None:
        with self._lock:
            self.is_set, callbacks, self._callbacks = True, self._callbacks, []
        for callback in callbacks:
            callback()

    def add(self, callback: Callable[[], object]) -> None:
        """It is called at once if the work is cancelled already."""
        with self._lock:
            self._callbacks.append(callback)
        if self.is_set:
            self.cancel()

    def remove(self, callback: Callable[[], object]) -> None:
        with self._lock, suppress(ValueError):
            self._callbacks.remove(callback)


_current: ContextVar[Cancellation] = ContextVar("cancellation", default=Cancellation())  # noqa: B039


def check_cancelled() -> None:
    if _current.get().is_set:
        raise Cancelled("cancelled")


@contextmanager
def on_cancel(wake: Callable[[], object]) -> Iterator[None]:
    """Surrounds a wait, which `wake` ends if the work is cancelled meanwhile."""
    (cancellation := _current.get()).add(wake)
    try:
        yield
    finally:
        cancellation.remove(wake)


def result_of(future: concurrent.futures.Future[T]) -> T:
    """Wait for a future that cancelling this work may cancel."""
    with suppress(concurrent.futures.CancelledError), on_cancel(future.cancel):
        return future.result()
    raise Cancelled("cancelled")


async def in_thread(work: Callable[[], T], cancellation: Cancellation | None = None) -> T:
    """Cancelling the task that awaits it cancels the work."""
    cancellation = cancellation or Cancellation()
    try:
        return await asyncio.wrap_future(_pool.submit(copy_context().run, cancellation.run, work))
    except asyncio.CancelledError:
        cancellation.cancel()
        raise


async def iterate(items: Iterator[T]) -> AsyncIterator[T]:
    """A blocking iterator, for `async for`. No item may be None."""
    while (item := await in_thread(lambda: next(items, None))) is not None:
        yield item


def blocking(items: AsyncIterable[T], loop: asyncio.AbstractEventLoop) -> Iterator[T]:
    """The reverse, for a thread: it has the loop fetch each item."""
    iterator = aiter(items)

    async def fetch() -> T | None:
        return await anext(iterator, None)

    while (item := result_of(asyncio.run_coroutine_threadsafe(fetch(), loop))) is not None:
        yield item


def detached(items: Iterator[T]) -> Iterator[T]:
    """Each item is taken on a thread that can be left to wait alone: they may come from anywhere."""

    def take(future: concurrent.futures.Future[Any], cancellation: Cancellation) -> None:
        with suppress(concurrent.futures.InvalidStateError):  # nobody waits for it now
            try:
                future.set_result(cancellation.run(lambda: next(items, None)))
            except BaseException as error:
                future.set_exception(error)

    while True:
        future: concurrent.futures.Future[T | None] = concurrent.futures.Future()
        arguments = (take, future, _current.get())
        threading.Thread(target=copy_context().run, args=arguments, name="text", daemon=True).start()
        if (item := result_of(future)) is None:
            return
        yield item
