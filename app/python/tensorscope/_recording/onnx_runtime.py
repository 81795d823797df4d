"""`capture_onnx`, which records every node of a run of ONNX Runtime."""

from __future__ import annotations

import copy
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .files import DumpWriter, file_safe
from .folders import start_dump
from .lazy import is_tensor
from .recorder import some_of


def capture_onnx(
    model: Any,
    inputs: Mapping[str, Any],
    folder: str | os.PathLike[str],
    *,
    tokenizer: Any = None,
    overwrite: bool = False,
) -> None:
    """Run a model once in ONNX Runtime, and record its inputs and then every node's outputs, under their names.

    model:  the path of an .onnx file, or an onnx.ModelProto, which is left as it is
    inputs: an array or tensor for each of the model's inputs; what else the mapping holds is passed over
    tokenizer and overwrite are as for `capture`

    It runs on the CPU and without graph optimisation, which would fuse nodes away. Constants are not recorded.
    """
    import numpy as np
    import onnx
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    if isinstance(model, onnx.ModelProto):
        model = copy.deepcopy(model)
    else:  # weights in other files stay there, as a model in memory cannot exceed 2 GiB
        beside = str(Path(model).absolute().parent)
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", beside)
        model = onnx.load(os.fspath(model), load_external_data=False)
    names = [name for node in model.graph.node if node.op_type != "Constant" for name in node.output if name]
    outputs = {output.name for output in model.graph.output}
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names if name not in outputs)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])

    given = {each.name: inputs[each.name] for each in session.get_inputs() if each.name in inputs}
    arrays = {name: np.asarray(value.detach().cpu() if is_tensor(value) else value) for name, value in given.items()}
    arrays.update(zip(names, session.run(names, arrays), strict=True))
    kept = {
        name: array for name, array in arrays.items() if isinstance(array, np.ndarray) and array.dtype.kind in "fiub"
    }
    writer = DumpWriter(Path(folder))
    start_dump(writer, overwrite, tokenizer, stacklevel=3)
    for index, (name, array) in enumerate(kept.items(), 1):
        _write_safetensors(writer, index, name, array)
    if left_out := [name for name in arrays if name not in kept]:
        warnings.warn(f"sequences, maps and texts are not recorded: {some_of(left_out)}", stacklevel=2)


def _write_safetensors(writer: DumpWriter, index: int, name: str, array: Any) -> None:
    """Such a file holds the name in full, which a file's name cannot."""
    tags = {"step": "0", "rank": str(writer.rank), "dump_index": str(index), "name": file_safe(name)[:50]}
    dtype = "BOOL" if array.dtype.kind == "b" else f"{array.dtype.kind.upper()}{8 * array.itemsize}"
    entry = {"dtype": dtype, "shape": array.shape, "data_offsets": [0, array.nbytes]}
    header = json.dumps({"__metadata__": tags | writer.notes, name: entry}).encode()
    with writer.new_value(tags, ".safetensors") as file:
        file.writelines([len(header).to_bytes(8, "little"), header, array.tobytes()])
