"""Tensorscope finds where two runs of a model differ, and where one run turns NaN."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._asserting import assert_close
from ._comparing import compare
from ._core import Error
from ._core import version as __version__
from ._dumps import Dump, Tensor, open
from ._recording import Capture, capture, capture_onnx, record, replay
from ._result import Result

# These import PyTorch, so they are imported when they are used.
_LAZY = {"compare_models": "._models", "watch": "._watching"}

if TYPE_CHECKING:
    from ._models import compare_models
    from ._watching import watch
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Capture",
    "Dump",
    "Error",
    "Result",
    "Tensor",
    "__version__",
    "assert_close",
    "capture",
    "capture_onnx",
    "compare",
    "compare_models",
    "open",
    "record",
    "replay",
    "watch",
]
