"""Train a tiny transformer in fp32 and in fp16, and record both runs as the built-in example.

It needs PyTorch 2 and the Python package.

Two channels of the second MLP are scaled up, as outliers are in large models. A norm follows their product, so nothing
holds its size down, and it grows with training until fp16 overflows. The two runs drift apart, as any two do, so both
dumps are made from the fp16 run's weights.
"""

import copy
import gzip
import json
import math
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
from tensorscope import capture
from torch import nn

ROOT = Path(__file__).resolve().parent.parent

STEPS, BATCH, LENGTH, WIDTH, HIDDEN, VOCABULARY = 400, 4, 16, 32, 64, 24
OUTLIER_CHANNELS, OUTLIER_SCALE = [5, 37], 112.0
BAD_BATCH, LOSS_SCALE = 150, 128.0


class ScaledLinear(nn.Linear):
    def __init__(self, outlier_scale: float) -> None:
        super().__init__(WIDTH, HIDDEN)
        self.scales = torch.ones(HIDDEN)
        self.scales[OUTLIER_CHANNELS] = outlier_scale

    def forward(self, x: Any) -> Any:
        y = super().forward(x)
        return y * self.scales.to(y.dtype)


class SwiGLU(nn.Module):
    def forward(self, gate: Any, up: Any) -> Any:
        return nn.functional.silu(gate) * up


class MLP(nn.Module):
    def __init__(self, outlier_scale: float) -> None:
        super().__init__()
        self.gate, self.up = ScaledLinear(outlier_scale), ScaledLinear(outlier_scale)
        self.act, self.norm, self.down = SwiGLU(), nn.LayerNorm(HIDDEN), nn.Linear(HIDDEN, WIDTH)

    def forward(self, x: Any) -> Any:
        return self.down(self.norm(self.act(self.gate(x), self.up(x)).float()))


class Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.qkv, self.proj = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, x: Any) -> Any:
        q, k, v = self.qkv(x).unflatten(-1, (3, 4, -1)).permute(2, 0, 3, 1, 4)
        return self.proj(nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))


class Block(nn.Module):
    def __init__(self, outlier_scale: float) -> None:
        super().__init__()
        self.ln_1, self.attn = nn.LayerNorm(WIDTH), Attention()
        self.ln_2, self.mlp = nn.LayerNorm(WIDTH), MLP(outlier_scale)

    def forward(self, x: Any) -> Any:
        x = x + self.attn(self.ln_1(x))
        return x + self.mlp(self.ln_2(x))


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed, self.places = nn.Embedding(VOCABULARY, WIDTH), nn.Parameter(torch.randn(LENGTH, WIDTH))
        self.h = nn.Sequential(Block(1), Block(OUTLIER_SCALE), Block(1))
        self.ln_f, self.head = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens: Any) -> Any:
        return self.head(self.ln_f(self.h(self.embed(tokens) + self.places)))


def batch_of(step: int) -> Any:
    """Each row counts on by one or two from a random start; one batch is noise."""
    random = torch.Generator().manual_seed(step)
    if step == BAD_BATCH:
        return torch.randint(VOCABULARY, (BATCH, LENGTH + 1), generator=random)
    start, stride = torch.randint(VOCABULARY, (BATCH, 1), generator=random), torch.arange(BATCH)[:, None] % 2 + 1
    return (start + stride * torch.arange(LENGTH + 1)) % VOCABULARY


def forward(model: Any, step: int, half: bool) -> Any:
    tokens = batch_of(step)
    with torch.autocast("cpu", torch.float16, enabled=half):
        logits = model(tokens[:, :-1])
    return nn.functional.cross_entropy(logits.float().flatten(0, 1), tokens[:, 1:].flatten())


def train(half: bool) -> tuple[list[dict[str, float]], list[Any]]:
    """Return the log, and the weights before each step."""
    torch.manual_seed(0)
    model = Transformer()
    optimiser = torch.optim.Adam(model.parameters(), lr=4e-3)
    peaks: list[float] = []
    model.get_submodule("h.1.mlp.act").register_forward_hook(
        lambda _module, _inputs, y: peaks.append(y.abs().max().item())
    )
    log, weights = [], []
    for step in range(STEPS):
        weights.append(copy.deepcopy(model.state_dict()))
        loss = forward(model, step, half)
        optimiser.zero_grad()
        (loss * LOSS_SCALE).backward()
        gradients = [weight.grad.div_(LOSS_SCALE) for weight in model.parameters() if weight.grad is not None]
        norm = torch.nn.utils.get_total_norm(gradients)
        optimiser.step()
        log.append({"step": step, "loss": loss.item(), "grad_norm": norm.item(), "max_activation": peaks[-1]})
    return log, weights


def record_dumps(half: bool, folder: Path, weights: dict[int, Any]) -> None:
    model = Transformer()
    with torch.no_grad(), capture(model, folder, names=r"^(?!h$|output$|.*\.(qkv|proj|down)$)") as recording:
        for step, state in weights.items():
            model.load_state_dict(state)
            recording.next_step()
            recording.step = step
            forward(model, step, half)


def record_trace(half: bool, path: Path) -> None:
    """Only the events are kept, less Python's frames and the process ids, which tell of the machine."""
    torch.manual_seed(0)
    model = Transformer()
    schedule = torch.profiler.schedule(wait=0, warmup=3, active=2, repeat=1)
    with torch.profiler.profile(schedule=schedule, with_stack=True, record_shapes=True, profile_memory=True) as profile:
        for step in range(5):
            forward(model, step, half).backward()
            profile.step()
    with tempfile.NamedTemporaryFile(suffix=".json") as file:
        profile.export_chrome_trace(file.name)
        events = json.loads(Path(file.name).read_text())["traceEvents"]
    wanted = ("cpu_op", "user_annotation", "cpu_instant_event")
    kept = [e for e in events if e.get("cat") in wanted or e.get("name", "").startswith("nn.Module: ")]
    origin = min(event["ts"] for event in kept)
    for event in kept:
        event["args"].pop("Addr", None)
        event.update(pid=1, tid=1, ts=round(event["ts"] - origin, 3))
    kept.append({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "python"}})
    path.write_bytes(gzip.compress(json.dumps({"traceEvents": kept}).encode(), mtime=0))


def main() -> None:
    torch.set_num_threads(1)
    log, weights = train(half=True)
    overflow = next(int(row["step"]) for row in log if not math.isfinite(row["loss"]))
    print("fp16 overflows at step", overflow)
    for name, half in (("fp32", False), ("fp16", True)):
        folder = ROOT / "resources" / "example" / name
        shutil.rmtree(folder, ignore_errors=True)
        record_dumps(half, folder / "dump", {step: weights[step] for step in (0, BAD_BATCH, overflow)})
        (folder / "train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in train(half)[0]))
        record_trace(half, folder / "trace.json.gz")


if __name__ == "__main__":
    main()
