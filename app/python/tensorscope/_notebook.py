"""A comparison as HTML for a notebook: the verdict, the error by layer and the origin's maps. It has no script."""

import base64
import math
import struct
import zlib
from collections.abc import Callable
from html import escape
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._dumps import Tensor

_BAD, _SOUND, _GOOD = "#d55e00", "#0072b2", "#009e73"
_COLOURS = {"introduced": _BAD, "inherited": "#e69f00"}
_DIVERGING = np.array([[33, 102, 172], [247, 247, 247], [178, 24, 43]])
_NON_FINITE, _LEFT_OUT = (0, 200, 0), (150, 150, 150)
_BLANK_BITS = 0x7FF8_0000_0B1A_0001  # the NaN of core/compute/Pooler.h
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 800, 210, 58, 14, 24, 40
_MOST_MARKS = 700
_MAP_SIDE = 256  # as many pixels as the core pools into, so that no cell is dropped


class _Row(NamedTuple):
    label: str
    layer: str
    error: float | None
    cause: str
    fails: bool


def page_of(comparison: _core.Comparison, remarks: list[str], maps: tuple[int, _core.Tensor, list[int]] | None) -> str:
    rows = [_Row(*row) for row in comparison.errors()]
    verdict, *others = comparison.findings()
    word, colour = ("Passed", _GOOD) if comparison.status() == 0 else ("Failed", _BAD)
    parts = [
        f'<p style="margin:0 0 4px;font-size:110%"><b style="color:{colour}">{word}.</b> <b>{escape(verdict)}</b></p>',
        *(f'<p style="margin:2px 0">{escape(line)}</p>' for line in [*others, *remarks]),
    ]
    origin = maps[0] if maps else None
    if len(rows) > 1:
        parts.append(_error_plot(rows, origin))
    if maps:
        parts.append(_maps(rows[maps[0]].label, np.asarray(Tensor(maps[1])), maps[2]))
    # The classes keep MathJax from reading a name with dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:{_WIDTH}px">{"".join(parts)}</div>'


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = "currentColor") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def _error_plot(rows: list[_Row], origin: int | None) -> str:
    """Each tensor's relative error on a logarithmic axis. Equal tensors lie on its floor, and rows that fail without a
    finite error on its ceiling.
    """
    errors = [row.error for row in rows if row.error and math.isfinite(row.error)]
    if not errors:
        return ""
    high = math.ceil(math.log10(max(errors)) + 0.1)
    low = max(math.floor(math.log10(min(errors))), high - 12) - 1
    floor, room = _HEIGHT - _BOTTOM, _WIDTH - _LEFT - _RIGHT

    def x_of(index: int) -> float:
        return _LEFT + room * (index + 0.5) / len(rows)

    def y_of(power: float) -> float:
        return floor - (floor - _TOP) * (min(max(power, low), high) - low) / (high - low)

    def power_of(row: _Row) -> float:
        return math.log10(row.error) if row.error and row.error > 0 else high if row.fails else low

    parts = [_text(0, 12, "Relative error", "start")]
    for power in [*range(high, low, -math.ceil((high - low) / 6)), low]:
        parts.append(f'<path d="M{_LEFT} {y_of(power):.1f}h{room}" stroke="currentColor" opacity="0.15"/>')
        parts.append(_text(_LEFT - 6, y_of(power) + 4, "0" if power == low else f"{10.0 ** (power + 2):g}%", "end"))
    parts += _ticks(rows, x_of, floor + 16)
    share = math.ceil(len(rows) / _MOST_MARKS)
    radius = 2 if len(rows) > 100 else 3.5
    shown = [index for index, row in enumerate(rows) if row.error is not None or row.fails]
    worst: dict[int, int] = {}
    for index in sorted(shown, key=lambda index: (index == origin, rows[index].fails, power_of(rows[index]))):
        worst[index // share] = index
    for index in sorted(worst.values(), key=lambda index: (index == origin, rows[index].cause == "introduced")):
        row, x, y = rows[index], x_of(index), y_of(power_of(rows[index]))
        colour = _COLOURS.get(row.cause, _BAD if row.fails else _SOUND)
        tip = f"{row.label}: {row.cause}" + (f", {100 * row.error:.3g}%" if row.error else "")
        size = 5 if row.cause == "introduced" else radius
        parts.append(
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{size}" fill="{colour}"><title>{escape(tip)}</title></circle>'
        )
    key = [("passes", _SOUND), ("inherits an error", _COLOURS["inherited"]), ("introduces one, or fails", _BAD)]
    parts += [
        _text(x, 12, f"● {word}", "start", colour) for x, (word, colour) in zip((450, 520, 640), key, strict=True)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" role="img" '
        f'font-size="12" font-family="sans-serif" style="max-width:100%;margin-top:10px">{"".join(parts)}</svg>'
    )


def _ticks(rows: list[_Row], x_of: Callable[[int], float], y: float) -> list[str]:
    """The layers' numbers, each where its first tensor is; or else the names, as far as there is room."""
    has_layers = len({row.layer for row in rows} - {""}) > 1 and len(rows) > 8
    parts, free, last = [], 0.0, ""
    for index, row in enumerate(rows):
        label = row.layer if has_layers else row.label if len(row.label) <= 14 else "…" + row.label[-13:]
        x, half = x_of(index), 3.5 * len(label)
        if label and label != last and x - half >= free and x + half <= _WIDTH:
            parts.append(_text(x, y, label))
            free = x + half + 8
        last = label or last
    return [*parts, _text((_LEFT + _WIDTH) / 2, y + 18, "layer" if has_layers else "tensor")]


def _maps(label: str, sides: NDArray[np.float64], cell: list[int]) -> str:
    with np.errstate(all="ignore"):
        difference = np.where(sides[0] == sides[1], 0, sides[1] - sides[0])
    blank = sides.view(np.uint64) == _BLANK_BITS
    # A few outlying channels would bleach all other values, but the largest difference is what is sought.
    reach, most = _reach(sides, 0.99), _reach(difference, 1)
    figures = [
        ("baseline", sides[0], reach, blank[0]),
        ("target", sides[1], reach, blank[1]),
        ("difference", difference, most, blank.all(0)),
    ]
    height = min(
        max(_MAP_SIDE * sides.shape[1] // sides.shape[2], 48 if sides.shape[1] == 1 else 120, sides.shape[1]), _MAP_SIDE
    )
    style = f"width:{_MAP_SIDE}px;height:{height}px;image-rendering:pixelated;display:block;margin:0"
    pictures = "".join(
        f'<div><img alt="{title}" style="{style}" src="data:image/png;base64,{_png(_coloured(values, limit, gaps))}">'
        f"{title}, ±{limit:.3g}</div>"
        for title, values, limit, gaps in figures
    )
    notes = ["The last axis runs across. Blue is negative, and red positive."]
    if math.prod(cell) > 1:
        notes.append(f"Each cell shows the element that differs most among {cell[0]} by {cell[1]}.")
    if not (np.isfinite(sides) | blank).all():
        notes.append("Green is NaN or infinite.")
    if blank.any():
        notes.append("Grey is masked or padded.")
    return (
        f'<p style="margin:10px 0 4px"><b>{escape(label)}</b></p>'
        f'<div style="display:flex;flex-wrap:wrap;gap:16px">{pictures}</div>'
        f'<p style="margin:4px 0;opacity:0.7">{" ".join(notes)}</p>'
    )


def _reach(values: NDArray[np.float64], quantile: float) -> float:
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, quantile)) if sizes.size else 1.0


def _coloured(values: NDArray[np.float64], limit: float, gaps: NDArray[np.bool_] | np.bool_) -> NDArray[np.uint8]:
    pixels = np.stack([np.interp(values, [-limit, 0, limit], channel) for channel in _DIVERGING.T], -1)
    pixels[~np.isfinite(values)] = _NON_FINITE
    pixels[gaps] = _LEFT_OUT
    return pixels.astype(np.uint8)


def _png(pixels: NDArray[np.uint8]) -> str:
    """In base 64. The package needs NumPy alone, so no imaging library does this."""
    height, width, _ = pixels.shape
    lines = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))
    chunks = [
        b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(lines.tobytes()),
        b"IEND",
    ]
    body = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + body).decode()
