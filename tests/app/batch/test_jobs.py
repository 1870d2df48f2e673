"""/api/jobs, on a real server."""

import io
import json
import shutil
import zipfile
from contextlib import ExitStack

import av
import httpx
import pytest

from cosyvoice_lite.app.tasks import jobs as job_queue
from cosyvoice_lite.app.tasks import outline as job_outline
from support.books import write_epub
from support.server import TIMEOUT, running_server, wait_until
from support.stage import staged

BOOK = "# One\n\nGood morning.\n\n# Two\n\nGood evening.\n"
HELD = "# One\n\nGood morning.\n\n# Two\n\nPlease hold.\n"
CHINESE = "第一章 开始\n\n今天天气很好，我们一起去公园散步。\n\n第二章 结束\n\n晚上我们回到家里吃饭。\n"


@pytest.fixture
def start(tmp_path, tiny_piper, models_with, monkeypatch):
    monkeypatch.setattr(job_queue, "SAVE_SECONDS", 0.02)
    models = models_with(tiny_piper)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(staged(models, tmp_path / "data", **settings))


def send(client, content=BOOK, name="book.md", **fields):
    data = content.encode() if isinstance(content, str) else content
    return client.post("/api/jobs", files={"file": (name, data)}, data=fields)


def add(client, *file, **fields):
    reply = send(client, *file, **fields)
    assert reply.status_code == 202, reply.text
    return reply.json()["id"]


def reached(client, id, **wanted):
    def look():
        job = client.get(f"/api/jobs/{id}").json()
        assert job["state"] != "failed" or wanted.get("state") == "failed", job
        return job if wanted.items() <= job.items() else None

    return wait_until(look, f"a job with {wanted}")


def reason(reply):
    return reply.status_code, reply.json().get("reason")


def said(stage):
    return [utterance.segment.source for utterance in stage.spoken]


def zipped(client, job):
    return zipfile.ZipFile(io.BytesIO(client.get(job["download_url"]).content))


def test_an_epub_becomes_an_m4b_and_deleting_frees_it_all(start, tmp_path):
    stage = start()
    pages = {"a.xhtml": "<p>Good morning.</p>", "b.xhtml": "<p>Good evening.</p>"}
    write_epub(tmp_path / "b.epub", pages, [("a.xhtml", "Dawn"), ("b.xhtml", "Dusk")])
    id = add(stage.client, (tmp_path / "b.epub").read_bytes(), "我的书.epub", format="m4b")
    job = reached(stage.client, id, state="done")
    reply = stage.client.get(job["download_url"])
    assert (job["progress"], job["done"], job["count"], job["voices"]) == (
        1,
        2,
        2,
        ["en_US-tiny-low/en_US-tiny-low"],
    )
    assert reply.headers["content-disposition"].endswith("%E6%88%91%E7%9A%84%E4%B9%A6.m4b")
    with av.open(io.BytesIO(reply.content)) as book:
        assert [chapter["metadata"]["title"] for chapter in book.chapters()] == ["Dawn", "Dusk"]
    assert stage.client.get(job["download_url"], headers={"Range": "bytes=4-7"}).content == b"ftyp"
    folder = tmp_path / "data" / "jobs" / id
    assert job["bytes"] == pytest.approx(
        sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()), abs=500
    )
    assert stage.client.delete(f"/api/jobs/{id}").status_code == 200
    assert not folder.exists()
    assert reason(stage.client.get(job["download_url"])) == (404, "job_gone")
    assert reason(stage.client.get("/api/jobs/0")) == (404, "job_gone")


def test_subtitles_become_one_track(start):
    client = start().client
    id = add(client, "1\n00:00:01,000 --> 00:00:09,000\nHello.\n", "film.srt", format="wav")
    audio = client.get(reached(client, id, state="done")["download_url"])
    with av.open(io.BytesIO(audio.content)) as track:
        assert (audio.headers["content-type"], track.duration) == ("audio/wav", 9_000_000)


def test_a_dry_run_shows_the_chapters_and_the_guessed_encoding_and_keeps_nothing(start, tmp_path):
    client = start().client
    found = send(client, CHINESE.encode("gbk"), "书.txt", dry_run="true").json()
    assert (found["kind"], found["encoding"], found["warnings"]) == ("book", "gb18030", [])
    assert [chapter["title"] for chapter in found["chapters"]] == ["第一章 开始", "第二章 结束"]
    assert found["opening"].startswith("第一章 开始 今天")
    as_lines = send(client, CHINESE, "书.txt", dry_run="true", kind="lines", chapters="2、4").json()
    assert (as_lines["encoding"], [each["number"] for each in as_lines["chapters"]]) == ("utf-8", [2, 4])
    table = send(client, "id,text,note\na,,x\nb,Hi,x\n", "t.csv", dry_run="true").json()
    assert (table["chapters"][0]["error"]["reason"], table["chapters"][1]["error"]) == ("row_empty", None)
    assert [warning["values"] for warning in table["warnings"]] == [{"name": "note", "near": "text"}]
    assert not (tmp_path / "data" / "jobs").exists()


