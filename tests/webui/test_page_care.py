"""What the page must not lose, confuse or leave stale."""

import io
import json
import re
import subprocess
from dataclasses import replace
from urllib.parse import parse_qs, quote_plus, urlsplit

import httpx
import numpy as np
import pytest
import soundfile
from playwright.sync_api import expect

from support import cloning
from support.page import GATE, PIPER, SENTENCES, TEXT, button, downloaded, first_held, held, speak
from support.server import running_server
from support.stage import staged

pytestmark = pytest.mark.slow
DUET = {"中文女": 1, "英文女": 1}


@pytest.fixture
def api(server):
    client = server.client
    yield client
    for voice in client.get("/api/voices").json()["voices"]:
        if voice["kind"] != "preset":
            client.delete(f"/api/voices/{voice['name']}")


def partly_spoken(visit, server):
    page = visit(server.url, script=GATE)
    page.evaluate("allowed = 2")
    speak(page, TEXT)
    expect(page.locator("#transcript span")).to_have_count(1)
    return page


def test_the_command_gives_the_take_that_was_heard_and_copy_stays_near(visit, server, tmp_path):
    page = visit(server.url)
    page.fill("#text", "When the ferry had left the quay at last, we all went below." + " " * 9000 + "Yes.")
    page.press("#text", "Control+Enter")
    heard = soundfile.read(io.BytesIO(downloaded(page, "#download")))[0]
    page.click("#as-curl summary")
    command = page.locator("#curl").text_content()
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    assert PIPER in command and np.array_equal(soundfile.read(tmp_path / "speech.wav")[0], heard)
    page.evaluate("curl.textContent = 'word '.repeat(5000)")
    assert page.locator("#curl").bounding_box()["height"] < 300


def test_unfinished_audio_goes_only_after_a_question(visit, server):
    page = partly_spoken(visit, server)
    page.click("#stop")
    page.click("#speak")
    expect(page.locator("#confirm-question")).to_have_text("Drop the unfinished speech?")
    page.keyboard.press("Escape")
    leaves = "dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    assert not page.evaluate(leaves)
    downloaded(page, "#download")
    assert page.evaluate(leaves)


def test_a_click_in_recent_asks_before_it_drops_unfinished_audio(visit, server):
    page = visit(server.url, script=GATE)
    page.evaluate("allowed = 99")
    speak(page, "Hello.")
    expect(page.locator(".result")).to_be_visible()
    page.evaluate("allowed = 2")
    speak(page, TEXT)
    expect(page.locator("#transcript span")).to_have_text(SENTENCES[:1])
    page.click("#stop")
    for answer, shown in (
        ("#confirm-dialog button:text-is('Cancel')", SENTENCES[0]),
        ("#confirm-yes", "Hello."),
    ):
        page.click(".result")
        expect(page.locator("#confirm-question")).to_have_text("Drop the unfinished speech?")
        page.click(answer)
        expect(page.locator("#transcript span")).to_have_text([shown])


def test_a_take_that_a_crash_cut_short_says_so(visit, server):
    page = partly_spoken(visit, server)
    page.evaluate("cut = true; allowed = 9")
    expect(page.locator("#cut-short")).to_be_visible()


def test_history_and_text_come_back_and_a_double_click_is_one(visit, server):
    page = visit(server.url)
    speak(page, "Hello.")
    page.click("#clear-recent")
    page.click("#restore-recent")
    expect(page.locator("#results li")).to_have_count(1)
    page.dblclick("#clear")
    expect(page.locator("#text")).to_have_value("")
    page.select_option("#voice", "")
    page.locator("#speed").fill("1.5")
    page.click("#undo")
    assert [page.input_value(f"#{name}") for name in ("text", "voice", "speed")] == ["Hello.", "", "1.5"]


