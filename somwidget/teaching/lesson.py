"""An explorer of toy data, which shows two spaces in place of the dashboard."""

from typing import Any

import numpy as np
import pandas as pd

from somwidget import checks
from somwidget.estimators.som import SOM
from somwidget.scene.look import Look
from somwidget.scene.subject import Subject
from somwidget.teaching.toys import TOYS, points_of, toy
from somwidget.tuning.timeline import Timeline
from somwidget.widgets.dashboard import PARTS, hidden_parts
from somwidget.widgets.explorer import Explorer
from somwidget.widgets.handle import Handle
from somwidget.widgets.notes import Failure
from somwidget.widgets.steering import Steering
from somwidget.widgets.transport import Transport
from somwidget.widgets.view import box, html, tag

#: The controls that a beginner can do without.
DECAY_CONTROLS = tuple(part for part in PARTS if "_decay" in part)


def table_of(data: Any, n_rows: int) -> pd.DataFrame:
    """Give the toy that ``data`` names, or the points that it holds."""
    if isinstance(data, str):
        return toy(checks.choice("data", data, TOYS, besides="points"), n_rows)
    return points_of(data)


def card(title: str, remark: str, *children: Any) -> Any:
    """Put a heading over a figure."""
    heading = html("som-heading", tag("span", title) + tag("small", remark))
    return box("som-titled", heading, *children)


class Lesson(Explorer):
    """Plays, steers and closes as an `Explorer` does. One node at a time is selected."""

    def __init__(self, table: pd.DataFrame, som: SOM, hide: Any, *, play: bool) -> None:
        hidden = hidden_parts(hide)
        subject = Subject(table)
        timeline = Timeline(som, subject.table, None)
        super().__init__(
            subject, timeline, Look(), hidden, "bqplot", play=checks.flag("play", play)
        )

    def assign(self, name: str, value: Any) -> None:
        """Let a newly selected node take the place of the last."""
        if name == "selected_nodes" and isinstance(value, set):
            value = np.array(sorted(value - set(self.selected_nodes)), dtype=int)
        super().assign(name, value)

    def parts(self) -> tuple[Any, Any, Any, Any]:
        """Make the grid, the data space, what goes above the two and what goes below."""
        raise NotImplementedError

    def _open(self, renderer: str, play: bool) -> Any:
        grid, space, above, below = self.parts()
        widget = box(
            "som som-dashboard som-lesson",
            self.shell,
            above,
            self._unless_hidden("transport", Transport),
            Failure(self),
            box(
                "som-two-spaces",
                card("The grid", "Nodes never move here.", grid),
                card("The data space", "Their prototypes do.", space),
                self._unless_hidden("steering", Steering),
            ),
            below,
        )
        self.assign("playing", play)
        return widget

    def _unless_hidden(self, name: str, make: Any) -> Any:
        return box("som-hidden") if name in self.hidden else make(self)

    def _display(self) -> None:
        # A lesson keeps no still picture.
        Handle._display(self)
