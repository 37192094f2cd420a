"""The two spaces as bqplot figures, linked through the session."""

from collections.abc import Callable
from functools import partial
from typing import Any

import bqplot as bq
import numpy as np

from somwidget.arrays import Floats
from somwidget.scene.page import Page
from somwidget.scene.panel import Panel
from somwidget.widgets import charts, gestures
from somwidget.widgets.map_figure import MapFigure
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, dispose

#: The width of both figures, in pixels.
WIDTH = 320
_MARGINS = {"top": 4, "bottom": 24, "left": 24, "right": 6}
_RIM = 0.04
_TALLEST_GRID = 272


def css_colors(rgb: Floats) -> list[str]:
    """Write rows of red, green and blue from 0 to 1 as CSS does."""
    return [f"#{row.tobytes().hex()}" for row in (rgb.clip(0, 1) * 255).round().astype(np.uint8)]


def dots(scales: dict[str, Any], size: int, color: str, **more: Any) -> Any:
    """Make an empty scatter mark."""
    return bq.Scatter(scales=scales, default_size=size, colors=[color], **more)


def labels(scales: dict[str, Any], size: int, **more: Any) -> Any:
    """Make an empty mark of words."""
    return bq.Label(scales=scales, default_size=size, enable_hover=False, apply_clip=False, **more)


class Grid(MapFigure):
    """A map whose cells take any colors, which a function gives by node."""

    pace = 0.08
    marks: list[Any]

    def __init__(self, lesson: Session, colors: Callable[[], list[str]]) -> None:
        self._colors = colors
        super().__init__(lesson, "hits", WIDTH)
        self.marks = [self.cells, *(mark for mark in self.marks if mark is not self.cells)]
        self._picture.visible = self._bar.visible = False
        self._strokes["hovered"].stroke_width = 3
        # A tooltip would hide the neighbors, so the words go under the figures.
        dispose(self.cells.tooltip)
        self.title, self.cells.tooltip = "", None
        self.add_class("som-node-grid")

    def draw(self) -> None:
        """Color the cells."""
        super().draw()
        colors = self._colors()
        self.put(self.cells, fill_colors=[colors[n] for n in self.session.scene.frame.page.nodes])

    def _lay_out(self, page: Page) -> None:
        self._width = round(min(WIDTH, 8 + _TALLEST_GRID * page.width / page.height))
        super()._lay_out(page)

    def _paint(self, page: Page, panel: Panel) -> None:
        """Paint no layer."""

    def _explain(self, panel: Panel) -> None:
        """Show no color bar."""


class Space(BoxView):
    """The rows, and the prototypes joined as the grid joins their nodes.

    Attributes
    ----------
    figure : bqplot.Figure
    scales : dict
    rows, nodes : bqplot.Scatter
    won, spokes : bqplot.Mark
        The rows of the node under the pointer, and the lines to its neighbors.
    """

    pace = 0.06

    def __init__(self, lesson: Session, colors: Callable[[], list[str]]) -> None:
        super().__init__(lesson, "som-data-space")
        self._colors = colors
        self.scales = {name: charts.linear(-_RIM, 1 + _RIM) for name in "xy"}
        self.line = partial(charts.line, self.scales["x"], self.scales["y"])
        self.rows = dots(self.scales, 14, "#8c8c8c", opacities=[0.55])
        self.won = dots(self.scales, 26, charts.HOVER)
        self._edges = self.line(charts.INK, stroke_width=0.8, opacities=[0.5])
        self.spokes = self.line(charts.HOVER, stroke_width=2)
        self._rings = dots(self.scales, 240, charts.INK, fill=False, stroke_width=2)
        self.nodes = dots(self.scales, 62, charts.INK, stroke="var(--som-rim)", stroke_width=0.8)
        self.nodes.on_hover(lambda _mark, event: self._post(gestures.hover, event))
        self.nodes.on_element_click(lambda _mark, event: self._post(_toggle, event))
        ticks: dict[str, Any] = {"tick_values": np.array([0.0, 1.0]), "grid_lines": "none"}
        self._axes = [
            charts.axis(self.scales["x"], "bottom", label_offset="18px", **ticks),
            charts.axis(self.scales["y"], "left", label_offset="12px", **ticks),
        ]
        marks = [self.rows, self.won, self._edges, self.spokes, self._rings, self.nodes]
        self.figure = charts.figure(marks, self._axes, **_MARGINS)
        self.figure.min_aspect_ratio = self.figure.max_aspect_ratio = 1
        # These make the page tell when the pointer leaves.
        self.figure.add_class("som-map-figure").add_class(lesson.shell.scope)
        self.children = [self.figure]
        self.start()

    def insert(self, *marks: Any) -> None:
        """Add marks under the prototypes, which stay on top to be pointed at."""
        self.figure.marks = [*self.figure.marks[:-1], *marks, self.nodes]

    def place(self, mark: Any, points: Floats, **more: Any) -> None:
        """Move a mark to the first two columns of some points."""
        self.put(mark, x=points[:, 0], y=points[:, 1], **more)

    def stroke(self, mark: Any, segments: Floats) -> None:
        """Make a line of segments, shape ``(n, 2, 2 or more)``."""
        if len(segments) or len(mark.x):
            self.place(mark, charts.polyline(segments[..., :2]).T)

    def draw(self) -> None:
        """Move the net, and mark the node under the pointer with its neighbors and its rows."""
        session = self.session
        frame, table, hovered = session.scene.frame, session.subject.data, session.hovered_node
        points, prototypes = table.to_numpy(), frame.codebook.prototypes
        if self.changed("rows", session.subject):
            colors = css_colors(points) if points.shape[1] == 3 else ["#8c8c8c"]
            self.place(self.rows, points, colors=colors)
            for axis, name in zip(self._axes, table.columns, strict=False):
                self.put(axis, label=name)
        edges = frame.codebook.lattice.edges
        self.stroke(self._edges, prototypes[edges])
        self.place(self.nodes, prototypes, colors=self._colors())
        pointed = [] if hovered is None else [hovered]
        self.stroke(self.spokes, prototypes[edges[np.isin(edges, pointed).any(axis=1)]])
        self.place(self.won, points[frame.rows[frame.on(pointed)]])
        colors = [charts.INK] * len(session.selected_nodes) + [charts.HOVER]
        self.place(self._rings, prototypes[[*session.selected_nodes, *pointed]], colors=colors)

    def _post(self, gesture: Any, event: dict[str, Any]) -> None:
        self.session.post(gesture, self.session, event["data"]["index"])


def _toggle(session: Session, node: int) -> None:
    gestures.select(session, [node], "toggle")
