"""`serve`, holding the benchmark's sentences to their lengths and printing each request's summary as JSON."""

import json
import os
import resource
import signal
import sys
import threading
from dataclasses import asdict
from typing import Any

from ...runtime.engines import Utterance, cosyvoice
from ...runtime.engines.cosyvoice.engine import CosyVoice
from ...runtime.engines.cosyvoice.prompt import Prompt
from ...runtime.engines.cosyvoice.sampling import Lengths
from ...runtime.scheduling.stream import logger
from ..cli import main
from .sentences import HELD_TOKENS

RUSAGE_UNIT = 1 if sys.platform == "darwin" else 1024


class HeldCosyVoice(CosyVoice):
    def lengths(self, utterance: Utterance, prompt: Prompt) -> Lengths:
        tokens = HELD_TOKENS.get(utterance.segment.text.strip())
        return Lengths(tokens, 0, tokens, tokens) if tokens else super().lengths(utterance, prompt)


def print_summary(record: Any) -> bool:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RUSAGE_UNIT
    print(json.dumps(asdict(record.args[0]) | {"peak_bytes": peak}), flush=True)
    return False


def stop_with_parent() -> None:
    """The pipe closes however the benchmark ends."""
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=stop_with_parent, daemon=True).start()
    vars(cosyvoice)["create"] = HeldCosyVoice
    logger.addFilter(print_summary)
    sys.exit(main(["serve"]))
