# Replay: a reference runs on a target's own values, so that each row of a comparison shows one module's own error.

from __future__ import annotations

import copy
import os
import shutil
import warnings
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, reduce
from pathlib import Path
from typing import Any

import torch

from .capture import (
    Capture,
    _before_each_call,
    _file_safe,
    _rank,
    _recording_into,
    _start_dump,
    _tensors_in,
    _weights_of,
)

_NARROW_TYPES = {str(dtype): dtype for dtype in (torch.bfloat16, torch.float16)}


class _Target:
    """The dump that is replayed."""

    def __init__(self, folder: Path) -> None:
        paths = folder.glob(f"step=*___rank={_rank()}___dump_index=*___name=*.pt")
        tagged = [(dict(tag.split("=", 1) for tag in path.stem.split("___", 3)), path) for path in paths]
        if not tagged:
            raise FileNotFoundError(f"{folder} holds no dump of rank {_rank()}: `capture` the target there first")
        tagged.sort(key=lambda item: int(item[0]["dump_index"]))
        self.files: dict[tuple[int, str], list[Path]] = defaultdict(list)
        for tags, path in tagged:
            self.files[int(tags["step"]), tags["name"]].append(path)
        # The end of a .pt file holds the checksums of its parts, so it tells this run from another.
        with tagged[-1][1].open("rb") as last:
            last.seek(max(tagged[-1][1].stat().st_size - 1024, 0))
            self.stamp = os.fsencode(tagged[-1][1].name) + b"\n" + last.read()
        meta = _load(tagged[0][1])["meta"]
        dtypes = meta.get("weight_dtypes", {})
        self.autocast = _NARROW_TYPES.get(meta.get("autocast"))
        self._dtypes = {name: _NARROW_TYPES.get(dtype) for name, dtype in dtypes.items()}
        self._usual_dtype = next(iter(Counter(self._dtypes.values()).most_common()), (None, 0))[0]

    def narrow_weights_of(self, model: torch.nn.Module) -> list[tuple[torch.Tensor, torch.dtype]]:
        """Each with the type that the target holds it in. One that the target calls otherwise is like most of its."""
        weights = ((tensor, self._dtypes.get(name, self._usual_dtype)) for name, tensor in _weights_of(model).items())
        return [(tensor, dtype) for tensor, dtype in weights if dtype]


class _Replay(Capture):
    """Records each value that the target has too, and then puts the target's in its stead."""

    def __init__(self, target: _Target, folder: Path, gradients: bool) -> None:
        super().__init__(folder, gradients, None, None, None)
        self._left = {key: deque(paths) for key, paths in target.files.items()}
        self._originals: dict[int, tuple[weakref.ref[torch.Tensor], torch.Tensor]] = {}
        self._has_warned = False

    def replace(self, tensor: torch.Tensor, values: torch.Tensor) -> None:
        """Through `.data`, so that whoever else holds the tensor sees it too: a residual path, or autograd."""
        if id(tensor) not in self._originals:
            forget = partial(self._originals.pop, id(tensor))
            self._originals[id(tensor)] = weakref.ref(tensor, forget), tensor.data
        tensor.data = torch.empty_like(tensor).copy_(values.detach())

    def restore(self) -> None:
        while self._originals:
            reference, values = self._originals.popitem()[1]
            if (tensor := reference()) is not None:
                tensor.data = values

    def _note_precision(self, _model: torch.nn.Module, _args: Any) -> None:
        self._first_meta = {"replayed": True}

    def _exchange(self, step: int, name: str, dims: str | None, tensor: Any, module: str | None = None) -> Any:
        """Records the tensor, and returns the target's values if they can stand in for it."""
        files = self._left.get((step, _file_safe(name)))
        if not files or not self._open or tensor is None:
            return None
        values = _load(files.popleft())["value"]
        if (values.dtype == torch.bool) != (tensor.dtype == torch.bool):  # a boolean mask against an additive one
            return None
        self._write(step, name, dims, tensor, module)
        if values.shape != tensor.shape and not self._has_warned:
            self._has_warned = True
            shapes = f"{list(tensor.shape)} in the reference and {list(values.shape)} in the target"
            warnings.warn(f"{name} is {shapes}: replay needs the same batch and the same layout", stacklevel=2)
        fits = values.is_floating_point() and tensor.is_floating_point() and values.shape == tensor.shape
        return values if fits and not tensor.is_sparse else None

    def _on_value(self, name: str, dims: str | None, tensor: torch.Tensor, module: str | None = None) -> None:
        if (values := self._exchange(self.step, name, dims, tensor, module)) is not None:
            self.replace(tensor, values)

    def _on_gradient(self, step: int, name: str, dims: str | None, gradient: torch.Tensor) -> torch.Tensor | None:
        values = self._exchange(step, name, dims, gradient)
        return None if values is None else torch.empty_like(gradient).copy_(values)

    def _record_gradient(self, name: str, gradient: torch.Tensor) -> None:
        self._exchange(self.step, name, None, gradient)


