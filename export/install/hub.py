"""A repository on Hugging Face or ModelScope, through `huggingface_hub`: its files, and their bytes."""

import io
import os
import re
import ssl
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import BinaryIO, TypeVar
from urllib.parse import urlencode, urlsplit

from huggingface_hub import constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars, hf_raise_for_status  # type: ignore[attr-defined]

from ...runtime.errors import BadInput, SpeechError, Unavailable

MODELSCOPE = "modelscope:"
HASH = re.compile(r"[0-9a-f]{64}|[0-9a-f]{40}")
PAUSES = (1.0, 3.0, 10.0)  # seconds between attempts that bring nothing new
MAX_PAUSE = 600  # whatever Retry-After asks for
T = TypeVar("T")

constants.HF_HUB_DISABLE_TELEMETRY = True
constants.DOWNLOAD_CHUNK_SIZE = 2**16  # else progress moves, and a cut connection loses, 10 MB at a time
disable_progress_bars("huggingface_hub.http_get")


class Unreachable(Unavailable):
    """The hub never answered, not even to refuse."""


@dataclass(frozen=True)
class RemoteFile:
    path: str
    url: str
    size: int | None
    digest: str  # SHA-256, or git's SHA-1 for a small file; empty if the hub gives neither


class Hub:
    """A repository on Hugging Face, or on the mirror that HF_ENDPOINT names."""

    variable, default_endpoint = "HF_ENDPOINT", "https://huggingface.co"
    silence = "unreachable"  # the code of its never answering

    def __init__(self, repo: str) -> None:
        self.repo = repo
        endpoint = (os.environ.get(self.variable, "").strip() or self.default_endpoint).rstrip("/")
        self.endpoint = endpoint if "://" in endpoint else f"https://{endpoint}"
        self.host = self.endpoint.split("/")[2].rpartition("@")[2]
        self._headers = {"Accept-Encoding": "identity", **self._credentials()}
        self._answered = False

    @property
    def is_local(self) -> bool:
        return urlsplit(self.endpoint).hostname in ("localhost", "127.0.0.1", "::1")

    def find(self, paths: Sequence[str], revision: str | None = None) -> list[RemoteFile]:
        """Those of `paths` that the repository has."""
        return [file for path in paths if (file := self._describe(path, revision))]

    def append(self, file: RemoteFile, output: BinaryIO) -> None:
        """Write what `output` lacks of the file."""
        self._retry(
            lambda: http_get(file.url, output, resume_size=output.tell(), headers=self._headers), output.tell
        )

    def _credentials(self) -> dict[str, str]:
        headers = build_hf_headers(library_name="cosyvoice-lite")
        if not re.fullmatch(r"(Bearer [!-~]+)?", headers.get("authorization", "")):  # else errors quote it
            raise _unusable("HF_TOKEN", "it holds a space or a character that no token has")
        return headers

    def _describe(self, path: str, revision: str | None) -> RemoteFile | None:
        def ask() -> RemoteFile | None:
            url = hf_hub_url(self.repo, path, revision=revision, endpoint=self.endpoint)
            try:
                about = get_hf_file_metadata(url, headers=self._headers)
                if not about.etag and about.location != url:  # a mirror may send callers on to another hub
                    about = get_hf_file_metadata(about.location, token=False)
            except OSError as error:
                if _status(error) == 404:
                    return None
                raise
            return RemoteFile(path, url, about.size, _digest(about.etag))

        return self._retry(ask)

    def _retry(self, request: Callable[[], T], received: Callable[[], int] = lambda: 0) -> T:
        """The library retries some failures, and which ones depends on its version. This covers the rest."""
        failures, furthest = 0, received()
        while True:
            try:
                result = request()
            except Exception as error:  # of requests or of httpx, as the version has it
                if isinstance(error, SpeechError) or getattr(error, "errno", None):  # ours, or the disk's
                    raise
                if received() > furthest:
                    failures, furthest = 0, received()
                status = _status(error)
                self._answered |= bool(status)
                is_transient = status in (0, 408, 429) or status >= 500
                if not is_transient or failures >= (len(PAUSES) if self._answered else 1):
                    raise self._failure(error) from error
                time.sleep(max(PAUSES[failures], _retry_after(error)))
                failures += 1
            else:
                self._answered = True
                return result

    def _failure(self, error: Exception) -> Unavailable:
        if status := _status(error):
            code = "refused" if status in (401, 403, 404) else "hub_busy"
            return Unavailable(code, host=self.host, repo=self.repo, status=status)
        cause = str(error).rstrip(".") or type(error).__name__
        kind, code = (Unavailable, "download_failed") if self._answered else (Unreachable, self.silence)
        return kind(code, host=self.host, repo=self.repo, cause=cause)


