"""Telling a person at a terminal: results on standard output; progress and messages on standard error."""

import os
import sys
import time
from typing import Any

from ..runtime.messages import Message, Progress
from ..runtime.system.machine import MB

LOG_SECONDS = 30  # between lines, where standard error is a log
BAR = "{desc} {percentage:3.0f}%|{bar}| {elapsed} < {remaining}"


def show(code: str, /, **values: object) -> None:
    print(Message(code, **values), flush=True)


def say(message: Message) -> None:
    """Above any progress bar."""
    from tqdm import tqdm

    tqdm.write(printable(str(message)), file=sys.stderr)


def warn(*warnings: Message) -> None:
    for warning in warnings:
        say(Message("warning", message=warning))


def printable(text: str) -> str:
    """Control characters from a user's file would act on the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def progress() -> Progress:
    # tqdm draws nothing on a terminal that gives no size, as a serial console may not.
    return _Bar() if sys.stderr.isatty() and all(os.get_terminal_size(sys.stderr.fileno())) else _Lines()


class _Bar:
    def __init__(self) -> None:
        self._step: object = None
        self._bar: Any = None

    def __call__(self, step: Message, done: int, total: int) -> None:
        from tqdm import tqdm

        if self._step != (step.code, total):
            if self._bar is not None:
                self._bar.close()
            self._step = step.code, total
            form = None if total >= MB and step.code == "downloading" else BAR if total else "{desc}"
            self._bar = tqdm(
                None, str(step), total, initial=done, unit="B", unit_scale=True, smoothing=0, bar_format=form
            )
        self._bar.set_description_str(str(step), refresh=False)
        self._bar.initial = step.values.get("skipped", self._bar.initial)  # which must not set the pace
        self._bar.update(done - self._bar.n)
        if done >= total:
            self._bar.close()  # so that whatever is printed next starts on a line of its own


class _Lines:
    """A line for each step, for each quarter of a large one, and now and then in a long one."""

    def __init__(self) -> None:
        self._step: object = None
        self._when = 0.0

    def __call__(self, step: Message, done: int, total: int) -> None:
        place = step.code, total, 4 * done // total if total >= 10 * MB else 0
        if place != self._step or time.monotonic() - self._when > LOG_SECONDS:
            self._step, self._when = place, time.monotonic()
            print(f"{step}: {100 * done // total}%" if done and total else step, file=sys.stderr, flush=True)
