"""Long texts, from a file to its download."""

import http.client
import re
import threading
import zipfile
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from support import cloning
from support.hub import running_hub
from support.page import PIPER, button
from support.server import running_server, wait_until
from support.stage import staged

pytestmark = pytest.mark.slow

HELD = "# <b>Dawn</b> &lt;i&gt;\n\nGood morning.\n\n# Dusk\n\nPlease hold.\n"
CHINESE = "第一章 开始\n\n今天天气很好，我们一起去公园散步。\n\n第二章 结束\n\n晚上我们回到家里吃饭。\n"
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  return document.body.dispatchEvent(drop);
}"""

# A sentence may be over before the test has looked.
NOTE_LABELS = """(button) => {
  window.labels = [];
  new MutationObserver(() => labels.push(button.ariaLabel)).observe(button, { attributes: true });
}"""


@pytest.fixture
def start(tmp_path, tiny_piper, models_with):
    models = models_with(tiny_piper)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(staged(models, tmp_path / "data", **settings))


@pytest.fixture
def prefixed(start):
    """The address of a server with a key, under a proxy that knows nothing outside /speech/."""
    stage = start(api_key="secret")

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            if not self.path.startswith("/speech/"):
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            onward = http.client.HTTPConnection("127.0.0.1", stage.port)
            onward.request(self.command, self.path.removeprefix("/speech"), body, dict(self.headers))
            with onward.getresponse() as reply:
                self.send_response(reply.status)
                for header in reply.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.read())
            onward.close()

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}/speech/"
        proxy.shutdown()


def open_file(page, name, content):
    data = content.encode() if isinstance(content, str) else content
    page.set_input_files("#long-file", {"name": name, "mimeType": "text/plain", "buffer": data})


def downloaded(page):
    with page.expect_download() as saving:
        page.click("#long-jobs a")
    return saving.value


def test_a_dropped_book_is_spoken_through_a_reload_a_cancel_and_a_resume(start, visit, findings):
    stage = start()
    page = visit(stage.url, viewport={"width": 320, "height": 640})
    assert not page.evaluate(DROP, ["a&b 'c'.md", HELD])  # the browser does not leave for the file
    expect(page.locator("#long-chapters .grow")).to_have_text(["Dawn <i>", "Dusk"])
    expect(page.locator("#long-format")).to_have_value("m4b")
    assert findings(page) == []
    page.click("#long-start")
    expect(page.locator("#long-form")).to_be_hidden()
    page.reload()
    job = page.locator("#long-jobs > li")
    expect(job).to_contain_text("1 of 2 done")
    assert 0 < job.locator("progress").evaluate("bar => bar.value") < 1
    assert findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    cancel = job.get_by_role("button", name="Cancel").element_handle()
    for _ in range(2):  # the first of two polls has been drawn
        page.wait_for_event("response", lambda reply: reply.url.endswith("api/jobs"))
    cancel.click()
    expect(job.get_by_role("button", name="Resume")).to_be_focused()
    stage.release.set()
    page.keyboard.press("Enter")
    saved = downloaded(page)
    assert (saved.suggested_filename, saved.path().read_bytes()[4:8]) == ("a&b 'c'.m4b", b"ftyp")
    job.get_by_role("button", name="Delete a&b 'c'.md").click()
    page.click("#confirm-yes")
    expect(page.locator("#long-none")).to_be_visible()
    assert stage.client.get("/api/jobs").json()["jobs"] == []


def test_a_zip_is_downloaded_behind_a_key_and_a_prefix(prefixed, visit):
    page = visit(f"{prefixed}#long", refusals=[401])
    page.fill("#key", "secret")
    page.keyboard.press("Enter")
    expect(page.locator("#long-limits")).to_contain_text("20\u00a0MB")
    open_file(page, "prompts.csv", "id,text\nyes,Yes.\nno,No.\nmaybe,Maybe.\n")
    expect(page.locator("#long-summary")).to_contain_text("Rows: 3")
    page.select_option("#long-format", "wav")
    page.fill("#long-only", "2-3")
    page.click("#long-start")
    assert zipfile.ZipFile(downloaded(page).path()).namelist() == ["no.wav", "maybe.wav", "manifest.csv"]


def test_guesses_and_failures_are_in_chinese(start, visit):
    page = visit(f"{start(max_upload_mb=0.01).url}/#long", locale="zh-CN", refusals=[400])
    problem = page.locator("#long-form-problem")
    expect(page.locator("#long-none")).to_be_visible()
    open_file(page, "书.txt", CHINESE.encode("gbk"))
    expect(page.locator("#long-notes")).to_contain_text(re.compile("推测编码为 GB18030.*第一章 开始 今天"))
    page.select_option("#long-encoding", "UTF-8")
    expect(problem).to_contain_text("书.txt 的第 1 行无法按 utf-8 解码")
    expect(page.locator("#long-start")).to_be_disabled()
    page.select_option("#long-encoding", "GB18030")
    page.fill("#long-only", "3")
    page.click("#long-start")
    expect(problem).to_contain_text("请填写 1 到 2 之间的序号")
    open_file(page, "big.txt", "word " * 4000)
    expect(problem).to_contain_text("big.txt 超过 10\u00a0KB")
    open_file(page, "a.gif", "GIF89a")
    expect(problem).to_contain_text("无法读取 a.gif：它是图片")
    expect(page.locator("#long-voice")).to_be_hidden()
    open_file(page, "t.csv", "id,text\na,Hello.\nb,\n")
    expect(page.locator("#long-chapters li").last).to_contain_text("无法朗读")
    page.click("#long-start")
    expect(page.locator("#long-jobs")).to_contain_text("第 2 条这一条没有文字")
    expect(page.locator("#long-jobs a")).to_have_text("下载")


def test_a_book_is_offered_the_settings_that_its_voice_can_use(
    visit, models_with, tiny_piper, tiny_cosyvoice, tmp_path
):
    models, piper = models_with(tiny_piper), f"{tiny_piper.name}/{tiny_piper.name}"
    cloning.as_variant(tiny_cosyvoice, models / "instruct", "instruct")
    with staged(models, tmp_path) as stage:
        page = visit(f"{stage.url}/#long")
        open_file(page, "rows.csv", "id,text\nyes,Yes.\n")
        expect(page.locator("#long-summary")).to_contain_text("Rows: 1")
        expect(page.locator("#long-dialogue")).to_be_hidden()
        open_file(page, "book.md", 'He said, "Go."\n')
        form = page.locator("#long-form")
        form.get_by_label("quotation marks").select_option(piper)
        form.get_by_label("Quality").select_option("fast")
        form.get_by_label("Instruction").fill("Calm")
        page.select_option("#long-voice", piper)
        expect(form.get_by_label("Instruction")).to_be_hidden()
        page.select_option("#long-voice", "instruct/英文女")
        page.click("#long-start")
        expect(page.locator("#long-jobs a")).to_be_visible()
        spoken = {utterance.voice.id: utterance for utterance in stage.spoken}
        assert spoken.keys() == {piper, "instruct/英文女"}
        assert "Go" in spoken[piper].segment.text
        options = spoken["instruct/英文女"].options
        assert (options.instruct, options.short_clip) == ("Calm", True)  # as at `fast` alone
        page.close()


def test_a_book_is_corrected_across_a_restart(visit, findings, models_with, tiny_piper, tmp_path):
    models = models_with(tiny_piper)
    with staged(models, tmp_path) as stage:
        page = visit(f"{stage.url}/#long")
        open_file(page, "b.md", "# One\n\nThen Siobhan came. She sat. 你好。\n\n# Two\n\nPlease hold.\n")
        expect(page.locator("#long-names button")).to_contain_text("Siobhan")
        page.click("#long-start")
        button(page, "Listen and correct").click()  # while the second chapter is still to come
        expect(page.locator("#proof-flagged button.link")).to_have_text(["你好。"])
        page.locator("#proof-transcript span", has_text="She sat").click()
        page.fill("#proof-text", "He stood.")
        button(page, "Save the words").click()
        expect(page.locator("#proof-transcript .pending")).to_have_text("He stood.")
        assert findings(page) == []
        page.close()
    with staged(models, tmp_path) as stage:
        stage.release.set()
        stage.app.state.service.jobs.wake()
        page = visit(f"{stage.url}/#long", viewport={"width": 320, "height": 640})
        expect(page.locator("#long-jobs li")).to_contain_text(f"Done · {tiny_piper.name} · M4B · 2 in all")
        before = downloaded(page).path().read_bytes()
        button(page, "Listen and correct").click()
        page.locator("#proof-play").evaluate(NOTE_LABELS)
        page.locator("#proof-transcript span", has_text="He stood").click()
        page.wait_for_function("() => /Pause.*Play/.test(labels)")
        page.click("#proof-play")
        expect(page.locator("#proof-transcript [aria-current]")).to_have_text("Please hold.")
        page.locator("#proof-transcript span", has_text="Siobhan").click()
        page.locator("#proof-words .word", has_text="Siobhan").click()
        page.fill("#word-reading", "Shivawn")
        with page.expect_response("**/audio?anew=true"):
            page.keyboard.press("Enter")
        stage.spoken.clear()
        page.click("#proof-update")
        wait_until(
            lambda: stage.spoken and stage.client.get("/api/jobs").json()["jobs"][0]["state"] == "done"
        )
        assert [each.segment.text for each in stage.spoken] == [
            "Then Shivawn came.",
            "你好。",
        ]  # which is mute
        assert downloaded(page).path().read_bytes() != before
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        page.click("nav a[href='#models']")
        button(page, f"Delete {tiny_piper.name}").click()
        expect(page.locator("#confirm-consequence")).to_contain_text("These jobs use it: b.md.")
        page.close()


def test_each_speaker_is_offered_a_voice(visit, server):
    page = visit(f"{server.url}/#long")
    open_file(page, "show.txt", "Ana: Go.\nBen: No.\nAna: Go.\nBen: No.\n")
    page.get_by_label("Ben").select_option(f"{PIPER}/{PIPER}")
    page.locator("#long-form").get_by_label("Quality").select_option("fast")
    page.click("#long-start")
    assert downloaded(page).suggested_filename == "show.mp3"
    expect(page.locator("#long-jobs")).to_contain_text("Ana is not in the cast")


def test_a_failed_job_keeps_its_reason_and_shows_how_an_install_went(
    visit, models_with, tiny_piper, tmp_path
):
    models = models_with(tiny_piper)
    with (
        running_hub() as hub,
        running_server(models, tmp_path / "data", "--no-offline", env=hub.env) as server,
    ):
        page = visit(f"{server.url}/#long")
        open_file(page, "t.csv", "text\nHello.\n你好。\n")
        expect(page.locator("#long-notes")).to_contain_text("No installed voice speaks Mandarin")
        page.select_option("#long-format", "m4b")
        page.click("#long-start")
        job = page.locator("#long-jobs > li")
        job.get_by_role("button", name="Install").click()
        expect(job).to_contain_text("could not be installed")
        hub.publish_piper("zh_CN-huayan-medium", tmp_path)
        job.get_by_role("button", name="Install").click()
        expect(job.get_by_role("button", name="Install")).to_be_hidden()
        expect(job).to_contain_text("No installed voice speaks Mandarin")
        expect(job.get_by_role("button", name="Finish without")).to_be_visible()
        page.close()
