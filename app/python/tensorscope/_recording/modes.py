"""Changes what PyTorch's functions do for a while: to copy a batch in another type, and to round as a port may."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any

from .lazy import torch
from .naming import tensors_in


def _replacing(functions: Mapping[Any, Callable[..., Any]]) -> Any:
    class Mode(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            return functions.get(func, func)(*args, **(kwargs or {}))

    return Mode()


def cast_arguments(
    args: Any, keywords: Mapping[str, Any], dtype: torch.dtype | None, device: torch.device | None = None
) -> tuple[list[Any], dict[str, Any]]:
    """Deep copies whose floating-point tensors have this type, in a cache of keys and values too."""

    def copied(tensor: torch.Tensor, _memo: Any) -> torch.Tensor:
        values = tensor.detach().to(device, dtype if tensor.is_floating_point() else None, copy=True)
        if values.element_size() < tensor.element_size() and values.layout == torch.strided and not values.is_nested:
            # A mask of the lowest number stays one. As -inf, a row that is all masked would turn NaN.
            values.masked_fill_((tensor == torch.finfo(tensor.dtype).min).to(device), torch.finfo(values.dtype).min)
        return values.requires_grad_(tensor.requires_grad)

    def copy_of(value: Any) -> Any:
        try:
            return copy.deepcopy(value, memo)
        except TypeError:  # such as a lock or an open file
            return value

    # The mode is not asked about a Parameter, which copies itself.
    memo = {id(tensor): copied(tensor, None) for _, tensor in tensors_in((args, keywords))}
    with _replacing({torch.Tensor.__deepcopy__: copied}):
        return [copy_of(value) for value in args], {key: copy_of(value) for key, value in keywords.items()}


def _linear_in_halves(input: Any, weight: Any, bias: Any = None) -> Any:
    """Tensor-parallel ranks and split-K kernels round partial sums, which costs more the more that these cancel."""
    total = reduce(torch.add, map(torch.nn.functional.linear, input.chunk(2, -1), weight.chunk(2, -1)))
    return total if bias is None else total + bias.to(total.dtype)


def _attention_in_steps(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    **options: Any,
) -> Any:
    """Attention that is not fused rounds its scores, which costs more the larger that these are."""
    if dropout_p:
        raise RuntimeError("its attention drops values at random, which would pass for rounding: call its eval()")
    if options.get("enable_gqa"):
        key, value = (each.repeat_interleave(query.shape[-3] // each.shape[-3], -3) for each in (key, value))
    scores = query @ key.mT * (options.get("scale") or query.shape[-1] ** -0.5)
    if is_causal:
        attn_mask = scores.new_ones(scores.shape[-2:], dtype=torch.bool).tril()
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        scores = scores.masked_fill(~attn_mask, torch.finfo(scores.dtype).min)
    elif attn_mask is not None:
        scores = scores + attn_mask
    return _softmax_as_fused(value.dtype, scores, -1).to(value.dtype) @ value


def _softmax_as_fused(narrow: torch.dtype, input: Any, dim: int, *_: Any, dtype: Any = None, **_more: Any) -> Any:
    """A softmax's gradient sums to 0, which cancels what the keys share. In fused attention it does so only to within
    rounding, as the term that is taken away comes from the rounded output. Here that term is rounded itself.
    """
    weights = input.softmax(dim, dtype=dtype)
    if not weights.requires_grad:
        return weights
    finite = input.nan_to_num().to(weights.dtype)
    weights = weights.detach() * (finite - finite.detach() + 1)
    total = weights.sum(dim, keepdim=True).to(narrow)
    return weights - weights.detach() * (total - total.detach())


def rounding_as_a_port(narrow: torch.dtype) -> Any:
    """While it is on, products and attention round as often as a sound port may."""
    kernels: dict[Any, Callable[..., Any]] = {
        torch.nn.functional.linear: _linear_in_halves,
        torch.nn.functional.softmax: partial(_softmax_as_fused, narrow),
        getattr(torch.nn.functional, "scaled_dot_product_attention", None): _attention_in_steps,
    }
    return _replacing(kernels)
