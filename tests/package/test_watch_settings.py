"""`watch` among the things that a real run has: its folder, other processes, a compiler and libraries."""

import copy
import gc
import math
import signal
import subprocess
import sys
import weakref
from contextlib import nullcontext
from pathlib import Path

import pytest
import tensorscope as ts
import torch
from test_watch import EXP, Code, Written, around, caught, exponential, fit, layers, loud_at, quiet
from torch import nn

pytestmark = pytest.mark.filterwarnings("ignore:tensorscope.watch")

PRELUDE = f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); from test_watch import *\n"


@pytest.mark.parametrize(
    ("options", "error"),
    [({"every": 0}, ValueError), ({"optimizer": "adam"}, TypeError), ({"scaler": 1024}, TypeError)],
    ids=str,
)
def test_a_wrong_argument_is_named_before_anything_is_written(options, error):
    with pytest.raises(error, match=next(iter(options))), ts.watch(exponential(), "w", **options):
        pass
    assert not Path("w").exists()


def test_overwrite_removes_only_the_earlier_watch():
    assert fit(exponential(), loud_at(2)).finding
    Path("w/notes.txt").touch()
    with pytest.raises(FileExistsError, match="overwrite=True"):
        fit(exponential())
    assert Written().finding and fit(exponential(), overwrite=True).finding is None
    assert {path.name for path in Path("w").iterdir()} == {"notes.txt", "watch-rank0.jsonl"}


def test_a_dump_that_cannot_be_written_leaves_the_finding():
    Path("w").mkdir()
    Path("w/first_nonfinite_rank0").touch()
    written = fit(exponential(), loud_at(2))
    assert written.where == (2, *EXP) and written.finding["dump"] is None and len(written.steps) == 5
    assert "could not be written" in written.warnings[0]


def test_a_file_that_can_grow_no_more_does_not_end_the_run():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))\n"
    run = "Written.__init__ = lambda self: None; fit(exponential(), steps=40)"
    done = subprocess.run([sys.executable, "-Bc", PRELUDE + limit + run], capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("Nothing more is written") == 1


def test_a_killed_run_leaves_its_steps_and_its_finding(command):
    run = "import os; fit(exponential(), lambda step: os.kill(os.getpid(), 9) if step == 3 else loud_at(2)(step))"
    assert subprocess.run([sys.executable, "-c", PRELUDE + run], capture_output=True).returncode == -signal.SIGKILL
    written = Written()
    assert len(written.steps) == 3 and written.of("end") == [] and "middle.input" in written.kept()
    printed = command("watch", "w")
    assert printed.returncode == 1 and written.finding["text"] in printed.stdout


def test_a_model_that_is_never_called_is_not_passed_over_in_silence():
    with pytest.warns(RuntimeWarning, match="No call of the model"), ts.watch(exponential(), "w"):
        exponential()(quiet(0))
    assert Written().warnings and not Written().steps


def test_no_hook_stays_and_a_copy_is_not_watched():
    model = layers(fc=nn.Linear(6, 2))
    methods = dict(vars(torch.amp.GradScaler))
    with caught() as heard, ts.watch(model, "w"):
        torch.save((model, model(quiet(0))), "model.pt")
        for other in (copy.deepcopy(model), torch.load("model.pt", weights_only=False)[0]):
            other(quiet(0) * math.nan).sum().backward()
    assert Written().finding is None and len(Written().steps) == 1 and not heard
    assert not any(module._forward_hooks or module._forward_pre_hooks for module in model.modules())
    assert not model.fc.weight._backward_hooks and dict(vars(torch.amp.GradScaler)) == methods


def test_two_models_with_a_watch_each():
    generator, critic = exponential(), layers(fc=nn.Linear(2, 1))
    optimizers = [torch.optim.SGD(each.parameters(), lr=1e-3) for each in (generator, critic)]
    scaler = torch.amp.GradScaler("cpu")
    with ts.watch(generator, "g", optimizers[0], scaler), ts.watch(critic, "c", optimizers[1], scaler):
        for step in range(4):
            scaler.scale(critic(generator(loud_at(2)(step))).mean()).backward()
            for optimizer in optimizers:
                scaler.step(optimizer)
                optimizer.zero_grad()
            scaler.update()
    assert Written("g").where == (2, *EXP) and Written("c").where[:2] == (2, "input")
    assert len(Written("g").steps) == len(Written("c").steps) == 4


def test_a_step_lets_go_of_its_tensors_even_if_the_loop_keeps_its_losses():
    def count():
        gc.collect()
        return sum(type(each) is torch.Tensor for each in gc.get_objects()) - len(losses)

    losses, counts = [], []
    fit(
        exponential(),
        lambda step: counts.append(count()) or quiet(step),
        6,
        loss=lambda y: losses.append(y.mean()) or losses[-1],
    )
    assert counts[2] == counts[5]


def test_the_model_is_not_kept_alive():
    model = exponential()
    fit(model, loud_at(2))
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None


@pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="this PyTorch has no TorchScript")
def test_torchscript_is_named_as_not_watched():
    written = fit(around(lambda self, x: self.script(x), script=torch.jit.script(nn.Linear(6, 6))))
    assert len(written.warnings) == 1 and "middle.script is TorchScript" in written.warnings[0]
    assert written.peaks(4)["middle.script.weight.grad"] > 0


