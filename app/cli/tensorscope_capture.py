"""Record a PyTorch model's tensors for `tensorscope compare`. It needs only PyTorch.

    from tensorscope_capture import capture, record

    with capture(model, "dump/"):
        model(tokens)

Each value is written at once, in SGLang's dumper layout, so a run that dies keeps what came before.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch

__all__ = ["Capture", "capture", "record"]

_active: list[Capture] = []


class Capture:
    """A recording in progress. `step` counts the model's forward passes from 0; `next_step` moves on by hand."""

    def __init__(
        self,
        folder: Path,
        gradients: bool,
        steps: Container[int] | None,
        names: str | None,
        parallel: Mapping[str, int] | None,
    ) -> None:
        self.step = 0
        self.rank = _rank()
        self._folder = folder
        self._gradients = gradients
        self._steps = steps
        self._names = re.compile(names or "")
        self._parallel = dict(parallel or {})
        self._count = 0
        self._instances: dict[type, dict[int, int]] = {}
        self._step_has_run = False
        self._open = True
        self._lock = threading.Lock()

    def next_step(self) -> None:
        self.step += 1
        self._step_has_run = False

    def record(self, name: str, value: Any, dims: str | None = None, module: str | None = None) -> None:
        """Write each tensor in `value`, and with `gradients` its gradient once that is known."""
        if self._steps is not None and self.step not in self._steps:
            return
        for suffix, tensor in _tensors_in(value):
            if self._names.search(name + suffix):
                self._write(self.step, name + suffix, dims, tensor, module)
                if self._gradients and tensor.requires_grad and not tensor.is_leaf:
                    tensor.register_hook(partial(self._write, self.step, f"{name}{suffix}.grad", dims))

    def _write(self, step: int, name: str, dims: str | None, tensor: Any, module: str | None = None) -> None:
        if not self._open or tensor is None:
            return
        with self._lock:
            self._count += 1
            index = self._count
        tags = {"step": step, "rank": self.rank, "dump_index": index, "name": _file_safe(name)}
        meta: dict[str, Any] = {**tags, "dims": dims} if dims else dict(tags)
        if module:
            meta["module"] = module
        if self._parallel:
            meta["sglang_parallel_info"] = self._parallel
        if hasattr(tensor, "to_local"):  # a DTensor: this rank's shard
            tensor = tensor.to_local()
        value = tensor.detach().to_dense() if tensor.is_sparse else tensor.detach()
        # A copy holds only these elements, where a view would be saved with all of its storage.
        value = value.to("cpu", copy=True, memory_format=torch.contiguous_format)
        path = self._folder / ("___".join(f"{key}={tag}" for key, tag in tags.items()) + ".pt")
        unfinished = self._folder / f".rank{self.rank}.{index}"
        try:
            with unfinished.open("wb") as file:
                torch.save({"value": value, "meta": meta}, file)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)

    def _start_pass(self, _module: torch.nn.Module, _args: Any) -> None:
        if self._step_has_run:
            self.next_step()
        self._step_has_run = True

    def _label(self, module: torch.nn.Module) -> str:
        """What PyTorch's profiler calls it: it numbers the modules of a class as they are first called."""
        known = self._instances.setdefault(type(module), {})
        return f"{type(module).__name__}_{known.setdefault(id(module), len(known))}"

    def _number(self, module: torch.nn.Module, _args: Any) -> None:
        self._label(module)

    def _record_gradient(self, name: str, gradient: torch.Tensor) -> None:
        if self._steps is None or self.step in self._steps:
            self._write(self.step, name, None, gradient)

    def _hook(self, model: torch.nn.Module, inputs: bool, dims: Mapping[str, str], hooks: ExitStack) -> None:
        def recorder(name: str, is_output: bool = False) -> Callable[..., None]:
            own_dims = next((text for pattern, text in dims.items() if re.search(pattern, name)), None)
            return lambda module, *io: self.record(name, io[-1], own_dims, self._label(module) if is_output else None)

        handles = [model.register_forward_pre_hook(self._start_pass)]
        hooks.callback(lambda: [handle.remove() for handle in handles])
        for path, module in model.named_modules():
            name = path or "output"
            handles.append(module.register_forward_pre_hook(self._number))
            if inputs:
                handles.append(module.register_forward_pre_hook(recorder(f"{path}.input" if path else "input")))
            handles.append(module.register_forward_hook(recorder(name, is_output=True)))
        for path, parameter in model.named_parameters():
            if self._gradients and parameter.requires_grad and self._names.search(path):
                handles.append(parameter.register_hook(partial(self._record_gradient, f"{path}.grad")))


@contextmanager
def capture(
    model: torch.nn.Module,
    folder: str | os.PathLike[str],
    *,
    inputs: bool = False,
    gradients: bool = False,
    steps: Container[int] | None = None,
    names: str | None = None,
    dims: Mapping[str, str] | None = None,
    parallel: Mapping[str, int] | None = None,
) -> Iterator[Capture]:
    """Record every module's output while the block runs.

    inputs:    also each module's positional arguments, as NAME.input
    gradients: also the gradient of each recorded tensor and of each parameter, as NAME.grad
    steps:     only these forward passes of the model, counted from 0
    names:     only the names in which this regular expression matches
    dims:      dims strings by regular expression, as in {"up_proj$": "b s h[tp]"}
    parallel:  this rank's place, as in {"tp_rank": 1, "tp_size": 2}
    """
    recording = Capture(Path(folder), gradients, steps, names, parallel)
    Path(folder).mkdir(parents=True, exist_ok=True)
    if any(Path(folder).glob(f"step=*___rank={recording.rank}___*.pt")):
        raise FileExistsError(f"{folder} already holds a dump of rank {recording.rank}: delete it or choose another")
    with ExitStack() as hooks:
        _active.append(recording)
        hooks.callback(_active.remove, recording)
        hooks.callback(setattr, recording, "_open", False)
        recording._hook(model, inputs, dims or {}, hooks)
        yield recording


def record(name: str, tensor: Any, dims: str | None = None) -> None:
    """Record a value that no module returns, such as q after RoPE. Outside `capture` it does nothing."""
    if _active:
        _active[-1].record(name, tensor, dims)


def _rank() -> int:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return int(torch.distributed.get_rank())
    return int(os.environ.get("RANK", "0"))


def _tensors_in(value: Any) -> list[tuple[str, torch.Tensor]]:
    """Each with the suffix of its name. The first item of a tuple has none, so that `x` pairs with `(x, None)`."""
    if isinstance(value, torch.Tensor):
        return [] if value.is_meta else [("", value)]
    if isinstance(value, Mapping):
        items = [(f".{key}", item) for key, item in value.items()]
    elif isinstance(value, (tuple, list)):
        items = [(f".{index}" if index else "", item) for index, item in enumerate(value)]
    elif is_dataclass(value):
        items = [(f".{field.name}", getattr(value, field.name)) for field in fields(value)]
    else:
        return []
    return [(prefix + suffix, tensor) for prefix, item in items for suffix, tensor in _tensors_in(item)]


def _file_safe(name: str) -> str:
    """A slash cannot be in a file's name, and an equals sign after three underscores would start another tag."""
    return re.sub(r"[/\\=\0]", "-", name)
