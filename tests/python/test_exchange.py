"""Loads what `tensorscope export` and `compare --save` write with NumPy, h5py and PyTorch."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import torch

PROGRAM = Path(os.environ["TENSORSCOPE"])


class ExchangeTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        torch.manual_seed(0)
        self.x = torch.randn(3, 4, 8)
        torch.save({"a": self.x, "half": self.x.bfloat16(), "ints": self.x.long()}, self.folder / "x.pt")
        torch.save({"a": 3 * self.x}, self.folder / "y.pt")

    def run_program(self, *arguments):
        return subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)

    def export(self, name, *arguments):
        done = self.run_program("export", "x.pt", *arguments, "-o", name)
        self.assertEqual(done.returncode, 0, done.stderr)
        return self.folder / name

    def test_every_format_keeps_every_value(self):
        for name, tensor in torch.load(self.folder / "x.pt").items():
            wanted = tensor.double().numpy()
            np.testing.assert_array_equal(np.load(self.export("o.npy", "--tensor", name)), wanted)
            with h5py.File(self.export("o.h5", "--tensor", name)) as file:
                np.testing.assert_array_equal(file[name], wanted)
            text = np.loadtxt(self.export("o.csv", "--tensor", name), delimiter=",", dtype=np.float32)
            np.testing.assert_array_equal(text, wanted.reshape(12, 8))
            stored = self.export("o.safetensors", "--tensor", name).read_bytes()
            start = 8 + int.from_bytes(stored[:8], "little")
            self.assertEqual(json.loads(stored[8:start])[name]["shape"], [3, 4, 8])
            self.assertTrue(torch.frombuffer(bytearray(stored[start:]), dtype=tensor.dtype).equal(tensor.flatten()))

    def test_pt_goes_through_libtorch_or_says_that_there_is_none(self):
        if (PROGRAM.parent / "tensorscope-torch").exists():
            self.assertTrue(torch.load(self.export("o.pt", "--tensor", "half")).equal(self.x.bfloat16()))
        else:
            self.assertIn("no libtorch", self.run_program("export", "y.pt", "-o", "o.pt").stderr)

    def test_slices_differences_and_rotations(self):
        part = np.load(self.export("o.npy", "y.pt", "--tensor", "a", "--slice", "1, 1:-1, -3:"))
        np.testing.assert_array_equal(part, (3 * self.x - self.x)[1, 1:-1, -3:])
        hadamard = np.kron([[1, 1], [1, -1]], [[1, 1], [1, -1]]) / 2
        rotated = np.load(self.export("o.npy", "--tensor", "a", "--rotate", "--axis", "1"))
        np.testing.assert_allclose(rotated, hadamard @ self.x.numpy(), atol=1e-6)
        self.assertEqual(self.run_program("export", "y.pt", "--slice", "3", "-o", "o.npy").returncode, 2)
        self.assertEqual(self.run_program("export", "y.pt", "-o", "y.pt").returncode, 2)

    def test_differences_of_integers_are_exact(self):
        for first, second, kinds in (
            ([2**62, -(2**60), 0], [2**62 + 1, -(2**60) - 3, 2**63 - 1], ("i8", "i8")),
            ([2**64 - 1, 2**63], [2**64 - 3, 0], ("u8", "u8")),
            ([2**63 - 1, -1], [2**63, 2**62], ("i8", "u8")),
            ([2**31 - 1, 7], [2**60, 7], ("i4", "i8")),
            ([2**32 - 1, 0], [0, 2**32 - 1], ("u4", "u4")),
            ([-128], [127], ("i1", "i1")),
        ):
            wanted = [y - x for x, y in zip(first, second, strict=True)]
            np.savez(self.folder / "a.npz", d=np.array(first, kinds[0]))
            np.savez(self.folder / "b.npz", d=np.array(second, kinds[1]))
            for ending in ("npy", "h5", "csv", "safetensors"):
                self.assertEqual(self.run_program("export", "a.npz", "b.npz", "-o", f"d.{ending}").returncode, 0)
            stored = np.load(self.folder / "d.npy")
            self.assertEqual(stored.tolist(), wanted)
            self.assertTrue((self.folder / "d.safetensors").read_bytes().endswith(stored.tobytes()))
            self.assertEqual([int(line) for line in (self.folder / "d.csv").read_text().split()], wanted)
            with h5py.File(self.folder / "d.h5") as file:
                self.assertEqual(file["d"][:].tolist(), wanted)

    def test_a_name_needs_its_step_only_if_it_recurs(self):
        for run, factor in (("a", 1), ("b", 3)):
            (self.folder / run).mkdir()
            for index, (name, step) in enumerate((("once", 0), ("twice", 0), ("twice", 1))):
                file = f"step={step}___rank=0___dump_index={index}___name={name}.pt"
                torch.save(torch.full((2,), factor * (index + 1.0)), self.folder / run / file)
        for dumps, factor in ((["a"], 1), (["a", "b"], 2)):
            for name, value in (("once", 1), ("once, step 0", 1), ("twice, step 1", 3)):
                done = self.run_program("export", *dumps, "--tensor", name, "-o", "d.npy")
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertEqual(np.load(self.folder / "d.npy").tolist(), [factor * value] * 2)
            for name in ("twice", "once, step 1"):
                done = self.run_program("export", *dumps, "--tensor", name, "-o", "d.npy")
                self.assertIn(f"there is no one tensor named '{name}'", done.stderr)

    def test_a_difference_beyond_i64_is_refused(self):
        np.savez(self.folder / "a.npz", d=np.array([0, -1]))
        np.savez(self.folder / "b.npz", d=np.array([0, 2**63 - 1]))
        done = self.run_program("export", "a.npz", "b.npz", "-o", "d.npy")
        self.assertIn("element [1]: the difference of 9223372036854775807 and -1 is too large", done.stderr)
        self.assertFalse((self.folder / "d.npy").exists())

    def test_a_saved_result_opens_in_h5py(self):
        printed = json.loads(self.run_program("compare", "x.pt", "y.pt", "--json", "--save", "r.h5").stdout)
        with h5py.File(self.folder / "r.h5") as file:
            self.assertEqual(list(file["pairs/name"].asstr()), ["a", "half", "ints"])
            self.assertEqual(file["pairs/rel_diff"][0], printed["pairs"][0]["rel_diff"])
            self.assertEqual(list(file["histograms/counts"][0].sum(axis=1)), [96, 96, 96])
            np.testing.assert_array_equal(file["heatmaps/0"][0], self.x.reshape(12, 8))
            stored = json.loads(file["comparison"][:].tobytes())
        self.assertLessEqual(printed["pairs"][0].items(), stored["pairs"][0].items())

    def test_a_newer_result_is_refused(self):
        self.run_program("compare", "x.pt", "y.pt", "--shard", "0/1", "--save", "parts")
        with h5py.File(next((self.folder / "parts").iterdir()), "r+") as file:
            file["tensorscope_result"][()] = 2
        self.assertIn("version 2", self.run_program("merge", "parts").stderr)


if __name__ == "__main__":
    unittest.main()
