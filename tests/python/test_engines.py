"""A checkpoint against its GGUF file, and the recorder for C, through the command line."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import torch

CONFIG = {"model_type": "llama", "num_attention_heads": 2, "rms_norm_eps": 1e-5, "rope_theta": 1e5}
SETTINGS = {"attention.head_count": 2, "attention.layer_norm_rms_epsilon": 1e-5, "rope.freq_base": 1e5}
NAMES = {
    "model.embed_tokens": "token_embd",
    "model.layers.0.input_layernorm": "blk.0.attn_norm",
    "model.layers.0.self_attn.q_proj": "blk.0.attn_q",
}


def tensorscope(*arguments):
    command = [os.environ["TENSORSCOPE"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def result_of(*arguments):
    done = tensorscope(*arguments, "--json")
    return done.returncode, json.loads(done.stdout)


def text(value):
    return struct.pack("<Q", len(value)) + value.encode()


def write_gguf(path, architecture, settings, tensors):
    metadata = {"general.architecture": architecture} | {f"{architecture}.{k}": v for k, v in settings.items()}
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    for key, value in metadata.items():
        code, pack = {str: (8, text), int: (4, struct.Struct("<I").pack), float: (6, struct.Struct("<f").pack)}[
            type(value)
        ]
        head += text(key) + struct.pack("<I", code) + pack(value)
    data = b""
    for name, tensor in tensors.items():
        head += text(name) + struct.pack(f"<I{tensor.dim()}QIQ", tensor.dim(), *tensor.shape[::-1], 0, len(data))
        data += tensor.contiguous().numpy().tobytes()
    path.write_bytes(head + bytes(-len(head) % 32) + data)
    return path


class EnginesTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        torch.manual_seed(0)
        shapes = [(24, 16), (16,), (16, 16)]
        self.weights = {f"{name}.weight": torch.randn(shape) for name, shape in zip(NAMES, shapes, strict=True)}
        self.checkpoint = self.folder / "model/pytorch_model.bin"
        self.checkpoint.parent.mkdir()
        torch.save(self.weights | {"lm_head.weight": self.weights["model.embed_tokens.weight"]}, self.checkpoint)
        (self.folder / "model/config.json").write_text(json.dumps(CONFIG))

    def gguf(self, architecture="llama", interleaves=True, norm_offset=0, **settings):
        tensors = {f"{new}.weight": self.weights[f"{old}.weight"] for old, new in NAMES.items()}
        if interleaves:
            tensors["blk.0.attn_q.weight"] = tensors["blk.0.attn_q.weight"][
                [0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15]
            ]
        tensors["blk.0.attn_norm.weight"] = tensors["blk.0.attn_norm.weight"] + norm_offset
        return write_gguf(self.folder / "model.gguf", architecture, SETTINGS | settings, tensors)

    def failures(self, *arguments):
        return [row["name"] for row in result_of("compare", *arguments)[1]["pairs"] if row["status"] != "passed"]

    def test_a_file_must_keep_the_convention_of_its_architecture(self):
        q = ["model.layers.0.self_attn.q_proj.weight"]
        self.assertEqual(self.failures(self.checkpoint, self.gguf()), [])
        self.assertEqual(self.failures(self.gguf(), self.checkpoint.parent), [])
        self.assertEqual(self.failures(self.checkpoint, self.gguf(interleaves=False)), q)
        self.assertEqual(self.failures(self.checkpoint, self.gguf("qwen2")), q)
        self.assertEqual(self.failures(self.checkpoint, self.gguf("gemma", False, 1)), [])

    def test_settings_are_compared_by_meaning(self):
        self.assertEqual(result_of("compare", self.checkpoint, self.gguf())[0], 0)
        wrong = self.gguf(**{"rope.freq_base": 1e4, "rope.scaling.type": "linear"})
        status, result = result_of("compare", self.checkpoint, wrong)
        found = [(each["name"], each["baseline"], each["target"]) for each in result["plain_differences"]]
        self.assertEqual(
            (status, found), (1, [("rope_theta", 1e5, 1e4), ("rope_parameters.rope_type", "none", "linear")])
        )
        self.assertEqual(result_of("compare", self.checkpoint, wrong, "--ignore-settings")[0], 0)
        self.assertIn({"name": "llama.rope.freq_base", "value": 1e4}, result_of("inspect", wrong)[1]["plain"])

    def test_no_output_replaces_the_config(self):
        config = self.folder / "model/config.json"
        self.assertEqual(tensorscope("compare", self.checkpoint, self.gguf(), "--save-map", config).returncode, 2)
        self.assertEqual(json.loads(config.read_text()), CONFIG)

    def test_strict_stops_at_names_unless_it_is_told_otherwise(self):
        for options, passed in (["--strict"], 0), (["--pair", "names"], 0), (["--strict", "--pair", "auto"], 4):
            self.assertEqual(
                result_of("compare", self.checkpoint, self.gguf(), *options)[1]["summary"]["passed"], passed
            )

    def test_a_saved_map_needs_no_search(self):
        found = self.folder / "found.map"
        tensorscope("compare", self.checkpoint, self.gguf(), "--save-map", found)
        options = "--map", found, "--pair", "names"
        self.assertEqual(self.failures(self.checkpoint.parent, self.gguf(), *options), [])
        self.assertEqual(len(self.failures(self.checkpoint, self.gguf(interleaves=False), *options)), 1)

    def test_shards_merge_to_what_one_process_finds(self):
        for side, choice in ("a", 1), ("b", 2):
            (self.folder / side).mkdir()
            (self.folder / side / "token_texts.json").write_text('["zero", "one", "two"]')
            for step, token in enumerate((0, choice)):
                hidden = self.weights["model.embed_tokens.weight"]
                logits = torch.eye(3)[None, None, choice]
                tensors = {
                    "input_ids": torch.tensor([[token]]),
                    side: hidden if side == "a" else hidden.T,
                    "logits": logits,
                }
                for index, (name, value) in enumerate(tensors.items()):
                    file = f"step={step}___rank=0___dump_index={index}___name={name}.pt"
                    torch.save({"value": value, "meta": {}}, self.folder / side / file)
        dumps = self.folder / "a", self.folder / "b"
        for name, options in ("all", []), ("one", ["--step", "0"]):
            whole = result_of("compare", *dumps, *options)
            for shard in "0/2", "1/2":
                tensorscope("compare", *dumps, *options, "--shard", shard, "--save", self.folder / name)
            self.assertEqual(result_of("merge", self.folder / name, "--save", self.folder / f"{name}.h5"), whole)
            self.assertEqual(whole[1]["pairs"][1]["view"], "transposed")
            self.assertEqual(whole[1]["pairs"][2]["logits"]["first_mismatch"]["target_text"], "two")
            self.assertEqual(whole[1]["parted_at"] is None, name == "one")
        self.assertIn("no step 5", tensorscope("compare", *dumps, "--step", "5").stderr)

    def test_the_c_header_records_buffers_in_order_under_their_full_names(self):
        program = r"""
            int main(int count, char** arguments) {
                tensorscope_dump dump;
                const int64_t shape[] = {1, 2};
                const float values[] = {1.5f, -2};
                if (count != 2 || tensorscope_open(&dump, arguments[1]))
                    return 3;
                tensorscope_record(&dump, "z/\"a\"=", "F32", 2, shape, values);
                tensorscope_record(&dump, "z/\"a\"=", "F32", 0, NULL, values);
                dump.step++;
                tensorscope_record(&dump, "half", "BF16", 1, shape + 1, values);
                return tensorscope_record(&dump, "bad", "float", 2, shape, values) == -1 ? 0 : 1;
            }"""
        source = tensorscope("capture-script", "--for", "c").stdout + program
        for language, standard in ("c", "c99"), ("c++", "c++11"):
            flags = ["-x", language, f"-std={standard}", "-O2", "-Wall", "-Wextra", "-Werror"]
            subprocess.run(["gcc", *flags, "-o", self.folder / "record", "-"], input=source, text=True, check=True)
            runs = [subprocess.run([self.folder / "record", self.folder / language], capture_output=True) for _ in "12"]
            self.assertEqual([run.returncode for run in runs], [0, 3])
            tensors = result_of("inspect", self.folder / language)[1]["tensors"]
            self.assertEqual(
                [(each["name"], each["step"], each["shape"], each["max"]) for each in tensors],
                [('z/"a"=', 0, [1, 2], 1.5), ('z/"a"=#2', 0, [], 1.5), ("half", 1, [2], 1.5)],
            )


if __name__ == "__main__":
    unittest.main()
