"""Training that can be watched, paused and steered."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any

from sklearn.base import clone

from somwidget import checks
from somwidget.data.table import as_table
from somwidget.estimators import assembly
from somwidget.estimators.fitted import Fitted
from somwidget.estimators.progress import train_to_end
from somwidget.estimators.som import SOM
from somwidget.training.events import Event
from somwidget.training.loop import next_multiple
from somwidget.training.steering import Entry, check_changes


class Run:
    """One training of a map, step by step. A step is a row online, and an epoch in batch.

    Watching changes nothing: an unsteered run ends with the prototypes that `SOM.fit` gives.

    Parameters
    ----------
    som : SOM
        The parameters. The object itself is left as it is.
    X : array, list, sparse matrix or data frame of shape (n_rows, n_columns)
        The run keeps its own copy, except of a memory-mapped array or Dask data.
    sample_weight : array of shape (n_rows,), optional
    resume : bool, default False
        Go on from where a trained ``som`` stands, with its scaling, instead of starting afresh.

    Examples
    --------
    >>> import somwidget as sw
    >>> run = sw.Run(sw.SOM(epochs=10, random_state=0), sw.datasets.iris())
    >>> for event in run.events(every=100):
    ...     if event.step == 500:
    ...         run.steer(learning_rate=0.1, radius=2.0)
    >>> run.finish().steering_
    [{'step': 500, 'of': 1500, 'learning_rate': 0.1, 'radius': 2.0}]
    """

    def __init__(
        self, som: SOM, X: Any, sample_weight: Any = None, *, resume: bool = False
    ) -> None:
        if not isinstance(som, SOM):
            raise TypeError(f"Run takes a SOM and then the data; got {type(som).__name__} first.")
        table = as_table(X, copy_sparse=True)
        self._som: SOM = clone(som)
        if resume:
            self._input_names = som.state().input_names
            self.loop = assembly.resumed_loop(self._som, som.state(), table, sample_weight)
        else:
            self._input_names = assembly.input_names(table)
            self.loop = assembly.new_loop(self._som, table, sample_weight)

    @property
    def step(self) -> int:
        """The number of steps done."""
        return self.loop.step

    @property
    def n_steps(self) -> int:
        """The length of the run. `extend` raises it, and early stopping lowers it."""
        return self.loop.n_steps

    @property
    def finished(self) -> bool:
        """Whether every step is done."""
        return self.step >= self.n_steps

    @property
    def learning_rate(self) -> float:
        """The learning rate of the next step; NaN in batch."""
        return self.loop.plan.value("learning_rate", self.step)

    @property
    def radius(self) -> float:
        """The radius of the next step, in cells."""
        return self.loop.plan.value("radius", self.step)

    @property
    def steering(self) -> list[Entry]:
        """The log of every change, as JSON data that ``SOM(steering=...)`` applies again."""
        return deepcopy(list(self.loop.plan.log))

    def advance(self, n: int = 1) -> None:
        """Do ``n`` steps, or as many as remain."""
        self.loop.advance_to(self.step + checks.integer("n", n))

    def events(self, every: int = 1) -> Iterator[Event]:
        """Train, yielding an event at each multiple of ``every`` steps and at the last step."""
        return self._events(checks.integer("every", every, 1))

    def subscribe(self, callback: Callable[[Event], object], every: int = 1) -> Callable[[], None]:
        """Call ``callback(event)`` at the steps that `events` yields, however the run is driven.

        Returns a function that unsubscribes.
        """
        if not callable(callback):
            raise TypeError(f"callback must be a function of one event; got {callback!r}.")
        return self.loop.subscribe(callback, checks.integer("every", every, 1))

    def steer(self, **changes: float | str | None) -> None:
        """Change the schedules from the next step on, and log the change. Any thread may call.

        Parameters
        ----------
        learning_rate, radius : float
            The value now. The rest of the curve bends from here to its end value, which gives
            way while this one is below it.
        learning_rate_end, radius_end : float
            The value at the end of the phase.
        learning_rate_decay, radius_decay : {"exponential", "linear", "inverse"}
        learning_rate_decay_speed, radius_decay_speed : float
            Above 1 the value falls sooner and below 1 later, with no jump and the same end.
        """
        checked = check_changes(changes, batch=self.loop.plan.batch)
        if self.finished:
            raise ValueError(
                "The run has finished, so there is nothing left to steer. "
                "extend(steps, ...) trains further, and takes the same settings."
            )
        if checked:
            self.loop.steer(checked)

    def extend(self, steps: int | None = None, **changes: float | str | None) -> None:
        """Add steps after the end: by default, half as many as were planned at first.

        The learning rate and the radius stay where they ended, unless ``changes``, which are
        those of `steer`, set them going again.
        """
        loop = self.loop
        if loop.data.parts and not loop.plan.batch:
            assembly.check_online(loop.data.parts.table)
        if steps is None:
            steps = (loop.plan.planned + 1) // 2 or 10 * loop.steps_per_epoch
        loop.extend(
            checks.integer("steps", steps, 1), check_changes(changes, batch=loop.plan.batch)
        )

    def snapshot(self) -> SOM:
        """Give the map as it is now, finished or not."""
        return self._som.with_state(Fitted.of(self.loop, self._input_names))

    def finish(self) -> SOM:
        """Do the remaining steps at full speed, and give the trained map."""
        train_to_end(self.loop, progress=self._som.progress)
        return self.snapshot()

    def __repr__(self) -> str:
        return f"<Run at step {self.step:,} of {self.n_steps:,}>"

    def _events(self, every: int) -> Iterator[Event]:
        while not self.finished:
            self.loop.advance_to(next_multiple(self.step, every))
            yield self.loop.event()
