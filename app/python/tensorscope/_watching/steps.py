"""Notices the steps of optimisers, also those that a scaler skips."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Callable, Container, Iterable
from contextlib import ExitStack
from typing import Any, Protocol

import torch
from torch.amp.grad_scaler import GradScaler
from torch.optim.optimizer import Optimizer, register_optimizer_step_post_hook, register_optimizer_step_pre_hook

from .compiled import never_compiled
from .patching import wrapped


class Listener(Protocol):
    def own_parameters(self) -> Container[int]: ...
    def awaits_backward(self) -> bool: ...
    def on_loss(self, loss: Any) -> None: ...
    def check(self) -> None: ...
    def end_step(self) -> None: ...


def plain_optimizers(given: Any) -> list[Optimizer]:
    """One or several, without the wrappers of Accelerate and its like, which hand the step on."""
    found = []
    for each in [] if given is None else given if isinstance(given, Iterable) else [given]:
        while isinstance(inner := getattr(each, "__dict__", {}).get("optimizer"), Optimizer):
            each = inner
        if not isinstance(each, Optimizer):
            raise TypeError(f"optimizer must be a torch.optim.Optimizer, or a list of them, not {type(each).__name__}")
        found.append(each)
    return found


class Steps:
    """Calls `check` before the weights change, and `end_step` once every optimiser has had its turn.

    Optimisers and a scaler that were not given are taken up as they are used on the model.
    """

    def __init__(self, optimizers: list[Optimizer], scaler: Any, listener: Listener, cleanup: ExitStack) -> None:
        self.optimizers = weakref.WeakSet(optimizers)
        self.scaler = scaler
        self.stepped: set[int] = set()  # the optimisers that have had their turn in this step
        self._listener = listener
        self._are_given = self._has_searched = bool(optimizers)
        self._stepping: Optimizer | None = None
        self._scaling: Optimizer | None = None
        self._flags_are_unread = False
        cleanup.enter_context(register_optimizer_step_pre_hook(never_compiled(self._before_step)))
        cleanup.enter_context(register_optimizer_step_post_hook(never_compiled(self._after_step)))
        scaler_type = GradScaler if scaler is None else type(scaler)
        cleanup.enter_context(wrapped(scaler_type, "scale", self._around_scale))
        cleanup.enter_context(wrapped(scaler_type, "step", self._around_scaler_step))

    def search(self) -> None:
        """Before the first step, only the existence of an optimiser tells accumulated batches from single passes."""
        if not self._has_searched:
            self._has_searched = True
            alive = (each for each in gc.get_objects() if issubclass(type(each), Optimizer))
            self.optimizers.update(plain_optimizers([each for each in alive if self._changes_model(each)]))

    def unread_scalars(self) -> list[torch.Tensor]:
        """The loss scale, if there is one, and then the flags by which the scaler skips the step that it is in."""
        scale = getattr(self.scaler, "_scale", None)
        if scale is None or not self.scaler.is_enabled():
            return []
        flags: Iterable[torch.Tensor] = ()
        if self._flags_are_unread:
            self._flags_are_unread = False
            flags = self.scaler._found_inf_per_device(self._scaling).values()
        return [each.reshape(()) for each in (scale, *flags)]

    def _changes_model(self, optimizer: Optimizer) -> bool:
        own, groups = self._listener.own_parameters(), vars(optimizer).get("param_groups", ())
        return any(id(parameter) in own for group in groups for parameter in group["params"])

    def _counts(self, optimizer: Optimizer) -> bool:
        if not self._are_given and optimizer not in self.optimizers and self._changes_model(optimizer):
            self.optimizers.add(optimizer)
            self.search()
        return optimizer in self.optimizers

    def _begin_turn(self, optimizer: Optimizer) -> None:
        if id(optimizer) in self.stepped:
            self._listener.end_step()

    def _end_turn(self, optimizer: Optimizer) -> None:
        self.stepped.add(id(optimizer))
        if len(self.stepped) >= len(self.optimizers):
            self._listener.end_step()

    def _before_step(self, optimizer: Optimizer, args: Any, kwargs: Any) -> tuple[Any, Any] | None:
        if self._counts(optimizer):
            if self._scaling is None:
                self._begin_turn(optimizer)
                self._stepping = optimizer
        elif not self._changes_model(optimizer):
            return None
        self._listener.check()
        if callable(kwargs.get("closure")):
            return args, kwargs | {"closure": self._checked(kwargs["closure"])}
        if len(args) > 1 and callable(args[1]):
            return (args[0], self._checked(args[1]), *args[2:]), kwargs
        return None

    def _checked(self, closure: Callable[[], Any]) -> Callable[[], Any]:
        """L-BFGS and Lightning run the passes inside the step."""

        def run_and_check() -> Any:
            loss = closure()
            self._listener.check()
            return loss

        return run_and_check

    def _after_step(self, optimizer: Optimizer, _args: Any, _kwargs: Any) -> None:
        if optimizer is self._stepping:  # only once, where a subclass calls the step of its base
            self._stepping = None
            self._end_turn(optimizer)

    def _around_scale(self, scale: Callable[..., Any], scaler: Any, outputs: Any) -> Any:
        if not torch.compiler.is_compiling() and scaler.is_enabled() and self._listener.awaits_backward():
            self.scaler = self.scaler or scaler
            if scaler is self.scaler:
                self._listener.on_loss(outputs)
        return scale(scaler, outputs)

    def _around_scaler_step(
        self, step: Callable[..., Any], scaler: Any, optimizer: Any, *args: Any, **kwargs: Any
    ) -> Any:
        plain = plain_optimizers(optimizer)[0] if isinstance(optimizer, Optimizer) else None
        if plain is None or not scaler.is_enabled() or not self._counts(plain):
            return step(scaler, optimizer, *args, **kwargs)
        self._begin_turn(plain)
        self.scaler, self._scaling, self._flags_are_unread = scaler, optimizer, True
        try:
            result = step(scaler, optimizer, *args, **kwargs)
            if self._flags_are_unread:  # the optimiser was not called
                self._listener.check()
        finally:
            self._scaling, self._flags_are_unread = None, False
        self._end_turn(plain)
        return result

    @property
    def has_unread_flags(self) -> bool:
        return self._flags_are_unread
