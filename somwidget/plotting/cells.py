"""One panel's map on matplotlib axes. The axes count in cells, and sizes are in points."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from somwidget.arrays import Floats, Ints
from somwidget.plotting.lettering import Lettering
from somwidget.plotting.marks import DARK, LIGHT, strokes
from somwidget.scene.page import Page
from somwidget.scene.panel import Panel
from somwidget.scene.scene import Scene

# Cells with parts are an image: of 450 dots an inch, unless that makes too many.
_PIXELS_A_POINT = 450 / 72
_MOST_PIXELS = 4e6


def draw(
    axes: Axes, scene: Scene, panel: Panel, selected: Ints, width: float, letters: Lettering
) -> None:
    """Draw the cells, and over them the borders, the selection, the lines and the texts."""
    page = scene.frame.page
    cell = width / page.width
    _cells(axes, page, panel, cell)
    weight = float(np.clip(cell / 12, 0.5, 1.3))
    _cased(axes, "borders", scene.borders, weight, DARK, LIGHT)
    _cased(axes, "selection", page.outline(selected), weight, LIGHT, DARK)
    _cased(axes, "lines", strokes(panel, 4.5 * weight / cell), 0.65 * weight, DARK, LIGHT)
    size = min(8.0, 0.19 * cell)
    for node, lines in panel.texts.items():
        shown = "\n".join(letters.fit(line, size, 0.94 * cell) for line in lines)
        # A sphere's poles lie on the rim, and their text would hang over it.
        half = 0.6 * size * len(lines) / cell
        x, y = np.clip(page.centers[node], [0, half], [page.width, page.height - half])
        axes.text(x, y, shown, ha="center", va="center", color=DARK, **letters.style(size))
    axes.set(xlim=(0, page.width), ylim=(page.height, 0), aspect="equal")
    axes.set_axis_off()


def _cells(axes: Axes, page: Page, panel: Panel, cell: float) -> None:
    cells = PolyCollection(list(page.polygons), label="cells", facecolors="none", zorder=1)
    cells.set(edgecolor=LIGHT, linewidth=min(0.5, cell / 22))
    if panel.stencil is None:
        colors = panel.colors()[page.nodes] / 255
        cells.set(facecolor=colors)
        if cell < 5:
            # Gaps this fine would only bleach the map. An edge in a cell's color closes the seams.
            opaque = colors[:, 3:] == 1
            cells.set(edgecolor=colors * opaque, linewidth=0.2)
    else:
        zoom = min(cell * _PIXELS_A_POINT, (_MOST_PIXELS / page.width / page.height) ** 0.5)
        places = page.places(zoom, panel.stencil)
        extent = (0, places.shape[1] / zoom, places.shape[0] / zoom, 0)
        axes.imshow(panel.colors()[places], extent=extent, origin="upper", interpolation="none")
    axes.add_collection(cells, autolim=False)


def _cased(axes: Axes, name: str, segments: Floats, width: float, inner: str, outer: str) -> None:
    """Stroke segments in two colors, so that they show on any cell."""
    if not len(segments):
        return
    for label, color, wide in [(f"{name} casing", outer, 1.9 * width), (name, inner, width)]:
        lines = LineCollection(list(segments), colors=color, linewidths=wide, capstyle="round")
        lines.set(label=label, zorder=2, clip_on=False)
        axes.add_collection(lines, autolim=False)
