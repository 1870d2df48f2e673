"""Text in, audio out. The names here are the whole public Python interface."""

from .errors import SpeechError
from .speech import Chunk, Speech
from .synthesizer import Synthesizer

__all__ = ["Chunk", "Speech", "SpeechError", "Synthesizer"]
