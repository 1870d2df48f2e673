"""Voices: finding, cloning, designing, mixing and deleting them."""

import re

import pytest
from playwright.sync_api import expect

from support import cloning
from support.page import answering, button
from support.server import running_server

pytestmark = pytest.mark.slow

PAIR = {"cosyvoice-300m-sft/中文女": 1, "cosyvoice-300m-sft/英文女": 1}
CHINESE_PHONE = {"locale": "zh-CN", "viewport": {"width": 360, "height": 740}}


def saved_voices(server):
    voices = server.client.get("/api/voices").json()["voices"]
    return {voice["name"]: voice["kind"] for voice in voices if voice["kind"] != "preset"}


def open_voices(visit, url, **options):
    page = visit(f"{url}/#voices", **options)
    expect(page.locator(".tiles").first).to_be_visible()
    return page


def open_clone_form(visit, url, name, **options):
    page = open_voices(visit, url, **options)
    button(page, "Clone a voice").click()
    page.fill("#clone-name", name)
    return page


def upload(page, samples):
    page.set_input_files("#clip", {"name": "me.wav", "mimeType": "audio/wav", "buffer": cloning.wav(samples)})


def record(page, seconds):
    button(page, "Record").click()
    expect(page.locator("#record")).to_contain_text(re.compile(f"0:0[{seconds}-9]|0:[12]"))


def expect_sound(audio):
    expect(audio).to_be_visible()
    expect(audio).not_to_have_js_property("currentTime", 0)


def test_cloning_by_upload_needs_consent_and_a_usable_clip(visit, server):
    name = "Ann & #1 100%"
    page = open_clone_form(visit, server.url.replace("127.0.0.1", "pi.local"), name, refusals=[400])
    expect(button(page, "Record")).to_be_disabled()
    expect(page.locator("#no-recording")).to_contain_text("plain HTTP")
    upload(page, cloning.hum() * 0)
    button(page, "Save voice").click()
    expect(page.locator("#consent")).to_be_focused()
    page.check("#consent")
    button(page, "Save voice").click()
    expect(page.locator("#clone-form .notice")).to_contain_text("silent")
    assert name not in saved_voices(server)

    upload(page, cloning.hum())
    page.check("#consent")
    button(page, "Save voice").click()
    expect(page.locator("#toasts")).to_contain_text(name)
    assert saved_voices(server)[name] == "clone"
    with page.expect_response("**/stream") as preview:
        button(page, f"Hear {name}").click()
    assert preview.value.ok

    button(page, f"Delete {name}").click()
    button(page, "Delete").click()
    expect(button(page, f"Hear {name}")).to_have_count(0)
    expect(page.locator(".tiles :focus")).to_have_count(1)
    assert name not in saved_voices(server)


def test_escape_and_back_end_a_recording_and_keep_it(visit, server):
    page = visit(server.url)
    page.get_by_role("link", name="Voices", exact=True).click()
    expect(page.locator(".tiles").first).to_be_visible()
    button(page, "Clone a voice").click()
    page.fill("#clone-name", "Recorded")
    page.fill("[name=transcript]", "Beep, beep.")
    record(page, 3)
    page.go_back()
    expect(page.locator("#clone-dialog")).to_be_hidden()
    expect(page.locator("#record")).to_have_text("Record")

    page.go_forward()
    button(page, "Clone a voice").click()
    page.keyboard.press("Escape")
    button(page, "Clone a voice").click()
    expect(page.locator("#clip-name")).to_contain_text("Your recording")
    expect(page.locator("[name=transcript]")).to_have_value("Beep, beep.")
    page.check("#consent")
    button(page, "Save voice").click()
    expect(page.locator("#toasts")).to_contain_text("Recorded")
    assert saved_voices(server)["Recorded"] == "clone"
    button(page, "Clone a voice").click()
    expect(page.locator("#clip-name")).to_be_empty()


