"""Code that torch.compile has made calls no hook that was added since, and so would be passed over in silence.

It is therefore made to trace the model again, and meets the hooks. Each breaks its graph. With the backend "eager" that
changes no result. Any other would fuse and round in another way and draw other random numbers, and is refused.
Only code that is first compiled inside `capture` has no earlier results to keep, and is recorded with a warning.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, update_wrapper
from types import CodeType
from typing import Any
from weakref import WeakSet

from .lazy import is_instance, torch


class CompiledCodeError(RuntimeError):
    pass


class _Block:
    def __init__(self, splits_new_graphs: bool) -> None:
        self.splits_new_graphs = splits_new_graphs
        self.has_traced = self.has_split = False


_blocks: list[_Block] = []
# The functions that were compiled with the hooks from their first call on.
_split_code: WeakSet[CodeType] = WeakSet()


def _on_trace() -> None:
    from torch._dynamo.symbolic_convert import InstructionTranslator

    if not _blocks:
        return
    block, graph = _blocks[-1], InstructionTranslator.current_tx().output
    block.has_traced = True
    if block.has_split or getattr(graph.compiler_fn, "__name__", "") == "eager":
        return
    code = graph.root_tx.f_code
    if code.co_filename == _on_trace.__code__.co_filename:  # the hook alone is traced, outside any graph of the model
        return
    has_run = code not in _split_code and getattr(graph.dynamo_compile_id, "frame_compile_id", None) != 0
    if has_run or not block.splits_new_graphs:
        raise CompiledCodeError("Tensorscope cannot record inside torch.compile")
    block.has_split = True
    _split_code.add(code)


# This is torch.compiler.assume_constant_result, without its slow import: the function is called while tracing.
vars(_on_trace)["_dynamo_marked_constant"] = True


def untraced(function: Callable[..., None]) -> Callable[..., None]:
    compiler: Any = getattr(sys.modules.get("torch"), "compiler", None)
    is_tracing = getattr(compiler, "is_dynamo_compiling", None)
    if is_tracing is None:  # before PyTorch 2.3
        return function
    shielded = compiler.disable(function) if "torch._dynamo" in sys.modules else function

    def call(*args: Any) -> None:
        if is_tracing():
            _on_trace()
        shielded(*args)

    return call


@contextmanager
def traced_again(model: torch.nn.Module) -> Iterator[None]:
    """Compiled code does not check a module's hooks, but it does check its `forward`. It is valid again afterwards."""
    modules = list(model.modules()) if "torch._dynamo" in sys.modules else []
    # DataParallel copies a module's attributes to its replicas, whose `forward` would then be the original's.
    if any(is_instance(module, "torch.nn.parallel", "DataParallel") for module in modules):
        modules = []
    changes = []
    for module in modules:
        if not is_instance(module, "torch._dynamo.eval_frame", "OptimizedModule"):
            own = vars(module).get("forward")
            stand_in = module.forward if own is None else update_wrapper(partial(own), own, updated=())
            changes.append((vars(module), own, stand_in))
    for attributes, _, stand_in in changes:
        attributes["forward"] = stand_in
    try:
        yield
    finally:
        for attributes, own, stand_in in changes:
            if attributes.get("forward") is stand_in:
                del attributes["forward"]
                attributes.update({} if own is None else {"forward": own})


@contextmanager
def refusing_compiled(splits_new_graphs: bool) -> Iterator[None]:
    """Turns what torch.compile raises at a hook into an error that gives the way out."""
    block = _Block(splits_new_graphs)
    _blocks.append(block)
    try:
        yield
    except RuntimeError as error:
        if not block.has_traced or not is_instance(error, "torch._dynamo.exc", "TorchDynamoException"):
            raise
        cause = "the model runs under torch.compile, where recording its tensors would change its results"
        raise CompiledCodeError(f"{cause}. {_way_out()}") from None
    finally:
        _blocks.remove(block)
    if block.has_split:
        cause = "torch.compile's graph was split at each recorded module, so it may round otherwise than a whole one"
        warnings.warn(f"{cause}. {_way_out()}", stacklevel=7)


def _way_out() -> str:
    if hasattr(torch.compiler, "set_stance"):
        return 'To record it uncompiled, put the block inside `with torch.compiler.set_stance("force_eager"):`'
    return "To record it uncompiled, set TORCHDYNAMO_DISABLE=1"
