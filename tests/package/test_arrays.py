"""What a side in memory may hold, and tensors in files as arrays."""

import collections
import dataclasses
import random

import h5py
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import tensorscope as ts
import torch

EXACT = {"judge": "threshold", "rtol": 0, "atol": 0}
VALUES = np.arange(1, 25, dtype=np.float32).reshape(2, 3, 4) % 8


def record_field():
    records = np.zeros(VALUES.shape, [("flag", "u1"), ("value", "f4")])
    records["value"] = VALUES
    return records["value"]


class OnlyDlpack:
    def __init__(self, tensor):
        self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__


KINDS = {
    "big-endian": (lambda: VALUES.astype(">f4"), "f32"),
    "field": (record_field, "f32"),
    "reversed": (lambda: VALUES[::-1, :, ::-1].copy()[::-1, :, ::-1], "f32"),
    "read-only": (lambda: np.frombuffer(VALUES.tobytes(), "f4").reshape(2, 3, 4), "f32"),
    "ml_dtypes": (lambda: np.asfortranarray(VALUES.astype(ml_dtypes.float8_e4m3fnuz)), "f8_e4m3fnuz"),
    "jax": (lambda: jnp.asarray(VALUES, jnp.bfloat16), "bf16"),
    "dlpack": (lambda: OnlyDlpack(torch.tensor(VALUES).to(torch.float8_e5m2)), "f8_e5m2"),
    "parameter": (lambda: torch.nn.Parameter(torch.tensor(VALUES).half()), "f16"),
    "inference": (torch.inference_mode()(lambda: torch.tensor(VALUES)), "f32"),
    "negated": (lambda: torch.tensor(VALUES * -1j).conj().imag, "f32"),
    "sparse": (lambda: torch.tensor(VALUES).to_sparse(), "f32"),
    "nested": (lambda: torch.nested.nested_tensor(list(torch.tensor(VALUES)), layout=torch.jagged), "f32"),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_array_gives_its_values(kind):
    make, dtype = KINDS[kind]
    baseline = VALUES.copy()
    baseline[1, 0, 2] += 3
    (row,) = ts.compare(baseline, make(), **EXACT).pairs
    assert [row[key] for key in ("target_dtype", "mismatched", "max_abs_diff", "max_diff_coord")] == [
        dtype,
        1,
        3,
        [1, 0, 2],
    ]


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float64", "complex64", "complex128"])
def test_numpy_and_torch_agree_on_each_dtype(dtype):
    values = VALUES.astype(dtype)
    (row,) = ts.compare(values, torch.tensor(values), **EXACT).pairs
    assert row["status"] == "passed" and row["baseline_dtype"] == row["target_dtype"] and row["compared"] >= 24


def test_large_views_equal_their_copies():
    x = torch.randn(70, 130, 150)
    for view in (x.permute(2, 0, 1), x[::2, 1:, ::3], x.numpy()[::-1, :, ::-2].T, x[:, :1].expand(70, 200, 150)):
        ts.assert_close(view, np.array(view.tolist(), "f4"), rtol=0, atol=0)


def test_a_masked_array_leaves_its_masked_entries_out():
    masked = np.ma.array([1.0, 99.0, 3.0], mask=[0, 1, 0])
    assert ts.compare(masked, np.ma.array([1.0, -5.0, 3.0], mask=[0, 1, 0]), **EXACT).pairs[0]["compared"] == 2


def freed():
    tensor = torch.ones(100)
    tensor.untyped_storage().resize_(0)
    return tensor


def fake():
    with torch._subclasses.FakeTensorMode():
        return torch.ones(3)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: torch.ones(3, device="meta"), "meta tensor"),
        (fake, "FakeTensor"),
        (freed, "freed"),
        (lambda: np.ones(3, np.longdouble), "float128"),
        (lambda: np.ones(3, "M8[s]"), "datetime64"),
        (lambda: torch.zeros(3, dtype=torch.float4_e2m1fn_x2), "float4"),
    ],
)
def test_an_array_without_readable_values_is_refused_by_name(make, cause):
    with pytest.raises(ts.Error, match=f"<target>: tensor 'odd': .*{cause}"):
        ts.compare({"odd": np.ones(3)}, {"odd": make()})


def test_comparing_leaves_a_tensor_as_it_was():
    x = torch.ones(4, requires_grad=True)
    y = x * 2
    ts.compare(x.detach(), y)
    y.sum().backward()
    y.untyped_storage().resize_(0)
    assert x.grad.tolist() == [2] * 4


@dataclasses.dataclass
class Output:
    hidden: torch.Tensor
    extras: object


Pair = collections.namedtuple("Pair", "left right")


def nest(epsilon):
    torch.manual_seed(0)
    extras = {3: Pair(torch.ones(2), None), ("a", 1): [np.ones(2), "text"], "eps": epsilon, "sizes": [1, 2]}
    return {"out": Output(torch.ones(3), extras), "norm": torch.nn.BatchNorm1d(2), "loss": np.float32(0.1)}


def test_containers_and_objects_are_read_as_their_pickles_are():
    torch.save(nest(1e-5), "a.pt")
    torch.save(nest(1e-6), "b.pt")
    from_files, from_memory = ts.compare("a.pt", "b.pt").to_dict(), ts.compare(nest(1e-5), nest(1e-6)).to_dict()
    assert from_memory == from_files
    assert [value["name"] for value in from_memory["plain_differences"]] == ["out.extras.eps"]
    assert "norm.running_var" in [row["name"] for row in from_memory["pairs"]]


