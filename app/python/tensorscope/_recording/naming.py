"""The names of a model's modules and weights, and of the tensors in a value."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from .lazy import is_instance, is_tensor, torch

# These hold the real module as their only child. The first is that of torch.compile.
_WRAPPERS = (
    ("torch._dynamo.eval_frame", "OptimizedModule"),
    ("torch.nn.parallel", "DistributedDataParallel"),
    ("torch.nn.parallel", "DataParallel"),
    ("torch.distributed.fsdp", "FullyShardedDataParallel"),
    ("torch.distributed.algorithms._checkpoint.checkpoint_wrapper", "ActivationWrapper"),
    ("torch.distributed.algorithms._checkpoint.checkpoint_wrapper", "CheckpointWrapper"),
)


def items_in(value: Any, is_wanted: Callable[[Any], bool]) -> list[tuple[str, Any]]:
    """Each with the suffix of its name. The first item of a tuple has none, so that `x` pairs with `(x, None)`."""
    if is_wanted(value):
        return [("", value)]
    if isinstance(value, (tuple, list)):
        items = [(f".{index}" if index else "", item) for index, item in enumerate(value)]
    elif isinstance(value, Mapping):
        items = [(f".{key}", item) for key, item in value.items()]
    elif is_dataclass(value) and not isinstance(value, type):
        items = [(f".{field.name}", getattr(value, field.name, None)) for field in fields(value)]
    else:
        return []
    return [(prefix + suffix, found) for prefix, item in items for suffix, found in items_in(item, is_wanted)]


def tensors_in(value: Any) -> list[tuple[str, torch.Tensor]]:
    """PyTorch's tensors that have values. Of a call's arguments, give it `args` and then `kwargs`, for `.KEY`."""
    return [(suffix, tensor) for suffix, tensor in items_in(value, is_tensor) if not tensor.is_meta]


def joined(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def output_name(path: str) -> str:
    return path or "output"


def plain_modules(model: torch.nn.Module, unwrap: bool = True) -> dict[str, torch.nn.Module]:
    """As `named_modules`, with each wrapper, such as that of torch.compile or DDP, replaced by what it wraps.

    The model itself comes first, as "". Its output is named `output`, and its arguments `input`.
    Without `unwrap`, all wrappers but that of torch.compile stay.
    """
    found: dict[str, torch.nn.Module] = {}
    seen: set[int] = set()
    wrappers = _WRAPPERS if unwrap else _WRAPPERS[:1]

    def visit(path: str, module: torch.nn.Module) -> None:
        children = list(module.named_children())
        if len(children) == 1 and any(is_instance(module, *wrapper) for wrapper in wrappers):
            visit(path, children[0][1])
        elif id(module) not in seen:
            seen.add(id(module))
            found[path] = module
            for name, child in children:
                visit(joined(path, name), child)

    visit("", model)
    return found


def plain_parameters(model: torch.nn.Module, unwrap: bool = True) -> dict[str, torch.nn.Parameter]:
    """As `named_parameters`, by the names of `plain_modules`. One that is tied has its first name."""
    found: dict[int, tuple[str, torch.nn.Parameter]] = {}
    for path, module in plain_modules(model, unwrap).items():
        for name, parameter in module.named_parameters(recurse=False):
            found.setdefault(id(parameter), (joined(path, name), parameter))
    return dict(found.values())


def weights_of(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    """The floating-point tensors of a checkpoint. A buffer that is computed, such as RoPE's frequencies, is none."""
    weights: dict[str, torch.Tensor] = dict(plain_parameters(model))
    for path, module in plain_modules(model).items():
        for name, buffer in module.named_buffers(recurse=False):
            if name not in module._non_persistent_buffers_set:
                weights[joined(path, name)] = buffer
    return {name: tensor for name, tensor in weights.items() if tensor.is_floating_point()}
