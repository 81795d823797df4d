"""`compare` and `assert_close`."""

import os
from collections.abc import Mapping
from typing import Any

from . import _core
from ._arrays import Loan
from ._dumps import Dump, warn_of
from ._keywords import Keywords
from ._result import Result

# These flags say what the command writes, which a Result has methods for.
_OUTPUTS = {"help", "json", "xlsx", "csv", "png", "save", "save-map", "shard"}
_KEYWORDS = Keywords("compare", lambda flag: flag not in _OUTPUTS)
_LIMITS = ("rtol", "atol", "threshold", "rule", "rules")


@_KEYWORDS.describe
def compare(baseline: Any, target: Any, **options: Any) -> Result:
    """Pair the tensors of a trusted run with those of the run under test, and find where an error enters.

    Each side is a path, an array, or mappings and sequences of arrays in execution order. The keywords are the flags
    of `tensorscope compare`, and `judge` is "cause" unless it is given.
    """
    result = _compare("compare", baseline, target, {"judge": "cause"}, options)
    warn_of(result.warnings)
    return result


@_KEYWORDS.describe
def assert_close(actual: Any, expected: Any, **options: Any) -> None:
    """Raise an AssertionError that says what is wrong and where, unless the two differ only by rounding.

    It is `compare(expected, actual, strict=True)`, so a missing tensor fails too, and so does one that is all NaN.
    If `rtol`, `atol`, `threshold` or `rule` is given, those limits alone decide, unless `judge` is "cause".
    """
    __tracebackhide__ = True  # pytest then shows the line of the test
    has_limits = any(options.get(keyword) is not None for keyword in _LIMITS)
    defaults = {"judge": "threshold" if has_limits else "cause", "strict": True}
    result = _compare("assert_close", expected, actual, defaults, options)
    if not result.passed:
        sides = "The baseline is `expected`, and the target is `actual`."
        raise AssertionError("\n".join([repr(result), *result.warnings, sides]))
    for row in result.pairs if result.warnings else []:  # a pair with nothing to compare passes with a warning
        if row["baseline_nan"] and not row["compared"]:
            raise AssertionError(f"{row['name']!r} is NaN on both sides, and has no finite value to compare.")
    warn_of(result.warnings)


def _compare(
    function: str, baseline: Any, target: Any, defaults: Mapping[str, Any], options: Mapping[str, Any]
) -> Result:
    options = {**options, **{key: value for key, value in defaults.items() if options.get(key) is None}}
    words = _KEYWORDS.words(function, options)
    paths = [_path_of(baseline), _path_of(target)]
    loans = [
        None if path is not None else Loan(*side)
        for path, side in zip(paths, {"baseline": baseline, "target": target}.items(), strict=True)
    ]
    named = [path if path is not None else side for path, side in zip(paths, (b"<baseline>", b"<target>"), strict=True)]
    first, second = (loan.dump if loan else None for loan in loans)
    comparison = _core.Comparison([*words, b"--", *named], first, second)
    errors, remarks = comparison.trouble()
    if comparison.status() == 2:
        raise _core.Error("\n".join(errors))
    # The window has no --step, and cannot see this process's memory.
    is_repeatable = not any(loans) and options.get("step") is None
    arguments = [*_KEYWORDS.words(function, options, without={"save-budget"}), b"--", *named] if is_repeatable else None
    return Result(comparison, remarks, [loan for loan in loans if loan], arguments)


def _path_of(side: Any) -> bytes | None:
    if isinstance(side, Dump) and not side._has_options:  # the file tells more than its tensors, such as their order
        side = side.path
    return os.fsencode(side) if isinstance(side, str | bytes | os.PathLike) else None
