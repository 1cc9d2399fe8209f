"""Chart geometry in percentages, so that the SVG stretches and its text does not."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_MOST_LABELS = 6
_BAR_SHARE = 0.72


@dataclass(frozen=True)
class Segment:
    series: str
    y: float
    height: float


@dataclass(frozen=True)
class Column:
    x: float
    segments: list[Segment]
    tooltip: str
    label: str
    middle: float


@dataclass(frozen=True)
class Gridline:
    y: float
    value: int


@dataclass(frozen=True)
class BarChart:
    columns: list[Column]
    bar_width: float
    gridlines: list[Gridline]
    series: Sequence[str]

    @property
    def is_empty(self) -> bool:
        return not any(column.segments for column in self.columns)


def stacked_bars(labels: Sequence[str], series: Mapping[str, Sequence[float]]) -> BarChart:
    stacks = [
        dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)
    ]
    top = axis_top(max(sum(stack.values()) for stack in stacks))
    slot = 100 / len(labels)
    every = math.ceil(len(labels) / _MOST_LABELS)
    columns = [
        Column(
            x=round(slot * (index + (1 - _BAR_SHARE) / 2), 3),
            segments=_segments(stack, top),
            tooltip=_tooltip(label, stack),
            label=label if index % every == every // 2 else "",
            middle=round(slot * (index + 0.5), 3),
        )
        for index, (label, stack) in enumerate(zip(labels, stacks, strict=True))
    ]
    gridlines = [Gridline(100 - 50 * step, top * step // 2) for step in range(3)]
    return BarChart(columns, round(slot * _BAR_SHARE, 3), gridlines, list(series))


def axis_top(highest: float) -> int:
    """The lowest round number that holds the data and has a round half."""
    magnitude: int = 10 ** int(math.log10(max(highest, 1)))
    tops = (int(magnitude * step) for step in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10))
    return next(top for top in tops if top >= highest and top % 2 == 0)


def _segments(stack: Mapping[str, float], top: int) -> list[Segment]:
    segments, y = [], 100.0
    for name, value in stack.items():
        if value > 0:
            height = 100 * value / top
            y -= height
            segments.append(Segment(name, round(y, 3), round(height, 3)))
    return segments


def _tooltip(label: str, stack: Mapping[str, float]) -> str:
    return "\n".join([label, *(f"{name}: {value:,.0f}" for name, value in stack.items())])