@pytest.mark.parametrize(
    ("given", "kept"),
    [("../../up.md", "up.md"), ("..", "_"), ("<b>.md", "_b_.md"), ("长" * 200 + ".md", "长" * 66 + ".md")],
)
def test_a_file_name_is_only_a_name(given, kept):
    with job_outline.received(io.BytesIO(b"Hi"), given) as file:
        assert [path.name for path in file.parent.iterdir()] == [kept]


def test_refusals_name_their_cause_and_leave_no_job(start, monkeypatch):
    client = start(max_job_text=300, jobs_disk_mb=1, max_upload_mb=0.01, max_body_mb=0.001).client
    monkeypatch.setattr(job_outline, "MAX_ROWS", 3)
    assert reason(send(client, b"\xff\xd8\xff\xe0", "a.jpg")) == (400, "file_kind")
    assert reason(send(client, "", "a.txt")) == (400, "file_empty")
    assert reason(send(client, "a,b\n1,2\n", "a.csv")) == (400, "no_text_column")
    assert reason(send(client, CHINESE.encode("gbk"), encoding="utf-8")) == (400, "file_encoding")
    assert reason(send(client, chapters="3")) == (400, "chapters_range")
    assert reason(send(client, "word " * 400)) == (413, "job_too_long")
    assert reason(send(client, "a\nb\nc\nd\n", "a.txt", kind="lines")) == (413, "job_rows")
    assert reason(send(client, "word " * 55, format="wav")) == (507, "job_no_room")
    assert "max_upload_mb" in send(client, "word " * 4000).json()["message"]
    assert [send(client, **{name: "x"}).status_code for name in ("voice", "format", "speed")] == [
        404,
        400,
        400,
    ]
    assert client.post("/api/jobs", data={"file": "text"}).status_code == 400
    monkeypatch.setattr(job_queue, "MAX_JOBS", 0)
    assert reason(send(client)) == (400, "jobs_many")
    assert client.get("/api/jobs").json()["jobs"] == []


def test_a_job_that_outgrows_its_estimate_is_stopped_at_the_limit(start, tmp_path, monkeypatch):
    monkeypatch.setattr(job_queue, "MEASURE_SECONDS", 0)
    monkeypatch.setattr(job_queue, "SAVE_SECONDS", 0)
    stage = start(jobs_disk_mb=1)
    client = stage.client
    reached(client, id := add(client, HELD), done=1)
    (tmp_path / "data" / "jobs" / id / "work" / "more").write_bytes(bytes(1_100_000))
    stage.release.set()
    assert reached(client, id, state="failed")["errors"][0]["reason"] == "jobs_full"


def test_cancelled_then_resumed_speaks_no_finished_chapter_again_and_keeps_its_narrator(
    start, tiny_cosyvoice
):
    stage = start()
    client = stage.client
    first, second = add(client, HELD), add(client, "Later on.", "b.txt")
    assert 0 < reached(client, first, done=1)["progress"] < 1
    assert client.get(f"/api/jobs/{second}").json()["state"] == "queued"
    assert client.post(f"/api/jobs/{first}/cancel").json()["state"] == "cancelled"
    reached(client, second, state="done")
    assert [job["state"] for job in client.get("/api/jobs").json()["jobs"]] == ["done", "cancelled"]
    shutil.copytree(tiny_cosyvoice, stage.synthesizer.settings.models / tiny_cosyvoice.name)
    stage.release.set()
    client.post(f"/api/jobs/{first}/resume").raise_for_status()
    archive = zipped(client, reached(client, first, state="done"))
    assert archive.namelist() == ["01-One.mp3", "02-Two.mp3", "manifest.csv"]
    assert said(stage).count("Good morning.") == 1
    assert {utterance.voice.name for utterance in stage.spoken} == {"en_US-tiny-low"}


def test_a_finished_chapters_warning_keeps_its_code_when_the_job_is_resumed(start):
    stage = start()
    client = stage.client
    id = add(client, HELD.replace("Good morning.", "Good morning. 你好，世界。"))
    before = reached(client, id, done=1)["warnings"]
    client.post(f"/api/jobs/{id}/cancel").raise_for_status()
    wait_until(lambda: not stage.under_way)
    stage.release.set()
    client.post(f"/api/jobs/{id}/resume").raise_for_status()
    assert before and all(warning["reason"] for warning in before)
    assert reached(client, id, state="done")["warnings"] == before


