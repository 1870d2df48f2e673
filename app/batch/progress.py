"""How far a job has come, and what it has to tell."""

import sys
from collections import deque

from tqdm import tqdm

LOG_SECONDS = 30.0  # between updates, when standard error is not a terminal
MOST_REMEMBERED = 200  # warnings, and messages


def say(message: str) -> None:
    """Print above any progress bar."""
    tqdm.write(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """Control characters from a user's file would act on the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


class Progress:
    """For any thread to read. Measured in text, since rows differ in length."""

    def __init__(self) -> None:
        self.count = self.concluded = 0  # rows
        self.messages: deque[str] = deque(maxlen=MOST_REMEMBERED)
        self._weight = self._advanced = 0
        self._warned: set[str] = set()

    @property
    def fraction(self) -> float:
        return self._advanced / max(self._weight, 1)

    def start(self, count: int, weight: int) -> None:
        self.count, self._weight = count, weight

    def advance(self, weight: int, *, spoken: bool = True) -> None:
        self._advanced += weight

    def conclude(self) -> None:
        self.concluded += 1

    def say(self, message: str) -> None:
        self.messages.append(message)

    def report(self, place: str, message: str, number: int | None = None, *, failed: bool = False) -> None:
        self.say(f"{'error' if failed else 'warning'}: {place}: {message}")

    def warn(self, place: str, warning: str, number: int | None = None) -> None:
        """The same warning is shown for its first row only."""
        if warning not in self._warned and len(self._warned) < MOST_REMEMBERED:
            self._warned.add(warning)
            self.report(place, warning, number)

    def close(self) -> None:
        pass


class ProgressBar(Progress):
    """On standard error. Text that needs no work does not set the pace."""

    def start(self, count: int, weight: int) -> None:
        super().start(count, weight)
        self._bar = tqdm(
            desc=f"0/{count}",
            total=max(weight, 1),
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} elapsed, {remaining} left",
            mininterval=0.2 if sys.stderr.isatty() else LOG_SECONDS,
            miniters=0,
            smoothing=0,
            dynamic_ncols=True,
        )

    def advance(self, weight: int, *, spoken: bool = True) -> None:
        super().advance(weight)
        self._bar.initial += 0 if spoken else weight
        self._bar.update(weight)

    def conclude(self) -> None:
        super().conclude()
        self._bar.set_description_str(f"{self.concluded}/{self.count}", refresh=False)

    def say(self, message: str) -> None:
        say(message)

    def close(self) -> None:
        self._bar.close()
