"""What a listener has changed in a batch's sentences: other words, or another take."""

import json
from pathlib import Path

from pydantic import BaseModel

from ...runtime.errors import Damaged
from ...runtime.system.files import atomic_write

FORMAT = 1


class Correction(BaseModel, frozen=True):
    source: str  # the sentence as its file has it
    nth: int = 0  # how many like it come before it in its row
    text: str | None = None  # to say in its place; if empty, nothing
    take: int = 0  # added to the seed

    @property
    def words(self) -> str:
        return self.source if self.text is None else self.text

    @property
    def place(self) -> tuple[str, int]:
        return self.source, self.nth

    @property
    def changes(self) -> bool:
        return self.text is not None or self.take > 0


Corrections = dict[str, dict[tuple[str, int], Correction]]  # by a row's label, then by their place


class CorrectionFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> Corrections:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["format"] != FORMAT:
                raise Damaged("file_newer", name=self._path, found=stored["format"], format=FORMAT)
            rows = {label: [Correction(**each) for each in row] for label, row in stored["rows"].items()}
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Damaged("corrections_damaged", path=self._path) from None
        return {label: {each.place: each for each in row} for label, row in rows.items()}

    def update(self, label: str, *changed: Correction) -> None:
        corrections = self.read()
        corrections.setdefault(label, {}).update({each.place: each for each in changed})
        rows = {
            label: [each.model_dump() for each in row.values() if each.changes]
            for label, row in corrections.items()
        }
        with atomic_write(self._path) as file:
            file.write(json.dumps({"format": FORMAT, "rows": rows}).encode())
