"""What an install says of its progress and its failures: English text, with a code and values for a page."""

from collections.abc import Iterator
from contextlib import contextmanager

from ...runtime.errors import Unavailable
from ...runtime.messages import Message, message_of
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


def message(code: str, **values: str | int) -> Message:
    shown = {key: megabytes(int(value)) if key.endswith("_bytes") else value for key, value in values.items()}
    return Message(WORDINGS[code].format_map(shown), code, **values)


@contextmanager
def advising(remedy: str) -> Iterator[None]:
    """Add a remedy to a download's failure."""
    try:
        yield
    except Unavailable as error:
        raise Unavailable(message_of(error).then(remedy)) from error
