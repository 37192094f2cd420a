"""Runs that can be wound back, and that branch instead of forgetting."""

import math
from collections.abc import Callable, Iterator
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from somwidget.arrays import Floats
from somwidget.codebook import Codebook
from somwidget.data.table import Table
from somwidget.estimators.run import Run
from somwidget.estimators.som import SOM
from somwidget.training.events import Event, Measured
from somwidget.training.loop import Loop
from somwidget.training.plan import Plan

CHECKPOINT_BYTES = 256 << 20

_CHECKPOINTS_A_RUN = 128
_TRACE_POINTS = 200


def same_space(a: Codebook, b: Codebook) -> bool:
    """Tell whether two maps have the same columns, scaling and metric, so that QE compares."""
    x, y = a.encoding, b.encoding
    return (
        (a.metric, x.columns) == (b.metric, y.columns)
        and np.allclose(x.factor * x.unit, y.factor * y.unit, atol=0)
        and np.array_equal(x.log_scale, y.log_scale)
        and np.array_equal(x.muted, y.muted)
    )


@dataclass(eq=False)
class Branch:
    """One course of training, as far as it has been played.

    Attributes
    ----------
    som
        Its parameters, without the steering.
    given
        The plan that those parameters make.
    origin
        How it came about, in words.
    run
        The run at the furthest step reached.
    checkpoints
        The prototypes at some steps. The first is never dropped, so any step can be replayed.
    measured
        QE and TE, on the run's sample, at the steps that were shown.
    """

    number: int
    som: SOM
    given: Plan
    origin: str
    run: Run
    checkpoints: dict[int, Floats]
    measured: dict[int, tuple[float, float]] = field(default_factory=dict)

    @property
    def first(self) -> int:
        """The earliest step that it can show. A map that came trained has no earlier ones."""
        return min(self.checkpoints)

    @property
    def errors(self) -> tuple[float, float]:
        """QE and TE at the furthest step, on the run's sample."""
        loop = self.run.loop
        if loop.step not in self.trace():
            record = loop.describe(Measured(loop.codebook(), loop.sample))
            return record.quantization_error, record.topographic_error
        return self.trace()[loop.step]

    def trace(self) -> dict[int, tuple[float, float]]:
        """Give QE and TE by step, in order."""
        history = self.run.loop.history
        recorded = {r.step: (r.quantization_error, r.topographic_error) for r in history}
        return dict(sorted((self.measured | recorded).items()))

    def is_like(self, other: Branch) -> bool:
        """Tell whether two branches count steps and measure distances in the same way."""
        ours, theirs = self.run.loop, other.run.loop
        if ours.data is theirs.data:
            return True
        return ours.plan.batch == theirs.plan.batch and same_space(
            ours.codebook(), theirs.codebook()
        )

    def checkpoint_before(self, step: int) -> int:
        """Give the step of the last checkpoint up to ``step``."""
        return max(kept for kept in self.checkpoints if kept <= step)

    def at(self, step: int, plan: Plan | None = None) -> Run:
        """Give a new run that stands at the last checkpoint up to ``step``."""
        loop = self.run.loop
        start = self.checkpoint_before(step)
        codebook = loop.codebook().with_vectors(self.checkpoints[start])
        history = [record for record in loop.history if record.step <= start]
        run = copy(self.run)
        run.loop = Loop(loop.config, plan or loop.plan, loop.data, codebook, start, history)
        return run


