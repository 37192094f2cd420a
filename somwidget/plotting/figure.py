"""A scene as a matplotlib figure. Lengths are in points, from the top left."""

import io
import math
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from somwidget import checks
from somwidget.arrays import Ints
from somwidget.plotting import cells, keys
from somwidget.plotting.lettering import Lettering, without_glyph_warnings
from somwidget.plotting.marks import columns_for, words
from somwidget.scene import text
from somwidget.scene.layers import draw
from somwidget.scene.look import Layer
from somwidget.scene.page import Page
from somwidget.scene.panel import Panel
from somwidget.scene.scene import Scene

PANELS_A_PAGE = 64

# The width of a journal's page and of one of its columns.
_FULL, _HALF = 7.0 * 72, 3.4 * 72
_NARROWEST, _LABELED_CELL = 78.0, 26.0
_MARGIN, _GAP, _TITLE, _HEADING = 5.0, 10.0, 8.0, 11.0
_DPI = 200


class Sheet(Figure):
    """A figure that shows in a notebook although pyplot does not know it."""

    def draw(self, renderer: Any) -> None:
        """Draw, without a warning for each letter that no font has."""
        with without_glyph_warnings():
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Save, as `matplotlib.figure.Figure.savefig` does."""
        with without_glyph_warnings():
            super().savefig(*args, **kwargs)

    def get_tightbbox(self, *args: Any, **kwargs: Any) -> Any:
        """Measure, as `matplotlib.figure.Figure.get_tightbbox` does."""
        with without_glyph_warnings():
            return super().get_tightbbox(*args, **kwargs)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=_DPI)
        return file.getvalue(), {"width": round(self.get_figwidth() * 120)}


class _Spot(NamedTuple):
    panel: Panel
    left: float
    top: float
    width: float
    height: float
    pitch: float


def figure(
    scene: Scene,
    layers: Any = None,
    *,
    selected: Iterable[int] = (),
    title: str | None = None,
    ncols: int | None = None,
    width: float | None = None,
    page: int = 1,
) -> Figure:
    """Draw a scene's panels, or those that ``layers`` names. `plot` describes the parameters."""
    wanted = scene.layers if layers is None else named_layers(scene, layers)
    chosen, note = _paged(wanted, checks.integer("page", page, 1))
    nodes = _nodes(selected, scene.frame.n_nodes)
    panels = [draw(scene, layer) for layer in chosen]
    title = "" if title is None else str(title)
    letters = Lettering([title, *(word for panel in panels for word in words(panel))])
    grid = scene.frame.page
    ncols = _ncols(panels, grid) if ncols is None else checks.integer("ncols", ncols, 1)
    across = _width(panels, grid, ncols) if width is None else 72 * checks.number("width", width, 1)
    spots, bottom = _arrange(panels, grid, ncols, across, 1.6 * _HEADING * bool(title), letters)
    down = bottom + _MARGIN + 2 * keys.SIZE * bool(note)

    sheet = Sheet(figsize=(across / 72, down / 72), dpi=_DPI)
    sheet.set_layout_engine("none")
    for panel, left, top, wide, high, pitch in spots:
        box = (left / across, 1 - (top + high) / down, wide / across, high / down)
        axes = sheet.add_axes(box, label=panel.title)
        cells.draw(axes, scene, panel, nodes, wide, letters)
        keys.draw(axes, panel, (wide, high), letters)
        name, size = letters.shrink(panel.title, _TITLE, pitch - _GAP / 2)
        axes.set_title(name, loc="center", pad=3, y=1, **letters.style(size))
    if title:
        title, size = letters.shrink(title, _HEADING, across - 2 * _MARGIN)
        sheet.suptitle(title, y=1 - _MARGIN / down, **letters.style(size))
    if note:
        sheet.text(0.5, _MARGIN / down, note, ha="center", **letters.style(keys.SIZE))
    return sheet


def named_layers(scene: Scene, names: Any) -> list[Layer]:
    """Find one layer or several by name. "planes" stands for the plane of every trained column."""
    pair = isinstance(names, tuple) and len(names) == 2 and names[0] in ("plane", "color")
    if pair or isinstance(names, str | Layer) or not isinstance(names, Iterable):
        names = [names]
    found: list[Layer] = []
    for name in names:
        if name == "planes" and name not in scene.features:
            found += [Layer("plane", plane) for plane in scene.planes]
        else:
            found.append(scene.layer(name))
    return found


def _paged(layers: Sequence[Layer], page: int) -> tuple[Sequence[Layer], str]:
    if not layers:
        raise ValueError("There is no panel to draw. Name one, as with layers='umatrix'.")
    pages = math.ceil(len(layers) / PANELS_A_PAGE)
    if page > pages:
        filled = f"{text.count(pages, 'page')} for {text.count(len(layers), 'panel')}"
        raise ValueError(f"page is {page}, but the figure has only {filled}.")
    first, stop = (page - 1) * PANELS_A_PAGE, min(page * PANELS_A_PAGE, len(layers))
    note = f"Panels {first + 1:,}–{stop:,} of {len(layers):,} (page={page} of {pages})"
    return layers[first:stop], note * (pages > 1)


def _nodes(selected: Iterable[int], n_nodes: int) -> Ints:
    listed = selected if isinstance(selected, Iterable) else [selected]
    nodes = np.array([checks.integer("Each selected node", node) for node in listed], dtype=int)
    for node in nodes[nodes >= n_nodes][:1]:
        raise ValueError(f"selected holds node {node}, but this map's are 0 to {n_nodes - 1}.")
    return nodes


def _is_detailed(panel: Panel) -> bool:
    """Tell whether a panel needs a row to itself: it has labels or pictures to make out."""
    return bool(panel.texts) or panel.palette == "ink"


def _ncols(panels: Sequence[Panel], page: Page) -> int:
    return columns_for(max(1, sum(not _is_detailed(panel) for panel in panels)), page)


def _width(panels: Sequence[Panel], page: Page, ncols: int) -> float:
    labeled = any(panel.texts for panel in panels) * _LABELED_CELL * page.width
    lone = len(panels) == 1 and not _is_detailed(panels[0]) and page.width < 3 * page.height
    return max(_HALF if lone else _FULL, ncols * (_NARROWEST + _GAP), min(labeled, 4 * _FULL))


def _arrange(
    panels: Sequence[Panel], page: Page, ncols: int, across: float, top: float, letters: Lettering
) -> tuple[list[_Spot], float]:
    """Give each panel's place, and where the last row ends."""
    spots, top = [], top + _MARGIN
    for alone, group in groupby(sorted(panels, key=_is_detailed), _is_detailed):
        members, n = list(group), 1 if alone else ncols
        pitch = (across - 2 * _MARGIN + _GAP) / n
        if pitch < 2 * _GAP:
            raise ValueError(f"A width of {across / 72:g} inches is too little for {n} columns.")
        # A map that stands upright must not run off the page.
        wide = min(pitch - _GAP, max(0.8 * across * page.width / page.height, _NARROWEST / 2))
        high = wide * page.height / page.width
        for first in range(0, len(members), n):
            row = members[first : first + n]
            top += 1.5 * _TITLE
            left = _MARGIN + (pitch - _GAP - wide) / 2
            spots += [_Spot(p, left + k * pitch, top, wide, high, pitch) for k, p in enumerate(row)]
            top += high + max(keys.height(panel, wide, letters) for panel in row) + _GAP / 2
    return spots, top - _GAP / 2