def test_a_double_click_on_cancel_does_not_resume(visit, models_with, tiny_piper, tmp_path):
    with staged(models_with(tiny_piper), tmp_path) as stage:
        stage.client.post("/api/jobs", files={"file": ("a.txt", "Please hold.")})
        page = visit(f"{stage.url}/#long")
        button(page, "Cancel").click()
        routes = held(page, "**/resume", "POST")
        button(page, "Resume").dispatch_event("click", {"detail": 2})
        page.wait_for_timeout(200)
        assert routes == []
        page.close()


def test_a_transcript_stays_where_it_was_scrolled(visit, server):
    page = visit(server.url)
    speak(page, " ".join(f"This is sentence number {n} of the text." for n in range(30)))
    expect(page.locator("#transcript span")).to_have_count(30)
    page.evaluate("transcript.scrollTo({ top: 9999, behavior: 'instant' })")
    marked = page.locator("#transcript [aria-current]")
    expect(marked).not_to_have_text(marked.text_content())
    assert page.evaluate("transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight") < 2


def test_a_hung_server_is_reported(visit, server):
    page = visit(server.url, before=lambda page: page.clock.install())
    expect(page.locator("#voice optgroup")).not_to_have_count(0)
    page.route(re.compile("/api/|/health"), lambda route: None)  # any answer would take the notice down
    with page.expect_request("**/api/tts/stream"):
        speak(page, "Hello.")
    page.clock.run_for(21_000)
    expect(page.locator("#speak-problem")).to_contain_text("does not answer")


def test_a_voice_that_another_client_replaces_on_another_model_stays_chosen(
    visit, models_with, tiny_cosyvoice, tmp_path
):
    models = models_with(tiny_cosyvoice)
    cloning.as_variant(tiny_cosyvoice, models / "other", "sft")
    with staged(models, tmp_path, quality="fast") as stage:

        def save(model):
            voices = {f"{model}/{name}": weight for name, weight in DUET.items()}
            stage.client.post(
                "/api/voices/mix", json={"name": "Duet", "voices": voices, "replace": True}
            ).raise_for_status()

        save(tiny_cosyvoice.name)
        page = visit(stage.url)
        page.select_option("#voice", f"{tiny_cosyvoice.name}/Duet")
        save("other")
        expect(page.locator("#voice")).to_have_value("other/Duet")  # with nothing done on this page
        expect(page.locator("#voice-gone")).to_be_empty()
        page.close()


def test_a_voice_is_downloaded_and_uploaded_and_back_closes_a_question(visit, server, api):
    api.post("/api/voices/mix", json={"name": "Duet", "voices": DUET}).raise_for_status()
    page = visit(server.url, refusals=[400])
    page.click("nav a[href='#voices']")
    file = downloaded(page, "[aria-label='Download Duet']")
    page.set_input_files("#voice-file", {"name": "中文女.npz", "mimeType": "application/zip", "buffer": file})
    expect(page.locator("#voices-problem")).to_contain_text("could not tell the two apart")
    page.set_input_files("#voice-file", {"name": "Twin.npz", "mimeType": "application/zip", "buffer": file})
    button(page, "Delete Twin").click()
    page.go_back()
    expect(page.locator("#confirm-dialog")).to_be_hidden()


def test_consent_is_for_one_clip_and_search_knows_every_language(visit, server, api):
    page = visit(f"{server.url}/#voices", viewport={"width": 360, "height": 640})
    assert page.locator(".tiles a.small").first.bounding_box()["height"] >= 44
    page.evaluate(
        "const box = document.getElementById('voice-filter'); box.value = 'korean male'; box.oninput()"
    )
    expect(page.locator("[data-key=also]")).to_contain_text("中文男")
    page.click("#open-clone")
    clip = {"name": "a.wav", "mimeType": "audio/wav", "buffer": cloning.wav(cloning.hum())}
    page.set_input_files("#clip", clip)
    page.check("#consent")
    page.set_input_files("#clip", clip | {"name": "b.wav"})
    expect(page.locator("#consent")).not_to_be_checked()


