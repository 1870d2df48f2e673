"""Progress of long work: what is being done, how much of it is done, and of how much (0 if unknown)."""

import os
import sys
from collections.abc import Callable
from typing import Any

from ...runtime.system.machine import MB

Progress = Callable[[str, int, int], None]


def silent(what: str, done: int, total: int) -> None:
    pass


def terminal() -> Progress:
    """A bar on standard error; where that is a log, a line for each step and each quarter of a download."""
    # tqdm draws nothing on a terminal that gives no size, as a serial console may not.
    return _Bar() if sys.stderr.isatty() and all(os.get_terminal_size(sys.stderr.fileno())) else _Lines()


def megabytes(size: int) -> str:
    return f"{size / MB:,.0f} MB" if size >= 10 * MB else f"{size / MB:.1f} MB"


class _Bar:
    def __init__(self) -> None:
        self._what = ""
        self._bar: Any = None

    def __call__(self, what: str, done: int, total: int) -> None:
        from tqdm import tqdm

        if what != self._what:
            if self._bar is not None:
                self._bar.close()
            self._what = what
            self._bar = tqdm(
                desc=what,
                total=total or None,
                initial=done,
                unit="B" if total >= MB else "",
                unit_scale=total >= MB,
                bar_format=None if total else "{desc}",
            )
        self._bar.update(done - self._bar.n)
        if done >= total:
            self._bar.close()  # so that whatever is printed next starts on a line of its own


class _Lines:
    def __init__(self) -> None:
        self._last = ("", 0)

    def __call__(self, what: str, done: int, total: int) -> None:
        quarters = 4 * done // total if total >= 10 * MB else 0
        if (what, quarters) != self._last:
            self._last = (what, quarters)
            print(f"{what}: {25 * quarters}%" if quarters else what, file=sys.stderr, flush=True)
