"""`watch`: statistics of a run by layer and step, and the cause of its first NaN."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import torch
from torch.amp.grad_scaler import GradScaler
from torch.optim.optimizer import Optimizer

from .journal import Journal
from .steps import plain_optimizers
from .watcher import Watcher

__all__ = ["watch"]


@contextmanager
def watch(
    model: torch.nn.Module,
    folder: str | os.PathLike[str],
    optimizer: Optimizer | Iterable[Optimizer] | None = None,
    scaler: GradScaler | None = None,
    every: int = 1,
    overwrite: bool = False,
) -> Iterator[None]:
    """While the block runs, record the largest |x| of each module's output and of each gradient, step by step.

    At the first NaN or infinity it warns, names the module and the operator, and keeps their tensors.
    `tensorscope watch FOLDER` prints what was found. The run itself is not changed.

    optimizer: one or several, whose steps are counted. Without it, those that step the model's parameters are found;
               where there is none, each pass is a step.
    scaler:    the GradScaler, whose skipped steps are no finding. Without it, the one that scales the loss is found.
    every:     record the statistics in only every Nth step. A NaN is still found in any step.
    overwrite: remove an earlier watch from the folder, and nothing else
    """
    if not isinstance(model, torch.nn.Module):
        raise TypeError(f"model must be a torch.nn.Module, not {type(model).__name__}")
    if scaler is not None and not isinstance(scaler, GradScaler):
        raise TypeError(f"scaler must be a torch.amp.GradScaler, not {type(scaler).__name__}")
    if not isinstance(every, int) or every < 1:
        raise ValueError(f"every must be a whole number of steps, 1 or more, not {every!r}")
    optimizers = plain_optimizers(optimizer)
    with closing(Journal(Path(folder), every, overwrite)) as journal, ExitStack() as cleanup:
        watcher = Watcher(model, journal, optimizers, scaler, every, cleanup)
        try:
            yield
        finally:
            watcher.finish()
