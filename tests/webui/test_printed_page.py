"""A PDF as a real browser prints it."""

import pytest

from cosyvoice_lite.app.readers.sources import read_source

pytestmark = pytest.mark.slow


def test_its_hyphens_and_the_browsers_heads_are_not_spoken(browser, tmp_path):
    text = "The pilot was an uncommunicative man, with extraordinarily cumbersome luggage aboard. " * 9
    broken = text.replace("uncommunicative", "un&shy;com&shy;mu&shy;ni&shy;ca&shy;tive")
    with browser.new_page() as page:
        page.set_content(f"<title>Ferry</title><p style='width: 330px; text-align: justify'>{broken}</p>")
        page.pdf(path=tmp_path / "a.pdf", display_header_footer=True, margin={"top": "3cm", "bottom": "3cm"})
    assert [item.text for item in read_source(tmp_path / "a.pdf", print).items] == [text.strip()]
