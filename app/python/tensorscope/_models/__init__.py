"""`compare_models`: capture, replay and compare in one call."""

from __future__ import annotations

import re
import tempfile
import warnings
import weakref
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch

from .._comparing import compared
from .._dumps import open as open_dump
from .._dumps import warn_of
from .._recording.capturing import require_module
from .._recording.compiled import CompiledCodeError
from .._recording.folders import remove_dump, start_dump
from .._recording.hooks import Hooks
from .._recording.modes import cast_arguments
from .._recording.naming import plain_modules
from .._recording.recorder import Capture, recording_into, some_of
from .._recording.replay import replay
from .._recording.traits import leading_weight, traits_of
from .._result import Result
from .._state import left_as_it_was
from .partners import Outputs, renamed_modules

__all__ = ["compare_models"]

_OF_THE_WHOLE = re.compile(r"(input|output)(\..*)?|input_ids|position_ids|attention_mask")
_NARROW_TYPES = (torch.bfloat16, torch.float16)

Arguments = tuple[tuple[Any, ...], Mapping[str, Any]]


def compare_models(
    reference: torch.nn.Module,
    port: Any,  # the type of what torch.compile returns is no module
    *args: Any,
    options: Any = None,  # with narrower types, no `**batch` would pass a type checker
    port_inputs: Any = None,
    **kwargs: Any,
) -> Result:
    """Run both models on the arguments, and find each module of the port that errs by more than its rounding.

    reference:   the trusted model, best in f32
    port:        the model under test
    options:     the keywords of `compare`
    port_inputs: other arguments for the port, as a tuple or a mapping

    Each model gets a copy of its arguments, on its device and in its dtype. Both are left as they were, and so are the
    generators of random numbers. The dumps lie in a temporary folder for as long as the result exists.
    """
    require_module(reference, "the reference")
    require_module(port, "the port")
    own: Arguments | None = None
    if isinstance(port_inputs, Mapping):
        own = (), port_inputs
    elif isinstance(port_inputs, (tuple, list)):
        own = tuple(port_inputs), {}
    elif port_inputs is not None:
        raise TypeError(f"port_inputs must be a tuple or a mapping, and is a {type(port_inputs).__name__}")
    folder = tempfile.TemporaryDirectory(prefix="tensorscope-")
    try:
        result, remarks = _compared(reference, port, (args, kwargs), own, options or {}, Path(folder.name))
        result.warnings[:0] = remarks
        # Two implementations seldom have all the same modules, and the verdict counts those that they do not share.
        warn_of([text for text in result.warnings if " unmatched tensor" not in text])
    except BaseException:
        folder.cleanup()
        raise
    weakref.finalize(result, folder.cleanup)
    return result


def _compared(
    reference: torch.nn.Module,
    port: torch.nn.Module,
    arguments: Arguments,
    port_arguments: Arguments | None,
    options: Mapping[str, Any],
    folder: Path,
) -> tuple[Result, list[str]]:
    # The port's own arguments may be in another form. The first module that takes them shows whether they agree.
    names = r"^(?!input(\.|$))" if port_arguments else None
    why_no_modules = "the models have no module in common, by its name or by its weights"
    try:
        output = _capture_port(port, port_arguments or arguments, folder, names, renamed_modules(port, reference))
    except CompiledCodeError:
        why_no_modules = "the port runs under torch.compile, where recording its modules would change its results"
        output = _capture_output(port, port_arguments or arguments, folder)
    outputs = Outputs(output)
    root = plain_modules(reference)[""]
    with (
        _running(reference, arguments, "the reference") as run,
        root.register_forward_hook(outputs.hook()),
        replay(reference, folder / "port", folder / "reference", unwrap=True),
    ):
        run()
        outputs.require_a_pair()
    result = compared("compare_models", folder / "reference", folder / "port", options)
    replayed = {name.partition(", step ")[0] for name in open_dump(folder / "reference")}
    remarks = ["the reference and the port are one object: Module.to and Module.half change a model in place"] * (
        port is reference
    )
    if missing := [name for name in outputs.missing_from(replayed) if _is_chosen(name, options)]:
        remarks.append(f"the port returns nothing for the reference's {some_of(missing)}")
        if result.passed:
            raise ValueError(f"{remarks[0]}. The rest agrees: to pass without it, give options={{'exclude': REGEX}}")
    if list(root.children()) and all(_OF_THE_WHOLE.fullmatch(name) for name in replayed):
        remarks.append(f"only the outputs were compared, so a small fault may hide in the rounding: {why_no_modules}")
    if outputs.reference_has_none:
        remarks.append("the outputs were not compared: the reference returns no tensor in a tuple, dict or dataclass")
    if not result.passed:
        remarks += _other_modes(reference, port) + _rounded_buffers(port, result)
    return result, remarks


