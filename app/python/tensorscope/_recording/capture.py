"""Record a PyTorch model's tensors for `tensorscope compare`. It needs only PyTorch.

    from tensorscope_capture import capture, record

    with capture(model, "dump/"):
        model(tokens)

Each value is written at once, in SGLang's dumper layout, so a run that dies keeps what came before.
`replay(reference, "dump/", "replayed/")` runs a reference on the values of that dump, to show each module's own error.
`capture_onnx(model, inputs, folder)` does the same for ONNX Runtime, and needs onnx and onnxruntime too.
"""

from __future__ import annotations

import copy
import inspect
import json
import os
import re
import threading
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import torch

__all__ = ["Capture", "capture", "capture_onnx", "record"]

_TOKEN_ARGUMENTS = ("input_ids", "attention_mask", "position_ids")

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
        self._first_meta: dict[str, Any] = {}

    def next_step(self) -> None:
        self.step += 1
        self._step_has_run = False

    def record(self, name: str, value: Any, dims: str | None = None, module: str | None = None) -> None:
        """Write each tensor in `value`, and with `gradients` its gradient once that is known."""
        if self._steps is not None and self.step not in self._steps:
            return
        for suffix, tensor in _tensors_in(value):
            if self._names.search(name + suffix):
                self._on_value(name + suffix, dims, tensor, module)
                if self._gradients and tensor.requires_grad and not tensor.is_leaf:
                    tensor.register_hook(partial(self._on_gradient, self.step, f"{name}{suffix}.grad", dims))

    def _on_value(self, name: str, dims: str | None, tensor: torch.Tensor, module: str | None = None) -> None:
        self._write(self.step, name, dims, tensor, module)

    def _on_gradient(self, step: int, name: str, dims: str | None, gradient: torch.Tensor) -> torch.Tensor | None:
        """What it returns takes the gradient's place."""
        self._write(step, name, dims, gradient)
        return None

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
        if index == 1:
            meta.update(self._first_meta)
        if self._parallel:
            meta["sglang_parallel_info"] = self._parallel
        if hasattr(tensor, "to_local"):  # a DTensor: this rank's shard
            tensor = tensor.to_local()
        value = tensor.detach().to_dense() if tensor.is_sparse else tensor.detach()
        # A copy holds only these elements, where a view would be saved with all of its storage.
        value = value.to("cpu", copy=True, memory_format=torch.contiguous_format)
        with _new_file(self._folder / _file_name(tags, ".pt"), f".rank{self.rank}.{index}") as file:
            torch.save({"value": value, "meta": meta}, file)

    def _start_pass(self, _module: torch.nn.Module, _args: Any) -> None:
        if self._step_has_run:
            self.next_step()
        self._step_has_run = True

    def _note_precision(self, model: torch.nn.Module, _args: Any) -> None:
        """`replay` rounds as this model does, and the window names its heads."""
        if self._count == 0:
            weights = {name: str(tensor.dtype) for name, tensor in _weights_of(model).items()}
            self._first_meta = {"weight_dtypes": weights, "autocast": _autocast_dtype(), "head_size": _head_size(model)}

    def _record_tokens(self, module: torch.nn.Module, args: Any, keywords: Mapping[str, Any]) -> None:
        given = {**dict(zip(inspect.signature(module.forward).parameters, args, strict=False)), **keywords}
        if "input_ids" not in given and args and isinstance(args[0], torch.Tensor) and not args[0].is_floating_point():
            given["input_ids"] = args[0]
        for name in _TOKEN_ARGUMENTS:
            if isinstance(given.get(name), torch.Tensor) and (self._steps is None or self.step in self._steps):
                self._on_value(name, None, given[name])

    def _label(self, module: torch.nn.Module) -> str:
        """What PyTorch's profiler calls it: it numbers the modules of a class as they are first called."""
        known = self._instances.setdefault(type(module), {})
        return f"{type(module).__name__}_{known.setdefault(id(module), len(known))}"

    def _number(self, module: torch.nn.Module, _args: Any) -> None:
        self._label(module)

    def _record_gradient(self, name: str, gradient: torch.Tensor) -> None:
        if self._steps is None or self.step in self._steps:
            self._on_gradient(self.step, name, None, gradient)

    def _hook(self, model: torch.nn.Module, inputs: bool, ids: bool, dims: Mapping[str, str], hooks: ExitStack) -> None:
        def recorder(name: str, is_output: bool = False) -> Callable[..., None]:
            own_dims = next((text for pattern, text in dims.items() if re.search(pattern, name)), None)
            return lambda module, *io: self.record(name, io[-1], own_dims, self._label(module) if is_output else None)

        hooks.callback(setattr, self, "_open", False)
        handles = [model.register_forward_pre_hook(self._start_pass)]
        hooks.callback(lambda: [handle.remove() for handle in handles])
        handles.append(model.register_forward_pre_hook(self._note_precision))
        if ids:
            handles.append(_before_each_call(model, self._record_tokens))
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
    tokenizer: Any = None,
    ids: bool = False,
) -> Iterator[Capture]:
    """Record every module's output while the block runs.

    inputs:    also each module's positional arguments, as NAME.input
    gradients: also the gradient of each recorded tensor and of each parameter, as NAME.grad
    steps:     only these forward passes of the model, counted from 0
    names:     only the names in which this regular expression matches
    dims:      dims strings by regular expression, as in {"up_proj$": "b s h[tp]"}
    parallel:  this rank's place, as in {"tp_rank": 1, "tp_size": 2}
    ids:       also the model's input_ids, attention_mask and position_ids, by which batches and generations line up
    tokenizer: one of transformers; the same as `ids`, and the tokens' texts are stored too
    """
    recording = Capture(Path(folder), gradients, steps, names, parallel)
    _start_dump(Path(folder), recording.rank, tokenizer)
    with _recording_into(recording), ExitStack() as hooks:
        recording._hook(model, inputs, ids or tokenizer is not None, dims or {}, hooks)
        yield recording


