"""Parameters that are DTensors, as under FSDP2 and tensor parallelism."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from .lazy import is_instance, torch

_FULLY_SHARDED = (
    ("torch.distributed.fsdp", "FSDPModule"),
    ("torch.distributed._composable.fsdp", "FSDPModule"),  # before PyTorch 2.6
    ("torch.distributed.fsdp", "FullyShardedDataParallel"),
)


def is_fully_sharded(model: torch.nn.Module) -> bool:
    return any(is_instance(module, *kind) for module in model.modules() for kind in _FULLY_SHARDED)


def hook_gradient(parameter: torch.Tensor, hook: Callable[[Any], None], under_fsdp: bool) -> Any:
    """Under FSDP2, autograd sees only a parameter's gathered copy, and FSDP2 sets `.grad` once it is reduced."""
    if under_fsdp and hasattr(parameter, "placements"):
        return parameter.register_post_accumulate_grad_hook(lambda sharded: hook(sharded.grad))
    return parameter.register_hook(hook)


def layout_of(tensor: Any) -> tuple[str | None, dict[str, int]]:
    """The dims string and the parallel info by which the ranks' shards of a DTensor are joined."""
    if not hasattr(tensor, "placements") or tensor.ndim == 0 or tensor.device_mesh.size() == 1:
        return None, {}
    mesh = tensor.device_mesh
    parallel: dict[str, int] = {}
    modifiers: list[list[str]] = [[] for _ in range(tensor.ndim)]
    # FSDP2 shards what tensor parallelism has sharded already, though its axis comes first in the mesh.
    for index, placement in sorted(enumerate(tensor.placements), key=lambda item: hasattr(item[1], "split_factor")):
        name = mesh.mesh_dim_names[index] if mesh.mesh_dim_names else f"mesh{index}"
        axis = re.sub(r"^dp$", "dp_shard", re.sub(r"\W|^\d", "_", name, flags=re.ASCII))  # `dp` ranks are never joined
        parallel |= {f"{axis}_rank": mesh.get_local_rank(index), f"{axis}_size": mesh.size(index)}
        if placement.is_partial():
            modifiers[0].append(f"{axis}:partial")
        elif hasattr(placement, "dim"):
            modifiers[placement.dim].append(axis)
    return " ".join(f"d{dim}[{','.join(own)}]" if own else f"d{dim}" for dim, own in enumerate(modifiers)), parallel