def _is_chosen(name: str, options: Mapping[str, Any]) -> bool:
    kept, dropped = options.get("filter"), options.get("exclude")
    return bool(not kept or re.search(kept, name)) and not (dropped and re.search(dropped, name))


@contextmanager
def _running(model: torch.nn.Module, arguments: Arguments, role: str) -> Iterator[partial[Any]]:
    if any(torch.nn.parameter.is_lazy(parameter) for parameter in model.parameters()):
        raise ValueError(f"{role} has lazy modules whose weights are not made yet: call it once first")
    weight = leading_weight(model)
    place = (None, None) if weight is None else (weight.dtype, None if weight.is_meta else weight.device)
    args, kwargs = cast_arguments(*arguments, *place)
    with left_as_it_was(model), torch.no_grad():
        yield partial(model, *args, **kwargs)


def _capture_port(
    port: torch.nn.Module, arguments: Arguments, folder: Path, names: str | None, renamed: Mapping[str, str]
) -> Any:
    recording = Capture(folder / "port", False, None, names, None)
    start_dump(recording._writer, overwrite=False)
    hooks = Hooks(recording, partial(traits_of, port, renamed), inputs=True, ids=names is None)
    with _running(port, arguments, "the port") as run, recording_into(recording), hooks.on(port, True, renamed):
        output = run()
    if not recording._writer.count:
        raise ValueError("the port gave no tensor with values")
    for omission in recording._omissions(has_model=True):
        warnings.warn(omission, stacklevel=4)
    return output


def _capture_output(port: torch.nn.Module, arguments: Arguments, folder: Path) -> Any:
    recording = Capture(folder / "port", False, None, None, None)
    remove_dump(folder / "port", recording.rank)
    with _running(port, arguments, "the port") as run:
        output = run()
        recording._writer.notes.update(traits_of(port))
        recording.record("output", output)
    return output


def _other_modes(reference: torch.nn.Module, port: torch.nn.Module) -> list[str]:
    training = [
        role
        for role, model in (("the reference", reference), ("the port", port))
        if any(module.training and not list(module.children()) for module in model.modules())
    ]
    text = "only {} has modules in training mode, where dropout and batch statistics show as faults: call its eval()"
    return [text.format(*training)] if len(training) == 1 else []


def _rounded_buffers(port: torch.nn.Module, result: Result) -> list[str]:
    """Module.to rounds RoPE's frequencies too, which is a real fault that few expect of a plain copy."""
    faulty = {re.sub(r"(\.\d+)?(#\d+)?$", "", fault["name"]) for fault in result.faults}
    faulty |= {fault["name"] for fault in result.faults}
    names = [
        f"{path}.{name}"
        for path, module in plain_modules(port).items()
        for name, buffer in module.named_buffers(recurse=False)
        if path in faulty and name in module._non_persistent_buffers_set and buffer.dtype in _NARROW_TYPES
    ]
    text = "the port has rounded {}, as Module.to rounds buffers too: cast only its parameters, or load it in its dtype"
    return [text.format(some_of(names))] if names else []
