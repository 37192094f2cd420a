"""Runs of any origin, made ready to be played side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from somwidget.data.screening import suitable
from somwidget.estimators.som import SOM
from somwidget.scene.subject import Subject
from somwidget.tuning.grid import describe
from somwidget.tuning.script import changed_parameters
from somwidget.tuning.timeline import CHECKPOINT_BYTES, Timeline
from somwidget.tuning.trials import Trial

MOST_RUNS = 4

_BUDGET = CHECKPOINT_BYTES // MOST_RUNS


@dataclass(frozen=True, eq=False)
class Entrant:
    """A run on a timeline of its own, so that playing it moves nothing of the user's.

    Attributes
    ----------
    is_still
        Whether it is a trained map whose training cannot be played again.
    """

    subject: Subject
    timeline: Timeline
    color: str | None
    is_still: bool = False

    @classmethod
    def of_som(cls, som: SOM, subject: Subject, weights: Any, color: str | None) -> Entrant:
        """Take an untrained map's parameters, or a trained map and, if it repeats, its run."""
        if not som.__sklearn_is_fitted__():
            som = clone(som)
            som.columns = suitable(subject.table, {color}) if som.columns is None else som.columns
            # One seed for all, so that the runs differ only in what the user has set.
            som.random_state = 0 if som.random_state is None else som.random_state
            return cls(subject, Timeline(som, subject.table, weights, _BUDGET), color)
        still = Timeline(som.with_state(som.state()), subject.table, weights, _BUDGET)
        again = _repeated(som, subject, weights)
        return cls(subject, again or still, color, is_still=again is None)

    @classmethod
    def of_trial(cls, trial: Trial) -> Entrant:
        """Take a map of a sweep, with the rows that it was trained on."""
        subject = Subject(trial.subject.data)
        color = subject.name_of(trial.color, "color")
        return cls.of_som(clone(trial.som), subject, trial.split.training, color)

    @classmethod
    def of_timeline(cls, source: Timeline, subject: Subject, color: str | None) -> Entrant:
        """Take the present branch of an exploration, steering and all."""
        subject.refuse_sample("A comparison", "Compare maps on a sample of your own, as X.")
        som, loop = source.branch.som, source.branch.run.loop
        if not som.__sklearn_is_fitted__():
            som = clone(som).set_params(random_state=loop.config.seed)
        elif loop.plan.log == source.branch.given.log:
            return cls.of_som(som, subject, source.sample_weight, color)
        timeline = Timeline(som, subject.table, source.sample_weight, _BUDGET)
        timeline.run.loop.plan = loop.plan
        return cls(subject, timeline, color)

    @property
    def length(self) -> int:
        """The number of steps that are planned to be played."""
        branch = self.timeline.branch
        return 0 if self.is_still else branch.run.loop.plan.n_steps - branch.first

    @property
    def progress(self) -> float:
        """The share of those steps that is done; all, for a run that has stopped early."""
        run, first = self.timeline.run, self.timeline.branch.first
        return 1.0 if self.is_still or run.finished else (run.step - first) / self.length

    def step_at(self, progress: float) -> int:
        """Give the step at a share of the run."""
        branch = self.timeline.branch
        return min(branch.first + round(progress * self.length), branch.run.n_steps)


def names_of(entrants: Sequence[Entrant]) -> list[str]:
    """Name each run by the parameters in which the runs differ."""
    given = [changed_parameters(entrant.timeline.branch.som) for entrant in entrants]
    names = []
    for entrant, parameters in zip(entrants, given, strict=True):
        own = {
            name: value
            for name, value in parameters.items()
            if name not in ("steering", "progress")
            and any(name not in other or repr(other[name]) != repr(value) for other in given)
        }
        parts = describe(own), "steered" * bool(entrant.timeline.run.steering)
        names.append(", ".join(filter(None, parts)) or "baseline")
    return names


def _repeated(som: SOM, subject: Subject, weights: Any) -> Timeline | None:
    """Train again, giving up at the first sign that the map came about in another way."""
    state = som.state()
    again = clone(som).set_params(random_state=state.seed, steering=som.steering_ or None)
    if som.columns is None and state.input_names not in (None, subject.table.names):
        again.columns = list(state.input_names or ())
    try:
        timeline = Timeline(again, subject.table, weights, _BUDGET)
    except ValueError:  # These rows cannot have been its training data.
        return None
    run, known = timeline.run, {record.step: record for record in state.history}
    while state.step and not run.finished:
        timeline.advance_some(np.inf)
        record = run.loop.history[-1]
        if record.quantization_error != known.get(record.step, record).quantization_error:
            return None
    if not (state.step and np.array_equal(run.loop.codebook().prototypes, som.prototypes_)):
        return None
    timeline.approach(0)
    return timeline
