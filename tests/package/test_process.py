"""The package among other libraries, threads, forks and signals. CI also runs this against the wheel."""

import ast
import itertools
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import pytest
import tensorscope as ts


def run(code):
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(code)], capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def write_hdf5(path, value):
    with h5py.File(path, "w") as file:
        file.create_dataset("x", data=np.full(1000, float(value)), compression="gzip")


@pytest.mark.parametrize("order", list(itertools.permutations(["tensorscope", "torch", "h5py"])), ids="-".join)
def test_libraries_do_not_clash(order):
    """Each symbol is visible to the libraries that come later, which is the worst case."""
    write_hdf5("x.h5", 2)
    said = run(f"""
        import os, sys
        sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)
        import {", ".join(order)}, hashlib, numpy, sqlite3, ssl
        with h5py.File("x.h5") as file:
            result = tensorscope.compare("x.h5", {{"x": torch.ones(1000, 2).double() @ torch.ones(2).double()}})
            result.save("result.h5")
            print(result.passed, file["x"][0], h5py.File("result.h5")["pairs/max_abs_diff"][0])
        print(numpy.linalg.det(numpy.eye(50)), sqlite3.connect(":memory:").execute("select 1").fetchone()[0])
    """)
    assert said.split() == ["True", "2.0", "0.0", "1.0", "1"]


def test_the_command_runs(command):
    assert command("--version").stdout.split()[-1] == ts.__version__


def test_ctrl_c_stops_a_comparison_while_other_threads_run():
    """The comparison would take hours, and only a thread that gets the GIL meanwhile can interrupt it."""
    said = run("""
        import os, signal, threading, time, numpy, tensorscope
        signal.signal(signal.SIGINT, signal.default_int_handler)
        endless = numpy.broadcast_to(numpy.ones(4096, "f4"), (2**32, 4096))
        def interrupt():
            while time.process_time() < started + 0.3:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)
        started = time.process_time()
        threading.Thread(target=interrupt).start()
        try:
            tensorscope.compare(endless, endless, device="cpu")
        except KeyboardInterrupt:
            print(tensorscope.compare(1.0, 1.0).passed)
    """)
    assert said == "True"


def test_threads_compare_side_by_side():
    x = np.random.default_rng(0).standard_normal((2000, 1500), "f4")

    def largest(shift):
        return ts.compare(x, x + shift, threads=shift % 3).pairs[0]["max_abs_diff"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(largest, range(12))) == pytest.approx(range(12), abs=1e-5)


def test_forked_workers_read_their_own_files():
    for index in range(4):
        write_hdf5(f"{index}.h5", index)
    said = run("""
        import multiprocessing, numpy, tensorscope
        def read(index):
            tensorscope.assert_close(*numpy.ones((2, 3_000_000), "f4"))
            return {float(tensorscope.open(f"{index}.h5")["x"][5]) for _ in range(50)}
        read(0)
        with multiprocessing.get_context("fork").Pool(4) as pool:
            print(pool.map(read, range(4)), read(3))
    """)
    assert said == "[{0.0}, {1.0}, {2.0}, {3.0}] {3.0}"


def test_a_damaged_hdf5_file_is_an_error():
    write_hdf5("x.h5", 1)
    os.truncate("x.h5", 900)
    with pytest.raises(ts.Error, match=r"x\.h5"):
        ts.open("x.h5")


def test_the_stub_has_the_names_of_the_module():
    def check(described, real):
        members = {
            getattr(node, "name", None) or node.target.id: node for node in described.body if isinstance(node, kinds)
        }
        assert members.keys() - {"__init__"} == {name for name in vars(real) if not name.startswith("_")}
        for name, node in members.items():
            if isinstance(node, ast.ClassDef):
                check(node, getattr(real, name))

    kinds = ast.FunctionDef | ast.ClassDef | ast.AnnAssign
    check(ast.parse(Path(ts.__file__).with_name("_core.pyi").read_text()), ts._core)
