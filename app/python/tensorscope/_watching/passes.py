"""What a forward pass started from, so that it can be run again without the model or the run noticing."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from enum import Enum
from types import ModuleType
from typing import Any

import torch
from torch.nn import Module, Parameter

from .._recording.naming import joined, tensors_in
from .._state import generators_of, is_generator, rewinding

# State of up to this many elements is copied at each pass, such as a BatchNorm's statistics. Larger state is shared.
_SMALL = 2**16
_DEEPEST = 8
_HOOK_TABLES = ("_forward_pre_hooks", "_forward_hooks", "_backward_pre_hooks", "_backward_hooks")


def _clone(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.detach().clone().requires_grad_(tensor.requires_grad)


def _alias(tensor: torch.Tensor) -> torch.Tensor:
    """The same memory, with none of the tensor's hooks, gradient, history or count of versions."""
    alias = Parameter(tensor.data, tensor.requires_grad) if isinstance(tensor, Parameter) else tensor.data
    vars(alias).update(vars(tensor))
    return alias


def _copied(arguments: Any, share_large_state: bool) -> Any:
    """Follows containers, and objects such as a cache of keys and values, which the pass will change."""
    copies: dict[int, Any] = {}

    def visit(value: Any, depth: int, is_state: bool) -> Any:
        if id(value) in copies or depth > _DEEPEST:
            return copies.get(id(value), value)
        if isinstance(value, torch.Tensor):
            is_shared = is_state and share_large_state and value.numel() > _SMALL
            made: Any = value.detach().requires_grad_(value.requires_grad) if is_shared else _clone(value)
        elif isinstance(value, (tuple, list)):
            items = [visit(item, depth + 1, is_state) for item in value]
            made = getattr(type(value), "_make", type(value))(items)
        elif isinstance(value, dict):
            made = copy.copy(value)
            for key, item in value.items():
                made[key] = visit(item, depth + 1, is_state)
        elif is_generator(value):
            made = copy.deepcopy(value)
        elif hasattr(value, "__dict__") and not callable(value) and not isinstance(value, (Enum, ModuleType)):
            try:
                made = copy.copy(value)
            except (TypeError, copy.Error):  # such as a file or a lock
                return value
            if made is not value:
                copies[id(value)] = made
                is_state = is_state or not isinstance(value, Mapping)
                vars(made).update({key: visit(item, depth + 1, is_state) for key, item in vars(value).items()})
        else:
            return value
        copies[id(value)] = made
        return made

    return visit(arguments, 0, False)


class _RandomState:
    def __init__(self, generators: list[Any], devices: Iterable[torch.device]) -> None:
        self._rewinds = [rewinding(each) for each in (*generators, torch.default_generator)]
        self.devices = {device: getattr(torch, device.type).get_rng_state(device) for device in devices}

    def restore(self) -> None:
        for rewind in self._rewinds:
            rewind()
        for device, state in self.devices.items():
            getattr(torch, device.type).set_rng_state(state, device)


class Pass:
    """One outermost call of the model, or of a part that the run calls by itself."""

    def __init__(self, path: str, module: Module) -> None:
        self.path, self.module = path, module
        self.has_gradient = torch.is_grad_enabled()
        self.start: Start | None = None
        self.output_gradients: dict[str, torch.Tensor] = {}

    @property
    def held_bytes(self) -> int:
        held = [*self.output_gradients.values(), *(tensor for _, tensor in self.inputs())]
        return sum(tensor.numel() * tensor.element_size() for tensor in held)

    def inputs(self) -> list[tuple[str, torch.Tensor]]:
        return named_inputs(self.path, *self.start.arguments) if self.start else []

    def release(self) -> None:
        """The user may hold on to the pass's graph, whose hooks hold on to this."""
        self.start = None
        self.output_gradients = {}


def named_inputs(path: str, args: Any, kwargs: Any) -> list[tuple[str, torch.Tensor]]:
    return [(joined(path, "input") + suffix, tensor) for suffix, tensor in tensors_in(args) + tensors_in(kwargs)]