class _Casting(torch.overrides.TorchFunctionMode):  # type: ignore[misc, unused-ignore]
    """While it is on, `copy.deepcopy` gives floating-point tensors this type, in a cache of keys and values too."""

    def __init__(self, dtype: torch.dtype) -> None:
        super().__init__()
        self._dtype = dtype

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is not torch.Tensor.__deepcopy__:
            return func(*args, **(kwargs or {}))
        tensor = args[0]
        dtype = self._dtype if tensor.is_floating_point() else tensor.dtype
        return tensor.detach().to(dtype, copy=True).requires_grad_(tensor.requires_grad)


def _linear_in_halves(input: Any, weight: Any, bias: Any = None) -> Any:
    """Tensor-parallel ranks and split-K kernels round partial sums, which costs more the more that these cancel."""
    total = reduce(torch.add, map(torch.nn.functional.linear, input.chunk(2, -1), weight.chunk(2, -1)))
    return total if bias is None else total + bias.to(total.dtype)


def _attention_in_steps(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    _dropout: float = 0,
    is_causal: bool = False,
    **options: Any,
) -> Any:
    """Attention that is not fused rounds its scores, which costs more the larger that these are."""
    if options.get("enable_gqa"):
        key, value = (each.repeat_interleave(query.shape[-3] // each.shape[-3], -3) for each in (key, value))
    scores = query @ key.mT * (options.get("scale") or query.shape[-1] ** -0.5)
    if is_causal:
        attn_mask = scores.new_ones(scores.shape[-2:], dtype=torch.bool).tril()
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        scores = scores.masked_fill(~attn_mask, torch.finfo(scores.dtype).min)
    elif attn_mask is not None:
        scores = scores + attn_mask
    return _softmax_as_fused(value.dtype, scores, -1).to(value.dtype) @ value


def _softmax_as_fused(narrow: torch.dtype, input: Any, dim: int, *_: Any, dtype: Any = None, **_more: Any) -> Any:
    """A softmax's gradient sums to 0, which cancels what the keys share. In fused attention it does so only to within
    rounding, as the term that is taken away comes from the rounded output. Here that term is rounded itself.
    """
    weights = input.softmax(dim, dtype=dtype)
    if not weights.requires_grad:
        return weights
    finite = input.nan_to_num().to(weights.dtype)
    weights = weights.detach() * (finite - finite.detach() + 1)
    total = weights.sum(dim, keepdim=True).to(narrow)
    return weights - weights.detach() * (total - total.detach())


class _SoundPort(torch.overrides.TorchFunctionMode):  # type: ignore[misc, unused-ignore]
    """While it is on, products and attention round as often as a sound port may."""

    def __init__(self, narrow: torch.dtype) -> None:
        super().__init__()
        self._kernels: dict[Any, Callable[..., Any]] = {
            torch.nn.functional.linear: _linear_in_halves,
            torch.nn.functional.softmax: partial(_softmax_as_fused, narrow),
            getattr(torch.nn.functional, "scaled_dot_product_attention", None): _attention_in_steps,
        }

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return self._kernels.get(func, func)(*args, **(kwargs or {}))


class _KnownGood(_Replay):
    """Replays a copy of the reference in the target's precision. Its error is what rounding alone costs each module on
    these very values, which no fixed limit knows: a sharp softmax or a sum that cancels costs many times the usual.
    """

    def __init__(self, reference: torch.nn.Module, target: _Target, folder: Path, gradients: bool) -> None:
        super().__init__(target, folder, gradients)
        self._has_warned = True  # the reference's replay says it
        self._autocast = target.autocast
        copies: dict[int, Any] = {id(tensor): tensor for tensor in reference.parameters() if not gradients}
        for tensor, dtype in target.narrow_weights_of(reference):
            values = tensor.detach().to(dtype, copy=True)
            is_parameter = isinstance(tensor, torch.nn.Parameter)
            copies[id(tensor)] = torch.nn.Parameter(values, tensor.requires_grad) if is_parameter else values
        self.model = copy.deepcopy(reference, copies)

    def run(self, step: int, args: Any, keywords: Mapping[str, Any]) -> None:
        self.step, self._step_has_run = step, False
        weight = next(iter(_weights_of(self.model).values()))
        with _Casting(weight.dtype):
            args, keywords = copy.deepcopy((args, keywords))
        casting = torch.autocast(weight.device.type, self._autocast, enabled=self._autocast is not None)
        with _recording_into(self), torch.random.fork_rng([weight.device] if weight.is_cuda else []):
            with casting, _SoundPort(self._autocast or weight.dtype):
                output = self.model(*args, **keywords)
            # The loss is not known here, and need not be: the target's gradient takes the place of each of these zeros.
            ends = [
                tensor
                for suffix, tensor in _tensors_in(output)
                if self._gradients and tensor.requires_grad and self._left.get((step, f"output{suffix}.grad"))
            ]
            if ends:
                torch.autograd.backward(ends, [torch.zeros_like(end) for end in ends])
                self.model.zero_grad(set_to_none=True)

    def _write(self, step: int, name: str, dims: str | None, tensor: Any, module: str | None = None) -> None:
        if not name.endswith(".grad") or tensor.any():
            super()._write(step, name, dims, tensor, module)


def _drops_out(model: torch.nn.Module) -> bool:
    return any(isinstance(each, torch.nn.Dropout) and each.training and each.p > 0 for each in model.modules())


@contextmanager
def _whole_dump(folder: Path) -> Iterator[None]:
    """A replay that fails leaves nothing to be compared, or to stand in the way of the next."""
    _start_dump(folder, _rank(), None)
    try:
        yield
    except BaseException:
        for path in folder.glob(f"step=*___rank={_rank()}___*"):
            path.unlink()
        with suppress(OSError):  # it holds more
            folder.rmdir()
        raise


@contextmanager
def replay(
    reference: torch.nn.Module,
    target: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    gradients: bool = False,
    known_good: bool = True,
) -> Iterator[Capture]:
    """While the block runs the reference, feed each of its modules the target's own inputs, and record what it gives.

    reference:  the trusted model, in f32; it is left as it was
    target:     the folder of `capture(port, target, inputs=True)`, made on the same batch
    folder:     the dump to write, for `tensorscope compare FOLDER TARGET --judge cause`
    gradients:  also the backward pass, which the target must have recorded
    known_good: also run a copy of the reference in the target's precision, to learn what rounding costs each module.
                Without it, replay needs less memory and finds fewer small faults.
    """
    source, folder = _Target(Path(target)), Path(folder)
    if gradients and not any(name.endswith(".grad") for _, name in source.files):
        raise ValueError(f"{target} holds no gradients: capture it with gradients=True, and run the backward pass")
    if _drops_out(reference):
        warnings.warn("the reference drops values at random, which shows as faults: call its eval()", stacklevel=3)
        known_good = False  # the copy's own dropout would pass for rounding
    recording = _Replay(source, folder, gradients)
    narrow_weights = source.narrow_weights_of(reference)
    with _whole_dump(folder), _recording_into(recording), ExitStack() as hooks:
        twin = None
        if known_good and (narrow_weights or source.autocast):
            hooks.enter_context(_whole_dump(folder / "known_good"))
            twin = _KnownGood(reference, source, folder / "known_good", gradients)
            twin._hook(twin.model, True, True, {}, hooks)

        def run_twin(_model: torch.nn.Module, args: Any, keywords: Mapping[str, Any]) -> None:
            nonlocal twin
            try:
                if twin:
                    twin.run(recording.step + recording._step_has_run, args, keywords)
            except (RuntimeError, TypeError) as error:
                twin = None
                shutil.rmtree(folder / "known_good")
                warnings.warn(f"the reference does not run in the target's precision: {error}", stacklevel=2)

        hooks.callback(_before_each_call(reference, run_twin).remove)
        hooks.callback(recording.restore)
        for tensor, dtype in narrow_weights:
            recording.replace(tensor, tensor.detach().to(dtype))
        recording._hook(reference, True, True, {}, hooks)
        yield recording
        if recording._count == 0:
            raise ValueError(f"nothing was replayed: the reference did not run, or has none of the names in {target}")
    (folder / f".replayed_rank{_rank()}").write_bytes(source.stamp)


def _load(path: Path) -> Any:
    return torch.load(path, map_location="cpu", weights_only=True)
