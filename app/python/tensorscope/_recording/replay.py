"""Replay: a reference runs on a target's own values, so that each row of a comparison shows one module's own error."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from .capturing import require_module
from .compiled import CompiledCodeError
from .exchange import KnownGood, Replay, Target
from .files import DumpWriter
from .folders import KNOWN_GOOD, remove_dump, stamp_of, start_dump
from .hooks import Hooks, before_each_call, is_in_backward
from .lazy import torch
from .naming import plain_modules
from .recorder import Capture, recording_into


def _drops_out(model: torch.nn.Module) -> bool:
    kind = torch.nn.modules.dropout._DropoutNd
    return any(isinstance(each, kind) and each.training and each.p > 0 for each in model.modules())


def _discard(writer: DumpWriter) -> None:
    remove_dump(writer.folder, writer.rank)
    with suppress(OSError):  # it holds more
        writer.folder.rmdir()


@contextmanager
def _whole_dump(writer: DumpWriter, overwrite: bool) -> Iterator[None]:
    """A replay that fails leaves nothing to be compared, or to stand in the way of the next."""
    start_dump(writer, overwrite, stacklevel=6)
    try:
        yield
    except BaseException:
        _discard(writer)
        raise


@contextmanager
def _with_known_good(reference: torch.nn.Module, source: Target, recording: Replay, unwrap: bool) -> Iterator[None]:
    """Each call of the reference first runs its copy. If that fails, the replay goes on without it."""
    root = plain_modules(reference, unwrap)[""]

    def give_up(error: Exception) -> None:
        warnings.warn(f"the reference does not run in the target's precision: {error}", stacklevel=2)

    try:
        twin = KnownGood(root, source, recording._writer.folder / KNOWN_GOOD, recording._gradients)
    except (RuntimeError, TypeError) as error:  # it cannot be copied
        give_up(error)
        yield
        return

    def run_twin(_model: torch.nn.Module, args: Any, keywords: Mapping[str, Any]) -> None:
        try:
            if twin._open and not is_in_backward():
                twin.run(recording.step + recording._step_has_run, args, keywords)
        except CompiledCodeError:
            raise
        except (RuntimeError, TypeError) as error:
            twin._open = False
            _discard(twin._writer)
            give_up(error)

    with ExitStack() as hooks:
        hooks.enter_context(_whole_dump(twin._writer, overwrite=False))
        hooks.enter_context(Hooks(twin, dict, inputs=True, ids=True).on(twin.model, unwrap))
        hooks.callback(before_each_call(root, run_twin).remove)
        yield
    if twin._writer.count == 0:  # the model itself was never called
        _discard(twin._writer)


@contextmanager
def replay(
    reference: torch.nn.Module,
    target: str | os.PathLike[str],
    folder: str | os.PathLike[str],
    *,
    gradients: bool = False,
    known_good: bool = True,
    overwrite: bool = False,
    unwrap: bool = False,
) -> Iterator[Capture]:
    """While the block runs the reference, feed each of its modules the target's own inputs, and record what it gives.

    reference:  the trusted model, in f32; it is left as it was
    target:     the folder of `capture(port, target, inputs=True)`, made on the same batch
    folder:     the dump to write, for `tensorscope compare FOLDER TARGET --judge cause`
    gradients:  also the backward pass, which the target must have recorded
    known_good: also run a copy of the reference in the target's precision, to learn what rounding costs each module.
                Without it, replay needs less memory and finds fewer small faults.
    overwrite:  first remove what an earlier replay or capture of this rank wrote into `folder`, and nothing else
    unwrap:     as in `capture`
    """
    require_module(reference, "the reference")
    source = Target(Path(target))
    if Path(target).resolve() in (Path(folder).resolve(), Path(folder).resolve() / KNOWN_GOOD):
        raise ValueError(f"{target} is the dump that is replayed: write the replay into another folder")
    if gradients and not any(name.endswith(".grad") for _, name in source.files):
        raise ValueError(f"{target} holds no gradients: capture it with gradients=True, and run the backward pass")
    if _drops_out(reference):
        warnings.warn("the reference drops values at random, which shows as faults: call its eval()", stacklevel=3)
        known_good = False  # the copy's own dropout would pass for rounding
    recording = Replay(source, Path(folder), gradients)
    narrow_weights = source.narrow_weights_of(reference)
    with _whole_dump(recording._writer, overwrite), recording_into(recording), ExitStack() as hooks:
        if known_good and (narrow_weights or source.autocast):
            hooks.enter_context(_with_known_good(reference, source, recording, unwrap))
        hooks.callback(recording.restore)
        for tensor, dtype in narrow_weights:
            recording.replace(tensor, tensor.detach().to(dtype))
        hooks.enter_context(Hooks(recording, dict, inputs=True, ids=True).on(reference, unwrap))
        yield recording
        if recording._writer.count == 0:
            raise ValueError(f"nothing was replayed: the reference did not run, or has none of the names in {target}")
    stamp_of(recording._writer.folder, recording.rank).write_bytes(source.stamp)
