"""What can be checked of the page without a browser."""

import re
from pathlib import Path

from cosyvoice_lite import webui
from support.server import running_server

FOLDER = Path(webui.__file__).parent
FILES = [path for path in FOLDER.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")]


def phrases():
    """(key, English, Chinese), as each is written in the source."""
    source = "".join(path.read_text(encoding="utf-8") for path in (FOLDER / "locales").iterdir())
    found = re.findall(r'^  "?([\w.-]+)"?: \[\s*(".*"|null),\s+(".*"),?\s*\],$', source, re.MULTILINE)
    assert len(found) == len(re.findall(r'^  "?[\w.-]+"?:', source, re.MULTILINE))
    return found


def test_the_page_is_under_110_kb_as_it_is_sent(tmp_path):
    assert FOLDER / "index.html" in FILES
    with running_server(tmp_path / "models", tmp_path / "data") as server:
        replies = [server.client.get(f"/ui/{path.relative_to(FOLDER).as_posix()}") for path in FILES]
        catalogues = [server.client.get(f"/ui/messages/{language}.json") for language in ("en", "zh")]
        plain = server.client.get("/", headers={"Accept-Encoding": "identity"})
    assert [reply.content for reply in replies] == [path.read_bytes() for path in FILES]
    assert all("no_words" in reply.json() for reply in catalogues)
    wordings = max(reply.num_bytes_downloaded for reply in catalogues)  # a visit loads those of one language
    assert sum(reply.num_bytes_downloaded for reply in replies) + wordings < 110_000
    assert plain.num_bytes_downloaded == (FOLDER / "index.html").stat().st_size


def test_both_languages_have_every_phrase_with_the_same_blanks():
    source = "".join(path.read_text(encoding="utf-8") for path in FILES)
    used = set(re.findall(r'(?:\bt\(|data-t(?:-[\w-]+)?=)"([\w.]+)"', source))
    assert "compose.speak" in used
    keys = [key for key, _, _ in phrases()]
    assert len(keys) == len(set(keys))
    assert used - {key for key, english, _ in phrases() if english != "null"} == set()
    for key, english, chinese in phrases():
        if english != "null":  # which leaves the server's own words
            assert set(re.findall(r"\{\w+\}", english)) == set(re.findall(r"\{\w+\}", chinese)), key