class Start:
    """The arguments, the modules' attributes and small buffers, the random state and autocast, as a pass found them."""

    def __init__(
        self, modules: Mapping[str, Module], devices: set[torch.device], generators: list[Any], args: Any, kwargs: Any
    ) -> None:
        self.arguments: tuple[Any, Any] = _copied((args, kwargs), share_large_state=True)
        self._modules = modules
        self._attributes = [vars(module).copy() for module in modules.values()]
        for attributes in self._attributes:
            if attributes["_buffers"]:
                attributes["_buffers"] = {
                    name: buffer.detach().clone() if attributes["training"] and is_small(buffer) else buffer
                    for name, buffer in attributes["_buffers"].items()
                }
        devices = devices | {tensor.device for _, tensor in tensors_in((args, kwargs))}
        self._random = _RandomState(generators, (device for device in devices if device.type not in ("cpu", "meta")))
        kinds = {device.type for device in devices if torch.amp.is_autocast_available(device.type)}
        self._autocast = {kind: (torch.get_autocast_dtype(kind), torch.is_autocast_enabled(kind)) for kind in kinds}
        self._has_gradient = torch.is_grad_enabled()

    def fresh_arguments(self) -> tuple[Any, Any]:
        arguments: tuple[Any, Any] = _copied(self.arguments, share_large_state=False)
        return arguments

    def has_hooks_beyond(self, is_kept: Callable[[Any], bool]) -> bool:
        tables = (attributes[table] for attributes in self._attributes for table in _HOOK_TABLES)
        return not all(is_kept(hook) for table in tables for hook in table.values())

    @contextmanager
    def restored(self, is_kept: Callable[[Any], bool]) -> Iterator[dict[str, torch.Tensor]]:
        """Gives each module a throwaway copy of its attributes, with only the hooks that are kept.

        Yields the tensors that stand in for the model's. They may share its memory, so the caller undoes any write.
        """
        stand_ins: dict[int, tuple[str, torch.Tensor]] = {}

        def stand_in(name: str, value: Any) -> Any:
            if not isinstance(value, torch.Tensor):
                return copy.copy(value) if isinstance(value, (list, dict, set)) else value
            if id(value) not in stand_ins:
                is_cloned = is_small(value) and not isinstance(value, Parameter)
                stand_ins[id(value)] = name, _clone(value) if is_cloned else _alias(value)
            return stand_ins[id(value)][1]

        with ExitStack() as undo:
            undo.callback(_RandomState(generators_of(self._modules[""]), self._random.devices).restore)
            undo.enter_context(torch.inference_mode(False))
            for (path, module), attributes in zip(self._modules.items(), self._attributes, strict=True):
                own = {name: stand_in(joined(path, name), value) for name, value in attributes.items()}
                for table in ("_parameters", "_buffers"):
                    own[table] = {name: stand_in(joined(path, name), value) for name, value in own[table].items()}
                for table in _HOOK_TABLES:
                    own[table] = {key: hook for key, hook in own[table].items() if is_kept(hook)}
                own.pop("_compiled_call_impl", None)
                undo.callback(object.__setattr__, module, "__dict__", vars(module))
                object.__setattr__(module, "__dict__", own)
            for kind in self._autocast:  # for the backward pass, and wherever the run is now
                undo.enter_context(torch.autocast(kind, enabled=False, cache_enabled=False))
            if hasattr(torch.compiler, "set_stance"):  # from PyTorch 2.6
                undo.enter_context(torch.compiler.set_stance("force_eager"))
            self._random.restore()
            yield dict(stand_ins.values())

    @contextmanager
    def forward_modes(self) -> Iterator[None]:
        with ExitStack() as modes:
            modes.enter_context(torch.set_grad_enabled(self._has_gradient))
            for kind, (dtype, enabled) in self._autocast.items():
                modes.enter_context(torch.autocast(kind, dtype, enabled, cache_enabled=False))
            yield


def is_small(tensor: torch.Tensor | None) -> bool:
    return tensor is not None and not torch.nn.parameter.is_lazy(tensor) and tensor.numel() <= _SMALL
