"""Lends arrays, and containers of them, to the core as a dump. Where it can, it copies nothing."""

import contextlib
import dataclasses
import types
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._dumps import Tensor
from ._recording.dense import strided
from ._recording.lazy import is_tensor, torch

_HOST_DEVICES = (1, 3)  # DLPack's kDLCPU and kDLCUDAHost
_CUDA_DEVICE = 2
# Given this stream, an array's library makes it wait for the array's own. The core waits for it before it reads.
_LEGACY_STREAM = 1
_PLAIN = bool | int | float | complex | str | np.number | np.bool_
_CODE = type | types.ModuleType | types.FunctionType | types.MethodType
_MODULE_STATE = ("_parameters", "_buffers", "_modules")


class Loan:
    """One side of a comparison that is in memory. It is named as its pickle would be."""

    def __init__(self, side: str, value: Any, takes_numbers: bool) -> None:
        """Numbers and lists of them count as arrays with `takes_numbers`, or if there is no other array."""
        self._label = f"<{side}>"
        self._tensors: list[tuple[str | None, _core.Tensor]] = []
        self._states: list[tuple[str, torch.Tensor, tuple[int, ...]]] = []
        for attempt in (takes_numbers, True):
            self._takes_numbers = attempt
            self._plain: list[tuple[tuple[str, ...], Any]] = []
            self._walk((), value, set())
            if self._tensors:
                break
        if not self._tensors:
            raise _core.Error(f"{self._label}: no tensors were found in this {type(value).__name__}")
        self.dump = _core.dump_in_memory(self._label, self._tensors, [self._plain_entry(*each) for each in self._plain])

    def check_unchanged(self) -> None:
        """PyTorch can free the memory under a tensor, so this must come before each later reading."""
        for place, tensor, state in self._states:
            if _state_of(tensor) != state:
                raise _core.Error(f"{place}: it has changed since it was compared; compare it again")

    def _walk(self, parts: tuple[str, ...], value: Any, around: set[int]) -> None:
        if isinstance(value, np.ndarray) and value.dtype.kind in "OSU":
            value = value.tolist()
        if self._takes_numbers and (numbers := _array_of_numbers(value)) is not None:
            self._add(parts, numbers)
        elif isinstance(value, _PLAIN) or (_is_sequence(value) and all(isinstance(item, _PLAIN) for item in value)):
            self._plain.append((parts, value))
        elif _is_array(value):
            self._add(parts, value)
        elif id(value) not in around:
            for key, item in _members_of(value):
                self._walk(parts if key is None else (*parts, _key_text(key)), item, around | {id(value)})

    def _add(self, parts: tuple[str, ...], array: Any) -> None:
        name = ".".join(parts) if parts else None
        place = self._label if name is None else f"{self._label}: tensor {name!r}"
        if is_tensor(array):
            lent, borrowed = _borrow_torch(place, _dense(place, array))
            self._states.append((place, lent, _state_of(lent)))
        else:
            borrowed = _borrow(place, array)
        self._tensors.append((name, borrowed))

    def _plain_entry(self, parts: tuple[str, ...], value: Any) -> tuple[str, list[Any], bool]:
        def item_of(item: Any) -> Any:
            if isinstance(item, complex | np.number | np.bool_):
                return _borrow(self._label, np.asarray(item))
            return str(item) if isinstance(item, int) and not -(2**63) <= item < 2**63 else item

        is_list = not isinstance(value, _PLAIN)
        return ".".join(parts), [item_of(item) for item in (value if is_list else [value])], is_list


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes | bytearray | memoryview)


def _shape_of_numbers(value: Any, depth: int = 0) -> tuple[int, ...] | None:
    if not _is_sequence(value) or depth > 32:
        return () if isinstance(value, _PLAIN) and not isinstance(value, str) else None
    shapes = {_shape_of_numbers(item, depth + 1) for item in value}
    inner = shapes.pop() if len(shapes) == 1 else None
    return None if inner is None else (len(value), *inner)


def _array_of_numbers(value: Any) -> Any:
    """Floats that f32 holds exactly are taken to have come from it, as by `loss.item()`."""
    if _shape_of_numbers(value) is None or (array := np.asarray(value)).dtype.hasobject:
        return None
    with np.errstate(over="ignore"):
        is_single = array.dtype == np.float64 and np.array_equal(array, array.astype(np.float32), equal_nan=True)
    return array.astype(np.float32) if is_single else array


def _is_array(value: Any) -> bool:
    is_container = isinstance(value, Mapping | _CODE)
    return not is_container and (hasattr(value, "__dlpack__") or hasattr(value, "__array__"))


