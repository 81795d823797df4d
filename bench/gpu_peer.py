"""PyTorch's times for the rows of `./dev gpu`, as lines of "KEY SECONDS". It prints none without PyTorch or a GPU.

PyTorch computes fewer figures than Tensorscope does, and rotates by two matrix products.
"""

import argparse
import importlib.util
import time
from collections.abc import Callable
from functools import cache, partial

WIDTH = 4096


def print_times(count: int, device: str) -> None:
    import torch

    if device == "cuda" and not torch.cuda.is_available():
        return

    def report(key: str, work: Callable[[], object]) -> None:
        times = []
        for _ in range(4):
            start = time.perf_counter()
            work()
            if device == "cuda":
                torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
        print(key, min(times))

    @cache
    def hadamard(order: int) -> torch.Tensor:
        if order == 1:
            return torch.ones(1, 1, device=device)
        return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]], device=device), hadamard(order // 2))

    def rotated(rows: torch.Tensor, block: int) -> torch.Tensor:
        inner = 1 << block.bit_length() // 2
        squares = rows.float().reshape(-1, block // inner, inner)
        return (hadamard(block // inner) @ squares @ hadamard(inner)).reshape(rows.shape)

    def diff(x: torch.Tensor, y: torch.Tensor) -> list[float]:
        y = y.float()
        gap = (y - x).abs()
        beyond = (gap > 1e-5 + 1.6e-2 * x.abs()).sum()
        return [float(each) for each in (gap.max(), gap.mean(), gap.norm(), x.norm(), y.norm(), (x * y).sum(), beyond)]

    def heatmaps(x: torch.Tensor, y: torch.Tensor) -> list[torch.Tensor]:
        buckets = [side.reshape(min(512, len(x)), -1, 512, WIDTH // 512) for side in (x, y, y - x)]
        return [torch.stack([side.amin((1, 3)), side.amax((1, 3))]).cpu() for side in buckets]

    def histograms(x: torch.Tensor, y: torch.Tensor) -> list[torch.Tensor]:
        return [side.float().histc(80, -reach, reach).cpu() for side, reach in ((x, 5.0), (y, 5.0), (y - x, 0.05))]

    def study(rows: torch.Tensor, blocks: tuple[int, ...]) -> None:
        for block in blocks:
            for side in (rows.float(), rotated(rows, block)):
                scale = side.abs().amax(1, keepdim=True) / 7
                error = (side - (side / scale).round() * scale).norm()
                torch.stack([error, side.norm(), (side - side.mean()).pow(4).sum()]).cpu()
                side.abs().amax(0).cpu()

    host_x = torch.randn(count // WIDTH, WIDTH)
    host_y = (host_x + 0.01 * torch.randn_like(host_x)).bfloat16()
    x, y = host_x.to(device), host_y.to(device)
    report("copy", partial(torch.empty_like(x).copy_, x))
    for block in (128, 4096, 8192, 32768):
        report(f"rotation-{block}", partial(rotated, x, block))
    report("upload", lambda: (host_x.to(device), host_y.to(device)))
    for work in (diff, heatmaps, histograms):
        report(work.__name__, partial(work, x, y))
    report("study-upload", lambda: study(host_y.to(device), (64, 256, 1024, 4096)))
    report("study", partial(study, y, (WIDTH,)))
    report("diff-upload", lambda: diff(host_x.to(device), host_y.to(device)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--elements", type=int, default=1 << 27, help="a power of two from 2^15")
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    if importlib.util.find_spec("torch"):
        print_times(arguments.elements, arguments.device)
