"""The speller's data. Each .tsv has a column a language and a row a meaning; words.txt has named lists."""

import csv
from importlib import resources


def _read(name: str) -> str:
    return (resources.files(__name__) / name).read_text(encoding="utf-8")


def word_list(name: str) -> list[str]:
    """The words under the heading [name]."""
    return _read("words.txt").split(f"[{name}]")[1].partition("[")[0].split()


def table(name: str, language: str) -> dict[str, str]:
    """Written form -> words. A row's first cell lists its written forms, with spaces between them."""
    rows = csv.DictReader(_read(f"{name}.tsv").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return {written: row[language] for row in rows for written in row["written"].split()}
