"""Gathers the readings into steps, has them looked into while the weights are still the same, and writes them."""

from __future__ import annotations

import math
import os
import sys
import warnings
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from torch.nn import Module
from torch.optim.optimizer import Optimizer

from .._recording.files import count_of_ranks
from .._recording.naming import plain_parameters
from . import findings
from .buffers import BUFFERS
from .findings import Finding
from .hooks import LOSS, Hooks
from .inquiry import Inquiry
from .journal import Journal
from .passes import Pass
from .readings import Reading, fetch, range_of
from .steps import Steps

# A step that holds more than this is checked early, at the price of one more wait for the device.
_MOST_PASSES = 64
_MOST_HELD_BYTES = 2**28

# Skipped steps are run again to tell an overflow from a true NaN: a few at first, and one more for each so many steps.
_FIRST_TRIALS = 3
_STEPS_A_TRIAL = 500

_NO_CALL = (
    "No call of the model was seen, so its outputs are not watched. A model cannot be followed where it is called "
    "inside a compiled function, by DataParallel or in another process."
)


class Watcher:
    def __init__(
        self, model: Module, journal: Journal, optimizers: list[Optimizer], scaler: Any, every: int, cleanup: ExitStack
    ) -> None:
        self._journal, self._every = journal, every
        self._step = 0
        self._scale: float | None = None
        self._is_skipped = False
        self._skipped_in_a_row = 0
        self._trials = {False: 0, True: 0}  # apart for a NaN, so that the routine infinities do not use them up
        self._has_optimizer = bool(optimizers)
        self._entered: set[int] = set()  # the modules that began a pass in this step
        self._unchecked: list[Pass] = []
        self._has_gradient = self._is_training = False  # in this step
        self._has_seen_pass = self._is_finishing = False
        self._found_in: int | None = None
        self._topics: set[str] = set()
        self._unsaid: list[str] = []
        self._hooks = Hooks(model, self, cleanup)
        self._steps = Steps(optimizers, scaler, self, cleanup)

    def warn(self, text: str, topic: str | None = None, **more: Any) -> None:
        """Once for each topic, and not before the next check: a hook is no place for a warning to be raised in."""
        if (topic or text) not in self._topics:
            self._topics.add(topic or text)
            self._journal.add("warning", text=text, **more)
            self._unsaid.append(text)

    def own_parameters(self) -> Container[int]:
        return self._hooks.parameters

    def awaits_backward(self) -> bool:
        return self._has_gradient

    def on_loss(self, loss: Any) -> None:
        self._hooks.measure_loss(loss)

    def before_pass(self, module: Module) -> None:
        if self._steps.stepped or (id(module) in self._entered and self._passes_are_steps()):
            self.end_step()
        elif (
            len(self._unchecked) >= _MOST_PASSES or sum(each.held_bytes for each in self._unchecked) > _MOST_HELD_BYTES
        ):
            self.check()
        self._entered.add(id(module))
        self._has_seen_pass = True
        self._has_gradient |= torch.is_grad_enabled()
        self._is_training |= torch.is_grad_enabled() and module.training
        self._look_for_optimizers()

    def after_pass(self, finished: Pass) -> None:
        self._unchecked.append(finished)
        if finished.has_gradient:
            return
        # An evaluation may swap the weights, and a generation overwrites its cache, before any optimiser steps.
        if not finished.path and not self._has_gradient and not self._steps.optimizers:
            self.end_step()
        else:
            self.check()

    def on_backward(self) -> None:
        self._is_training = True
        if self._passes_are_steps():  # the weights may be changed by hand as soon as the backward pass is over
            torch.autograd.Variable._execution_engine.queue_callback(self.check)

    def _look_for_optimizers(self) -> None:
        """Until the first is known, each pass has been a step. Those were an evaluation, and belong to step 0."""
        if self._is_training:
            self._steps.search()
        if not self._has_optimizer and self._steps.optimizers:
            self._has_optimizer = True
            if self._step:
                with self._guarded():
                    self._journal.reopen_first_step()
                    self._step, self._hooks.measures_all = 0, True
                    self._found_in = None if self._found_in is None else 0

    def _passes_are_steps(self) -> bool:
        self._look_for_optimizers()
        return not self._steps.optimizers

    def check(self) -> None:
        """The one wait for the device."""
        self._look_for_optimizers()
        if not self._hooks.pending and not self._steps.has_unread_flags:
            return
        with self._guarded():
            pending, self._hooks.pending, self._unchecked = self._hooks.pending, [], []
            of_scaler = self._steps.unread_scalars()
            numbers = fetch([scalar for _, _, extremes in pending for scalar in extremes] + of_scaler)
            if of_scaler:
                self._scale, *flags = numbers[-len(of_scaler) :]
                self._is_skipped |= any(flags)
            pairs = zip(pending, numbers[::2], numbers[1::2], strict=False)
            readings = [Reading(column, during, low, high) for (column, during, _), low, high in pairs]
            beside_masks = {} if math.isfinite(sum(numbers)) or self._found_in is not None else self._inquire(readings)
            if self._hooks.measures_all:
                for reading in readings:
                    if reading.column is not LOSS and reading.column is not BUFFERS:
                        peak = reading.peak()
                        if beside_masks and not reading.is_finite:
                            peak = max(peak, beside_masks.get(reading.column.name, 0))
                        self._journal.note(reading.column, peak)

    def _scale_would_collapse(self) -> bool:
        """Scaled gradients overflow as a matter of routine, until the scale has nowhere left to go."""
        return self._scale is not None and self._scale * self._steps.scaler.get_backoff_factor() < 1

    def _inquire(self, readings: list[Reading]) -> dict[str, float]:
        collapses = self._scale_would_collapse()
        inquiry = Inquiry(self._hooks, readings, self._weight_cause)
        finding = inquiry.first_finding(with_gradients=self._scale is None or collapses)
        for text in inquiry.trouble:
            self.warn(text)
        if finding:
            if finding.is_backward and collapses:
                since = f", with every step skipped since step {self._step - self._skipped_in_a_row}"
                finding.text += f" The loss scale falls below 1{since if self._skipped_in_a_row else ''}."
            self._report(finding, self._step)
        elif self._scale is not None and "incurable" not in self._topics:
            self._try_without_scale(inquiry, readings, self._scale)
        return inquiry.peaks_beside_masks

    def _try_without_scale(self, inquiry: Inquiry, readings: list[Reading], scale: float) -> None:
        first = next((each for each in readings if each.column.is_gradient and not each.is_finite), None)
        if not first or not first.during or first.column.name in first.during.output_gradients:
            return  # what comes from the loss cannot be run again
        if self._trials[math.isnan(first.high)] >= _FIRST_TRIALS + self._step // _STEPS_A_TRIAL:
            return
        self._trials[math.isnan(first.high)] += 1
        if cause := inquiry.without_scale(first, scale):
            text = f"The scaler skips step {self._step} for a gradient that no loss scale makes finite. {cause.text}"
            self.warn(text, "incurable", incurable={"step": self._step, "name": cause.name, "op": cause.op})

    def _weight_cause(self, weight: torch.Tensor) -> str:
        if not isinstance(weight, torch.nn.Parameter):
            return "It is a buffer or an attribute, which an earlier pass or the run itself has set."
        if self._step == 0 and not self._steps.stepped:
            return "It did so before the first optimiser step."
        cause = "No earlier pass has a finding, so it came from the optimiser or other code that changes weights"
        if (count_of_ranks() or 1) > 1:
            cause += ", unless another rank has an earlier finding"
        for group in (group for optimizer in self._steps.optimizers for group in optimizer.param_groups):
            eps = group.get("eps")
            is_lost = isinstance(eps, float) and eps > 0 and not torch.tensor(eps, dtype=weight.dtype)
            if is_lost and any(each is weight for each in group["params"]):
                return f"{cause}: the optimiser's eps of {eps:g} is 0 in this weight's dtype."
        return f"{cause}."

    def _report(self, finding: Finding, step: int) -> None:
        self._found_in, self._hooks.keeps_starts = step, False
        dump = None
        if finding.tensors:
            try:
                dump, left_out = self._journal.keep(finding.tensors.items(), step)
            except Exception as error:
                self.warn(f"The tensors of {finding.name} could not be written: {error}")
            else:
                for name, why in left_out.items():
                    self.warn(f"{name} could not be kept: {why}")
        items = {"name": finding.name, "pass": "backward" if finding.is_backward else "forward", "op": finding.op}
        self._journal.add("first_nonfinite", step=step, **items, dump=dump, text=finding.text)
        self._unsaid.append(f"Step {step}: {finding.text} See `tensorscope watch {self._journal.folder}`.")

    def end_step(self, unfinished: bool = False) -> None:
        self.check()
        with self._guarded():
            if not self._has_seen_pass:
                self.warn(_NO_CALL)
            if self._is_skipped and self._found_in is None and self._scale_would_collapse():
                self._report(findings.collapse_without_cause(plain_parameters(self._hooks.modules[""])), self._step)
            scale = self._scale if self._scale is not None and math.isfinite(self._scale) else None
            self._journal.add_step(self._step, scale, self._is_skipped, self._hooks.measures_all, unfinished)
            self._skipped_in_a_row = self._skipped_in_a_row + 1 if self._is_skipped else 0
            self._step += 1
            self._scale, self._is_skipped, self._has_gradient, self._is_training = None, False, False, False
            self._entered.clear()
            self._steps.stepped.clear()
            self._unchecked = []
            self._hooks.release_passes()
            self._hooks.measures_all = self._step % self._every == 0

    def finish(self) -> None:
        """The run may have left in mid-step, because of the very NaN."""
        self._is_finishing = True
        self.check()
        if self._steps.stepped or (self._entered and self._passes_are_steps()):
            self.end_step()
        elif self._has_gradient or self._found_in == self._step or (self._entered and self._step == 0):
            self.end_step(unfinished=True)
        with self._guarded():
            if not self._has_seen_pass:
                self.warn(_NO_CALL)
            if self._found_in is None and self._step:
                self._check_weights()
        with self._guarded():
            self._journal.add("end")
            self._is_finishing = False

    def _check_weights(self) -> None:
        """No pass has used what the last step made of them."""
        for name, weight in plain_parameters(self._hooks.modules[""]).items():
            if weight.requires_grad and not torch.nn.parameter.is_lazy(weight) and not range_of(weight)[1] < math.inf:
                self._report(findings.came_with_weight(name, weight, self._weight_cause(weight), {}), self._step - 1)
                return

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """No failure of the watch ends the run."""
        try:
            yield
        except Exception as error:
            self.warn(f"Step {self._step} was not checked in full: {type(error).__name__}: {error}", "failure")
        try:
            self._journal.flush()
        except OSError as error:
            self._unsaid.append(f"Nothing more is written to {self._journal.folder}: {error}")
        while self._unsaid and not self._is_finishing:  # a warning may be raised, and the file is to be whole
            warnings.warn(f"tensorscope.watch: {self._unsaid.pop(0)}", RuntimeWarning, stacklevel=_level_of_user())


def _level_of_user() -> int:
    libraries = (str(Path(__file__).parent) + os.sep, str(Path(torch.__file__).parent) + os.sep)
    level, frame = 1, sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_filename.startswith(libraries) or frame.f_globals.get("__name__") == "contextlib"
    ):
        level, frame = level + 1, frame.f_back
    return level
