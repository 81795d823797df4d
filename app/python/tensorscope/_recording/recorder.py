"""A recording in progress: which values it takes, and what it has to say of those that it did not."""

from __future__ import annotations

import re
import sys
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

from .compiled import refusing_compiled, untraced
from .dense import dense_copy, is_array
from .files import DumpWriter
from .lazy import is_instance, is_tensor, torch
from .naming import items_in
from .sharded import layout_of

_active: list[Capture] = []
# JAX runs a jitted function again without its Python, so these calls of `record` do not recur inside a capture.
_traced_by_jax: set[str] = set()
_JAX_WAY_OUT = (
    "run it under `jax.disable_jit()`, or call `jax.debug.callback(functools.partial(record, NAME), x, ordered=True)`"
)


def matches(pattern: re.Pattern[str], name: str, wrapped_name: str) -> bool:
    """A pattern that spells out a wrapper, as `^_orig_mod\\.` does, is also tried on the name that includes it."""
    return bool(
        pattern.search(name) or (re.search("module|_orig_mod", pattern.pattern) and pattern.search(wrapped_name))
    )


def some_of(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _holds_tracer(value: Any) -> bool:
    return bool(items_in(value, lambda item: is_instance(item, "jax.core", "Tracer")))


def _wait_for_jax() -> None:
    """Its callbacks run in the background."""
    if jax := sys.modules.get("jax"):
        jax.effects_barrier()


def _is_numbers(value: Any) -> bool:
    return isinstance(value, Number) or (isinstance(value, list) and bool(value) and all(map(_is_numbers, value)))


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
        self._writer = DumpWriter(folder)
        self.step = 0
        self.rank = self._writer.rank
        self._gradients = gradients
        self._steps = steps
        self._names = re.compile(names or "")
        self._parallel = dict(parallel or {})
        self._step_has_run = False
        self._open = True
        self._has_gradient = False
        self._has_left_step = False
        self._other_names: dict[str, None] = {}
        self._left_out: dict[str, str] = {}
        self._unseen_in_jax = set(_traced_by_jax)
        self._record_given = untraced(self._take_given)

    def next_step(self) -> None:
        _wait_for_jax()
        self.step += 1
        self._step_has_run = False

    def record(self, name: str, value: Any, dims: str | None = None, module: str | None = None) -> None:
        """Write each tensor in `value`, and with `gradients` its gradient once that is known."""
        self._record_given(name, value, dims, module)

    def _take_given(self, name: str, value: Any, dims: str | None, module: str | None) -> None:
        if not isinstance(name, str):
            raise TypeError(f"record takes the name first and then the value, but the name is a {type(name).__name__}")
        self._unseen_in_jax.discard(name)
        if not self._wants_step() or (not (found := items_in(value, is_array)) and not self._wants(name, name)):
            return
        if _holds_tracer(value) and any(self._wants(name + suffix, name + suffix) for suffix, _ in found):
            raise RuntimeError(f"{name} has no values yet, as jax.jit, grad, vmap or scan traces it: {_JAX_WAY_OUT}")
        if found:
            self._take(name, name, value, dims, module)
        elif _is_numbers(value):
            self._on_value(name, dims, value, module)
        else:
            self._left_out.setdefault(name, f"a {type(value).__name__} holds no array with values")

    def _wants_step(self) -> bool:
        is_wanted = self._steps is None or self.step in self._steps
        self._has_left_step |= not is_wanted
        return is_wanted

    def _wants(self, name: str, wrapped_name: str) -> bool:
        is_wanted = matches(self._names, name, wrapped_name)
        if not is_wanted:
            self._other_names[name] = None
        return is_wanted

    def _take(self, name: str, wrapped_name: str, value: Any, dims: str | None, module: str | None = None) -> None:
        for suffix, array in items_in(value, is_array) if self._wants_step() else ():
            if self._wants(name + suffix, wrapped_name + suffix):
                self._on_value(name + suffix, dims, array, module)
                if self._gradients and is_tensor(array) and array.requires_grad and not array.is_leaf:
                    array.register_hook(partial(self._on_gradient, self.step, f"{name}{suffix}.grad", dims))

    def _start_pass(self) -> None:
        if self._step_has_run:
            self.next_step()
        self._step_has_run = True

    def _on_value(self, name: str, dims: str | None, value: Any, module: str | None = None) -> None:
        self._write(self.step, name, value, {"dims": dims, "module": module})

    def _on_gradient(self, step: int, name: str, dims: str | None, gradient: torch.Tensor) -> torch.Tensor | None:
        """What it returns takes the gradient's place."""
        self._has_gradient = True
        self._write(step, name, gradient, {"dims": dims})
        return None

    def _on_parameter_gradient(self, name: str, gradient: torch.Tensor) -> None:
        if self._wants_step():
            self._has_gradient = True
            dims, parallel = layout_of(gradient)
            self._write(
                self.step, name, gradient, {"dims": dims, "sglang_parallel_info": {**self._parallel, **parallel}}
            )

    def _write(self, step: int, name: str, value: Any, meta: Mapping[str, Any]) -> None:
        if not self._open or value is None:
            return
        try:
            dense = dense_copy(value)
        except (TypeError, ValueError, RuntimeError, BufferError) as error:
            self._left_out.setdefault(name, str(error).partition("\n")[0])
        else:
            self._writer.write(step, name, dense, {"sglang_parallel_info": self._parallel, **meta})

    def _omissions(self, has_model: bool) -> Iterator[str]:
        """What a user would look for in the dump, and not find."""
        if self._left_out:
            name, cause = next(iter(self._left_out.items()))
            others = f". Nor were {some_of(list(self._left_out)[1:])}" if len(self._left_out) > 1 else ""
            yield f"{name} was not recorded: {cause}{others}"
        if unseen := sorted(name for name in self._unseen_in_jax if not has_model and self._names.search(name)):
            _traced_by_jax.difference_update(unseen)  # it may have no part in later captures
            yield f"a function that JAX traced before the block does not record {some_of(unseen)}: {_JAX_WAY_OUT}"
        if self._writer.count > 0 and self._gradients and not self._has_gradient:
            yield "no gradient was recorded: call backward() inside the block, on what depends on the recorded tensors"
        if self._writer.count > 0 or self._left_out or unseen:
            return
        if self._other_names:
            cause = f"names={self._names.pattern!r} matches none of {some_of(list(self._other_names))}"
        elif self._has_left_step:
            cause = f"the last step was {self.step}, and `steps` has none up to that"
        else:
            hint = "Was it called, and not a copy of it, or a graph that CUDA or torch.compile has recorded?"
            cause = f"no module of the model gave a tensor. {hint}" if has_model else "`record` was not called"
        yield f"nothing was recorded in {self._writer.folder}: {cause}"


@contextmanager
def recording_into(recording: Capture, splits_new_graphs: bool = False) -> Iterator[None]:
    _active.append(recording)
    try:
        with refusing_compiled(splits_new_graphs):
            yield
        _wait_for_jax()
    finally:
        _active.remove(recording)


def active_recording() -> Capture | None:
    return _active[-1] if _active else None


def record(name: str, tensor: Any, dims: str | None = None) -> None:
    """Record a value that no module returns, such as q after RoPE. Outside `capture` it does nothing.

    tensor: a tensor of PyTorch, an array of NumPy or JAX, a number, or a tuple, list, mapping or dataclass of arrays
    dims:   its dims string, as in "b heads[tp] s d"
    """
    if _active:
        _active[-1].record(name, tensor, dims)
    elif type(tensor).__name__.endswith("Tracer"):  # a test that torch.compile sees through
        _traced_by_jax.add(name)
