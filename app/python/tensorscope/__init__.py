"""Tensorscope finds where two runs of a model differ, and where one run turns NaN."""

from importlib import import_module
from typing import Any

# These may need PyTorch, so they are imported when they are used.
_LAZY = {
    "capture": "_recording",
    "capture_onnx": "_recording",
    "record": "_recording",
    "replay": "_recording.replay",
    "compare_models": "_models",
    "watch": "_watching",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LAZY[name]}", __name__), name)
