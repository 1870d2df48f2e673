"""Speaking: streaming, stopping, seeking, keeping the result, and what goes wrong."""

import io
import json
import re
import subprocess

import numpy as np
import pytest
import soundfile
import soxr
from playwright.sync_api import expect

from support.page import GATE, PIPER, SENTENCES, TEXT, button, downloaded, first_held, held, speak
from support.server import running_server, wait_until

pytestmark = pytest.mark.slow

# Notes every block that is handed to Web Audio; `heard()` plays them as scheduled into one array.
LISTEN = """
window.blocks = [];
const realStart = AudioBufferSourceNode.prototype.start;
AudioBufferSourceNode.prototype.start = function (when) {
  blocks.push({ when, buffer: this.buffer });
  realStart.call(this, when);
};
window.heard = async () => {
  const rate = blocks[0].buffer.sampleRate;
  const length = blocks.reduce((sum, { buffer }) => sum + buffer.length, 0);
  const first = Math.round(blocks[0].when * rate);
  const context = new OfflineAudioContext(1, first + length, rate);
  for (const { when, buffer } of blocks) {
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    realStart.call(source, when);
  }
  return { rate, samples: [...(await context.startRendering()).getChannelData(0).slice(first)] };
};
"""
# An audio clock that stays behind what is scheduled, so that a busy machine cannot make the player run dry.
PATIENT_CLOCK = """
window.scheduled = () => blocks.reduce((sum, { buffer }) => sum + buffer.duration, 0);
Object.defineProperty(AudioContext.prototype, "currentTime", { get: () => Math.max(0, scheduled() - 2) });
"""
STILL_CLOCK = (
    LISTEN
    + """
Object.defineProperty(AudioContext.prototype, "currentTime", { get: () => window.now ?? 0 });
"""
)


def lose_server(page):
    """All of it: any answer would take down the notice that it cannot be reached."""
    page.route("**/api/**", lambda route: route.abort())


def test_what_is_played_is_the_file_with_no_seams(visit, server):
    page = visit(server.url, script=LISTEN + PATIENT_CLOCK)
    speak(page, TEXT)
    samples, rate = soundfile.read(io.BytesIO(downloaded(page, "#download")), dtype="float32")
    expect(page.locator("#transcript span")).to_have_text(SENTENCES)
    expect(page.locator("#first-audio")).to_contain_text(" s")
    expect(page.locator("#factor")).to_contain_text(".")

    wait_until(lambda: page.evaluate("scheduled()") > len(samples) / rate - 1e-4, "the last block")
    heard = page.evaluate("heard()")
    expected = soxr.resample(samples, rate, heard["rate"])
    assert abs(len(expected) - len(heard["samples"])) <= 1
    length = len(expected) - 1
    # The two resamplers differ only near the top of the band.
    error = soxr.resample(np.float32(heard["samples"][:length]) - expected[:length], heard["rate"], 16_000)
    assert np.abs(expected).max() > 0.1
    assert np.abs(error).max() < 0.005


def test_sound_starts_before_the_rest_has_come(visit, server):
    page = visit(server.url, script=GATE + LISTEN)
    speak(page, TEXT)
    expect(page.locator("#status")).to_have_text("Making speech…")
    page.evaluate("allowed = 2")
    wait_until(lambda: page.evaluate("blocks.length"), "the first sound")
    expect(page.locator("#transcript span")).to_have_text(SENTENCES[:1])
    expect(page.locator("#downloads")).to_be_hidden()
    page.evaluate("allowed = 99")
    expect(page.locator("#transcript span")).to_have_text(SENTENCES)
    expect(page.locator("#downloads")).to_be_visible()


def test_a_voice_known_to_be_slow_buffers_and_says_how_long(visit, server):
    paces = {"format": 1, "value": {f"{PIPER} ": {"factor": 40, "secondsPerByte": 0.075}}}
    known = f"localStorage['cosyvoice-lite.paces'] = '{json.dumps(paces)}';"
    page = visit(server.url, script=GATE + LISTEN + known)
    speak(page, TEXT)
    expect(page.locator("#status")).to_contain_text("Plays in about")
    page.evaluate("allowed = 2")
    expect(page.locator("#transcript span")).to_have_count(1)
    assert page.evaluate("blocks.length") == 0
    page.get_by_role("button", name="Play now").click()
    wait_until(lambda: page.evaluate("blocks.length"), "the first sound")


