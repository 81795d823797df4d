"""Turns whatever holds numbers into a plain tensor or array on the host, to be stored."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from .lazy import is_instance, is_tensor, torch


def is_array(value: Any) -> bool:
    """A tensor of PyTorch that has values, or an array of NumPy, JAX or any library that NumPy can convert."""
    if is_tensor(value):
        return not value.is_meta
    return not isinstance(value, Mapping) and any(hasattr(type(value), way) for way in ("__array__", "__dlpack__"))


def dense_copy(value: Any) -> Any:
    """A TypeError or a RuntimeError says why there is none."""
    return _dense_tensor(value) if is_tensor(value) else _dense_array(value)


def local_values(tensor: torch.Tensor) -> torch.Tensor:
    if hasattr(tensor, "to_local"):  # a DTensor: this rank's shard
        tensor = tensor.to_local()
    if hasattr(tensor, "wait"):  # the result of a collective that may still run
        tensor = tensor.wait()
    return tensor


def strided(tensor: torch.Tensor) -> torch.Tensor:
    """Without its gradient. It is copied only if it is sparse or nested."""
    tensor = local_values(tensor.detach())
    if tensor.is_nested:
        tensor = _padded(tensor.unbind())
    elif tensor.layout != torch.strided:
        if tensor.numel() > 2**28:
            raise TypeError(f"a sparse tensor of shape {list(tensor.shape)} is too large to be made dense")
        tensor = tensor.to_dense()
    return tensor


def _dense_tensor(tensor: torch.Tensor) -> torch.Tensor:
    # A copy holds only these elements, where a view would be saved with all of its storage.
    tensor = strided(tensor).to("cpu", copy=True, memory_format=torch.contiguous_format)
    if type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:  # it holds others, as torchao's do
        return tensor
    tensor.data_ptr()  # raises under vmap and its like, where a tensor has no storage
    return tensor if type(tensor) is torch.Tensor else tensor.as_subclass(torch.Tensor)


def _padded(parts: tuple[torch.Tensor, ...]) -> torch.Tensor:
    extents = [max(each) for each in zip(*(part.shape for part in parts), strict=True)]
    whole = parts[0].new_zeros(len(parts), *extents) if parts else torch.zeros(0)
    for place, part in zip(whole, parts, strict=True):
        place[tuple(map(slice, part.shape))] = part
    return whole


def _dense_array(value: Any) -> Any:
    import numpy as np

    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        if sys.modules.get("torch"):  # it takes the narrow floats and the devices that NumPy does not
            return _dense_tensor(torch.utils.dlpack.from_dlpack(value))
        return np.from_dlpack(value).copy()
    array = np.asarray(value)
    if array.dtype.kind not in "biufc" and not array.dtype.type.__module__.startswith("ml_dtypes"):
        raise TypeError(f"its dtype, {array.dtype}, is no number")
    return value.copy() if is_instance(value, "numpy.ma", "MaskedArray") else np.array(array, order="C")
