"""Fine-tunes a pretrained model in f16 until it diverges, and holds what `watch` finds against an independent check.

    python bench/watch_divergence.py [--model NAME] [--rate 0.02] [--tokens 8] [--folder FOLDER]

No NaN is planted: the learning rate climbs until it is far too high. The same run is made twice. One is watched.
The other tests every operator as it runs, and shares no code with Tensorscope. The exit status
is 0 if they agree on the step, the module, the operator and its operands, and end with the same bits in their weights.
SmolLM2 overflows in the forward pass, and `--model distilbert/distilgpt2 --tokens 16` in the backward pass.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tensorscope as ts
import torch
import transformers
from torch.utils._python_dispatch import TorchDispatchMode

PROSE = Path(__file__).resolve().parent.parent / "LICENSE"


class EveryOperator(TorchDispatchMode):
    """Notes each operator that computes a NaN or an infinity from finite operands. It is forgiven if its module's
    output is finite, as where GPT-2's GELU overflows in x cubed and then takes the tanh.
    """

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.step = self.forgiven = 0
        self.suspects: list[tuple[tuple[int, str, str, str], list[torch.Tensor]]] = []
        self._stack: list[tuple[str, int]] = []
        self._makers: list[tuple[int, str]] = []  # from which of autograd's numbers on a module makes the nodes
        for name, module in model.named_modules():
            module.register_forward_pre_hook(partial(self._enter, name or "output"))
            module.register_forward_hook(self._leave)

    def _enter(self, name: str, *_: Any) -> None:
        self._stack.append((name, len(self.suspects)))
        self._makers.append((torch._C._autograd._get_sequence_nr(), name))

    def _leave(self, _module: torch.nn.Module, _args: Any, output: Any) -> None:
        _, earlier = self._stack.pop()
        self._makers.append((torch._C._autograd._get_sequence_nr(), self._stack[-1][0] if self._stack else "loss"))
        if (output if isinstance(output, torch.Tensor) else output[0]).isfinite().all():
            self.forgiven += len(self.suspects) - earlier
            del self.suspects[earlier:]

    def _place(self) -> tuple[str, str]:
        if self._stack:
            return self._stack[-1][0], "forward"
        node: Any = torch._C._current_autograd_node()
        return next(name for start, name in reversed(self._makers) if start <= node._sequence_nr()), "backward"

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        value = result[0] if isinstance(result, tuple) else result
        is_computed = isinstance(value, torch.Tensor) and not func.is_view and "empty" not in str(func)
        if (
            is_computed
            and value.is_floating_point()
            and value.numel()
            and not value.sum(dtype=torch.float32).isfinite()
        ):
            operands = [each for each in args if isinstance(each, torch.Tensor)]
            fills_mask = -torch.inf in [each for each in args if isinstance(each, float)]
            if all(each.isfinite().all() for each in operands) and not value.isfinite().all() and not fills_mask:
                self.suspects.append(((self.step, *self._place(), str(func)), operands))
        return result


def train(options: argparse.Namespace, folder: Path | None, steps: int) -> tuple[EveryOperator | None, int, str]:
    """Watched if there is a folder. Returns the steps until it diverged, and a hash of the weights."""
    torch.manual_seed(0)
    library: Any = transformers
    model = library.AutoModelForCausalLM.from_pretrained(options.model, dtype=torch.float32).to(options.device).train()
    text = " ".join(PROSE.read_text().split())
    tokens = library.AutoTokenizer.from_pretrained(options.model)(text, return_tensors="pt", verbose=False).input_ids[0]
    batches = tokens.unfold(0, options.tokens, options.tokens).to(options.device)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    scaler = torch.amp.GradScaler(options.device, init_scale=2.0**10)
    oracle = None if folder else EveryOperator(model)
    with ts.watch(model, folder, optimizer, scaler, overwrite=True) if folder else nullcontext():
        for step in range(steps):
            optimizer.param_groups[0]["lr"] = options.rate * (step + 1)
            batch = batches[step % len(batches)][None]
            if oracle:
                oracle.step = step
            with oracle or nullcontext(), torch.autocast(options.device, torch.float16):
                loss = model(batch, labels=batch, use_cache=False).loss
            scaled = scaler.scale(loss)
            is_last_chance = scaler.get_scale() <= 1  # before that, an overflow of the gradients is routine
            with oracle if oracle and is_last_chance else nullcontext():
                scaled.backward()
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
            if folder:
                print(f"step {step}: loss {loss.item():.3f}, scale {scaler.get_scale():g}", flush=True)
            if not loss.isfinite() or scaler.get_scale() < 1:
                break
    digest = hashlib.sha256()
    for parameter in model.parameters():
        digest.update(parameter.detach().cpu().numpy())
    return oracle, step + 1, digest.hexdigest()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--rate", type=float, default=0.02, help="by which the learning rate rises at each step")
    parser.add_argument("--tokens", type=int, default=8, help="in a step")
    parser.add_argument("--steps", type=int, default=100, help="at most")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="where to keep the watch")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        _, steps, weights = train(options, folder, options.steps)
        command = [Path(sysconfig.get_path("scripts"), "tensorscope"), "watch", folder, "--json"]
        found = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["first_nonfinite"]
        if not found:
            print("The run did not diverge: try a higher --rate.")
            return 1
        oracle, _, plain_weights = train(options, None, steps)
        assert oracle is not None
        watched = found["step"], found["name"], found["pass"], found["op"]
        kept = [np.asarray(x, "f4") for name, x in ts.open(found["dump"]).items() if ".operator.input" in name]
    first, operands = oracle.suspects[0] if oracle.suspects else (None, [])
    expected = [operand.detach().float().cpu().numpy() for operand in operands]
    same_operands = len(kept) == len(expected) and all(map(np.array_equal, kept, expected))
    print(f"watch:          {watched}\nevery operator: {first}, after {oracle.forgiven} that did no harm")
    print(f"the same operands: {same_operands}\nthe same weights at the end: {weights == plain_weights}")
    return 0 if watched == first and same_operands and weights == plain_weights else 1


if __name__ == "__main__":
    sys.exit(main())
