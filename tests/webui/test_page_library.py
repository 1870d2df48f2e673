"""Voices, the lexicon and models."""

import re

import httpx
import pytest
from playwright.sync_api import expect

from support import cloning
from support.hub import running_hub
from support.server import running_server

pytestmark = pytest.mark.slow


def saved_voices(server):
    voices = httpx.get(f"{server.url}/api/voices").json()["voices"]
    return {voice["name"]: voice["kind"] for voice in voices if voice["kind"] != "preset"}


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def open_clone_form(visit, url, name, **options):
    page = visit(f"{url}/#voices", **options)
    expect(page.locator(".tiles").first).to_be_visible()
    button(page, "Clone a voice").click()
    page.fill("#clone-name", name)
    return page


def upload(page, samples):
    page.set_input_files("#clip", {"name": "me.wav", "mimeType": "audio/wav", "buffer": cloning.wav(samples)})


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
    button(page, "Save voice").click()
    expect(page.locator("#toasts")).to_contain_text(name)
    assert saved_voices(server)[name] == "clone"
    with page.expect_response("**/stream") as preview:
        button(page, f"Hear {name}").click()
    assert preview.value.ok

    button(page, f"Delete {name}").click()
    button(page, "Delete").click()
    expect(button(page, f"Hear {name}")).to_have_count(0)
    assert name not in saved_voices(server)


def test_cloning_by_recording(visit, server):
    page = open_clone_form(visit, server.url, "Recorded")
    button(page, "Record").click()
    expect(page.locator("#record")).not_to_contain_text(re.compile("Record|0:0[012]"))
    page.click("#record")
    expect(page.locator("#clip-name")).to_contain_text("Your recording")
    page.check("#consent")
    button(page, "Save voice").click()
    expect(page.locator("#toasts")).to_contain_text("Recorded")
    assert saved_voices(server)["Recorded"] == "clone"


def test_mixing_sends_the_weights_and_asks_before_replacing(visit, server):
    page = visit(f"{server.url}/#voices")
    expect(page.locator(".tiles").first).to_be_visible()
    button(page, "Mix voices").click()
    page.get_by_label("Share of voice 2").fill("25")
    expect(page.locator(".share")).to_have_text(["67%", "33%"])
    page.fill("#mix-name", "Duet")
    with page.expect_request("**/mix") as request:
        button(page, "Save voice").click()
    assert list(request.value.post_data_json["voices"].values()) == [50, 25]
    expect(page.locator("#toasts")).to_contain_text("Duet")
    assert saved_voices(server)["Duet"] == "mix"
    expect(page.locator("#voice")).to_have_value("cosyvoice-300m-sft/Duet")

    button(page, "Mix voices").click()
    page.fill("#mix-name", "duet")
    button(page, "Save voice").click()
    expect(page.get_by_role("alertdialog")).to_contain_text("Replace the voice")


def test_a_word_is_corrected_edited_and_deleted(visit, server):
    page = visit(server.url)
    page.fill("#text", "Start nginx at 9%.")
    page.get_by_text("How it will be read").click()
    expect(page.locator("#segments")).to_contain_text("Start nginx at nine percent.")
    page.locator(".word", has_text="nginx").click()
    page.get_by_label("Read it as").fill("engine ex")
    button(page, "Save").click()
    expect(page.locator("#segments")).to_contain_text("Start engine ex at nine percent.")

    page.get_by_role("link", name="Lexicon").click()
    for word in ("Nginx", "R&D"):
        page.get_by_role("button", name="Edit").click()
        page.fill("#word", word)
        button(page, "Save").click()
        expect(page.locator("#entries .name")).to_have_text([word])
    button(page, "Delete R&D").click()
    button(page, "Delete").click()
    expect(page.locator("#no-entries")).to_be_visible()
    assert httpx.get(f"{server.url}/api/lexicon").json()["entries"] == []


def test_only_the_settings_that_apply_are_offered_and_sent(
    visit, models_with, tiny_piper, tiny_cosyvoice, tmp_path
):
    models = models_with(tiny_piper)
    cloning.as_variant(tiny_cosyvoice, models / "cosyvoice-300m-instruct", "instruct")
    with running_server(models, tmp_path) as server:
        page = visit(server.url)
        page.fill("#text", "Hi.")
        page.get_by_label("Instruction", exact=True).fill("calm")
        page.get_by_label("Fast").check()
        with page.expect_response("**/stream") as response:
            page.click("#speak")
        assert response.value.request.post_data_json == {"text": "Hi.", "quality": "fast", "instruct": "calm"}

        page.select_option("#voice", page.locator("option[value^=en_US]").get_attribute("value"))
        expect(page.locator("#voice-mark")).to_have_text("Live")
        expect(page.locator("#instruct")).to_be_hidden()
        with page.expect_response("**/stream") as response:
            page.click("#speak")
        assert set(response.value.request.post_data_json) == {"text", "voice"}
        page.close()


def test_removing_the_last_model_and_a_refused_install(visit, models_with, tiny_piper, tmp_path):
    models = models_with(tiny_piper)
    with running_server(models, tmp_path) as server:
        page = visit(f"{server.url}/#models", refusals=[400])
        button(page, "Install kokoro").click()
        expect(page.locator("#models-problem")).to_contain_text("models add kokoro")
        button(page, "Delete en_US-tiny-low").click()
        button(page, "Delete").click()
        expect(page.locator("#no-models")).to_be_visible()
        assert not (models / "en_US-tiny-low").exists()
        page.get_by_role("link", name="Speak").click()
        expect(page.locator("#arrivals")).to_contain_text("No voice is installed")
        page.close()


def test_a_first_start_shows_progress_and_what_could_not_be_had(visit, findings, tmp_path):
    with running_hub() as hub:
        hub.faults[hub.publish_piper("en_US-ljspeech-medium", tmp_path)] = ["stall"]
        hub.publish_piper("en_US-john-medium", tmp_path)
        with running_server(tmp_path / "models", tmp_path / "data", "--no-offline", env=hub.env) as server:
            page = visit(server.url)
            arrivals = page.locator("#arrivals")
            expect(arrivals).to_contain_text("Installing en_US-ljspeech-medium")
            expect(arrivals.get_by_role("progressbar")).to_have_attribute("value", re.compile(r"\d"))
            assert findings(page) == []

            hub.released.set()
            expect(page.locator("#voice")).to_contain_text("en_US-ljspeech-medium")
            expect(arrivals).to_contain_text("--from")  # this hub has no CosyVoice
            button(page, "Dismiss").click()
            expect(arrivals).to_be_empty()

            page.get_by_role("link", name="Models").click()
            expect(page.locator("#jobs")).to_contain_text("cosyvoice-300m-sft")
            button(page, "Install en_US-john-medium").click()
            expect(page.locator("#installed")).to_contain_text("en_US-john-medium")
            page.close()
