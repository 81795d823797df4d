"""Plant faults in trained models, and count how often `tensorscope compare --judge cause` names the right origin.

Each run is compared twice: with an f32 run, and with the f32 model's replay of it. The right origin is the first tensor
that the fault changes in f32. It needs PyTorch 2 and transformers, and downloads the models.
"""

import argparse
import copy
import json
import math
import random
import shutil
import subprocess
import tempfile
import types
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

TEXTS = [
    "The lighthouse keeper climbed the stairs each evening at six, trimmed the wick, wound the clockwork and wrote the "
    "weather in a ledger that nobody read. In the ninth winter a ship ran aground on the reef, and the inspector asked "
    "for every page of it, starting with the night of the first fog.",
    "def mean(values):\n    total = 0.0\n    for value in values:\n        total += value\n"
    "    return total / len(values)"
    "\n\n\nif __name__ == '__main__':\n    print(mean([1, 2, 3, 4]), mean([0.5] * 10))\n",
    "Q: A train leaves at 9:40 and covers 210 km at 84 km/h. When does it arrive?\nA: 210 / 84 = 2.5 hours, so it "
    "arrives at 12:10.\nQ: And if it stops twice, for 7 minutes each time?\nA:",
    "Dear tenant, the water will be off on Tuesday from 8 to 11 while the pump is replaced. Please fill a kettle the "
    "night before, and do not run the washing machine. We are sorry for the trouble.",
    "name,count,price\nbolts,120,0.04\nnuts,300,0.02\nwashers,75,0.01\nhinges,12,1.80\nscrews,500,0.03\n",
    "Glaciers move because ice under pressure deforms, and because meltwater lets them slide over their beds. A fast "
    "one covers several metres a day, and carries boulders as large as houses far from the cliffs that shed them.",
]
MODELS = {
    "distilgpt2": ("distilbert/distilgpt2", transformers.AutoModelForCausalLM),
    "smollm2": ("HuggingFaceTB/SmolLM2-135M-Instruct", transformers.AutoModelForCausalLM),
    "distilbert": ("distilbert/distilbert-base-uncased", transformers.AutoModel),
    "vit": ("google/vit-base-patch16-224", transformers.AutoModelForImageClassification),
}
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16, "autocast": torch.float32}

Plant = Callable[[Any], object]


def parts_of(block: Any) -> dict[str, Any]:
    """A transformer block's modules by their role, as their names differ from model to model."""

    def of_class(*words: str) -> list[Any]:
        return [each for each in block.modules() if any(word in type(each).__name__ for word in words)]

    linears = of_class("Linear", "Conv1D")
    return {
        "query": linears[0],
        "projection": linears[1 if len(linears) == 4 else 3],
        "up": linears[-2],
        "down": linears[-1],
        "norm": of_class("Norm")[-1],
        "activation": of_class("GELU", "SiLU")[0],
    }


def on_output(change: Callable[[Any], Any]) -> Plant:
    return lambda module: module.register_forward_hook(lambda _module, _inputs, output: change(output))


def instead(function: Callable[[Any], Any]) -> Plant:
    return lambda module: module.register_forward_hook(lambda _module, x, y: function(x[0].float()).to(y.dtype))


def on_weight(change: Callable[[Any], Any]) -> Plant:
    return lambda module: module.weight.data.copy_(change(module.weight.data.float().clone()))


