"""A model hub on loopback that answers as Hugging Face and ModelScope do, and misbehaves on request."""

import hashlib
import json
import re
import threading
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

from cosyvoice_lite.app.tasks.installs import Installer
from cosyvoice_lite.app.tasks.runner import Runner

LARGE = (".pt", ".onnx", ".bin")  # kept in git-lfs, so served from another origin
PIPER = "rhasspy/piper-voices"
SFT = "FunAudioLLM/CosyVoice-300M-SFT"


@dataclass
class Seen:
    method: str
    file: str  # OWNER/NAME/PATH
    storage: bool
    headers: dict
    revision: str = ""


@dataclass
class MockHub:
    url: str = ""
    storage_url: str = ""
    files: dict = field(default_factory=dict)  # bytes, by OWNER/NAME/PATH
    seen: list = field(default_factory=list)
    token: str = ""  # that the hub demands
    overloaded: int = 0  # how many of the next requests get a 503
    limited: int = 0  # and how many a 429 that asks for 20 seconds' wait
    revisions: tuple = ()  # those that it has; by default any
    ranges: bool = True
    hashes: bool = True
    faults: dict = field(
        default_factory=dict
    )  # by file: what its next GETs do: a status, cut, stall, corrupt or endless
    stalled: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    @property
    def env(self):
        return {
            "HF_ENDPOINT": self.url,
            "MODELSCOPE_ENDPOINT": self.url,
            "HF_TOKEN": "",
            "HF_HUB_OFFLINE": "",
        }

    def publish(self, prefix, folder):
        self.files |= {f"{prefix}/{path.name}": path.read_bytes() for path in folder.iterdir()}

    def publish_piper(self, name, scratch):
        """A generated voice under this name. Returns its graph's key in `files`."""
        from support.tiny_piper import write_voice

        locale, speaker, quality = name.split("-")
        (folder := scratch / f"published-{name}").mkdir()
        write_voice(folder, name, locale)
        prefix = f"{PIPER}/{locale[:2]}/{locale}/{speaker}/{quality}"
        self.publish(prefix, folder)
        return f"{prefix}/{name}.onnx"

    def downloads(self, suffix=""):
        """The requests that were answered with a file's contents."""
        return [
            seen
            for seen in self.seen
            if seen.method == "GET"
            and seen.file.endswith(suffix)
            and seen.storage == seen.file.endswith(LARGE)
        ]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        with suppress(ConnectionError):
            self.route(self.server.hub, urlsplit(self.path))

    do_HEAD = do_GET

    def route(self, hub, url):
        is_storage = hub.storage_url == f"http://{self.headers['Host']}"  # by Host, so it can be a proxy too
        if hub.overloaded:
            hub.overloaded -= 1
            return self.reply(503)
        if hub.limited:
            hub.limited -= 1
            return self.reply(429, {"Retry-After": 20})
        if url.path.startswith("/moved/"):  # a mirror that sends its callers on
            return self.reply(308, {"Location": hub.url + url.path.removeprefix("/moved")})
        revision = ""
        if url.path.startswith("/api/v1/models/"):
            repo, _, rest = url.path.removeprefix("/api/v1/models/").partition("/repo")
            if rest == "/files":
                return self.listing(hub, repo)
            key = f"{repo}/{parse_qs(url.query)['FilePath'][0]}"
        elif parts := re.fullmatch(r"/(.+?)/resolve/(\w+)/(.+)", unquote(url.path)):
            key, revision = f"{parts[1]}/{parts[3]}", parts[2]
        else:
            key = unquote(url.path[1:])
        hub.seen.append(Seen(self.command, key, is_storage, dict(self.headers), revision))
        if hub.token and not is_storage and self.headers["Authorization"] != f"Bearer {hub.token}":
            return self.reply(401)
        if (data := hub.files.get(key)) is None or (hub.revisions and revision not in ("", *hub.revisions)):
            return self.reply(404)
        if is_storage:
            return self.contents(hub, key, data, {"ETag": f'"{"0" * 64}"'})
        if key.endswith(LARGE):
            linked = {"X-Linked-Etag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Linked-Size": len(data)}
            return self.reply(302, {"Location": f"{hub.storage_url}/{quote(key)}", **linked})
        blob = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
        return self.contents(hub, key, data, {"ETag": f'W/"{blob}"'} if hub.hashes else {})

    def listing(self, hub, repo):
        files = [
            {"Path": key[len(repo) + 1 :], "Size": len(data), "Sha256": hashlib.sha256(data).hexdigest()}
            for key, data in hub.files.items()
            if key.startswith(repo + "/")
        ]
        self.reply(200 if files else 404, {}, json.dumps({"Code": 200, "Data": {"Files": files}}).encode())

    def contents(self, hub, key, data, headers):
        faults = hub.faults.get(key) if self.command == "GET" else None
        fault = faults.pop(0) if faults else None
        if isinstance(fault, int):
            return self.reply(fault)
        if fault == "corrupt":
            data = data[:-1] + bytes([data[-1] ^ 1])
        if fault == "endless":
            data *= 3
        status = 200
        if hub.ranges and (wanted := self.headers["Range"]):
            start = int(wanted.removeprefix("bytes=").rstrip("-"))
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
            status, data = 206, data[start:]
        self.reply(status, headers, data, sent=len(data) // 2 if fault in ("cut", "stall") else None)
        if fault == "stall":
            hub.stalled.set()
            hub.released.wait(300)
        return None

    def reply(self, status, headers=(), body=b"", sent=None):
        self.send_response(status)
        for name, value in {**dict(headers), "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:sent])


@contextmanager
def running_hub():
    hub = MockHub()
    servers = [ThreadingHTTPServer(("127.0.0.1", 0), Handler) for _ in range(2)]
    hub.url, hub.storage_url = (f"http://127.0.0.1:{server.server_port}" for server in servers)
    for server in servers:
        server.hub = hub
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield hub
    finally:
        hub.released.set()
        for server in servers:
            server.shutdown()
            server.server_close()


@contextmanager
def installing(settings):
    """A server's installer."""
    with closing(Runner()) as runner:
        yield Installer(settings, runner)
