"""PyTorch has no hooks on a GradScaler, nor any outside a compiled module. Their methods are wrapped instead.

It is the class that is changed, and only while a watch is on: the objects stay as they are, and can be pickled.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Around = Callable[..., Any]

# For each method: what the class itself had, which is None if it inherits the method, and the wrappers.
_arounds: dict[tuple[type, str], tuple[Any, list[Around]]] = {}


@contextmanager
def wrapped(owner: type, name: str, around: Around) -> Iterator[None]:
    """Each call becomes `around(method, self, *args, **kwargs)`. Watches may overlap and end in any order."""
    if (owner, name) not in _arounds:
        _arounds[owner, name] = vars(owner).get(name), []
        setattr(owner, name, _dispatcher(getattr(owner, name), _arounds[owner, name][1]))
    original, arounds = _arounds[owner, name]
    arounds.append(around)
    try:
        yield
    finally:
        arounds.remove(around)
        if not arounds:
            delattr(owner, name)
            if original:
                setattr(owner, name, original)
            del _arounds[owner, name]


def _dispatcher(original: Any, arounds: list[Around]) -> Any:
    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        call = original
        for around in arounds:
            call = functools.partial(around, call)
        return call(*args, **kwargs)

    return method
