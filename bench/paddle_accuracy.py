"""Log a training step with Paddle's tensor checker, and hold our table against its compare_accuracy.

Needs paddlepaddle, xlsxwriter and openpyxl. Exits 1 on any difference that docs/accuracy.md does not list.
"""

import argparse
import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import paddle

LOSS_SCALE = 1024.0


def train(folder: Path, half: bool) -> None:
    """Two steps of a small network; the second batch has a value that f16 cannot hold once it is squared."""
    rng = np.random.default_rng(0)
    weights = [
        paddle.to_tensor(rng.normal(0, 0.3, shape).astype("float32"), stop_gradient=False)
        for shape in ((16, 32), (32, 4))
    ]
    batches = rng.normal(0, 1, (2, 8, 16)).astype("float32")
    batches[1, 3, 5] = 900
    checker = paddle.amp.debugging.TensorCheckerConfig(
        enable=True, debug_mode=paddle.amp.debugging.DebugMode.CHECK_ALL, output_dir=str(folder)
    )
    paddle.amp.debugging.enable_tensor_checker(checker)
    for batch in batches:
        hidden = paddle.nn.functional.relu(paddle.matmul(paddle.to_tensor(batch), weights[0]))
        # Paddle's CPU build has few f16 kernels, so the mixed-precision run only stores this activation in f16.
        squares = (hidden * hidden).cast("float16").cast("float32") if half else hidden * hidden
        loss = paddle.matmul(squares, weights[1]).tanh().mean()
        (loss * LOSS_SCALE if half else loss).backward()
    paddle.amp.debugging.disable_tensor_checker()


def agree(theirs: object, ours: object) -> bool:
    if theirs in (None, "--") or ours is None:
        return theirs in (None, "--") and ours is None
    a, b = float(str(theirs)), float(str(ours))
    return (math.isnan(a) and math.isnan(b)) or math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)


def differences(cells: tuple[Any, ...], row: dict[str, Any]) -> list[str]:
    """What differs between a line of Paddle's workbook and our row; a known departure starts with 'listed'."""
    found = []
    if cells[0] != row["op"] or cells[2] != row["numel"]:
        found.append("op or numel")
    if cells[1] != f"{row['fp16']['tensor']}#{row['index']}":
        found.append("name" if row["fp32"] else "listed: no index without a partner")
    for side, first in (("fp32", 5), ("fp16", 10), ("ratio", 16)):
        for offset, key in enumerate(("max", "min", "mean")):
            if not agree(cells[first + offset], (row[side] or {}).get(key)):
                over_zero = side == "ratio" and row["fp32"] and row["fp32"][key] == 0
                found.append("listed: ratio to 0" if over_zero else f"{side} {key}")
    if bool(int(cells[3])) != row["abnormal"]:
        theirs_too = {r for r in row["reasons"] if r.startswith("fp16_") or r.endswith("out_of_range")}
        found.append("verdict" if theirs_too or not row["abnormal"] else "listed: " + ", ".join(row["reasons"]))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path, help="an empty folder for the logs")
    parser.add_argument("--train", choices=["fp32", "fp16"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.train:
        train(options.folder / options.train, options.train == "fp16")
        return 0

    for run in ("fp32", "fp16"):  # the checker keeps its first folder, so each run needs its own process
        subprocess.run([sys.executable, *sys.argv, "--train", run], check=True)
    runs = [str(options.folder / run) for run in ("fp32", "fp16")]
    workbook = options.folder / "paddle.xlsx"
    paddle.amp.debugging.compare_accuracy(*runs, str(workbook), loss_scale=LOSS_SCALE)
    command = [options.program, "accuracy", *runs, "--loss-scale", str(LOSS_SCALE), "--json"]
    (worker,) = json.loads(subprocess.check_output(command))["workers"]

    theirs = list(openpyxl.load_workbook(workbook).worksheets[0].iter_rows(min_row=3, values_only=True))
    ours = [row for row in worker["rows"] if row["fp16"]]
    found = Counter(name for cells, row in zip(theirs, ours, strict=True) for name in differences(cells, row))
    print(f"Paddle {paddle.__version__}: {len(theirs)} rows; ours {worker['summary']}\ndifferences: {dict(found)}")
    return int(worker["summary"]["skipped"] > 0 or any(not name.startswith("listed") for name in found))


if __name__ == "__main__":
    sys.exit(main())
