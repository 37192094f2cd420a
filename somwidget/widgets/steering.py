"""The controls of the learning rate and the radius."""

from functools import partial
from typing import Any

import ipywidgets as w

from somwidget.scene import text
from somwidget.schedules import DECAYS
from somwidget.training.steering import NO_RATE_IN_BATCH
from somwidget.widgets.session import Session
from somwidget.widgets.sliders import Notched, notches
from somwidget.widgets.view import BoxView, box, html, tag

TITLES = {"learning_rate": "Learning rate", "radius": "Radius"}

_OWN_DECAY = "your function"


class Steering(BoxView):
    """Each schedule's present value, end, decay speed and decay shape."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-steering")
        self._build()
        self.start()

    def draw(self) -> None:
        """Follow the schedules."""
        self._build()
        for slider in self._sliders:
            slider.follow()
        for trait, menu in self._menus.items():
            decay = getattr(self.session, trait)
            self.follow(menu, trait, index=menu.options.index(_name_of(decay)))

    def _build(self) -> None:
        branch = self.session.timeline.branch
        if not self.changed("controls", branch.given):
            return
        self._sliders: list[Notched] = []
        self._menus: dict[str, Any] = {}
        curves = branch.given.schedules["radius"].curves
        span = self.session.scene.frame.codebook.lattice.span
        widest = float(f"{max(2, span, *(max(c.start, c.end) for c in curves)):.2g}")
        groups = [
            self.part(quantity, self._group(quantity, [0.0, *notches(*ends)]))
            for quantity, ends in [("learning_rate", (0.001, 1.0)), ("radius", (0.1, widest))]
        ]
        self.replace_children(self, groups)

    def _group(self, quantity: str, values: list[float]) -> Any:
        schedule = self.session.timeline.branch.given.schedules.get(quantity)
        title = html("som-heading", tag("span", TITLES[quantity], f"som-key som-{quantity}"))
        sliders = [self._slider(quantity, "Now", values)]
        if schedule is None:
            sliders[0].widget.disabled, sliders[0].widget.readout = True, False
            reason = html("som-hint", tag("span", NO_RATE_IN_BATCH))
            return box("som-group", box("som-row", title), sliders[0].widget, reason)
        sliders += [
            self._slider(f"{quantity}_end", "At the end", values),
            self._slider(f"{quantity}_decay_speed", "Decay speed", notches(0.1, 10, 20), "×"),
        ]
        own = any(callable(curve.decay) for curve in schedule.curves)
        decay = getattr(self.session, f"{quantity}_decay")
        menu = w.Dropdown(
            options=[*DECAYS, *[_OWN_DECAY] * own],
            value=_name_of(decay),
            description=f"{TITLES[quantity]} decay shape",
            _dom_classes=["som-unlabeled"],
        )
        self._menus[f"{quantity}_decay"] = self.bind(
            menu, partial(self._steer, f"{quantity}_decay")
        )
        self.part(f"{quantity}_decay", menu)
        self._sliders += sliders
        return box("som-group", box("som-row", title, menu), *(slider.widget for slider in sliders))

    def _slider(self, trait: str, label: str, values: list[float], unit: str = "") -> Notched:
        command = partial(self._steer, trait)
        slider = Notched(self, trait, label, values, command, lambda v: text.number(v) + unit)
        self.part(f"{trait}_now" if trait in TITLES else trait, slider.widget)
        return slider

    def _steer(self, trait: str, value: float | str) -> None:
        if value == _OWN_DECAY:
            raise ValueError("Your decay function cannot be steered back to. Reset brings it back.")
        finished = self.session.timeline.run.finished
        self.session.assign(trait, value)
        if finished:
            self.session.assign("playing", True)


def _name_of(decay: Any) -> Any:
    return _OWN_DECAY if callable(decay) else decay
