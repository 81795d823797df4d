"""What `watch` adds to the training step of a small transformer, beside its peers, and its memory over many steps.

    python bench/watch.py [--device cuda] [--threads N] [--rounds N] [--steps N]

The ways of checking take turns. Each figure is the median of the ratios to the plain steps just before.
"""

import argparse
import resource
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import tensorscope as ts
import torch
from torch import nn

VOCABULARY = 1024
STEPS_A_TURN = 10


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: torch.Tensor) -> Any:
        query, key, value = self.qkv(self.norm(x)).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.mlp(x)


class Training:
    def __init__(self, device: str, width: int, batch: tuple[int, int], autocast: torch.dtype | None) -> None:
        blocks = (Block(width) for _ in range(4))
        parts = nn.Embedding(VOCABULARY, width), *blocks, nn.LayerNorm(width), nn.Linear(width, VOCABULARY)
        self.model = nn.Sequential(*parts).to(device)
        self.optimizer = torch.optim.AdamW(self.model.parameters(), lr=1e-5)
        self.tokens = torch.randint(VOCABULARY, batch, device=device)
        self.autocast = autocast

    def seconds_for(self, steps: int) -> float:
        """On one thread of a CPU it is the process's own time, which other work on the machine disturbs less."""
        clock = time.process_time if self.tokens.is_cpu and torch.get_num_threads() == 1 else time.perf_counter
        start = clock()
        for _ in range(steps):
            with torch.autocast(self.tokens.device.type, self.autocast, enabled=self.autocast is not None):
                loss = nn.functional.cross_entropy(self.model(self.tokens).flatten(0, 1), self.tokens.flatten())
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
        loss.item()  # waits for the device
        return clock() - start


@contextmanager
def isfinite_hooks(model: nn.Module) -> Iterator[None]:
    """What people write by hand. It covers the same tensors, and keeps no statistics."""

    def check(tensor: torch.Tensor) -> None:
        assert tensor.isfinite().all()

    def check_output(_module: nn.Module, _args: Any, output: Any) -> None:
        check(output)
        output.register_hook(check)

    with ExitStack() as hooks:
        for module in model.modules():
            hooks.enter_context(module.register_forward_hook(check_output))
        for parameter in model.parameters():
            hooks.enter_context(parameter.register_hook(check))
        yield


def compare_times(training: Training, folder: Path, rounds: int) -> list[str]:
    ways: list[Callable[[], AbstractContextManager[Any]]] = [
        lambda: ts.watch(training.model, folder, training.optimizer, overwrite=True),
        lambda: ts.watch(training.model, folder, training.optimizer, every=STEPS_A_TURN, overwrite=True),
        lambda: isfinite_hooks(training.model),
        torch.autograd.detect_anomaly,
    ]
    training.seconds_for(3)
    plain: list[float] = []
    ratios: list[list[float]] = [[] for _ in ways]
    for _ in range(rounds):
        for way, own in zip(ways, ratios, strict=True):
            plain.append(training.seconds_for(STEPS_A_TURN))
            with way():
                own.append(training.seconds_for(STEPS_A_TURN) / plain[-1])
    milliseconds = statistics.median(plain) / STEPS_A_TURN * 1000
    return [f"{milliseconds:.0f} ms", *(f"{statistics.median(own) - 1:+.0%}" for own in ratios)]


def show_memory(training: Training, folder: Path, steps: int) -> None:
    print("\n| steps | resident memory | folder |\n| --- | --- | --- |")
    with ts.watch(training.model, folder, training.optimizer, overwrite=True):
        for part in range(1, 5):
            training.seconds_for(steps // 4)
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
            written = sum(path.stat().st_size for path in folder.iterdir())
            print(f"| {steps // 4 * part} | {resident / 2**20:.1f} MiB | {written / 2**20:.1f} MiB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--steps", type=int, default=10_000, help="of the run whose memory is shown, or 0 for none")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    warnings.filterwarnings("ignore", "Anomaly Detection")
    with tempfile.TemporaryDirectory() as folder:
        print(f"| 4 layers | plain step | watch | every={STEPS_A_TURN} | isfinite hooks | detect_anomaly |")
        print("| --- " * 6 + "|")
        for width, batch in ((128, (8, 64)), (256, (8, 128))):
            for name, autocast in (("f32", None), ("bf16 autocast", torch.bfloat16)):
                cells = compare_times(Training(options.device, width, batch, autocast), Path(folder), options.rounds)
                print(f"| width {width}, {batch[0] * batch[1]} tokens, {name} |", " | ".join(cells), "|", flush=True)
        if options.steps:
            show_memory(Training(options.device, 32, (2, 16), None), Path(folder), options.steps)


if __name__ == "__main__":
    main()
