"""Make the pictures in docs/images from runs of SmolLM2-135M.

It needs PyTorch 2, transformers and the tensorscope package, downloads the model, and takes a few minutes.
"""

import argparse
import json
import os
import runpy
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import tensorscope
import torch
import transformers

ROOT = Path(__file__).resolve().parent.parent
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = (
    "A river carries sand down from the hills and drops it where the current slows, "
    "so that over many years a delta grows out into the sea."
)
PICTURES = {
    "compare": "f32 port --view overview",
    "maps": "f32 port --view maps --theme dark",
    "heads": "f32 port --view heads",
    "rotate": "f32 --page rotate",
    "accuracy": "f32 port --page accuracy",
    "curves": "sweep",
    "trace": "eager.json sdpa.json",
    "watch": "watch",
}


def load(dtype: torch.dtype = torch.float32, attention: str = "sdpa") -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=dtype, attn_implementation=attention)


def write_dumps(program: Path, tokenizer: Any) -> None:
    """The port is bf16, and has two heads of layer 7 in each other's place."""
    Path("recorder.py").write_bytes(subprocess.check_output([program, "capture-script"]))
    capture = runpy.run_path("recorder.py")["capture"]
    port = load(torch.bfloat16)
    heads = port.model.layers[7].self_attn.q_proj.weight.data.view(9, 64, -1)
    heads[[0, 1]] = heads[[1, 0]]
    for folder, model in (("f32", load()), ("port", port)):
        with torch.no_grad(), capture(model, folder, tokenizer=tokenizer):
            model(**tokenizer(TEXT, return_tensors="pt"), use_cache=False)


def write_traces(tokenizer: Any) -> None:
    tokens = tokenizer(TEXT * 16, return_tensors="pt")
    for attention in ("eager", "sdpa"):
        model = load(attention=attention)
        with torch.no_grad():
            model(**tokens)
            with torch.profiler.profile(with_stack=True) as profile:
                model(**tokens)
        profile.export_chrome_trace(f"{attention}.json")


def write_sweep(tokenizer: Any) -> None:
    """Each run tunes the last two layers on the text of the licence."""
    ids = tokenizer((ROOT / "LICENSE").read_text(), return_tensors="pt").input_ids[0]
    for rate in (1e-4, 1e-3, 1e-2):
        for seed in range(2):
            torch.manual_seed(seed)
            model = load().requires_grad_(False)
            tuned = list(model.model.layers[-2:].requires_grad_().parameters())
            optimiser = torch.optim.AdamW(tuned, rate)
            lines = []
            for step in range(100):
                optimiser.param_groups[0]["lr"] = now = rate * min((step + 1) / 10, (100 - step) / 90)
                batch = ids[int(torch.randint(300, ())) :][None, :64]
                start = time.perf_counter()
                loss = model(batch, labels=batch).loss
                loss.backward()
                norm = float(torch.nn.utils.clip_grad_norm_(tuned, 1.0))
                optimiser.step()
                optimiser.zero_grad()
                figures = {
                    "loss": loss.item(),
                    "grad_norm": norm,
                    "lr": now,
                    "step_seconds": time.perf_counter() - start,
                }
                lines.append(json.dumps({"step": step, **figures}))
            folder = Path("sweep", f"smollm2_lr{rate:g}_seed{seed}")
            folder.mkdir(parents=True)
            (folder / "train.jsonl").write_text("\n".join(lines) + "\n")


def write_watch(tokenizer: Any) -> None:
    """Tunes the last six layers in f16, with a rate that warms up too far."""
    ids = tokenizer((ROOT / "LICENSE").read_text(), return_tensors="pt").input_ids[0]
    torch.manual_seed(0)
    model = load().requires_grad_(False)
    optimiser = torch.optim.AdamW(model.model.layers[-6:].requires_grad_().parameters())
    scaler = torch.amp.GradScaler("cpu", growth_interval=10)
    with tensorscope.watch(model.model, "watch", optimizer=optimiser, scaler=scaler):
        for step in range(200):
            optimiser.param_groups[0]["lr"] = 1e-4 * 1.12**step
            batch = ids[int(torch.randint(300, ())) :][None, :17]
            with torch.autocast("cpu", torch.float16):
                hidden = model.model(batch[:, :-1], use_cache=False).last_hidden_state
            loss = torch.nn.functional.cross_entropy(model.lm_head(hidden)[0], batch[0, 1:])
            scaler.scale(loss).backward()
            scaler.step(optimiser)
            scaler.update()
            optimiser.zero_grad()
            if loss.isnan():
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the built tensorscope")
    program = parser.parse_args().program.resolve()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_dumps(program, tokenizer)
        write_traces(tokenizer)
        write_sweep(tokenizer)
        write_watch(tokenizer)
        for name, arguments in PICTURES.items():
            picture = ROOT / "docs" / "images" / f"{name}.png"
            subprocess.run([program, *arguments.split(), "--size", "1366x768", "--screenshot", picture], check=True)


if __name__ == "__main__":
    main()