def test_a_container_that_holds_itself():
    ring = [np.ones(2)]
    ring.append(ring)
    assert [row["name"] for row in ts.compare(ring, ring).pairs] == ["0"]


def test_numbers_alone_count_as_arrays():
    ts.assert_close([1, 2, 3], np.array([1, 2, 3]))
    ts.assert_close({"loss": 0.5001, "name": "a"}, {"loss": 0.5, "name": "a"}, rtol=1e-3)
    with pytest.raises(AssertionError):
        ts.assert_close(0.6, 0.5)
    with pytest.raises(ts.Error, match="no tensors"):
        ts.assert_close(None, None)
    with pytest.raises(TypeError, match="generator"):
        ts.assert_close(*(torch.nn.Linear(2, 2).parameters() for _ in range(2)))


def random_key(shape):
    def part(extent):
        ends = [random.choice([None, random.randint(-extent - 2, extent + 2)]) for _ in range(2)]
        picks = [random.randrange(-extent, extent) for _ in range(3)]
        return random.choice([picks[0], picks, slice(*ends), slice(*ends, random.choice([-7, -1, 2, 40])), slice(None)])

    key = [part(extent) for extent in shape]
    start = random.randint(0, len(key))
    key[start : random.randint(start, len(key))] = [...]
    key.insert(random.randint(0, len(key)), random.choice([None, True]))
    return tuple(key)


@pytest.mark.parametrize("shape", [(), (5,), (3, 4, 5), (90, 70, 130), (3, 400_000)])
def test_indexing_is_numpys(shape):
    random.seed(1)
    values = np.random.default_rng(1).standard_normal(shape).astype("f4")
    np.save("x.npy", values)
    tensor = ts.open("x.npy")["x"]
    masks = [values > 1, (..., values[(0,) * (len(shape) - 1)] > 0)] if shape else []
    for key in [(), ..., *masks, *(random_key(shape) for _ in range(80))]:
        np.testing.assert_array_equal(tensor[key], values[key], strict=True, err_msg=str(key))


@pytest.mark.parametrize("key", [3, (0, 0, 0), 1.0, [0, 7], "a"])
def test_a_bad_index_is_an_index_error(key):
    np.save("x.npy", np.ones((3, 2)))
    with pytest.raises(IndexError):
        ts.open("x.npy")["x"][key]


def test_indexing_reads_only_that_part():
    np.lib.format.open_memmap("x.npy", "w+", "f4", (4096, 16384))[::1000, 5] = 1

    def bytes_read():
        with open("/proc/self/io") as counts:
            return int(counts.readline().split()[1])

    tensor, before = ts.open("x.npy")["x"], bytes_read()
    assert tensor[::1000].sum() == tensor[[0, 1000, 2000, 3000, 4000], 5].sum() == 5
    assert bytes_read() - before < 1 << 20


def test_steps_are_named_or_chosen():
    with ts.capture(None, "dump") as recording:
        for step in range(2):
            ts.record("q", np.full(2, step))
            recording.next_step()
    assert list(ts.open("dump")) == ["q, step 0", "q, step 1"]
    assert ts.open("dump", step=1)["q"][0] == 1
    assert ts.compare(ts.open("dump", step=1), {"q": np.ones(2, int)}).passed


def test_raw_and_quantised_files():
    np.arange(6, dtype="f2").tofile("x.bin")
    assert np.asarray(ts.open("x.bin", dtype="f16", shape=(2, -1))["x"]).tolist() == [[0, 1, 2], [3, 4, 5]]
    parts = {"fc.weight": torch.full((4, 4), 3.0).to(torch.float8_e4m3fn), "fc.weight_scale": torch.tensor(0.5)}
    torch.save(parts, "fp8.pt")
    assert ts.open("fp8.pt")["fc.weight"][0, 0] == 3 and ts.open("fp8.pt", dequantise=True)["fc.weight"][0, 0] == 1.5
    ts.assert_close(parts, {"fc.weight": torch.full((4, 4), 1.5)})


def test_a_file_that_is_rewritten_is_not_misread():
    with h5py.File("x.h5", "w") as file:
        file.create_dataset("x", data=np.arange(100), compression="gzip")
    tensor = ts.open("x.h5")["x"]
    assert tensor[7] == 7
    with h5py.File("x.h5", "w") as file:
        file["y"] = 1
    with pytest.raises(ts.Error, match=r"x\.h5.*after it was opened"):
        tensor[7]


def test_an_array_on_a_gpu_that_cannot_be_used_is_asked_for_a_copy():
    asked = []

    class OnAnotherGpu:
        def __dlpack_device__(self):
            return 2, 99

        def __dlpack__(self, **keywords):
            asked.append(keywords)
            return VALUES.__dlpack__()

    assert ts.compare(VALUES, OnAnotherGpu()).passed
    assert asked == [{"stream": 1}, {"dl_device": (1, 0), "copy": True}]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="it needs a GPU")
def test_cuda_tensors_are_compared_after_the_work_on_their_stream():
    device = torch.device("cuda", torch.cuda.device_count() - 1)
    with torch.cuda.stream(torch.cuda.Stream(device)):
        x = torch.randn(4096, 4096, device=device)
        y = torch.zeros_like(x)
        for _ in range(50):
            y.copy_(x @ x)
        y.copy_(x)
        ts.assert_close(y.T[1:].bfloat16(), x.T[1:])
        y[5, 7] += 100
        with pytest.raises(AssertionError, match=r"\[5, 7\]"):
            ts.assert_close(y, x)
