"""The common look of the bqplot charts, and the ways to move their marks and axes."""

import math
from typing import Any

import bqplot as bq
import numpy as np

from somwidget.arrays import Array
from somwidget.widgets.spans import Line
from somwidget.widgets.view import View

# CSS variables, so that the charts follow the theme.
ACCENT, WARM, COOL, MUTED = (f"var(--som-{name})" for name in ("accent", "warm", "cool", "muted"))
INK = "var(--jp-ui-font-color0)"
HOVER, GRAY = "#ff4fa3", "#8c8c8c"


def figure(marks: list[Any], axes: list[Any], **margins: int) -> Any:
    """Make a chart that takes its size from the CSS."""
    return bq.Figure(
        marks=marks,
        axes=axes,
        fig_margin={"top": 8, "bottom": 22, "left": 40, "right": 14} | margins,
        padding_y=0,
        display_toolbar=False,
        _dom_classes=["som-figure"],
    )


def linear(low: float = 0.0, high: float = 1.0, **more: Any) -> Any:
    """Make a scale with fixed ends. Those of a `Span` can move."""
    return bq.LinearScale(min=low, max=high, allow_padding=False, **more)


def axis(scale: Any, side: str, tick_format: str = "~g", **more: Any) -> Any:
    """Make an axis, with grid lines if it is on the left."""
    return bq.Axis(
        scale=scale,
        side=side,
        tick_format=tick_format,
        **{"grid_lines": "solid" if side == "left" else "none"} | more,
    )


def line(x: Any, y: Any, color: str, **more: Any) -> Any:
    """Make an empty line on two scales."""
    return Line(x, y, colors=[color], **more)


def dots(x: Any, y: Any, color: str, size: int, **more: Any) -> Any:
    """Make an empty scatter mark on two scales."""
    return bq.Scatter(scales={"x": x, "y": y}, colors=[color], default_size=size, **more)


def labels(scales: dict[str, Any], color: str, size: int, **more: Any) -> Any:
    """Make an empty mark of words."""
    style = {"colors": [color], "default_size": size, "apply_clip": False}
    return bq.Label(scales=scales, enable_hover=False, **style, **more)


def place(view: View, mark: Any, points: Array, **more: Any) -> None:
    """Move a mark to the first two columns of some points."""
    view.put(mark, x=points[:, 0], y=points[:, 1], **more)


def stroke(view: View, mark: Any, segments: Array) -> None:
    """Make a line of segments, shape ``(n, 2, 2 or more)``."""
    if len(segments) or len(mark.x):
        place(view, mark, polyline(segments[..., :2]).T)


def rescale(view: View, axis: Any, low: float, high: float, ticks: Array) -> None:
    """Give an axis other ends and ticks."""
    if (axis.scale.min, axis.scale.max) != (low, high):
        view.put(axis.scale, min=low, max=high)
    view.put(axis, tick_values=ticks)


def reach(view: View, axis: Any, highest: float) -> None:
    """Let an axis run from 0 to a round number that is high enough, so that it seldom moves."""
    top = _round_up(highest)
    rescale(view, axis, 0.0, top, np.array([0, top / 2, top]))


def tick_format(low: float, high: float) -> str:
    """Give d3's format for an axis in the data's units."""
    return "~s" if 1e4 <= max(-low, high) <= 100 * (high - low) else "~g"


def polyline(segments: Array) -> Array:
    """Join segments of shape ``(n, 2, 2)`` into the x and y of one line with gaps."""
    # bqplot logs an error for a line that ends in a gap.
    gaps = np.full((len(segments), 1, 2), np.nan)
    joined: Array = np.concatenate([segments, gaps], axis=1).reshape(-1, 2)[:-1].T
    return joined


def _round_up(value: float) -> float:
    """Give the next round number that halves into round numbers."""
    if not value > 0:
        return 1.0
    unit = 10.0 ** math.floor(math.log10(value))
    return next(m * unit for m in (1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10) if m * unit >= value * 0.999)


def ticks(low: float, high: float, most: int = 5) -> Array:
    """Give round ticks within a range."""
    if not high > low:
        return np.array([low])
    unit = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(m * unit for m in (1, 2, 5, 10, 20) if (high - low) / (m * unit) < most)
    return np.arange(math.ceil(low / step), math.floor(high / step + 1e-9) + 1) * step
