"""Turns keywords into the words of a command line, so that the command's own parser checks and applies them."""

import difflib
import inspect
import numbers
import os
import re
import textwrap
from collections.abc import Callable, Container, Iterator, Mapping
from typing import Any, TypeVar

import numpy as np

from . import _core

Function = TypeVar("Function", bound=Callable[..., Any])


class Keywords:
    """The flags of a command whose names pass `is_offered`."""

    def __init__(self, command: str, is_offered: Callable[[str], bool]) -> None:
        self._rows = [row for row in _core.keywords(command) if is_offered(row[0][0])]
        self._by_keyword = {name.replace("-", "_"): row for row in self._rows for name in row[0]}

    def words(self, function: str, options: Mapping[str, Any], without: Container[str] = ()) -> list[bytes]:
        """A keyword that is None counts as absent."""
        words: list[str] = []
        for keyword, value in options.items():
            if keyword not in self._by_keyword:
                guesses = difflib.get_close_matches(keyword, self._by_keyword, 1, cutoff=0.75)
                remedy = f"; did you mean {guesses[0]!r}?" if guesses else ""
                raise TypeError(f"{function}() got an unexpected keyword argument {keyword!r}{remedy}")
            names, _, word_count, is_list = self._by_keyword[keyword]
            if value is not None and names[0] not in without:
                words += _spelt(f"--{names[0]}", word_count, is_list, keyword, value)
        return [os.fsencode(word) for word in words]

    def describe(self, function: Function) -> Function:
        """Lists the keywords in the function's help, and in its signature, from which a notebook completes them."""
        helps = {names[0].replace("-", "_"): text for names, text, _, _ in self._rows}
        lines = [textwrap.fill(f"{name}: {text}", 110, subsequent_indent="    ") for name, text in helps.items()]
        function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *lines])
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        added = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in helps]
        vars(function)["__signature__"] = signature.replace(parameters=own + added)
        return function


def _spelt(flag: str, word_count: int, is_list: bool, keyword: str, value: Any) -> Iterator[str]:
    if word_count == 0:
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"{keyword} must be True or False, not {value!r}")
        yield f"{flag}={str(value).lower()}"
        return
    if flag == "--shape" and isinstance(value, tuple | list):
        value = ",".join(map(str, value))
    for use in _uses(value, word_count) if is_list else [[value]]:
        if not isinstance(use, tuple | list) or len(use) != word_count:
            raise TypeError(f"{keyword} takes a mapping, or a list of pairs, not {value!r}")
        yield flag
        yield from (_word(keyword, item) for item in use)


def _uses(value: Any, word_count: int) -> list[Any]:
    """The words after each use of a flag that may be repeated."""
    if isinstance(value, Mapping):
        return [[key, item] if word_count == 2 else [f"{_word('a key', key)}={item}"] for key, item in value.items()]
    items = list(value) if isinstance(value, tuple | list) else [value]
    if word_count == 1:
        return [[item] for item in items]
    return [items] if items and not isinstance(items[0], tuple | list) else items


def _word(keyword: str, value: Any) -> str:
    if isinstance(value, re.Pattern):
        letters = "".join(letter for letter in "ims" if value.flags & re.RegexFlag[letter.upper()])
        if value.flags & re.VERBOSE:
            raise ValueError(f"{keyword} cannot be a verbose regular expression")
        return f"(?{letters}){value.pattern}" if letters else str(value.pattern)
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return str(value)
    raise TypeError(f"{keyword} must be a text, a path or a number, not {type(value).__name__}")