@pytest.mark.parametrize("factor", [0.9, 1.5, 3, 8])
def test_once_a_voice_is_learned_the_wait_is_enough_and_not_much_more(visit, server, factor):
    simulate = """async (factor) => {
      const { Pace } = await import("/ui/audio/pace.js");
      const chunks = [0.8, 1.6, 3.2, 3.2, 3.2, 3.2, 3.2, 1.6];
      let made = 0;
      const arrivals = chunks.map((seconds) => ({ from: made, seconds, at: (made += seconds) * factor }));
      let start;
      for (let request = 0; request < 2; request++) {
        const pace = new Pace({ model: "slow", live: false }, { text: "x".repeat(250) }, 0);
        const due = [...arrivals];
        start = Infinity;
        for (let now = 0; due.length; now += 0.05) {
          if (due[0].at <= now) pace.arrived(due.shift().seconds, now);
          if (now >= arrivals[0].at && (!due.length || pace.wait(0, now) === 0)) start = Math.min(start, now);
        }
        pace.learn(made * factor);
      }
      return { start, needed: Math.max(...arrivals.map(({ at, from }) => at - from)) };
    }"""
    times = visit(server.url).evaluate(simulate, factor)
    assert times["needed"] <= times["start"] <= 1.15 * times["needed"] + 3


def test_stop_cancels_the_work_on_the_server(visit, server):
    page = visit(server.url)
    speak(page, " ".join(f"This is sentence {n}." for n in range(500)), "cosyvoice")
    expect(page.locator("#transcript span").first).to_be_visible()
    page.click("#stop")
    expect(page.locator("#status")).to_have_text("Stopped")
    wait_until(lambda: "cancelled" in server.log(), "the server to cancel")
    expect(page.locator("#speak-problem")).to_be_empty()
    expect(page.locator("#recent")).to_be_hidden()
    expect(page.locator("#speak")).to_be_focused()


def test_seeking_moves_the_highlight(visit, server):
    page = visit(server.url)
    speak(page, TEXT)
    expect(page.locator("#status")).to_have_text("Ready to play")
    spoken, waveform = page.locator("#transcript [aria-current]"), page.get_by_role("slider", name="Position")
    waveform.press("Home")
    expect(spoken).to_have_text(SENTENCES[0])
    waveform.click()
    expect(spoken).to_have_text(SENTENCES[1])
    page.locator("#transcript span").last.click()
    expect(spoken).to_have_text(SENTENCES[2])
    waveform.press("End")
    expect(spoken).to_have_count(0)


def test_downloads_and_the_curl_command_give_the_same_audio(visit, server, tmp_path):
    text = """It's "quoted", $HOME and `date` & <b>bold</b> \\ too!\nA second line."""
    page = visit(server.url.replace("127.0.0.1", "localhost"))
    page.fill("#speed", "1.5")
    speak(page, text)
    page.select_option("#format", "flac")
    saved, _ = soundfile.read(io.BytesIO(downloaded(page, "#download")))
    assert b"A second line." in downloaded(page, "#srt")
    assert downloaded(page, "#vtt").startswith(b"WEBVTT")

    command = page.text_content("#curl")
    echoed = subprocess.run(["sh", "-c", f'curl() {{ printf %s "$6"; }}; {command}'], capture_output=True)
    assert json.loads(echoed.stdout) | {"voice": ""} == {
        "text": text,
        "voice": "",
        "speed": 1.5,
        "format": "flac",
        "as_streamed": True,
    }
    subprocess.run(["sh", "-c", command], cwd=tmp_path, check=True, capture_output=True)
    assert soundfile.info(tmp_path / "speech.flac").frames == len(saved)
    np.testing.assert_allclose(soundfile.read(tmp_path / "speech.flac")[0], saved, atol=1e-4)


