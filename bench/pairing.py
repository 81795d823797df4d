"""Time the pairing of 10,000 tensors a side whose names share nothing, and logits of 256,000 words by 8,192 tokens.

The aims are 5 s and 300 MiB for the first, and for the second no more memory than the same pair needs as plain
tensors. Each is shown beside a comparison that does not do that work. Needs NumPy, GNU time and 8 GiB of disk.
"""

import argparse
import json
import struct
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

RANDOM = np.random.default_rng(1)


def write(path: Path, dtype: str, shapes: dict[str, list[int]], data: Iterable[bytes]) -> Path:
    index, end = {}, 0
    for name, shape in shapes.items():
        size = int(np.prod(shape)) * (4 if dtype == "F32" else 2)
        index[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end + size]}
        end += size
    header = json.dumps(index).encode()
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(header)) + header)
        file.writelines(data)
    return path


def measure(title: str, program: Path, *arguments: str | Path) -> None:
    command = ["/usr/bin/time", "-f", "%e %M", str(program), "compare", *map(str, arguments), "--json"]
    runs = [subprocess.run(command, capture_output=True, text=True, check=False) for _ in range(3)]
    seconds, peak = min(tuple(map(float, run.stderr.split()[-2:])) for run in runs)
    summary = json.loads(runs[0].stdout)["summary"]
    print(
        f"{title:44} {seconds:6.2f} s {peak / 1024:5.0f} MiB {summary['passed']:6} passed {summary['failed']:2} failed"
    )


def leftovers(program: Path, folder: Path, count: int) -> None:
    values = RANDOM.standard_normal((count, 64, 64), dtype="f4")
    order = RANDOM.permutation(count)
    names = {f"layers.{number}.weight": [64, 64] for number in range(count)}
    others = {f"t{RANDOM.bytes(6).hex()}": [64, 64] for _ in range(count)}
    baseline = write(folder / "a", "F32", names, (each.tobytes() for each in values))
    measure(f"{count:,} tensors, equal names", program, baseline, baseline)
    targets = {
        "renamed and shuffled": (values[at] for at in order),
        "also transposed": (values[at].T for at in order),
        "unrelated": (RANDOM.standard_normal((64, 64), dtype="f4") for _ in order),
    }
    for title, tensors in targets.items():
        target = write(folder / "b", "F32", others, (each.tobytes() for each in tensors))
        measure(f"{count:,} tensors, {title}", program, baseline, target)


def logits(program: Path, folder: Path) -> None:
    rows = 4 * RANDOM.standard_normal((64, 256_000), dtype="f4")
    sides = [
        write(folder / name, "F16", {"logits": [8192, 256_000]}, [values.astype("f2").tobytes()] * 128)
        for name, values in (("a", rows), ("b", rows + 0.01 * RANDOM.standard_normal(rows.shape, dtype="f4")))
    ]
    measure("8,192 x 256,000, --plain-logits", program, *sides, "--plain-logits")
    measure("8,192 x 256,000, as logits", program, *sides)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/release/bin/tensorscope")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder:
        for count in (10_000, 40_000):
            leftovers(program, Path(folder), count)
        logits(program, Path(folder))


if __name__ == "__main__":
    main()
