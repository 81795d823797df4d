"""Race `tensorscope compare` against a PyTorch script on the activations of a trained model, and on noise like them.

Each module's output is recorded in f32, in bf16, and in bf16 with a fault in the second block. It needs PyTorch 2,
transformers, safetensors and GNU time, downloads the model, and takes 2.5 GiB of disk, or 12 GiB with --tenfold.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import safe_open
from safetensors.torch import save_file

PROSE = Path(__file__).resolve().parent.parent / "LICENSE"

Tensors = dict[str, torch.Tensor]


def activations(model: Any, ids: torch.Tensor) -> Tensors:
    outputs: Tensors = {}

    def keep(name: str, _module: Any, _inputs: Any, output: Any) -> None:
        if torch.is_tensor(output):
            outputs[name] = output.contiguous().clone()

    hooks = [module.register_forward_hook(partial(keep, name)) for name, module in model.named_modules()]
    with torch.no_grad():
        model(ids, use_cache=False)
    for hook in hooks:
        hook.remove()
    return outputs


def write_runs(folder: Path, name: str, tokens: int, passes: int) -> None:
    """Each run is a folder with a file for each pass. Only f32 and bf16 have more than one."""
    words = PROSE.read_text().split()
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def write(run: str, number: int, tensors: Tensors) -> None:
        (folder / run).mkdir(parents=True, exist_ok=True)
        save_file(tensors, folder / run / f"{number}.safetensors")

    for run, dtype in (("f32", torch.float32), ("bf16", torch.bfloat16), ("broken", torch.bfloat16)):
        model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
        if run == "broken":  # the last matrix of the second block gets its rows in reverse
            weight = [each for key, each in model.named_parameters() if ".1." in key and each.dim() == 2][-1]
            weight.data = weight.data.flip(0)
        for number in range(1 if run == "broken" else passes):
            text = " ".join(words[400 * number :])
            tensors = activations(
                model, tokenizer(text, return_tensors="pt", truncation=True, max_length=tokens).input_ids
            )
            write(run, number, tensors)
            if run == "f32" and number == 0:
                noise = {key: torch.randn_like(value) for key, value in tensors.items()}
                write("noise-f32", 0, noise)
                write("noise-bf16", 0, {key: (x + 0.01 * torch.randn_like(x)).bfloat16() for key, x in noise.items()})
    os.sync()


def files_of(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def by_pytorch(baseline: Path, target: Path) -> float:
    """The worst rel_diff, beside the few other figures that a script of one's own would print."""
    figures = []
    for first, second in zip(files_of(baseline), files_of(target), strict=True):
        with safe_open(first, "pt") as xs, safe_open(second, "pt") as ys:
            for name in xs.offset_keys():
                x, y = xs.get_tensor(name).float().view(-1), ys.get_tensor(name).float().view(-1)
                gaps = torch.abs(y - x)
                squares = x @ x + y @ y
                is_finite = bool(torch.isfinite(x).all() and torch.isfinite(y).all())
                figures.append((float(gaps @ gaps / squares), float(gaps.max()), float(gaps.mean()), is_finite))
    return max(figures)[0]


def by_tensorscope(program: str, baseline: Path, target: Path) -> tuple[str, int]:
    """Its JSON, and its peak memory in MiB."""
    command = ["/usr/bin/time", "-f", "%M", program, "compare", str(baseline), str(target), "--json", "--device", "cpu"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return done.stdout, int(done.stderr.split()[-1]) // 1024


def read_only(*paths: Path) -> None:
    """Every byte once, with each core on a part of each file."""
    cores = len(os.sched_getaffinity(0))

    def read_part(part: int) -> None:
        room = bytearray(1 << 18)
        for path in (file for each in paths for file in files_of(each)):
            size = path.stat().st_size
            with path.open("rb", buffering=0) as file:
                file.seek(size * part // cores)
                for _ in range(math.ceil(size / cores / len(room))):
                    file.readinto(room)

    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(read_part, range(cores)))


def race(title: str, program: str, baseline: Path, target: Path, rounds: int) -> None:
    """Each takes its turn in every round, so that a busy moment of the machine favours none."""
    runners: list[Callable[[], Any]] = [
        partial(by_tensorscope, program, baseline, target),
        partial(by_pytorch, baseline, target),
        partial(read_only, baseline, target),
    ]
    best = [math.inf] * len(runners)
    answers: list[Any] = [None] * len(runners)
    for _ in range(rounds):
        for place, runner in enumerate(runners):
            start = time.perf_counter()
            answers[place] = runner()
            best[place] = min(best[place], time.perf_counter() - start)
    (printed, peak), expected, _ = answers
    result = json.loads(printed)
    if not math.isclose(max(pair["rel_diff"] for pair in result["pairs"]), expected, rel_tol=0.01):
        raise SystemExit(f"{title}: Tensorscope and PyTorch disagree")
    ours, peer, read = best
    print(
        f"{title}, {len(result['pairs'])} pairs: {ours:.3f} s, {peak} MiB;",
        f"PyTorch {peer:.2f} s, {peer / ours:.1f} times as long; {ours / read:.1f} times the read of {read:.3f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a causal language model")
    parser.add_argument("--tokens", type=int, default=512)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--tenfold", action="store_true", help="also race on ten passes over different texts")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write the runs there, and leave them")
    options = parser.parse_args()
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        write_runs(folder, options.model, options.tokens, 10 if options.tenfold else 1)
        for title, *runs in (
            ("sound", "f32", "bf16"),
            ("broken", "f32", "broken"),
            ("noise", "noise-f32", "noise-bf16"),
        ):
            baseline, target = (folder / run / "0.safetensors" for run in runs)
            race(title, options.program, baseline, target, options.rounds)
        if options.tenfold:
            race("sound, tenfold", options.program, folder / "f32", folder / "bf16", options.rounds)


if __name__ == "__main__":
    main()
