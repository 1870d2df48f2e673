"""A new user's first minutes: an empty server, a hub on loopback, the page, and Whisper listening."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import pytest

from cosyvoice_lite.app.check.scoring import score
from cosyvoice_lite.export.install.first_start import FIRST_EXPORT, FIRST_VOICE
from cosyvoice_lite.export.kokoro import convert as kokoro
from cosyvoice_lite.runtime.inference import speed
from cosyvoice_lite.runtime.settings import Settings
from support.hub import PIPER, SFT, running_hub
from support.kokoro import hub_layout
from support.listening import from_file
from support.miniature import CHECKPOINT, SENTENCES
from support.page import downloaded
from support.piper import published_piper
from support.server import TIMEOUT, running_server, wait_until

pytestmark = pytest.mark.listening

SPEECHES = [
    ("en", " ".join(SENTENCES[:4]), f"{FIRST_EXPORT}/英文女", FIRST_EXPORT),
    ("zh", "今天天气很好，我们一起去公园散步。晚上回到家里吃饭。", "", "kokoro"),
]
MAX_ERRORS = 0.15


@contextmanager
def stocked_hub():
    """The miniature stands for CosyVoice. Piper and Kokoro are the real ones."""
    with running_hub() as hub:
        hub.publish(SFT, CHECKPOINT)
        for repo, source in ((PIPER, published_piper()), (kokoro.REPO, hub_layout())):
            for path in filter(Path.is_file, source.rglob("*")):
                hub.files[f"{repo}/{path.relative_to(source).as_posix()}"] = path.read_bytes()
        yield hub


def assert_the_page_is_understood(server, whisper):
    from playwright.sync_api import sync_playwright

    client = server.client
    for name in (FIRST_VOICE, "kokoro", FIRST_EXPORT):

        def ended(name=name):
            jobs = client.get("/api/models").json()["jobs"]
            return [job for job in jobs if job["name"] == name and job["state"] not in ("queued", "running")]

        (job,) = wait_until(ended, name)
        assert job["state"] == "done", job
    models = client.get("/api/models").json()["models"]
    assert [model["precision"] for model in models if model["name"] == FIRST_EXPORT] == ["int8"]
    with sync_playwright() as driver:
        page = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        ).new_page()
        page.set_default_timeout(TIMEOUT * 1000)
        for language, text, voice, model in SPEECHES:
            page.goto(server.url)
            page.wait_for_selector(f"#voice option[value^='{FIRST_EXPORT}']", state="attached")
            page.select_option("#voice", voice)
            page.fill("#text", text)
            with page.expect_response("**/stream") as reply:
                page.press("#text", "Control+Enter")
            samples, rate = from_file(downloaded(page, "#download"))
            speaker = unquote(reply.value.headers["x-voice"])
            result = score(text, whisper.transcribe(samples, rate, language), language)
            print(f"{speaker}: {result.errors} errors in {result.length}")
            assert speaker.startswith(f"{model}/") and result.rate <= MAX_ERRORS, result.mistakes


def test_the_page_speaks_english_by_cosyvoice_and_mandarin_by_kokoro(whisper, tmp_path):
    speed.slowness(Settings(data=tmp_path / "data"))  # the server finds the tests' figure, and keeps to it
    with (
        stocked_hub() as hub,
        running_server(tmp_path / "models", tmp_path / "data", "--no-offline", env=hub.env) as server,
    ):
        assert_the_page_is_understood(server, whisper)
