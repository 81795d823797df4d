"""Hands a recording what goes into and comes out of each module of a model."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from .compiled import traced_again, untraced
from .dense import is_array
from .lazy import is_instance, is_tensor, torch
from .naming import items_in, joined, output_name, plain_modules, plain_parameters
from .recorder import Capture, matches
from .sharded import hook_gradient, is_fully_sharded

_TOKEN_ARGUMENTS = ("input_ids", "attention_mask", "position_ids")


def before_each_call(module: torch.nn.Module, hook: Callable[..., None]) -> Any:
    """The hook gets the module, its arguments and its keywords; before PyTorch 2.0, none of the last."""
    call = untraced(hook)
    if "with_kwargs" in inspect.signature(module.register_forward_pre_hook).parameters:
        return module.register_forward_pre_hook(call, with_kwargs=True)
    return module.register_forward_pre_hook(lambda module, args: call(module, args, {}))


def is_in_backward() -> bool:
    """Activation checkpointing calls a module again in the backward pass, which is no new step."""
    return bool(getattr(torch._C, "_current_graph_task_id", lambda: -1)() != -1)


class Hooks:
    """`notes` is asked for when the first module is called, as only then is autocast on."""

    def __init__(
        self,
        recording: Capture,
        notes: Callable[[], Mapping[str, Any]],
        inputs: bool,
        ids: bool,
        dims: Mapping[str, str] | None = None,
    ) -> None:
        self._recording = recording
        self._notes = notes
        self._inputs = inputs
        self._ids = ids
        self._dims = [(re.compile(pattern), text) for pattern, text in (dims or {}).items()]
        self._instances: dict[type, dict[int, int]] = {}

    @contextmanager
    def on(self, model: torch.nn.Module, unwrap: bool, renamed: Mapping[str, str] | None = None) -> Iterator[None]:
        """`renamed` gives modules other names in the dump."""
        recording = self._recording
        with ExitStack() as hooks:
            hooks.callback(setattr, recording, "_open", False)
            wrapped = {id(module): path for path, module in model.named_modules()}
            for path, module in plain_modules(model, unwrap).items():
                if is_instance(module, "torch.jit", "ScriptModule") and list(module.children()):
                    recording._left_out[joined(path, "*")] = "TorchScript calls no hooks, so give the original module"
                paths = (renamed or {}).get(path, path), wrapped[id(module)]
                hooks.callback(before_each_call(module, partial(self._before, *paths)).remove)
                hooks.callback(module.register_forward_hook(untraced(partial(self._after, *paths))).remove)
            wrapped = {id(parameter): name for name, parameter in model.named_parameters()}
            under_fsdp = is_fully_sharded(model)
            for name, parameter in plain_parameters(model, unwrap).items() if recording._gradients else ():
                if parameter.requires_grad and matches(recording._names, name, wrapped.get(id(parameter), name)):
                    hook = untraced(partial(recording._on_parameter_gradient, f"{name}.grad"))
                    hooks.callback(hook_gradient(parameter, hook, under_fsdp).remove)
            hooks.enter_context(traced_again(model))
            yield

    def _before(self, path: str, wrapped: str, module: torch.nn.Module, args: Any, keywords: Mapping[str, Any]) -> None:
        if not self._instances:
            self._recording._writer.notes.update(self._notes())
        self._label(module)
        if not path and not is_in_backward():
            self._recording._start_pass()
            if self._ids and self._recording._wants_step():
                self._take_tokens(module, args, keywords)
        if self._inputs:
            self._take_inputs(joined(path, "input"), joined(wrapped, "input"), args, keywords)

    def _after(self, path: str, wrapped: str, module: torch.nn.Module, _args: Any, output: Any) -> None:
        names = output_name(path), output_name(wrapped)
        self._recording._take(*names, output, self._dims_of(*names), self._label(module))

    def _take_inputs(self, name: str, wrapped: str, args: Any, keywords: Mapping[str, Any]) -> None:
        self._recording._take(name, wrapped, args, self._dims_of(name, wrapped))
        has_first = bool(items_in(args, is_array))
        for key, value in keywords.items():
            # A module's dims fit its first argument, and not a mask or the positions, unless the pattern names those.
            own = [
                text
                for pattern, text in self._dims
                if matches(pattern, f"{name}.{key}", f"{wrapped}.{key}")
                and not (has_first and matches(pattern, name, wrapped))
            ]
            self._recording._take(f"{name}.{key}", f"{wrapped}.{key}", value, own[0] if own else None)
            has_first = has_first or bool(items_in(value, is_array))

    def _take_tokens(self, module: torch.nn.Module, args: Any, keywords: Mapping[str, Any]) -> None:
        given = {**dict(zip(inspect.signature(module.forward).parameters, args, strict=False)), **keywords}
        if "input_ids" not in given and args and is_tensor(args[0]) and not args[0].is_floating_point():
            given["input_ids"] = args[0]
        for name in _TOKEN_ARGUMENTS:
            if is_tensor(given.get(name)):
                self._recording._on_value(name, None, given[name])

    def _dims_of(self, name: str, wrapped: str) -> str | None:
        return next((text for pattern, text in self._dims if matches(pattern, name, wrapped)), None)

    def _label(self, module: torch.nn.Module) -> str:
        """What PyTorch's profiler calls it: it numbers the modules of a class as they are first called."""
        known = self._instances.setdefault(type(module), {})
        return f"{type(module).__name__}_{known.setdefault(id(module), len(known))}"
