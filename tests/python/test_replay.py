"""Replays a small transformer block with the file that `tensorscope capture-script` prints."""

import copy
import json
import os
import shutil
import subprocess
import tempfile
import types
import unittest
from pathlib import Path

import torch


def tensorscope(*arguments):
    return subprocess.run([os.environ["TENSORSCOPE"], *arguments], capture_output=True, text=True, check=False)


script = types.ModuleType("tensorscope_capture")
exec(tensorscope("capture-script").stdout, script.__dict__)


class Block(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = torch.nn.LayerNorm(64)
        self.up = torch.nn.Linear(64, 128)
        self.act = torch.nn.GELU()
        self.down = torch.nn.Linear(128, 64)

    def forward(self, x):
        return x + self.down(self.act(self.up(self.norm(x))))


class ReplayTest(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.reference = torch.nn.Sequential(*(Block() for _ in range(4)))
        self.port = copy.deepcopy(self.reference).bfloat16()
        self.x = torch.randn(48, 64)

    def run_model(self, model, gradients):
        output = model(self.x.to(next(model.parameters()).dtype))
        if gradients:
            (output.float() * self.x).sum().backward()

    def capture(self, gradients=False):
        with script.capture(self.port, self.folder / "target", inputs=True, gradients=gradients):
            self.run_model(self.port, gradients)

    def replay(self, gradients=False, **options):
        target, replayed = self.folder / "target", self.folder / "replayed"
        with script.replay(self.reference, target, replayed, gradients=gradients, **options):
            self.run_model(self.reference, gradients)

    def result(self, gradients=False, **options):
        self.capture(gradients)
        self.replay(gradients, **options)
        process = tensorscope("compare", self.folder / "replayed", self.folder / "target", "--judge", "cause", "--json")
        result = json.loads(process.stdout)
        self.assertEqual(process.returncode, 1 if result["faults"] else 0)
        self.assertEqual(result["summary"]["unmatched"], 0)
        return result

    def faults(self, gradients=False, **options):
        return [fault["name"] for fault in self.result(gradients, **options)["faults"]]

    def test_a_sound_port_has_only_its_own_rounding(self):
        result = self.result(gradients=True)
        self.assertEqual((result["run_kind"], result["faults"]), ("replay", []))
        linears = [pair for pair in result["pairs"] if pair["name"].endswith((".up", ".down"))]
        self.assertLess(max(pair["rel_diff"] for pair in linears) * 2, (2**-8) ** 2)  # however deep they lie

    def test_finds_several_faults_that_are_smaller_than_the_rounding(self):
        self.port[1].norm.eps = 5e-3
        self.port[3].down.register_forward_hook(lambda _module, x, _y: (1.002 * self.exact_down(x[0])).bfloat16())
        result = self.result()
        self.assertEqual([fault["name"] for fault in result["faults"]], ["1.norm", "3.down"])
        hints = [hint for pair in result["pairs"] for hint in pair["hints"]]
        self.assertEqual([(hint["kind"], hint["mean"] > 0) for hint in hints], [("lean", False), ("lean", True)])

    def exact_down(self, x):
        down = self.port[3].down
        return torch.nn.functional.linear(x.float(), down.weight.float(), down.bias.float())

    def test_finds_a_fault_between_modules(self):
        self.port[2].forward = lambda x, block=self.port[2]: Block.forward(block, x) + x / 50
        self.assertEqual(self.faults(), ["2"])

    def test_finds_a_fault_of_the_backward_pass(self):
        self.port[1].up.weight.register_hook(lambda gradient: gradient * 1.03)
        self.assertEqual(self.faults(gradients=True), ["1.up.weight.grad"])

    def make_block_cancel(self):
        for model in (self.reference, self.port):
            model[2].act = type("Shifted", (torch.nn.Module,), {"forward": lambda _, x: (x + 64) - 64})()

    def test_a_module_that_rounds_badly_in_both_is_no_fault(self):
        self.make_block_cancel()
        self.assertEqual(self.faults(), [])

    def test_fixed_limits_serve_without_the_known_good_copy(self):
        self.make_block_cancel()
        self.assertEqual(self.faults(known_good=False), ["2.act"])
        self.assertFalse((self.folder / "replayed" / "known_good").exists())

    def test_warns_if_the_copy_does_not_run(self):
        def check(_module, args):
            if args[0].dtype != torch.float32:
                raise RuntimeError("f32 only")

        self.reference[0].register_forward_pre_hook(check)
        with self.assertWarnsRegex(UserWarning, "f32 only"):
            self.assertEqual(self.faults(), [])

    def test_leaves_the_reference_and_the_batch_as_they_were(self):
        x, before = self.x.clone(), self.reference(self.x)
        self.capture()
        self.replay()
        self.assertTrue(torch.equal(self.x, x) and torch.equal(self.reference(self.x), before))
        self.assertFalse(any(each._forward_hooks or each._forward_pre_hooks for each in self.reference.modules()))

    def test_says_what_is_missing(self):
        with self.assertRaisesRegex(FileNotFoundError, "holds no dump"):
            self.replay()
        self.capture()
        with self.assertRaisesRegex(ValueError, "no gradients"):
            self.replay(gradients=True)
        with (
            self.assertRaisesRegex(ValueError, "nothing was replayed"),
            script.replay(self.reference, self.folder / "target", self.folder / "replayed"),
        ):
            pass
        self.assertFalse((self.folder / "replayed").exists())

    def test_can_run_again_after_a_failure(self):
        self.capture()
        with (
            self.assertRaises(KeyError),
            script.replay(self.reference, self.folder / "target", self.folder / "replayed"),
        ):
            self.reference(self.x)
            raise KeyError
        self.replay()
        self.assertEqual(self.compare().returncode, 0)

    def compare(self):
        return tensorscope("compare", self.folder / "replayed", self.folder / "target", "--judge", "cause")

    def test_does_not_take_dropout_for_rounding(self):
        for model in (self.reference, self.port):
            model.append(torch.nn.Dropout(0.1))
        self.port.eval()
        with self.assertWarnsRegex(UserWarning, "eval"):
            self.assertEqual(self.faults(), ["4"])

    def test_names_another_batch(self):
        self.capture()
        self.x = torch.randn(48, 64)
        self.replay()
        self.assertIn("the same input", self.compare().stdout)

    def test_warns_of_another_shape(self):
        self.capture()
        self.x = self.x[:7]
        with self.assertWarnsRegex(UserWarning, r"\[7, 64\] in the reference and \[48, 64\]"):
            self.replay()

    def test_warns_if_the_target_was_captured_again(self):
        self.capture()
        self.replay()
        self.assertEqual(self.compare().stderr, "")
        shutil.rmtree(self.folder / "target")
        self.port[1].norm.eps = 0.1
        self.capture()
        self.assertIn("replayed from another run", self.compare().stderr)


if __name__ == "__main__":
    unittest.main()
