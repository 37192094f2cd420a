"""How the learning rate and the radius change from step to step."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from somwidget import checks
from somwidget.arrays import Floats, Ints

type Decay = str | Callable[[float], float]

DECAYS = ("exponential", "linear", "inverse")


def check_decay(name: str, decay: Decay) -> Decay:
    """Return a decay's name, or a callable from progress to the share of the way."""
    return decay if callable(decay) else checks.choice(name, decay, DECAYS, besides="a callable")


def _shares(decay: Callable[[float], float], progress: Floats) -> Floats:
    # One number at a time, so that a callable written with `math` or `if` works too.
    shares = np.array([decay(value) for value in progress.tolist()], dtype=np.float64)
    wrong = ~((shares >= -1e-9) & (shares <= 1 + 1e-9))
    if wrong.any():
        raise ValueError(
            f"The decay callable gave {shares[wrong][0]:g} at progress {progress[wrong][0]:g}. "
            "It must give the share of the way from start to end, between 0 and 1."
        )
    return shares.clip(0.0, 1.0)


@dataclass(frozen=True)
class Curve:
    """A value that goes from ``start`` at step ``first`` to ``end`` at step ``last``.

    Attributes
    ----------
    target
        The end that was asked for. ``end`` lies below it while steering has put the value there.
    lift
        Exponential and inverse decay never reach 0. Where they must, the curve is worked out
        this much higher and lowered again.
    speed
        Above 1 the value falls sooner, below 1 later.
    hold
        The value changes once in so many steps.
    passed
        How much of the decay's shape lay behind when steering last bent the curve.
    """

    first: int
    last: int
    start: float
    end: float
    target: float
    decay: Decay
    lift: float
    speed: float = 1.0
    hold: int = 1
    passed: float = 0.0

    @classmethod
    def between(
        cls, first: int, last: int, start: float, end: float, decay: Decay, hold: int = 1
    ) -> Curve:
        """Make a curve that has not been steered."""
        return cls(first, last, start, end, end, decay, max(start, end) / 20, hold=hold)

    def at(self, steps: Ints) -> Floats:
        """Give the value that each step uses."""
        if self.hold > 1:
            steps = np.where(steps >= self.last, steps, steps - (steps - self.first) % self.hold)
        return self.along(self._progress(steps))

    def value(self, step: int) -> float:
        """Give the value that one step uses."""
        return float(self.at(np.array([step]))[0])

    def along(self, progress: Floats) -> Floats:
        """Give the values at points from 0, the curve's start, to 1, its end."""
        if self.start == self.end:
            return np.full(len(progress), self.start)
        if callable(self.decay):
            shares = _shares(self.decay, self.passed + (1 - self.passed) * progress)
            behind = self._share_behind()
            values = self.start + (self.end - self.start) * (shares - behind) / (1 - behind)
            return np.clip(values, 0.0, max(self.start, self.end))
        lift = self.lift if min(self.start, self.end) == 0 else 0.0
        start, end = self.start + lift, self.end + lift
        if self.decay == "exponential":
            values = start * np.exp(progress * np.log(end / start))
        elif self.decay == "inverse":
            values = 1 / ((1 - progress) / start + progress / end)
        else:
            values = start + (end - start) * progress
        # Rounding must not move the ends: a steered value is used exactly as it was given.
        return np.where(progress == 0, self.start, np.where(progress == 1, self.end, values - lift))

    def bent(
        self,
        step: int,
        value: float | None = None,
        end: float | None = None,
        decay: str | None = None,
        speed: float | None = None,
    ) -> Curve:
        """Give the curve that takes over at ``step``, with no jump unless ``value`` is given."""
        start = self.value(step) if value is None else value
        kept = self.end if value is None else min(self.target, value)
        reached = kept if end is None else end
        progress = float(self._progress(np.array([step]))[0])
        curve = replace(
            self,
            first=step,
            start=start,
            end=reached,
            target=self.target if end is None else end,
            decay=self.decay if decay is None else decay,
            lift=self.lift or max(start, reached) / 20,
            speed=self.speed if speed is None else speed,
            passed=self.passed + (1 - self.passed) * progress,
        )
        # A callable with no fall left in it starts its shape again.
        return replace(curve, passed=0.0) if curve._share_behind() == 1 else curve

    def _progress(self, steps: Ints) -> Floats:
        # This warp has no memory: bending at any step with nothing changed gives the same curve.
        left = 1 - np.minimum((steps - self.first) / max(1, self.last - self.first), 1.0)
        progress: Floats = 1 - left**self.speed
        return progress

    def _share_behind(self) -> float:
        if not callable(self.decay) or self.passed == 0:
            return 0.0
        return float(_shares(self.decay, np.array([self.passed]))[0])


@dataclass(frozen=True)
class Schedule:
    """Curves in order of their first step. Each rules until the next one begins."""

    curves: tuple[Curve, ...]

    @cached_property
    def _firsts(self) -> Ints:
        return np.array([curve.first for curve in self.curves])

    def curve_at(self, step: int) -> Curve:
        """Give the curve that rules at a step."""
        return self.curves[int(np.searchsorted(self._firsts, step, side="right")) - 1]

    def at(self, steps: Ints) -> Floats:
        """Give the value that each step uses."""
        if len(steps):
            curve = self.curve_at(int(steps.min()))
            if curve is self.curve_at(int(steps.max())):
                return curve.at(steps)
        owners = np.searchsorted(self._firsts, steps, side="right") - 1
        values = np.empty(len(steps))
        for owner in np.unique(owners):
            values[owners == owner] = self.curves[owner].at(steps[owners == owner])
        return values

    def with_curve(self, curve: Curve) -> Schedule:
        """Let a curve take over from its first step."""
        place = int(np.searchsorted(self._firsts, curve.first, side="right"))
        return Schedule((*self.curves[:place], curve, *self.curves[place:]))
