"""Plant faults in trained language models, and count how often `tensorscope compare` names the right origin.

It needs PyTorch 2 and transformers, and downloads the models.
"""

import argparse
import copy
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "app" / "cli"))
from tensorscope_capture import capture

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
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


@dataclass(frozen=True)
class Layout:
    """The names of a block's modules; {} is the block's number."""

    norm: str
    attention: str
    query: str
    projection: str
    up: str
    activation: str
    down: str
    blocks: tuple[int, ...]


MODELS = {
    "distilbert/distilgpt2": Layout(
        norm="transformer.h.{}.ln_2",
        attention="transformer.h.{}.attn",
        query="transformer.h.{}.attn.c_attn",
        projection="transformer.h.{}.attn.c_proj",
        up="transformer.h.{}.mlp.c_fc",
        activation="transformer.h.{}.mlp.act",
        down="transformer.h.{}.mlp.c_proj",
        blocks=(2, 5),
    ),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Layout(
        norm="model.layers.{}.post_attention_layernorm",
        attention="model.layers.{}.self_attn",
        query="model.layers.{}.self_attn.q_proj",
        projection="model.layers.{}.self_attn.o_proj",
        up="model.layers.{}.mlp.up_proj",
        activation="model.layers.{}.mlp.act_fn",
        down="model.layers.{}.mlp.down_proj",
        blocks=(7, 25),
    ),
}


def on_output(change: Callable[[Any], Any]) -> Callable[[Any], None]:
    return lambda module: module.register_forward_hook(lambda _module, _inputs, output: change(output))


def on_weight(change: Callable[[Any], Any]) -> Callable[[Any], None]:
    return lambda module: module.weight.data.copy_(change(module.weight.data.clone()))


def with_part(index: Any, change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def changed(whole: Any) -> Any:
        result = whole.clone()
        result[index] = change(whole[index])
        return result

    return changed


def int4(weight: Any) -> Any:
    step = weight.abs().amax(dim=1, keepdim=True) / 7
    return (weight / step).round() * step


def interleave(head: Any) -> Any:
    return head.unflatten(-1, (-1, 2, 32)).transpose(-1, -2).flatten(-3)


def relu_instead(module: Any) -> None:
    module.register_forward_hook(lambda _module, inputs, _output: inputs[0].relu())


def without_attention_scale(module: Any) -> None:
    module.scaling = 1.0
    module.scale_attn_weights = False


# The module that is broken, the one whose output first shows it, and how to break it.
FAULTS: dict[str, tuple[str, str, Callable[[Any], None]]] = {
    "summed twice": ("projection", "projection", on_output(lambda y: 2 * y)),
    "one token late": ("query", "query", on_output(lambda y: y.roll(1, dims=1))),
    "two heads swapped": ("query", "query", on_output(with_part((..., slice(0, 128)), lambda y: y.roll(64, -1)))),
    "interleaved heads": ("query", "query", on_output(interleave)),
    "unwritten tile": ("up", "up", on_output(with_part((0, slice(16, 32), slice(128, 192)), torch.zeros_like))),
    "last tokens wrong": ("down", "down", on_output(with_part((0, slice(-3, None)), lambda y: y.flip(-1)))),
    "stray bias": ("up", "up", on_output(lambda y: y + torch.linspace(-1, 1, y.shape[-1]).to(y.dtype))),
    "norm weight not loaded": ("norm", "norm", on_weight(torch.ones_like)),
    "transposed weight": ("projection", "projection", on_weight(lambda w: w.T)),
    "int4 weights": ("up", "up", on_weight(int4)),
    "clamped": ("up", "up", on_output(lambda y: y.clamp(-1, 1))),
    "wrong activation": ("activation", "activation", relu_instead),
    "no attention scale": ("attention", "projection", without_attention_scale),
    "one NaN": ("down", "down", on_output(with_part((0, 9, 5), lambda y: y * torch.nan))),
}


class Hunt:
    def __init__(self, program: str, folder: Path, name: str) -> None:
        self.program = program
        self.folder = folder
        self.model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def dump(self, model: Any, text: str, name: str, autocast: bool = False) -> None:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        tokens = self.tokenizer(text, return_tensors="pt").input_ids
        casting = torch.autocast("cpu", torch.bfloat16) if autocast else nullcontext()
        with torch.no_grad(), casting, capture(model, self.folder / name):
            model(tokens, use_cache=False)

    def compare(self, model: Any, text: str, autocast: bool = False) -> Any:
        self.dump(model, text, "target", autocast)
        command = [self.program, "compare", "baseline", "target", "--json"]
        return json.loads(subprocess.run(command, cwd=self.folder, capture_output=True, check=False).stdout)

    def copy(self, dtype: str) -> Any:
        """As from_pretrained does, it leaves buffers alone: Module.to would round RoPE's frequencies, a real fault."""
        model = copy.deepcopy(self.model)
        for parameter in model.parameters():
            parameter.data = parameter.data.to(DTYPES[dtype])
        return model


def try_clean(hunt: Hunt, text: str, score: Counter[str]) -> None:
    eager = hunt.copy("f32")
    eager.set_attn_implementation("eager")
    runs = {"f16": hunt.copy("f16"), "bf16": hunt.copy("bf16"), "autocast": hunt.model, "f32 eager": eager}
    for name, model in runs.items():
        result = hunt.compare(model, text, autocast=name == "autocast")
        hints = [f"{pair['name']}: {hint['text']}" for pair in result["pairs"] for hint in pair["hints"]]
        score.update({"clean runs": 1, "clean pairs": len(result["pairs"]), "false hints": len(hints)})
        score.update({"false origins": bool(result["origin"]), "clean runs that fail": result["summary"]["failed"] > 0})
        print(f"  clean {name}: {result['origin']['text'] if result['origin'] else 'no origin'}", *hints[:3])


def try_faults(hunt: Hunt, text: str, layout: Layout, score: Counter[str]) -> None:
    for dtype in DTYPES:
        for fault, (broken, shown, plant) in FAULTS.items():
            for block in layout.blocks:
                model = hunt.copy(dtype)
                plant(model.get_submodule(getattr(layout, broken).format(block)))
                result = hunt.compare(model, text)
                wanted = getattr(layout, shown).format(block)
                found = (result["origin"] or {}).get("name")
                hints = [hint["kind"] for pair in result["pairs"] if pair["name"] == wanted for hint in pair["hints"]]
                by_threshold = (result["first_divergence"] or {}).get("name")
                score.update({f"{dtype} faults": 1, f"{dtype} right": found == wanted})
                score.update({f"{dtype} right by first divergence": by_threshold == wanted})
                print(f"  {dtype} {fault} in {block}: {'right' if found == wanted else f'WRONG, {found}'}", *hints)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--clean-only", action="store_true")
    options = parser.parse_args()
    for name, layout in MODELS.items():
        print(name, flush=True)
        score: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as folder:
            hunt = Hunt(str(options.program.resolve()), Path(folder), name)
            for text in TEXTS:
                hunt.dump(hunt.model, text, "baseline")
                try_clean(hunt, text, score)
                if text is TEXTS[-1] and not options.clean_only:
                    try_faults(hunt, text, layout, score)
        print(dict(score), flush=True)


if __name__ == "__main__":
    main()
