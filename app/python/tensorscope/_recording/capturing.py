"""`capture`, which records a model while a block runs."""

from __future__ import annotations

import os
import warnings
from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from .compiled import CompiledCodeError
from .folders import remove_dump, start_dump
from .hooks import Hooks
from .lazy import is_instance, torch
from .recorder import Capture, recording_into
from .traits import traits_of


def require_module(model: Any, role: str) -> None:
    if not is_instance(model, "torch.nn", "Module"):
        raise TypeError(f"{role} must be a torch.nn.Module, and is a {type(model).__name__}")


@contextmanager
def capture(
    model: torch.nn.Module | None,
    folder: str | os.PathLike[str],
    *,
    inputs: bool = False,
    gradients: bool = False,
    steps: Container[int] | None = None,
    names: str | None = None,
    dims: Mapping[str, str] | None = None,
    parallel: Mapping[str, int] | None = None,
    tokenizer: Any = None,
    ids: bool = False,
    overwrite: bool = False,
    unwrap: bool = False,
) -> Iterator[Capture]:
    """Record every module's output, and what is given to `record`, while the block runs.

    model:     a module of PyTorch, or None for only what is given to `record`
    inputs:    also each module's arguments, as NAME.input and NAME.input.KEY
    gradients: also the gradient of each recorded tensor and of each parameter, as NAME.grad
    steps:     only these forward passes of the model, counted from 0
    names:     only the names in which this regular expression matches
    dims:      dims strings by regular expression, as in {"up_proj$": "b s h[tp]"}
    parallel:  this rank's place, as in {"tp_rank": 1, "tp_size": 2}
    ids:       also the model's input_ids, attention_mask and position_ids, by which batches and generations line up
    tokenizer: one of transformers; the same as `ids`, and the tokens' texts are stored too
    overwrite: first remove what an earlier capture of this rank wrote into the folder, and nothing else
    unwrap:    leave the wrappers of DDP, FSDP and activation checkpointing out of the names, as in `module.`
    """
    if model is not None:
        require_module(model, "the model, unless it is None,")
    recording = Capture(Path(folder), gradients, steps, names, parallel)
    hooked: Any = nullcontext()
    if model is not None:
        hooked = Hooks(recording, partial(traits_of, model), inputs, ids or tokenizer is not None, dims).on(
            model, unwrap
        )
    start_dump(recording._writer, overwrite, tokenizer)
    try:
        with recording_into(recording, splits_new_graphs=True), hooked:
            yield recording
    except CompiledCodeError:
        if recording.step == 0:  # a part of one pass would only stand in the way of the next try
            remove_dump(recording._writer.folder, recording.rank)
        raise
    finally:
        recording._open = False
    for omission in recording._omissions(has_model=model is not None):
        warnings.warn(omission, stacklevel=3)
