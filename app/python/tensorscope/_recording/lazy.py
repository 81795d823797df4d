"""PyTorch, imported when it is first used, so that those who record NumPy or JAX need not have it."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import TypeGuard

    import torch as torch
else:

    class _LazyTorch:
        def __getattr__(self, name: str) -> Any:
            return getattr(sys.modules.get("torch") or import_module("torch"), name)

    torch = _LazyTorch()


def is_instance(value: Any, module: str, class_name: str) -> bool:
    """Imports nothing: there is no instance of a class whose module nobody has imported."""
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def is_tensor(value: Any) -> TypeGuard[torch.Tensor]:
    return is_instance(value, "torch", "Tensor")
