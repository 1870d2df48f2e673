"""Waiting for an iterator in a way that another thread can end."""

import queue
import threading
from collections.abc import Iterator
from contextvars import copy_context
from typing import Generic, Self, TypeVar

from ..errors import Cancelled

Item = TypeVar("Item")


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
