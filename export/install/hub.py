"""What Hugging Face and ModelScope say of a repository's files: where each is, its size and its hash."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import quote, urlencode

import httpx

from ...runtime.errors import BadInput, Unavailable

MODELSCOPE = "modelscope:"
REPO = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
HASH = re.compile(r"[0-9a-f]{64}|[0-9a-f]{40}")
MAX_REDIRECTS = 10
PAUSES = (1.0, 3.0, 10.0)  # seconds between attempts that bring nothing new


@dataclass(frozen=True)
class RemoteFile:
    path: str
    url: str
    size: int | None
    digest: str  # SHA-256, or git's SHA-1 for a small file; empty if the hub gives neither


class Hub:
    """A repository on Hugging Face, or on the mirror that HF_ENDPOINT names."""

    variable, default_endpoint = "HF_ENDPOINT", "https://huggingface.co"

    def __init__(self, repo: str) -> None:
        self.repo = repo
        self.endpoint = (os.environ.get(self.variable, "").strip() or self.default_endpoint).rstrip("/")
        if "://" not in self.endpoint:
            self.endpoint = "https://" + self.endpoint
        try:
            self.host = httpx.URL(self.endpoint).netloc.decode()
            self.client = httpx.Client(
                headers={
                    "Accept-Encoding": "identity",
                    "User-Agent": "cosyvoice-lite",
                    **self._credentials(),
                },
                timeout=httpx.Timeout(60, connect=15),
                follow_redirects=True,  # httpx drops Authorization when it is sent to another origin
            )
        except (httpx.InvalidURL, ValueError, ImportError) as error:
            raise BadInput(f"{self.variable} or a proxy variable cannot be used: {error}") from error

    def close(self) -> None:
        self.client.close()

    def find(self, paths: Sequence[str]) -> list[RemoteFile]:
        """Those of `paths` that the repository has."""
        with self.reaching():
            return [file for path in paths if (file := self._describe(path))]

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            cause = (
                " It may be private, gated or misspelt, or blocked here." if status in (401, 403, 404) else ""
            )
            raise Unavailable(f"{self.host} refused {self.repo} (HTTP {status}).{cause}") from error
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            cause = str(error).rstrip(".") or type(error).__name__
            raise Unavailable(f"Cannot download {self.repo} from {self.host}: {cause}.") from error

    def _ask(self, request: httpx.Request, *, follow_redirects: bool = False) -> httpx.Response:
        """Try again after a hiccup, but not if there is no connection to be had."""
        for pause in PAUSES[:2]:
            with suppress(httpx.ReadError, httpx.RemoteProtocolError):
                response = self.client.send(request, follow_redirects=follow_redirects)
                if not is_transient(response):
                    return response
            time.sleep(pause)
        return self.client.send(request, follow_redirects=follow_redirects)

    def _credentials(self) -> dict[str, str]:
        token = os.environ.get("HF_TOKEN", "").strip()
        if not re.fullmatch(r"[!-~]*", token):  # else the HTTP library's complaint would quote it
            raise BadInput("HF_TOKEN holds a space or a character that no token has.")
        return {"Authorization": f"Bearer {token}"} if token else {}

    def _describe(self, path: str) -> RemoteFile | None:
        url = f"{self.endpoint}/{self.repo}/resolve/main/{quote(path)}"
        response = self._ask(self.client.build_request("HEAD", url))
        # A large file's hash is on the hub's redirect. The ETag of the storage behind it is something else.
        for _ in range(MAX_REDIRECTS):
            if response.next_request is None or "x-linked-etag" in response.headers:
                break
            response = self._ask(response.next_request)
        if response.status_code == 404:
            return None
        headers = response.headers
        if "x-linked-etag" not in headers or response.is_error:
            response.raise_for_status()
        size = headers.get("x-linked-size", "" if response.is_redirect else headers.get("content-length", ""))
        tag = headers.get("x-linked-etag", headers.get("etag", "")).removeprefix("W/").strip('"')
        return RemoteFile(
            path, url, int(size) if size.isdigit() else None, tag if HASH.fullmatch(tag) else ""
        )


class ModelScope(Hub):
    variable, default_endpoint = "MODELSCOPE_ENDPOINT", "https://modelscope.cn"

    def find(self, paths: Sequence[str]) -> list[RemoteFile]:
        api = f"{self.endpoint}/api/v1/models/{self.repo}/repo"
        with self.reaching():
            request = self.client.build_request("GET", f"{api}/files?Revision=master&Recursive=True")
            response = self._ask(request, follow_redirects=True)
            response.raise_for_status()
        try:
            listed = {file["Path"]: file for file in response.json()["Data"]["Files"]}
            return [
                RemoteFile(
                    path,
                    f"{api}?{urlencode({'Revision': 'master', 'FilePath': path})}",
                    int(listed[path]["Size"]),
                    digest if HASH.fullmatch(digest := listed[path].get("Sha256") or "") else "",
                )
                for path in paths
                if path in listed
            ]
        except (ValueError, KeyError, TypeError) as error:
            raise Unavailable(f"{self.host} gave no list of the files in {self.repo}.") from error

    def _credentials(self) -> dict[str, str]:
        return {}


def is_transient(response: httpx.Response) -> bool:
    """Whether it is a failure that may not happen again."""
    return response.is_server_error or response.status_code == httpx.codes.TOO_MANY_REQUESTS


def is_repo(name: str) -> bool:
    return bool(REPO.fullmatch(name.removeprefix(MODELSCOPE)))


def open_hub(repo: str, *, offline: bool) -> Hub:
    if offline:
        raise Unavailable(f"{repo} would have to be downloaded, and --offline forbids that.")
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise Unavailable(f"{repo} would have to be downloaded, and HF_HUB_OFFLINE forbids that.")
    return ModelScope(repo.removeprefix(MODELSCOPE)) if repo.startswith((MODELSCOPE, "iic/")) else Hub(repo)
