"""What the families share for writing ONNX graphs."""
