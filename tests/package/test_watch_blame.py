"""What `watch` must not blame, and what it must not miss, in loops and models that are not the usual ones."""

import json
import math
import random

import numpy as np
import pytest
import tensorscope as ts
import torch
from test_watch import CAUSAL, EXP, Code, Written, around, exponential, fit, layers, loud_at, quiet, root_of_squares
from torch import nn
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.filterwarnings("ignore:tensorscope.watch")


@pytest.mark.parametrize("is_made_late", [False, True])
def test_an_evaluation_before_the_first_step_belongs_to_it(command, is_made_late):
    model = exponential()
    optimizer = None if is_made_late else torch.optim.SGD(model.parameters())
    with ts.watch(model, "w"):
        with torch.no_grad():
            for batch in range(7):
                model(quiet(batch).fill_(9 if batch == 3 else 1))
        optimizer = optimizer or torch.optim.SGD(model.parameters())
        for step in range(4):
            model(loud_at(2)(step)).mean().backward()
            optimizer.step()
    assert Written().where == (2, *EXP) and Written().peaks(0)["input"] == 9
    assert json.loads(command("watch", "w", "--json").stdout)["steps"] == 4


GENERATORS = {
    "NumPy": (np.random.default_rng, lambda own: own.random()),
    "RandomState": (np.random.RandomState, lambda own: own.rand()),
    "Python": (random.Random, lambda own: own.random()),
    "PyTorch": (lambda seed: torch.Generator().manual_seed(seed), lambda own: torch.rand(1, generator=own).item()),
}


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("is_argument", [False, True])
def test_a_generator_of_the_models_own_repeats_its_draws_and_goes_on_unchanged(kind, is_argument):
    make, draw = GENERATORS[kind]
    unwatched, own = make(0), make(0)
    third = [draw(unwatched) for _ in range(3)][-1]
    model = Code(
        lambda self, x, given: (x * draw(given or self.sources[0])).exp(), sources=[None if is_argument else own]
    )
    with ts.watch(model, "w"), torch.no_grad():
        for value in (1, 1, 1e6):
            model(torch.tensor([value, 1.0]), own if is_argument else None)
    assert Written().kept()["output.operator.input"][1] == pytest.approx(third) and draw(own) == draw(unwatched)


def test_a_nan_that_no_scale_cures_has_one_warning(command):
    scaler = torch.amp.GradScaler("cpu", init_scale=1024.0)
    written = fit(root_of_squares(), lambda step: quiet(step) * (step % 3 != 2), steps=9, scaler=scaler)
    assert written.skipped == [2, 5, 8] and written.finding is None and len(written.warnings) == 1
    assert all(word in written.warnings[0] for word in ("step 2", "middle", "aten.div.Tensor"))
    printed = command("watch", "w")
    assert printed.returncode == 0 and "step 2, middle, backward pass" in printed.stdout


def test_routine_skips_are_silent_and_few_are_run_again():
    calls = []
    model = around(lambda _, x: calls.append(1) or x)
    scaler = torch.amp.GradScaler("cpu", init_scale=2.0**15, growth_interval=1)
    written = fit(model, steps=40, scaler=scaler, autocast=torch.float16, loss=lambda y: y.mean() * 4)
    assert len(written.skipped) > 12 and written.warnings == [] and 40 < len(calls) <= 46


def with_gaps(step):
    return loud_at(3)(step).masked_fill(CAUSAL, math.nan)


@pytest.mark.parametrize("steps", [3, 5])
def test_missing_values_that_the_model_masks_leave_room_for_a_finding(command, steps):
    model = layers(scale=Code(lambda _, x: x * 2), fill=Code(lambda _, x: x.nan_to_num()), body=exponential())
    written = fit(model, with_gaps, steps)
    assert written.where == (None if steps == 3 else (3, "body.middle", "forward", "aten.exp.default"))
    assert all(written.peaks(step)["scale"] == 2 * written.peaks(step)["input"] > 0 for step in range(3))
    assert command("watch", "w").returncode == (steps == 5) and written.warnings == []