def test_mixing_across_families_and_designing(
    visit, models_with, tiny_cosyvoice, tiny_qwen3, tiny_qwen3_design, tmp_path
):
    with staged(models_with(tiny_cosyvoice, tiny_qwen3, tiny_qwen3_design), tmp_path) as stage:
        voice = stage.synthesizer.voice("中文女")
        stage.synthesizer.save_voice(replace(voice, name="Made", kind="clone", designed=True))
        page = visit(f"{stage.url}/#voices")
        expect(page.locator(".tiles li", has_text="Made")).to_contain_text("Designed")
        page.click("#open-mix")
        first, second = page.locator("#parts select").first, page.locator("#parts select").nth(1)
        second.select_option(f"{tiny_cosyvoice.name}/韩语女")
        first.select_option(
            page.locator(f"#parts option[value^='{tiny_qwen3.name}/']").first.get_attribute("value")
        )
        expect(page.locator("#mix-family")).to_contain_text(re.compile("Qwen3.*Set aside.*韩语女"))
        first.select_option(f"{tiny_cosyvoice.name}/中文男")
        expect(second).to_have_value(f"{tiny_cosyvoice.name}/韩语女")
        page.keyboard.press("Escape")
        routes = held(page, "**/design/audition", "POST")
        page.evaluate("document.getElementById('design-dialog').showModal()")
        page.fill("#description", "Warm")
        for name in ("Another take", "Back"):
            with page.expect_request("**/design/audition") as asked:
                button(page, name).click()
        assert (
            first_held(page, routes).request.post_data_json["seed"],
            asked.value.post_data_json["seed"],
        ) == (1, 0)
        page.close()


def test_a_refused_key_is_forgotten_and_legados_link_speaks_with_the_right_one(
    visit, models_with, tiny_piper, tmp_path
):
    with running_server(models_with(tiny_piper), tmp_path, "--api-key", "sesame") as server:
        page = visit(f"{server.url}/#voices", refusals=[401])
        page.check("#key-remember")
        page.fill("#key", "wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#key-wrong")).to_be_visible()
        assert "wrong" not in page.evaluate("JSON.stringify(localStorage)")
        page.fill("#key", "sesame")
        page.keyboard.press("Enter")
        page.click("#legado summary")
        expect(page.locator("#legado-link")).to_have_attribute("href", re.compile(PIPER))
        link = urlsplit(page.locator("#legado-link").get_attribute("href"))
        engine = json.loads(parse_qs(link.query)["src"][0])
        assert link[:3] == ("legado", "import", "/httpTTS")

        def read_aloud(text, speed):
            """As the app does: run each script, and split the address from its options."""
            encoded = json.dumps(quote_plus(text))
            given = f"const speakSpeed = {speed}, speakText = 0, java = {{ encodeURI: () => {encoded} }};"
            rule = re.sub(
                r"\{\{(.*?)\}\}",
                lambda found: str(page.evaluate(f"() => {{ {given} return {found[1]} }}")),
                engine["url"],
            )
            url, options = re.split(r",(?=\{)", rule, maxsplit=1)
            headers = json.loads(engine["header"]) | {"Content-Type": "application/x-www-form-urlencoded"}
            reply = httpx.post(
                url, content=json.loads(options)["body"], headers=headers, trust_env=False, timeout=120
            )
            assert reply.headers["content-type"] == engine["contentType"], reply.text
            return len(reply.content)

        sizes = [read_aloud('"Tea" & cake, he said.', speed) for speed in (5, 10, 50)]
        assert sizes == sorted(sizes, reverse=True) and sizes[0] > sizes[2] and read_aloud("……", 10)
        page.close()


def test_the_remedy_for_mandarin_is_a_native_voice(visit, server):
    page = visit(server.url, refusals=[400])
    speak(page, "你好。")
    expect(page.locator("#speak-problem")).to_contain_text("such as 中文")
