"""The commands that move a run through time, and the thread that does them."""

import math
import traceback
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from somwidget import checks
from somwidget.scene.look import Look
from somwidget.scene.subject import Subject
from somwidget.training.steering import SETTINGS
from somwidget.tuning.timeline import Branch, Timeline
from somwidget.widgets.pacing import Pacer, default_speed
from somwidget.widgets.player import Player
from somwidget.widgets.screen import Screen
from somwidget.widgets.shell import Shell
from somwidget.widgets.state import State


class Session(State):
    """A state, and a player that changes it and keeps the views up to date.

    Only the player's thread changes any of it. Other threads `post` a command or `do` one, and
    assigning to a trait is such a command. `Explorer` describes the traits.
    """

    def __init__(
        self, subject: Subject, timeline: Timeline, look: Look, hidden: Collection[str] = ()
    ) -> None:
        super().__init__(subject, timeline, look)
        self.hidden = hidden
        #: The last failure of a command, a view or a callback: a summary and a traceback.
        self.failure: tuple[str, str] | None = None
        self.player = Player(self._tick, self.fail)
        self.shell = Shell(self.post, self._shown, partial(self.assign, "hovered_node", None))
        self.screen = Screen(self.shell, self.fail)
        self._pacer = Pacer()
        self._goal: float | None = None
        self._jobs: list[Iterator[object]] = []
        self._was_moving = self._paused_unseen = False
        self.set_trait("speed", default_speed(timeline.run.n_steps))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _TRAITS:
            self.do(self.assign, name, value)
        else:
            super().__setattr__(name, value)

    @property
    def moving(self) -> bool:
        """Whether the run is playing, or on its way to a step."""
        return self.playing or self._goal is not None

    def post(self, command: Callable[..., object], *args: Any) -> None:
        """Queue a command and return. If it fails, the dashboard says so."""
        self.player.post(partial(self._command, command, args))

    def do[T](self, command: Callable[..., T], *args: Any) -> T:
        """Do a command, and wait until the traits and the scene show its effect."""

        def done() -> T:
            result = self._command(command, args)
            self._publish()
            return result

        return self.player.call(done)

    # The rest runs on the player's thread.

    def assign(self, name: str, value: Any) -> None:
        """Do what assigning to a trait means."""
        if name in SETTINGS:
            self.timeline.steer(**{name: value})
        elif name == "playing":
            self._goal, self._paused_unseen = None, False
            if checks.flag(name, value) and self.timeline.run.finished:
                self.timeline.extend(None)
            self._pacer.restart()
            self.set_trait(name, bool(value))
        elif name == "speed":
            self.set_trait(name, value if value == math.inf else checks.number(name, value, 0.01))
        elif name == "step":
            self.seek(value)
            self.arrive()
        else:
            self._mark(name, value)

    def seek(self, step: object) -> None:
        """Pause, and set out for a step of the present branch."""
        step = checks.integer("step", step, self.timeline.branch.first)
        last = self.timeline.branch.run.n_steps
        if step > last:
            raise ValueError(f"step is {step:,}, but the run has only {last:,} steps.")
        self.set_trait("playing", False)
        self.timeline.approach(step)
        self._goal = step

    def seek_by(self, steps: float) -> None:
        """Set out for a later step, or for the end if that comes first."""
        start = self.timeline.run.step if self._goal is None else self._goal
        self.seek(int(min(start + steps, self.timeline.branch.run.n_steps)))

    def arrive(self) -> None:
        """Train until the step that was sought is reached, or Ctrl-C ends the caller's wait."""
        while self._goal is not None:
            self._train()
            if self._goal is not None:
                self._publish()
                self.screen.draw()

    def rewind(self) -> None:
        """Pause at the first step, with the schedules as they were before any steering."""
        self.assign("playing", False)
        self.timeline.reset()

    def retrain(self, changes: dict[str, Any]) -> None:
        """Start and play a new run with other parameters. The present one is kept."""
        with self.shell.saying("Scaling the data and laying out the new map"):
            self.timeline.retrain(changes)
        self.set_trait("speed", default_speed(self.timeline.run.n_steps))
        self.assign("playing", True)

    def switch(self, branch: Branch) -> None:
        """Pause, and go to the furthest step of another run."""
        self.assign("playing", False)
        self.timeline.switch(branch)

    def flush(self) -> None:
        """Draw every view now, with every row placed."""
        self.complete()
        self.screen.flush()

    def work_on(self, job: Iterator[object]) -> None:
        """Step through a long job between frames."""
        self._jobs.append(job)

    def await_page(self) -> None:
        """Hold play back for a moment, until the dashboard appears: the start shows the most."""
        self._pacer.not_before = self.shell.expect()

    def fail(self, error: Exception) -> None:
        """Show an error in the dashboard."""
        summary = str(error) if type(error) is ValueError else f"{type(error).__name__}: {error}"
        if self.failure is None or self.failure[0] != summary:
            self.failure = summary, "".join(traceback.format_exception(error))
            self.post(self.screen.invalidate)

    def _command[T](self, command: Callable[..., T], args: tuple[Any, ...]) -> T:
        self.screen.invalidate()
        return command(*args)

    def _tick(self) -> float | None:
        try:
            if self._goal is not None or (self.playing and self._pacer.wait() == 0):
                self._train()
            self._publish()
        except Exception as error:
            self.fail(error)
            self.assign("playing", False)
        waits = [self.screen.draw()]
        if self._completing is not None and not self.moving:
            self._complete_some()
            waits.append(0.0)
        elif self._jobs:
            job = self._jobs.pop(0)
            self.screen.invalidate()
            if next(job, job) is not job:
                self._jobs.append(job)
            waits.append(0.0)
        if self.moving:
            waits.append(0.0 if self._goal is not None else self._pacer.wait())
        return min((wait for wait in waits if wait is not None), default=None)

    def _train(self) -> None:
        if self._goal is None:
            self._pacer.play(self.timeline, self.speed)
        else:
            # If training fails or is interrupted, the goal is given up.
            goal, self._goal = self._goal, None
            self.player.heed_interrupt()
            self._pacer.rush(self.timeline, goal)
            if self.timeline.run.step < min(goal, self.timeline.run.n_steps):
                self._goal = goal

    def _publish(self) -> None:
        super()._publish()
        if self._was_moving != self.moving:
            self._was_moving = self.moving
            self.screen.invalidate()
            if not self.moving:
                self.screen.resend_soon()

    def _shown(self, shown: bool) -> None:
        if shown and self._pacer.not_before:
            self._pacer.not_before = 0.0
            self._pacer.restart()
        if not shown and self.playing:
            # Its cell was cleared or run again, and nobody is watching.
            self.assign("playing", False)
            self._paused_unseen = True
        elif shown and self._paused_unseen and not self.timeline.run.finished:
            self.assign("playing", True)


_TRAITS = frozenset(Session.class_trait_names())