def with_part(index: Any, change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def changed(whole: Any) -> Any:
        result = whole.clone()
        result[index] = change(whole[index])
        return result

    return changed


def quantised(levels: int) -> Plant:
    def rounded(weight: Any) -> Any:
        step = weight.abs().amax(dim=1, keepdim=True) / levels
        return (weight / step).round() * step

    return on_weight(rounded)


def interleave(head: Any) -> Any:
    return head.unflatten(-1, (-1, 2, 32)).transpose(-1, -2).flatten(-3)


def with_large_epsilon(norm: Any) -> None:
    setattr(norm, "eps" if hasattr(norm, "eps") else "variance_epsilon", 1e-2)


def by_token(y: Any) -> Any:
    return (y * (1 + 0.005 * torch.randn(*y.shape[:-1], 1, generator=torch.Generator().manual_seed(0)))).to(y.dtype)


# The module that is broken, and how.
FAULTS: dict[str, tuple[str, Plant]] = {
    "summed twice": ("projection", on_output(lambda y: 2 * y)),
    "one token late": ("query", on_output(lambda y: y.roll(1, dims=1))),
    "two heads swapped": ("query", on_output(with_part((..., slice(0, 128)), lambda y: y.roll(64, -1)))),
    "interleaved heads": ("query", on_output(interleave)),
    "unwritten tile": ("up", on_output(with_part((0, slice(16, 32), slice(128, 192)), torch.zeros_like))),
    "last tokens wrong": ("down", on_output(with_part((0, slice(-3, None)), lambda y: y.flip(-1)))),
    "stray bias": ("up", on_output(lambda y: y + torch.linspace(-1, 1, y.shape[-1]).to(y.dtype))),
    "norm weight not loaded": ("norm", on_weight(torch.ones_like)),
    "transposed weight": ("projection", on_weight(lambda w: w.T)),
    "int4 weights": ("up", quantised(7)),
    "clamped": ("up", on_output(lambda y: y.clamp(-1, 1))),
    "ReLU for the activation": ("activation", instead(torch.relu)),
    "one NaN": ("down", on_output(with_part((0, 9, 5), lambda y: y * torch.nan))),
    "int8 weights": ("up", quantised(127)),
    "1% scale": ("down", on_output(lambda y: 1.01 * y)),
    "0.3% scale": ("projection", on_output(lambda y: (1.003 * y.float()).to(y.dtype))),
    "0.5% scale by token": ("norm", on_output(by_token)),
    "norm epsilon": ("norm", with_large_epsilon),
    "sigmoid GELU": ("activation", instead(lambda x: x * (1.702 * x).sigmoid())),
    "small stray bias": ("down", on_output(lambda y: y + 0.01 * y.std() * torch.ones_like(y))),
}


@dataclass(frozen=True)
class Outcome:
    fails: bool
    origin: str | None


def picture(draw: random.Random) -> Any:
    """Waves of every size, whose amplitudes fall as those of a photograph do."""
    noise = torch.randn(1, 3, 224, 224, generator=torch.Generator().manual_seed(draw.getrandbits(32)))
    frequencies = torch.hypot(*torch.meshgrid(torch.fft.fftfreq(224), torch.fft.fftfreq(224), indexing="ij"))
    image = torch.fft.ifft2(torch.fft.fft2(noise) / frequencies.clamp_min(1 / 224)).real
    return image / image.abs().amax()


class Hunt:
    """One model on one input."""

    def __init__(self, program: Path, folder: Path, key: str) -> None:
        self.program, self.folder, (self.name, loader) = program, folder, MODELS[key]
        self.recorder = types.ModuleType("tensorscope_capture")
        exec(subprocess.check_output([program, "capture-script"]), vars(self.recorder))
        self.model = loader.from_pretrained(self.name, dtype=torch.float32, attn_implementation="eager").eval()
        self.model.config.use_cache = False
        self.inputs: dict[str, Any] = {}

    def choose_input(self, draw: random.Random) -> None:
        if self.model.main_input_name == "pixel_values":
            self.inputs = {"pixel_values": picture(draw)}
        else:
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name)
            self.inputs = {"input_ids": tokenizer(draw.choice(TEXTS), return_tensors="pt").input_ids}
        self.run(self.model, self.recorder.capture(self.model, self.fresh("baseline"), inputs=True))

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        return self.folder / name

    def run(self, model: Any, recording: Any, autocast: bool = False) -> None:
        inputs = {key: x.to(model.dtype) if x.is_floating_point() else x for key, x in self.inputs.items()}
        with torch.no_grad(), recording, torch.autocast("cpu", torch.bfloat16, enabled=autocast):
            model(**inputs)

    def dump_port(self, name: str, dtype: str, fault: tuple[int, str, Plant] | None = None) -> None:
        """The port has fused attention. Its buffers stay: Module.to would round RoPE's frequencies, a real fault."""
        port = copy.deepcopy(self.model)
        port.set_attn_implementation("sdpa")
        for parameter in port.parameters():
            parameter.data = parameter.data.to(DTYPES[dtype])
        if fault:
            block, part, plant = fault
            plant(parts_of(blocks_of(port)[block])[part])
        self.run(port, self.recorder.capture(port, self.fresh(name), inputs=True), dtype == "autocast")

    def compare(self, baseline: str, *options: str) -> tuple[int, Any]:
        command = [str(self.program), "compare", baseline, "target", "--json", *options]
        process = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
        return process.returncode, json.loads(process.stdout)

    def judge(self) -> dict[str, Outcome]:
        self.run(self.model, self.recorder.replay(self.model, self.folder / "target", self.fresh("replayed")))
        outcomes = {}
        for mode, baseline in (("plain", "baseline"), ("replay", "replayed")):
            status, result = self.compare(baseline, "--judge", "cause")
            outcomes[mode] = Outcome(status != 0, (result["origin"] or {}).get("name"))
        return outcomes


