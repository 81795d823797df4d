"""The folder that a watch writes. docs/stored-files.md has its format."""

from __future__ import annotations

import base64
import json
import math
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .._recording.files import count_of_ranks, new_file, own_rank, write_dump
from .readings import Column, dtype_name

_LARGEST_F32 = float(np.finfo(np.float32).max)
_ABSENT = -1.0


def _line_of(items: dict[str, Any]) -> str:
    return json.dumps(items, separators=(",", ":"), allow_nan=False) + "\n"


def _dump_name(rank: int) -> str:
    return f"first_nonfinite_rank{rank}"


def _remove_dump(folder: Path) -> None:
    for path in folder.glob("step=*___rank=*___dump_index=*"):
        path.unlink()
    with suppress(OSError):  # there is none, or the user has put more into it
        folder.rmdir()


def _remove_earlier_watch(folder: Path, rank: int) -> None:
    """Each rank removes its own, and the first also those of ranks that this run does not have."""
    ranks, count = [rank], count_of_ranks()
    if rank == 0 and count is not None:
        earlier = (re.fullmatch(r"watch-rank(\d+)\.jsonl", path.name) for path in folder.iterdir())
        ranks += [int(match[1]) for match in earlier if match and int(match[1]) >= count]
    for each in ranks:
        (folder / f"watch-rank{each}.jsonl").unlink(missing_ok=True)
        _remove_dump(folder / _dump_name(each))


class Journal:
    """Lines are gathered until `flush`. `note` keeps the largest |x| of each column for the step's line."""

    def __init__(self, folder: Path, every: int, overwrite: bool) -> None:
        self.folder, self._rank = folder.absolute(), own_rank()
        self.folder.mkdir(parents=True, exist_ok=True)
        if overwrite:
            _remove_earlier_watch(self.folder, self._rank)
        self._path = self.folder / f"watch-rank{self._rank}.jsonl"
        try:
            self._file = self._path.open("xb")
        except FileExistsError:
            way_out = "choose another folder, or pass overwrite=True"
            raise FileExistsError(f"{folder} already holds a watch of rank {self._rank}: {way_out}") from None
        self._lines: list[str] = []
        self._places: dict[tuple[str, torch.dtype], int] = {}
        self._peaks: list[float] = []
        self.add("watch", version=1, rank=self._rank, every=every)
        self.flush()

    def add(self, type: str, **items: Any) -> None:
        self._lines.append(_line_of({"type": type, **items}))

    def note(self, column: Column, peak: float) -> None:
        place = self._places.setdefault((column.name, column.dtype), len(self._peaks))
        if place == len(self._peaks):
            self._peaks.append(_ABSENT)
            self.add("tensor", name=column.name, module=column.module, kind=column.kind, dtype=dtype_name(column.dtype))
        if _LARGEST_F32 < peak < math.inf:  # of an f64, which must not turn infinite here
            peak = _LARGEST_F32
        if peak > self._peaks[place] or math.isnan(peak):
            self._peaks[place] = peak

    def add_step(self, step: int, scale: float | None, skipped: bool, with_peaks: bool, unfinished: bool) -> None:
        more: dict[str, Any] = {"unfinished": True} if unfinished else {}
        if with_peaks:
            more["max_abs"] = base64.b64encode(np.array(self._peaks, "<f4").tobytes()).decode()
        self.add("step", step=step, scale=scale, skipped=skipped, **more)
        self._peaks = [_ABSENT] * len(self._peaks)

    def reopen_first_step(self) -> None:
        """Makes the steps so far a part of step 0. The file is replaced as a whole, which a reader notices."""
        self.flush()
        if self._file.closed:
            return
        kept, peaks = [], np.array(self._peaks)
        for line in map(json.loads, self._path.read_text().splitlines()):
            if line["type"] != "step":
                kept.append(_line_of(line | {"step": 0} if "step" in line else line))
            earlier = np.frombuffer(base64.b64decode(line.get("max_abs", "")), "<f4")
            peaks[: earlier.size] = np.maximum(peaks[: earlier.size], earlier)
        with new_file(self._path, f".{self._path.name}") as file:
            file.write("".join(kept).encode())
        self.close()
        self._file, self._peaks = self._path.open("ab"), peaks.tolist()

    def keep(self, tensors: Iterable[tuple[str, torch.Tensor]], step: int) -> tuple[str, dict[str, str]]:
        """Returns the name of the dump, and the tensors that could not be stored with the reasons."""
        name = _dump_name(self._rank)
        meanwhile = self.folder / f".{name}"
        _remove_dump(self.folder / name)
        try:
            shutil.rmtree(meanwhile, ignore_errors=True)
            left_out = write_dump(meanwhile, tensors, step)
            (self.folder / name).mkdir(exist_ok=True)
            for path in meanwhile.iterdir():
                path.replace(self.folder / name / path.name)
        finally:
            shutil.rmtree(meanwhile, ignore_errors=True)
        return name, left_out

    def flush(self) -> None:
        """After an OSError, the file ends where it is."""
        lines, self._lines = self._lines, []
        if lines and not self._file.closed:
            try:
                self._file.write("".join(lines).encode())
                self._file.flush()
            except OSError:
                self.close()
                raise

    def close(self) -> None:
        with suppress(OSError):  # `flush` has raised it
            self._file.close()
