"""A dump's folder, in SGLang's dumper layout: a file for each value, whose name holds its tags."""

from __future__ import annotations

import os
import pickle
import re
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from .dense import dense_copy
from .lazy import is_tensor, torch


def _process_group() -> Any:
    distributed = sys.modules.get("torch.distributed")
    return distributed if distributed and distributed.is_available() and distributed.is_initialized() else None


def own_rank() -> int:
    return int(group.get_rank() if (group := _process_group()) else os.environ.get("RANK", "0"))


def count_of_ranks() -> int | None:
    """Only if all the ranks run at once, which $RANK alone does not say."""
    return int(group.get_world_size()) if (group := _process_group()) else None


def file_safe(name: str) -> str:
    """A slash cannot be in a file's name, and an equals sign after three underscores would start another tag."""
    return re.sub(r"[/\\=\0]", "-", name)


def file_name(tags: Mapping[str, object], ending: str) -> str:
    return "___".join(f"{key}={tags.get(key)}" for key in ("step", "rank", "dump_index", "name")) + ending


@contextmanager
def new_file(path: Path, name_meanwhile: str) -> Iterator[BinaryIO]:
    """The file appears whole or not at all."""
    unfinished = path.with_name(name_meanwhile)
    try:
        with unfinished.open("wb") as file:
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


class DumpWriter:
    """Numbers one rank's files in the order in which they come. The next one also takes `notes` on the whole run."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()  # the run may change its working folder
        self.rank = own_rank()
        self.count = 0
        self.notes: dict[str, Any] = {}
        self._lock = threading.Lock()

    def write(self, step: int, name: str, dense: Any, meta: Mapping[str, Any]) -> None:
        with self._lock:
            self.count += 1
            index, notes, self.notes = self.count, self.notes, {}
        tags = {"step": step, "rank": self.rank, "dump_index": index, "name": file_safe(name)}
        meta = {**tags, **{key: item for key, item in meta.items() if item}, **notes}
        with self.new_value(tags, ".pt") as file:
            if is_tensor(dense):
                torch.save({"value": dense, "meta": meta}, file)
            else:
                pickle.dump({"meta": meta, "value": dense}, file, protocol=4)

    def new_value(self, tags: Mapping[str, object], ending: str) -> AbstractContextManager[BinaryIO]:
        path = self.folder / file_name(tags, ending)
        if path.exists():
            raise FileExistsError(f"{path} is in the way, and is not of this capture: move it or choose another folder")
        return new_file(path, f".rank{self.rank}.{tags['dump_index']}")


def write_dump(folder: Path, tensors: Iterable[tuple[str, Any]], step: int = 0) -> dict[str, str]:
    """Writes them in this order into a folder that holds no dump. Returns those that it could not store, and why."""
    folder.mkdir(parents=True, exist_ok=True)
    writer, left_out = DumpWriter(folder), {}
    for name, tensor in tensors:
        try:
            dense = dense_copy(tensor)
        except (TypeError, RuntimeError) as error:
            left_out[name] = str(error)
        else:
            writer.write(step, name, dense, {})
    return left_out
