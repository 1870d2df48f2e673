"""The form for speaking, and the lexicon: nothing that was typed or saved is lost."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import cloning
from support.page import PIPER, answering, button, first_held, held, speak
from support.server import running_server

pytestmark = pytest.mark.slow

UNDO = "Bring back my text"


@pytest.fixture(scope="module")
def server(models_with, tiny_piper, tiny_cosyvoice, tmp_path_factory):
    models = models_with(tiny_piper)
    cloning.as_variant(tiny_cosyvoice, models / "cosyvoice-300m-instruct", "instruct")
    with running_server(models, tmp_path_factory.mktemp("data")) as server:
        yield server


@pytest.fixture
def lexicon(server):
    """`lexicon(*entries)` saves those, and gives all that are saved."""
    client, url = server.client, "/api/lexicon"

    def saved(*entries):
        for word, reading, language in entries:
            client.post(url, json={"word": word, "reading": reading, "language": language}).raise_for_status()
        return {tuple(entry.values()) for entry in client.get(url).json()["entries"]}

    yield saved
    for word, _, language in saved():
        client.delete(url, params={"word": word, "language": language})


def save(page, **fields):
    for name, value in fields.items():
        page.fill("#word" if name == "word" else "#word-reading", value)
    button(page, "Save").click()


def test_clear_and_the_pen_can_be_undone_even_after_a_reload(visit, server):
    page = visit(server.url)
    text = page.locator("#text")
    speak(page, "Spoken before.")
    text.fill("An hour's work.")
    page.fill("#speed", "1.5")
    button(page, "Edit: Spoken before.").click()
    expect(text).to_have_value("Spoken before.")
    page.keyboard.press("Control+z")
    expect(text).to_have_value("An hour's work.")
    expect(page.locator("#speed")).to_have_value("1.5")

    button(page, "Clear").click()
    text.fill("Typed since.")
    page.reload()
    for expected in ("An hour's work.", "Typed since."):
        button(page, UNDO).click()
        expect(text).to_have_value(expected)


def test_each_tab_keeps_its_own_text(visit, server):
    first = visit(server.url)
    second, third = first.context.new_page(), first.context.new_page()
    second.goto(server.url)
    first.fill("#text", "The first tab's.")
    second.fill("#speed", "1.5")
    third.goto(server.url)
    expect(third.locator("#text")).to_have_value("The first tab's.")
    second.fill("#text", "The second tab's.")
    first.reload()
    expect(first.locator("#text")).to_have_value("The first tab's.")


def test_a_voice_that_has_gone_is_reported_and_not_swapped(visit, server):
    draft = json.dumps({"format": 1, "value": {"voice": "removed/Ada", "text": "Hello."}})
    page = visit(server.url, script=f"localStorage['cosyvoice-lite.draft'] = '{draft}'", refusals=[404])
    expect(page.locator("#voice-gone")).to_contain_text("“Ada” is no longer on the server")
    with page.expect_response("**/stream") as response:
        page.click("#speak")
    assert (response.value.request.post_data_json["voice"], response.value.status) == ("removed/Ada", 404)
    expect(page.locator("#speak-problem")).to_contain_text("removed/Ada")
    page.fill("#text", "Hello again.")
    expect(page.locator("#speak-problem")).to_contain_text("removed/Ada")
    page.select_option("#voice", "")
    expect(page.locator("#speak-problem")).to_be_empty()
    expect(page.locator("#voice-gone")).to_be_empty()
    expect(page.locator("#voice")).not_to_contain_text("Ada")


def test_a_voice_is_chosen_by_typing_its_name(visit, server):
    names = ["bf_alice", "bf_emma", "bm_fable", "bm_george"]
    like = server.client.get("/api/voices").json()["voices"][-1]
    voices = [like | {"id": f"{like['model']}/{name}", "name": name} for name in names]
    page = visit(server.url, before=answering("**/api/voices", {"voices": voices}))
    expect(page.locator("#voice")).to_contain_text("bm_george")
    page.locator("#voice").press_sequentially("bm_george")
    expect(page.locator("#voice")).to_have_value(voices[-1]["id"])


def test_only_the_settings_that_apply_are_offered_and_sent(visit, server):
    page = visit(server.url)
    page.fill("#text", "Hi.")
    page.get_by_label("Suggestions").select_option(label="Calm")
    expect(page.get_by_role("textbox", name="Instruction")).to_have_value("Calm and slow")
    page.fill("#instruct", "calm")
    expect(page.get_by_label("Suggestions")).to_be_hidden()
    page.get_by_label("Fast", exact=True).check()
    with page.expect_request("**/stream") as request:
        page.click("#speak")
    assert request.value.post_data_json == {"text": "Hi.", "quality": "fast", "instruct": "calm"}
    expect(page.locator("#downloads")).to_be_visible()  # or the page may ask before it drops that speech

    with page.expect_request("**/stream") as request:
        speak(page, "Hi.")
    assert set(request.value.post_data_json) == {"text", "voice"}
    expect(page.locator("#voice-mark")).to_have_text("Live")
    expect(page.locator("#instruct")).to_be_hidden()


def test_a_familys_own_instructions_are_suggested(visit, server):
    models = server.client.get("/api/models").json()
    listed = next(family["instructions"] for family in models["families"].values() if family["instructions"])
    for family in models["families"].values():
        family["instructions"] = listed
    page = visit(server.url, before=answering("**/api/models", models))
    expect(page.locator("#suggestions option")).to_have_text(["Suggestions", *listed])


def test_the_reading_is_the_chosen_voices(visit, server):
    page = visit(server.url, refusals=[400])
    page.fill("#text", "你好")
    page.get_by_text("How it will be read").click()
    expect(page.locator("#segments")).to_contain_text("你好")
    page.select_option("#voice", page.locator(f"#voice option[value^={PIPER}]").get_attribute("value"))
    expect(page.locator("#reading-problem .notice")).to_be_visible()
    expect(page.locator("#segments")).to_be_empty()
    page.fill("#text", "12")
    expect(page.locator("#segments")).to_contain_text("twelve")
    expect(page.locator("#reading-problem")).to_be_empty()


def test_a_word_is_corrected_edited_and_deleted(visit, server, lexicon):
    lexicon(("nginx", "old way", "en"), ("nginx", "auf Deutsch", "de"))
    page = visit(server.url)
    page.fill("#text", "Start nginx at 9%.")
    page.get_by_text("How it will be read").click()
    expect(page.locator("#segments")).to_contain_text("Start old way at nine percent.")
    page.locator(".word", has_text="nginx").click()
    save(page, reading="engine ex")
    expect(page.locator("#confirm-consequence")).to_have_text("It is read as “old way” (English).")
    button(page, "Replace").click()
    expect(page.locator("#toasts")).to_contain_text("except in German")
    expect(page.locator("#segments")).to_contain_text("Start engine ex at nine percent.")

    page.get_by_role("link", name="Lexicon").click()
    for word in ("Nginx", "R&D"):
        page.get_by_role("button", name="Edit").first.click()
        save(page, word=word)
        expect(page.locator("#entries .name")).to_have_text([word, "nginx"])
    button(page, "Delete R&D").click()
    button(page, "Delete").click()
    expect(page.locator("#entries .name")).to_have_text(["nginx"])
    assert lexicon() == {("nginx", "auf Deutsch", "de")}


def test_adding_or_renaming_onto_a_word_asks_first(visit, server, lexicon):
    lexicon(("sql", "sequel", "auto"))
    page = visit(f"{server.url}/#lexicon", refusals=[409])
    expect(page.locator("#entries .name")).to_have_text(["sql"])
    before = lexicon(("gif", "jif", "auto"))  # from another browser
    for opener in ("Add a word", "Edit sql"):
        page.keyboard.press("Escape")
        button(page, opener).click()
        save(page, word="gif", reading="ghif")
        expect(page.locator("#confirm-consequence")).to_contain_text("“jif”")
        page.locator("#confirm-dialog").get_by_role("button", name="Cancel").click()
        expect(page.locator("#word-form")).not_to_have_class("working")
        expect(page.locator("#word-reading")).to_have_value("ghif")
        assert lexicon() == before
    save(page)
    button(page, "Replace").click()
    expect(page.locator("#word-dialog")).to_be_hidden()
    assert lexicon() == {("gif", "ghif", "auto")}


def test_a_slow_save_leaves_the_next_entry_alone(visit, server, lexicon):
    before = lexicon(("sql", "sequel", "auto"))
    page = visit(f"{server.url}/#lexicon")
    routes = held(page, "**/api/lexicon", "POST")
    button(page, "Add a word").click()
    save(page, word="gif", reading="jif")
    page.keyboard.press("Escape")
    button(page, "Edit sql").click()
    first_held(page, routes).continue_()
    expect(page.locator("#entries .name")).to_have_count(2)
    expect(page.locator("#word")).to_be_visible()
    expect(page.locator("#word")).to_have_value("sql")
    assert lexicon() == before | {("gif", "jif", "auto")}


def test_a_chinese_name_is_offered_whole(visit, server):
    page = visit(server.url, locale="zh-CN")
    page.fill("#text", "我是单雄信的朋友。请找曾小贤，还有仇老师和解晓东。")
    page.click("#reading summary")
    for name in ("单雄信", "曾小贤", "仇老师", "解晓东"):
        page.locator(".word", has_text=name[0]).click()
        expect(page.locator("#word")).to_have_value(name)
        expect(page.locator("#one-character")).to_be_empty()
        page.fill("#word", name[0])
        expect(page.locator("#one-character")).to_contain_text("所有含")
        page.keyboard.press("Escape")


def test_a_tap_on_a_sound_offers_the_words_other_readings(visit, server, lexicon):
    page = visit(server.url)
    page.select_option("#voice", f"{PIPER}/{PIPER}")
    page.fill("#text", "Please close it.")
    page.click("#reading summary")
    close = page.locator(".sound.choice")
    expect(close.locator("rt")).to_have_text(re.compile("z$"))
    close.click()
    expect(page.locator("#word")).to_have_value("close")
    page.locator("#other-readings button").click()
    save(page)
    expect(page.locator(".sound", has_text="close").locator("rt")).to_have_text(re.compile("s$"))


def test_the_lexicon_goes_to_a_file_and_back(visit, server, lexicon, tmp_path):
    page = visit(f"{server.url}/#lexicon", refusals=[400])
    (file := tmp_path / "words.csv").write_text("word,reading\nNice,Neece\ngif,\n")
    page.set_input_files("#import-words", file)
    expect(page.locator("#lexicon-problem")).to_contain_text("line 3")
    file.write_text("word,reading\nNice,Neece\n")
    page.set_input_files("#import-words", file)
    expect(page.locator("#entries .name")).to_have_text(["Nice"])
    with page.expect_download() as download:
        button(page, "Export CSV").click()
    assert "Nice,Neece,auto" in Path(download.value.path()).read_text("utf-8")