def test_a_recent_result_survives_a_reload_and_is_made_again_once_expired(visit, server):
    page = visit(server.url, refusals=[404])
    speak(page, "<img src=x> Keep this one.")
    result = page.locator(".result")
    expect(result).to_contain_text("<img src=x> Keep this one.")
    page.reload()
    expect(page.locator("#text")).to_have_value("<img src=x> Keep this one.")
    result.click()
    expect(page.locator("#transcript")).to_contain_text("Keep this one.")

    page.route("**/static/*", lambda route: route.continue_(url=f"{server.url}/static/{'0' * 32}.wav"))
    result.click()
    expect(page.locator("#deck-problem")).to_contain_text("Speak the text again")
    expect(result).to_contain_text("Expired")
    page.fill("#text", "Something new.")
    result.click()
    expect(result).not_to_contain_text("Expired")
    expect(page.locator("#text")).to_have_value("Something new.")
    expect(page.locator("#downloads")).to_be_visible()


def test_errors_say_what_to_do(visit, server):
    page = visit(server.url, refusals=[400, "ERR_FAILED"])
    problem = page.locator("#speak-problem")
    speak(page, "  ")
    expect(problem).to_contain_text("Type or paste some text")
    page.fill("#text", "H")
    expect(problem).to_be_empty()
    speak(page, "안녕하세요")
    expect(problem).to_contain_text("does not speak Korean. Choose one that can")
    lose_server(page)
    speak(page, "Hello.")
    expect(problem).to_contain_text("Check that it is running")
    expect(page.locator("#stop")).to_be_disabled()


def test_a_stream_that_is_cut_short_is_an_error(visit, server):
    page = visit(server.url, script=GATE, refusals=["ERR_FAILED"])
    speak(page, TEXT)
    page.evaluate("allowed = 2")
    expect(page.locator("#transcript span")).to_have_count(1)
    lose_server(page)
    page.evaluate("cut = true; allowed = 99")
    expect(page.locator("#speak-problem")).to_contain_text("Cannot reach the server")
    expect(page.locator("#recent")).to_be_hidden()
    assert soundfile.info(io.BytesIO(downloaded(page, "#download"))).duration > 0.1


def test_the_word_being_spoken_is_marked(visit, server):
    page = visit(server.url, script=STILL_CLOCK)
    with page.expect_request("**/stream") as sent:
        speak(page, "Pay $5 to me. To me, I said.")
    lines = page.request.fetch(sent.value).text().splitlines()  # again: Chromium may not keep a stream's body
    words = json.loads(lines[-1])["words"]
    assert len(words) == 8
    for _ in ("as it is made", "from Recent"):
        expect(page.locator("#downloads")).to_be_visible()
        expect(page.locator("#status")).not_to_have_text("Making speech…")
        page.wait_for_function("() => blocks.length")
        for word in words[:5]:
            page.evaluate("(at) => window.now = blocks[0].when + at", (word["start"] + word["end"]) / 2)
            expect(page.locator("#transcript mark")).to_have_text([word["text"]])
        expect(page.locator("#transcript span")).to_have_text(["Pay $5 to me.", "To me, I said."])
        page.reload()
        page.click(".result")


def test_recent_asks_before_it_stops_a_take_and_a_stopped_take_is_saved(visit, server):
    page = visit(server.url, script=GATE)
    page.evaluate("allowed = 99")
    speak(page, SENTENCES[0])
    first = soundfile.read(io.BytesIO(downloaded(page, "#download")))
    page.evaluate("allowed = 2")
    speak(page, TEXT)
    expect(page.locator("#downloads")).to_be_hidden()
    expect(page.locator("#transcript span")).to_have_count(1)
    page.click(".result")
    expect(page.locator("#confirm-question")).to_have_text("Stop the speech under way?")
    button(page, "Cancel").click()
    expect(page.locator("#stop")).to_be_enabled()

    page.click("#stop")
    expect(page.locator("#only-wav")).to_be_visible()
    expect(page.locator("#srt")).to_be_hidden()
    samples, rate = soundfile.read(io.BytesIO(downloaded(page, "#download")))
    length = min(len(samples), len(first[0]))
    assert (rate, length > rate / 10) == (first[1], True)
    np.testing.assert_allclose(samples[:length], first[0][:length], atol=1e-4)


