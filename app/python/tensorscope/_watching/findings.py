"""A finding, its words and the tensors that are kept with it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch.nn import Module

from .._recording.naming import joined, output_name, plain_modules
from .origins import Origin, is_softmax
from .readings import Reading, dtype_name, is_finite, plain_values, range_of

# A module's dump has the weights of the modules inside it too, unless they are larger than this.
_MOST_INNER_BYTES = 2**28


@dataclass
class Finding:
    name: str
    is_backward: bool
    text: str
    op: str | None = None
    tensors: dict[str, torch.Tensor] = field(default_factory=dict)


def in_words(low: float, high: float) -> str:
    if math.isnan(high):
        return "NaN"
    return "infinities" if -low == high == math.inf else "+inf" if high == math.inf else "-inf"


def _module_in_words(path: str, modules: Mapping[str, Module]) -> str:
    return f"{path or 'the model'} ({type(modules[path]).__name__})"


def _weights(path: str, module: Module) -> dict[str, torch.Tensor]:
    def own(prefix: str, owner: Module) -> dict[str, torch.Tensor]:
        named = [*owner.named_parameters(recurse=False), *owner.named_buffers(recurse=False)]
        return {joined(prefix, name): tensor for name, tensor in named}

    inner = ((joined(path, name) if name else path, each) for name, each in plain_modules(module).items())
    weights = {name: tensor for prefix, each in inner for name, tensor in own(prefix, each).items()}
    size = sum(tensor.numel() * tensor.element_size() for tensor in weights.values())
    return weights if size <= _MOST_INNER_BYTES else own(path, module)


def _what_the_operator_did(origin: Origin) -> str:
    assert origin.result is not None
    values, what = plain_values(origin.result), in_words(*range_of(origin.result))
    share = f"{int((~values.isfinite()).sum()):,} of {values.numel():,} values"
    where = f" in {origin.node}" if origin.node else ""
    did = f"{origin.op}{where} gave {what} ({share} are not finite)"
    if origin.met and origin.met.is_mask:
        is_row = is_softmax(origin.op) and not origin.is_backward
        return did + (" for a row in which everything is masked" if is_row else " from the -inf of a mask")
    if origin.met:
        return f"{did} from a value that was not finite in {origin.met.op or origin.met.given or 'a constant'}"
    if any(not tensor.numel() for tensor in origin.operands):
        return f"{did} from an empty tensor"
    ranges = [range_of(tensor) for tensor in origin.operands if tensor.is_floating_point()]
    if ranges:
        did += f" from operands between {min(low for low, _ in ranges):.5g} and {max(high for _, high in ranges):.5g}"
    has_pole = any(word in str(origin.op) for word in ("div", "log", "reciprocal", "rsqrt", "pow"))
    if has_pole and origin.operands and (plain_values(origin.operands[-1]) == 0).any():
        did += ", some of them 0"
    elif what != "NaN":
        did += f", and {dtype_name(origin.result.dtype)} ends at {torch.finfo(origin.result.dtype).max:.5g}"
    return did


def made_in_module(origin: Origin, seen_in: str, modules: Mapping[str, Module]) -> Finding:
    path = origin.call.path
    name, module = output_name(path), _module_in_words(path, modules)
    tensors = kept_with(origin, modules)
    if origin.result is None:
        text = f"{seen_in} is not finite. {module} took that from a cache or a constant, or made it outside PyTorch."
        return Finding(name, seen_in.endswith(".grad"), text, tensors=tensors)
    for index, operand in enumerate(origin.operands):
        tensors[f"{name}.operator.input" + (f".{index}" if index else "")] = operand
    tensors[f"{name}.operator"] = origin.result
    text = (
        f"In the {'backward' if origin.is_backward else 'forward'} pass of {module}, {_what_the_operator_did(origin)}."
    )
    if seen_in != name:
        text += f" It first shows in {seen_in}."
    return Finding(name, origin.is_backward, text, origin.op, tensors)


def kept_with(origin: Origin, modules: Mapping[str, Module]) -> dict[str, torch.Tensor]:
    path, tensors = origin.call.path, origin.call.tensors
    inputs = {name: tensor for name, tensor in tensors.items() if name.startswith(joined(path, "input"))}
    return inputs | _weights(path, modules[path]) | tensors


def came_with_input(name: str, path: str, extremes: Sequence[float], tensors: dict[str, torch.Tensor]) -> Finding:
    where = f"from the batch or from the code before this call of {path}" if path else "with the batch"
    text = f"{name} holds {in_words(*extremes)}, which came {where}."
    return Finding(joined(path, "input"), False, text, tensors=tensors)


def came_with_weight(name: str, weight: torch.Tensor, cause: str, tensors: dict[str, torch.Tensor]) -> Finding:
    text = f"{name} holds {in_words(*range_of(weight))}. {cause}".strip()
    return Finding(name, False, text, tensors=tensors | {name: weight})


def made_in_loss(reading: Reading, tensors: dict[str, torch.Tensor]) -> Finding:
    what, column = in_words(reading.low, reading.high), reading.column
    seen = f"{column.name} holds {what} as it reaches the model" if column.is_gradient else f"The loss is {what}"
    text = f"{seen}, and nothing was found in the forward pass. It was made outside the model, as a rule in the loss."
    return Finding("loss", column.is_gradient, text, tensors=tensors)


def made_beside_outputs(reading: Reading, modules: Mapping[str, Module], batch: dict[str, torch.Tensor]) -> Finding:
    column = reading.column
    text = (
        f"{column.name} holds {in_words(reading.low, reading.high)}, but not when the backward pass is run again from "
        "the model's outputs. So look for a term of the loss that does not go through them, such as a penalty on "
        "a parameter, on a hidden state or on a gradient."
    )
    if column.kind != "parameter_gradient":
        return Finding("loss", True, text, tensors=batch)
    name = column.name.removesuffix(".grad")
    weight = getattr(modules[column.module], name.rpartition(".")[2])
    kept = {name: weight} | ({} if weight.grad is None else {column.name: weight.grad})
    return Finding(column.name, True, text, tensors=batch | kept)


def collapse_without_cause(weights: Mapping[str, torch.nn.Parameter]) -> Finding:
    bad = (name for name, weight in weights.items() if weight.grad is not None and not is_finite(weight.grad))
    name = next(bad, None)
    text = (
        "The loss scale falls below 1, though each gradient of the model was finite as it was computed. "
        f"{f'{name}.grad' if name else 'One'} overflowed in a sum over batches, on another rank, or outside the model."
    )
    return Finding(f"{name}.grad" if name else "loss", True, text)


def only_seen(reading: Reading, maker: str, reason: str, batch: dict[str, torch.Tensor]) -> Finding:
    """From the statistics alone."""
    text = (
        f"{reading.column.name} is the first tensor that was seen to hold {in_words(reading.low, reading.high)}. "
        f"The operator is not known, and the cause may lie in the code just before it, because {reason}."
    )
    return Finding(output_name(maker), reading.column.is_gradient, text, tensors=batch)