def record(name: str, tensor: Any, dims: str | None = None) -> None:
    """Record a value that no module returns, such as q after RoPE. Outside `capture` it does nothing."""
    if _active:
        _active[-1].record(name, tensor, dims)


def capture_onnx(
    model: Any, inputs: Mapping[str, Any], folder: str | os.PathLike[str], *, tokenizer: Any = None
) -> None:
    """Run a model once in ONNX Runtime, and record its inputs and then every node's outputs, under their names.

    model:  the path of an .onnx file, or an onnx.ModelProto, which is left as it is
    inputs: an array or tensor for each of the model's inputs; what else the mapping holds is passed over

    It runs on the CPU and without graph optimisation, which would fuse nodes away. Constants are not recorded.
    """
    import numpy as np
    import onnx
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if isinstance(model, onnx.ModelProto):
        model = copy.deepcopy(model)
    else:  # weights in other files stay there, as a model in memory cannot exceed 2 GiB
        beside = str(Path(model).absolute().parent)
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", beside)
        model = onnx.load(os.fspath(model), load_external_data=False)
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name]
    outputs = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in outputs)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])

    given = {each.name: inputs[each.name] for each in session.get_inputs() if each.name in inputs}
    arrays = {
        name: np.asarray(value.detach().cpu() if isinstance(value, torch.Tensor) else value)
        for name, value in given.items()
    }
    arrays.update(zip(names, session.run(names, arrays), strict=True))
    rank = _rank()
    _start_dump(Path(folder), rank, tokenizer)
    for index, (name, array) in enumerate(arrays.items(), 1):
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "fiub":  # a sequence, a map or text
            continue
        dtype = "BOOL" if array.dtype.kind == "b" else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
        header = json.dumps({name: {"dtype": dtype, "shape": array.shape, "data_offsets": [0, array.nbytes]}}).encode()
        # A safetensors file holds the name in full, which a file's name cannot.
        tags = {"step": 0, "rank": rank, "dump_index": index, "name": _file_safe(name)[:50]}
        with _new_file(Path(folder) / _file_name(tags, ".safetensors"), f".rank{rank}.{index}") as file:
            file.writelines([len(header).to_bytes(8, "little"), header, array.tobytes()])


@contextmanager
def _recording_into(recording: Capture) -> Iterator[None]:
    _active.append(recording)
    try:
        yield
    finally:
        _active.remove(recording)


def _before_each_call(model: torch.nn.Module, hook: Callable[..., None]) -> Any:
    """The hook gets the model, its arguments and its `keywords`; before PyTorch 2.0, none of the last."""
    if "with_kwargs" in inspect.signature(model.register_forward_pre_hook).parameters:
        return model.register_forward_pre_hook(hook, with_kwargs=True)
    return model.register_forward_pre_hook(partial(hook, keywords={}))


def _weights_of(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    """The floating-point tensors of a checkpoint. A buffer that is computed, such as RoPE's frequencies, is none."""
    weights: dict[str, torch.Tensor] = dict(model.named_parameters())
    for path, module in model.named_modules():
        for name, buffer in module.named_buffers(recurse=False):
            if name not in module._non_persistent_buffers_set:
                weights[f"{path}.{name}" if path else name] = buffer
    return {name: tensor for name, tensor in weights.items() if tensor.is_floating_point()}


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


def _start_dump(folder: Path, rank: int, tokenizer: Any) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.glob(f"step=*___rank={rank}___*")):
        raise FileExistsError(f"{folder} already holds a dump of rank {rank}: delete it or choose another")
    if tokenizer is not None:
        texts = [tokenizer.decode([token]) for token in range(len(tokenizer))]
        with _new_file(folder / "token_texts.json", f".rank{rank}.texts") as file:
            file.write(json.dumps(texts).encode())


@contextmanager
def _new_file(path: Path, name_meanwhile: str) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    unfinished = path.with_name(name_meanwhile)
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def _file_name(tags: Mapping[str, object], ending: str) -> str:
    return "___".join(f"{key}={tag}" for key, tag in tags.items()) + ending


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