def test_tensors_under_vmap_are_named_as_not_watched():
    written = fit(around(lambda self, x: torch.vmap(self.row)(x), row=nn.Linear(6, 6)))
    assert len(written.warnings) == 1 and "middle.row" in written.warnings[0] and written.peaks(4)["middle"] > 0


@pytest.mark.parametrize("wrap", [nn.utils.parametrizations.spectral_norm, nn.utils.spectral_norm])
def test_a_weight_that_is_computed(wrap):
    model = exponential()
    model.first = wrap(model.first)
    assert fit(model, loud_at(2)).where == (2, *EXP)


def test_a_recurrent_module_keeps_its_own_weights():
    model = around(lambda self, x: (self.lstm(x)[0] * x).exp(), lstm=nn.LSTM(6, 6))
    assert fit(model, loud_at(2, 1e4)).where == (2, *EXP)
    assert all(a is b for a, b in zip(model.middle.lstm._flat_weights, model.middle.lstm.parameters(), strict=True))


@pytest.mark.parametrize("how", ["wrapper given", "model given", "in place", "part", "forward", "run before"])
def test_compiled_code_stays_compiled_and_its_nan_is_found(how):
    torch.compiler.reset()
    graphs = []
    options = {"backend": lambda graph, _: graphs.append(graph) or graph.forward, "fullgraph": True}
    model = called = exponential()
    if how == "in place":
        called = model = Code(lambda self, x: self.last(self.middle(self.first(x))), **dict(model.named_children()))
        model.compile(**options)
    elif how == "forward":
        model.forward = torch.compile(model.forward, **options)
    elif how == "part":
        model.middle = torch.compile(model.middle, **options)
    else:
        called = torch.compile(model, **options)
    if how == "run before":
        called(quiet(0))
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(called if how == "wrapper given" else model, "w", optimizer):
        for step in range(4):
            called(loud_at(2)(step)).mean().backward()
            optimizer.step()
    written = Written()
    assert written.where == (2, *EXP) and len(written.steps) == 4 and len(graphs) == 1
    assert written.peaks(1)["output"] > 0 and written.peaks(1)["first.weight.grad"] > 0
    assert len(written.warnings) == 1 and "torch.compile" in written.warnings[0]


def test_a_model_inside_a_compiled_function_is_named_as_not_followed():
    torch.compiler.reset()
    model = exponential()
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)

    @torch.compile(backend="eager")
    def train_step(batch):
        model(batch).mean().backward()
        optimizer.step()

    with ts.watch(model, "w", optimizer):
        for step in range(4):
            train_step(loud_at(2)(step))
    written = Written()
    assert len(written.steps) == 4 and written.where[0] == 2 and "compiled function" in written.warnings[0]


RANK = """
import datetime, os
from torch import distributed
from torch.distributed import device_mesh, fsdp
os.environ["GLOO_SOCKET_IFNAME"] = "lo"
rank, wait = int(sys.argv[1]), datetime.timedelta(seconds=60)
distributed.init_process_group("gloo", store=distributed.FileStore("store", 2), rank=rank, world_size=2, timeout=wait)

def talking(self, x):
    distributed.all_reduce(torch.ones(1))
    return x.exp()

def sharded():
    model, mesh = exponential(), device_mesh.init_device_mesh("cpu", (2,))
    for part in (model.first, model):
        fsdp.fully_shard(part, mesh=mesh)
    return model

ddp = nn.parallel.DistributedDataParallel
for folder, model in {"ddp": ddp(exponential()), "talking": ddp(around(talking)), "fsdp": sharded()}.items():
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    with ts.watch(model, folder, optimizer):
        for step in range(4):
            model(loud_at(2 if rank else None)(step)).mean().backward()
            optimizer.step()
            optimizer.zero_grad()
distributed.barrier()
os._exit(0)  # PyTorch keeps the threads of gloo once FSDP has run, and they may abort the interpreter as it shuts down
"""


