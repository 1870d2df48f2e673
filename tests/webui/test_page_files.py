"""What can be checked of the page without a browser."""

import re
from pathlib import Path

from cosyvoice_lite import webui

FOLDER = Path(webui.__file__).parent
FILES = [path for path in FOLDER.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")]


def phrases(language):
    source = (FOLDER / "locales" / f"{language}.js").read_text(encoding="utf-8")
    found = re.findall(r'^  "?([\w.-]+)"?:\s+"(.*)",$', source, re.MULTILINE)
    return {key: set(re.findall(r"\{\w+\}", text)) for key, text in found if not key.startswith("about.")}


def test_the_page_is_under_150_kb():
    assert FOLDER / "index.html" in FILES
    assert sum(path.stat().st_size for path in FILES) < 150_000


def test_both_languages_have_every_phrase_with_the_same_blanks():
    source = "".join(path.read_text(encoding="utf-8") for path in FILES)
    used = set(re.findall(r'(?:\bt\(|data-t(?:-[\w-]+)?=)"([\w.]+)"', source))
    assert "compose.speak" in used
    assert used - set(phrases("en")) == set()
    assert phrases("zh") == phrases("en")
