"""Files of tensors as lazy mappings."""

import math
import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._keywords import Keywords

AnyPath: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
# The indices that are wanted along one axis, rising.
_Wanted: TypeAlias = range | NDArray[np.intp]

_KEYWORDS = Keywords("inspect", {"dequantise", "step", "dtype", "shape"}.__contains__)
# So many elements are read at once where only some of them are wanted.
_PIECE = 1 << 18
# A gap of so many elements costs more to read than to step over.
_WIDE_GAP = 1 << 13


class Tensor:
    """A tensor in a file. Indexing reads only that part, and `numpy.asarray` all. Types that NumPy lacks become f32."""

    def __init__(self, stored: _core.Tensor) -> None:
        self._stored = stored
        self.shape: tuple[int, ...] = tuple(stored.shape)
        self.dtype: str = stored.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"<tensorscope.Tensor {self.dtype} {list(self.shape)}>"

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of a tensor without dimensions")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the values are in a file, so they cannot be had without a copy")
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: Any) -> Any:
        np.broadcast_to(False, self.shape)[key]  # NumPy says what is wrong with a key
        wanted, inner_key = _narrowed(key if isinstance(key, tuple) else (key,), self.shape)
        values = np.empty([len(indices) for indices in wanted], self._stored.numpy_dtype)
        if values.size:
            self._gather(wanted, values)
        return values[inner_key]

    def _gather(self, wanted: list[_Wanted], out: NDArray[Any]) -> None:
        """Reads the box around the indices if it is small or all of it is wanted, and else halves it."""
        start = [int(indices[0]) for indices in wanted]
        extent = [int(indices[-1] - indices[0]) + 1 for indices in wanted]
        if math.prod(extent) == out.size and out.flags.c_contiguous:
            self._stored.read_into(start, out)
        elif math.prod(extent) <= _PIECE:
            box = np.empty(extent, out.dtype)
            self._stored.read_into(start, box)
            for axis, indices in enumerate(wanted):
                picked = slice(None, None, indices.step) if isinstance(indices, range) else indices - start[axis]
                box = box[(slice(None),) * axis + (picked,)]
            out[...] = box
        else:
            axes = [axis for axis, indices in enumerate(wanted) if len(indices) > 1]
            gaps = {axis: (extent[axis] / len(wanted[axis]) - 1) * math.prod(self.shape[axis + 1 :]) for axis in axes}
            axis = next((axis for axis in axes if gaps[axis] > _WIDE_GAP), axes[0])
            middle = len(wanted[axis]) // 2
            for half in (slice(middle), slice(middle, None)):
                part = [*wanted[:axis], wanted[axis][half], *wanted[axis + 1 :]]
                self._gather(part, out[(slice(None),) * axis + (half,)])


def _narrowed(key: tuple[Any, ...], shape: tuple[int, ...]) -> tuple[list[_Wanted], tuple[Any, ...]]:
    """The indices that a valid key needs of each axis, and the key that does the same with just those."""
    parts: list[Any] = []
    for part in key:
        index: Any = part if part is None or part is ... or isinstance(part, slice) else np.asarray(part)
        is_mask = isinstance(index, np.ndarray) and index.dtype == bool
        parts += (index.nonzero() if index.ndim else [bool(index)]) if is_mask else [index]
    wanted: list[_Wanted] = [range(extent) for extent in shape]
    axis = 0
    for place, part in enumerate(parts):
        if part is ...:
            axis = len(shape) - sum(isinstance(later, slice | np.ndarray) for later in parts[place:])
        elif isinstance(part, slice):
            indices = range(shape[axis])[part]
            parts[place] = slice(None, None, 1 if indices.step > 0 else -1)
            wanted[axis] = indices[parts[place]]
            axis += 1
        elif isinstance(part, np.ndarray):
            wanted[axis], places = np.unique(part.astype(np.intp) % max(shape[axis], 1), return_inverse=True)
            parts[place] = places.reshape(part.shape)
            axis += 1
    return wanted, tuple(parts)


class Dump(Mapping[str, Tensor]):
    """The tensors of a file or folder, by name and in its order.

    Where a dump has several steps or ranks, each name says which it is of, as in "lm_head, step 2, rank 0".
    """

    def __init__(self, path: AnyPath, words: list[bytes]) -> None:
        self.path = os.fsdecode(path)
        self._has_options = bool(words)
        listed, self.warnings = _core.list_dump([*words, b"--", os.fsencode(path)])
        has_steps, has_ranks = (len({entry[field] for entry in listed}) > 1 for field in (1, 2))
        self._tensors = {
            name + f", step {step}" * has_steps + f", rank {rank}" * has_ranks: tensor
            for name, step, rank, tensor in listed
        }

    def __getitem__(self, name: str) -> Tensor:
        tensor = self._tensors[name]
        if isinstance(tensor, str):
            raise _core.Error(tensor)
        return Tensor(tensor)

    def __contains__(self, name: object) -> bool:
        return name in self._tensors

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        names = [repr(name) for name, _ in zip(self, range(5), strict=False)] + ["…"] * (len(self) > 5)
        return f"<tensorscope.Dump {self.path!r} of {len(self):,}: {', '.join(names)}>"


@_KEYWORDS.describe
def open(path: AnyPath, **options: Any) -> Dump:
    """Open a file or folder of tensors, in any format that the command reads. Values are read when they are used."""
    dump = Dump(path, _KEYWORDS.words("open", options))
    warn_of(dump.warnings)
    return dump


def warn_of(problems: list[str]) -> None:
    """One warning, at the line that called the caller, for what the command prints as several."""
    if problems:
        more = [f"… and {len(problems) - 3} more, which `warnings` lists"] * (len(problems) > 3)
        warnings.warn("\n".join(problems[:3] + more), stacklevel=3)
