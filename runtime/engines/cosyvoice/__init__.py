"""CosyVoice-300M: language model, flow and vocoder."""
