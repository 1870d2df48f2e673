"""manifest.csv: what became of each row, safe to open in a spreadsheet."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...runtime.errors import BadInput
from ...runtime.system.files import atomic_write
from .names import STATE
from .plan import PlannedRow, Result

NAME = "manifest.csv"
COLUMNS = ("number", "id", "file", "status", "seconds", "voice", "text", "message")
LONGEST_CELL = 1_000  # characters; enough to know a chapter by
# Where lists are separated by semicolons, Excel starts a new cell at one even inside quotes.
FORMULA = re.compile(r'(?:^|(?<=;))(?="*[=+\-@＝＋－＠])')
UNSEEN = re.compile(r"[\s\x00-\x1f\x7f]+")


def check_room(folder: Path, source: Path) -> None:
    """Refuse to overwrite the input, or a file of this name that is not ours."""
    path = folder / NAME
    if not path.exists():
        return
    if path.samefile(source):
        raise BadInput("manifest_overwrites", name=NAME, source=source)
    with path.open("rb") as file:
        ours = ",".join(COLUMNS).encode() in file.readline(200)
    if not ours and not (folder / STATE).exists():
        raise BadInput("manifest_not_ours", path=path)


def finished(folder: Path) -> Iterator[tuple[str, str]]:
    """The file and voice of each row that the last run finished."""
    with (
        suppress(OSError, csv.Error),
        (folder / NAME).open(encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        for row in csv.DictReader(file):
            if row.get("status") == "done" and row.get("file"):
                yield row["file"].removeprefix("./"), row.get("voice") or ""


def write_manifest(folder: Path, results: Iterable[tuple[PlannedRow, Result]]) -> None:
    with atomic_write(folder / NAME) as file:
        # Excel reads UTF-8 only after a byte-order mark.
        writer = csv.writer(codecs.getwriter("utf-8-sig")(file, "replace"))
        writer.writerow(COLUMNS)
        for (number, item, *_), (status, name, seconds, voice, message) in results:
            path = f"./{name}" if FORMULA.match(name) else name  # still opens, where a quote would not
            duration = f"{seconds:.3f}" if name else ""
            writer.writerow(
                [number, _inert(item.id), path, status, duration, *map(_inert, (voice, item.text, message))]
            )


def _inert(text: str) -> str:
    text = UNSEEN.sub(" ", text).strip()
    return FORMULA.sub("'", text if len(text) <= LONGEST_CELL else text[:LONGEST_CELL] + "…")
