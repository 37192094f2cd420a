"""Play, pause, step, finish, reset, the timeline and the speed."""

import math
from functools import partial

import ipywidgets as w

from somwidget.scene import text
from somwidget.widgets.session import Session
from somwidget.widgets.sliders import Notched, notches
from somwidget.widgets.view import BoxView, box, html, tag

# The timeline's range never changes: a new one would make the slider send its old place back.
_NOTCHES = 1000


class Transport(BoxView):
    """The controls that move a run through time."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(session := explorer, "som-transport")
        self._play = self.button("Play", self._toggle, "play")
        self._play.add_class("som-primary")
        self._step = self.button("Step", partial(session.seek_by, 1), "step-forward", "One step")
        self._finish = self.button(
            "Finish", partial(session.seek_by, math.inf), "fast-forward", "Finish at full speed"
        )
        reset = self.button("Reset", session.rewind, "undo", "Back to the start, unsteered")
        self._timeline = w.IntSlider(
            max=_NOTCHES,
            readout=False,
            description="Timeline",
            _dom_classes=["som-slider", "som-name-step"],
        )
        self.bind(self._timeline, lambda notch: session.seek(self._step_at(notch)))
        self._status, self._speed_box = html("som-status"), box("som-speed")
        buttons = {"play": self._play, "step": self._step, "finish": self._finish, "reset": reset}
        self.children = [
            box("som-buttons", *(self.part(name, button) for name, button in buttons.items())),
            box(
                "som-progress",
                self.part("timeline", self._timeline),
                self.part("counter", self._status),
            ),
            self.part("speed", self._speed_box),
        ]
        self._make_speed()
        self.start()

    def draw(self) -> None:
        """Show where the run stands."""
        session = self.session
        run, first = session.timeline.run, session.timeline.branch.first
        label, icon = ("Pause", "pause") if session.moving else ("Play", "play")
        if run.finished:
            label, icon = "Train more", "plus"
        self.put(self._play, description=label, icon=icon, tooltip=label)
        for button in (self._step, self._finish):
            self.put(button, disabled=run.finished)
        if self._step_at(self._timeline.value) != run.step:
            share = (run.step - first) / max(1, run.n_steps - first)
            self.follow(self._timeline, "step", value=round(share * _NOTCHES))
        unit = "epoch" if run.loop.plan.batch else "step"
        step, total = f"{run.step:,}", f"{run.n_steps:,}"
        # Room for the digits to come, so that the timeline keeps its length while it is dragged.
        room = tag("b", total[: -len(step)], "som-room")
        status = f"{unit} {tag('b', step)} of {total}"
        # An epoch over large data can take long enough to look like a standstill.
        working = tag("span", "", "som-spinner" if session.moving else "som-idle")
        self.put(self._status, value=status + working * run.loop.plan.batch + room)
        self._make_speed()
        self._speed.follow()

    def _toggle(self) -> None:
        self.session.assign("playing", not self.session.moving)

    def _step_at(self, notch: int) -> int:
        timeline = self.session.timeline
        first = timeline.branch.first
        return first + round(notch / _NOTCHES * (timeline.branch.run.n_steps - first))

    def _make_speed(self) -> None:
        batch = self.session.timeline.run.loop.plan.batch
        if not self.changed("unit", batch):
            return
        unit = "epoch" if batch else "row"

        def write(speed: float) -> str:
            if math.isinf(speed):
                return "flat out"
            return f"{text.number(speed)} {unit}{'s' * (speed != 1)}/s"

        speeds = {*notches(1, 100 if batch else 1e6, per_decade=10), self.session.speed, math.inf}
        command = partial(self.session.assign, "speed")
        self._speed = Notched(self, "speed", "Speed", sorted(speeds), command, write)
        self.replace_children(self._speed_box, [self._speed.widget])
