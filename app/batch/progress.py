"""A job's progress bar, and its messages."""

import sys

from tqdm import tqdm

LOG_SECONDS = 30.0  # between updates, when standard error is not a terminal
MOST_REMEMBERED = 200  # warnings


def say(message: str) -> None:
    """Print above any progress bar. Control characters from a user's file would act on the terminal."""
    tqdm.write("".join(each if each.isprintable() else " " for each in message), file=sys.stderr)


class Progress:
    """Measured in text, since rows differ in length. Text that needs no work does not set the pace."""

    def __init__(self, count: int, weight: int) -> None:
        self._count, self._concluded = count, 0
        self._warned: set[str] = set()
        self._bar = tqdm(
            desc=f"0/{count}",
            total=max(weight, 1),
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} elapsed, {remaining} left",
            mininterval=0.2 if sys.stderr.isatty() else LOG_SECONDS,
            miniters=0,
            smoothing=0,
            dynamic_ncols=True,
        )

    def advance(self, weight: int) -> None:
        self._bar.update(weight)

    def skip(self, weight: int) -> None:
        self._bar.initial += weight
        self._bar.update(weight)

    def conclude(self) -> None:
        self._concluded += 1
        self._bar.set_description_str(f"{self._concluded}/{self._count}", refresh=False)

    def warn(self, place: str, warning: str) -> None:
        """The same warning is shown for its first row only."""
        if warning not in self._warned and len(self._warned) < MOST_REMEMBERED:
            self._warned.add(warning)
            say(f"warning: {place}: {warning}")

    def close(self) -> None:
        self._bar.close()
