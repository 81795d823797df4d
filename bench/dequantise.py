"""Time `inspect --dequantise` of a checkpoint in each scheme beside `inspect` of its bf16 original.

The aim is at most twice the time, in under 200 MiB. Without paths, the checkpoints are two layers of an 8B Llama's
shapes with random codes, as the time does not depend on the values. Needs NumPy, GNU time and 2 GiB of disk.
"""

import argparse
import json
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

SHAPES = 2 * [(4096, 4096), (1024, 4096), (1024, 4096), (4096, 4096), (14336, 4096), (14336, 4096), (4096, 14336)]
RANDOM = np.random.default_rng(1)

# The dtype, the shape and the bytes of a tensor, by the ending of its name.
Stored = tuple[str, list[int], bytes]
Parts = dict[str, Stored]


def codes(dtype: str, *shape: int) -> Stored:
    data = RANDOM.integers(0, 256, (*shape, 4 if dtype in ("I32", "U32") else 1), dtype="u1")
    return dtype, list(shape), (data & 0xF7 if dtype == "F8_E4M3" else data).tobytes()  # with no NaN


def floats(dtype: str, *shape: int) -> Stored:
    values = (RANDOM.random(shape, dtype="f4") + 0.5) / 64
    narrow = (values.view("u4") >> 16).astype("u2") if dtype == "BF16" else values.astype(f"f{int(dtype[1:]) // 8}")
    return dtype, list(shape), narrow.tobytes()


def integers(*values: int) -> Stored:
    return "I32", [len(values)], struct.pack(f"<{len(values)}i", *values)


def original(rows: int, columns: int) -> Parts:
    return {"weight": floats("BF16", rows, columns)}


def fp8_blocks(rows: int, columns: int) -> Parts:
    return {"weight": codes("F8_E4M3", rows, columns), "weight_scale_inv": floats("F32", rows // 128, columns // 128)}


def compressed_int4(rows: int, columns: int) -> Parts:
    return {
        "weight_packed": codes("I32", rows, columns // 8),
        "weight_scale": floats("BF16", rows, columns // 128),
        "weight_shape": integers(rows, columns),
    }


def gptq(rows: int, columns: int) -> Parts:
    return {
        "qweight": codes("I32", columns // 8, rows),
        "qzeros": codes("I32", columns // 128, rows // 8),
        "scales": floats("F16", columns // 128, rows),
        "g_idx": integers(*np.arange(columns) // 128),
    }


def gptq_act_order(rows: int, columns: int) -> Parts:
    return gptq(rows, columns) | {"g_idx": integers(*RANDOM.permutation(columns) // 128)}


def awq(rows: int, columns: int) -> Parts:
    return {
        "qweight": codes("I32", columns, rows // 8),
        "qzeros": codes("I32", columns // 128, rows // 8),
        "scales": floats("F16", columns // 128, rows),
    }


def nf4(rows: int, columns: int) -> Parts:
    state = json.dumps({"shape": [rows, columns], "blocksize": 64}).encode()
    return {
        "weight": codes("U8", rows * columns // 2, 1),
        "weight.absmax": floats("F32", rows * columns // 64),
        "weight.quant_map": floats("F32", 16),
        "weight.quant_state.bitsandbytes__nf4": ("U8", [len(state)], state),
    }


def nvfp4(rows: int, columns: int) -> Parts:
    return {
        "weight": codes("U8", rows, columns // 2),
        "weight_scale": codes("F8_E4M3", rows, columns // 16),
        "weight_scale_2": floats("F32", 1),
    }


def gpt_oss(rows: int, columns: int) -> Parts:
    exponents = RANDOM.integers(118, 124, rows * columns // 32, dtype="u1").tobytes()
    return {
        "weight_blocks": codes("U8", 1, rows, columns // 32, 16),
        "weight_scales": ("U8", [1, rows, columns // 32], exponents),
    }


def mlx(rows: int, columns: int) -> Parts:
    groups = floats("F16", rows, columns // 64)
    return {"weight": codes("U32", rows, columns // 8), "scales": groups, "biases": groups}


SCHEMES = [fp8_blocks, compressed_int4, gptq, gptq_act_order, awq, nf4, nvfp4, gpt_oss, mlx]


def write_checkpoint(folder: Path, scheme: Callable[[int, int], Parts]) -> Path:
    made = {shape: scheme(*shape) for shape in set(SHAPES)}
    tensors = {f"{n}.{ending}": part for n, shape in enumerate(SHAPES) for ending, part in made[shape].items()}
    header, end = {}, 0
    for name, (dtype, shape, data) in tensors.items():
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end + len(data)]}
        end += len(data)
    index = json.dumps(header).encode()
    path = folder / scheme.__name__
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(index)) + index)
        file.writelines(data for _, _, data in tensors.values())
        os.fsync(file.fileno())
    return path


def timed(*command: str | Path) -> tuple[float, int]:
    """Seconds, and peak MiB."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) // 1024


def report(program: str, whole: Path, quantised: Path) -> None:
    runs = [(timed(program, "inspect", whole), timed(program, "inspect", quantised, "--dequantise")) for _ in range(7)]
    peer, own = (min(run[side][0] for run in runs) for side in (0, 1))
    peak = max(run[1][1] for run in runs)
    print(f"{quantised.name}: {own:.3f} s, {peak} MiB; bf16 {peer:.3f} s; {own / peer:.2f} times", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("paths", nargs="*", type=Path, help="a bf16 checkpoint, and then quantised copies of it")
    options = parser.parse_args()
    if options.paths:
        for path in options.paths[1:]:
            report(options.program, options.paths[0], path)
        return
    with tempfile.TemporaryDirectory() as folder:
        whole = write_checkpoint(Path(folder), original)
        for scheme in SCHEMES:
            path = write_checkpoint(Path(folder), scheme)
            report(options.program, whole, path)
            path.unlink()


if __name__ == "__main__":
    main()
