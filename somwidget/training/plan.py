"""What a run will do at each step: its stages, with the steering log laid over them."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

from somwidget.schedules import Curve, Decay, Schedule
from somwidget.training.steering import ASPECTS, QUANTITIES, Entry

# The radius is held for this share of a segment, so that few neighborhoods need working out.
_RADIUS_CHANGES = 2000


@dataclass(frozen=True)
class Course:
    """The way of the learning rate or the radius through one stage."""

    start: float
    end: float
    decay: Decay


@dataclass(frozen=True)
class Stage:
    """A phase with every default filled in. In batch there is no learning rate."""

    steps: int
    learning_rate: Course | None
    radius: Course


@dataclass(frozen=True)
class Segment:
    """A stage, or further training, placed in a run. The next segment may cut it short."""

    first: int
    length: int

    @property
    def stop(self) -> int:
        """The number of steps done when it is complete."""
        return self.first + self.length


@dataclass(frozen=True, eq=False)
class Plan:
    """The stages and the log, and the segments and schedules that follow from those two."""

    stages: tuple[Stage, ...]
    log: tuple[Entry, ...]
    segments: tuple[Segment, ...]
    schedules: dict[str, Schedule]

    @classmethod
    def of(cls, stages: Iterable[Stage], log: Iterable[Entry] = ()) -> Plan:
        """Lay out stages, and apply a checked log to them."""
        stages, segments = tuple(stages), list[Segment]()
        curves: dict[str, list[Curve]] = {}
        for stage in stages:
            segment = Segment(segments[-1].stop if segments else 0, stage.steps)
            segments.append(segment)
            for quantity in QUANTITIES:
                if course := getattr(stage, quantity):
                    curves.setdefault(quantity, []).append(_curve(quantity, segment, course))
        schedules = {quantity: Schedule(tuple(found)) for quantity, found in curves.items()}
        return reduce(cls._applied, log, cls(stages, (), tuple(segments), schedules))

    @property
    def n_steps(self) -> int:
        """The length of the run, with any further training."""
        return self.segments[-1].stop

    @property
    def planned(self) -> int:
        """The length of the stages alone."""
        return sum(stage.steps for stage in self.stages)

    @property
    def batch(self) -> bool:
        """Whether a step is an epoch, and not a row."""
        return "learning_rate" not in self.schedules

    def segment_at(self, step: int) -> tuple[int, int]:
        """Give the place of the segment that the step after ``step`` is in, and where it stops."""
        place = bisect_right(self.segments, step, key=lambda segment: segment.first) - 1
        following = self.segments[place + 1 : place + 2]
        return place, following[0].first if following else self.n_steps

    def series_at(self, step: int) -> tuple[int, int]:
        """Give the series of epochs that the step after ``step`` draws on, and its place in it.

        The stages share one, so that an epoch runs on across a change of phase. Further training
        starts its own, as its rows may be new.
        """
        place, _ = self.segment_at(step)
        return (0, step) if place < len(self.stages) else (place, step - self.segments[place].first)

    def value(self, quantity: str, step: int) -> float:
        """Give the learning rate (NaN in batch) or the radius that follows ``step`` steps."""
        schedule = self.schedules.get(quantity)
        return schedule.curve_at(step).value(step) if schedule else float("nan")

    def steered(self, step: int, changes: Entry) -> Plan:
        """Add checked changes to the log."""
        entry = {"step": step, "of": max(1, self.planned), **changes}
        place = bisect_right(self.log, step, key=lambda logged: logged["step"])
        before, after = self.log[:place], self.log[place:]
        # A slider dragged during a pause leaves one entry, not one for each place that it passed.
        if before and before[-1]["step"] == step and before[-1].keys() == entry.keys():
            return Plan.of(self.stages, (*before[:-1], entry, *after))
        return Plan.of(self.stages, (*before, entry, *after)) if after else self._applied(entry)

    def _applied(self, entry: Entry) -> Plan:
        step, segments, schedules = entry["step"], self.segments, dict(self.schedules)
        if "extend" in entry:
            step = min(step, self.n_steps)
            added = Segment(step, entry["extend"])
            segments = (*(segment for segment in segments if segment.first < step), added)
            for quantity, schedule in self.schedules.items():
                last = self.value(quantity, max(step - 1, 0))
                course = Course(last, last, schedule.curve_at(max(step - 1, 0)).decay)
                kept = tuple(curve for curve in schedule.curves if curve.first < step)
                schedules[quantity] = Schedule((*kept, _curve(quantity, added, course)))
        elif step > self.n_steps:
            raise ValueError(
                f"The steering log has a change at step {step:,}, but the run has only "
                f"{self.n_steps:,} steps. Train for more epochs, or take the entry out."
            )
        for quantity, schedule in schedules.items():
            changes = {
                aspect: entry[quantity + suffix]
                for aspect, suffix in ASPECTS.items()
                if quantity + suffix in entry
            }
            if changes:
                bent = schedule.curve_at(step).bent(step, **changes)
                schedules[quantity] = schedule.with_curve(bent)
        return replace(self, log=(*self.log, entry), segments=segments, schedules=schedules)


def _curve(quantity: str, segment: Segment, course: Course) -> Curve:
    hold = max(1, segment.length // _RADIUS_CHANGES) if quantity == "radius" else 1
    last = max(segment.first, segment.stop - 1)
    return Curve.between(segment.first, last, course.start, course.end, course.decay, hold)
