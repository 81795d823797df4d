"""Makes a folder ready for a run, and removes an earlier one."""

from __future__ import annotations

import json
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

from .files import DumpWriter, count_of_ranks, new_file
from .stored import own_meta

KNOWN_GOOD = "known_good"
_TOKEN_TEXTS = "token_texts.json"


def _files_of(folder: Path, rank: int) -> list[Path]:
    return sorted(folder.glob(f"step=*___rank={rank}___*"))


def _ranks_in(folder: Path) -> set[int]:
    found = (re.match(r"step=\d+___rank=(\d+)___", path.name) for path in folder.iterdir())
    return {int(match[1]) for match in found if match}


def stamp_of(folder: Path, rank: int) -> Path:
    """Where a replay says which run it replayed."""
    return folder / f".replayed_rank{rank}"


def remove_dump(folder: Path, rank: int, keeps_texts: bool = True) -> None:
    """Removes what a capture or a replay of this rank wrote. A file's content tells that, as its name does not."""
    for path in _files_of(folder, rank):
        if meta := own_meta(path):
            if "token_texts" in meta and not keeps_texts:
                (folder / _TOKEN_TEXTS).unlink(missing_ok=True)
            path.unlink()
    stamp_of(folder, rank).unlink(missing_ok=True)
    if any("replayed" in (own_meta(path) or {}) for path in _files_of(folder / KNOWN_GOOD, rank)):
        remove_dump(folder / KNOWN_GOOD, rank)
        with suppress(OSError):  # it holds more
            (folder / KNOWN_GOOD).rmdir()


def _overwrite(folder: Path, rank: int, keeps_texts: bool) -> str | None:
    """Returns what to warn of. Each rank removes its own files, as the others may be writing theirs already."""
    count = count_of_ranks()
    gone = {other for other in _ranks_in(folder) if rank == 0 and count is not None and other >= count}
    for each in (rank, *gone):
        remove_dump(folder, each, keeps_texts)
    if left := _files_of(folder, rank):
        return f"{left[0]} stays, as no capture wrote it, but by its name it is read as a part of the dump"
    if count is None and rank == 0 and (others := sorted(_ranks_in(folder))):
        return f"{folder} still holds the files of ranks {others}, as each rank overwrites only its own"
    return None


def start_dump(writer: DumpWriter, overwrite: bool, tokenizer: Any = None, stacklevel: int = 4) -> None:
    folder, rank = writer.folder, writer.rank
    texts = None if tokenizer is None else [tokenizer.decode([token]) for token in range(len(tokenizer))]
    folder.mkdir(parents=True, exist_ok=True)
    if not overwrite and _files_of(folder, rank):
        raise FileExistsError(
            f"{folder} already holds a dump of rank {rank}: give overwrite=True to replace it, or choose another folder"
        )
    if overwrite and (warning := _overwrite(folder, rank, keeps_texts=texts is not None)):
        warnings.warn(warning, stacklevel=stacklevel)
    if texts is not None:
        writer.notes["token_texts"] = _TOKEN_TEXTS
        with new_file(folder / _TOKEN_TEXTS, f".rank{rank}.texts") as file:
            file.write(json.dumps(texts).encode())
