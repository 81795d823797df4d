"""`compare`."""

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
KEYWORDS = Keywords("compare", lambda flag: flag not in _OUTPUTS)


@KEYWORDS.describe
def compare(baseline: Any, target: Any, **options: Any) -> Result:
    """Pair the tensors of a trusted run with those of the run under test, and find where an error enters.

    Each side is a path, an array, or mappings and sequences of arrays in execution order. The keywords are the flags
    of `tensorscope compare`, and `judge` is "cause" unless it is given.
    """
    result = compared("compare", baseline, target, options)
    warn_of(result.warnings)
    return result


def compared(
    function: str, baseline: Any, target: Any, options: Mapping[str, Any], takes_numbers: bool = False
) -> Result:
    """It gives no warning. `takes_numbers` is as in Loan, and holds only if both sides are in memory."""
    options = {**options, "judge": options.get("judge") or "cause"}
    words = KEYWORDS.words(function, options)
    paths = [_path_of(baseline), _path_of(target)]
    loans = [
        Loan(side, value, takes_numbers and paths == [None, None]) if path is None else None
        for side, value, path in zip(("baseline", "target"), (baseline, target), paths, strict=True)
    ]
    named = [path if path is not None else side for path, side in zip(paths, (b"<baseline>", b"<target>"), strict=True)]
    first, second = (loan.dump if loan else None for loan in loans)
    comparison = _core.Comparison([*words, b"--", *named], first, second)
    errors, remarks = comparison.trouble()
    if comparison.status() == 2:
        raise _core.Error("\n".join(errors))
    # The window has no --step, and cannot see this process's memory.
    is_repeatable = not any(loans) and options.get("step") is None
    arguments = [*KEYWORDS.words(function, options, without={"save-budget"}), b"--", *named] if is_repeatable else None
    return Result(comparison, remarks, [loan for loan in loans if loan], arguments)


def _path_of(side: Any) -> bytes | None:
    if isinstance(side, Dump) and not side._has_options:  # the file tells more than its tensors, such as their order
        side = side.path
    return os.fsencode(side) if isinstance(side, str | bytes | os.PathLike) else None
