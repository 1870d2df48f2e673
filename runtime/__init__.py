"""Text in, audio out. The names here are the whole public Python interface."""

import os

from .errors import SpeechError
from .speech import Chunk, Speech
from .synthesizer import Synthesizer
from .text import FLUSH

# Else onnxruntime writes a device id and tries to send it. It reads this on import, which is always later.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["FLUSH", "Chunk", "Speech", "SpeechError", "Synthesizer"]
