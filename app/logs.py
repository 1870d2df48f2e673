"""A server's log: each line with its time and level, and none with a caller's words."""

import logging
import re
import traceback
from typing import Any

from ..runtime.messages import Message

# From the first quotation mark or tag to the last, for the words between may have marks of their own.
QUOTATION = re.compile(r"""['"‘“「<].*['"’”」>]""", re.DOTALL)


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("cosyvoice_lite").setLevel(logging.INFO)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes what callers send


def redacted(message: Message) -> str:
    """A warning or an error in English, without what it quotes."""
    return QUOTATION.sub("“…”", message.text("en"))


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """A library's exception may quote the text that it failed on."""
        parts = traceback.format_exception(*ei)
        return "".join(
            part if part.startswith("  File ") else QUOTATION.sub("“…”", part) for part in parts
        ).rstrip()
