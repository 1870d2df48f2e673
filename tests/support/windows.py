"""A server's life, driven from outside: `python -m support.windows SCRATCH COMMAND...`, for tests/wine.sh."""

import io
import os
import re
import subprocess
import sys
import threading
from pathlib import Path

import av
import httpx
import soundfile

from support import cloning, miniature
from support.documents import write_pdf
from support.hub import running_hub
from support.kokoro import real_kokoro
from support.server import wait_until

PIPER = "en_US-tiny-low"


def main(scratch, command):
    scratch.mkdir()
    os.chdir(scratch)
    models, log = Path("models"), []
    folders = ["--models", "models", "--data", "data"]

    def run(*words):
        done = subprocess.run([*command, *map(str, words), *folders], input=b"", capture_output=True)
        assert done.returncode == 0, done.stderr.decode(errors="replace")

    print("== Export the miniature")
    run("export", os.path.relpath(miniature.CHECKPOINT), "-o", "models/miniature", "--offline")
    cloning.install_graphs(models)
    (models / "kokoro").symlink_to(real_kokoro())
    with running_hub() as hub:
        hub.publish_piper(PIPER, scratch)
        serve = [*command, "serve", "--port", "0", *folders]
        pipes = dict(
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )  # Wine takes no file
        server = subprocess.Popen(
            serve,
            env=os.environ | hub.env | {"HF_HUB_ETAG_TIMEOUT": "30"},
            text=True,
            errors="replace",
            **pipes,
        )
        threading.Thread(target=log.extend, args=[server.stdout], daemon=True).start()
        try:
            url = wait_until(lambda: re.search(r"is at (http://\S+)", "".join(log)))[1]
            with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
                live(client, models)
        finally:
            server.terminate()
            print("".join(log)[-3000:])
    print("== Passed")


def live(client, models):
    def ok(reply):
        assert reply.is_success, reply.text
        return reply

    def speak(voice, text=miniature.SENTENCES[0]):
        samples, rate = soundfile.read(
            io.BytesIO(ok(client.get("/api/tts/file", params={"text": text, "voice": voice})).content)
        )
        assert len(samples) > rate / 2 and samples.std() > 0.005, voice

    def ended(path, pick):
        task = wait_until(
            lambda: (task := pick(client.get(path).json()))["state"] not in ("queued", "running") and task
        )
        assert task["state"] == "done", task
        return task

    print("== Install from a hub, and speak")
    ok(client.post("/api/models", json={"name": PIPER}))
    ended("/api/models", lambda reply: next(job for job in reply["jobs"] if job["name"] == PIPER))
    for voice in (PIPER, miniature.VOICE):
        speak(voice)
    speak("zf_xiaoxiao", "你好，现在是7:30。")

    print("== Clone, and replace the clone")
    for pitch in (140, 200):
        clip = {"clip": cloning.wav(cloning.hum(pitch=pitch))}
        ok(client.post("/api/voices", data={"name": "小艾", "replace": "true"}, files=clip))
        speak("小艾")

    print("== A PDF as an M4B, and a correction")
    book = write_pdf(
        Path("b.pdf"), [[(72, 740, f"Chapter {n}"), (72, 700, "It rained." * n)] for n in (1, 2)]
    )
    job = ok(
        client.post(
            "/api/jobs", data={"format": "m4b", "voice": PIPER}, files={"file": ("书.pdf", book.read_bytes())}
        )
    )
    ended(path := f"/api/jobs/{job.json()['id']}", dict)
    ok(client.post(f"{path}/sentences/1/2", json={"text": "It snowed."}))
    ok(client.post(f"{path}/update"))
    with av.open(io.BytesIO(client.get(ended(path, dict)["download_url"]).content)) as made:
        assert len(made.chapters()) == 2

    print("== Remove loaded models")
    for name in ("miniature", PIPER):
        ok(client.delete(f"/api/models/{name}"))
    left = sorted(path.name for path in models.iterdir() if "miniature" in path.name or PIPER in path.name)
    assert left == [], left


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
