"""Time each command on an input of its benchmark's size and on one ten times as large, beside a bare read of both.

Needs NumPy, PyTorch and GNU time, and 16 GiB of disk and of page cache.
"""

import argparse
import json
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import torch

BLOCK = np.random.default_rng(1).standard_normal((2048, 4096), dtype="f4")


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(lines)


def write_safetensors(path: Path, dtype: str, block: bytes, tensors: int, blocks: int) -> None:
    size = len(block) * blocks
    layout = {"dtype": dtype, "shape": [len(BLOCK) * blocks, BLOCK.shape[1]]}
    index = json.dumps({f"t{n}": layout | {"data_offsets": [n * size, (n + 1) * size]} for n in range(tensors)})
    with path.open("wb") as file:
        file.write(struct.pack("<Q", len(index)) + index.encode())
        file.writelines(block for _ in range(tensors * blocks))


def large_pairs(folder: Path, scale: int) -> None:
    write_safetensors(folder / "a", "F32", BLOCK.tobytes(), 32, scale)
    write_safetensors(folder / "b", "BF16", ((BLOCK.view("u4") + 0x8000) >> 16).astype("u2").tobytes(), 32, scale)


def one_tensor(folder: Path, scale: int) -> None:
    write_safetensors(folder / "a", "F32", BLOCK.tobytes(), 1, 8 * scale)


def zip64(folder: Path, scale: int) -> None:
    torch.save(torch.from_numpy(BLOCK).repeat(14 * scale, 1), folder / "a.pt")


def small_files(folder: Path, scale: int) -> None:
    values = torch.from_numpy(BLOCK[:8, :1024].copy())
    for side, value in (("a", values), ("b", values.bfloat16())):
        (folder / side).mkdir()
        for number in range(5000 * scale):
            step, layer = divmod(number, 250)
            path = folder / side / f"step={step}___rank=0___dump_index={number}___name=x{layer}.pt"
            torch.save({"value": value, "meta": {"step": step, "name": f"x{layer}"}}, path)


def precision_logs(folder: Path, scale: int) -> None:
    line = "[PRECISION] in [device=gpu:0, op=mul{}, tensor=x{}, dtype={}], "
    line += "numel=64, num_zero=1, max={:e}, min=-1, mean=0.1\n"
    for dtype in ("fp32", "fp16"):
        (folder / dtype).mkdir()
        records = (line.format(n % 37, n % 911, dtype, 1 + n % 997 / 7) for n in range(50_000 * scale))
        write_lines(folder / dtype / "worker_gpu.0", records)


def json_lines(folder: Path, scale: int) -> None:
    rests = [
        f', "loss": {3 + x / 50}, "lr": 0.0003, "grad_norm": {1 + x / 9}, "tps": {9e4 + x}}}\n'
        for x in BLOCK[0].tolist()
    ]
    write_lines(folder / "a.jsonl", (f'{{"step": {n}{rests[n % len(rests)]}' for n in range(1_000_000 * scale)))


def event_file(folder: Path, scale: int) -> None:
    """Every record has one length, so that all their checksums are worked out at once."""
    table = np.arange(256, dtype="u4")
    for _ in range(8):
        table = (table >> 1) ^ (table & 1) * np.uint32(0x82F63B78)
    number = np.arange(200_000 * scale, dtype="u4")
    event = np.tile(np.frombuffer(b"\x10...\x2a\x0a\x0a\x08\x0a\x01.\x15....", "u1"), (len(number), 1))
    for place in range(3):
        event[:, 1 + place] = (number >> (2 + 7 * place)) & 127 | (128 if place < 2 else 0)
    event[:, 10] = ord("a") + number % 4
    event[:, 12:] = BLOCK.reshape(-1, 1)[: len(number)].view("u1")
    columns = []
    for part in (np.full((len(number), 1), event.shape[1], "u8").view("u1"), event):
        crc = np.full(len(number), 0xFFFFFFFF, "u4")
        for byte in part.T:
            crc = table[(crc ^ byte) & 255] ^ (crc >> 8)
        columns += [part, (((~crc >> 15) | (~crc << 17)) + np.uint32(0xA282EAD8))[:, None].view("u1")]
    np.hstack(columns).tofile(folder / "events.out.tfevents.1")


def trace(folder: Path, scale: int) -> None:
    def launches() -> Iterable[str]:
        event = (
            '{{"ph": "X", "cat": "{}", "name": "{}", "pid": {}, "tid": 1, "ts": {}.125, "dur": {}, "args": {{{}}}}},\n'
        )
        yield '{"traceEvents": [\n'
        for n in range(250_000 * scale):
            yield event.format("python_function", f"nn.Module: Block_{n % 99}", 5, 60 * n, 50, "")
            yield event.format("cpu_op", "aten::mm", 5, 60 * n + 5, 40, '"Input Dims": [[8, 64], [64, 64]]')
            yield event.format("cuda_runtime", "cudaLaunchKernel", 5, 60 * n + 10, 5, f'"correlation": {n}')
            yield event.format("kernel", f"gemm<{n % 77}>", 0, 60 * n + 20, 9, f'"correlation": {n}, "stream": 1')
        yield '{"ph": "M"}]}'

    write_lines(folder / "a.json", launches())


JOBS: dict[Callable[[Path, int], None], list[str]] = {
    large_pairs: ["compare a b", "inspect a"],
    small_files: ["compare a b"],
    one_tensor: ["rotate a", "export a -o out.npy"],
    zip64: ["inspect a.pt"],
    precision_logs: ["accuracy fp32 fp16 --xlsx out.xlsx"],
    json_lines: ["log a.jsonl"],
    event_file: ["log events.out.tfevents.1"],
    trace: ["trace a.json --table kernels", "report a.json -o out.html"],
}


def best_of_three(command: list[str], folder: Path) -> tuple[float, int]:
    """Seconds, and peak MiB."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        timed = ["/usr/bin/time", "-f", "%M", *command]
        done = subprocess.run(timed, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        runs.append((time.perf_counter() - start, int(done.stderr.split()[-1]) // 1024))
    return min(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("inputs", nargs="*", help="some of " + ", ".join(make.__name__ for make in JOBS))
    options = parser.parse_args()
    for make, jobs in JOBS.items():
        if options.inputs and make.__name__ not in options.inputs:
            continue
        commands = {"cat": ["find", "-type", "f", "-exec", "cat", "{}", "+"]}
        commands |= {job: [options.program, *job.split()] for job in jobs}
        figures: dict[str, list[tuple[float, int]]] = {job: [] for job in commands}
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                make(Path(folder), scale)
                os.sync()
                for job, command in commands.items():
                    figures[job].append(best_of_three(command, Path(folder)))
        for job, ((small, small_peak), (large, large_peak)) in figures.items():
            print(
                f"{make.__name__}, {job}: {small:.3f} s, {small_peak} MiB; "
                f"tenfold {large:.2f} s, {large_peak} MiB; {large / small:.1f} times",
                flush=True,
            )


if __name__ == "__main__":
    main()