def test_a_caller_goes_before_a_job_and_deleting_stops_it(start, tmp_path):
    stage = start()
    id = add(stage.client, HELD)
    wait_until(stage.holding.is_set)
    assert stage.tts("Me first.")["duration"] > 0
    assert stage.client.get(f"/api/jobs/{id}").json()["state"] == "running"
    stage.client.delete(f"/api/jobs/{id}").raise_for_status()
    wait_until(lambda: not stage.under_way and not (tmp_path / "data" / "jobs" / id).exists())


def test_a_bad_row_fails_the_job_and_the_rest_can_be_downloaded(start):
    client = start().client
    job = reached(client, add(client, "id,text\na,Hello.\nb,\n", "t.csv"), state="failed")
    assert (job["done"], job["failed"]) == (1, 1)
    assert [(error["number"], error["reason"]) for error in job["errors"]] == [(2, "row_empty")]
    assert zipped(client, job).namelist() == ["a.mp3", "manifest.csv"]


def test_the_key_and_origin_guard_all_but_the_download(start):
    stage = start(api_key="k")
    with httpx.Client(
        base_url=stage.url, headers={"X-API-Key": "k"}, timeout=TIMEOUT, trust_env=False
    ) as client:
        job = reached(client, id := add(client), state="done")
        assert client.delete(f"/api/jobs/{id}", headers={"Origin": "http://other.test"}).status_code == 403
    replies = [send(stage.client), stage.client.get("/api/jobs"), stage.client.delete(f"/api/jobs/{id}")]
    assert [reply.status_code for reply in replies] == [401] * 3
    assert stage.client.get(job["download_url"]).status_code == 200


def test_servers_that_share_a_folder_run_a_job_once_and_either_cancels_it(start, monkeypatch):
    monkeypatch.setattr(job_queue, "SAVE_SECONDS", 0)
    one, other = start(), start()
    reached(one.client, id := add(one.client, HELD), done=1)
    other.app.state.service.jobs.wake()
    reached(other.client, id, state="running")
    other.client.post(f"/api/jobs/{id}/cancel").raise_for_status()
    one.release.set()  # it looks at its record after each sentence
    wait_until(lambda: not one.under_way)
    assert (said(other), one.client.get(f"/api/jobs/{id}").json()["state"]) == ([], "cancelled")


def test_stored_records_are_taken_up_or_left_whole(start, tmp_path):
    def store(id, content):
        (folder := tmp_path / "data" / "jobs" / (id * 32) / "source").mkdir(parents=True)
        (folder / "book.md").write_text(BOOK)
        (record := folder.with_name("job.json")).write_text(content)
        return record

    running = {"name": "book.md", "state": "running", "order": {"format": "wav"}, "count": 2}
    store("a", json.dumps({"format": 1, "job": running}))
    store("b", json.dumps({"format": 1, "job": running | {"crashes": job_queue.MAX_CRASHES}}))
    newer, _ = store("c", '{"format": 3}'), store("d", '{"form')
    stage = start()
    stage.app.state.service.jobs.wake()
    reached(stage.client, "a" * 32, state="done")
    reached(stage.client, "b" * 32, state="failed")
    jobs = stage.client.get("/api/jobs").json()["jobs"]
    causes = {job["id"][0]: job["errors"][0]["reason"] for job in jobs if job["errors"]}
    assert causes == {"b": "job_crashed", "c": "job_newer", "d": "job_damaged"}
    assert reason(stage.client.post(f"/api/jobs/{'c' * 32}/resume")) == (503, "job_newer")
    assert newer.read_text() == '{"format": 3}'
    assert stage.client.delete(f"/api/jobs/{'d' * 32}").status_code == 200


@pytest.mark.slow
def test_a_job_outlives_a_stop_and_a_kill(tiny_piper, models_with, tmp_path):
    models, data, rows = models_with(tiny_piper), tmp_path / "data", 80
    text, id, made = "".join(f"This is line {number}.\n" for number in range(rows)), None, []
    for end in ("terminate", "kill"):
        with running_server(models, data) as server:
            id = id or add(server.client, text, "lines.txt", format="wav")
            work = data / "jobs" / id / "work"
            wait_until(lambda work=work, made=made: len(list(work.glob("0*.wav"))) > len(made) + 3)
            getattr(server.process, end)()
            server.process.wait()
        state = json.loads(work.with_name("job.json").read_text())["job"]["state"]
        assert state == {"terminate": "queued", "kill": "running"}[end]
        made = list(work.glob("0*.wav"))
    with running_server(models, data) as server:
        assert len(zipped(server.client, reached(server.client, id, state="done")).namelist()) == rows + 1
        assert server.log().count("done voice=") == rows - len(made)
        assert "line" not in server.log()
