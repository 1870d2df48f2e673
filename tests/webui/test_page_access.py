"""Every view and dialog, in both themes and languages, on a phone and a desktop."""

from itertools import product

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

OVERFLOW = "document.documentElement.scrollWidth - innerWidth"
COLLISIONS = """() => {
  const parts = [...document.querySelectorAll(".brand > *, .switches button, nav span")].map((part) => {
    const range = new Range();
    range.selectNodeContents(part);
    return [part.textContent || part.id, (part.matches("span") ? range : part).getBoundingClientRect()];
  });
  const cross = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  const outside = ({ left, right }) => left < 0 || right > innerWidth;
  const collides = ([, a]) => outside(a) || parts.some(([, b]) => a !== b && cross(a, b));
  return parts.filter(collides).map(([name]) => name);
}"""


@pytest.mark.parametrize(("theme", "locale", "width"), [("light", "en-US", 360), ("dark", "zh-CN", 1280)])
def test_no_serious_findings_and_nothing_overflows(visit, server, findings, theme, locale, width):
    server.client.post("/api/lexicon", json={"word": "w" * 80, "reading": "long"}).raise_for_status()
    page = visit(server.url, color_scheme=theme, locale=locale, viewport={"width": width, "height": 740})
    expect(page.locator("html")).to_have_attribute("data-theme", theme)
    expect(page.locator("#speak span")).to_have_text("Speak" if locale == "en-US" else "朗读")

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        assert findings(page) == [], ready
        assert page.evaluate(OVERFLOW) <= 0, ready

    expect(page.locator("#quality-field")).to_be_visible()
    expect(page.locator("#speak")).to_be_in_viewport(ratio=1)
    page.click("#speak")
    check("#speak-problem .notice")
    page.select_option("#voice", page.locator("#voice option[value^=en_US]").get_attribute("value"))
    page.click("#example")
    page.click("#reading summary")
    page.click("#speak")
    page.click("#as-curl summary")
    check("#downloads")
    page.click("a[href='#voices']")
    check(".tiles")
    for name in ("clone", "mix"):
        page.click(f"#open-{name}")
        check(f"#{name}-dialog")
        page.keyboard.press("Escape")
    page.click("a[href='#lexicon']")
    check("#entries li")
    page.click("#add-word")
    check("#word-dialog")
    page.keyboard.press("Escape")
    page.click("a[href='#models']")
    check("#catalogue li")
    page.locator("#installed button").first.click()
    check("#confirm-dialog")


def test_the_language_and_theme_are_kept_and_newer_storage_is_left_alone(visit, server):
    newer = """localStorage["cosyvoice-lite.draft"] ??= '{"format":2,"value":{"text":"later"}}'"""
    page = visit(server.url, script=newer)
    expect(page.locator("#text")).to_have_value("")
    page.fill("#text", "Hello.")
    page.get_by_role("button", name="Dark theme").click()
    page.get_by_role("button", name="中文").click()
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")  # once its messages have come
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
    expect(page.get_by_role("button", name="深色主题")).to_have_attribute("aria-pressed", "true")
    assert "later" in page.evaluate("localStorage['cosyvoice-lite.draft']")


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_the_header_and_speak_do_not_overlap_on_a_small_phone_or_with_large_text(visit, server, locale):
    page = visit(server.url, locale=locale)
    page.evaluate("document.getElementById('forget-key').hidden = false")
    for width, text in product((320, 360, 414, 900), (100, 150)):
        page.set_viewport_size({"width": width, "height": 640})
        page.evaluate(f"document.documentElement.style.fontSize = '{text}%'")
        assert page.evaluate(COLLISIONS) == [], (width, text)
        assert page.evaluate(OVERFLOW) <= 0, (width, text)
        assert page.locator("#speak").evaluate("(it) => it.scrollWidth <= it.clientWidth"), (width, text)
