"""Reads back what a capture wrote. Nothing that a file names is run."""

from __future__ import annotations

import json
import pickle
import re
import zipfile
from pathlib import Path
from typing import Any

from .files import file_name
from .lazy import torch

_ARRAY_PARTS = ("_reconstruct", "_mareconstruct", "ndarray", "MaskedArray", "dtype")


class _Inert(dict):  # type: ignore[type-arg]  # the printed script also runs on Python 3.8
    def __init__(self, *_args: Any) -> None:
        pass

    def __setstate__(self, _state: Any) -> None:
        pass


class _MetaUnpickler(pickle.Unpickler):
    def find_class(self, _module: str, _name: str) -> Any:
        return _Inert

    def persistent_load(self, _key: Any) -> None:
        return None


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        is_of_numpy = module.partition(".")[0] == "numpy" and name in _ARRAY_PARTS
        if is_of_numpy or (module == "ml_dtypes" and re.fullmatch(r"(b?float|u?int)\d\w*", name)):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"{module}.{name} is no part of an array")


def _is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"PK"


def own_meta(path: Path) -> dict[str, Any] | None:
    """The meta of a file that a capture wrote under this very name, and None for any other file."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        if path.suffix == ".safetensors":
            with path.open("rb") as file:
                header = file.read(min(int.from_bytes(file.read(8), "little"), 2**20))
            meta = json.loads(header)["__metadata__"]
        elif _is_archive(path):
            # PyTorch calls the archive's folder so only when it is given an open file, and SGLang gives it a path.
            with zipfile.ZipFile(path) as archive, archive.open("archive/data.pkl") as part:
                meta = _MetaUnpickler(part).load()["meta"]
        else:
            with path.open("rb") as file:
                meta = _MetaUnpickler(file).load()["meta"]
        return dict(meta) if file_name(meta, path.suffix) == path.name else None
    except Exception:  # a foreign file can fail in any way
        return None


def stored_tensor(path: Path) -> torch.Tensor:
    if _is_archive(path):
        tensor: torch.Tensor = torch.load(path, map_location="cpu", weights_only=True)["value"]
        return tensor
    with path.open("rb") as file:
        array = _ArrayUnpickler(file).load()["value"]
    if array.dtype.type.__module__.startswith("ml_dtypes"):
        array = array.astype("float32" if "float" in array.dtype.name else "int8")
    return torch.from_numpy(array.astype(array.dtype.newbyteorder("=")))
