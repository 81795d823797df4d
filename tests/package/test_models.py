"""`compare_models` on a small network with attention."""

import copy
import gc
import random
import tempfile
import threading
from collections import OrderedDict
from pathlib import Path

import numpy as np
import pytest
import tensorscope as ts
import torch
from torch import nn

pytestmark = pytest.mark.filterwarnings(r"ignore:\d+ unmatched")


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem, self.norm, self.act = nn.Linear(32, 96), nn.BatchNorm1d(20), nn.SiLU()
        self.drop, self.head = nn.Dropout(0.1), nn.Linear(32, 48)

    def forward(self, x, mask=None):
        mixed = nn.functional.scaled_dot_product_attention(*self.norm(self.stem(x)).chunk(3, -1), attn_mask=mask)
        hidden = self.drop(self.act(mixed))
        return {"scores": self.head(hidden), "hidden": hidden}


class Adapter(nn.Module):
    def __init__(self, inner, after=lambda y: y, before=lambda x: x):
        super().__init__()
        self.inner, self.before, self.after = inner, before, after

    def forward(self, batch):
        return self.after(self.inner(self.before(batch)))


@pytest.fixture
def reference():
    return Net().eval()


@pytest.fixture
def port(reference):
    return copy.deepcopy(reference).bfloat16()


@pytest.fixture
def x():
    return torch.randn(4, 20, 32)


def scale(module, factor=1.01):
    module.register_forward_hook(lambda _module, _args, y: y * factor)


def faults(result):
    assert result.passed == (not result.faults)
    return [fault["name"] for fault in result.faults]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32, torch.float64], ids=str)
def test_a_copy_passes_and_a_small_fault_is_named(reference, x, dtype):
    port, mask = copy.deepcopy(reference).to(dtype), torch.full((20, 20), torch.finfo().min).triu(1)
    result = ts.compare_models(reference, port, x, mask=mask)
    assert faults(result) == [] and result.summary["unmatched"] == 0
    scale(port.act)
    assert faults(ts.compare_models(reference, port, x, mask=mask)) == ["act"]


def test_modules_with_other_names_pair_by_their_weights(reference, port, x):
    assert faults(ts.compare_models(reference, Adapter(port), x)) == []
    scale(port.stem)
    assert faults(ts.compare_models(reference, Adapter(port), x)) == ["stem"]


def test_a_name_may_mean_another_module_in_the_port(x):
    reference = nn.Sequential(nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, 32))
    port = nn.Sequential(nn.Identity(), *copy.deepcopy(reference)).bfloat16()
    assert faults(ts.compare_models(reference, port, x)) == []
    scale(port[3])
    assert faults(ts.compare_models(reference, port, x)) == ["2"]


def test_it_says_when_only_the_outputs_were_compared(x):
    reference, port = nn.Sequential(OrderedDict(a=nn.Tanh())), nn.Sequential(OrderedDict(b=nn.Tanh()))
    with pytest.warns(UserWarning, match="only the outputs.*no module in common"):
        assert faults(ts.compare_models(reference, port, x)) == []
        scale(port.b)
        assert faults(ts.compare_models(reference, port, x)) == ["output"]


@pytest.mark.parametrize(("gain", "found"), [(1, []), (1.01, ["output.scores"])])
def test_a_compiled_port_is_compared_by_what_the_compiler_gives(reference, x, gain, found):
    def backend(graph, _inputs):
        return lambda *args: [y * gain if y.shape[-1] == 48 else y for y in graph(*args)]

    torch.compiler.reset()
    with pytest.warns(UserWarning, match=r"only the outputs.*torch\.compile"):
        assert faults(ts.compare_models(reference, torch.compile(reference, backend=backend), x)) == found


@pytest.mark.filterwarnings("ignore:.*the same layout")
def test_outputs_of_another_type_are_compared(reference, port, x):
    assert faults(ts.compare_models(reference, Adapter(port, lambda y: (y["hidden"], y["scores"])), x)) == []
    wrong = Adapter(port, lambda y: (y["hidden"], y["scores"] * 1.02))
    assert faults(ts.compare_models(reference, wrong, x)) == ["output.1"]
    assert not ts.compare_models(reference, Adapter(port, lambda y: (y["hidden"], y["scores"][:2])), x)


def test_an_output_that_the_port_lacks_is_no_pass(reference, port, x):
    only_scores = Adapter(port, lambda y: y["scores"])
    with pytest.raises(ValueError, match=r"nothing for the reference's output\.hidden"):
        ts.compare_models(reference, only_scores, x)
    assert ts.compare_models(reference, only_scores, x, options={"exclude": "hidden"})
    with pytest.raises(ValueError, match=r"nothing for the reference's output\.hidden"):
        ts.compare_models(reference, Adapter(port, lambda y: y | {"hidden": y["hidden"] > 0}), x)
    with pytest.raises(ValueError, match="a str with no tensor"):
        ts.compare_models(reference, Adapter(port, str), x)


