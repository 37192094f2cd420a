"""Single rows on the map: the worst fitting, those that are sought, a journey, and new ones."""

import re
import warnings

import ipywidgets as w
import numpy as np

from somwidget.arrays import Ints
from somwidget.data.labels import Kind
from somwidget.io import TableWarning, read_table
from somwidget.scene import text
from somwidget.scene.subject import Variable
from somwidget.widgets import gestures
from somwidget.widgets.menus import Menu, by_name
from somwidget.widgets.panes.table import PagedRows
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, box, html, tag

_TABLE_ORDER = object()


class RowControls(BoxView):
    """Finds rows by label, lists the worst fitting, draws a trajectory and lays a file over."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-column")
        self._found: Ints | None = None
        self._order: object = None
        find = w.Text(description="Find", placeholder="a row’s label", continuous_update=False)
        path = w.Text(description="New rows", placeholder="a file’s path", continuous_update=False)
        self._journey = Menu(self, "Trajectory", self._travel)
        self._words, self._rows = html("som-heading"), PagedRows(self)
        controls = (
            self.bind(find, self._find),
            self._journey.widget,
            self.bind(path, self._lay_over),
        )
        self.children = [box("som-form", *controls), self._words, self._rows.widget]
        self.start()

    def draw(self) -> None:
        """List the rows that were found, or else the worst fitting."""
        session = self.session
        frame = session.scene.frame
        if self.changed("options", self._order):
            names = [name for name, v in session.subject.variables.items() if _can_order(v)]
            options = by_name(names, "none")
            self._journey.show(
                {"none": None, "in table order": _TABLE_ORDER} | options, self._order
            )
        if not self.changed("rows", id(self._found), self.now_and_then(), self._rows.pager.page):
            return
        if self._found is None:
            placed, words = np.argsort(-frame.matches.distance), "The worst-fitting rows"
        else:
            placed = np.flatnonzero(np.isin(frame.rows, self._found))
            words = f"{text.count(len(self._found), 'row')} found"
        self.put(
            self._words, value=tag("span", words) + tag("small", "in the sample") * frame.sampled
        )
        self._rows.show(placed)

    def _find(self, label: str) -> None:
        session = self.session
        self._found, self._rows.pager.page = None, 0
        if label.strip():
            self._found = session.subject.find(session.look.label, label)
            gestures.select(session, session.scene.frame.nodes_of(self._found))
        self._travel(self._order)

    def _travel(self, order: object) -> None:
        """Draw the rows that were found, or else all, in the order of a column."""
        subject = self.session.subject
        if order is None and self._order is None:
            return
        self._order = order
        rows = np.arange(subject.table.n_rows) if self._found is None else self._found
        if isinstance(order, str):
            variable = subject.variables[order]
            dated = variable.kind == Kind.DATE
            keys = variable.labels.codes[rows] if dated else variable.numbers(rows)
            known = keys >= 0 if dated else ~np.isnan(keys)
            rows = rows[known][np.argsort(keys[known], kind="stable")]
        shown = order is not None and len(rows)
        self.session.show_rows("trajectory", subject.take(rows) if shown else None)

    def _lay_over(self, path: str) -> None:
        with warnings.catch_warnings(action="ignore", category=TableWarning):
            self.session.show_rows("new", read_table(path.strip()) if path.strip() else None)


def _can_order(variable: Variable) -> bool:
    # Dates sort rightly as text only where the year leads and the rest is padded.
    if variable.kind == Kind.DATE:
        return all(re.match(r"\d{4}\D\d\d\D\d\d|-?\d+$", level) for level in variable.labels.levels)
    return variable.kind == Kind.NUMBER
