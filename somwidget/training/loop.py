"""The loop that `fit`, `Run` and the dashboard all drive."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from copy import copy

from somwidget.codebook import Codebook
from somwidget.training.batch import BatchSteps
from somwidget.training.config import Config
from somwidget.training.dataset import Dataset
from somwidget.training.events import Event, Measured
from somwidget.training.history import SAMPLE_SIZE, Record, has_settled, next_record
from somwidget.training.online import OnlineSteps
from somwidget.training.plan import Plan
from somwidget.training.steering import Entry


class Loop:
    """A run in progress. It can be stopped anywhere, even by Ctrl-C, and goes on from there.

    Parameters
    ----------
    start, step, history
        The map after so many steps of the plan, and what was recorded up to then.
    """

    def __init__(
        self,
        config: Config,
        plan: Plan,
        data: Dataset,
        start: Codebook,
        step: int = 0,
        history: Iterable[Record] = (),
    ) -> None:
        self.config, self.plan, self.data = config, plan, data
        self.sample = data.sample(SAMPLE_SIZE, config.seed)
        self.history = list(history)
        self._steps = (BatchSteps if plan.batch else OnlineSteps)(config, data, start, step)
        self._listeners: dict[object, tuple[Callable[[Event], object], int]] = {}
        self._queue: deque[Entry] = deque()
        self._interval = plan, range(0)
        self._ahead: tuple[Plan, BatchSteps] | None = None
        #: Held while a step is under way.
        self.lock = threading.RLock()

    @property
    def step(self) -> int:
        """The number of steps done."""
        return self._steps.step

    @property
    def steps_per_epoch(self) -> int:
        """The number of steps in one pass over the data."""
        return 1 if self.plan.batch else len(self.data)

    @property
    def n_steps(self) -> int:
        """The length of the run. It shrinks if the run stops early."""
        settled = has_settled(self.history, self.plan, self.config.patience)
        return self.step if settled else self.plan.n_steps

    @property
    def prepared(self) -> bool:
        """Whether `prepare` could take no more of the next step's work."""
        # The user's own metric need not be safe on a second thread.
        if not self.plan.batch or self.codebook().metric.function:
            return True
        return self._next_epoch() is not None

    def prepare(self) -> None:
        """Work the next epoch out without taking it. Any thread may call; the lock is not needed.

        After steering only the smoothing is done again, and not the pass over the data.
        """
        steps = self._steps
        assert isinstance(steps, BatchSteps)
        steps.prepare()
        plan, ahead = self.plan, copy(steps)
        ahead.advance(plan, ahead.step + 1)
        self._ahead = plan, ahead

    def codebook(self) -> Codebook:
        """Give the map as it is now."""
        with self.lock:
            return self._steps.codebook()

    def event(self) -> Event:
        """Describe the step just done."""
        with self.lock:
            epoch = (self.step - 1) // self.steps_per_epoch
            measured = self._steps.measured(self.sample)
            return Event(self.step, epoch, *self._steps.last(self.plan), measured)

    def subscribe(self, callback: Callable[[Event], object], every: int) -> Callable[[], None]:
        """Call back at each multiple of ``every`` and at the end; return what unsubscribes."""
        key = object()
        self._listeners[key] = callback, every

        def unsubscribe() -> None:
            self._listeners.pop(key, None)

        return unsubscribe

    def steer(self, changes: Entry) -> None:
        """Apply checked changes before the next step, without waiting for a thread that trains."""
        self._queue.append(changes)
        if self.lock.acquire(blocking=False):
            try:
                self._apply_queue()
            finally:
                self.lock.release()

    def extend(self, steps: int, changes: Entry) -> None:
        """Append a segment."""
        with self.lock:
            self._apply_queue()
            self.plan = self.plan.steered(self.n_steps, {"extend": steps, **changes})

    def advance_to(self, target: float) -> None:
        """Train until ``target`` steps are done, or the run ends."""
        while self.advance_some(target):
            pass

    def advance_some(self, target: float) -> bool:
        """Train toward ``target`` for a moment; tell whether more remains to be done."""
        with self.lock:
            self._apply_queue()
            self.record()
            step, listeners = self.step, list(self._listeners.values())
            if step >= min(target, self.n_steps):
                return False
            due = (next_multiple(step, every) for _, every in listeners)
            if ahead := self._next_epoch():
                self._steps, self._ahead = ahead, None
            else:
                self._steps.advance(self.plan, int(min(target, self._next_record(step), *due)))
            self.record()
            self._apply_queue()
            ended = self.step == self.n_steps
            callbacks = [call for call, every in listeners if ended or self.step % every == 0]
            if callbacks:
                event = self.event()
                for callback in callbacks:
                    callback(event)
            return self.step < min(target, self.n_steps)

    def record(self) -> None:
        """Add to the history, if this is one of its steps and it is not there yet."""
        step = self.step
        if self.history and self.history[-1].step == step:
            return
        if step == 0 or self._next_record(step - 1) == step:
            self.history.append(self.describe(self._steps.measured(self.sample)))

    def describe(self, measured: Measured) -> Record:
        """Make the present step's record."""
        used = max(self.step - 1, 0)
        rate, radius = self.plan.value("learning_rate", used), self.plan.value("radius", used)
        errors = measured.quantization_error, measured.topographic_error
        return Record(self.step, rate, radius, *errors)

    def _next_epoch(self) -> BatchSteps | None:
        plan, ahead = self._ahead or (None, None)
        return ahead if ahead and plan is self.plan and ahead.step == self.step + 1 else None

    def _next_record(self, step: int) -> int:
        # Kept, as working it out would be a quarter of the cost of an event.
        plan, steps = self._interval
        if plan is not self.plan or step not in steps:
            plan = self.plan
            steps = range(step, next_record(plan, step))
            self._interval = plan, steps
        return steps.stop

    def _apply_queue(self) -> None:
        while self._queue:
            self.plan = self.plan.steered(self.step, self._queue[0])
            self._queue.popleft()
            if self.step == 0:
                # The first record holds the values of the first step, which have just changed.
                self.history.clear()


def next_multiple(step: int, every: int) -> int:
    """Give the first multiple of ``every`` after ``step``."""
    return step + every - step % every
