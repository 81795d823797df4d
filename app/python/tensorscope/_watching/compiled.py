"""Finds the calls of compiled modules, whose own hooks are compiled with them or never run."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from typing import Any

import torch
from torch._dynamo.eval_frame import OptimizedModule
from torch.nn import Module

from .._recording.naming import plain_modules
from .patching import wrapped

ONLY_FROM_OUTSIDE = (
    "Inside torch.compile only the parameters' gradients have statistics. A NaN that leaves the compiled code is "
    "still traced to its module and operator, by running the pass again without compiling."
)

never_compiled: Callable[[Callable[..., Any]], Callable[..., Any]] = torch.compiler.disable


def follow_compiled_calls(modules: Iterable[Module], around: Callable[..., Any], cleanup: ExitStack) -> None:
    """Each becomes `around(plain_module, call, args, kwargs)`, also those of a wrapper that is made later."""

    def of_wrapper(call: Callable[..., Any], wrapper: Module, /, *args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return call(wrapper, *args, **kwargs)
        return around(plain_modules(wrapper)[""], partial(call, wrapper), args, kwargs)

    def in_place(call: Callable[..., Any], module: Module, /, *args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling() or module._compiled_call_impl is None:
            return call(module, *args, **kwargs)
        return around(module, partial(call, module), args, kwargs)

    cleanup.enter_context(wrapped(OptimizedModule, "__call__", of_wrapper))
    if any(module._compiled_call_impl for module in modules):
        cleanup.enter_context(wrapped(Module, "__call__", in_place))
