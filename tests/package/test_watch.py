"""What `watch` records, and what it does and does not call a finding."""

import base64
import json
import math
import warnings
from collections import OrderedDict
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pytest
import tensorscope as ts
import torch
from torch import nn
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("ignore:tensorscope.watch")


class Code(nn.Module):
    """A module whose forward pass is `function(self, ...)`."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, *args, **kwargs):
        return self.function(self, *args, **kwargs)


def layers(**parts):
    return nn.Sequential(OrderedDict(parts))


def around(function, **parts):
    """The code under test, as the module `middle`."""
    return layers(first=nn.Linear(6, 6), middle=Code(function, **parts), last=nn.Linear(6, 2))


def exponential():
    """Overflows f32 on a batch that is a thousand times the usual."""
    return around(lambda self, x: self.drop(x).exp().clamp(min=0.1), drop=nn.Dropout(0.2))


def loud_at(step, factor=1000.0):
    return lambda now: torch.randn(8, 6) * (factor if now == step else 1)


def quiet(_step):
    return torch.randn(8, 6)


def fit(model, batch=quiet, steps=5, optimizer=None, scaler=None, loss=torch.mean, autocast=None, **options):
    optimizer = optimizer or torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer=optimizer, scaler=scaler, **options):
        for step in range(steps):
            with torch.autocast("cpu", autocast, enabled=autocast is not None):
                value = loss(model(batch(step)).float())
            if scaler:
                scaler.scale(value).backward()
                scaler.step(optimizer)
                scaler.update()
            else:
                value.backward()
                optimizer.step()
            optimizer.zero_grad()
    return Written()


class Written:
    def __init__(self, folder="w", rank=0):
        self.folder = Path(folder)
        self.lines = [json.loads(line) for line in (self.folder / f"watch-rank{rank}.jsonl").read_text().splitlines()]
        self.steps, self.columns = self.of("step"), self.of("tensor")
        self.warnings = [line["text"] for line in self.of("warning")]
        (self.finding,) = self.of("first_nonfinite") or [None]
        self.where = self.finding and tuple(self.finding[key] for key in ("step", "name", "pass", "op"))
        self.skipped = [line["step"] for line in self.steps if line["skipped"]]

    def of(self, kind):
        return [line for line in self.lines if line["type"] == kind]

    def peaks(self, step):
        values = np.frombuffer(base64.b64decode(self.steps[step]["max_abs"]), "<f4")
        return {column["name"]: float(value) for column, value in zip(self.columns, values, strict=False)}

    def kept(self):
        return {name: torch.tensor(np.asarray(x)) for name, x in ts.open(self.folder / self.finding["dump"]).items()}


EXP = ("middle", "forward", "aten.exp.default")


# Statistics and steps


def test_the_peaks_are_those_of_the_tensors_over_all_batches_of_a_step():
    model = layers(inner=nn.Linear(6, 6), act=nn.ReLU(inplace=True), head=nn.Linear(6, 2))
    optimizer, batches = torch.optim.SGD(model.parameters(), lr=0), torch.randn(3, 4000, 6)
    with ts.watch(model, "w", optimizer):
        for batch in batches:
            model(batch).square().sum().backward()
        optimizer.step()
    expected = {}
    for batch in batches:
        inner = model.inner(batch)
        act = inner.relu()
        output = model.head(act)
        named = {"inner": inner, "act": act, "head": output, "output": output} | dict(model.named_parameters())
        gradients = torch.autograd.grad(output.square().sum(), list(named.values()))
        values = {"input": batch} | {name: x for name, x in named.items() if not x.is_leaf}
        for name, x in (values | {f"{name}.grad": x for name, x in zip(named, gradients, strict=True)}).items():
            expected[name] = max(expected.get(name, 0), x.abs().max().item())
    written = Written()
    assert written.peaks(0) == pytest.approx(expected) and len(written.steps) == 1
    assert [c["name"] for c in written.columns if c["kind"] == "output"] == ["inner", "act", "head", "output"]
    assert written.lines[0] == {"type": "watch", "version": 1, "rank": 0, "every": 1}
    assert written.lines[-1] == {"type": "end"}


def test_a_module_that_does_not_run_in_a_step_has_no_peak():
    model = Code(lambda self, x: self.rare(x) if x.max() > 50 else self.usual(x))
    model.rare, model.usual = nn.Linear(6, 2), nn.Linear(6, 2)
    written = fit(model, loud_at(1))
    assert "rare" not in written.peaks(0) and written.peaks(1)["rare"] > 0
    assert (written.peaks(1)["usual"], written.peaks(2)["rare"]) == (-1, -1)


def test_a_value_of_f64_beyond_f32_is_not_written_as_infinite():
    model = around(lambda _, x: x).double()
    with ts.watch(model, "w"):
        model(quiet(0).double() * 1e100)
    assert Written().finding is None and Written().peaks(0)["output"] == np.finfo(np.float32).max


class Syncs(TorchDispatchMode):
    count = 0

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.count += torch.Tag.data_dependent_output in func.tags or torch.Tag.dynamic_output_shape in func.tags
        return func(*args, **(kwargs or {}))


@pytest.mark.parametrize("scaled", [False, True])
def test_values_reach_the_host_once_a_step(monkeypatch, scaled):
    def syncs(watched):
        model, mode = exponential(), Syncs()
        optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
        scaler = torch.amp.GradScaler("cpu", enabled=scaled)
        tolist = torch.Tensor.tolist
        with monkeypatch.context() as patch, ts.watch(model, "w", optimizer, scaler) if watched else nullcontext():
            patch.setattr(torch.Tensor, "tolist", lambda x: setattr(mode, "count", mode.count + 1) or tolist(x))
            with mode:
                for _ in range(4):
                    for _ in range(3):
                        scaler.scale(model(quiet(0)).mean()).backward()
                    scaler.step(optimizer)
                    scaler.update()
            return mode.count

    assert syncs(watched=True) == syncs(watched=False) + 4


@pytest.mark.parametrize("step", [3, 4])
def test_every_leaves_out_statistics_but_no_finding(step):
    written = fit(exponential(), loud_at(step), steps=7, every=3)
    assert [line["step"] for line in written.steps if "max_abs" in line] == [0, 3, 6] and len(written.steps) == 7
    assert written.where == (step, *EXP)


def test_every_finds_a_backward_nan_in_a_step_that_it_leaves_out():
    written = fit(root_of_squares(), loud_at(2, 0), every=4)
    assert written.where[:3] == (2, "middle", "backward")


@pytest.mark.parametrize("given", [True, False])
def test_several_optimisers_make_one_step(given):
    model = exponential()
    optimizers = [torch.optim.SGD(model.first.parameters(), lr=1e-3), torch.optim.Adam(model.last.parameters())]
    unrelated = torch.optim.SGD([nn.Parameter(torch.ones(1))])
    with ts.watch(model, "w", optimizers if given else None):
        for step in range(4):
            for _ in range(2):
                model(loud_at(2)(step)).mean().backward()
            for optimizer in [*optimizers, unrelated]:
                optimizer.step()
    assert len(Written().steps) == 4 and Written().where == (2, *EXP)


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode, nullcontext])
def test_without_an_optimiser_each_pass_is_a_step(mode):
    model = exponential().eval()
    with ts.watch(model, "w"), mode():
        for step in range(4):
            model(loud_at(2)(step))
    assert len(Written().steps) == 4 and Written().where == (2, *EXP)


def test_weights_that_are_updated_by_hand():
    model = root_of_squares()
    with ts.watch(model, "w"):
        for step in range(4):
            model(loud_at(2, 0)(step)).mean().backward()
            for parameter in model.parameters():
                parameter.data -= 1e-3 * parameter.grad
    assert len(Written().steps) == 4 and Written().where == (2, "middle", "backward", "aten.div.Tensor")


def test_passes_inside_the_closure_of_a_step():
    model = exponential()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        for step in range(4):
            optimizer.step(lambda step=step: model(loud_at(2)(step)).mean().backward())
    assert len(Written().steps) == 4 and Written().where == (2, *EXP)


@pytest.mark.parametrize("factor", [1, 1000])
def test_evaluation_between_steps(factor):
    model = exponential()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        for step in range(3):
            model.train()(quiet(step)).mean().backward()
            optimizer.step()
            with torch.no_grad():
                model.eval()(loud_at(1, factor)(step))
    assert len(Written().steps) == 3 and Written().where == (None if factor == 1 else (2, *EXP))


def test_a_step_of_very_many_passes_is_checked_in_parts():
    model = exponential()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        for part in range(100):
            model(loud_at(3)(part)).mean().backward()
        assert Written().where == (0, *EXP)
        optimizer.step()
    assert len(Written().steps) == 1


def test_parts_that_are_called_without_the_model():
    model = nn.ModuleDict({"body": exponential(), "head": nn.Linear(2, 1)})
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        for step in range(3):
            model["head"](model["body"](loud_at(1)(step))).mean().backward()
            optimizer.step()
    assert len(Written().steps) == 3 and Written().where == (1, "body.middle", "forward", "aten.exp.default")


def test_a_gradient_that_one_part_hands_to_another_is_not_blamed_on_the_loss():
    model = nn.ModuleDict({"body": nn.Linear(6, 6, bias=False), "head": Code(lambda _, x: x.square().sqrt())})
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        model["head"](model["body"](torch.zeros(8, 6))).mean().backward()
        optimizer.step()
    assert Written().where == (0, "head", "backward", "aten.div.Tensor")


def test_a_parameter_that_is_thawed_or_made_in_mid_run():
    model = layers(frozen=nn.Linear(6, 6).requires_grad_(False), lazy=nn.LazyLinear(2))
    written = fit(model, lambda step: model.frozen.requires_grad_(step > 1) and quiet(step))
    assert "frozen.weight.grad" not in written.peaks(1) and written.warnings == []
    assert written.peaks(2)["frozen.weight.grad"] > 0 and written.peaks(2)["lazy.weight.grad"] > 0


def test_sparse_gradients_and_empty_and_integer_outputs():
    model = layers(table=nn.Embedding(9, 4, sparse=True), odd=Code(lambda _, x: (x, x[:0], x.argmax())))
    written = fit(layers(inner=model, pick=Code(lambda _, x: x[0])), lambda _: torch.arange(4))
    assert written.peaks(0)["inner.table.weight.grad"] == 1 / 16 and written.warnings == []


# The scaler


@pytest.mark.parametrize("given", [True, False])
@pytest.mark.parametrize("fused", [True, False])
@pytest.mark.parametrize("clipped", [True, False])
def test_steps_that_the_scaler_skips_are_no_finding(given, fused, clipped):
    model, scaler = around(lambda _, x: x), torch.amp.GradScaler("cpu", init_scale=2.0**22)
    optimizer, scales = torch.optim.AdamW(model.parameters(), fused=fused), []
    with ts.watch(model, "w", optimizer, scaler) if given else ts.watch(model, "w"):
        for step in range(12):
            scales.append(scaler.get_scale())
            for _ in range(2):
                with torch.autocast("cpu", torch.float16):
                    scaler.scale(model(quiet(step)).float().mean()).backward()
            if clipped:
                scaler.unscale_(optimizer)
                nn.utils.clip_grad_norm_(model.parameters(), 1)
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
    written, scales_after = Written(), [*scales[1:], scaler.get_scale()]
    assert [line["scale"] for line in written.steps] == scales and written.finding is None
    assert written.skipped == [step for step in range(12) if scales_after[step] < scales[step]]
    assert 2 < len(written.skipped) < 12


def test_a_disabled_scaler_excuses_nothing():
    written = fit(root_of_squares(), loud_at(2, 0), scaler=torch.amp.GradScaler("cpu", enabled=False))
    assert written.where[:3] == (2, "middle", "backward") and written.steps[2]["scale"] is None


def test_the_step_in_which_the_scale_falls_below_one():
    scaler = torch.amp.GradScaler("cpu", init_scale=4.0)
    written = fit(root_of_squares(), lambda step: quiet(step) * (step < 1), scaler=scaler, steps=4)
    assert scaler.get_scale() == 0.5 and written.where[:3] == (3, "middle", "backward")
    assert "since step 1" in written.finding["text"]


def test_a_scale_that_collapses_for_a_cause_outside_the_model():
    model, outside = around(lambda _, x: x), nn.Parameter(torch.zeros(1))
    optimizer, scaler = torch.optim.SGD([*model.parameters(), outside]), torch.amp.GradScaler("cpu", init_scale=2.0)
    written = fit(model, optimizer=optimizer, scaler=scaler, loss=lambda y: y.mean() + outside.sqrt())
    assert written.where == (1, "loss", "backward", None) and "falls below 1" in written.finding["text"]


# Who is to blame


def root_of_squares():
    model = around(lambda _, x: x.square().sqrt())
    model.first.bias = None
    return model


def test_the_kept_inputs_give_the_kept_output_even_where_the_module_overwrote_them():
    written = fit(around(lambda _, x: x.mul_(2).exp_()), loud_at(2))
    kept = written.kept()
    assert written.where == (2, "middle", "forward", "aten.exp_.default") and kept["middle.input"].isfinite().all()
    assert torch.equal((kept["middle.input"] * 2).exp(), kept["middle"])
    assert torch.equal(kept["middle.operator.input"], kept["middle.input"] * 2)


def test_a_batch_that_the_loop_overwrites():
    model, batch = exponential(), torch.empty(8, 6)
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        for part in range(3):
            model(batch.copy_(loud_at(1)(part))).mean().backward()
        optimizer.step()
    assert Written().where == (0, *EXP)


def test_a_nan_that_the_module_drops_is_not_the_one_that_is_blamed():
    written = fit(around(lambda _, x: torch.where(x > 0, x.detach().log(), 0) + x.exp()), loud_at(2))
    assert written.where == (2, *EXP)


@pytest.mark.parametrize(
    "function",
    [lambda self, x: self.after(self.before(x).exp()), lambda self, x: self.after(x) + self.before(x).exp()],
    ids=["passed to a child", "returned"],
)
def test_code_between_the_children_belongs_to_the_parent(function):
    written = fit(around(function, before=nn.Linear(6, 6), after=nn.Linear(6, 6)), loud_at(2))
    assert written.where == (2, *EXP)
    assert {"middle.input", "middle.before.weight", "middle"} <= set(written.kept())


def test_the_models_own_code_is_named_as_its_output():
    assert fit(Code(lambda self, x: self.fc(x).exp(), fc=nn.Linear(6, 6)), loud_at(2)).where[:2] == (2, "output")


def test_a_module_that_is_called_twice():
    written = fit(around(lambda self, x: self.twice(self.twice(x)), twice=Code(lambda _, x: x.exp())), loud_at(2, 10))
    assert written.where[:2] == (2, "middle.twice") and written.kept()["middle.twice.input"].min() > 0


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_a_bad_batch(value):
    written = fit(exponential(), lambda step: quiet(step).index_fill(1, torch.tensor(0), value if step == 2 else 0))
    assert written.where == (2, "input", "forward", None) and not written.kept()["input"].isfinite().all()


@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
@pytest.mark.parametrize("name", ["first.bias", "last.weight"])
def test_a_bad_weight(name, value):
    model = around(lambda _, x: x)
    model.get_parameter(name).data.view(-1)[1] = value
    written = fit(model, autocast=torch.bfloat16)
    assert written.where == (0, name, "forward", None) and not written.kept()[name].isfinite().all()


@pytest.mark.parametrize(("steps", "found_in"), [(3, 1), (1, 0)], ids=["next pass", "last step"])
def test_adam_in_pure_f16_spoils_a_weight(steps, found_in):
    model = layers(table=nn.Embedding(9, 4), head=nn.Linear(4, 2).requires_grad_(False)).half()
    written = fit(model, lambda step: torch.tensor([step]), steps, torch.optim.Adam(model.table.parameters()))
    assert written.where[:2] == (found_in, "table.weight") and "eps of 1e-08" in written.finding["text"]


@pytest.mark.parametrize("scaled", [False, True])
def test_a_nan_made_in_the_loss(scaled):
    scaler = torch.amp.GradScaler("cpu") if scaled else None
    written = fit(around(lambda _, x: x), loud_at(2), loss=lambda y: y.exp().mean(), scaler=scaler)
    assert written.where == (2, "loss", "forward" if scaled else "backward", None)


def test_a_backward_nan_under_a_loss_that_the_model_returns():
    def forward(self, x):
        logits = self.body(x)
        return {"logits": logits, "loss": logits.square().sum().sqrt()}

    model = Code(forward, body=nn.Linear(6, 6, bias=False))
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, "w", optimizer):
        model(torch.zeros(8, 6))["loss"].backward()
        optimizer.step()
    assert Written().where == (0, "output", "backward", "aten.div.Tensor")


def test_a_backward_nan_keeps_the_gradients_and_names_its_hidden_cause():
    written = fit(around(lambda _, x: torch.where(x > 0, x.sqrt(), 0)))
    assert written.where[:3] == (0, "middle", "backward") and "aten.sqrt.default" in written.finding["text"]
    kept = written.kept()
    assert kept["middle.grad"].isfinite().all() and torch.equal(kept["first.grad"].isnan(), kept["middle.input"] < 0)


def test_a_parameters_gradient_that_overflows():
    model = layers(only=nn.Linear(6, 1)).half()
    written = fit(model, lambda _: torch.full((400, 6), 200.0).half(), loss=torch.sum)
    assert written.where == (0, "only", "backward", "aten.mm.default") and "only.weight.grad" in written.kept()


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("backward", [False, True])
def test_activation_checkpointing(reentrant, backward):
    inner = layers(drop=nn.Dropout(0.01), bad=Code(lambda _, x: (x * x + (x != 0)).sqrt() if backward else x.exp()))
    model = around(lambda self, x: checkpoint(self.inner, x, use_reentrant=reentrant), inner=inner)
    model.first.bias, inner.drop.p = None, 0 if backward else 0.3
    written = fit(model, loud_at(2, 0 if backward else 1000))
    assert written.where[:3] == (2, "middle.inner.bad", "backward" if backward else "forward") and written.where[3]
    assert written.peaks(0)["middle.inner.bad.grad"] > 0 and written.warnings == []


# Masks

CAUSAL = torch.ones(8, 6, dtype=torch.bool).triu(1)
MASKINGS = {
    "filled": lambda x: x.masked_fill(CAUSAL, -math.inf),
    "added": lambda x: x + torch.full((8, 6), -math.inf).triu(1),
    "constant": lambda x: torch.where(CAUSAL, torch.tensor(-math.inf), x),
    "logarithm": lambda x: x + (~CAUSAL).float().log(),
    "least": lambda x: x.masked_fill(CAUSAL, torch.finfo(x.dtype).min),
    "least twice": lambda x: x + CAUSAL * torch.finfo(x.dtype).min + CAUSAL * torch.finfo(x.dtype).min,
    "least in f16": lambda x: (x.half() - 40 + (CAUSAL * -65504.0).half()).float() + 40,
    "narrowed": lambda x: x.masked_fill(CAUSAL, -1e9).half().float(),
}


@pytest.mark.parametrize("masking", MASKINGS)
def test_a_mask_is_no_finding_and_hides_no_peak(masking):
    mask = Code(lambda _, x: MASKINGS[masking](x))
    written = fit(around(lambda self, x: self.mask(x).softmax(-1), mask=mask))
    assert (written.finding, written.warnings) == (None, [])
    assert all(0 < written.peaks(step)["middle.mask"] <= written.peaks(step)["first"] + 0.1 for step in range(5))


@pytest.mark.parametrize("empty_row", [False, True])
def test_a_mask_that_comes_with_the_batch(empty_row):
    model = Code(lambda self, x, mask: self.attend(self.fc(x), mask=mask), fc=nn.Linear(6, 6))
    model.attend = Code(lambda _, x, mask: (x + mask).softmax(-1))
    with ts.watch(model, "w"):
        for step in range(3):
            model(quiet(step), mask=torch.full((8, 6), -math.inf).triu(0 if empty_row and step == 2 else 1))
    written = Written()
    assert written.where == ((2, "attend", "forward", "aten._softmax.default") if empty_row else None)
    assert written.peaks(0)["input.mask"] == 0
    assert not empty_row or "everything is masked" in written.finding["text"]


@pytest.mark.parametrize(
    ("function", "op"),
    [
        (lambda _, x: (-x.abs() * 100).half().float(), "aten._to_copy.default"),
        (lambda _, x: x.softmax(-1).log(), "aten.log.default"),
    ],
)
def test_a_true_minus_infinity_is_a_finding(function, op):
    model = layers(first=nn.Linear(6, 6), middle=Code(function), hide=nn.Sigmoid())
    assert fit(model, loud_at(2, 3000)).where == (2, "middle", "forward", op)


def test_an_overflow_beside_a_mask():
    mask = Code(lambda _, x: MASKINGS["filled"](x.exp()))
    written = fit(around(lambda self, x: self.mask(x).softmax(-1), mask=mask), loud_at(2))
    assert written.where == (2, "middle.mask", "forward", "aten.exp.default")


# A run that truly diverges


class Tiny(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.head = nn.Embedding(16, 32), nn.Linear(32, 16)
        self.blocks = nn.Sequential(*(nn.TransformerEncoderLayer(32, 2, 64, norm_first=True) for _ in range(2)))

    def forward(self, tokens):
        return self.head(self.blocks(self.embed(tokens)))


class EveryOperator(TorchDispatchMode):
    """Notes the step, the module and the operator of the first forward result that is not finite."""

    def __init__(self, model):
        super().__init__()
        self.stack, self.step, self.first = [], 0, None
        for name, module in model.named_modules():
            module.register_forward_pre_hook(lambda *_, name=name: self.stack.append(name))
            module.register_forward_hook(lambda *_: self.stack.__delitem__(-1))

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        value = result[0] if isinstance(result, tuple) else result
        if self.stack and not self.first and "empty" not in str(func) and not value.isfinite().all():
            self.first = self.step, self.stack[-1], "forward", str(func)
        return result


def test_f16_training_with_too_high_a_learning_rate_is_caught_where_a_check_of_every_operator_is():
    def train(watched):
        torch.manual_seed(3)
        model, scaler = Tiny(), torch.amp.GradScaler("cpu", init_scale=64.0)
        optimizer = torch.optim.AdamW(model.parameters())
        observer = ts.watch(model, "w", optimizer, scaler) if watched else EveryOperator(model)
        with observer:
            for step in range(25):
                observer.step, optimizer.param_groups[0]["lr"] = step, 0.03 * 1.4**step
                tokens = torch.randint(16, (8, 4))
                with torch.autocast("cpu", torch.float16):
                    loss = functional.cross_entropy(model(tokens).flatten(0, 1), tokens.roll(1, 0).flatten())
                scaler.scale(loss).backward()
                scaler.step(optimizer)
                scaler.update()
                optimizer.zero_grad()
        return observer

    train(watched=True)
    assert Written().where == train(watched=False).first and Written().where[0] > 3


# No trace


@contextmanager
def caught():
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        yield heard


@pytest.mark.parametrize("backward", [False, True])
def test_looking_into_a_finding_leaves_no_trace(backward):
    def outcome(watched):
        def forward(self, x):
            self.calls += 1
            self.history.append(self.calls)
            self.total += 1
            self.large[0] += 1
            noise = torch.rand(6, generator=self.generator) * np.random.rand() + self.calls / 100
            return (x * noise).square().sqrt() if backward else (x * noise).exp()

        torch.manual_seed(1)
        np.random.seed(1)
        model = around(forward, calls=0, history=[], total=torch.zeros(1), generator=torch.Generator().manual_seed(1))
        model.middle.register_buffer("large", torch.zeros(100_000))
        model.first = layers(norm=nn.BatchNorm1d(6), fc=nn.Linear(6, 6, bias=False))
        model.first.norm.requires_grad_(False)
        model.first.forward = lambda x: model.first.fc(x * functional.dropout(model.first.norm(x), 0.5).sigmoid())
        seen = []
        model.first.fc.register_forward_hook(lambda *_: seen.append("forward"))
        model.last.register_full_backward_hook(lambda *_: seen.append("backward"))
        model.last.weight.register_hook(lambda _: seen.append("weight"))
        optimizer, scaler = torch.optim.Adam(model.parameters()), torch.amp.GradScaler("cpu", init_scale=1.0)
        with ts.watch(model, "w", optimizer, scaler) if watched else nullcontext():
            for step in range(4):
                optimizer.zero_grad()
                for part in range(2):
                    with torch.autocast("cpu", torch.bfloat16):
                        loss = model(loud_at((2, 0), 0 if backward else 1e4)((step, part))).mean()
                    scaler.scale(loss).backward()
                scaler.step(optimizer)
                scaler.update()
        gradients = [parameter.grad for parameter in model.parameters()]
        tensors = model.state_dict(), gradients, model.middle.total, model.middle.generator.get_state()
        return (*tensors, torch.get_rng_state()), (seen, model.middle.history, model.middle.calls, np.random.rand())

    (tensors, counts), (plain_tensors, plain_counts) = outcome(watched=True), outcome(watched=False)
    torch.testing.assert_close(tensors, plain_tensors, rtol=0, atol=0)
    assert counts == plain_counts
    assert Written().where[:3] == (2, "middle", "backward" if backward else "forward") and Written().where[3]


def test_a_hook_that_changes_the_output_is_part_of_its_module():
    model = around(lambda _, x: x)
    written = fit(
        model, lambda step: (step or model.middle.register_forward_hook(lambda *io: io[2].exp())) and loud_at(2)(step)
    )
    assert written.where == (2, *EXP)


def test_a_pass_that_cannot_be_repeated_still_has_its_step_and_module():
    factors = iter([1, 1, math.inf, 1, 1, 1, 1])
    written = fit(around(lambda _, x: x * next(factors)))
    assert written.where == (2, "middle", "forward", None) and list(written.kept()) == ["input"]
    assert "other values" in written.finding["text"] and len(written.warnings) == 1


def test_a_failure_while_looking_into_it_does_not_end_the_run():
    once = iter([math.nan])
    model = around(lambda _, x: x * next(once))
    with ts.watch(model, "w"), torch.no_grad():
        model(quiet(0))
    assert Written().where == (0, "middle", "forward", None) and "StopIteration" in Written().warnings[0]


def test_the_user_is_warned_once_and_at_once_at_a_line_of_their_own():
    counts = []
    with caught() as heard:
        fit(exponential(), lambda step: counts.append(len(heard)) or loud_at(2)(step))
    assert counts == [0, 0, 0, 1, 1] and len(heard) == 1
    assert Written().finding["text"] in str(heard[0].message) and heard[0].filename == __file__


def test_a_warning_that_is_raised_leaves_a_whole_file():
    model = exponential()
    with warnings.catch_warnings(), pytest.raises(RuntimeWarning, match="Step 0"), ts.watch(model, "w"):
        warnings.simplefilter("error")
        model(loud_at(0)(0))
    assert Written().where == (0, *EXP) and len(Written().steps) == 1 and Written().of("end")


def test_a_loop_that_raises_on_a_nan_loss():
    def checked(output):
        if not output.isfinite().all():
            raise FloatingPointError
        return output.mean()

    with pytest.raises(FloatingPointError):
        fit(exponential(), loud_at(2), loss=checked)
    assert Written().where == (2, *EXP) and [line.get("unfinished") for line in Written().steps] == [None, None, True]


def test_a_model_that_raises_on_its_own_nan():
    model = Code(lambda self, x: torch.distributions.Categorical(logits=self.body(x)).logits, body=exponential())
    with pytest.raises(ValueError, match="logits"):
        fit(model, loud_at(2))
    assert Written().where == (2, "body.middle", "forward", "aten.exp.default")
