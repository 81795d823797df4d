from .capture import Capture, capture, capture_onnx, record

__all__ = ["Capture", "capture", "capture_onnx", "record"]