def test_a_port_in_training_mode_is_told_so(reference, port, x):
    with pytest.warns(UserWarning, match=r"only the port.*eval\(\)"):
        result = ts.compare_models(reference, port.train(), x)
    assert faults(result) == ["norm", "drop"] and "eval()" in result.warnings[-1]


def test_random_numbers_do_not_excuse_a_fault(x):
    class Noisy(nn.Linear):
        def forward(self, x):
            return super().forward(x) + torch.randn(32).to(x.dtype) * (x.dtype == torch.bfloat16)

    reference = Noisy(32, 32)
    with pytest.warns(UserWarning, match="random numbers"):
        assert faults(ts.compare_models(reference, copy.deepcopy(reference).bfloat16(), x)) == ["output"]


def test_a_rounded_buffer_is_explained(x):
    class Waves(nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("rates", torch.rand(32) * 100, persistent=False)

        def forward(self, x):
            return (x.float() * self.rates.float()).sin().to(x.dtype)

    reference = nn.Sequential(nn.Linear(32, 32), Waves())
    port = copy.deepcopy(reference).bfloat16()
    with pytest.warns(UserWarning, match=r"rounded 1\.rates"):
        assert faults(ts.compare_models(reference, port, x)) == ["1"]


@pytest.mark.parametrize("pack", [lambda x: (x,), lambda x: {"batch": x}], ids=["tuple", "mapping"])
def test_the_port_may_take_its_inputs_in_another_form(reference, port, x, pack):
    turned = Adapter(port, before=lambda x: x.mT)
    assert faults(ts.compare_models(reference, turned, x, port_inputs=pack(x.mT))) == []
    assert faults(ts.compare_models(reference, turned, x, port_inputs=pack(x.mT + 0.1))) == ["stem.input"]
    with pytest.raises(TypeError, match="tuple or a mapping"):
        ts.compare_models(reference, turned, x, port_inputs=x)


def test_an_argument_may_be_a_parameter_or_have_no_copy(x):
    class Locked(nn.Linear):
        def forward(self, x, lock):
            with lock:
                return super().forward(x)

    reference = Locked(32, 32)
    assert ts.compare_models(reference, copy.deepcopy(reference).half(), nn.Parameter(x), threading.Lock())


def test_a_closure_over_the_reference_spoils_no_replay(x):
    def made():
        torch.manual_seed(1)
        model = nn.Sequential(nn.Linear(32, 32))
        model.forward = lambda x: model[0](x).tanh()
        return model

    with pytest.warns(UserWarning, match="calls the modules of the original"):
        assert faults(ts.compare_models(made(), made().bfloat16(), x)) == []


class Cache:
    def __init__(self):
        self.layers = [{"keys": torch.zeros(1)}]


class Restless(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.table = nn.BatchNorm1d(20), nn.Embedding(3, 32, max_norm=1)
        self.calls, self.seen, self.own = 0, [], Cache()

    def forward(self, x, cache):
        self.calls += 1
        self.seen.append((random.random(), np.random.rand()))
        self.latest = torch.rand(1)
        self.own.layers[0]["keys"] += 1
        cache.layers.append(x)
        return self.norm(x.mul_(2)) + self.table(torch.tensor(1)) * self.calls * len(cache.layers)


@pytest.mark.filterwarnings("ignore:.*random numbers")
def test_nothing_is_left_changed(x):
    reference, cache = Restless(), Cache()
    port = copy.deepcopy(reference).half()

    def state():
        tensors = [reference.state_dict(), port.state_dict(), x, torch.get_rng_state(), np.random.get_state()[1:3]]
        return [*tensors, random.getstate()[1], [(m.calls, m.own.layers, len(m.seen)) for m in (reference, port)]]

    before = copy.deepcopy(state())
    assert faults(ts.compare_models(reference, port, x, cache)) == []
    torch.testing.assert_close(state(), before, rtol=0, atol=0)
    assert len(cache.layers) == 1 and not hasattr(port, "latest") and reference.training


def test_the_folder_lives_as_long_as_the_result(reference, port, x, monkeypatch):
    (scratch := Path("scratch").absolute()).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    scale(port.head)
    result = ts.compare_models(reference, port, x)
    gc.collect()
    result.save("result.h5")
    assert "<img" in result._repr_html_() and list(scratch.glob("tensorscope-*"))
    del result
    assert not list(scratch.glob("tensorscope-*"))
    with pytest.raises(RuntimeError) as _held:
        ts.compare_models(reference, port, x[..., :5])
    assert not list(scratch.glob("tensorscope-*"))
