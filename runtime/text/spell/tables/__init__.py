"""The words for units, currencies and symbols. Each file has a column a language, and a row a meaning."""

import csv
from importlib import resources


def table(name: str, language: str) -> dict[str, str]:
    """Written form -> words. A row's first cell lists its written forms, with spaces between them."""
    lines = (resources.files(__name__) / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return {written: row[language] for row in rows for written in row["written"].split()}
