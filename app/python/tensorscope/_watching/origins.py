"""Follows each NaN and infinity from the operator that makes it through those that pass it on.

The first operator that gives one is often harmless: `where` may drop its result, or it may be filling in a mask.
So every such tensor carries its origin, and only the origin of what leaves a module is a finding.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.weak import WeakIdKeyDictionary

from .._recording.naming import tensors_in
from .readings import is_finite, plain_values, range_of

_COLLECTIVES = ("c10d", "_c10d_functional", "c10d_functional", "_c10d_functional_autograd", "_dtensor", "symm_mem")
_UNINITIALISED = ("empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided")


class CannotRerun(Exception):
    """Its text completes "The pass could not be run again: "."""


@dataclass(eq=False)
class Call:
    """One call of a module in a pass that is run again."""

    index: int
    path: str
    tensors: dict[str, torch.Tensor] = field(default_factory=dict)
    is_over: bool = False


@dataclass(eq=False)
class Origin:
    order: int
    call: Call
    is_backward: bool = False
    is_mask: bool = False
    op: str | None = None
    given: str | None = None  # the name of the input, weight or buffer that it came with
    node: str | None = None  # of autograd, in the backward pass
    met: Origin | None = None  # a mask among the operands, or a value that the forward pass had kept to itself
    operands: list[torch.Tensor] = field(default_factory=list)
    result: torch.Tensor | None = None


def _by_identity() -> Any:
    """A dictionary that does not keep its keys alive."""
    return WeakIdKeyDictionary()


def _memory_of(tensor: torch.Tensor) -> object:
    """What a tensor shares with its views."""
    try:
        return tensor.untyped_storage()
    except (RuntimeError, NotImplementedError):
        return tensor


def _only_minus_infinity(tensor: torch.Tensor) -> bool:
    low, high = range_of(tensor)
    return low == -math.inf and high < math.inf


def _holds_only(tensor: torch.Tensor, first: float, second: float) -> bool:
    values = plain_values(tensor)
    return bool(((values == first) | (values == second)).all())


def _fills_mask(op: str, arguments: list[Any], result: torch.Tensor) -> bool:
    """Whether the -inf that an operator makes from finite tensors is meant."""
    if op in ("log", "log_"):  # the logarithm of a mask of ones and zeros
        return not arguments[0].requires_grad and _holds_only(arguments[0], 0, 1)
    # A mask's finite stand-ins overflow when a score is added, or when they are narrowed: the least value of a dtype,
    # and in f16 the usual -1e9.
    floor = -1e9 if result.dtype == torch.float16 else torch.finfo(torch.bfloat16).min
    only_moves = op.rstrip("_") in ("add", "sub", "_to_copy", "copy")
    for argument in arguments:
        if isinstance(argument, (int, float)) and argument <= floor:
            return True
        if isinstance(argument, torch.Tensor) and argument.is_floating_point() and (only_moves or not argument.ndim):
            low, high = range_of(argument)
            if (low <= floor or low == torch.finfo(argument.dtype).min) and high < torch.finfo(result.dtype).max:
                return True
    return False


def is_softmax(op: str | None) -> bool:
    return op is not None and ("softmax" in op or "attention" in op)


class Origins(TorchDispatchMode):
    """`place` tells the call that is running, and whether it is in its backward pass. Leaving undoes what was written
    to the `given` tensors, and what was drawn from a generator of the model's own.
    """

    def __init__(self, given: Mapping[str, torch.Tensor], place: Callable[[], tuple[Call, bool]]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._given = given
        self._names: dict[object, list[str]] = _by_identity()
        self._origins: dict[object, Origin] = _by_identity()
        for name, tensor in given.items():
            self._names.setdefault(_memory_of(tensor), []).append(name)
        self._place = place
        self._order = count()
        self._undo: list[Callable[[], object]] = []

    def undo_writes(self) -> None:
        while self._undo:
            self._undo.pop()()

    def of(self, tensor: torch.Tensor, now: torch.Tensor | None = None) -> Origin:
        """Of a tensor that is not finite. `now` has its values, if they have since been overwritten."""
        memory, values = _memory_of(tensor), tensor if now is None else now
        if memory not in self._origins:
            names = self._names.get(memory, [])  # weights may be parts of one buffer
            name = next((name for name in names if not is_finite(self._given[name])), next(iter(names), None))
            is_mask = _only_minus_infinity(values)
            is_weight = isinstance(self._given.get(name or ""), torch.nn.Parameter)
            if is_mask and not is_weight and _holds_only(values, 0, -math.inf):
                name = None  # beyond doubt a mask, and so never to blame
            self._origins[memory] = Origin(next(self._order), self._place()[0], is_mask=is_mask, given=name)
        return self._origins[memory]

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.namespace in _COLLECTIVES:
            raise CannotRerun(f"it calls {func}, for which the other ranks would have to run it again too")
        op = func.overloadpacket.__name__
        if func.is_view or torch.Tag.inplace_view in func.tags:
            return func(*args, **kwargs)
        if op in _UNINITIALISED:  # what the memory happens to hold must not be taken for an origin
            return func(*args, **kwargs).zero_()
        given = dict(zip((each.name for each in func._schema.arguments), args, strict=False)) | kwargs
        written = [each for each in func._schema.arguments if each.alias_info and each.alias_info.is_write]
        targets = [tensor for each in written for _, tensor in tensors_in(given.get(each.name))]
        before = {id(tensor): tensor.clone() for tensor in targets}
        self._note_writes(targets, before, given.get("generator"))
        result = func(*args, **kwargs)
        made = [tensor for _, tensor in tensors_in(result) or tensors_in(targets) if not is_finite(tensor)]
        if made:
            overwritten = {each.name for each in written if each.is_out or op in ("copy_", "fill_")}
            read = [value for name, value in given.items() if name not in overwritten]
            for tensor in made:
                origin = self._origin_of_result(func, read, before, tensor)
                earlier = self._origins.get(_memory_of(tensor))
                if earlier is None or earlier.is_mask or not origin.is_mask:
                    self._origins[_memory_of(tensor)] = origin
        return result

    def _note_writes(self, targets: list[torch.Tensor], before: Mapping[int, torch.Tensor], generator: Any) -> None:
        for tensor in targets:
            if _memory_of(tensor) in self._names:
                self._undo.append(partial(tensor.data.copy_, before[id(tensor)]))
        if generator is not None:
            self._undo.append(partial(generator.set_state, generator.get_state()))

    def _origin_of_result(
        self, func: Any, read: list[Any], before: Mapping[int, torch.Tensor], result: torch.Tensor
    ) -> Origin:
        call, is_backward = self._place()
        tensors = [(tensor, before.get(id(tensor), tensor)) for _, tensor in tensors_in(read)]
        sources = [self.of(tensor, values) for tensor, values in tensors if not is_finite(values)]
        sources.sort(key=lambda source: source.order)
        for source in sources:
            if not source.is_mask and source.is_backward == is_backward and (source.op or source.given):
                return source
        met = next((source for source in sources if not source.is_mask), sources[0] if sources else None)
        if not is_backward and _only_minus_infinity(result):
            if met and met.is_mask:
                return next((source for source in sources if source.given), met)
            if _fills_mask(func.overloadpacket.__name__, [before.get(id(each), each) for each in read], result):
                return Origin(next(self._order), call, is_mask=True)
        suspect = next((source for source in sources if source.given), None)
        if suspect and not is_backward and not is_softmax(str(func)):  # its -inf was no mask after all
            return Origin(next(self._order), call, given=suspect.given)
        node = torch._C._current_autograd_node() if is_backward else None
        return Origin(
            next(self._order),
            call,
            is_backward,
            op=str(func),
            node=node.name() if node else None,
            met=met,
            operands=[values.detach().to("cpu", copy=True) for _, values in tensors],
            result=result.detach().to("cpu", copy=True),
        )
