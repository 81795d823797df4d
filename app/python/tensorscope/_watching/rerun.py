"""Runs a pass again, with every operator checked, until a NaN or an infinity leaves a module."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

from .._recording.naming import output_name, tensors_in
from .origins import Call, Origin, Origins
from .passes import Pass, named_inputs
from .readings import finite_peak_of, is_finite, range_of

_TAG = "tensorscope.call"


class _Found(BaseException):
    """Ends the pass. It is no Exception, so that the model cannot catch it."""


class Rerun:
    """The watch's hooks call `enter` and `leave` while this runs.

    A backward pass would have to keep the tensors of all calls until one is to blame. It keeps those of the call
    `wanted` instead, which an earlier run has told. It is run without the loss scale, if that is given as `scale`.
    """

    def __init__(self, original: Pass, backward: bool, wanted: int | None = None, scale: float = 1) -> None:
        self.origin: Origin | None = None
        self.seen_in = ""
        self.ranges: list[tuple[str, float, float]] = []  # of each output
        self.masks: dict[str, float] = {}  # the outputs that hold a mask, with the largest |x| beside it
        self.missing: dict[str, float] = {}  # the same for the inner ones that pass on the batch's NaN
        self._original, self._backward, self._wanted, self._scale = original, backward, wanted, scale
        self._batch = dict(original.inputs())
        self._stack: list[Call] = []
        self._latest = Call(0, original.path)
        self._count = 0
        self._in_backward = False

    @property
    def inputs_and_outputs(self) -> dict[str, torch.Tensor]:
        """Of the whole pass, after a forward pass with no origin."""
        return self._latest.tensors

    def run(self, is_kept: Callable[[Any], bool]) -> None:
        start = self._original.start
        assert start is not None
        with start.restored(is_kept) as state:
            args, kwargs = start.fresh_arguments()
            given = dict(named_inputs(self._original.path, args, kwargs)) | state
            self._origins = Origins(given, self._place)
            try:
                with suppress(_Found), self._origins:
                    with start.forward_modes():
                        output = self._original.module(*args, **kwargs)
                    if self._backward and not self.origin:
                        self._run_backward(output, given)
            except Exception:
                if not self.origin:  # else the model has refused the NaN, as it may have done the first time
                    raise
            finally:
                self._origins.undo_writes()

    def enter(self, path: str, args: Any, kwargs: Any) -> None:
        self._count += 1
        call, inputs = Call(self._count, path), named_inputs(path, args, kwargs)
        if self._backward:
            _tag(inputs, self._place()[0])
        with _disable_current_modes():
            self._keep(call, inputs)
        self._stack.append(call)

    def leave(self, path: str, output: Any) -> None:
        call = self._stack[-1]
        outputs = [(output_name(path) + suffix, tensor) for suffix, tensor in tensors_in(output)]
        with _disable_current_modes():
            self._keep(call, outputs)
            for name, tensor in outputs:
                if tensor.is_floating_point() and tensor.numel() and not self._in_backward and not self.origin:
                    self._check_output(name, tensor)
        if self._backward:
            _tag(outputs, call)
            for name, tensor in outputs:
                if tensor.grad_fn is not None:
                    tensor.register_hook(partial(self._check_gradient, call, f"{name}.grad"))
        self._latest, call.is_over = self._stack.pop(), True
        if self.origin and self.origin.call.is_over:
            raise _Found

    def _keep(self, call: Call, tensors: list[tuple[str, torch.Tensor]]) -> None:
        if not self._backward or call.index == self._wanted:
            call.tensors.update((name, tensor.detach().to("cpu", copy=True)) for name, tensor in tensors)

    def _place(self) -> tuple[Call, bool]:
        if self._stack:
            return self._stack[-1], False
        node: Any = torch._C._current_autograd_node() if self._in_backward else None
        if node is not None:
            self._latest = node.metadata.get(_TAG, self._latest)
        # A checkpoint repeats forward code in the backward pass, with gradients on.
        return self._latest, self._in_backward and not torch.is_grad_enabled()

    def _check_output(self, name: str, tensor: torch.Tensor) -> None:
        low, high = range_of(tensor)
        self.ranges.append((name, low, high))
        if not (math.isfinite(low) and math.isfinite(high)):
            origin = self._origins.of(tensor)
            if origin.is_mask and high < math.inf:
                self.masks[name] = max(self.masks.get(name, 0), finite_peak_of(tensor))
            elif origin.given in self._batch and len(self._stack) > 1:
                self.missing[name] = max(self.missing.get(name, 0), finite_peak_of(tensor))
            else:
                self.origin, self.seen_in = origin, name

    def _check_gradient(self, call: Call | None, name: str, gradient: torch.Tensor | None) -> None:
        if gradient is None or self.origin:
            return
        with _disable_current_modes():
            if call:
                self._keep(call, [(name, gradient)])
            if not is_finite(gradient):
                self.origin, self.seen_in = self._origins.of(gradient), name
                self._keep(self.origin.call, [(name, gradient)])

    def _run_backward(self, output: Any, given: dict[str, torch.Tensor]) -> None:
        """The loss is not known here, but the gradients that it gave the outputs are."""
        ends: dict[torch.Tensor, torch.Tensor] = {}
        with _disable_current_modes():
            for suffix, tensor in tensors_in(output):
                kept = self._original.output_gradients.get(f"{output_name(self._original.path)}{suffix}.grad")
                if kept is not None and tensor.requires_grad and is_finite(kept):
                    ends[tensor] = kept / self._scale
                    # What was kept already has the share of other outputs that are computed from this one.
                    tensor.register_hook(lambda _, whole=ends[tensor]: whole)
        for name, tensor in given.items():
            if tensor.requires_grad and tensor.is_leaf:
                tensor.register_hook(partial(self._check_gradient, None, f"{name}.grad"))
                tensor.register_post_accumulate_grad_hook(_drop_gradient)
        self._in_backward = True
        if ends:
            torch.autograd.backward(list(ends), list(ends.values()))


def _drop_gradient(tensor: torch.Tensor) -> None:
    tensor.grad = None


def _tag(tensors: list[tuple[str, torch.Tensor]], call: Call) -> None:
    """Gives the call those nodes of autograd behind the tensors that no other call has."""
    nodes: list[Any] = [tensor.grad_fn for _, tensor in tensors]
    while nodes:
        node = nodes.pop()
        if node is not None and _TAG not in node.metadata:
            node.metadata[_TAG] = call
            nodes += [earlier for earlier, _ in node.next_functions]
