"""Compare trained models across engines with no options, and count what pairs, what pairs falsely and what is named.

SmolLM2-135M runs in PyTorch and llama.cpp, and MiniLM in PyTorch and ONNX Runtime, sound and with a planted fault.
Needs a C++ compiler, llama.cpp under --llama, and torch, transformers, gguf, onnx, onnxscript and onnxruntime.
"""

import argparse
import importlib
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

DECODER = "HuggingFaceTB/SmolLM2-135M"
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TEXT = "A port of a model should choose the same words as the original, and when it does not, one wants to know why."
NODES = {
    "model.embed_tokens": "embd",
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "Qcur",
    "self_attn.k_proj": "Kcur",
    "self_attn.v_proj": "Vcur",
    "self_attn.o_proj": "attn_out",
    "self_attn": "attn_out",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_out",
    "mlp": "ffn_out",
    "": "l_out",
    "model.norm": "result_norm",
    "model.last_hidden_state": "result_norm",
    "lm_head": "result_output",
    "output.logits": "result_output",
    "input_ids": "input_ids",
}

# The names in the target that a name of the baseline may pair with.
Truth = Callable[[str], set[str]]


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True)


def report(program: Path, title: str, baseline: Path, target: Path, truth: Truth, planted: str = "") -> bool:
    start = time.perf_counter()
    done = subprocess.run([program, "compare", baseline, target, "--json"], capture_output=True, check=False)
    seconds = time.perf_counter() - start
    result = json.loads(done.stdout)
    rows = [row for row in result["pairs"] if row["status"] != "only_target"]
    wanted = {row["name"] for row in rows if truth(row["name"])}
    pairs = [(row["name"], row["target_name"]) for row in rows if row["target_name"]]
    false = [pair for pair in pairs if pair[1] not in truth(pair[0])]
    found = len(wanted & {name for name, _ in pairs}) - sum(name in wanted for name, _ in false)
    origin = result["origin"]["name"] if result["origin"] else "none"
    print(
        f"{title:42} {found:3} of {len(wanted):3} paired, {len(false)} false, {result['summary']['failed']:3} failed, "
        f"exit {done.returncode}, {seconds:.2f} s, origin {origin}",
        *false[:3],
    )
    is_right = origin == planted and done.returncode == 1 if planted else "Q4" in title or done.returncode == 0
    return is_right and not false and found >= 0.95 * len(wanted)


def write_gguf(model: Any, path: Path, replaced: dict[str, str]) -> None:
    """`replaced` names the weights that are given the values of another."""
    config = model.config
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("none")
    names: Any = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    weights = {name: weight.detach().numpy() for name, weight in model.named_parameters()}
    for name in weights:
        values = weights[replaced.get(name, name)]
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            values = values.reshape(-1, 2, config.head_dim // 2, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(names.get_name(name, (".weight",)), values.astype("f2" if values.ndim > 1 else "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def nodes_for(name: str) -> set[str]:
    layer = re.fullmatch(r"model\.layers\.(\d+)\.?(.*)", name)
    node = NODES.get(layer[2] if layer else name)
    if not node or not layer:
        return {node} if node else set()
    return {f"{node}-{layer[1]}{ending}" for ending in (["", "#2"] if node.endswith("cur") else [""])}


def against_llama_cpp(program: Path, recorder: Any, folder: Path, llama: Path) -> list[bool]:
    tokenizer = AutoTokenizer.from_pretrained(DECODER)
    model = AutoModelForCausalLM.from_pretrained(DECODER, dtype=torch.float32)
    ids = tokenizer(TEXT, return_tensors="pt").input_ids
    faults = {"up17": (17, "mlp.up_proj"), "v0": (0, "self_attn.v_proj"), "down28": (28, "mlp.down_proj")}
    if not (folder / "smollm2").exists():
        with torch.no_grad(), recorder.capture(model, folder / "smollm2_run", tokenizer=tokenizer):
            model(input_ids=ids, use_cache=False)
        source = subprocess.check_output([program, "capture-script", "--for", "llama.cpp"])
        (folder / "record.cpp").write_bytes(source)
        paths = [f"-I{llama}/include", f"-L{llama}/lib", f"-Wl,-rpath,{llama}/lib"]
        run("c++", "-O2", folder / "record.cpp", "-o", folder / "record", *paths, "-lllama", "-lggml", "-lggml-base")
        write_gguf(model, folder / "F16.gguf", {})
        for kind in ("Q4_0", "Q4_K_M"):
            run(llama / "bin/llama-quantize", folder / "F16.gguf", folder / f"{kind}.gguf", kind)
        for fault, (layer, part) in faults.items():
            replaced = {f"model.layers.{layer}.{part}.weight": f"model.layers.{layer + 1}.{part}.weight"}
            write_gguf(model, folder / f"{fault}.gguf", replaced)
        for file in folder.glob("*.gguf"):
            run(folder / "record", file, folder / f"{file.stem}_run", "--ids", str(ids[0].tolist()))
        model.to(torch.bfloat16).save_pretrained(folder / "smollm2")

    names: Any = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.config.num_hidden_layers)

    def weights_for(name: str) -> set[str]:
        return {names.get_name(name, (".weight",))}

    results = []
    for kind in ("F16", "Q4_0", "Q4_K_M", *faults):
        planted = "model.layers.{}.{}".format(*faults[kind]) if kind in faults else ""
        checkpoint, file = folder / "smollm2/model.safetensors", folder / f"{kind}.gguf"
        results.append(
            report(program, f"SmolLM2 weights, {kind}", checkpoint, file, weights_for, planted and planted + ".weight")
        )
        runs = folder / "smollm2_run", folder / f"{kind}_run"
        results.append(report(program, f"SmolLM2 activations, {kind}", *runs, nodes_for, planted))
    return results


