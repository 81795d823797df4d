"""A buffer may turn infinite and spoil no output: a BatchNorm whose variance has overflowed evaluates to its bias."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import torch
from torch.nn import Module
from torch.nn.modules.batchnorm import _NormBase

from .._recording.naming import joined
from .passes import is_small
from .readings import Column, range_of

BUFFERS = Column("buffers", "", "output", torch.float32, holds_mask=True)  # only checked, as the loss is


def _is_checked(buffer: torch.Tensor) -> bool:
    return type(buffer) is torch.Tensor and buffer.is_floating_point() and is_small(buffer) and not buffer.is_sparse


def _is_spoilt(buffer: torch.Tensor | None) -> bool:
    return buffer is not None and _is_checked(buffer) and not range_of(buffer)[1] < math.inf


class Buffers:
    """The small ones. One that is not finite from the start is taken to be meant so, as a running minimum is."""

    def __init__(self, modules: Mapping[str, Module]) -> None:
        self._places = [
            (joined(path, name), module, name)
            for path, module in modules.items()
            for name, buffer in module._buffers.items()
            if isinstance(module, _NormBase) or not _is_spoilt(buffer)
        ]

    def _named(self) -> Iterator[tuple[str, torch.Tensor]]:
        for full_name, module, name in self._places:
            buffer = getattr(module, name, None)
            if buffer is not None and _is_checked(buffer) and not buffer.is_meta:
                yield full_name, buffer

    def joined_by_device(self) -> list[torch.Tensor]:
        parts: dict[torch.device, list[torch.Tensor]] = defaultdict(list)
        for _, buffer in self._named():
            if buffer.element_size() > 1:  # fp8 cannot be joined with other dtypes
                parts[buffer.device].append(buffer.detach().flatten())
        with torch._C._DisableAutocast():
            return [torch.cat(each) for each in parts.values()]

    def first_spoilt(self) -> tuple[str, torch.Tensor] | None:
        return next((each for each in self._named() if _is_spoilt(each[1])), None)
