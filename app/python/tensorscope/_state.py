"""Undoes what a forward pass changes: batch statistics, caches, counters and the state of random numbers."""

from __future__ import annotations

import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import torch

from ._recording.sharded import is_fully_sharded

# From a module's attributes to `cache.layers[0].keys`. Further out lies what is no part of the model, as a trainer is.
_REACH = 5


def _is_of_the_model(value: Any) -> bool:
    """The objects of Python and of PyTorch, such as a logger or the state of FSDP, look after themselves."""
    if isinstance(value, (torch.nn.Module, SimpleNamespace)):
        return True
    package = type(value).__module__.partition(".")[0]
    is_foreign = package == "torch" or (package != "__main__" and package in sys.stdlib_module_names)
    return hasattr(value, "__dict__") and not is_foreign and not isinstance(value, (type, ModuleType, FunctionType))


def _refill(container: Any, items: list[Any]) -> None:
    is_dict = isinstance(container, dict)
    now = _items_of(container)
    if len(now) != len(items) or any(a is not b for a, b in zip(now, items, strict=True)):
        container.clear()
        fill = container.update if isinstance(container, (dict, set)) else container.extend
        fill(dict(zip(items[::2], items[1::2], strict=True)) if is_dict else items)


def _items_of(container: Any) -> list[Any]:
    return [each for pair in container.items() for each in pair] if isinstance(container, dict) else list(container)


def _rewrite(tensor: torch.Tensor, alias: torch.Tensor, values: torch.Tensor) -> None:
    """Through an alias, whose version autograd does not watch, and only if need be, as the memory may be a file's."""
    if not torch.equal(alias.cpu(), values):
        with torch.inference_mode(alias.is_inference()):
            alias.copy_(values)
    if (tensor.data_ptr(), tensor.shape) != (alias.data_ptr(), alias.shape):
        tensor.data = alias


def is_generator(value: Any) -> bool:
    kinds = (torch.Generator, np.random.Generator, np.random.RandomState, random.Random)
    return isinstance(value, kinds) and not isinstance(value, random.SystemRandom)


def rewinding(generator: Any) -> Callable[[], object]:
    """What brings a generator, or the global one of `random` or `np.random`, back to the state that it has now."""
    if isinstance(generator, np.random.Generator):
        return partial(setattr, generator.bit_generator, "state", generator.bit_generator.state)
    if hasattr(generator, "getstate"):
        return partial(generator.setstate, generator.getstate())
    return partial(generator.set_state, generator.get_state())


def _parts_of(model: torch.nn.Module) -> Iterator[Any]:
    waiting: deque[tuple[Any, int]] = deque((module, 0) for module in model.modules())
    # FSDP swaps and frees its parameters as it goes, and keeps track of that itself.
    seen = {id(module._parameters) for module in model.modules()} if is_fully_sharded(model) else set()
    while waiting:
        value, depth = waiting.popleft()
        if depth > _REACH or id(value) in seen:
            continue
        seen.add(id(value))
        yield value
        if isinstance(value, (dict, list, set, deque, tuple)):
            waiting.extend((item, depth + 1) for item in _items_of(value))
        elif not isinstance(value, torch.Tensor) and _is_of_the_model(value):
            waiting.appendleft((vars(value), depth))


def generators_of(model: torch.nn.Module) -> list[Any]:
    return [random, np.random, *filter(is_generator, _parts_of(model))]


def _undoing(model: torch.nn.Module) -> Iterator[Callable[[], object]]:
    yield from map(rewinding, generators_of(model))
    for value in _parts_of(model):
        if isinstance(value, torch.Tensor):
            alias = value.data
            if type(alias) is torch.Tensor and alias.layout == torch.strided and not (alias.is_meta or alias.is_nested):
                yield partial(_rewrite, value, alias, alias.to("cpu", copy=True))
        elif isinstance(value, (dict, list, set, deque)):
            yield partial(_refill, value, _items_of(value))


@contextmanager
def left_as_it_was(model: torch.nn.Module) -> Iterator[None]:
    """The copy of the model's tensors is kept on the host."""
    undoing = list(_undoing(model))
    devices = {tensor.device for tensor in model.parameters() if tensor.device.type not in ("cpu", "meta")}
    kind = next(iter(devices)).type if devices else "cuda"
    try:
        with torch.random.fork_rng([device for device in devices if device.type == kind], device_type=kind):
            yield
    finally:
        for undo in undoing:
            undo()
