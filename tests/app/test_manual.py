"""The manual's links lead somewhere, and it names the whole interface."""

import re
from pathlib import Path

from cosyvoice_lite import runtime
from support.stage import staged

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("README*.md"), *ROOT.glob("[bdet]*/*.md"), *ROOT.glob("runtime/engines/*/*.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [
        (page, (page.parent / path) if path else page, anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub("`.*?`", "", prose(page)))
    ]
    assert len(links) > len(PAGES)
    assert [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_every_route_and_python_name_is_in_the_api_page(tmp_path):
    with staged(tmp_path / "models", tmp_path / "data") as stage:
        paths = stage.client.get("/openapi.json").json()["paths"]
    routes = {
        f"{method.upper()} {re.sub(r'{.*?}', 'X', path)}"
        for path, methods in paths.items()
        for method in methods
        if path.startswith(("/api/", "/static/"))
    }
    page = prose(ROOT / "docs" / "api.md")
    written = re.findall(r"`([A-Z]+) (/[^`?]*)", page)
    assert "POST /api/tts" in routes
    assert routes - {f"{method} {re.sub('[A-Z]+', 'X', path)}" for method, path in written} == set()
    assert [name for name in runtime.__all__ if not re.search(rf"`{name}\b", page)] == []
