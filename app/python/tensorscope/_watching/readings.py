"""The least and the greatest value of each tensor. They stay on its device until a step's are fetched at once."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import torch

from .._recording.dense import local_values

if TYPE_CHECKING:
    from .passes import Pass

Kind = Literal["input", "output", "gradient", "parameter_gradient"]
Extremes = tuple[torch.Tensor, torch.Tensor]

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)
_PLAIN_DTYPES = (torch.float32, torch.float16, torch.bfloat16, torch.float64)


@dataclass(eq=False)
class Column:
    name: str
    module: str
    kind: Kind
    dtype: torch.dtype
    holds_mask: bool = False  # its -inf was found to be meant, and is left out from then on
    holds_missing: bool = False  # so are all values that are not finite: they come with the batch, and are masked later

    @property
    def is_gradient(self) -> bool:
        return self.kind in ("gradient", "parameter_gradient")


class Reading(NamedTuple):
    column: Column
    during: Pass | None
    low: float
    high: float

    @property
    def is_finite(self) -> bool:
        return math.isfinite(self.low) and math.isfinite(self.high)

    @property
    def may_be_mask(self) -> bool:
        return not self.column.is_gradient and self.low == -math.inf and self.high < math.inf

    def peak(self) -> float:
        """The largest |x|. A mask, of -inf or of the dtype's least value, hides the other negative values."""
        column, low, high = self.column, self.low, self.high
        if column.holds_missing and not self.is_finite:
            return 0.0
        is_floor = not column.is_gradient and low == _least_of(column.dtype)
        if is_floor or (column.holds_mask and low == -math.inf):
            return abs(high) if high != low else 0.0
        return max(-low, high) + 0.0


@cache
def _least_of(dtype: torch.dtype) -> float:
    return torch.finfo(dtype).min


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.").replace("loat", "")


def plain_values(tensor: torch.Tensor) -> torch.Tensor:
    """The values that this rank stores of a floating-point tensor, in a form that can be reduced."""
    tensor = tensor.detach()
    if type(tensor) not in _PLAIN_TYPES:
        tensor = local_values(tensor)
    if tensor.is_nested:
        tensor = tensor.contiguous().values()
    elif tensor.layout != torch.strided:
        tensor = tensor._values() if tensor.is_sparse else tensor.values()
    return tensor if tensor.dtype in _PLAIN_DTYPES else tensor.float()


def extremes_of(tensor: torch.Tensor, column: Column | None = None) -> Extremes | None:
    """Both are NaN if any value is. It does not wait for the device."""
    values = plain_values(tensor)
    count = values.numel()
    if count == 0:
        return None
    if column and column.holds_missing:
        values = values.nan_to_num(0.0, 0.0, 0.0)
    elif column and column.holds_mask:
        values = values.nan_to_num(math.nan, math.inf, 0.0)
    # On a CPU two passes are the faster in f32, and `aminmax` would copy a tensor that is not contiguous.
    if count > 2**14 and values.is_cpu and (values.dtype == torch.float32 or not values.is_contiguous()):
        return values.amin(), values.amax()
    return torch.aminmax(values)


def range_of(tensor: torch.Tensor) -> tuple[float, float]:
    """This waits for the device, and so is only for looking into a finding."""
    extremes = extremes_of(tensor) if tensor.is_floating_point() and not tensor.is_meta else None
    return (float(extremes[0]), float(extremes[1])) if extremes else (0.0, 0.0)


def finite_peak_of(tensor: torch.Tensor) -> float:
    return max(map(abs, range_of(plain_values(tensor).nan_to_num(0.0, 0.0, 0.0))))


def is_finite(tensor: torch.Tensor) -> bool:
    return all(map(math.isfinite, range_of(tensor)))


def fetch(scalars: Sequence[torch.Tensor]) -> list[float]:
    """One transfer from each device."""
    places: dict[torch.device, dict[torch.dtype, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, scalar in enumerate(scalars):
        places[scalar.device][scalar.dtype].append(index)
    numbers = [0.0] * len(scalars)
    with torch._C._DisableAutocast():
        for by_dtype in places.values():
            values = torch.cat([torch.stack([scalars[index] for index in each]) for each in by_dtype.values()])
            indices = (index for each in by_dtype.values() for index in each)
            for index, value in zip(indices, values.tolist(), strict=True):
                numbers[index] = value
    return numbers