class ModelScope(Hub):
    variable, default_endpoint = "MODELSCOPE_ENDPOINT", "https://modelscope.cn"
    silence = "download_failed"

    def find(self, paths: Sequence[str], revision: str | None = None) -> list[RemoteFile]:
        """Its history is not Hugging Face's, so a revision means nothing here."""
        api = f"{self.endpoint}/api/v1/models/{self.repo}/repo"

        def ask() -> list[RemoteFile]:
            url = f"{api}/files?Revision=master&Recursive=True"
            response = get_session().get(url, headers=self._headers, timeout=30)
            hf_raise_for_status(response)
            try:
                return [
                    RemoteFile(
                        file["Path"],
                        f"{api}?{urlencode({'Revision': 'master', 'FilePath': file['Path']})}",
                        int(file["Size"]),
                        _digest(file.get("Sha256")),
                    )
                    for file in response.json()["Data"]["Files"]
                    if file["Path"] in paths
                ]
            except (ValueError, KeyError, TypeError) as error:
                cause = "it gave no list of files"
                raise Unavailable("download_failed", host=self.host, repo=self.repo, cause=cause) from error

        return self._retry(ask)

    def _credentials(self) -> dict[str, str]:
        return build_hf_headers(library_name="cosyvoice-lite", token=False)


def open_hub(repo: str, *, offline: bool) -> Hub:
    if offline or os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise Unavailable("offline", repo=repo, setting="--offline" if offline else "HF_HUB_OFFLINE")
    _prepare_client()
    return ModelScope(repo.removeprefix(MODELSCOPE)) if repo.startswith((MODELSCOPE, "iic/")) else Hub(repo)


def read_file(repo: str, path: str, *, offline: bool) -> bytes:
    """One small file, such as an index."""
    hub, output = open_hub(repo, offline=offline), io.BytesIO()
    if not (found := hub.find([path])):
        raise Unavailable("not_offered", host=hub.host, repo=hub.repo, files=path)
    hub.append(found[0], output)
    return output.getvalue()


def _prepare_client() -> None:
    """The library's client is set up by the environment, whose mistakes it does not name."""
    if certificates := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=certificates)
        except OSError as error:
            raise _unusable("SSL_CERT_FILE", f"no certificate can be read from {certificates}") from error
        os.environ.setdefault("REQUESTS_CA_BUNDLE", certificates)  # the name that version 0.x reads
    for name in ("all_proxy", "ALL_PROXY"):
        if os.environ.get(name, "").startswith("socks://"):  # as GNOME spells it
            os.environ[name] = os.environ[name].replace("socks", "socks5h", 1)
    try:
        get_session()
    except Exception as error:
        raise _unusable("A proxy variable", str(error).rstrip(".")) from error


def _unusable(variable: str, cause: str) -> BadInput:
    return BadInput("network_settings", variable=variable, cause=cause)


def _status(error: Exception) -> int:
    """The HTTP status behind an error; 0 if there was no answer."""
    return getattr(getattr(error, "response", None), "status_code", 0)


def _retry_after(error: Exception) -> int:
    asked = getattr(getattr(error, "response", None), "headers", {}).get("Retry-After", "")
    return min(int(asked), MAX_PAUSE) if asked.isdecimal() else 0


def _digest(tag: str | None) -> str:
    return tag if tag and HASH.fullmatch(tag) else ""