def _members_of(value: Any) -> Iterable[tuple[Any, Any]]:
    """A member whose key is None adds nothing to the names."""
    if isinstance(value, Mapping):
        return ((_key_text(key), item) for key, item in value.items())
    if _is_sequence(value):
        return enumerate(value)
    if isinstance(value, _CODE):
        return ()
    if dataclasses.is_dataclass(value):
        return ((field.name, getattr(value, field.name)) for field in dataclasses.fields(value))
    if isinstance(value, Iterable) and iter(value) is value:
        raise TypeError(f"a {type(value).__name__} would be used up: give a list or a dict of it")
    return ((None if key in _MODULE_STATE else key, item) for key, item in getattr(value, "__dict__", {}).items())


def _key_text(key: Any) -> str:
    return ".".join(map(_key_text, key)) if isinstance(key, tuple) else str(key)


def _dense(place: str, tensor: Any) -> Any:
    """The tensor itself, without its gradient, unless it is of a kind whose values are not plain memory."""
    try:
        tensor = strided(tensor)
    except TypeError as error:
        raise _core.Error(f"{place}: {error}") from None
    if tensor.is_quantized or type(tensor).__module__.startswith("torchao."):
        tensor = tensor.dequantize()
    if tensor.is_meta or type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__:
        kind = "meta tensor" if tensor.is_meta else type(tensor).__name__
        raise _core.Error(f"{place}: it is a {kind}, which has no values of its own")
    tensor = tensor.resolve_conj().resolve_neg()
    last = tensor.storage_offset() + sum((n - 1) * step for n, step in zip(tensor.shape, tensor.stride(), strict=True))
    if tensor.numel() and last * tensor.element_size() >= tensor.untyped_storage().nbytes():
        raise _core.Error(f"{place}: its storage has been freed")
    return tensor


def _state_of(tensor: Any) -> tuple[int, ...]:
    return tensor.data_ptr(), tensor.untyped_storage().nbytes(), 0 if tensor.is_inference() else tensor._version


def _borrow_torch(place: str, tensor: Any) -> tuple[Any, _core.Tensor]:
    """Also gives the tensor whose memory is borrowed."""

    def bits_of(dense: Any) -> Any:
        # Only the newest versions hand fp8 over. Tensor.numpy() would forbid the storage to be resized ever after.
        return dense.view(torch.uint8) if dense.element_size() == 1 else dense

    dtype = str(tensor.dtype).removeprefix("torch.")
    if tensor.is_cuda and torch.version.hip is None:
        with torch.cuda.device(tensor.device):
            tensor = tensor.contiguous()
            borrowed = _core.borrow_on_gpu(place, bits_of(tensor).__dlpack__(stream=_LEGACY_STREAM), dtype)
        if borrowed is not None:
            return tensor, borrowed
    tensor = tensor.cpu()
    return tensor, _core.borrow(place, bits_of(tensor).__dlpack__(), dtype)


def _borrow(place: str, array: Any) -> _core.Tensor:
    if isinstance(array, Tensor):
        return array._stored
    if isinstance(array, np.ma.MaskedArray):
        return _borrow(place, array.data).masked(_borrow(place, np.ma.getmaskarray(array)))
    if isinstance(array, np.ndarray):
        return _borrow_numpy(place, np.asarray(array))
    device = None
    with contextlib.suppress(AttributeError, BufferError):  # JAX names none for a TPU, or if it has used several
        device = array.__dlpack_device__()[0]
    if device == _CUDA_DEVICE and (borrowed := _core.borrow_on_gpu(place, array.__dlpack__(stream=_LEGACY_STREAM))):
        return borrowed
    if device is None or hasattr(array, "sharding"):  # NumPy gets all of it, without a copy if that is on the host
        return _borrow_numpy(place, np.asarray(array))
    if device in _HOST_DEVICES:
        return _core.borrow(place, array.__dlpack__())
    return _core.borrow(place, array.__dlpack__(dl_device=(_HOST_DEVICES[0], 0), copy=True))


def _borrow_numpy(place: str, array: Any) -> _core.Tensor:
    """As bits, since NumPy does not hand over the types of ml_dtypes."""
    size = array.itemsize
    if size not in (1, 2, 4, 8, 16) or array.dtype.hasobject:
        raise _core.Error(f"{place}: the dtype {array.dtype} is not supported")
    if not array.dtype.isnative or any(stride % size for stride in array.strides):  # as a structured array's field may
        array = array.astype(array.dtype.newbyteorder("="))
    bits = array.view(np.complex128 if size == 16 else f"u{size}")
    return _core.borrow(place, bits, array.dtype.name)
