"""Code that torch.compile has made calls no hook that was added since, and so would be passed over in silence.

It is therefore made to trace the model again, and meets the hooks. Each breaks its graph. With the backend "eager" that
changes no result. Any other would fuse and round in another way and draw other random numbers, and is refused.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, update_wrapper
from typing import Any

from .lazy import is_instance, torch

_traces: list[str] = []


class CompiledCodeError(RuntimeError):
    pass


def _on_trace() -> None:
    from torch._dynamo.symbolic_convert import InstructionTranslator

    _traces.append("")
    _traces[-1] = getattr(InstructionTranslator.current_tx().output.compiler_fn, "__name__", "")
    if _traces[-1] != "eager":
        raise CompiledCodeError("Tensorscope cannot record inside torch.compile")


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
def refusing_compiled() -> Iterator[None]:
    """Turns what torch.compile raises at a hook into an error that gives the way out."""
    before = len(_traces)
    try:
        yield
    except RuntimeError as error:
        if len(_traces) == before or not is_instance(error, "torch._dynamo.exc", "TorchDynamoException"):
            raise
        way_out = (
            'put the block inside `with torch.compiler.set_stance("force_eager"):`'
            if hasattr(torch.compiler, "set_stance")
            else "set TORCHDYNAMO_DISABLE=1"
        )
        raise CompiledCodeError(
            "the model runs under torch.compile, where recording its tensors would change its results. "
            f"To record it uncompiled, {way_out}"
        ) from None
    finally:
        del _traces[before:]
