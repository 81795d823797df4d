"""Runs the file that `tensorscope capture-script` prints, with real PyTorch."""

import json
import os
import subprocess
import tempfile
import types
import unittest
from pathlib import Path
from unittest import mock

import torch


def tensorscope(*arguments):
    return subprocess.run([os.environ["TENSORSCOPE"], *arguments], capture_output=True, text=True, check=False).stdout


script = types.ModuleType("tensorscope_capture")
exec(tensorscope("capture-script"), script.__dict__)
capture, record = script.capture, script.record


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.up = torch.nn.Linear(16, 32)
        self.act = torch.nn.ReLU(inplace=True)

    def forward(self, x):
        hidden = self.act(self.up(x))
        record("a/b", hidden[:2].bfloat16(), dims="t h")
        return hidden, None, {"sum": hidden.sum()}


class CaptureTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model = Net()
        self.x = torch.randn(8, 16)

    def tensors(self):
        return json.loads(tensorscope("inspect", self.folder, "--json"))["tensors"]

    def names(self):
        return " ".join(f"{tensor['step']}:{tensor['name']}" for tensor in self.tensors())

    def test_records_outputs_in_order_before_they_change(self):
        with capture(self.model, self.folder):
            self.model(self.x)
        self.assertEqual(self.names(), "0:up 0:act 0:a-b 0:output 0:output.2.sum")
        up, act, extra = self.tensors()[:3]
        self.assertLess(up["min"], act["min"])
        self.assertEqual((extra["dtype"], extra["dims"], extra["shape"]), ("bf16", "t h", [2, 32]))

    def test_records_inputs_and_gradients_of_chosen_steps_and_names(self):
        with capture(self.model, self.folder, inputs=True, gradients=True, steps=[1], names="^up"):
            for _ in range(3):
                self.model(self.x)[0].sum().backward()
        self.assertEqual(
            sorted(self.names().split()), ["1:up", "1:up.bias.grad", "1:up.grad", "1:up.input", "1:up.weight.grad"]
        )

    def test_removes_its_hooks_on_error(self):
        with self.assertRaises(RuntimeError), capture(self.model, self.folder, inputs=True, gradients=True):
            self.model(self.x[:, :3])
        self.model(self.x)[0].sum().backward()
        self.assertEqual(self.names(), "0:input 0:up.input")
        self.assertFalse(any(module._forward_hooks or module._forward_pre_hooks for module in self.model.modules()))

    def test_refuses_to_mix_two_runs(self):
        with capture(self.model, self.folder):
            self.model(self.x)
        with self.assertRaises(FileExistsError), capture(self.model, self.folder):
            pass

    @unittest.skipUnless(hasattr(torch.jit, "trace"), "this PyTorch has no TorchScript")
    def test_says_that_it_cannot_see_into_torchscript(self):
        traced = torch.jit.trace(torch.nn.Sequential(self.model.up), self.x)
        with self.assertWarnsRegex(UserWarning, "TorchScript"), capture(traced, self.folder):
            traced(self.x)
        self.assertEqual(self.names(), "0:output")

    def test_overwrites_a_run_with_a_sparse_tensor_and_an_array(self):
        for name in ("old", "new"):
            with capture(None, self.folder, overwrite=True):
                record(name, (self.x.to_sparse_csr(), self.x.numpy()))
        self.assertEqual(self.names(), "0:new 0:new.1")

    def test_shards_join_and_a_planted_fault_is_named(self):
        with capture(self.model.up, self.folder / "whole"):
            self.model.up(self.x)
        for rank in range(2):
            shard = torch.nn.Linear(16, 16)
            shard.load_state_dict({key: 2 * value.chunk(2)[rank] for key, value in self.model.up.state_dict().items()})
            place = {"tp_rank": rank, "tp_size": 2}
            recording = capture(shard, self.folder / "tp", dims={"output": "t h[tp]"}, parallel=place)
            with mock.patch.dict(os.environ, RANK=str(rank)), recording:
                shard(self.x)
        lines = tensorscope("compare", self.folder / "whole", self.folder / "tp").splitlines()
        self.assertIn("The error enters at output", lines[-2])
        self.assertIn("The target is 2 times the baseline", lines[-1])

    def test_a_tokenizer_adds_the_ids_and_the_texts(self):
        class Tokenizer(list):
            def decode(self, ids):
                return self[ids[0]]

        model = torch.nn.Embedding(2, 4)
        with capture(model, self.folder, tokenizer=Tokenizer(["a", " b"])):
            model(torch.tensor([[1, 0]]))
        result = json.loads(tensorscope("inspect", self.folder, "--json"))
        self.assertEqual([each["name"] for each in result["tensors"]], ["input_ids", "output"])
        self.assertEqual(result["warnings"], [])
        self.assertEqual(json.loads((self.folder / "token_texts.json").read_text()), ["a", " b"])

    def test_a_report_names_the_heads_whose_size_a_module_tells(self):
        torch.manual_seed(0)
        model = torch.nn.Sequential()
        model.add_module("q_proj", torch.nn.Linear(32, 64, bias=False))
        model.head_dim = 16
        values = torch.randn(1, 8, 32)
        for side in ("a", "b"):
            with torch.no_grad(), capture(model, self.folder / side):
                model(values)
                model.q_proj.weight[:32] = model.q_proj.weight[:32].roll(16, 0)
        report = self.folder / "r.md"
        tensorscope("report", self.folder / "a", self.folder / "b", "-o", report)
        self.assertIn("Heads 0 and 1 are swapped.", report.read_text())


if __name__ == "__main__":
    unittest.main()
