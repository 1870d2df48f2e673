"""The official CosyVoice server's gRPC call."""
