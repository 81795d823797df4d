"""Small files that claim too much, and damaged ones, end in a clear error under caps on memory and processor time."""

import gzip
import itertools
import json
import os
import pickle
import random
import resource
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import h5py
import numpy as np
import torch

# A child's peak starts from its parent's size, so a small process stands between.
PEAK_KIB = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


class LimitsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_program(self, *arguments, descriptors=256, memory=4 << 30):
        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
            if "-fsanitize" not in os.environ.get("CXXFLAGS", ""):  # sanitizers reserve terabytes
                resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
            resource.setrlimit(resource.RLIMIT_NOFILE, (descriptors, descriptors))

        command = [os.environ["TENSORSCOPE"], *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False, preexec_fn=cap)

    def assert_refused(self, name, cause, command="inspect", **caps):
        done = self.run_program(command, name, **caps)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(name, done.stderr)
        self.assertIn(cause, done.stderr)

    @unittest.skipIf("-fsanitize" in os.environ.get("CXXFLAGS", ""), "sanitizers multiply the memory")
    def test_one_long_row_rotates_in_six_times_its_size(self):
        row = self.folder / "row.npy"
        for length, dtype, options in ((25_000_000, "f2", []), (3 << 23, "f4", ["--seed", "1", "--quant", "int8"])):
            np.save(row, np.resize(np.arange(999, dtype=dtype), (1, length)))
            command = [os.environ["TENSORSCOPE"], "rotate", row, "--out", "/dev/null", "--threads", "1", *options]
            peak = subprocess.check_output([sys.executable, "-c", PEAK_KIB, *command, "--device", "cpu"]).split()[-1]
            self.assertLess(int(peak) * 1024, 6 * row.stat().st_size)

    def test_a_view_that_repeats_one_value(self):
        for side, cause in ((2**30, "impossible"), (2**25, "repeats its stored values")):
            torch.save(torch.zeros(1).expand(side, side), self.folder / "view.pt")
            self.assert_refused("view.pt", cause)

    def test_a_pickle_that_expands_by_sharing(self):
        for leaf, cause in (([1], "too many steps"), ({"k" * 900: np.zeros(2)}, "too much memory")):
            shared = leaf
            for _ in range(60):
                shared = [shared, shared]
            (self.folder / "shared.pkl").write_bytes(pickle.dumps(shared))
            self.assert_refused("shared.pkl", cause, memory=512 << 20)

    def write_zip(self, name, member, parts):
        with (
            zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open(member, "w") as file,
        ):
            file.writelines(parts)

    def test_pickles_that_inflate(self):
        for instructions, times, cause in (
            (b"(" * 2**20, 20, "20 million instructions"),
            (b"NR" * 2**19, 100, "too much memory"),
            (b"\x8a\xff" + b"\x01" * 255, 10_000, "too many steps"),
        ):
            self.write_zip("bomb.pt", "archive/data.pkl", [b"\x80\x02N", *[instructions] * times, b"."])
            self.assert_refused("bomb.pt", cause, memory=512 << 20)

    def test_headers_that_are_too_long(self):
        self.write_zip("bomb.npz", "x.npy", [b"\x93NUMPY\x02\x00", (2**21).to_bytes(4, "little"), b" " * 2**21])
        self.assert_refused("bomb.npz", "longer than 1 MiB")
        (self.folder / "bomb.safetensors").write_bytes((2**32).to_bytes(8, "little") + b'{"')
        os.truncate(self.folder / "bomb.safetensors", 2**33)
        self.assert_refused("bomb.safetensors", "it may be damaged")

    def test_a_trace_that_inflates(self):
        start = gzip.compress(b'[{"ph": "X", "name": "a", "ts": 1, "dur": 1},')
        (self.folder / "bomb.json.gz").write_bytes(start + gzip.compress(b" " * 2**23) * 1000)
        self.assert_refused("bomb.json.gz", "more than 200 times", "trace")

    def test_an_hdf5_dataset_that_was_never_written(self):
        with h5py.File(self.folder / "empty.h5", "w") as file:
            file.create_dataset("x", (2**30, 2**25), "f4", chunks=(64, 64))
        self.assert_refused("empty.h5", "far more than the file can hold")

    def test_hdf5_groups_that_expand_by_sharing(self):
        with h5py.File(self.folder / "shared.h5", "w") as file:
            groups = [file.create_group(str(number)) for number in range(50)]
            for inner, outer in itertools.pairwise(groups):
                outer["left"] = outer["right"] = inner
        self.assert_refused("shared.h5", "link to each other too often")

    def test_damaged_hdf5_files(self):
        path = self.folder / "damaged.h5"
        with h5py.File(path, "w") as file:
            file.create_dataset("g/x", data=np.arange(4000.0).reshape(40, 100), chunks=(10, 10), compression="gzip")
            file["y"] = np.arange(10)
        sound = path.read_bytes()
        for seed in range(140, 170):  # 153 crashes libhdf5 1.10.8
            chance = random.Random(seed)
            damaged = bytearray(sound)
            for _ in range(chance.choice([1, 3, 10])):
                value = chance.choice([0, 255, 128, chance.randrange(256)])
                damaged[chance.randrange(chance.choice([2000, 6000, len(damaged)]))] = value
            path.write_bytes(damaged)
            self.assertIn(self.run_program("inspect", path).returncode, (0, 2), seed)

    def test_damaged_hdf5_files_cost_their_neighbours_nothing(self):
        for number in range(150):
            with h5py.File(self.folder / f"{number}.h5", "w") as file:
                file.create_dataset("x", data=np.full(6, number), chunks=(2,) if number % 2 else None)
        for number, keep in ((7, 900), (70, 20), (71, 1200)):
            os.truncate(self.folder / f"{number}.h5", keep)
        done = self.run_program("inspect", ".", "--json")
        maxima = {row["name"]: row["max"] for row in json.loads(done.stdout)["tensors"]}
        self.assertEqual(maxima, {f"{number}/x": number for number in range(150) if number not in (7, 70, 71)})
        for name in ("7.h5", "70.h5", "71.h5"):
            self.assertIn(name, done.stderr)

    def test_more_files_than_descriptors(self):
        for number in range(100):
            np.save(self.folder / f"{number}.npy", np.ones(4))
        done = self.run_program("compare", ".", ".", "--threads", "2", descriptors=20)
        self.assertIn("100 passed", done.stdout)


if __name__ == "__main__":
    unittest.main()