def test_download_is_busy_saves_once_and_outlasts_the_servers_copy(visit, server):
    page = visit(server.url, refusals=[404])
    speak(page, TEXT)
    whole = soundfile.read(io.BytesIO(downloaded(page, "#download")))[0]
    page.select_option("#format", "mp3")
    routes = held(page, "**/static/*")
    for _ in range(3):
        page.click("#download")
    expect(page.locator("#download")).to_have_attribute("aria-busy", "true")
    with page.expect_download() as download:
        first_held(page, routes).continue_(url=f"{server.url}/static/{'0' * 32}.wav")
    assert download.value.suggested_filename.endswith(".wav")
    np.testing.assert_array_equal(soundfile.read(download.value.path())[0], whole)
    expect(page.locator("#only-wav")).to_be_visible()
    expect(page.locator("#download")).not_to_have_attribute("aria-busy", "true")
    assert len(routes) == 1


def test_a_busy_download_moves_no_button_on_a_phone(visit, server):
    page = visit(server.url, viewport={"width": 360, "height": 740})
    speak(page, TEXT)
    routes = held(page, "**/static/*")
    expect(page.locator("#vtt")).to_be_visible()
    height = page.locator("#downloads").bounding_box()["height"]
    page.click("#download")
    expect(page.locator("#download")).to_have_attribute("aria-busy", "true")
    assert page.locator("#downloads").bounding_box()["height"] == height
    with page.expect_download():
        first_held(page, routes).continue_()


def test_expired_audio_is_spoken_again_from_its_notice_and_the_draft_stays(visit, server):
    page = visit(server.url, refusals=[404])
    speak(page, TEXT)
    expect(page.locator("#downloads")).to_be_visible()
    page.fill("#text", "Typed since.")
    page.route("**/static/*", lambda route: route.continue_(url=f"{server.url}/static/{'0' * 32}.wav"))
    page.click(".result")
    expect(page.locator("#status")).to_have_text("Nothing to play")
    button(page, "Speak it again").click()
    expect(page.locator("#transcript span")).to_have_text(SENTENCES)
    expect(page.locator("#text")).to_have_value("Typed since.")


def test_files_and_replay_work_behind_a_path_prefix(visit, server):
    def proxy(route):
        url = route.request.url
        route.fulfill(
            response=route.fetch(url=url.replace("/speech/", "/", 1))
        ) if "/speech/" in url else route.abort()

    page = visit(f"{server.url}/speech/", before=lambda page: page.route(f"{server.url}/**", proxy))
    speak(page, TEXT)
    page.select_option("#format", "flac")
    assert downloaded(page, "#download").startswith(b"fLaC")
    assert SENTENCES[0].encode() in downloaded(page, "#srt")
    assert f"{server.url}/speech/api/" in page.text_content("#curl")
    with page.expect_response("**/speech/static/*"):
        page.click(".result")
    expect(page.locator("#transcript span")).to_have_text(SENTENCES)
    page.unroute_all(behavior="ignoreErrors")


def test_the_key_is_asked_for_and_never_shown(visit, findings, models_with, tiny_piper, tmp_path):
    with running_server(models_with(tiny_piper), tmp_path, "--api-key", "open-sesame") as server:
        page = visit(f"{server.url}/#lexicon", refusals=[401])
        key = page.get_by_label("API key", exact=True)
        page.wait_for_load_state("networkidle")
        page.get_by_role("button", name="Cancel").click()
        expect(page.locator("main .notice:visible")).to_have_text([re.compile("API key")])
        second = page.context.new_page()
        second.goto(server.url)
        button(second, "Cancel").click()
        page.get_by_role("button", name="Enter the key").first.click()
        key.fill("钥匙")
        key.press("Enter")
        expect(page.get_by_text("That key was refused")).to_be_visible()
        assert findings(page) == []
        key.fill("open-sesame")
        page.get_by_label("Remember it").check()
        key.press("Enter")
        expect(page.locator("#server-problem")).to_be_empty()
        expect(page.locator("#no-entries")).to_be_visible()
        expect(page.locator("#lexicon-problem")).to_be_empty()
        speak(second, "The other tab has it too.")
        expect(second.locator("#downloads")).to_be_visible()

        page.get_by_role("link", name="Speak").click()
        page.reload()
        speak(page, "Hello.")
        assert downloaded(page, "#download").startswith(b"RIFF")
        assert "Bearer $COSYVOICE_LITE_API_KEY" in page.text_content("#curl")
        assert "open-sesame" not in page.content()
        page.get_by_role("button", name="Forget the API key").click()
        expect(key).to_be_visible()
        assert "open-sesame" not in page.evaluate("JSON.stringify(localStorage)")
        page.context.close()
