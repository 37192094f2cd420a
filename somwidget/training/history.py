"""The errors at fixed steps of a run, and when they say that it can stop."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from somwidget.training.config import Patience
from somwidget.training.plan import Plan

#: Of more rows than this, the history, events and traces measure a fixed sample.
SAMPLE_SIZE = 2000

_RECORDS = 25


class Record(NamedTuple):
    """One row of the history."""

    step: int
    learning_rate: float
    radius: float
    quantization_error: float
    topographic_error: float


def next_record(plan: Plan, step: int, records: int = _RECORDS) -> int:
    """Give the first step after ``step`` at which to measure, for so many records a run."""
    place, stop = plan.segment_at(step)
    segment = plan.segments[place]
    interval = math.ceil(max(segment.length, plan.planned) / records)
    return min(stop, step + interval - (step - segment.first) % interval)


def has_settled(history: Sequence[Record], plan: Plan, patience: Patience | None) -> bool:
    """Tell whether the last segment has stopped improving.

    A wide neighborhood keeps QE high and level for reasons that have nothing to do with
    convergence, so records count only once the radius is down to 1, or to where it will end.
    """
    # A replay knows its log in advance, and must not stop short of a change that the run saw.
    if patience is None or not history or (plan.log and history[-1].step <= plan.log[-1]["step"]):
        return False
    narrow = max(1.0, plan.value("radius", plan.n_steps))
    first = plan.segments[-1].first
    errors = [r.quantization_error for r in history if r.step > first and r.radius <= narrow]
    earlier, recent = errors[: -patience.checks], errors[-patience.checks :]
    return bool(earlier) and min(recent) >= min(earlier) * (1 - patience.tol)