def test_a_nan_on_one_of_two_ranks_holds_up_neither():
    ranks = [subprocess.Popen([sys.executable, "-Wignore", "-c", PRELUDE + RANK, rank]) for rank in "01"]
    assert [rank.wait() for rank in ranks] == [0, 0]
    assert Written("ddp", 1).where == (2, *EXP) and "middle.input" in Written("ddp", 1).kept()
    assert Written("ddp", 0).where[:2] == (3, "first.weight") or Written("ddp", 0).where[:2] == (3, "first.bias")
    assert "another rank" in Written("ddp", 0).finding["text"]
    for folder, reason in (("talking", "other ranks"), ("fsdp", "FSDP")):
        written = Written(folder, 1)
        assert written.where == (2, "middle", "forward", None) and reason in written.finding["text"]
        assert written.peaks(1)["first.weight.grad"] > 0
    assert "another rank" in Written("fsdp", 0).finding["text"]


def small_llama():
    transformers = pytest.importorskip("transformers")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=32, eos_token_id=None, **sizes))


@pytest.mark.parametrize("cache", ["dynamic", "static"])
def test_a_generation_goes_on_with_its_cache_as_it_was(cache):
    model = small_llama().eval()
    # It overflows from the seventh position on, which is the fourth pass.
    model.model.layers[1].self_attn.register_forward_hook(
        lambda _, args, given, y: (
            y[0] * (given["position_embeddings"][1][..., :1] * 0 + (given["position_ids"][..., None] > 5) * 1e3).exp(),
            y[1],
        ),
        with_kwargs=True,
    )

    def generate(context):
        with context:
            options = {"max_new_tokens": 6, "cache_implementation": cache, "return_dict_in_generate": True}
            result = model.generate(torch.tensor([[1, 2, 3, 4]]), **options)
        return result.sequences, [layer.keys for layer in result.past_key_values.layers]

    torch.testing.assert_close(generate(ts.watch(model, "w")), generate(nullcontext()), rtol=0, atol=0, equal_nan=True)
    assert Written().where == (3, "model.layers.1.self_attn", "forward", "aten.exp.default")
    assert len(Written().steps) == 6


@pytest.mark.parametrize("checkpointing", [False, True])
def test_the_trainer_of_transformers_needs_no_argument(checkpointing):
    transformers, _ = pytest.importorskip("transformers"), pytest.importorskip("accelerate")
    model = small_llama()
    model.model.embed_tokens.weight.data[31] = math.nan
    rows = [{"input_ids": [1, 2, token], "labels": [1, 2, token]} for token in [3] * 13 + [31] + [3] * 6]
    options = {"per_device_train_batch_size": 2, "gradient_accumulation_steps": 2, "num_train_epochs": 1}
    options |= {"gradient_checkpointing": checkpointing, "use_cpu": True, "report_to": [], "save_strategy": "no"}
    trainer = transformers.Trainer(model, transformers.TrainingArguments("out", **options), train_dataset=rows)
    trainer._get_train_sampler = lambda *_: torch.utils.data.SequentialSampler(rows)
    with ts.watch(model, "w"):
        trainer.train()
    assert len(Written().steps) == trainer.state.global_step == 5 and Written().warnings == []
    assert Written().where == (3, "model.embed_tokens.weight", "forward", None)


def test_an_optimiser_that_accelerate_has_wrapped():
    accelerator = pytest.importorskip("accelerate").Accelerator(cpu=True, gradient_accumulation_steps=2)
    model = exponential()
    model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters(), lr=1e-3))
    with ts.watch(model, "w", optimizer, accelerator.scaler):
        for part in range(8):
            with accelerator.accumulate(model):
                accelerator.backward(model(loud_at(4)(part)).mean())
                optimizer.step()
                optimizer.zero_grad()
    assert len(Written().steps) == 4 and Written().where == (2, *EXP)
