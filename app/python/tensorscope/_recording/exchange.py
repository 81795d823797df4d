"""The recordings of a replay, which put a target's values in the stead of those that they record."""

from __future__ import annotations

import copy
import os
import warnings
import weakref
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from .files import file_safe, own_rank
from .lazy import is_tensor, torch
from .modes import cast_arguments, rounding_as_a_port
from .naming import tensors_in, weights_of
from .recorder import Capture, active_recording, recording_into
from .sharded import layout_of
from .stored import own_meta, stored_tensor
from .traits import leading_weight


def _narrow_type(text: str | None) -> torch.dtype | None:
    return next((dtype for dtype in (torch.bfloat16, torch.float16) if str(dtype) == text), None)


def _is_plain(value: Any) -> bool:
    return is_tensor(value) and value.layout == torch.strided and not value.is_nested and not hasattr(value, "to_local")


def _random_state(device: torch.device) -> torch.Tensor:
    return torch.cuda.get_rng_state(device) if device.type == "cuda" else torch.get_rng_state()


class Target:
    """The dump that is replayed."""

    def __init__(self, folder: Path) -> None:
        paths = folder.absolute().glob(f"step=*___rank={own_rank()}___dump_index=*___name=*.pt")
        tagged = [(dict(tag.split("=", 1) for tag in path.stem.split("___", 3)), path) for path in paths]
        if not tagged:
            raise FileNotFoundError(f"{folder} holds no dump of rank {own_rank()}: `capture` the target there first")
        tagged.sort(key=lambda item: int(item[0]["dump_index"]))
        self.files: dict[tuple[int, str], list[Path]] = defaultdict(list)
        for tags, path in tagged:
            self.files[int(tags["step"]), tags["name"]].append(path)
        # The end of a .pt file holds the checksums of its parts, so it tells this run from another.
        with tagged[-1][1].open("rb") as last:
            last.seek(max(tagged[-1][1].stat().st_size - 1024, 0))
            self.stamp = os.fsencode(tagged[-1][1].name) + b"\n" + last.read()
        metas = (own_meta(path.resolve()) or {} for _, path in tagged)
        traits: dict[str, Any] = next((meta for meta in metas if "weight_dtypes" in meta), {})
        self.autocast = _narrow_type(traits.get("autocast"))
        self._dtypes = {name: _narrow_type(dtype) for name, dtype in traits.get("weight_dtypes", {}).items()}
        self._usual_dtype = next(iter(Counter(self._dtypes.values()).most_common()), (None, 0))[0]

    def narrow_weights_of(self, model: torch.nn.Module) -> list[tuple[torch.Tensor, torch.dtype]]:
        """Each with the type that the target holds it in. One that the target calls otherwise is like most of its."""
        weights = ((tensor, self._dtypes.get(name, self._usual_dtype)) for name, tensor in weights_of(model).items())
        return [(tensor, dtype) for tensor, dtype in weights if dtype]


class Replay(Capture):
    """Records each value that the target has too, and then puts the target's in its stead."""

    def __init__(self, target: Target, folder: Path, gradients: bool) -> None:
        super().__init__(folder, gradients, None, None, None)
        self._writer.notes["replayed"] = True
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

    def _exchange(self, step: int, name: str, value: Any, meta: Mapping[str, Any]) -> torch.Tensor | None:
        """Records the value, and returns the target's if that can stand in for it."""
        if isinstance(active := active_recording(), KnownGood) and active is not self:
            raise RuntimeError("its copy calls the modules of the original, as a function that closes over them does")
        files = self._left.get((step, file_safe(name)))
        if not files or not self._open or value is None:
            return None
        values = stored_tensor(files.popleft())
        if is_tensor(value) and (values.dtype == torch.bool) != (value.dtype == torch.bool):
            return None  # a boolean mask against an additive one
        self._write(step, name, value, meta)
        if not _is_plain(value):
            return None
        if values.shape != value.shape and not self._has_warned:
            self._has_warned = True
            shapes = f"{list(value.shape)} in the reference and {list(values.shape)} in the target"
            warnings.warn(f"{name} is {shapes}: replay needs the same batch and the same layout", stacklevel=2)
        fits = values.is_floating_point() and value.is_floating_point() and values.shape == value.shape
        return values if fits else None

    def _on_value(self, name: str, dims: str | None, value: Any, module: str | None = None) -> None:
        if (values := self._exchange(self.step, name, value, {"dims": dims, "module": module})) is not None:
            self.replace(value, values)

    def _on_gradient(self, step: int, name: str, dims: str | None, gradient: torch.Tensor) -> torch.Tensor | None:
        values = self._exchange(step, name, gradient, {"dims": dims})
        return None if values is None else torch.empty_like(gradient).copy_(values)

    def _on_parameter_gradient(self, name: str, gradient: torch.Tensor) -> None:
        dims, parallel = layout_of(gradient)
        self._exchange(self.step, name, gradient, {"dims": dims, "sglang_parallel_info": parallel})


class KnownGood(Replay):
    """Replays a copy of the reference in the target's precision. Its error is what rounding alone costs each module on
    these very values, which no fixed limit knows: a sharp softmax or a sum that cancels costs many times the usual.
    """

    def __init__(self, reference: torch.nn.Module, target: Target, folder: Path, gradients: bool) -> None:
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
        weight = leading_weight(self.model)
        if weight is None:
            raise RuntimeError("it has no weights to tell its device")
        args, keywords = cast_arguments(args, keywords, weight.dtype)
        casting = torch.autocast(weight.device.type, self._autocast, enabled=self._autocast is not None)
        with recording_into(self), torch.random.fork_rng([weight.device] if weight.is_cuda else []):
            before = _random_state(weight.device)
            with casting, rounding_as_a_port(self._autocast or weight.dtype):
                output = self.model(*args, **keywords)
            # In eval mode, a model may draw a number and not use it, as LayerDrop does.
            if self.model.training and not torch.equal(before, _random_state(weight.device)):
                raise RuntimeError("it draws random numbers, which would pass for rounding: call its eval()")
            # The loss is not known here, and need not be: the target's gradient takes the place of each of these zeros.
            ends = [
                tensor
                for suffix, tensor in tensors_in(output)
                if self._gradients and tensor.requires_grad and self._left.get((step, f"output{suffix}.grad"))
            ]
            if ends:
                torch.autograd.backward(ends, [torch.zeros_like(end) for end in ends])
                self.model.zero_grad(set_to_none=True)

    def _write(self, step: int, name: str, value: Any, meta: Mapping[str, Any]) -> None:
        if not name.endswith(".grad") or value.any():
            super()._write(step, name, value, meta)
