"""Draws hit rate against wrong hits as an SVG."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

Point = tuple[float, float]

_WIDTH, _HEIGHT, _LEFT, _TOP, _PANEL_STEP = 340, 260, 62, 40, 430
_LOWEST_WRONG = 0.002
_OURS, _OTHERS, _INK, _GRID = "#0b6bcb", "#8a5a00", "#333", "#e3e3e3"


@dataclass(frozen=True)
class Panel:
    """The first curve and the first mark are the product's."""

    right: str
    wrong: str
    curves: dict[str, list[Point]]
    marks: dict[str, Point]


def curve(wrong_scores: Sequence[float], right_scores: Sequence[float]) -> list[Point]:
    """The shares of wrong and of right pairs that are served, as the threshold falls."""
    wrong, right = np.array(wrong_scores), np.array(right_scores)
    thresholds = np.quantile(wrong, 1 - np.geomspace(_LOWEST_WRONG, 1, 80))
    return [(float(np.mean(wrong > cut)), float(np.mean(right > cut))) for cut in thresholds]


def render(panels: Sequence[Panel], *, limit: float) -> str:
    width, height = _PANEL_STEP * len(panels), _TOP + _HEIGHT + 56
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
        'font-family="sans-serif" font-size="12">',
        "<title>Hit rate against wrong hits</title>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        _text(_LEFT, 20, "Lines vary the threshold. The dashed line is the error budget.", "start"),
    ]
    for number, panel in enumerate(panels):
        lines.append(f'<g transform="translate({_LEFT + number * _PANEL_STEP} {_TOP})">')
        lines += [*_axes(panel, limit), *_series(panel), "</g>"]
    return "\n".join([*lines, "</svg>\n"])


def _axes(panel: Panel, limit: float) -> Iterator[str]:
    for share in (0, 0.25, 0.5, 0.75, 1):
        yield _line([(0, share), (1, share)], _GRID)
        yield _text(-6, _place((0, share))[1] + 4, f"{share:.0%}", "end")
    for share in (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1):
        yield _text(_place((share, 0))[0], _HEIGHT + 16, f"{share * 100:g}%")
    yield _line([(limit, 0), (limit, 1)], _INK, 'stroke-dasharray="3 4"')
    yield _text(_WIDTH / 2, _HEIGHT + 38, f"Wrong hits: {panel.wrong} pairs served (log scale)")
    label = _text(-_HEIGHT / 2, -44, f"Hits: {panel.right} pairs served")
    yield f'<g transform="rotate(-90)">{label}</g>'


def _series(panel: Panel) -> Iterator[str]:
    for number, points in enumerate(panel.curves.values()):
        yield _line(points, _OTHERS if number else _OURS, 'stroke-width="2"')
    for number, (name, point) in enumerate(panel.marks.items()):
        (x, y), colour = _place(point), _OTHERS if number else _OURS
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="4.5" fill="{colour}"/>'
        is_below = number and x < _WIDTH - 80
        dx, dy, anchor = (8, 16, "start") if is_below else (-8, -6, "end")
        yield _text(x + dx, y + dy, name, anchor, colour)


def _place(point: Point) -> Point:
    along = 1 - math.log(max(point[0], _LOWEST_WRONG)) / math.log(_LOWEST_WRONG)
    return along * _WIDTH, (1 - point[1]) * _HEIGHT


def _line(points: Sequence[Point], colour: str, style: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in map(_place, points))
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {style}/>'


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = _INK) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'
