"""The key, other sites' pages, and the limits on a body."""

import logging
import re

import pytest

from cosyvoice_lite.app.commands.serve import exposure
from cosyvoice_lite.runtime.settings import Settings
from support.stage import head, read_reply, refusal, staged

KEY = "sésame"
ENTRY = {"word": "cat", "reading": "dog"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory, tiny_piper, models_with):
    with staged(models_with(tiny_piper), tmp_path_factory.mktemp("data"), api_key=KEY) as stage:
        yield stage


def test_every_route_but_the_open_few_needs_the_key(locked):
    paths = locked.app.openapi()["paths"] | {"/openapi.json": ["get"], "/unknown": ["get"], "/": ["post"]}
    unguarded = {
        path
        for path, methods in paths.items()
        for method in methods
        if locked.client.request(method, re.sub(r"{\w+}", "x", path)).status_code != 401
    }
    assert {"/metrics", "/inference_sft", "/v1/audio/speech", "/api/voices/{name}"} < set(paths)
    unguessable = {"/static/{name}", "/static/jobs/{id}"}
    assert unguarded == {"/health", "/ready", *unguessable, "/v1/audio/voices", "/v1/audio/models"}


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("Authorization", f"Bearer {KEY}", 200),
        ("Authorization", f"bearer  {KEY}", 200),
        ("X-API-Key", KEY, 200),
        ("Authorization", KEY, 401),
        ("Authorization", f"Basic {KEY}", 401),
        ("Authorization", "Bearer", 401),
        ("X-API-Key", KEY[:-1], 401),
        ("X-API-Key", KEY + "!", 401),
    ],
)
def test_the_forms_of_the_key(locked, name, value, status):
    assert locked.client.get("/api/voices", headers={name: value.encode()}).status_code == status


def test_the_page_and_audio_need_no_key(locked):
    refused = locked.client.post("/api/tts", json={"text": "Hi."})
    assert "needs an API key" in refusal(refused, 401, "unauthorized")
    assert refused.headers["www-authenticate"] == "Bearer"
    headers = {"X-API-Key": KEY.encode(), "Host": "tts.example.com"}
    reply = locked.client.post("/api/tts", json={"text": "Hi."}, headers=headers).json()
    for path in ("/", "/favicon.ico", reply["audio_url"], reply["srt_url"]):
        assert locked.client.get(path).status_code == 200


@pytest.mark.parametrize(
    "path",
    ["/ui/../api/voices", "/static/../metrics", "/ui/__init__.py", "/ui/%2e%2e/app.py", "/ui//etc/passwd"],
)
def test_an_open_folder_leads_nowhere_else(locked, path):
    with locked.connect() as sock:
        sock.sendall(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        refusal(read_reply(sock), 404, "not_found")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://[broken"},
        {"Origin": "http://localhost:3000", "Host": "localhost:8000"},
        {"Origin": "http://localhost:3000", "Host": "localhost"},
        {"Origin": "http://pi.local.evil.example", "Host": "pi.local"},
        {"Referer": "http://evil.example/page"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "evil.example:8000", "Origin": "http://evil.example:8000"},
        {"Host": "evil.example", "X-Forwarded-For": "10.0.0.2", "X-Forwarded-Host": "localhost"},
        {"Host": "backend", "X-Forwarded-Host": "evil.example", "Origin": "http://evil.example"},
        {"Host": "127.0.0.1.evil.example"},
    ],
    ids=str,
)
def test_another_sites_page_is_refused(shared, headers):
    refusal(shared.client.post("/api/lexicon", json=ENTRY, headers=headers), 403, "forbidden")
    refusal(shared.client.post("/inference_sft", data={"tts_text": "Hi."}, headers=headers), 403, "forbidden")
    refusal(shared.client.get("/inference_sft?tts_text=Hi", headers=headers), 403, "forbidden")
    refusal(shared.client.delete("/api/models/en_US-tiny-low", headers=headers), 403, "forbidden")
    assert shared.synthesizer.lexicon.entries() == []
    assert shared.client.get("/health", headers=headers).status_code == 200


def test_what_a_browser_sends_unannounced_does_nothing(shared):
    """Over plain HTTP, an <audio> element's GET may carry no sign of where it came from."""
    assert shared.client.get("/inference_sft?tts_text=Hi&spk_id=female").status_code == 400
    as_a_form_sends_it = {
        "content": '{"word":"cat","reading":"dog="}',
        "headers": {"Content-Type": "text/plain"},
    }
    assert "application/json" in refusal(
        shared.client.post("/api/lexicon", **as_a_form_sends_it), 400, "bad_input"
    )


@pytest.mark.parametrize(
    "headers",
    [
        *({"Host": host, "Origin": f"http://{host}"} for host in (
            "localhost:8000", "192.168.1.9:8000", "[::1]:8000", "raspberrypi", "PI.local.:8000", "tts.lan",
            "nas.home.arpa", "host.docker.internal:8000", "cosyvoice_lite:8000",
        )),
        {"Sec-Fetch-Site": "none"},
        {"Host": "pi.local:8000", "Referer": "http://pi.local:8000/?x=1"},
        {"Host": "backend", "Origin": "https://tts.example.com", "Sec-Fetch-Site": "same-origin"},
        {"Host": "pi.local", "Origin": "http://pi.local:8080", "X-Forwarded-For": "10.0.0.2"},
        {"Host": "backend", "Origin": "http://pi.local:8080", "X-Forwarded-Host": "pi.local:8080"},
    ],
    ids=str,
)  # fmt: skip
def test_our_own_page_works_by_any_local_name_and_through_proxies(shared, headers):
    assert shared.client.post("/api/text", json={"text": "Hi."}, headers=headers).status_code == 200


