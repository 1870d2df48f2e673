"""What an install says of its progress and its failures: English text, with a code and values for a page."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ...runtime.errors import Unavailable
from .progress import megabytes

WORDINGS = {
    "queued": "",
    "starting": "Starting",
    "waiting": "Waiting for another install of {name}",
    "asking": "Asking {host} for {repo}",
    "downloading": "Downloading {repo}",
    "saving": "Saving {name}",
    "installed": "Installed.",
    "offline": "{repo} would have to be downloaded, and {setting} forbids that.",
    "unreachable": "Cannot download {repo} from {host}: {cause}.",
    "refused": "{host} refused {repo} (HTTP {status}). It may be private, gated, misspelt or blocked here.",
    "hub_busy": "{host} cannot serve {repo} now (HTTP {status}). Try again later.",
    "not_offered": "{host} does not offer {files} in {repo}.",
    "not_published": "{host} offers another {file} of {repo} than the one whose hash this release knows.",
    "corrupt": "{file} of {repo} arrived damaged twice from {host}: its size or hash is wrong."
    " A proxy or mirror may be altering it.",
    "network_settings": "{variable} cannot be used: {cause}.",
    "low_disk": "The disk is too full: {name} needs {needed_bytes} in {folder}, where {free_bytes} is free."
    " Free some space, or choose another folder with --models.",
    "low_memory": "{name} needs about {needed_bytes} of memory to speak, and this machine has {total_bytes}.",
    "unwritable": "Cannot write to {folder} ({cause}). Choose another folder with --models.",
    "export_needs_x86": "{name} is installed unasked only on x86-64.",
    "export_needs_memory": "Exporting needs {needed_bytes} of memory, and {free_bytes} is free.",
    "export_needs_disk": "Exporting needs {needed_bytes} of disk, and {free_bytes} is free in {folder}.",
    "out_of_memory": "The install was stopped, most likely for want of memory.",
    "crashed": "The install ended with status {status}.",
    "stopped": "The server stopped.",
}


class Message(str):
    """Text, so that it can be a `Progress`'s step or an error's message."""

    code: str
    values: Mapping[str, str | int]

    def then(self, remedy: str) -> "Message":
        return coded(f"{self} {remedy}", self.code, self.values)


def message(code: str, **values: str | int) -> Message:
    shown = {key: megabytes(int(value)) if key.endswith("_bytes") else value for key, value in values.items()}
    return coded(WORDINGS[code].format_map(shown), code, values)


def coded(text: str, code: str, values: Mapping[str, str | int] | None = None) -> Message:
    """`code` is for text that has none yet: a family's steps are "converting"."""
    if isinstance(text, Message):
        return text
    made = Message(text)
    made.code, made.values = code, values or {}
    return made


def message_of(error: BaseException) -> Message:
    """An error that is not in the table has its class's code."""
    first = next(iter(error.args), None)
    return first if isinstance(first, Message) else coded(str(error), getattr(error, "code", "failed"))


@contextmanager
def advising(remedy: str) -> Iterator[None]:
    """Add a remedy to a download's failure."""
    try:
        yield
    except Unavailable as error:
        raise Unavailable(message_of(error).then(remedy)) from error
