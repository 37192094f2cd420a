"""What a panel's colors mean: its color bar or its legend. Lengths are in points."""

import math
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from somwidget.arrays import Array
from somwidget.plotting.lettering import Lettering
from somwidget.scene import text
from somwidget.scene.colors import EMPTY, palette
from somwidget.scene.panel import Panel

SIZE = 6.5

_GAP, _BAR, _LINE = 3.0, 4.5, 1.4 * SIZE
# A legend's swatch, with the space after it and after its name.
_SWATCH = 2.3 * SIZE


def height(panel: Panel, width: float, letters: Lettering) -> float:
    """Give the room that a panel's key needs under it."""
    if panel.legend:
        return _GAP + _LINE * math.ceil(len(panel.legend) / _columns(panel, width, letters))
    return _GAP + _BAR + _LINE + 3 if panel.ends else 0.0


def draw(axes: Axes, panel: Panel, size: tuple[float, float], letters: Lettering) -> None:
    """Draw a panel's key under its axes, which have the given size."""
    if panel.legend:
        _legend(axes, panel, size, letters)
    elif panel.ends:
        _bar(axes, panel, size, letters)


def ticks(panel: Panel, width: float, letters: Lettering) -> list[tuple[float, str]]:
    """Give places from 0 to 1 on a color bar, with their words: the ends, and what fits between."""
    assert panel.ends is not None
    if panel.stops is not None and panel.stops[0] == panel.stops[-1]:
        return [(0.5, panel.ends[0])]
    marks = [(0.0, panel.ends[0]), (1.0, panel.ends[1])]
    if panel.stops is None:
        return marks
    low, high = (letters.width(end, SIZE) for end in panel.ends)
    spread = panel.stops[-1] - panel.stops[0]
    free, last = low + SIZE, width - high - SIZE
    for value in _round_values(panel, panel.stops, max(4, min(8, int(width / 26)))):
        detail = min(spread, abs(value))
        words = text.percent(value) if panel.percent else text.number(value, detail)
        place = float(np.interp(value, panel.stops, np.linspace(0, 1, len(panel.stops))))
        half = letters.width(words, SIZE) / 2
        if free <= place * width - half and place * width + half <= last:
            marks.insert(-1, (place, words))
            free = place * width + half + SIZE
    return marks


def _round_values(panel: Panel, stops: Array, n: int) -> list[float]:
    counts = panel.values is not None and panel.values.dtype.kind in "iu"
    if len(stops) == 2:
        values = MaxNLocator(n, steps=[1, 2, 5, 10], integer=counts).tick_values(*stops)
    else:
        # On an uneven bar, each stretch gets the roundest value that lies in it.
        edges = np.interp(np.arange(0.5, n) / n, np.linspace(0, 1, len(stops)), stops)
        values = [_roundest(*pair) for pair in pairwise(edges.tolist()) if pair[0] < pair[1]]
    noise = 1e-9 * (stops[-1] - stops[0])
    return [float(v) * (abs(v) > noise) for v in values if stops[0] < v < stops[-1]]


def _roundest(low: float, high: float) -> float:
    power = math.ceil(math.log10(max(abs(low), abs(high))))
    steps = (factor * 10.0 ** (power - k) for k in range(17) for factor in (1, 0.5))
    multiples = (math.ceil(low / step) * step for step in steps)
    return next((value for value in multiples if value <= high), low)


def _bar(axes: Axes, panel: Panel, size: tuple[float, float], letters: Lettering) -> None:
    width = min(size[0], 260.0)
    share = width / size[0]
    box = ((1 - share) / 2, -(_GAP + _BAR) / size[1], share, _BAR / size[1])
    bar = axes.inset_axes(box, label="color bar")
    bar.imshow(palette(panel.palette)[None, :EMPTY], extent=(0, 1, 0, 1), aspect="auto")
    places, words = zip(*ticks(panel, width, letters), strict=True)
    # Two long ends on a narrow bar are written smaller, so that they do not meet.
    needed = sum(letters.width(word, SIZE) for word in words) + SIZE
    bar.set_xticks(places, words, **letters.style(SIZE * min(1, width / needed)))
    bar.tick_params(length=2, width=0.5, pad=1.5, top=False, direction="out")
    bar.minorticks_off()
    bar.grid(False)
    bar.yaxis.set_visible(False)
    bar.set_frame_on(False)
    if len(places) > 1:
        # The ends turn inward, so that they stay clear of the next panel's.
        labels = bar.get_xticklabels()
        labels[0].set_horizontalalignment("left")
        labels[-1].set_horizontalalignment("right")


def _columns(panel: Panel, width: float, letters: Lettering) -> int:
    widest = max(letters.width(name, SIZE) for name in panel.legend) + _SWATCH
    return max(1, min(len(panel.legend), int((width + SIZE) / widest)))


def _legend(axes: Axes, panel: Panel, size: tuple[float, float], letters: Lettering) -> None:
    columns = _columns(panel, size[0], letters)
    # matplotlib fills column by column, and people read line by line.
    order = sorted(range(len(panel.legend)), key=lambda code: code % columns)
    colors = palette(panel.palette)[order] / 255
    legend = axes.legend(
        [Patch(facecolor=color, linewidth=0) for color in colors],
        # The names come afterward: matplotlib drops one that starts with an underscore.
        ["name"] * len(colors),
        loc="upper center",
        bbox_to_anchor=(0.5, -_GAP / size[1]),
        ncols=columns,
        fontsize=SIZE,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=0.9,
        handletextpad=0.4,
        columnspacing=1.0,
        labelspacing=0.3,
    )
    for label, code in zip(legend.get_texts(), order, strict=True):
        name = letters.fit(panel.legend[code], SIZE, size[0] - _SWATCH + SIZE)
        label.set(text=name, **letters.style(SIZE))
