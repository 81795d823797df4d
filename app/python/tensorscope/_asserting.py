"""`assert_close`, and what it asks beyond `compare`."""

import math
from collections.abc import Iterator
from typing import Any

from ._comparing import KEYWORDS, compared
from ._dumps import warn_of

_LIMITS = ("rtol", "atol", "threshold", "rule", "rules")
_BFLOAT_LIMIT = 2**-4


@KEYWORDS.describe
def assert_close(actual: Any, expected: Any, **options: Any) -> None:
    """Raise an AssertionError that says what is wrong and where, unless the two differ only by rounding.

    It is `compare(expected, actual, strict=True)`, so a missing tensor fails too. So does one that is all NaN, or has a
    single wild element. If `rtol`, `atol`, `threshold` or `rule` is given, those limits alone decide, unless `judge` is
    "cause".
    """
    __tracebackhide__ = True  # pytest then shows the line of the test
    has_limits = any(options.get(keyword) is not None for keyword in _LIMITS)
    options["judge"] = options.get("judge") or ("threshold" if has_limits else "cause")
    options["strict"] = True if options.get("strict") is None else options["strict"]
    by_cause = options["judge"] == "cause"
    result = compared("assert_close", expected, actual, options, takes_numbers=True)
    if result.passed:
        lines = [line for row in result.pairs for line in _objections(row, by_cause)][:5]
    else:
        lines = [repr(result), *result.warnings]
        if by_cause and result.origin and all(_may_be_narrow(row) for row in result.pairs if row["status"] != "passed"):
            lines.append("If it was computed in bf16 or f16, as under autocast, cast `actual` to that dtype.")
    if lines:
        raise AssertionError("\n".join([*lines, "The baseline is `expected`, and the target is `actual`."]))
    warn_of(result.warnings)


def _error_of(row: dict[str, Any]) -> float:
    return math.sqrt(2 * (row["rel_diff"] or 0))


def _objections(row: dict[str, Any], by_cause: bool) -> Iterator[str]:
    """To a row that has passed."""
    if row["baseline_nan"] and not row["compared"]:
        yield f"{row['name']!r} is NaN on both sides, and has no finite value to compare."
    elif by_cause and _has_wild_element(row):
        yield (
            f"{row['name']!r} has an element that no rounding explains: at {row['max_diff_coord']}, baseline "
            f"{row['baseline_at_max']:g} and target {row['target_at_max']:g}. In 99% of its elements the two differ by "
            f"at most {row['abs_diff_percentiles']['99']:.3g}."
        )


def _has_wild_element(row: dict[str, Any]) -> bool:
    """The diagnosis goes by the RMS of the error, in which one element of a large tensor drowns.

    Rounding in a deep model can also leave an element far off, but it does so in a sensitive token, whose other
    elements then have most of the squared error.
    """
    if row["cause"] != "rounding" or not _error_of(row):
        return False
    size = max(abs(row["baseline_at_max"]), abs(row["target_at_max"]))
    bar: float = max(size / 2, row["rmse"] / _error_of(row), 50 * row["abs_diff_percentiles"]["99"])
    return bool(row["max_abs_diff"] > max(bar, row["rmse"] * math.sqrt(0.4 * row["compared"])))


def _may_be_narrow(row: dict[str, Any]) -> bool:
    """Whether a wide tensor fails for no more than the size of an error that bf16 would explain."""
    is_wide = {row["baseline_dtype"], row["target_dtype"]} <= {"f32", "f64"}
    return is_wide and row["reasons"] == ["cause"] and not row["hints"] and 2**-13 < _error_of(row) < _BFLOAT_LIMIT
