"""Waiting for blocking work in a way that another thread, or an event loop, can end."""

import asyncio
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Generic, Self, TypeVar

from ..errors import Cancelled

Item = TypeVar("Item")


async def in_thread(work: Callable[[], Item]) -> Item:
    """On a thread of its own: a wait for text may be long, and the loop's pool has few."""
    pool = ThreadPoolExecutor(1)
    try:
        return await asyncio.wrap_future(pool.submit(copy_context().run, work))
    finally:
        pool.shutdown(wait=False)


class Interruptible(Generic[Item]):
    """The items are taken, one for each that is asked for, on a thread that can be left to wait alone."""

    def __init__(self, items: Iterator[Item]) -> None:
        self._wanted: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._taken: queue.SimpleQueue[Item | BaseException] = queue.SimpleQueue()
        threading.Thread(
            target=copy_context().run, args=(self._take, items), name="text", daemon=True
        ).start()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Item:
        self._wanted.put(True)
        if isinstance(item := self._taken.get(), BaseException):
            raise item
        return item

    def close(self) -> None:
        self._wanted.put(False)
        self._taken.put(Cancelled("The stream is closed."))

    def _take(self, items: Iterator[Item]) -> None:
        while self._wanted.get():
            try:
                self._taken.put(next(items))
            except BaseException as error:
                self._taken.put(error)
