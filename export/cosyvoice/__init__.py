"""CosyVoice-300M checkpoints to ONNX graphs."""
