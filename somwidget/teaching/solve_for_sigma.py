"""An exercise that checks its answers."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import bqplot as bq
import ipywidgets as w
import numpy as np

from somwidget import neighborhoods
from somwidget.lattice import make_lattice
from somwidget.scene import text
from somwidget.teaching import words
from somwidget.teaching.exercise import Exercise
from somwidget.teaching.figures import dots, labels
from somwidget.teaching.lesson import card
from somwidget.widgets import charts
from somwidget.widgets.shell import Shell
from somwidget.widgets.view import box, dispose, html, tag


class SolveForSigma:
    """Given α, x − m, two cells and a wanted step, find h and σ².

    Parameters
    ----------
    exercise : Exercise, optional
        The first one. By default that whose σ² is about 18.03.
    random_state : int, optional
        The seed of the fresh exercises. With one, a whole class gets the same ones.

    Attributes
    ----------
    exercise : Exercise
    widget : ipywidgets.Widget

    Examples
    --------
    >>> quiz = SolveForSigma()
    >>> quiz.answer(h=0.5, sigma_squared=18.03)
    True
    >>> quiz.close()
    """

    def __init__(self, exercise: Exercise | None = None, random_state: int | None = None) -> None:
        self.exercise = _checked(exercise) or Exercise()
        self._rng = np.random.default_rng(random_state)
        self._grid, self._curve = _Cells(), _Curve()
        self._question, self._working = html("som-question"), html("som-sheet")
        self._fields = [w.Text(description=n, continuous_update=False) for n in ("h =", "σ² =")]
        self._verdicts = [html("som-verdict"), html("som-verdict")]
        for field in self._fields:
            field.observe(lambda _change: self.check(), "value")
        buttons = [
            _button("Check", "check", self.check).add_class("som-primary"),
            _button("Show the working", "list-ol", self.show_working),
            _button("New exercise", "random", self.new_exercise),
        ]
        answers = zip(self._fields, self._verdicts, strict=True)
        self.widget = box(
            "som som-dashboard som-lesson",
            # It brings the styles. There is no run here, so its messages need no answer.
            Shell(lambda *_: None, lambda _shown: None),
            box(
                "som-quiz",
                card(
                    "Solve for σ",
                    "",
                    self._question,
                    *(box("som-answer", *pair) for pair in answers),
                    box("som-buttons", *buttons),
                ),
                card("The grid", "", self._grid.figure),
                card("Your neighborhood", "", self._curve.figure),
            ),
            self._working,
        )
        self.new_exercise(self.exercise)

    def new_exercise(self, exercise: Exercise | None = None) -> None:
        """Set the given exercise, or a fresh one."""
        self.exercise = it = _checked(exercise) or Exercise.random(self._rng)
        given = {
            "The learning rate": f"α = {text.number(it.learning_rate, digits=6)}",
            "The BMU’s row and column": words.vector(it.bmu),
            "The node’s row and column": words.vector(it.node),
            "From its prototype to the row": f"x − m = {words.vector(it.difference, 6)}",
            "The step that it should take": f"Δm = {words.vector(it.step, 6)}",
        }
        rule = "Δm = α · h · (x − m), where h = exp(−d² / 2σ²)"
        rows = "".join(f"<tr>{tag('th', a)}<td>{tag('b', b)}</td></tr>" for a, b in given.items())
        self._question.value = (
            f"Which weight h, and which σ², give the node its step?{tag('p', rule, 'som-formula')}"
            f'<table class="som-working">{rows}</table>'
        )
        self._working.value = ""
        self._grid.draw(it)
        self.answer("", "")

    def answer(self, h: float | str = "", sigma_squared: float | str = "") -> bool:
        """Fill in the two answers, and `check` them."""
        self._fields[0].value, self._fields[1].value = str(h), str(sigma_squared)
        return self.check()

    def check(self) -> bool:
        """Mark the answers, and tell whether both are right to within 1%."""
        it, answers = self.exercise, [_parsed(field.value) for field in self._fields]
        marks = []
        for place, judge in enumerate([it.judge_h, it.judge_sigma_squared]):
            answer = answers[place]
            right, why = (
                (False, "Type a number, such as 0.25.") if answer is None else judge(answer)
            )
            verdict = tag("span", why, "som-right" if right else "som-wrong")
            self._verdicts[place].value = verdict if self._fields[place].value.strip() else ""
            marks.append(right)
        self._curve.draw(it, *answers)
        return all(marks)

    def show_working(self) -> None:
        """Write out the solution."""
        self._working.value = words.working(self.exercise.working())

    def close(self) -> None:
        """Free every widget."""
        dispose(self.widget)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        return self.widget._repr_mimebundle_(**options) if self.widget.comm else {}

    def __repr__(self) -> str:
        return f"<SolveForSigma of {self.exercise}>"


class _Cells:
    """The two cells, and the right triangle between them."""

    def __init__(self) -> None:
        scales = {"x": charts.linear(), "y": charts.linear(reverse=True)}
        line = partial(charts.line, scales["x"], scales["y"])
        self._cells = line("var(--jp-layout-color0)")
        self._cells.close_path, self._cells.fill = True, "inside"
        self._legs = line(charts.INK, stroke_width=1, line_style="dashed")
        self._way = line(charts.INK, stroke_width=2)
        self._names = labels(scales, 11, align="middle", colors=[charts.INK], y_offset=-24)
        self._axes = [
            charts.axis(scales["x"], "bottom", label="column", label_offset="30px"),
            charts.axis(scales["y"], "left", label="row", label_offset="26px", grid_lines="none"),
        ]
        marks = [self._cells, self._legs, self._way, self._names]
        self.figure = charts.figure(marks, self._axes, top=16, bottom=36)
        self.figure.min_aspect_ratio = self.figure.max_aspect_ratio = 1

    def draw(self, exercise: Exercise) -> None:
        lattice, side = make_lattice(exercise.shape, "rect"), exercise.shape[0]
        cells = lattice.outlines()
        for axis in self._axes:
            axis.scale.min, axis.scale.max = -0.5, side - 0.5
            axis.tick_values = np.arange(0, side, 1 + side // 11)
        colors = dict(zip(exercise.nodes, [charts.ACCENT, charts.WARM], strict=True))
        fills = [colors.get(node, "var(--jp-layout-color2)") for node in cells.nodes]
        _move(self._cells, *np.moveaxis(cells.polygons, -1, 0), fill_colors=fills)
        x, y = lattice.positions[exercise.nodes].T
        _move(self._way, x, y)
        _move(self._legs, x[[0, 0, 1]], y[[0, 1, 1]])
        _move(self._names, x, y, text=["BMU", "node"])


class _Curve:
    """The Gaussian of the student's σ², which should pass through their h."""

    def __init__(self) -> None:
        x, y = charts.linear(), charts.linear(0, 1.12)
        self._bell = charts.line(x, y, charts.COOL, stroke_width=2)
        self._node = charts.line(x, y, charts.WARM, stroke_width=1, line_style="dashed")
        self._h = dots({"x": x, "y": y}, 80, charts.WARM)
        self._hint = labels({}, 11, colors=["var(--jp-ui-font-color2)"], font_weight="normal")
        ticks = np.linspace(0, 1, 5)
        axes = [
            charts.axis(x, "bottom", label="d, the distance on the grid", label_offset="30px"),
            charts.axis(y, "left", label="h", label_offset="34px", tick_values=ticks),
        ]
        marks = [self._node, self._bell, self._h, self._hint]
        self.figure = charts.figure(marks, axes, bottom=36, left=46)

    def draw(self, exercise: Exercise, h: float | None, sigma_squared: float | None) -> None:
        distance = math.sqrt(exercise.squared_distance)
        reach = max(4, math.ceil(1.6 * distance))
        axis = self.figure.axes[0]
        axis.scale.max, axis.tick_values = reach, charts.ticks(0, reach, 7)
        _move(self._node, [distance] * 2, [0, 1])
        _move(self._h, [distance], [h or 0.0], visible=h is not None and 0 <= h <= 1)
        distances = np.linspace(0, reach, 100)
        radius = math.sqrt(max(0.0, sigma_squared or 0.0))
        (bell,) = neighborhoods.weights("gaussian", distances, np.array([radius]))
        _move(self._bell, distances, bell, visible=radius > 0)
        hint = "It should pass through your h." if radius else "Your σ² draws a curve here."
        _move(self._hint, [0.03], [0.945], text=[hint])


def _move(mark: bq.Mark, x: Any, y: Any, **more: Any) -> None:
    with mark.hold_sync():
        for name, value in {"x": np.asarray(x, float), "y": np.asarray(y, float), **more}.items():
            setattr(mark, name, value)


def _button(label: str, icon: str, command: Callable[[], object]) -> Any:
    button = w.Button(description=label, icon=icon)
    button.on_click(lambda _button: command())
    return button


def _checked(exercise: object) -> Exercise | None:
    if exercise is None or isinstance(exercise, Exercise):
        return exercise
    raise TypeError(f"exercise must be an Exercise; got {type(exercise).__name__}.")


def _parsed(typed: str) -> float | None:
    """Read a decimal, with a point or a comma, or a fraction."""
    top, slash, bottom = typed.replace(",", ".").replace("−", "-").partition("/")
    try:
        value = float(top) / (float(bottom) if slash else 1)
    except ValueError, ZeroDivisionError:
        return None
    return value if math.isfinite(value) else None