def blocks_of(model: Any) -> Any:
    return max((each for each in model.modules() if isinstance(each, torch.nn.ModuleList)), key=len)


def try_clean(hunt: Hunt, count: Callable[[str, bool], None]) -> None:
    for dtype in DTYPES:
        hunt.dump_port("target", dtype)
        for mode, outcome in hunt.judge().items():
            count(f"clean, {mode}", not outcome.fails and not outcome.origin)
            print(f"  clean {dtype}, {mode}: {outcome}", flush=True)


def try_faults(hunt: Hunt, draw: random.Random, count: Callable[[str, bool], None]) -> None:
    hunt.dump_port("sound", "f32")
    for name, (part, plant) in FAULTS.items():
        fault = (draw.randrange(1, len(blocks_of(hunt.model))), part, plant)
        hunt.dump_port("target", "f32", fault)
        changed = next(pair for pair in hunt.compare("sound", "--threshold", "0")[1]["pairs"] if pair["reasons"])
        size = math.inf if "nonfinite" in changed["reasons"] else math.sqrt(2 * changed["rel_diff"])
        band = "over 12%" if size > 0.12 else "1 to 12%" if size > 0.01 else "under 1%"
        for dtype, group in (("f32", "f32"), ("bf16", f"bf16 {band}")):
            if dtype != "f32":
                hunt.dump_port("target", dtype, fault)
            for mode, outcome in hunt.judge().items():
                is_right = outcome == Outcome(fails=True, origin=changed["name"])
                count(f"{group}, {mode}", is_right)
                if not is_right:
                    print(f"  {dtype} {name}, {size:.2%} at {changed['name']}, {mode}: {outcome}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--seed", type=int, default=0, help="picks the inputs and the broken blocks")
    parser.add_argument("--clean-only", action="store_true")
    options = parser.parse_args()
    for key in options.models:
        print(key, flush=True)
        runs: Counter[str] = Counter()
        right: Counter[str] = Counter()

        def count(group: str, is_right: bool, runs: Counter[str] = runs, right: Counter[str] = right) -> None:
            runs[group] += 1
            right[group] += is_right

        draw = random.Random(options.seed)
        with tempfile.TemporaryDirectory() as folder:
            hunt = Hunt(options.program.resolve(), Path(folder), key)
            for _ in range(3):
                hunt.choose_input(draw)
                try_clean(hunt, count)
            if not options.clean_only:
                try_faults(hunt, draw, count)
        print(f"{key}:", "; ".join(f"{group} {right[group]} of {runs[group]}" for group in sorted(runs)), flush=True)


if __name__ == "__main__":
    main()
