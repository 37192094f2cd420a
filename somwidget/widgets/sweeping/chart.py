"""QE against TE for a sweep's settings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from somwidget.arrays import Array
from somwidget.tuning.ranking import League, Standing
from somwidget.tuning.trials import Trial
from somwidget.widgets import charts
from somwidget.widgets.spans import Span
from somwidget.widgets.traces import ERRORS
from somwidget.widgets.view import View

_MARGIN = 0.08


class SweepChart:
    """A dot for each map, tied to its setting's mean; the Pareto front; and two rings.

    It is a part of a view. ``on_click`` and ``on_hover`` are called with a `Trial`.
    """

    def __init__(
        self, view: View, on_click: Callable[[Trial], object], on_hover: Callable[[Trial], object]
    ) -> None:
        self._view = view
        x, y = Span(), Span()
        self._axes = (
            charts.axis(y, "left", label_offset="44px"),
            charts.axis(x, "bottom", "~%", label_offset="32px"),
        )
        dots = partial(charts.dots, x, y)
        self.spokes = charts.line(x, y, charts.MUTED, stroke_width=1)
        self.front = charts.line(x, y, charts.ACCENT, stroke_width=1.5, interpolation="step-after")
        self.maps, self.means = dots(charts.MUTED, 28), dots(charts.MUTED, 100)
        ring = {"fill": False, "stroke_width": 2, "enable_hover": False}
        self.suggested, self.opened = dots(charts.WARM, 320, **ring), dots(charts.COOL, 170, **ring)
        self._trials: dict[Any, Sequence[Trial]] = {self.maps: [], self.means: []}
        for mark in self._trials:
            mark.on_element_click(self._handler(on_click))
            mark.on_hover(self._handler(on_hover))
        marks = [self.spokes, self.front, self.suggested, self.opened, self.maps, self.means]
        self.figure = charts.figure(marks, list(self._axes), left=58, bottom=42)

    def show(self, league: League, opened: Trial | None) -> None:
        """Draw the settings of one league."""
        standings = league.standings
        trials = [trial for standing in standings for trial in standing.trials]
        points = np.vstack([standing.points for standing in standings])
        ties = np.array([[s.mean, point] for s in standings for point in s.points])
        self._trials = {self.maps: trials, self.means: [s.typical for s in standings]}
        self._frame(points, "held-out" if standings[0].held_out else "training")
        self._place(self.maps, points)
        charts.stroke(self._view, self.spokes, ties[..., ::-1])
        self._place(self.front, _means(league.front))
        colors = [charts.ACCENT if s in league.front else charts.GRAY for s in standings]
        self._place(self.means, _means(standings), colors=colors)
        suggested = [s for s in standings if league.suggestion.trial in s.trials]
        self._place(self.suggested, _means(suggested))
        self._place(self.opened, points[[trial is opened for trial in trials]])

    def _frame(self, points: Array, rows: str) -> None:
        for axis, error, values in zip(self._axes, ERRORS.values(), points.T, strict=True):
            margin = _MARGIN * (np.ptp(values) or values.max() or 0.1)
            low, high = float(values.min() - margin), float(values.max() + margin)
            charts.rescale(self._view, axis, low, high, charts.ticks(max(low, 0), high, most=8))
            self._view.put(axis, label=f"{error.title} on the {rows} rows")

    def _place(self, mark: Any, errors: Array, **more: Any) -> None:
        # TE runs across.
        charts.place(self._view, mark, errors[:, ::-1], **more)

    def _handler(self, command: Callable[[Trial], object]) -> Callable[[Any, Any], None]:
        def handle(mark: Any, event: Any) -> None:
            # The page may still show the dots of another league.
            for trial in self._trials[mark][event["data"]["index"] :][:1]:
                command(trial)

        return handle


def _means(standings: Sequence[Standing]) -> Array:
    return np.array([standing.mean for standing in standings])
