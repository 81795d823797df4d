"""Nothing that a dump holds passes unread, in files as NumPy, PyTorch, pickle and h5py write them."""

import contextlib
import gzip
import json
import os
import pickle
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
import torch

X = np.random.default_rng(0).standard_normal((6, 8)).astype("f4")


class Call:
    """Pickles as a call that a library, or a version of it that is not installed, would record."""

    def __init__(self, function, *arguments):
        self.reduced = (function, arguments)

    def __reduce__(self):
        return self.reduced


def stand_in():
    pass


class VerdictsTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def run_program(self, command, status=0):
        done = subprocess.run(
            [os.environ["TENSORSCOPE"], *command.split()], capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def result(self, command, status=0):
        return json.loads(self.run_program(command + " --json", status).stdout)

    def statuses(self, command, status):
        return {pair["name"]: pair["status"] for pair in self.result(command, status)["pairs"]}

    def write(self, path, value):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if path.endswith(".npy"):
            np.save(path, value)
        elif path.endswith(".pkl"):
            Path(path).write_bytes(pickle.dumps(value))
        else:
            torch.save(value, path)

    def test_items_that_are_appended(self):
        writers = {
            "npy": lambda x, file: np.save(file, x),
            "pkl": pickle.dump,
            "pt": lambda x, file: torch.save(torch.tensor(x), file),
            "pth": lambda x, file: torch.save(torch.tensor(x), file, _use_new_zipfile_serialization=False),
        }
        for ending, write in writers.items():
            for side, last in (("a", X), ("b", 2 * X)):
                Path(side).mkdir(exist_ok=True)
                with open(f"{side}/acts.{ending}", "wb") as file:
                    for x in (X, X, last):
                        write(x, file)
            found = self.statuses(f"compare a/acts.{ending} b/acts.{ending}", 1)
            self.assertEqual(found, {"acts": "passed", "1": "passed", "2": "failed"}, ending)
            with open(f"a/acts.{ending}", "ab") as file:
                file.write(b"done\n")
            self.assertIn("the last 5 bytes", self.run_program(f"inspect a/acts.{ending}").stderr)
        shutil.copy("b/acts.npy", "port.npy")
        self.assertEqual(self.statuses("compare a/acts.npy port.npy", 1)["acts"], "passed")
        os.truncate("b/acts.npy", os.path.getsize("b/acts.npy") - 4)
        self.assertEqual(self.statuses("compare a/acts.npy b/acts.npy", 2)["2"], "error")

    def test_numbers_that_cannot_be_decoded_are_errors_and_strings_are_not(self):
        np.savez("long.npz", x=X, y=X.astype(np.longdouble))
        self.assertEqual(self.statuses("compare long.npz long.npz", 2), {"x": "passed", "y": "error"})
        self.assertIn("1 tensor could not be read", self.run_program("inspect long.npz").stdout)
        self.assertIn("none in what was read, but 1 tensor", self.run_program("accuracy long.npz").stdout)
        self.run_program("compare long.npz long.npz --exclude y")
        np.savez("text.npz", x=X, labels=np.array(["a"]), table=np.zeros(2, "f4,i4"))
        self.assertEqual(len(self.result("compare text.npz text.npz")["warnings"]), 2)

    def test_a_file_that_is_cut_short_is_an_error_whatever_the_filter(self):
        for side in "ab":
            self.write(f"{side}/first.pt", {"mlp": torch.tensor(X)})
            self.write(f"{side}/second.pt", {"mlp2": torch.tensor(X)})
        for size in (200, 0):
            os.truncate("b/second.pt", size)
            self.assertEqual(self.statuses("compare a b --filter mlp", 2)["second"], "error")
        self.run_program("compare a b --exclude second")

    def test_what_a_folder_passes_over_gets_a_warning(self):
        self.write("run/x.npy", X)
        Path("run/y.npy.gz").write_bytes(gzip.compress(Path("run/x.npy").read_bytes()))
        os.symlink("../gone", "run/latest")
        with open("run/twice.npz", "wb") as file:
            np.savez(file, first=X)
            np.savez(file, second=X)
        warnings = " ".join(self.result("compare run run")["warnings"])
        for cause in ("y.npy.gz: skipped: it is compressed", "latest: skipped: it is a link", "twice.npz: its first"):
            self.assertIn(cause, warnings)

    def test_model_shards(self):
        index = json.dumps({"weight_map": {"w": "one.bin", "v": "two.bin"}})
        for side, extra in (("a", X), ("b", -X)):
            self.write(f"{side}/one.bin", {"w": torch.tensor(X), "unlisted": torch.tensor(extra)})
            self.write(f"{side}/two.bin", {"v": torch.tensor(X)})
            Path(side, "model.index.json").write_text(index)
        self.assertEqual(self.statuses("compare a b", 1)["unlisted"], "failed")
        os.rename("b/two.bin", "b/elsewhere.bin")
        self.assertIn("two.bin", self.run_program("compare a b --exclude unlisted").stderr)
        os.remove("b/elsewhere.bin")
        self.assertEqual(self.statuses("compare a b", 2)["v"], "error")

    def test_the_checksum_of_a_stored_npz_member(self):
        large = np.resize(X, (1500, 3000))
        for array in (large, np.asfortranarray(large)):
            np.savez("x.npz", x=array)
            self.assertEqual(self.result("inspect x.npz")["tensors"][0]["numel"], large.size)
            data = bytearray(Path("x.npz").read_bytes())
            data[len(data) // 2] ^= 1
            Path("x.npz").write_bytes(data)
            self.assertIn("member 'x.npy'", self.run_program("inspect x.npz", 2).stderr)

    def test_damage_deep_in_an_hdf5_dataset(self):
        with h5py.File("x.h5", "w") as file:
            file["sound"] = X
            dataset = file.create_dataset("x", data=np.resize(X, (800, 500)), chunks=(50, 100), fletcher32=True)
            dataset.id.write_direct_chunk((700, 100), b"\1")  # too short for its checksum, which crashes libhdf5 1.14
        self.assertEqual(self.statuses("compare x.h5 x.h5", 2), {"sound": "passed", "x": "error"})

    def test_plain_values(self):
        shared = {"w": torch.tensor(X), "nan": float("nan"), "long": "x" * 300, "none": None}
        self.write("a.pt", shared | {"lr": np.float32(0.1), "n": 2, "cfg": {"betas": (0.9, 0.95)}, "amp": True})
        self.write("b.pt", shared | {"lr": 0.1, "n": 2.0, "cfg": {"betas": (0.9, 0.99)}})
        listed = {item["name"]: item["value"] for item in self.result("inspect a.pt")["plain"]}
        self.assertEqual(listed, {"nan": "nan", "lr": 0.1, "n": 2, "cfg.betas": [0.9, 0.95], "amp": True})
        difference = {"name": "cfg.betas", "step": None, "baseline": [0.9, 0.95], "target": [0.9, 0.99]}
        self.assertEqual(self.result("compare a.pt b.pt")["plain_differences"], [difference])
        self.assertIn("1 plain value differs, which fails", self.run_program("compare a.pt b.pt --strict", 1).stdout)
        self.run_program("compare a.pt b.pt --strict --exclude betas")

    def test_plain_values_fail_an_sglang_dump_but_for_its_request_ids(self):
        for side, scale in (("a", 0.125), ("b", 0.25)):
            for index, (name, value) in enumerate({"h": torch.tensor(X), "rids": [side], "scale": scale}.items()):
                path = f"{side}/step=3___rank=0___dump_index={index}___name={name}.pt"
                self.write(path, {"value": value, "meta": {"name": name}})
        found = self.result("compare a b", 1)["plain_differences"]
        self.assertEqual([(item["name"], item["step"]) for item in found], [("rids", 3), ("scale", 3)])
        self.run_program("compare a b --exclude scale")

    def test_what_the_sglang_hook_writes_one_pass_late(self):
        late, own = ["model", "logits"], ["model.embed", "model.norm"]
        for step, keys in enumerate((["visual", *own], [*late, *own], [*late, "visual", *own])):
            self.write(f"TP0_PP0_Rank0_pid1/Pass0000{step}.pt", dict.fromkeys(keys, torch.tensor(X)))
        found = [(tensor["step"], tensor["name"]) for tensor in self.result("inspect .")["tensors"]]
        passes = (["visual", *own, *late], [*own, *late], ["visual", *own])
        self.assertEqual(found, [(step, key) for step, keys in enumerate(passes) for key in keys])
        os.truncate("TP0_PP0_Rank0_pid1/Pass00002.pt", 100)
        self.run_program("compare . .", 2)

    def test_complex_pairs(self):
        z = torch.complex(torch.tensor(X), torch.tensor(X[::-1].copy()))
        rebuild, arguments = z.__reduce_ex__(2)  # PyTorch saves these bits only from version 2
        lazy, negated = (Call(rebuild, *arguments[:6], {bit: True}) for bit in ("conj", "neg"))
        self.write("a.pt", {"lazy": lazy, "turned": z, "negated": negated})
        self.write("b.pt", {"lazy": z.conj().resolve_conj(), "turned": z * 1j, "negated": -z})
        lazy, turned, negated = self.result("compare a.pt b.pt --per-token", 1)["pairs"]
        self.assertEqual((lazy["max_abs_diff"], negated["max_abs_diff"]), (0, 0))
        np.testing.assert_allclose([turned["rel_diff"], *turned["per_token_rel_diff"]], 1, rtol=1e-6)
        self.assertAlmostEqual(turned["max_abs_diff"], (z * 1j - z).abs().max().item(), 5)
        self.assertIn("magnitudes", self.run_program("inspect a.pt").stdout)

    def test_masked_arrays(self):
        mask = X > 1
        self.write("a.pkl", {"x": np.ma.array(np.where(mask, 99, X), mask=mask), "n": np.ma.array([1, 2], mask=[0, 1])})
        self.write("b.pkl", {"x": np.ma.array(np.asfortranarray(X), mask=mask), "n": np.array([1, 2])})
        x, n = self.result("inspect a.pkl --values 2")["tensors"]
        self.assertEqual((x["masked"], x["nan"], x["zeros"], n["values"]), (mask.sum(), 0, 0, [1, None]))
        self.assertAlmostEqual(x["mean"], X[~mask].mean(), 6)
        x, n = self.result("compare a.pkl b.pkl", 1)["pairs"]
        self.assertEqual((x["status"], x["compared"], n["reasons"]), ("passed", (~mask).sum(), ["mask"]))

    def test_the_wrappers_of_jax_paddle_and_dtensor(self):
        def tensors(value, function=b""):
            data = pickle.dumps({"w": value}, 2).replace(b"__main__\nstand_in", function)
            Path("x.bin").write_bytes(data)
            found = self.result("inspect x.bin --values 1")
            return [(each["name"], each["dtype"], each["values"]) for each in found["tensors"]], found["warnings"]

        half = np.array([1.5], "f2")
        jax = Call(stand_in, *half.__reduce__(), {"weak_type": False})
        self.assertEqual(tensors(jax, b"jax._src.array\n_reconstruct_array"), ([("w", "f16", [1.5])], []))
        bits = np.array([0x3FC0], "u2")
        self.assertEqual(tensors(Call(tuple, ("tmp_0", bits))), ([("w", "bf16", [1.5])], []))
        self.assertEqual(tensors(bits), ([("w", "u16", [0x3FC0])], []))
        state = (None, {"_local_tensor": torch.tensor(half), "_spec": torch.arange(2)})
        shard = Call(torch._tensor._rebuild_from_type_v2, torch._utils._rebuild_wrapper_subclass, stand_in, (), state)
        found, warnings = tensors(shard, b"torch.distributed.tensor\nDTensor")
        self.assertEqual(found, [("w", "f16", [1.5])])
        self.assertIn("shard", warnings[0])

    def test_linked_subfolders(self):
        self.write("store/x.npy", X)
        self.write("run/z/y.npy", X)
        for link, end in (("best", "../store"), ("latest", "../store"), ("a", "z"), ("z/up", "../..")):
            os.symlink(end, f"run/{link}")
        self.assertEqual([tensor["name"] for tensor in self.result("inspect run")["tensors"]], ["best/x", "z/y"])
        Path("store/metrics.csv").write_text("step,loss\n1,2.5\n2,2.25\n")
        self.assertEqual([run["series"][0]["count"] for run in self.result("log run")["runs"]], [2])
        event = {"ph": "X", "cat": "cpu_op", "name": "mm", "pid": 1, "tid": 1, "ts": 0, "dur": 40}
        Path("store/rank0.json").write_text(json.dumps({"traceEvents": [event]}))
        self.assertEqual(self.result("trace run")["duration_us"], 40)

    def test_name_maps_rules_and_precision_logs_as_people_save_them(self):
        self.write("a.pt", {"h.0": torch.tensor(X), "out": torch.tensor(X)})
        self.write("b.pt", {"layer0": torch.tensor(X), "out": torch.tensor(2 * X)})
        for text, encoding in ((r"^h\.(\d) => layer\1  # GPT-2", "utf-16"), ("# a\r^h. => layer\r", "utf-8-sig")):
            Path("map").write_bytes(text.encode(encoding))
            self.run_program("compare a.pt b.pt --map map --strict --rule out REL_DIFF<0.3")
        Path("map").write_text('"^h. => layer"')
        self.assertIn("line 1: it matches no name", self.run_program("compare a.pt b.pt --map map", 1).stderr)
        self.assertIn("decimal point", self.run_program("compare a.pt b.pt --rule out rel<0,3", 2).stderr)
        record = "[PRECISION] in [device=cpu, op=exp, tensor=y, dtype=fp32], numel=4, num_nan=1, num_inf=1, "
        for top, mean in (("inf", "nan"), ("1.#INF00e+000", "-1.#IND00e+000"), ("inf", "-nan(ind)")):
            Path("worker_0.log").write_text(f"{record}max={top}, min=-2.5, mean={mean}\r\n", "utf-16")
            found = self.result("accuracy worker_0.log")["workers"][0]["rows"][0]["fp32"]
            self.assertEqual((found["max"], found["min"], found["mean"]), ("inf", -2.5, "nan"))


if __name__ == "__main__":
    unittest.main()
