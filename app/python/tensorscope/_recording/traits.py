"""What a dump notes of its model: `replay` rounds as the model does, and the window names its heads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .lazy import torch
from .naming import joined, weights_of


def traits_of(model: torch.nn.Module, renamed: Mapping[str, str] | None = None) -> dict[str, Any]:
    weights = {}
    for name, tensor in weights_of(model).items():
        path, _, own = name.rpartition(".")
        weights[joined((renamed or {}).get(path, path), own)] = str(tensor.dtype)
    return {"weight_dtypes": weights, "autocast": _autocast_dtype(), "head_size": _head_size(model)}


def _autocast_dtype() -> str | None:
    if hasattr(torch, "get_autocast_dtype"):
        devices = [device for device in ("cuda", "xpu", "mps", "cpu") if torch.is_autocast_enabled(device)]
        return str(torch.get_autocast_dtype(devices[0])) if devices else None
    if torch.is_autocast_enabled():  # before PyTorch 2.4
        return str(torch.get_autocast_gpu_dtype())
    return str(torch.get_autocast_cpu_dtype()) if torch.is_autocast_cpu_enabled() else None


def _head_size(model: torch.nn.Module) -> int | None:
    """The channels of an attention head, if all the modules that tell theirs agree."""
    names = ("head_dim", "head_size", "attention_head_size", "key_value_proj_dim")
    sizes = {size for module in model.modules() for name in names if isinstance(size := vars(module).get(name), int)}
    return sizes.pop() if len(sizes) == 1 else None


def leading_weight(model: torch.nn.Module) -> torch.Tensor | None:
    """The one whose dtype and device are the model's. A narrow model may keep its norms in f32, or matrices in fp8."""
    weights = [tensor for tensor in weights_of(model).values() if tensor.element_size() > 1]
    return next((tensor for tensor in weights if tensor.ndim > 1), weights[0] if weights else None)
