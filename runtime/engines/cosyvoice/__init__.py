"""CosyVoice-300M: language model, flow and vocoder."""

from .engine import CosyVoice as create

__all__ = ["create"]
