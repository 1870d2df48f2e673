"""Models: choosing, installing, cancelling and deleting them."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from support import cloning
from support.hub import PIPER, running_hub
from support.page import answering, button, first_held, held
from support.server import running_server

pytestmark = pytest.mark.slow

JOHN = "en_US-john-medium"


def row(page, name):
    return page.locator(f'#catalogue > [data-key="{name}"]')


@pytest.fixture(scope="module")
def hub():
    with running_hub() as hub:
        yield hub


@pytest.fixture(scope="module")
def models(models_with, tiny_piper, tiny_cosyvoice):
    return models_with(tiny_piper, tiny_cosyvoice)


@pytest.fixture(scope="module")
def online(hub, models, tmp_path_factory):
    with running_server(models, tmp_path_factory.mktemp("data"), "--no-offline", env=hub.env) as server:
        yield server


def test_an_offline_server_offers_no_download(visit, models_with, tiny_piper, tmp_path):
    models = models_with(tiny_piper)
    with running_server(models, tmp_path) as server:
        page = visit(f"{server.url}/#models")
        expect(page.locator("#offline")).to_be_visible()
        expect(row(page, "kokoro")).to_be_visible()
        expect(page.get_by_role("button", name="Install")).to_have_count(0)
        button(page, "Delete en_US-tiny-low").click()
        button(page, "Delete").click()
        expect(page.locator("#no-models")).to_be_visible()
        assert not (models / "en_US-tiny-low").exists()
        page.get_by_role("link", name="Speak").click()
        expect(page.locator("#arrivals")).to_contain_text("No voice is installed")
        page.close()


def test_a_first_start_shows_progress_and_each_failure(visit, findings, tmp_path):
    with running_hub() as hub:
        hub.faults[hub.publish_piper("en_US-ljspeech-medium", tmp_path)] = ["stall"]
        with running_server(tmp_path / "models", tmp_path / "data", "--no-offline", env=hub.env) as server:
            page = visit(server.url, locale="zh-CN")
            arrivals = page.locator("#arrivals")
            expect(arrivals).to_contain_text(f"正在下载 {PIPER}")
            expect(arrivals.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"\d"))
            assert findings(page) == []

            hub.released.set()
            expect(page.locator("#voice")).to_contain_text("en_US-ljspeech-medium")
            expect(button(page, "不再显示")).to_have_count(2)  # this hub has no other model
            for _ in range(2):
                button(page, "不再显示").first.click()
            expect(arrivals).to_be_empty()

            page.get_by_role("link", name="模型", exact=True).click()
            page.locator("#jobs .notice").get_by_role(
                "button", name=re.compile("^(重试|安装)$")
            ).first.click()
            expect(arrivals).to_contain_text("未能安装")
            for left in (1, 0):
                page.get_by_role("button", name="清除").first.click()
                expect(page.locator("#jobs .notice")).to_have_count(left)
            expect(page.locator("#jobs")).to_be_empty()
            expect(arrivals).to_be_empty()
            page.close()


def test_an_install_keeps_its_rows_and_focus_and_can_be_cancelled(visit, hub, online, models, tmp_path):
    hub.faults[hub.publish_piper(JOHN, tmp_path)] = ["stall"]
    page = visit(f"{online.url}/#models")
    expect(row(page, JOHN)).to_contain_text(re.compile(r"\d+\sMB download · \d+\sMB of memory"))
    button(page, f"Install {JOHN}").click()
    expect(row(page, JOHN).get_by_role("progressbar")).to_have_attribute("value", re.compile(r"\d"))
    expect(button(page, f"Installing {JOHN}")).to_be_focused()
    assert list(models.glob(f".*{JOHN}*/**/*.*"))

    button(page, f"Cancel the install of {JOHN}").hover()
    page.mouse.down()
    for _ in range(2):  # the click outlasts a whole poll
        page.wait_for_event("requestfinished", lambda request: request.url.endswith("/api/voices"))
    page.mouse.up()
    expect(button(page, f"Install {JOHN}")).to_be_visible()
    expect(row(page, JOHN).locator(".notice")).to_have_count(0)
    assert not list(models.glob(f".*{JOHN}*/**/*.*"))

    button(page, f"Install {JOHN}").click()
    expect(page.locator("#installed")).to_contain_text(JOHN)
    expect(page.locator("#catalogue :focus")).to_have_count(1)
    button(page, f"Delete {JOHN}").click()
    button(page, "Delete").click()
    expect(page.locator("#installed")).not_to_contain_text(JOHN)
    expect(page.locator("#installed :focus")).to_have_count(1)


def test_a_failure_goes_when_its_model_is_there(visit, online, models, tiny_piper):
    name = "en_GB-cori-high"
    page = visit(f"{online.url}/#models")
    button(page, f"Install {name}").click()
    expect(row(page, name)).to_contain_text("could not be installed")
    shutil.copytree(tiny_piper, models / name)
    page.reload()
    expect(page.locator("#installed")).to_contain_text(name)
    expect(page.locator("main")).not_to_contain_text("could not be installed")


def test_models_are_chosen_by_language_ability_and_speed(visit, findings, hub, online):
    language = {"name_english": "German", "country_english": "Germany"}
    voice = {"language": language, "num_speakers": 1, "files": {"graph": {"size_bytes": 21_000_000}}}
    hub.files[f"{PIPER}/voices.json"] = json.dumps({"de_DE-eva_k-x_low": voice}).encode()
    page = visit(f"{online.url}/#models", locale="zh-CN", viewport={"width": 360, "height": 740})
    routes = held(page, "**/api/models?language=de")
    with page.expect_request("**/api/models?language=de"):
        page.select_option("#offer-language", label="德语")
    expect(page.locator("#asking-offers")).to_contain_text("正在查找")
    first_held(page, routes).continue_()
    expect(page.locator("#asking-offers")).to_be_empty()
    expect(page.locator("#catalogue > li").first).to_contain_text(
        re.compile(r"eva_k.*女声德语.*需下载 21\sMB")
    )
    expect(row(page, "kokoro")).to_have_count(0)
    assert findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.select_option("#offer-ability", "instruct")
    expect(page.locator("#catalogue .name")).to_contain_text(
        ["cosyvoice3", "cosyvoice3-rl", "qwen3-tts-1.7b"]
    )
    page.select_option("#offer-order", "speed")
    expect(page.locator("#catalogue .name").first).to_contain_text("qwen3-tts-1.7b")


def test_too_little_memory_and_a_missing_extra_are_said_before_a_download(visit, online):
    listed = online.client.get("/api/models").json()
    listed["memory"]["total"] = 1_000_000_000
    for entry in listed["catalogue"]:
        entry["missing_extra"] = "kokoro" if entry["name"] == "kokoro" else None
    page = visit(f"{online.url}/#models", before=answering("**/api/models", listed))
    expect(row(page, "kokoro")).to_contain_text("pip install '.[kokoro]'")
    expect(row(page, "cosyvoice3")).to_contain_text("Too large for this machine")
    expect(row(page, "cosyvoice3").get_by_role("button")).to_have_count(0)


def test_the_first_clone_shows_its_download_and_then_saves(visit, hub, online, tmp_path):
    hub.publish("FunAudioLLM/CosyVoice-300M", cloning.write_graphs(tmp_path))
    hub.faults["FunAudioLLM/CosyVoice-300M/speech_tokenizer_v1.onnx"] = ["stall"]
    page = visit(f"{online.url}/#voices")
    expect(page.locator(".tiles").first).to_be_visible()
    button(page, "Clone a voice").click()
    expect(page.locator("#clone-download")).to_contain_text(re.compile(r"downloads about \d+\sMB"))
    clip = {"name": "me.wav", "mimeType": "audio/wav", "buffer": cloning.wav(cloning.hum())}
    page.set_input_files("#clip", clip)
    page.fill("#clone-name", "Ada")
    page.check("#consent")
    button(page, "Save voice").click()
    expect(page.locator("#clone-download progress")).to_have_attribute("value", re.compile(r"\d"))
    hub.released.set()
    expect(button(page, "Hear Ada")).to_be_visible()
