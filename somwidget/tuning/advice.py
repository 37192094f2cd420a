"""Plain advice on a finished run, given only where the evidence is there.

A good map of hard data can have a higher TE, and more folds, than a bad map of easy data. So a
fault of training needs two things: a sign on the map, and a setting that would cause that sign.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from somwidget.arrays import Floats
from somwidget.estimators.run import Run
from somwidget.lattice import suggest_shape
from somwidget.scene import text
from somwidget.scene.frame import Frame
from somwidget.training import defaults
from somwidget.tuning.evidence import Drape, Spread

_SCHEDULE_POINTS = 1000

# A map unfolds while the radius is at least this share of its usual start. That takes some ten
# rows' worth of full-rate steps, or a few epochs in batch.
_WIDE, _UNFOLDING_PULL, _UNFOLDING_EPOCHS = 0.6, 20, 2
_FLAT, _FLIPPED, _DISORDERED = 0.9, 0.2, 0.55
# A thin map has no inside to twist, and a long one must wind through the data to fill it.
_LEAST_SIDE, _MOST_ASPECT = 4, 2.6

# By default the radius comes this near to its end only in the last fifth of a run.
_NARROW, _EARLY, _HIGH_TE, _RISE = 1.15, 0.7, 0.15, 1.2

# By default the rates of all steps add up to about 30 for each node, and batch has 40 epochs.
_SHORT_PULL, _SHORT_EPOCHS, _FALL = 6, 8, 0.02

_EMPTY, _OVERSIZE, _DESERTED, _LEAST_NODES = 0.5, 1.5, 0.8, 16
_RULING_SHARE, _RULING_SPREAD = 0.65, 8
_STRAY_SHARE, _STRAY_DEVIATIONS = 0.5, 10


@dataclass(frozen=True)
class Advice:
    """A fault, and what to do about it.

    Attributes
    ----------
    kind : {"outlier", "column", "twisted", "radius", "falling", "empty"}
    text : str
        The evidence and the control to turn, as plain text. It may hold the user's column names.
    """

    kind: str
    text: str


def advise(frame: Frame, run: Run) -> list[Advice]:
    """Say what is wrong with a finished run: faults of the data first, then those of training.

    Parameters
    ----------
    frame : Frame
        The run's map, with all of its rows placed.
    run : Run
    """
    case = _Case(frame, run)
    return [Advice(kind, words) for kind, rule in _RULES.items() if (words := rule(case))]


@dataclass(frozen=True)
class _Case:
    frame: Frame
    run: Run

    @cached_property
    def spread(self) -> Spread:
        return Spread(self.frame.codebook, self.run.loop.data)

    @cached_property
    def usual_radius(self) -> tuple[float, float]:
        loop, lattice = self.run.loop, self.frame.codebook.lattice
        return defaults.radius(
            lattice, loop.config.neighborhood, len(loop.data), batch=loop.plan.batch
        )

    @cached_property
    def radii(self) -> Floats:
        """The radius in each of some equal parts of the run."""
        return self._course("radius")

    @cached_property
    def pulls(self) -> Floats:
        """The sum of the learning rates in each of those parts; in batch, its epochs."""
        steps = np.full(len(self.radii), self.run.step / max(1, len(self.radii)))
        return steps if self.run.loop.plan.batch else steps * self._course("learning_rate")

    def _course(self, quantity: str) -> Floats:
        count = min(self.run.step, _SCHEDULE_POINTS)
        steps = np.linspace(0, self.run.step, count, endpoint=False).astype(int)
        return self.run.loop.plan.schedules[quantity].at(steps) if count else np.empty(0)


def _outlier(case: _Case) -> str | None:
    stray, encoding = case.spread.stray(case.frame.matches), case.frame.codebook.encoding
    if stray is None or stray.share < _STRAY_SHARE or stray.deviations < _STRAY_DEVIATIONS:
        return None
    is_logged = encoding.log_scale[encoding.columns.firsts[stray.column]]
    other_way = "take the column out of Columns" if is_logged else "add the column to Log"
    return (
        f"One cell rules {encoding.columns.items[stray.column].name!r}: "
        f"{case.frame.table_subject.table.row_name(stray.row)} lies "
        f"{text.number(stray.deviations, digits=2)} standard deviations from the rest, and holds "
        f"{text.percent(stray.share)} of the column's variance. "
        f"Correct it in the data, or {other_way} under Setup."
    )


def _column(case: _Case) -> str | None:
    squares, encoding = case.spread.by_column, case.frame.codebook.encoding
    leader = int(squares.argmax())
    others = np.delete(squares, leader)
    if not others.any():
        return None
    share = squares[leader] / squares.sum()
    times = math.sqrt(squares[leader] / np.median(others[others > 0]))
    feature = encoding.columns.firsts[leader]
    factor = encoding.factor[feature] * (1 if encoding.unit_length else encoding.unit)
    # Standardized already, it leads only because the others are squeezed by their own outliers.
    is_standard = math.isclose(factor, encoding.standard_factor[feature]) and factor != 1
    if share < _RULING_SHARE or times < _RULING_SPREAD or is_standard:
        return None
    remedy = 'Set Scaling to "standard" under Setup.'
    if factor != 1:
        remedy = "Take it out of Columns under Setup, or lower its weight in column_weights."
    return (
        f"{encoding.columns.items[leader].name!r} rules the distances: it makes up "
        f"{text.percent(share)} of them, and spreads {text.number(times, digits=2)} times as far "
        f"as a typical column. {remedy}"
    )


def _twisted(case: _Case) -> str | None:
    lattice, batch = case.frame.codebook.lattice, case.run.loop.plan.batch
    # A closed map has to double back on flat data.
    if lattice.topology != "plane" or min(lattice.shape) < _LEAST_SIDE:
        return None
    start, _ = case.usual_radius
    wide = case.radii >= _WIDE * start
    if case.pulls[wide].sum() >= (_UNFOLDING_EPOCHS if batch else _UNFOLDING_PULL):
        return None
    if (drape := Drape.of(case.frame.codebook)) is None:
        return None
    if drape.flatness >= _FLAT and drape.flipped >= _FLIPPED:
        sign = f"{text.percent(drape.flipped)} of it lies face down on the data"
    elif drape.order <= _DISORDERED and lattice.span <= _MOST_ASPECT * min(lattice.shape):
        sign = f"its sides follow only {text.percent(drape.order)} of the data's two main axes"
    else:
        return None
    if not wide.any():
        remedy = f'Press "Reset", raise Radius "Now" to about {start:.2g} and play again'
    elif not batch and case.pulls.max() < 0.1 * case.run.step / len(case.pulls):
        rate, _ = defaults.LEARNING_RATE
        remedy = f'Press "Reset", raise Learning rate "Now" to about {rate:g} and play again'
    else:
        remedy = 'Keep the radius wide for longer: lower its "Decay speed", or raise Epochs'
    return f"The map is twisted: {sign}. {remedy}."


def _radius(case: _Case) -> str | None:
    start, end = case.usual_radius
    run, (_, error) = case.run, case.frame.errors
    if not run.loop.plan.planned or start < 2 * end or error < _HIGH_TE:
        return None
    wide = np.flatnonzero(case.radii > _NARROW * end)
    step = (wide[-1] + 1) * run.step / len(case.radii) if len(wide) else 0
    # Further training rests at the last radius, and makes no earlier fall of it.
    if (share := step / min(run.step or 1, run.loop.plan.planned)) > _EARLY or not run.step:
        return None
    # On a thin curve TE is high at any radius, and a wider one would not lower it.
    history = run.loop.history
    before = [record.topographic_error for record in history if 0 < record.step <= step]
    if before and history[-1].topographic_error < _RISE * before[-1]:
        return None
    cause = (
        f"The radius fell too early: it was down to {_NARROW * end:.2g} after "
        f"{text.percent(share)} of the run"
    )
    turns = [f'raise Radius "At the end" to about {end:.2g}']
    if not len(wide):
        cause = f"The radius was never above {_NARROW * end:.2g}"
        turns = [f'raise Radius "Now" to about {start:.2g}', f'"At the end" to {end:.2g}']
    elif case.radii[-1] >= end / _NARROW:
        turns = ['keep Radius "Decay speed" at 1 or lower']
    return (
        f"{cause}, and {text.percent(error)} of the rows are topographic errors. "
        f'Press "Reset", {", ".join(turns)} and play again.'
    )


def _falling(case: _Case) -> str | None:
    loop = case.run.loop
    # QE falls to the last step of any good run too, as the radius narrows.
    short = _SHORT_EPOCHS if loop.plan.batch else _SHORT_PULL * case.frame.n_nodes
    earlier = [record for record in loop.history if 0 < record.step <= 0.8 * loop.step]
    if case.pulls.sum() > short or not earlier or not earlier[-1].quantization_error:
        return None
    before, last = earlier[-1], loop.history[-1]
    if (fall := 1 - last.quantization_error / before.quantization_error) < _FALL:
        return None
    steps = text.count(last.step - before.step, "epoch" if loop.plan.batch else "step")
    return (
        f"The error is still falling: it lost {text.percent(fall)} in the last {steps} of a short "
        'run. Press "Train more", or raise Epochs under Setup.'
    )


def _empty(case: _Case) -> str | None:
    frame, lattice = case.frame, case.frame.codebook.lattice
    used = int(np.count_nonzero(frame.hits))
    share = 1 - used / frame.n_nodes
    aspect = 1.0 if lattice.topology == "sphere" else lattice.span / min(lattice.shape)

    def suggested(n_rows: int) -> tuple[int, ...]:
        shape = suggest_shape(n_rows, aspect, lattice.grid, lattice.topology)
        return tuple(np.ravel(shape).tolist())

    # The gaps between tight clusters leave nodes empty on a map of any size.
    oversize = frame.n_nodes > _OVERSIZE * math.prod(suggested(len(frame.rows)))
    if share < (_EMPTY if oversize else _DESERTED) or frame.n_nodes < _LEAST_NODES:
        return None
    # Rows that repeat fill no more nodes than they have values.
    sides = suggested(min(len(frame.rows), math.ceil((used / 4) ** 2)))
    if lattice.span == frame.n_nodes:
        sides = (1, math.prod(sides))
    size = " × ".join(map(str, sides)) + " nodes" * (len(sides) == 1)
    return (
        f"{text.percent(share)} of the nodes are empty: the rows fill only {used:,} of "
        f"{frame.n_nodes:,}. Lower Map size under Setup to about {size}."
    )


_RULES: dict[str, Callable[[_Case], str | None]] = {
    "outlier": _outlier,
    "column": _column,
    "twisted": _twisted,
    "radius": _radius,
    "falling": _falling,
    "empty": _empty,
}
