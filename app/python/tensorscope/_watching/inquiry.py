"""Decides whether a step's readings hold a finding, and finds out what it can about it."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch

from .._recording.naming import joined, output_name
from . import findings
from .buffers import BUFFERS
from .findings import Finding
from .hooks import LOSS, Hooks, is_own_hook
from .origins import CannotRerun
from .passes import Pass
from .readings import Reading, finite_peak_of, is_finite, range_of
from .rerun import Rerun


def _is_part_of_model(hook: Any) -> bool:
    """The hooks of weight_norm, spectral_norm and prune compute a weight."""
    return is_own_hook(hook) or type(hook).__module__.startswith("torch.nn.utils")


def _agrees(rerun: Rerun, readings: list[Reading], closely: bool) -> bool:
    """Whether the outputs are what they were the first time. Some of them may not have been measured then."""
    again: dict[str, list[tuple[float, float]]] = {}
    for name, low, high in reversed(rerun.ranges):
        again.setdefault(name, []).append((low, high))
    for column, _, *first in readings:
        if column.kind == "output" and column is not BUFFERS and again.get(column.name):
            for old, new in zip(first, again[column.name].pop(), strict=True):
                if column.holds_missing:
                    break
                if (column.holds_mask or column.name in rerun.masks) and -math.inf in (old, new):
                    break  # it may have been measured without the mask
                if math.isfinite(old) != math.isfinite(new):
                    return False
                if closely and math.isfinite(old) and not math.isclose(old, new, rel_tol=1e-3):
                    return False
    return True


class Inquiry:
    """`weight_cause` says how a parameter may have come to be not finite. `trouble` gathers what went wrong."""

    def __init__(self, hooks: Hooks, readings: list[Reading], weight_cause: Callable[[torch.Tensor], str]) -> None:
        self.trouble: list[str] = []
        self.peaks_beside_masks: dict[str, float] = {}
        self._hooks, self._readings, self._weight_cause = hooks, readings, weight_cause
        self._is_repeated: dict[Pass, bool] = {}  # whether a pass that was run again gave the same outputs

    def first_finding(self, with_gradients: bool) -> Finding | None:
        for index, reading in enumerate(self._readings):
            column = reading.column
            if reading.is_finite or column.holds_missing or (column.is_gradient and not with_gradients):
                continue
            if reading.may_be_mask and (column.holds_mask or column.kind == "input"):
                column.holds_mask = True  # if it is none, the NaN that comes of it is traced back to it
            elif finding := self._look_into(index):
                return finding
        for reading in self._bad_inputs():  # they have not spread, so the model takes them for missing values
            reading.column.holds_missing = True
            if reading.during and (kept := dict(reading.during.inputs()).get(reading.column.name)) is not None:
                self.peaks_beside_masks[reading.column.name] = finite_peak_of(kept)
        return None

    def without_scale(self, reading: Reading, scale: float) -> Finding | None:
        """What is left of a scaled gradient's NaN or infinity in one more run of its pass, with no loss scale."""
        if reading.during and reading.during.start and not self._hooks.why_no_rerun:
            with suppress(Exception):
                rerun = self._run(reading.during, _is_part_of_model, True, scale=scale)
                if rerun.origin and _agrees(rerun, self._readings_of(reading.during), closely=False):
                    return self._from_origin(rerun, reading.during)
        return None

    def _readings_of(self, during: Pass | None) -> list[Reading]:
        return [each for each in self._readings if each.during is during]

    def _bad_inputs(self) -> list[Reading]:
        inputs = (each for each in self._readings if each.column.kind == "input")
        return [each for each in inputs if not each.is_finite and not each.may_be_mask]

    def _blame_batch(self, during: Pass | None) -> Finding | None:
        for column, own, *extremes in self._bad_inputs():
            if own and own is during:
                return findings.came_with_input(column.name, column.module, extremes, dict(own.inputs()))
        return None

    def _blame_loss(self, reading: Reading) -> Finding:
        during, tensors = reading.during, {}
        if during and during.start and not self._hooks.why_no_rerun:
            with suppress(Exception):
                rerun = self._run(during, _is_part_of_model, backward=False)
                if not rerun.origin and _agrees(rerun, self._readings_of(during), closely=True):
                    tensors = rerun.inputs_and_outputs
        return findings.made_in_loss(
            reading, dict(during.inputs()) | tensors | during.output_gradients if during else {}
        )

    def _look_into(self, index: int) -> Finding | None:
        reading = self._readings[index]
        column, during = reading.column, reading.during
        inputs = dict(during.inputs()) if during else {}
        if column.kind == "input":  # it is blamed where it spreads, unless the pass has raised or returns only integers
            own = (each.column for each in self._readings_of(during) if each.column not in (LOSS, BUFFERS))
            has_output = any(each.kind == "output" and each.module == column.module for each in own)
            return None if has_output else self._blame_batch(during)
        if column is LOSS:
            return self._blame_loss(reading)
        if column is BUFFERS:
            spoilt = self._hooks.buffers.first_spoilt()
            cause = "It is a buffer, and was first seen so after a pass whose outputs have no finding."
            return spoilt and findings.came_with_weight(*spoilt, cause, inputs)
        from_outside = self._comes_from_outside(index)
        try:
            original, rerun = self._reproduce(reading, from_outside)
        except Exception as error:
            why = error if isinstance(error, CannotRerun) else f"{type(error).__name__}: {error}"
            reason = f"the pass could not be run again: {why}"
        else:
            reason = "the pass gave other values when it was run again"
            if original and rerun:
                self._note_masks(rerun)
                return self._from_origin(rerun, original) if rerun.origin else None
            if column.is_gradient and not from_outside and all(self._is_repeated.values()):
                return findings.made_beside_outputs(reading, self._hooks.modules, inputs)
        if from_outside:
            return self._blame_loss(reading)
        if reading.may_be_mask:
            column.holds_mask = True
            self.trouble.append(f"The -inf in {column.name} is taken for a mask, unchecked, because {reason}.")
            return None
        return self._blame_batch(during) or self._from_readings(index, reason)

    def _reproduce(self, reading: Reading, from_outside: bool) -> tuple[Pass | None, Rerun | None]:
        """A gradient may come from another pass: one that shares the parameter, or that took this one's output."""
        others = {each.during: None for each in self._readings if each.column.kind == "gradient" and each.during}
        if reading.during:
            others.pop(reading.during, None)
        elif not others or reading.column.kind != "parameter_gradient":
            raise CannotRerun("no call of the model was seen to lead to it")
        if reading.column.kind == "parameter_gradient":
            passes = [reading.during, *others]
        elif from_outside:
            passes = [each for each in others if each and any(tensor.requires_grad for _, tensor in each.inputs())]
            gradients = (each for each in self._readings if each.during is reading.during and each.column.is_gradient)
            if next(gradients) is not reading:  # another of its outputs may be computed from this one
                passes.append(reading.during)
        else:
            passes = [reading.during]
        for each in passes:
            if each and (rerun := self._run_again(each, reading)):
                return each, rerun
        return None, None

    def _run_again(self, original: Pass, reading: Reading) -> Rerun | None:
        """First without the user's hooks, which may count or log. They run only if the values depend on them."""
        if self._hooks.why_no_rerun or original.start is None:
            raise CannotRerun(self._hooks.why_no_rerun or "it belongs to an earlier step")
        own, name = self._readings_of(original), reading.column.name
        backward = reading.column.is_gradient
        attempts: list[Callable[[Any], bool]] = [lambda _: True]
        if original.start.has_hooks_beyond(_is_part_of_model):
            attempts.insert(0, _is_part_of_model)
        for is_kept in attempts:
            is_last = is_kept is attempts[-1]
            try:
                rerun = self._run(original, is_kept, backward)
            except Exception:
                if is_last:
                    raise
                continue
            self._is_repeated[original] = _agrees(rerun, own, closely=True)
            explains = rerun.origin or name in rerun.missing or (reading.may_be_mask and name in rerun.masks)
            if explains and _agrees(rerun, own, closely=not is_last):
                if rerun.origin and backward:
                    keeping = self._run(original, is_kept, backward, rerun.origin.call.index)
                    return keeping if keeping.origin else rerun
                return rerun
        return None

    def _run(
        self,
        original: Pass,
        is_kept: Callable[[Any], bool],
        backward: bool,
        wanted: int | None = None,
        scale: float = 1,
    ) -> Rerun:
        rerun = Rerun(original, backward, wanted, scale)
        with self._hooks.reporting_to(rerun), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the first run has given them
            rerun.run(is_kept)
        return rerun

    def _note_masks(self, rerun: Rerun) -> None:
        missing = {} if rerun.origin else rerun.missing
        self.peaks_beside_masks |= rerun.masks | missing
        for column, *_ in self._readings:
            if column.kind == "output":
                column.holds_mask |= column.name in rerun.masks
                column.holds_missing |= column.name in missing

    def _from_origin(self, rerun: Rerun, during: Pass) -> Finding:
        origin, modules = rerun.origin, self._hooks.modules
        assert origin is not None
        tensors, inputs = findings.kept_with(origin, modules), dict(during.inputs())
        if origin.given is None:
            made = findings.made_in_module(origin, rerun.seen_in, modules)
            if origin.met and not origin.met.is_mask and origin.met.given in inputs:
                batch = findings.came_with_input(
                    origin.met.given, during.path, range_of(inputs[origin.met.given]), inputs | made.tensors
                )
                return replace(batch, text=f"{batch.text} It spoils no output, but a gradient. {made.text}")
            return made
        if origin.given in inputs:
            return findings.came_with_input(origin.given, during.path, range_of(inputs[origin.given]), inputs | tensors)
        path, _, name = origin.given.rpartition(".")
        weight = getattr(modules[path], name)
        return findings.came_with_weight(origin.given, weight, self._weight_cause(weight), tensors)

    def _comes_from_outside(self, index: int) -> bool:
        """Whether it is the gradient of one of a pass's own outputs, and none inside the pass came before it."""
        column, during, _, _ = self._readings[index]
        if during is None or column.kind != "gradient" or column.name not in during.output_gradients:
            return False
        return not any(
            each.during is during and each.column.is_gradient and each.column.name not in during.output_gradients
            for each in self._readings[:index]
        )

    def _from_readings(self, index: int, reason: str) -> Finding:
        reading = self._readings[index]
        path = reading.column.module
        if reading.column.kind == "output":
            for name, weight in self._hooks.modules[path].named_parameters(recurse=False):
                if not is_finite(weight):
                    return findings.came_with_weight(joined(path, name), weight, self._weight_cause(weight), {})
        elif reading.column.kind == "gradient":
            # It comes from a module that took this output: the innermost whose own gradient arrived just before.
            before = [each.column for each in self._readings[:index] if each.column.kind == "gradient"]
            path = before[-1].module if before else path
        self.trouble.append(f"The tensors of {output_name(path)} could not be kept, because {reason}.")
        finding = findings.only_seen(reading, path, reason, dict(reading.during.inputs()) if reading.during else {})
        if reading.column.kind == "parameter_gradient" and self._hooks.why_no_rerun:
            finding.text += " This gradient is a sum over the ranks, so it may have come from another rank."
        return finding