class Timeline:
    """All the branches of one exploration, and a cursor: ``run``, on ``branch``."""

    def __init__(
        self, som: SOM, table: Table, sample_weight: Any, checkpoint_bytes: int = CHECKPOINT_BYTES
    ) -> None:
        """Begin with a trained ``som`` where it stands, or with an untrained one at step 0."""
        self.table, self.sample_weight = table, deepcopy(sample_weight)
        self.branches: list[Branch] = []
        self._budget = checkpoint_bytes
        self._listeners: dict[object, tuple[Callable[[Event], object], int]] = {}
        self._unsubscribe: list[Callable[[], None]] = []
        trained = som.__sklearn_is_fitted__()
        run = Run(som, table, sample_weight, resume=trained)
        self._start(som, run, "opened" if trained else "first run")

    @property
    def rewound(self) -> bool:
        """Whether the cursor stands before the furthest step of its branch."""
        return self.run is not self.branch.run

    def retrain(self, changes: dict[str, Any]) -> None:
        """Start afresh with some parameters changed, and the same seed unless it is among them."""
        kept = {"random_state": self.run.loop.config.seed, "steering": None}
        som = clone(self.branch.som).set_params(**kept | changes)
        self._start(som, Run(som, self.table, self.sample_weight), "retrained")

    def switch(self, branch: Branch) -> None:
        """Go to the furthest step of a branch."""
        self.branch = branch
        self._move(branch.run)

    def approach(self, step: int) -> None:
        """Go as near to a step as is possible without training, and never past it."""
        branch = self.branch
        if step >= branch.run.step:
            self._move(branch.run)
        elif not branch.checkpoint_before(step) <= self.run.step <= step:
            self._move(branch.at(step))

    def advance_some(self, target: float) -> None:
        """Train toward ``target`` for a moment, stopping where a checkpoint is due."""
        run, branch = self.run, self.branch
        spacing = max(1, run.loop.plan.n_steps // _CHECKPOINTS_A_RUN)
        stop = min(target, (run.step // spacing + 1) * spacing)
        run.loop.advance_some(min(stop, branch.run.step) if self.rewound else stop)
        if run.step % spacing == 0 and run.step not in branch.checkpoints:
            branch.checkpoints[run.step] = run.loop.codebook().vectors
            self._thin()
        if self.rewound and run.step == branch.run.step:
            self._move(branch.run)

    def note(self, quantization_error: float, topographic_error: float) -> None:
        """Put the cursor's errors on the trace, unless it has a point close by."""
        if self.run.loop.data.parts:
            # The views of such data have another sample than the history, so the trace would jag.
            return
        step, measured = self.run.step, self.branch.measured
        spacing = max(1, self.run.loop.plan.n_steps // _TRACE_POINTS)
        if all(shown // spacing != step // spacing for shown in measured):
            measured[step] = quantization_error, topographic_error

    def steer(self, **changes: float | str | None) -> None:
        """Steer from the cursor. At an earlier step, or after the end, that starts a branch."""
        if self.run.finished:
            self.extend(None, **changes)
        else:
            self._change(lambda run: run.steer(**changes), "steered", fork=self.rewound)

    def extend(self, steps: int | None, **changes: float | str | None) -> None:
        """Train further. The finished map stays, as a branch of its own."""
        fork = self.run.finished or self.rewound
        self._change(lambda run: run.extend(steps, **changes), "continued", fork=fork)

    def reset(self) -> None:
        """Go to the first step, with the schedules as they were before any steering."""
        branch = self.branch
        for other in [branch, *self.branches]:
            if other.given is branch.given and other.run.loop.plan.log == branch.given.log:
                self.switch(other)
                self.approach(other.first)
                return
        self._start(branch.som, branch.at(branch.first, branch.given), f"run {branch.number} reset")

    def subscribe(self, callback: Callable[[Event], object], every: int) -> Callable[[], None]:
        """Listen to whichever run the cursor is on; return what unsubscribes."""
        # The run refuses bad arguments before they are kept.
        self.run.subscribe(callback, every)()
        key = object()
        self._listeners[key] = callback, every
        self._move(self.run)

        def unsubscribe() -> None:
            self._listeners.pop(key, None)
            self._move(self.run)

        return unsubscribe

    def snapshot(self) -> SOM:
        """Give the map at the cursor, with parameters that repeat its steering."""
        som: SOM = self.run.snapshot().set_params(steering=self.run.steering or None)
        return som

    def replay(self, n_frames: int) -> Iterator[Run]:
        """Stop at evenly spaced steps up to the cursor, which stays where it is."""
        branch, run = self.branch, None
        for step in np.unique(np.linspace(branch.first, self.run.step, n_frames).astype(int)):
            if run is None or branch.checkpoint_before(step) > run.step:
                run = branch.at(step)
            run.loop.advance_to(step)
            yield run

    def finished(self) -> SOM:
        """Train the present branch to its end, and give the map."""
        self._move(self.branch.run)
        self.run.loop.advance_to(math.inf)
        return self.snapshot()

    def _start(self, som: SOM, run: Run, origin: str) -> None:
        checkpoints = {run.step: run.loop.codebook().vectors}
        self._add(Branch(len(self.branches) + 1, som, run.loop.plan, origin, run, checkpoints))

    def _change(self, change: Callable[[Run], None], verb: str, *, fork: bool) -> None:
        if not fork:
            change(self.run)
            return
        branch, step, plan = self.branch, self.run.step, self.run.loop.plan
        kept = {at: vectors for at, vectors in branch.checkpoints.items() if at <= step}
        kept[step] = self.run.loop.codebook().vectors
        past = Plan.of(plan.stages, [entry for entry in plan.log if entry["step"] <= step])
        new = replace(
            branch,
            number=len(self.branches) + 1,
            origin=f"run {branch.number} {verb} at step {step:,}",
            checkpoints=kept,
            measured={at: found for at, found in branch.measured.items() if at <= step},
        )
        new.run = new.at(step, past)
        change(new.run)
        self._add(new)

    def _add(self, branch: Branch) -> None:
        self.branches.append(branch)
        self.switch(branch)
        self._thin()

    def _move(self, run: Run) -> None:
        for unsubscribe in self._unsubscribe:
            unsubscribe()
        self.run = run
        self._unsubscribe = [run.subscribe(*listener) for listener in self._listeners.values()]

    def _thin(self) -> None:
        """Drop every other checkpoint of the fullest branch, until all fit the budget."""
        while True:
            held = {id(v): v.nbytes for b in self.branches for v in b.checkpoints.values()}
            fullest = max(self.branches, key=lambda branch: len(branch.checkpoints))
            if sum(held.values()) <= self._budget or len(fullest.checkpoints) == 1:
                return
            for step in sorted(fullest.checkpoints)[1::2]:
                del fullest.checkpoints[step]
