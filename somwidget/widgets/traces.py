"""Charts of the errors and the schedules over the steps of a run."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from somwidget import checks
from somwidget.arrays import Array
from somwidget.scene import text
from somwidget.training.plan import Plan
from somwidget.training.steering import QUANTITIES
from somwidget.tuning.timeline import Branch
from somwidget.widgets import charts
from somwidget.widgets.session import Session
from somwidget.widgets.spans import Span
from somwidget.widgets.steering import TITLES
from somwidget.widgets.view import BoxView, box, html, tag

_MOST_FAINT_TRACES = 8
_SCHEDULE_POINTS = 160


class Error(NamedTuple):
    """How QE or TE is charted: its place in a pair of errors, and the least that its axis spans."""

    place: int
    title: str
    tick_format: str
    least_top: float

    def points(self, branch: Branch) -> Array:
        """Give each noted step of a run beside its error."""
        pairs = [(step, errors[self.place]) for step, errors in branch.trace().items()]
        return np.array(pairs, dtype=float).reshape(-1, 2)


ERRORS = {
    "quantization": Error(0, "Quantization error", "~g", 0.0),
    "topographic": Error(1, "Topographic error", "~%", 0.1),
}


class _StepChart(BoxView):
    """A chart whose x axis is the step, under a heading."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "som-chart")
        self._heading = html("som-heading")
        self._x = Span()
        self._x_axis = charts.axis(self._x, "bottom", "~s")

    def _span(self, last: int) -> None:
        ticks = charts.ticks(0, last := max(1, last))
        charts.rescale(self, self._x_axis, 0, last, ticks[ticks == ticks.round()])


class ErrorTrace(_StepChart):
    """QE or TE by step, with the other runs' faintly behind it.

    Parameters
    ----------
    explorer : Explorer
    error : {"quantization", "topographic"}
    """

    def __init__(self, explorer: Session, error: str = "quantization") -> None:
        self._error = ERRORS[checks.choice("error", error, ERRORS)]
        super().__init__(explorer)
        y = Span()
        self._y_axis = charts.axis(y, "left", self._error.tick_format)
        self._others = charts.line(self._x, y, charts.MUTED, stroke_width=1)
        self.line = charts.line(self._x, y, charts.ACCENT)
        self.figure = charts.figure([self._others, self.line], [self._x_axis, self._y_axis])
        self.children = [self._heading, self.figure]
        self.start()

    def draw(self) -> None:
        """Extend the trace to the cursor."""
        timeline, frame = self.session.timeline, self.session.scene.frame
        step, branch = timeline.run.step, timeline.branch
        if not self.changed("trace", frame, branch, branch.run.loop.plan):
            return
        points = self._error.points(branch)
        # Steps and distances of another algorithm, scaling or metric would mislead on these axes.
        alike = [other for other in timeline.branches if other.is_like(branch)]
        faint = [b for b in alike if b is not branch or timeline.rewound][-_MOST_FAINT_TRACES:]
        if self.changed("others", *faint, *(other.run.step for other in faint)):
            lines = [self._error.points(other) for other in faint]
            joined = np.vstack(
                [np.empty((0, 2)), *(np.vstack([p, p[-1:] * [1, np.nan]]) for p in lines)]
            )
            charts.place(self, self._others, joined[:-1])
        self._span(max(other.run.n_steps for other in [branch, *faint]))
        highest = np.nanmax([*points[:, 1], *self._others.y, self._error.least_top])
        charts.reach(self, self._y_axis, highest)
        charts.place(self, self.line, points[points[:, 0] <= step])
        self.put(self._heading, value=self._words())

    def _words(self) -> str:
        frame, loop = self.session.scene.frame, self.session.timeline.run.loop
        value = text.errors(*frame.errors)[self._error.place]
        words = tag("span", self._error.title) + tag("b", value)
        if len(loop.sample) < len(loop.data):
            words += tag("small", "sample" if frame.sampled else "all rows")
        return words


class ScheduleChart(_StepChart):
    """The learning rate and the radius: solid in the past, dashed ahead, dotted where steered."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer)
        self._axes, self._planned, self.past, self.changes = {}, {}, {}, {}
        styles = zip(QUANTITIES, ["left", "right"], [charts.WARM, charts.COOL], strict=True)
        for quantity, side, color in styles:
            y = Span()
            self._axes[quantity] = charts.axis(y, side, tick_style={"fill": color})
            self._planned[quantity] = charts.line(
                self._x, y, color, stroke_width=1, line_style="dotted"
            )
            self.past[quantity] = charts.line(self._x, y, color)
            self.changes[quantity] = charts.dots(self._x, y, color, 30, apply_clip=False)
        marks = [*self._planned.values(), *self.past.values(), *self.changes.values()]
        self.figure = charts.figure(marks, [self._x_axis, *self._axes.values()], right=34)
        self.children = [self._heading, self.figure]
        self.start()

    def draw(self) -> None:
        """Show the plan, and how much of it is done."""
        run = self.session.timeline.run
        plan = run.loop.plan
        if self.changed("plan", plan):
            self._draw_plan(plan)
        if self.changed("past", plan, run.step):
            for quantity, schedule in plan.schedules.items():
                steps = self._planned[quantity].x
                steps = np.append(steps[steps < run.step], run.step)
                self.put(self.past[quantity], x=steps, y=schedule.at(steps.astype(int)))

    def _draw_plan(self, plan: Plan) -> None:
        self._span(plan.n_steps)
        for quantity in QUANTITIES:
            schedule = plan.schedules.get(quantity)
            for part in (self._axes, self._planned, self.past, self.changes):
                self.put(part[quantity], visible=schedule is not None)
            if schedule is None:
                continue
            bends = np.array([curve.first for curve in schedule.curves])
            even = np.linspace(0, plan.n_steps, _SCHEDULE_POINTS).astype(int)
            steps = np.unique(np.concatenate([even, bends, np.maximum(bends - 1, 0)]))
            values = schedule.at(steps)
            charts.reach(self, self._axes[quantity], float(values.max()))
            self.put(self._planned[quantity], x=steps.astype(float), y=values)
            logged = [e["step"] for e in plan.log if any(key.startswith(quantity) for key in e)]
            steered = np.array(logged, dtype=int)
            self.put(self.changes[quantity], x=steered.astype(float), y=schedule.at(steered))
        keys = [tag("span", TITLES[q], f"som-key som-{q}") for q in plan.schedules]
        self.put(self._heading, value="".join(keys))


def traces(explorer: Session) -> Any:
    """Make the three charts in a row."""
    views = {
        "quantization_error": partial(ErrorTrace, error="quantization"),
        "topographic_error": partial(ErrorTrace, error="topographic"),
        "schedule": partial(ScheduleChart),
    }
    shown = [make(explorer) for name, make in views.items() if name not in explorer.hidden]
    return box("som som-traces", *shown)
