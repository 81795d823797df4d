"""The hooks on the model. They run on every tensor of every step, and so never look at a value."""

from __future__ import annotations

import inspect
import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, Protocol, cast

import torch
from torch._subclasses.fake_tensor import FakeTensor
from torch.nn import Module
from torch.utils.hooks import RemovableHandle

from .._recording.hooks import is_in_backward
from .._recording.lazy import is_instance
from .._recording.naming import joined, output_name, plain_modules, tensors_in
from .._state import generators_of
from .buffers import BUFFERS, Buffers
from .compiled import ONLY_FROM_OUTSIDE, follow_compiled_calls, never_compiled
from .passes import Pass, Start, named_inputs
from .patching import wrapped
from .readings import Column, Extremes, Kind, extremes_of
from .rerun import Rerun

LOSS = Column("loss", "", "output", torch.float32)  # it is only checked, and has no place in the file


class Listener(Protocol):
    def before_pass(self, module: Module) -> None: ...
    def after_pass(self, finished: Pass) -> None: ...
    def on_backward(self) -> None: ...
    def warn(self, text: str, topic: str | None = None) -> None: ...


def _do_nothing(*_: Any) -> None:
    return None


def _no_hook() -> Callable[..., None]:
    return _do_nothing


class _Hook:
    """A copy of the model, such as a pickled one or that of a moving average, gets a hook that does nothing."""

    __torch_unserializable__ = True  # or `torch.save` warns that it leaves out a tensor's hook

    def __init__(self, owner: Hooks, function: Callable[..., None]) -> None:
        self.owner, self._function = owner, function

    def __call__(self, *args: Any) -> None:
        if not torch.compiler.is_compiling():  # compiled code stays what it would be without a watch
            self.owner.run_hook(self._function, args)

    def __reduce__(self) -> Any:
        return _no_hook, ()


def is_own_hook(hook: Any) -> bool:
    return isinstance(hook, _Hook)


