"""From the user's epochs, schedules and phases to the stages of a run."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from somwidget import checks
from somwidget.schedules import Curve, Decay, check_decay
from somwidget.training.plan import Course, Stage
from somwidget.training.steering import NO_RATE_IN_BATCH, QUANTITIES, check_value

type Span = float | Sequence[float]

# The coarse phase's share of the steps, and of the fall of the learning rate and the radius.
_COARSE_STEPS = 1 / 11
_COARSE_FALL = 0.5


@dataclass(frozen=True)
class Phase:
    """One part of a run, with its own length and schedules.

    Parameters
    ----------
    epochs : float
        Passes over the data.
    learning_rate, radius : float or (start, end), optional
        One number is held constant. If None, the phase follows its stretch of the map's own
        schedule.
    learning_rate_decay, radius_decay : str or callable, optional
        If None, the map's own.

    Examples
    --------
    >>> import somwidget as sw
    >>> som = sw.SOM(phases=[sw.Phase(2, radius=(4, 1)), sw.Phase(20, radius=1)])
    """

    epochs: float
    learning_rate: Span | None = None
    radius: Span | None = None
    learning_rate_decay: Decay | None = None
    radius_decay: Decay | None = None


def check_course(quantity: str, span: Span, decay: Decay) -> Course:
    """Read ``(start, end)``, or one number that is held constant."""
    ends = list(span) if isinstance(span, tuple | list | np.ndarray) else [span, span]
    if len(ends) != 2:
        raise ValueError(f"{quantity} must be one number or (start, end); got {span!r}.")
    start, end = (check_value(quantity, value) for value in ends)
    return Course(start, end, check_decay(f"{quantity}_decay", decay))


def count_steps(epochs: object, steps_per_epoch: int) -> int:
    """Turn epochs into steps. Online, a part of an epoch is allowed."""
    return max(1, round(checks.number("epochs", epochs, above=True) * steps_per_epoch))


def make_stages(
    phases: str | Sequence[Phase] | None,
    courses: dict[str, Course],
    n_steps: int,
    steps_per_epoch: int,
) -> list[Stage]:
    """Share a run out among its phases. ``courses`` are the whole run's, by quantity."""
    if phases is None:
        return [_stage(n_steps, Phase(1), courses, (0, 1))]
    if isinstance(phases, str):
        checks.choice("phases", phases, [None, "two-phase"], besides="a list of Phase")
        coarse = max(1, round(n_steps * _COARSE_STEPS))
        return [
            _stage(coarse, Phase(1), courses, (0, _COARSE_FALL)),
            _stage(max(1, n_steps - coarse), Phase(1), courses, (_COARSE_FALL, 1)),
        ]
    if not np.iterable(phases) or {type(phase) for phase in phases} != {Phase}:
        raise ValueError(f"phases must be 'two-phase' or a list of Phase; got {phases!r}.")
    lengths = [count_steps(phase.epochs, steps_per_epoch) for phase in phases]
    stretches = pairwise(done / sum(lengths) for done in accumulate(lengths, initial=0))
    return [
        _stage(steps, phase, courses, stretch)
        for steps, phase, stretch in zip(lengths, phases, stretches, strict=True)
    ]


def _stage(
    steps: int, phase: Phase, courses: dict[str, Course], stretch: tuple[float, float]
) -> Stage:
    found = {}
    for quantity in QUANTITIES:
        span, decay = getattr(phase, quantity), getattr(phase, f"{quantity}_decay")
        whole = courses.get(quantity)
        if whole is None:
            if span is not None or decay is not None:
                raise ValueError(f"{NO_RATE_IN_BATCH} Take it out of the phase, or train online.")
            continue
        if span is None and stretch == (0, 1):
            span = whole.start, whole.end
        elif span is None:
            curve = Curve.between(0, 1, whole.start, whole.end, whole.decay)
            span = curve.along(np.array(stretch, dtype=np.float64))
        found[quantity] = check_course(quantity, span, whole.decay if decay is None else decay)
    return Stage(steps, found.get("learning_rate"), found["radius"])
