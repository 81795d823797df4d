"""Time `tensorscope.assert_close` beside `torch.testing.assert_close`, and measure the memory that each adds.

The values are the logits of SmolLM2-135M, 256 MiB of them in f32, as noise takes none of the diagnosis's paths.
It needs the package, PyTorch and transformers.
"""

import argparse
import inspect
import re
import statistics
import textwrap
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tensorscope
import torch
import transformers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPE = (2048, 32768)


def logits() -> torch.Tensor:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokens = tokenizer(inspect.getsource(textwrap), return_tensors="pt").input_ids[0, : SHAPE[0]]
    with torch.no_grad():
        values: torch.Tensor = model(tokens.reshape(16, -1)).logits
    return values.flatten(0, 1)[:, : SHAPE[1]].contiguous()


def mebibytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(check: Callable[[], None]) -> tuple[float, float, bool]:
    """The seconds, the MiB that it adds at its peak, and whether it passes."""
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before, start, passes = mebibytes("VmRSS"), time.perf_counter(), True
    try:
        check()
    except AssertionError:
        passes = False
    return time.perf_counter() - start, mebibytes("VmHWM") - before, passes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    expected = logits()
    rounded = (expected.double() * 3.1).float() / 3.1
    scaled = rounded.clone()
    scaled[:, 1024:1088] *= 1.5
    halves = torch.cat([expected, -expected]).bfloat16()
    cases = {
        "equal": (expected.clone(), expected),
        "rounding": (rounded, expected),
        "rounding, transposed views": (rounded.T, expected.T),
        "bf16, equal": (halves.clone(), halves),
        "64 channels scaled": (scaled, expected),
        "two rows swapped": (rounded[[1, 0, *range(2, SHAPE[0])]], expected),
        "rounding, 4 KiB": (rounded[:32, :32].clone(), expected[:32, :32].clone()),
    }
    print(f"{'':28}{'tensorscope':>22}{'torch.testing':>24}   ratio")
    for name, pair in cases.items():
        checks = [partial(check, *pair) for check in (tensorscope.assert_close, torch.testing.assert_close)]
        runs = list(zip(*([measure(check) for check in checks] for _ in range(rounds)), strict=True))
        seconds = [statistics.median(run[0] for run in own) for own in runs]
        cells = [
            f"{1000 * median:8.2f} ms {max(run[1] for run in own):5.0f} MiB {'pass' if own[0][2] else 'fail'}"
            for median, own in zip(seconds, runs, strict=True)
        ]
        print(f"{name:28}{''.join(cells)}{seconds[1] / seconds[0]:7.1f}")


if __name__ == "__main__":
    main()