def test_public_names_work_once_listed(start):
    stage = start(allowed_hosts=("https://TTS.example.com:8443/", "*.ts.net"))

    def status(**headers):
        return stage.client.get("/api/voices", headers=headers).status_code

    assert status(Host="tts.example.com") == status(Host="pi.tail1.ts.net:8000") == 200
    assert status(Host="backend", Origin="http://tts.example.com") == 200
    assert status(Host="example.com") == status(Host="pi.tail1.ts.net", Origin="http://evil.ts.net") == 403


def test_cors_is_off_unless_set(shared, start):
    origin = {"Origin": "https://chat.example"}
    preflight = origin | {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "x-api-key",
    }
    assert "access-control-allow-origin" not in shared.client.options("/api/tts", headers=preflight).headers
    client = start(cors_origins=("https://Chat.example/",), api_key="k").client
    assert client.options("/api/tts", headers=preflight).status_code == 200
    for key, status in (("k", 200), ("wrong", 401)):
        headers = origin | {"X-API-Key": key, "Sec-Fetch-Site": "cross-site"}
        reply = client.post("/api/tts/stream", json={"text": "Hi."}, headers=headers)
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, origin["Origin"])
        assert "X-Voice" in reply.headers["access-control-expose-headers"]
    other = client.get("/api/voices", headers={"Origin": "https://evil.example", "X-API-Key": "k"})
    assert (other.status_code, other.headers.get("access-control-allow-origin")) == (403, None)


@pytest.mark.parametrize(
    ("path", "kind", "length", "setting"),
    [
        ("/api/tts", "application/json", 1_000_001, "max_body_mb"),
        ("/api/tts", "multipart/form-data; boundary=x", 1_000_001, "max_body_mb"),
        ("/api/voices", "multipart/form-data; boundary=x", 20_000_001, "max_upload_mb"),
    ],
)
def test_a_large_body_is_refused_before_any_of_it_is_sent(shared, path, kind, length, setting):
    with shared.connect() as sock:
        sock.sendall(head(path, f"Content-Type: {kind}", f"Content-Length: {length}"))
        assert setting in refusal(read_reply(sock), 413, "too_large")


@pytest.mark.parametrize("path", ["/api/tts", "/inference_sft"])
def test_a_chunked_body_is_refused_before_it_ends(start, path):
    with start(max_body_mb=0.01).connect() as sock:
        sock.sendall(
            head(path, "Transfer-Encoding: chunked", "Content-Type: application/x-www-form-urlencoded")
        )
        sock.sendall((b"400\r\n" + b"a" * 1024 + b"\r\n") * 10)
        assert "10 KB" in refusal(read_reply(sock), 413, "too_large")


def test_a_client_that_sends_all_of_a_large_body_still_hears_why(shared):
    refusal(shared.client.post("/api/tts", content=b" " * 8_000_000), 413, "too_large")
    assert shared.client.get("/health").status_code == 200


def test_a_clip_may_be_larger_than_other_bodies(shared):
    reply = shared.client.post("/api/voices", data={"name": "me"}, files={"clip": b"\0" * 2_000_000})
    assert 400 <= reply.status_code < 413


@pytest.mark.parametrize("path", ["/", "/health", "/api/voices", "/unknown"])
def test_every_reply_has_the_safety_headers(locked, path):
    headers = locked.client.get(path).headers
    assert "default-src 'self'" in headers["content-security-policy"]
    assert "frame-ancestors 'self'" in headers["content-security-policy"]
    assert headers["x-content-type-options"] == "nosniff"


def test_no_page_loads_from_a_cdn(shared):
    assert [shared.client.get(path).status_code for path in ("/docs", "/redoc", "/openapi.json")] == [
        404,
        404,
        200,
    ]


def test_nothing_that_a_caller_writes_reaches_the_log(shared, caplog):
    forged = "x\nFORGED\x1b[2J"
    with caplog.at_level(logging.INFO, "cosyvoice_lite"):
        for field in ("text", "speaker", "language", "format", "instruct", forged):
            shared.client.post("/api/tts", json={"text": "Hi.", field: forged})
        shared.client.get("/x%0AFORGED", headers={"User-Agent": "FORGED"})
    assert "done voice=" in caplog.text
    assert "FORGED" not in caplog.text


def test_listening_beyond_loopback_warns():
    assert exposure(Settings(wyoming=10200), ["127.0.0.1", "::1"]) == []
    assert exposure(Settings(api_key="k"), ["0.0.0.0"]) == []
    assert "without an API key" in exposure(Settings(host="0.0.0.0"), ["0.0.0.0"])[0]
    assert "no authentication" in exposure(Settings(api_key="k", wyoming=10200), ["::"])[0]
