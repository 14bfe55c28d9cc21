"""Networks as ONNX files: reading one safely, running it, and writing one from PyTorch."""
