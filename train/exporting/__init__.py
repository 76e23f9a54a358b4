"""From a model to an ONNX file, and the check that both play alike."""
