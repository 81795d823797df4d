"""Finds the reference's partner for a module or an output that the port calls otherwise."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container
from typing import Any

import torch

from .._recording.dense import is_array
from .._recording.files import file_safe
from .._recording.naming import items_in, plain_modules
from .._recording.recorder import record, some_of

_SAMPLE = 64


def _samples(modules: dict[str, torch.nn.Module]) -> dict[Any, dict[str, torch.Tensor]]:
    """Some of the values of each module's own weights, by the shapes of those."""
    samples: dict[Any, dict[str, torch.Tensor]] = defaultdict(dict)
    for path, module in modules.items():
        weights = [weight.detach() for weight in module.parameters(recurse=False)]
        if weights and all(type(weight) is torch.Tensor and not weight.is_meta for weight in weights):
            parts = [weight.flatten()[:: weight.numel() // _SAMPLE | 1].to("cpu", torch.float32) for weight in weights]
            samples[tuple(weight.shape for weight in weights)][path] = torch.cat(parts)
    return samples


def renamed_modules(port: torch.nn.Module, reference: torch.nn.Module) -> dict[str, str]:
    """The reference's names for the port's modules, where only these two hold the same weights but for rounding."""
    ours, theirs = plain_modules(port), plain_modules(reference)
    if ours.keys() == theirs.keys():
        return {}
    del ours[""], theirs[""]
    candidates = _samples(theirs)
    pairs: list[tuple[str, str]] = []
    for shapes, samples in _samples(ours).items():
        if others := candidates.get(shapes):
            names, values = list(others), torch.stack(list(others.values()))
            for path, sample in samples.items():
                fits = torch.isclose(sample, values, rtol=2**-7, atol=2**-24).all(1)
                pairs += [(path, names[index]) for index in fits.nonzero().flatten().tolist()]
    of_port, of_reference = Counter(path for path, _ in pairs), Counter(name for _, name in pairs)
    renamed = {path: name for path, name in pairs if of_port[path] == of_reference[name] == 1}
    # A name that both have may mean two modules, as in a Sequential that has one more. Then no such name is trusted.
    if any(path != name and (path in theirs or name in ours) for path, name in renamed.items()):
        return {path: f"port.{path}" for path in ours} | renamed
    return renamed


class Outputs:
    """Pairs what the models return: by name, and otherwise by shape and order, as a tuple with a dict."""

    def __init__(self, of_port: Any) -> None:
        self._shapes = {suffix: _shape(array) for suffix, array in items_in(of_port, is_array)}
        self._port_type = type(of_port).__name__
        self._partners: dict[str, str | None] = {}
        self.reference_has_none = False

    def hook(self) -> Callable[..., None]:
        """For the reference. It is a function, so that a deep copy of the reference shares it."""
        return lambda _module, _args, output: self._record(output)

    def _record(self, output: Any) -> None:
        """Records each of the reference's outputs under its partner's name."""
        arrays = dict(items_in(output, is_array))
        partners = {suffix: suffix for suffix, array in arrays.items() if self._shapes.get(suffix, 0) == _shape(array)}
        tests: list[Callable[[str, str], bool]] = [
            lambda suffix, other: self._shapes[other] == _shape(arrays[suffix]),
            lambda suffix, other: suffix == other or len(arrays) == len(self._shapes),  # for `compare` to fail
        ]
        for fits in tests:
            for suffix in [suffix for suffix in arrays if suffix not in partners]:
                free = [other for other in self._shapes if other not in partners.values() and fits(suffix, other)]
                if free:
                    partners[suffix] = free[0]
        for suffix, other in partners.items():
            if suffix != other:
                record(f"output{other}", arrays[suffix])
        self._partners = {suffix: partners.get(suffix) for suffix in arrays}
        self.reference_has_none = not arrays

    def missing_from(self, replayed: Container[str]) -> list[str]:
        """The reference's outputs that are not compared."""
        pairs = self._partners.items()
        return [f"output{own}" for own, other in pairs if other is None or file_safe(f"output{other}") not in replayed]

    def require_a_pair(self) -> None:
        if set(self._partners.values()) == {None}:
            found = (
                f"the shapes {list(self._shapes.values())}" if self._shapes else f"a {self._port_type} with no tensor"
            )
            raise ValueError(
                f"the outputs cannot be compared: the reference returns {some_of(self.missing_from(()))}, and the port "
                f"{found}. Let it return the same tensors, alone or in a tuple, dict or dataclass"
            )


def _shape(array: Any) -> list[int] | None:
    return None if getattr(array, "is_nested", False) else list(getattr(array, "shape", ()))