def test_a_file_chosen_while_recording_is_what_is_cloned(visit, server):
    page = open_clone_form(visit, server.url, "Filed", refusals=[400])
    record(page, 1)
    upload(page, cloning.hum(0.25))
    expect(page.locator("#record")).to_have_text("Record")
    expect(page.locator("#clip-name")).to_contain_text("me.wav")
    page.check("#consent")
    with page.expect_response(lambda response: response.request.method == "POST") as refusal:
        button(page, "Save voice").click()
    assert "0.25 seconds" in refusal.value.json()["message"]


def test_cancel_stops_a_save_and_the_next_one_is_made(visit, server):
    page, held = open_clone_form(visit, server.url, "First"), []
    upload(page, cloning.hum())
    page.check("#consent")
    page.route("**/api/voices", held.append, times=1)
    with page.expect_request("**/api/voices"):
        button(page, "Save voice").click()
    with page.expect_event("requestfailed"):
        button(page, "Cancel").click()
    button(page, "Clone a voice").click()
    page.fill("#clone-name", "Second")
    button(page, "Save voice").click()
    expect(page.locator("#toasts")).to_contain_text("Second")
    assert {"First", "Second"} & set(saved_voices(server)) == {"Second"}


def test_a_name_saved_in_another_browser_is_replaced_only_when_confirmed(visit, server):
    page = open_clone_form(visit, server.url, "elsewhere", refusals=[409])
    server.client.post("/api/voices/mix", json={"name": "Elsewhere", "voices": PAIR}).raise_for_status()
    upload(page, cloning.hum())
    page.check("#consent")
    button(page, "Save voice").click()
    page.get_by_role("alertdialog").get_by_role("button", name="Cancel").click()
    expect(page.locator("#clone-form")).not_to_have_class("working")
    assert saved_voices(server)["Elsewhere"] == "mix"
    button(page, "Save voice").click()
    button(page, "Replace").click()
    expect(page.locator("#toasts")).to_contain_text("Elsewhere")
    assert saved_voices(server)["Elsewhere"] == "clone"


def test_the_model_of_a_clone_can_be_chosen_and_save_stays_in_sight(
    visit, models_with, tiny_cosyvoice, tiny_qwen3_base, tmp_path
):
    models = models_with(tiny_cosyvoice, tiny_qwen3_base)
    with running_server(models, tmp_path) as server:
        listed = server.client.get("/api/models").json()
        downloads = {model["name"]: bool(model["first_clone"]) for model in listed["models"]}
        assert (listed["first_clone"], downloads) == (
            None,
            {tiny_cosyvoice.name: True, tiny_qwen3_base.name: False},
        )
        cloning.install_graphs(models)
        page = open_clone_form(visit, server.url, "Ada", viewport={"width": 360, "height": 560})
        upload(page, cloning.hum())
        expect(button(page, "Save voice")).to_be_in_viewport(ratio=1)
        page.get_by_label("Model that speaks it").select_option(tiny_cosyvoice.name)
        page.check("#consent")
        button(page, "Save voice").click()
        expect(page.locator("#voice")).to_have_value(f"{tiny_cosyvoice.name}/Ada")
        page.close()


def test_a_mix_is_heard_and_then_saved(visit, server, findings):
    page = open_voices(visit, server.url)
    button(page, "Mix voices").click()
    second = page.get_by_label("Voice 2", exact=True)
    menu = second.element_handle()
    second.select_option(index=3)
    assert menu.evaluate("menu => menu.isConnected && menu.selectedIndex") == 3  # so typing a name goes on
    page.get_by_label("Share of voice 2").fill("25")
    expect(page.locator(".share")).to_have_text(["67%", "33%"])
    before = saved_voices(server)
    with page.expect_request("**/audition") as heard:
        button(page, "Hear it").click()
    expect_sound(page.locator("#mix-form audio"))
    assert saved_voices(server) == before
    assert findings(page) == []

    page.fill("#mix-name", "Duet")
    with page.expect_request("**/mix") as request:
        button(page, "Save voice").click()
    assert request.value.post_data_json["voices"] == heard.value.post_data_json["voices"]
    assert list(request.value.post_data_json["voices"].values()) == [50, 25]
    expect(page.locator("#toasts")).to_contain_text("Duet")
    assert saved_voices(server)["Duet"] == "mix"
    expect(page.locator("#voice")).to_have_value(re.compile("/Duet$"))