class Hooks:
    """Appends the extremes of each tensor to `pending`, with its column and its pass."""

    def __init__(self, model: Module, listener: Listener, cleanup: ExitStack) -> None:
        self.modules = plain_modules(model)
        self.pending: list[tuple[Column, Pass | None, Extremes]] = []
        self._passes: weakref.WeakSet[Pass] = weakref.WeakSet()
        self.parameters: dict[int, tuple[torch.Tensor, RemovableHandle | None]] = {}
        self.measures_all = True  # else only what enters and leaves the model, and the parameters' gradients
        self.keeps_starts = True
        self._is_on = True
        self._running: Pass | None = None
        self.why_no_rerun = _why_no_rerun(model)
        self.buffers = Buffers(self.modules)
        self._generators: list[Any] = []
        self._listener = listener
        self._paths = {id(module): path for path, module in self.modules.items()}
        self._columns: dict[tuple[str, str, torch.dtype], Column] = {}
        self._depth = 0
        self._in_compiled = False
        self._rerun: Rerun | None = None
        self._in_backward: Pass | None = None
        self._outputs: dict[int, tuple[weakref.ref[torch.Tensor], object, Extremes, list[tuple[str, str]]]] = {}
        self._last_hooks: list[tuple[Module, int]] = []
        cleanup.callback(self._remove)
        for path, module in self.modules.items():
            if is_instance(module, "torch.jit", "ScriptModule"):
                listener.warn(f"{path or 'The model'} is TorchScript, whose modules take no hooks.", "TorchScript")
                continue
            enter, leave = _Hook(self, self._enter), _Hook(self, self._leave)
            cleanup.enter_context(module.register_forward_pre_hook(enter, prepend=True, with_kwargs=True))
            handle = cleanup.enter_context(module.register_forward_hook(leave, always_call=True))
            self._last_hooks.append((module, handle.id))
            if hasattr(module.forward, "_torchdynamo_orig_callable"):
                listener.warn(ONLY_FROM_OUTSIDE)
        follow_compiled_calls(self.modules.values(), self._around_compiled, cleanup)
        self._following_forward, kind = cleanup.enter_context(ExitStack()), type(self.modules[""])
        if inspect.isfunction(inspect.getattr_static(kind, "forward")):
            self._following_forward.enter_context(wrapped(kind, "forward", self._around_forward))
        self._follow_changes()

    def run_hook(self, function: Callable[..., None], args: Any) -> None:
        try:
            function(*args)
        except Exception as error:
            if self._rerun or isinstance(error, Warning):  # which the user has asked to be raised
                raise
            self._listener.warn(f"Not everything is watched: {type(error).__name__}: {error}", "hook")

    @contextmanager
    def reporting_to(self, rerun: Rerun) -> Iterator[None]:
        self._rerun = rerun
        try:
            yield
        finally:
            self._rerun = None

    def release_passes(self) -> None:
        for each in self._passes:
            each.release()
        self._passes.clear()
        self._running = self._in_backward = None  # a KeyboardInterrupt leaves a pass without its last hook

    def measure_loss(self, loss: Any) -> None:
        for _, tensor in tensors_in(loss):
            if self.keeps_starts and self.pending and (extremes := self._extremes("loss", tensor)):
                self.pending.append((LOSS, self.pending[-1][1], extremes))

    def _remove(self) -> None:
        self._is_on = False  # for the hooks in graphs that outlive the watch
        self.release_passes()
        for _, handle in self.parameters.values():
            if handle:
                handle.remove()

    def _follow_changes(self) -> set[torch.device]:
        """Parameters may be thawed or replaced, and the user may add hooks. Returns the parameters' devices."""
        for module, key in self._last_hooks:
            if len(module._forward_hooks) > 1 and key in module._forward_hooks:
                cast("OrderedDict[int, Any]", module._forward_hooks).move_to_end(key)
        earlier, self.parameters, devices = self.parameters, {}, set()
        for path, module in self.modules.items():
            for name, parameter in module._parameters.items():
                if parameter is None or id(parameter) in self.parameters:
                    continue
                handle = earlier.pop(id(parameter), (None, None))[1]
                if handle is None and parameter.requires_grad and not torch.nn.parameter.is_lazy(parameter):
                    handle = self._hook_parameter(path, f"{joined(path, name)}.grad", parameter)
                self.parameters[id(parameter)] = parameter, handle
                devices.add(parameter.device)
        for _, handle in earlier.values():
            if handle:
                handle.remove()
        return devices

    def _hook_parameter(self, path: str, name: str, parameter: Any) -> RemovableHandle:
        def measure(gradient: torch.Tensor | None) -> None:
            if gradient is not None and self._rerun is None:
                self._measure(name, path, "parameter_gradient", gradient, self._in_backward)

        register, hook = parameter.register_hook, _Hook(self, measure)
        if hasattr(parameter, "to_local"):  # FSDP2 computes with another tensor, and hands this one its shard
            register, hook = parameter.register_post_accumulate_grad_hook, _Hook(self, lambda own: measure(own.grad))
        handle: RemovableHandle = register(never_compiled(hook.__call__))  # a compiled function may call `backward`
        return handle

    def _extremes(self, name: str, tensor: torch.Tensor, column: Column | None = None) -> Extremes | None:
        if not tensor.is_floating_point():
            return None
        try:
            if torch._C._functorch.is_functorch_wrapped_tensor(tensor) or isinstance(tensor, FakeTensor):
                raise TypeError("under vmap, torch.func or tracing, a tensor has no values of its own")
            return extremes_of(tensor, column)
        except (RuntimeError, TypeError) as error:
            self._listener.warn(f"{name}, and any tensor like it, is not watched: {error}", "unreadable")
            return None

    def _column(self, name: str, path: str, kind: Kind, dtype: torch.dtype) -> Column:
        key = name, path, dtype
        return self._columns.get(key) or self._columns.setdefault(key, Column(name, path, kind, dtype))

    def _measure(self, name: str, path: str, kind: Kind, tensor: torch.Tensor, during: Pass | None) -> None:
        column = self._column(name, path, kind, tensor.dtype)
        if extremes := self._extremes(name, tensor, column):
            self.pending.append((column, during, extremes))

    def _enter(self, module: Module, args: Any, kwargs: Any) -> None:
        path = self._paths.get(id(module))
        if path is None or self._in_compiled:  # a replica of DataParallel shares the hooks
            return
        if self._rerun:
            self._rerun.enter(path, args, kwargs)
        elif self._running:
            self._depth += module is self._running.module
        elif not is_in_backward() and not torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            self._begin_pass(path, module, args, kwargs)

    def _begin_pass(self, path: str, module: Module, args: Any, kwargs: Any) -> None:
        self._listener.before_pass(module)
        devices = self._follow_changes()
        self._running, self._depth = Pass(path, module), 1
        self._passes.add(self._running)
        if self.keeps_starts:
            try:
                self._generators = self._generators or generators_of(self.modules[""])
                self._running.start = Start(self.modules, devices, self._generators, args, kwargs)
            except Exception as error:
                self._listener.warn(f"The batch cannot be kept, so no operator can be found: {error}", "batch")
        for name, tensor in named_inputs(path, args, kwargs):
            self._measure(name, path, "input", tensor, self._running)

    def _leave(self, module: Module, _args: Any, output: Any) -> None:
        path, running = self._paths.get(id(module)), self._running
        if path is None or self._in_compiled:
            return
        if self._rerun:
            self._rerun.leave(path, output)
        elif running is None:
            if self.measures_all and is_in_backward():  # a checkpoint's second run, which may make the graph
                for suffix, tensor in tensors_in(output):
                    self._hook_gradient(tensor, self._in_backward, [(output_name(path) + suffix, path)])
        else:
            self._depth -= module is running.module
            if self.measures_all or not self._depth:
                for suffix, tensor in tensors_in(output):
                    self._on_output(output_name(path) + suffix, path, tensor, running)
            if not self._depth:
                self._running = None
                self._outputs.clear()
                for values in self.buffers.joined_by_device() if self.keeps_starts else ():
                    if extremes := self._extremes(BUFFERS.name, values, BUFFERS):
                        self.pending.append((BUFFERS, running, extremes))
                self._listener.after_pass(running)

    def _on_output(self, name: str, path: str, tensor: torch.Tensor, during: Pass) -> None:
        """A module that returns what a child did costs no second look."""
        column = self._column(name, path, "output", tensor.dtype)
        # A reentrant checkpoint gives its result a gradient only after its module has returned it.
        version = None if tensor.is_inference() else (tensor._version, tensor.requires_grad)
        earlier = self._outputs.get(id(tensor))
        if earlier and earlier[0]() is tensor and version and earlier[1] == version:
            _, _, extremes, names = earlier
            names.append((name, path))
        elif measured := self._extremes(name, tensor, column):
            extremes, names = measured, [(name, path)]
            self._outputs[id(tensor)] = weakref.ref(tensor), version, extremes, names
            self._hook_gradient(tensor, during, names)
        else:
            return
        self.pending.append((column, during, extremes))

    def _hook_gradient(self, tensor: Any, during: Pass | None, names: list[tuple[str, str]]) -> None:
        if tensor.grad_fn is not None:
            tensor.register_hook(_Hook(self, partial(self._on_gradient, during, names)))

    def _on_gradient(self, during: Pass | None, names: list[tuple[str, str]], gradient: torch.Tensor | None) -> None:
        if gradient is None or not self._is_on or not (extremes := self._extremes(names[0][0], gradient)):
            return
        self._in_backward = during
        for name, path in reversed(names):
            self.pending.append((self._column(f"{name}.grad", path, "gradient", gradient.dtype), during, extremes))
            if during and path == during.path:
                self._listener.on_backward()
                # A model that returns its loss needs no more to run backward again, and its logits are large.
                if during.start and f"{output_name(path)}.loss.grad" not in during.output_gradients:
                    during.output_gradients[f"{name}.grad"] = gradient.detach()

    def _around_compiled(self, module: Module, call: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Compiled code is measured from outside. When it is run again, it is as the plain module."""
        if id(module) not in self._paths or self._in_compiled:
            return call(*args, **kwargs)
        if self._rerun:
            return module(*args, **kwargs)
        self._listener.warn(ONLY_FROM_OUTSIDE)
        if module is self.modules[""]:  # or it would be compiled anew
            self._following_forward.close()
        return self._between_hooks(module, call, args, kwargs, is_compiled=True)

    def _around_forward(self, forward: Callable[..., Any], module: Module, /, *args: Any, **kwargs: Any) -> Any:
        """`model.forward(x)` runs no hooks of the model itself."""
        is_seen = torch.compiler.is_compiling() or self._running or self._rerun
        if is_seen or module is not self.modules[""] or is_in_backward():
            return forward(module, *args, **kwargs)
        return self._between_hooks(module, partial(forward, module), args, kwargs, is_compiled=False)

    def _between_hooks(
        self, module: Module, call: Callable[..., Any], args: Any, kwargs: Any, is_compiled: bool
    ) -> Any:
        self.run_hook(self._enter, (module, args, kwargs))
        self._in_compiled, output = is_compiled, None
        try:
            output = call(*args, **kwargs)
        finally:
            self._in_compiled = False
            self.run_hook(self._leave, (module, args, output))
        return output


def _why_no_rerun(model: Module) -> str | None:
    sharded = ("FSDPModule", "FullyShardedDataParallel")
    if any(is_instance(module, "torch.distributed.fsdp", name) for module in model.modules() for name in sharded):
        return "FSDP gathers the weights from all ranks, which would wait for one another"
    return None