def sorted_values(dump: Path) -> dict[str, Any]:
    """Each tensor's values in rising order, which no layout changes."""
    values = {}
    for file in dump.glob("step=*"):
        if file.suffix == ".pt":
            item = torch.load(file)
            named = {item["meta"]["name"]: item["value"].numpy()}
        else:
            named = importlib.import_module("safetensors.numpy").load_file(file)
        values.update({name: np.sort(array.astype("f8"), axis=None) for name, array in named.items()})
    return values


def against_onnx_runtime(program: Path, recorder: Any, folder: Path) -> list[bool]:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    inputs = dict(tokenizer(TEXT, return_tensors="pt"))
    model = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False).eval()
    if not (folder / "minilm_run").exists():
        with torch.no_grad(), recorder.capture(model, folder / "minilm_run", tokenizer=tokenizer):
            model(**inputs)

    class Exported(torch.nn.Module):
        def __init__(self, inner: Any) -> None:
            super().__init__()
            self.model = inner

        def forward(self, *given: Any) -> Any:
            return self.model(**dict(zip(inputs, given, strict=True))).last_hidden_state

    results = []
    for exporter in ("TorchScript", "dynamo"):
        partners: dict[str, set[str]] = {}
        for planted in ("", "encoder.layer.3.attention.self.value", "encoder.layer.1.attention.output.dense"):
            dump = folder / f"{exporter}_{planted or 'sound'}"
            if not dump.exists():
                port = AutoModel.from_pretrained(ENCODER, add_pooling_layer=False)
                if planted:  # a weight that is stored without its transpose
                    port.get_submodule(planted).weight.data = port.get_submodule(planted).weight.data.T.contiguous()
                file = folder / f"{dump.name}.onnx"
                names: dict[str, Any] = {
                    "input_names": list(inputs),
                    "output_names": ["last_hidden_state"],
                    "verbose": False,
                }
                arguments = tuple(inputs.values())
                torch.onnx.export(Exported(port).eval(), arguments, file, dynamo=exporter == "dynamo", **names)
                recorder.capture_onnx(file, inputs, dump)
            if not planted:
                nodes = sorted_values(dump)
                for name, x in sorted_values(folder / "minilm_run").items():
                    near = (node for node, y in nodes.items() if x.shape == y.shape and np.allclose(x, y, 1e-4, 1e-4))
                    partners[name] = set(near)
            title = f"MiniLM, {exporter}, {planted.removeprefix('encoder.')[:7] or 'sound'}"
            results.append(report(program, title, folder / "minilm_run", dump, partners.__getitem__, planted))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="for the models and dumps, 2 GiB; what is there is used again")
    parser.add_argument("--llama", type=Path, required=True, help="the folder with llama.cpp's bin, include and lib")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/release/bin/tensorscope")
    options = parser.parse_args()
    program, folder = options.program.resolve(), options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tensorscope_capture.py").write_bytes(subprocess.check_output([program, "capture-script"]))
    sys.path.insert(0, str(folder))
    recorder = importlib.import_module("tensorscope_capture")
    results = against_llama_cpp(program, recorder, folder, options.llama.resolve())
    results += against_onnx_runtime(program, recorder, folder)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