def test_designing_leads_to_the_models_that_it_needs(visit, server):
    page = open_voices(visit, server.url)
    button(page, "Design a voice").click()
    page.locator("#voices-problem").get_by_role("link").click()
    expect(page.locator("#catalogue .name")).to_have_text([re.compile("base|design")] * 3)


def test_a_design_is_heard_and_that_take_is_saved(
    visit, findings, models_with, tiny_qwen3_base, tiny_qwen3_design, tmp_path
):
    with running_server(models_with(tiny_qwen3_base, tiny_qwen3_design), tmp_path) as server:
        page = open_voices(visit, server.url, **CHINESE_PHONE)
        expect(page.locator(".tiles")).to_contain_text("音色由指令描述决定")
        button(page, "设计音色").click()
        button(page, "旁白").click()
        expect(page.locator("#description")).to_have_value(re.compile("^沉稳的中年男声"))
        with page.expect_request("**/audition") as heard:
            button(page, "换一个").click()
        expect_sound(page.locator("#design-form audio"))
        assert saved_voices(server) == {}
        assert findings(page) == []
        page.fill("#design-name", "老张")
        with page.expect_request("**/design") as request:
            button(page, "保存音色").click()
        assert request.value.post_data_json.items() > heard.value.post_data_json.items() >= {("seed", 1)}
        expect(page.locator("#toasts")).to_contain_text("老张")
        assert saved_voices(server) == {"老张": "clone"}
        page.close()


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_search_knows_languages_and_accents_by_their_names_in_both_languages(visit, server, locale):
    listed = server.client.get("/api/voices").json()
    presets = [voice for voice in listed["voices"] if voice["kind"] == "preset"]
    alan = {"id": "m/alan", "name": "alan", "language": "en", "accent": "en-GB", "gender": "male"}
    listed["voices"] = [*presets, presets[0] | alan]
    page = open_voices(visit, server.url, locale=locale, before=answering("**/api/voices", listed))
    for words, names in {
        "chinese": ["中文女", "中文男", "粤语女"],
        "中文": ["中文女", "中文男", "粤语女"],
        "mandarin male": ["中文男"],
        "british": ["alan"],
        "英式": ["alan"],
        "american": ["en_US-tiny-low"],
        "日文": ["日语男"],
        "英文男声": ["英文男", "alan"],
    }.items():
        page.fill("#voice-filter", words)
        native = page.locator("section:not([data-key=also]) > .tiles .name")
        expect(native).to_have_text([re.compile(f"^{name} ") for name in names])
    page.fill("#voice-filter", "alan")
    expect(page.locator(".tiles .hint")).to_have_text(re.compile("^(British English · Male|英式英语 · 男声)"))


def test_voices_that_cannot_load_say_why_and_can_be_deleted(
    visit, findings, models_with, tiny_cosyvoice, tmp_path
):
    models = models_with(tiny_cosyvoice)
    with running_server(models, tmp_path) as server:
        server.client.post("/api/voices/mix", json={"name": "Orphan", "voices": PAIR}).raise_for_status()
        server.client.delete("/api/models/cosyvoice-300m-sft").raise_for_status()
        (tmp_path / "voices" / "Broken.npz").write_bytes(b"PK")
        page = visit(f"{server.url}/#voices", **CHINESE_PHONE)
        expect(page.locator("#unusable strong")).to_contain_text(
            ["文件已损坏", "需要模型 cosyvoice-300m-sft"]
        )
        assert findings(page) == []
        button(page, "删除 Broken").click()
        button(page, "删除").click()
        expect(button(page, "删除 Orphan")).to_be_focused()
        assert not (tmp_path / "voices" / "Broken.npz").exists()
        page.close()