def test_missing_values_that_spread_later():
    model = layers(fill=Code(lambda self, x: x.nan_to_num() if self.training else x), fc=nn.Linear(6, 2))
    assert fit(model, lambda step: model.train(step < 2) and with_gaps(0)).where == (2, "input", "forward", None)


def test_missing_values_that_spread_only_to_a_gradient():
    written = fit(layers(fc=nn.Linear(6, 2), fill=Code(lambda _, x: x.nan_to_num())), with_gaps)
    assert written.where == (0, "input", "forward", None) and "fc.weight.grad" in written.finding["text"]


def test_a_nan_in_the_batch_of_a_model_that_returns_only_integers():
    model = Code(lambda _, x: x.argmax())
    with ts.watch(model, "w"):
        model(with_gaps(0))
    assert Written().where == (0, "input", "forward", None)


@pytest.mark.parametrize("factor", [1, 1e20])
def test_a_buffer_that_turns_infinite_and_spoils_no_output(factor):
    model = around(lambda self, x: self.norm(x), norm=nn.BatchNorm1d(6))
    model.register_buffer("mask", torch.zeros(8, 6).masked_fill(CAUSAL, -math.inf))
    model.register_buffer("least_so_far", torch.tensor(math.inf))
    written = fit(model, loud_at(2, factor))
    assert written.where == (None if factor == 1 else (2, "middle.norm.running_var", "forward", None))
    assert factor == 1 or written.kept()["middle.norm.running_var"].isinf().any()


def test_forward_called_directly():
    model, methods = Code(lambda self, x: self.fc(x).exp(), fc=nn.Linear(6, 6)), dict(vars(Code))
    optimizer = torch.optim.SGD(model.parameters())
    with ts.watch(model, "w"):
        for step in range(4):
            model.forward(loud_at(2)(step)).mean().backward()
            optimizer.step()
    assert Written().where == (2, "output", "forward", "aten.exp.default") and dict(vars(Code)) == methods


@pytest.mark.parametrize("name", ["last.bias", "unused"])
def test_a_penalty_on_a_parameter(name):
    model = around(lambda _, x: x)
    model.unused = nn.Parameter(torch.ones(1))
    weight = nn.init.zeros_(model.get_parameter(name))
    written = fit(model, loss=lambda y: y.mean() + weight.square().sum().sqrt())
    assert written.where == (0, f"{name}.grad", "backward", None) and written.warnings == []
    assert written.kept()[f"{name}.grad"].isnan().all() and "term of the loss" in written.finding["text"]


def test_a_penalty_on_a_hidden_state():
    hidden = {}
    model = around(lambda _, x: hidden.update(x=x) or x)
    assert fit(model, loss=lambda y: y.mean() + (hidden["x"] * 0).sqrt().sum()).where == (0, "loss", "backward", None)


def test_a_reentrant_checkpoint_that_ends_the_model():
    model = Code(lambda self, x: checkpoint(self.root, self.fc(x), use_reentrant=True), fc=nn.Linear(6, 6, bias=False))
    model.root = Code(lambda _, x: x.square().sqrt())
    written = fit(model, loud_at(2, 0))
    assert written.where == (2, "root", "backward", "aten.div.Tensor") and "root.input" in written.kept()


@pytest.mark.parametrize("scaled", [False, True])
def test_a_nan_of_the_loss_keeps_the_models_outputs(scaled):
    outputs, scaler = [], torch.amp.GradScaler("cpu") if scaled else None
    written = fit(around(lambda _, x: x), loud_at(2), loss=lambda y: outputs.append(y) or y.exp().mean(), scaler=scaler)
    assert written.where[:2] == (2, "loss") and torch.equal(written.kept()["output"], outputs[2])


def test_the_mean_of_nothing_is_called_so():
    assert "from an empty tensor" in fit(around(lambda _, x: x + x[:0].mean())).finding["text"]
