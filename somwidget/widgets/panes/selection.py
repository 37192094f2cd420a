"""The selected rows, and what sets them apart."""

from functools import partial
from typing import Any

import bqplot as bq
import numpy as np

from somwidget.scene import text
from somwidget.scene.contrast import Difference, differences
from somwidget.widgets import charts
from somwidget.widgets.pager import Pager
from somwidget.widgets.panes.table import PagedRows
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, View, box, html, tag

_CHARTS = 4
_HOW = (
    "Click a node, or drag a lasso round some; shift adds. A double click takes a whole cluster. "
    "On a focused map the arrow keys move, and space selects."
)


class _Card:
    """One column's plain line, over its two distributions."""

    def __init__(self, view: View) -> None:
        self._view, self._words = view, html("som-line")
        self._levels = html("som-levels som-hint")
        self._x, self._y = charts.linear(), charts.linear()
        self._axis = charts.axis(self._x, "bottom")
        self.areas = bq.Lines(
            scales={"x": self._x, "y": self._y},
            colors=[charts.MUTED, charts.ACCENT],
            fill="bottom",
            fill_opacities=[0.6, 0.45],
            stroke_width=1,
            enable_hover=False,
        )
        figure = charts.figure([self.areas], [self._axis], top=4, left=12, right=12)
        self.widget = box("som-column som-card", self._words, figure, self._levels)

    def show(self, difference: Difference | None) -> None:
        put = self._view.put
        put(self.widget.layout, visibility=None if difference else "hidden")
        if difference is None:
            return
        name, line = difference.describe()
        put(self._words, value=tag("b", f"{name}:") + " " + tag("span", line))
        found = difference.distributions()
        shares = np.array([found.rest, found.selected])
        put(self._x, min=float(found.edges[0]), max=float(found.edges[-1]))
        put(self._y, max=float(shares.max()) * 1.05)
        put(self.areas, x=found.edges.repeat(2)[1:-1], y=shares.repeat(2, axis=1))
        # bqplot forgets an axis's tick labels when its scale changes, so levels are named in HTML.
        put(self._levels, value="".join(tag("span", level) for level in found.levels))
        ticks = charts.ticks(self._x.min, self._x.max, 4)
        put(
            self._axis,
            tick_values=ticks,
            tick_format=charts.tick_format(self._x.min, self._x.max),
            visible=not found.levels,
        )


class Differences(BoxView):
    """The columns in which the selection stands farthest from the rest."""

    pace = 0.03

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-column")
        self._cards = [_Card(self) for _ in range(_CHARTS)]
        self._pager, self._words = Pager(self, _CHARTS), html("som-grow")
        self._clear = self.button("Clear", partial(explorer.assign, "selected_nodes", []), "times")
        self._grid = box("som-cards", *(card.widget for card in self._cards))
        self.children = [box("som-row", self._words, self._pager.widget, self._clear), self._grid]
        self._found: list[Difference] = []
        self.start()

    def draw(self) -> None:
        """Rank the columns, and chart a page of them."""
        nodes = self.session.selected_nodes
        if self.changed("nodes", nodes):
            self._pager.page = 0
        if self.changed("found", nodes, self.now_and_then()):
            self._found = differences(self.session.selection_frame(), nodes)
            self.put(self._words, value=self._summary())
            self.put(self._clear, disabled=not nodes)
            self.tuck(self._grid, not self._found)
        if self.changed("cards", self._found, self._pager.page):
            shown = self._found[self._pager.show(len(self._found), "columns")]
            for place, card in enumerate(self._cards):
                card.show(shown[place] if place < len(shown) else None)

    def _summary(self) -> str:
        nodes, frame = self.session.selected_nodes, self.session.selection_frame()
        if not nodes:
            return tag("span", _HOW, "som-hint")
        n_rows = int(frame.hits[nodes].sum())
        rows = text.count(n_rows, "sampled row" if frame.sampled else "row")
        words = tag("span", f"{rows} on {text.count(len(nodes), 'node')}", "som-key som-selected")
        if self._found:
            rest = "the rest" if frame.sampled else f"the other {len(frame.rows) - n_rows:,}"
            words += tag("span", rest, "som-key som-rest")
            words += tag("small", "Means, largest difference first")
        return words


class SelectedRows(BoxView):
    """A paged table of the rows on the selected nodes."""

    pace = 0.03

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-column")
        self._rows = PagedRows(self)
        self.children = [self._rows.widget]
        self.start()

    def draw(self) -> None:
        """List a page of the rows."""
        nodes = self.session.selected_nodes
        if self.changed("nodes", nodes):
            self._rows.pager.page = 0
        if self.changed("rows", nodes, self.now_and_then(), self._rows.pager.page):
            frame = self.session.selection_frame()
            self._rows.show(np.flatnonzero(frame.on(nodes)), frame=frame)


def selection_pane(explorer: Session) -> Any:
    """Make the explanation over the table."""
    return box("som-column", Differences(explorer), SelectedRows(explorer))
