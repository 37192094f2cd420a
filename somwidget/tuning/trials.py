"""One map of a sweep: trained on most of the rows, and measured on the rest too."""

import math
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from somwidget import checks
from somwidget.analysis import errors
from somwidget.arrays import Floats
from somwidget.data.rows import sample_of
from somwidget.data.table import Table
from somwidget.estimators.fitted import Fitted
from somwidget.estimators.run import Run
from somwidget.estimators.som import SOM
from somwidget.scene.subject import Subject
from somwidget.training.dataset import check_row_weights
from somwidget.training.loop import Loop
from somwidget.tuning.grid import Setting

# Up to some tens of milliseconds in the kernel, keeping the history costs as much as training.
_WORK_OF_A_LIGHT_RUN = 1 << 29


class Errors(NamedTuple):
    """QE and TE on the training rows, and on the held-out rows."""

    quantization_error: float = math.nan
    topographic_error: float = math.nan
    holdout_quantization_error: float = math.nan
    holdout_topographic_error: float = math.nan


class Outcome(NamedTuple):
    """A trained map and its errors, or else why there is none."""

    som: SOM | None = None
    errors: Errors = Errors()
    failure: str | None = None

    @classmethod
    def failed(cls, error: BaseException) -> Outcome:
        """Record an error."""
        return cls(failure=f"{type(error).__name__}: {error}")


@dataclass(frozen=True, eq=False)
class Split:
    """The rows' weights in training and in the test. Each row has a weight in only one of them."""

    training: Floats
    holdout: Floats

    @classmethod
    def of(cls, table: Table, share: object, sample_weight: Any, seed: int) -> Split:
        """Hold out a share of the rows that have a weight."""
        share = checks.number("holdout", share, high=1)
        weights = check_row_weights(sample_weight, table)
        weights = np.ones(table.n_rows) if weights is None else weights
        rows = np.flatnonzero(weights)
        size = math.ceil(share * len(rows))
        if size == len(rows):
            raise ValueError(
                f"holdout={share:g} leaves none of the {len(rows)} rows to train on. Lower it."
            )
        held = np.zeros(table.n_rows, dtype=bool)
        held[rows[sample_of(len(rows), size, seed)]] = True
        return cls(np.where(held, 0.0, weights), np.where(held, weights, 0.0))


@dataclass(frozen=True, eq=False)
class Trial:
    """One row of a sweep's results. `compare` takes it as it is."""

    number: int
    setting: Setting
    seed: int
    outcome: Outcome
    subject: Subject = field(repr=False)
    split: Split = field(repr=False)
    color: Any = field(repr=False)

    @property
    def som(self) -> SOM:
        """A copy of the map, which was trained without the held-out rows."""
        return self._trained.with_state(self._state)

    @property
    def name(self) -> str:
        """The setting and the seed in words."""
        return f"{self.setting.name}, seed {self.seed}"

    def __repr__(self) -> str:
        return f"<Trial {self.number}: {self.name}>"

    @property
    def _trained(self) -> SOM:
        if self.outcome.som is None:
            raise ValueError(f"Row {self.number} ({self.name}) failed. {self.outcome.failure}")
        return self.outcome.som

    @cached_property
    def _state(self) -> Fitted:
        state = self._trained.state()
        if state.history:
            return state
        again = Run(self._trained, self.subject.table, self.split.training).finish()
        return replace(state, history=again.state().history)


class _Unrecorded(Loop):
    """The loop without its history, which `Trial` makes up for the few maps that are looked at."""

    def record(self) -> None:
        pass


class Halt(threading.Event):
    """Tells threads to give up. A worker in another process gets one that is never set."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Halt, ()


def attempt(
    number: int, som: SOM, table: Table, split: Split, halt: Halt
) -> tuple[int, Outcome | None]:
    """Train and measure one map, unless halted. The number tells results apart as they return."""
    try:
        run = Run(som, table, split.training)
        if _is_light(loop := run.loop):
            run.loop = _Unrecorded(loop.config, loop.plan, loop.data, loop.codebook())
        while run.loop.advance_some(math.inf):
            if halt.is_set():
                return number, None
        trained = run.snapshot()
        matches, found = trained.match(table), []
        for weights in (split.training, split.holdout):
            if weights.any():
                found.append(errors.quantization_error(matches, weights))
                found.append(errors.topographic_error(trained.lattice_, matches, weights))
    except Exception as error:
        return number, Outcome.failed(error)
    return number, Outcome(trained, Errors(*found))


def _is_light(loop: Loop) -> bool:
    codebook = loop.codebook()
    # Early stopping goes by the history, and the user's metric is slow at any size.
    if loop.config.patience or codebook.metric.function:
        return False
    shown = loop.n_steps * len(loop.data) // loop.steps_per_epoch
    return shown * codebook.vectors.size <= _WORK_OF_A_LIGHT_RUN
