"""`capture`, `record`, `replay` and `capture_onnx` in the package. tests/python has more, on the printed script."""

import ast
import copy
import json
import pickle
import shutil
import subprocess
import sys
import warnings
from collections import Counter, OrderedDict
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import tensorscope as ts
import torch
from torch import nn
from torch.distributed.algorithms._checkpoint.checkpoint_wrapper import checkpoint_wrapper

pytestmark = pytest.mark.filterwarnings("error:.*(recorded|record )")


class Layer(nn.Module):
    def __init__(self):
        super().__init__()
        self.mix, self.act = nn.Linear(6, 6), nn.Tanh()

    def forward(self, x, gate=None):
        return x + self.act(self.mix(x)) * (1 if gate is None else gate)


class Returns(nn.Module):
    def __init__(self, value):
        super().__init__()
        self.value = lambda: value

    def forward(self, _x):
        return self.value()


def two_layers():
    return nn.Sequential(OrderedDict(a=Layer(), b=Layer()))


NAMES = ["a.mix", "a.act", "a", "b.mix", "b.act", "b", "output"]


def values(folder="dump"):
    return {name: np.asarray(tensor).tolist() for name, tensor in ts.open(folder).items()}


def python(code, *args):
    return subprocess.Popen([sys.executable, "-c", code, *args], stderr=subprocess.PIPE, text=True)


def finish(*processes):
    errors = [process.communicate(timeout=300)[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * len(processes), errors


# torch.compile


def compiled_as(form, model, **options):
    """Returns what is given to `capture`, and what is called."""
    if form in ("wrapper", "wrapper elsewhere"):
        wrapper = torch.compile(model, **options)
        return wrapper if form == "wrapper" else model, wrapper
    if form == "function":
        return model, torch.compile(lambda x: model(x) * 2, **options)
    if form == "method":
        model.compile(**options)
    elif form == "submodule":
        model.b = torch.compile(model.b, **options)
    elif form == "submodule's method":
        model.b.compile(**options)
    else:
        model.b.forward = torch.compile(model.b.forward, **options)
    return model, model


FORMS = ["wrapper", "wrapper elsewhere", "function", "method", "submodule", "submodule's method", "forward"]


@pytest.mark.parametrize("has_run", [True, False], ids=["has run", "fresh"])
@pytest.mark.parametrize("form", FORMS)
def test_the_backend_that_changes_no_result_is_recorded(form, has_run):
    torch.compiler.reset()
    model, x = two_layers(), torch.randn(4, 6)
    with ts.capture(model, "plain", inputs=True, gradients=True):
        want = model(x) * (2 if form == "function" else 1)
        want.sum().backward()
    given, call = compiled_as(form, model, backend="eager")
    if has_run:
        call(x)
    with ts.capture(given, "dump", inputs=True, gradients=True):
        got = call(x)
        got.sum().backward()
    assert torch.equal(got, want) and values() == values("plain")


@pytest.mark.parametrize("form", FORMS)
def test_other_backends_that_have_run_are_refused_with_a_way_out_that_works(form):
    torch.compiler.reset()
    x = torch.randn(4, 6)
    given, call = compiled_as(form, two_layers(), backend="aot_eager")
    want = call(x)
    with pytest.raises(RuntimeError, match=r"torch\.compile.*force_eager"), ts.capture(given, "dump"):
        call(x)
    with torch.compiler.set_stance("force_eager"), ts.capture(given, "dump"):
        call(x)
    assert list(values()) == NAMES
    with torch.compiler.set_stance("fail_on_recompile"):
        assert torch.equal(call(x), want)


@pytest.mark.parametrize("form", FORMS)
def test_code_that_is_first_compiled_in_a_capture_is_recorded_with_a_warning(form):
    torch.compiler.reset()
    x = torch.randn(4, 6)
    given, call = compiled_as(form, two_layers(), backend="aot_eager")
    with pytest.warns(UserWarning, match="split at each recorded module") as caught, ts.capture(given, "dump"):
        call(x)
    with warnings.catch_warnings(action="ignore"), ts.capture(given, "again"):
        call(x)
    assert list(values()) == NAMES and values("again") == values() and caught[-1].filename == __file__


def test_a_graph_that_must_stay_whole_is_refused():
    torch.compiler.reset()
    model = torch.compile(two_layers(), backend="eager", fullgraph=True)
    with pytest.raises(RuntimeError, match="force_eager"), ts.capture(model, "dump"):
        model(torch.randn(4, 6))


def test_a_compiled_kernel_without_modules_stays_compiled():
    model, x = two_layers(), torch.randn(4, 6)
    model.a.act.forward = torch.compile(torch.tanh, backend=lambda graph, _: lambda *args: [-graph(*args)[0]])
    with ts.capture(model, "dump"):
        model(x)
    assert values()["a.act"] == (-model.a.mix(x).tanh()).tolist()


def test_record_outside_a_capture_breaks_no_graph():
    torch.compiler.reset()

    @torch.compile(backend="aot_eager", fullgraph=True)
    def double(x):
        ts.record("pair", (x, x))
        return 2 * x

    assert double(torch.ones(1)).item() == 2
    with pytest.raises(RuntimeError, match="force_eager"), ts.capture(None, "dump"):
        double(torch.ones(1))


# Wrappers and ranks


def test_wrappers_are_left_out_of_the_names_only_on_request():
    model = two_layers()
    model.a = checkpoint_wrapper(model.a)
    wrapped = nn.DataParallel(model)
    for folder, names in (("dump", None), ("plain", r"^b\.mix"), ("spelt", r"^module\.b\.mix")):
        with torch.no_grad(), ts.capture(wrapped, folder, names=names, unwrap=True):
            wrapped(torch.randn(4, 6))
    with torch.no_grad(), ts.capture(wrapped, "released"):
        wrapped(torch.randn(4, 6))
    assert {"module.a._checkpoint_wrapped_module.mix", "module.b.mix", "module", "output"} <= set(values("released"))
    assert list(values()) == NAMES and list(values("plain")) == list(values("spelt")) == ["b.mix"]


@pytest.mark.parametrize("is_recorded_plain", [True, False])
def test_recomputing_the_whole_model_is_no_step(is_recorded_plain):
    model = two_layers()
    wrapped = checkpoint_wrapper(model)
    with ts.capture(model if is_recorded_plain else wrapped, "dump", gradients=True, unwrap=True) as recording:
        wrapped(torch.randn(4, 6)).sum().backward()
    assert recording.step == 0 and {"a.mix", "a.mix#2", "a.mix.weight.grad"} <= set(values())


RANKS = """
import copy, os, sys, torch, tensorscope as ts
from torch import distributed as dist, nn
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import parallel as tp

os.environ["GLOO_SOCKET_IFNAME"] = "lo"
torch.set_num_threads(1)
torch.manual_seed(0)
rank = int(sys.argv[1])
model = nn.Sequential(nn.Linear(5, 6), nn.Tanh(), nn.Linear(6, 3), nn.Tanh(), nn.Linear(3, 1))
x = torch.randn(8, 5)

def run(folder, model, x, **options):
    with ts.capture(model, folder, gradients=True, names="weight|bias", **options):
        model(x).mean().backward()

if rank == 0:
    run("plain", copy.deepcopy(model), x)
dist.init_process_group("gloo", store=dist.FileStore("store", 2), rank=rank, world_size=2)
mesh = dist.init_device_mesh("cpu", (2,), mesh_dim_names=("dp",))
sharded = copy.deepcopy(model)
fully_shard(sharded[0], mesh=mesh)
run("fsdp", fully_shard(sharded, mesh=mesh), x.chunk(2)[rank], overwrite=True)
for _ in range(2):
    assert ts.compare_models(model, sharded, x).passed
plan = {"0": tp.ColwiseParallel(), "2": tp.RowwiseParallel()}
run("tp", tp.parallelize_module(copy.deepcopy(model), dist.init_device_mesh("cpu", (2,)), plan), x)
run("ddp", nn.parallel.DistributedDataParallel(model), x, unwrap=True)
dist.barrier()
os._exit(0)  # PyTorch keeps the threads of gloo once FSDP has run, and they may abort the interpreter as it shuts down
"""


def test_the_gradients_of_two_ranks_join(monkeypatch):
    for rank in "012":  # an earlier run had three ranks
        monkeypatch.setenv("RANK", rank)
        with ts.capture(None, "fsdp"):
            ts.record("stale", np.ones(1))
    monkeypatch.delenv("RANK")
    finish(python(RANKS, "0"), python(RANKS, "1"))
    for folder in ("fsdp", "tp", "ddp"):
        result = ts.compare("plain", folder, strict=True)
        assert result.passed and result.summary["passed"] == 6, (folder, result)


# Arguments


class Gated(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer = Layer()

    def forward(self, x):
        return self.layer(x=x, gate=x[:, 0, :1, None].sigmoid())


def test_a_modules_dims_go_only_to_its_first_argument(command):
    model = Gated()
    with ts.capture(model, "dump", inputs=True, dims={r"^layer(\.input)?\b(?!\.[ma])": "b s h"}):
        model(torch.randn(2, 3, 6))
    tensors = json.loads(command("inspect", "dump", "--json").stdout)["tensors"]
    dims = {each["name"]: each.get("dims") for each in tensors}
    assert (dims["layer.input.x"], dims["layer.input.gate"], dims["layer"]) == ("b s h", None, "b s h")


def test_replay_places_a_fault_at_a_keyword_argument():
    reference, x = Gated(), torch.randn(16, 8, 6)
    port = copy.deepcopy(reference)
    port.layer.register_forward_pre_hook(lambda _, a, k: (a, k | {"gate": k["gate"] * 1.01}), with_kwargs=True)
    with ts.capture(port, "target", inputs=True):
        port(x)
    with ts.replay(reference, "target", "replayed"):
        reference(x)
    assert [fault["name"] for fault in ts.compare("replayed", "target").faults] == ["layer.input.gate"]


def test_a_layers_mask_does_not_hide_the_padding_of_the_batch(command):
    class Count(nn.Module):
        def forward(self, attention_mask):
            return attention_mask[:, 0].sum(-1, keepdim=True).float()

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.count = Count()

        def forward(self, input_ids, attention_mask):
            square = attention_mask[:, None, None, :].expand(-1, 1, input_ids.shape[1], -1).tril()
            return self.count(attention_mask=square) * input_ids[..., None]

    model = Model()
    for folder, ids in (("alone", torch.tensor([[7, 8, 9]])), ("padded", torch.tensor([[0, 0, 7, 8, 9]]))):
        with ts.capture(model, folder, inputs=True):
            model(input_ids=ids, attention_mask=ids.sign())
    pairs = json.loads(command("compare", "alone", "padded", "--json").stdout)["pairs"]
    assert [(row["name"], row["status"]) for row in pairs[-2:]] == [("count", "passed"), ("output", "passed")]


# Other arrays


@pytest.mark.parametrize("library", ["numpy", "jax.numpy"])
@pytest.mark.parametrize(("dtype", "name"), [("bfloat16", "bf16"), ("float8_e4m3fn", "f8_e4m3fn"), ("int8", "i8")])
def test_arrays_keep_their_dtype_and_dims(library, dtype, name):
    pytest.importorskip("ml_dtypes")
    x = pytest.importorskip(library).arange(6).reshape(2, 3).astype(dtype)
    for folder, array, dims in (("dump", x, "b h"), ("turned", x.T, "h b")):
        with ts.capture(None, folder):
            ts.record("x", array, dims=dims)
    assert ts.open("dump")["x"].dtype == name and values() == {"x": [[0, 1, 2], [3, 4, 5]]}
    assert ts.compare("dump", "turned").pairs[0]["max_abs_diff"] == 0


def test_numbers_and_containers_are_recorded_and_the_rest_is_named():
    with pytest.warns(UserWarning, match="words was not recorded.*none") as caught, ts.capture(None, "dump"):
        ts.record("loss", 2.5)
        ts.record("both", {"np": np.ones(1, ">f4"), "pt": [torch.zeros(1)]})
        ts.record("words", np.array(["a"]))
        ts.record("none", None)
    assert len(caught) == 1 and values() == {"loss": 2.5, "both.np": [1], "both.pt": [0]}


def test_a_tracer_of_jax_is_refused_with_ways_out_that_work():
    jax = pytest.importorskip("jax")
    x = jax.numpy.ones(2)
    direct = jax.jit(lambda x: ts.record("traced", 2 * x))
    with pytest.raises(RuntimeError, match="traced has no values"), ts.capture(None, "refused"):
        direct(x)
    with ts.capture(None, "dump"):
        with jax.disable_jit():
            direct(x)
        jax.jit(lambda x: jax.debug.callback(partial(ts.record, "called"), 3 * x, ordered=True))(x)
    assert values() == {"traced": [2, 2], "called": [3, 3]}
    direct(x)
    with pytest.warns(UserWarning, match="before the block does not record traced"), ts.capture(None, "cached"):
        direct(x)
    with ts.capture(None, "later"):  # it is said once
        ts.record("x", x)


def test_a_port_in_numpy_can_be_replayed():
    ml_dtypes = pytest.importorskip("ml_dtypes")
    reference, x = nn.Sequential(nn.Tanh(), nn.Sigmoid(), nn.Tanh()), torch.randn(64, 64)
    with ts.capture(None, "target"):
        y = x.numpy()
        for name, function in enumerate([np.tanh, lambda y: 1.05 / (1 + np.exp(-y)), np.tanh]):
            y = function(y.astype("f4")).astype(ml_dtypes.bfloat16)
            ts.record(str(name), y)
    with ts.replay(reference, "target", "replayed"):
        reference(x)
    assert [fault["name"] for fault in ts.compare("replayed", "target").faults] == ["1"]


def test_replay_runs_nothing_that_a_file_names():
    class Trap:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    Path("target").mkdir()
    Path("target/step=0___rank=0___dump_index=1___name=output.pt").write_bytes(pickle.dumps({"value": Trap()}))
    model = nn.Tanh()
    with pytest.raises(pickle.UnpicklingError), ts.replay(model, "target", "replayed"):
        model(torch.ones(1))
    assert not Path("ran").exists()


@pytest.mark.filterwarnings("ignore:.*(prototype|beta)")
@pytest.mark.parametrize("layout", ["strided", "jagged", "sparse_coo", "sparse_csr", "sparse_csc"])
def test_nested_and_sparse_tensors_are_made_dense(layout):
    x, layout = torch.tensor([[1.0, 2.0], [3.0, 0.0]]), getattr(torch, layout)
    is_nested = layout in (torch.strided, torch.jagged)
    odd = torch.nested.nested_tensor([x[0], x[1, :1]], layout=layout) if is_nested else x.to_sparse(layout=layout)
    model = Returns(odd)
    with ts.capture(model, "dump"):
        assert model(x) is odd
    with ts.replay(model, "dump", "replayed"):
        model(x)
    assert values() == values("replayed") == {"output": x.tolist()}


def test_tensors_without_storage_are_named_once():
    model, x = two_layers(), torch.randn(4, 6)
    with pytest.warns(UserWarning, match="a.mix was not recorded.*a.act") as caught, ts.capture(model, "dump"):
        got = torch.vmap(model)(x)
    assert len(caught) == 1 and torch.equal(got, torch.vmap(model)(x))


# Nothing in silence


@pytest.mark.parametrize(
    ("options", "runs", "words"),
    [
        ({}, False, "no module of the model"),
        ({"names": "attn"}, True, "'attn' matches none of a.mix, a.act"),
        ({"steps": [3]}, True, "the last step was 0"),
        ({"gradients": True}, True, r"call backward\(\)"),
    ],
)
def test_a_block_says_why_it_recorded_nothing(options, runs, words):
    model = two_layers()
    with pytest.warns(UserWarning, match=words) as caught, ts.capture(model, "dump", **options):
        if runs:
            model(torch.randn(4, 6))
    assert [each.filename for each in caught] == [__file__]


def test_what_is_no_module_is_refused():
    with pytest.raises(TypeError, match=r"torch\.nn\.Module"), ts.capture(torch.tanh, "dump"):
        pass


def test_a_capture_leaves_the_modules_as_they_were():
    import torch._dynamo  # only then does a capture touch `forward`

    model = two_layers()
    model.a.forward = model.a.forward
    before = [dict(vars(module)) for module in model.modules()]
    with ts.capture(model, "dump", inputs=True, ids=True):
        model(torch.randn(4, 6))
    assert [dict(vars(module)) for module in model.modules()] == before
    assert not any(module._forward_pre_hooks or module._forward_hooks for module in model.modules())


# overwrite


class Tokenizer(list):
    def decode(self, ids):
        return self[ids[0]]


def write(name, **options):
    with ts.capture(None, "dump", **options):
        ts.record(name, torch.ones(1))
        ts.record(f"{name}_array", np.ones(1))


def listing():
    return {path.name for path in Path("dump").iterdir()}


def test_overwrite_keeps_files_that_only_look_like_a_captures():
    write("old", tokenizer=Tokenizer("ab"))
    (first,) = Path("dump").glob("*name=old.pt")
    mine = {first.name + ".bak", first.name.replace("old", "old copy"), "notes.txt"}
    for name in mine:
        shutil.copy(first, Path("dump", name))
    tags = {"step": 0, "rank": 0, "dump_index": 9, "name": "theirs"}
    mine.add(theirs := "step=0___rank=0___dump_index=9___name=theirs.pt")
    torch.save({"value": torch.ones(1), "meta": tags}, Path("dump", theirs))  # as SGLang does
    with pytest.warns(UserWarning, match="no capture wrote it"):
        write("new", overwrite=True)
    assert {name for name in listing() if "=new" not in name} == mine


def test_overwrite_replaces_no_foreign_file():
    Path("dump").mkdir()
    Path("dump/token_texts.json").write_text("[]")
    (path := Path("dump/step=0___rank=0___dump_index=1___name=x.pt")).write_text("mine")
    with pytest.raises(FileExistsError, match="in the way"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        write("x", overwrite=True)
    assert path.read_text() == "mine" and "token_texts.json" in listing()


def test_each_rank_overwrites_only_its_own(monkeypatch):
    for rank in "01":
        monkeypatch.setenv("RANK", rank)
        write("old")
    monkeypatch.delenv("RANK")
    with pytest.warns(UserWarning, match=r"ranks \[1\]"):
        write("new", overwrite=True)
    assert {("rank=1" in name, "=old" in name) for name in listing()} == {(True, True), (False, False)}


def test_a_replay_can_be_overwritten_but_not_its_target():
    reference, x = two_layers(), torch.randn(32, 6)
    for dtype in (torch.bfloat16, torch.float32):
        port = copy.deepcopy(reference).to(dtype)
        with ts.capture(port, "target", inputs=True, overwrite=True):
            ts.record("before the model", x)
            port(x.to(dtype))
        with ts.replay(reference, "target", "replayed", overwrite=True):
            reference(x)
        assert Path("replayed/known_good").exists() == (dtype == torch.bfloat16)
    with pytest.raises(ValueError, match="another folder"), ts.replay(reference, "target", "target", overwrite=True):
        pass
    assert ts.compare("replayed", "target", exclude="before").passed


def test_a_run_of_onnx_runtime_can_be_overwritten():
    onnx, _ = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    head = '<ir_version: 8, opset_import: ["": 17]> g (float[1] x) => (float[1] y)'
    for nodes in ("n = Neg(x) y = Neg(n)", "y = Abs(x)"):
        ts.capture_onnx(onnx.parser.parse_model(f"{head} {{ {nodes} }}"), {"x": -torch.ones(1)}, "dump", overwrite=True)
    assert values() == {"x": [-1], "y": [1]}


# The printed script


def test_the_script_defines_each_name_once(command):
    body = ast.parse(command("capture-script").stdout).body
    names = [node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    names += [alias.name for node in body if isinstance(node, ast.Import | ast.ImportFrom) for alias in node.names]
    names += [node.targets[0].id for node in body if isinstance(node, ast.Assign) and hasattr(node.targets[0], "id")]
    names += [node.target.id for node in body if isinstance(node, ast.AnnAssign)]
    assert "replay" in names and [name for name, count in Counter(names).items() if count > 1] == []


def test_the_script_needs_neither_pytorch_nor_the_package(command):
    Path("printed.py").write_text(command("capture-script").stdout)
    code = (
        "import sys; sys.modules.update(torch=None, tensorscope=None)\n"
        "import numpy; from printed import *\n"
        "for value in (1, 2):\n"
        "    with capture(None, 'dump', overwrite=True): record('x', numpy.full(2, value))"
    )
    finish(python(code))
    assert values() == {"x": [2, 2]}
