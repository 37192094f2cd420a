"""The views of a comparison."""

from functools import partial
from typing import Any

import numpy as np

from somwidget.scene import layers, sharing, text
from somwidget.scene.colors import CATEGORIES
from somwidget.scene.look import Layer
from somwidget.widgets import charts
from somwidget.widgets.comparing.lanes import LINKED, Lane, Leader
from somwidget.widgets.menus import Menu
from somwidget.widgets.notes import Failure
from somwidget.widgets.spans import Span
from somwidget.widgets.traces import ERRORS, Error
from somwidget.widgets.transport import Transport
from somwidget.widgets.view import BoxView, box, html, tag
from somwidget.widgets.wall import Wall

_LETTERS = "ABCD"


class SharedTransport(Transport):
    """The transport of all the runs, which plays them again and trains none further."""

    def draw(self) -> None:
        """Show where the longest run stands."""
        with self._play.hold_sync():
            super().draw()
            if self.session.timeline.run.finished:
                self.put(self._play, description="Replay", icon="repeat", tooltip="Replay")


class LaneHeading(BoxView):
    """A run's name, its step and its errors, or else where the selected rows fall in it."""

    def __init__(self, lane: Lane, place: int) -> None:
        super().__init__(lane, "som-column")
        self._lane, self._figures = lane, html("som-hint som-one-line")
        name = tag("span", _LETTERS[place], "som-letter") + tag("span", lane.name, "som-lane-name")
        heading = html("som-heading", name)
        heading.tooltip = lane.name
        self._selection = html("som-hint som-one-line")
        self.children = [heading, self._figures, self._selection]
        self.start()

    def draw(self) -> None:
        """Write the figures."""
        lane = self._lane
        run, frame = lane.timeline.run, lane.scene.frame
        quantization, topographic = (tag("b", error) for error in text.errors(*frame.errors))
        step = f"{'epoch' if run.loop.plan.batch else 'step'} {run.step:,}"
        state = "as trained; no replay on these rows" if lane.entrant.is_still else step
        self.put(self._figures, value=f"QE {quantization} · TE {topographic} · {state}")
        words, linked = "", lane.extras.linked
        nodes = text.count(len(lane.selected_nodes), "node")
        if lane is lane.leader.source:
            rows = text.count(int(frame.on(lane.selected_nodes).sum()), "row")
            words = f"Selected: {rows} on {nodes}"
        elif linked:
            words = f"Here: {text.count(len(linked), 'row')} on {nodes}"
        self.put(
            self._selection,
            value=tag("span", words + " (sample)" * (frame.sampled and bool(words))),
        )


class Lanes(BoxView):
    """A heading and a wall for each run."""

    pace = Wall.pace

    def __init__(self, leader: Leader) -> None:
        super().__init__(leader, "som-lanes")
        self.walls = [Wall(lane) for lane in leader.lanes]
        for place, (lane, wall) in enumerate(zip(leader.lanes, self.walls, strict=True)):
            # Left to their own turns, the walls would show different moments.
            wall.active = False
            self.children += (box(f"som-lane som-lane-{place}", LaneHeading(lane, place), wall),)
        # Each wall sends a message a frame, and a server drops messages that come too fast.
        self.pace *= len(self.walls)
        self.start()

    def draw(self) -> None:
        """Draw all the walls at one moment."""
        for wall in self.walls:
            wall.draw()


class PanelMenus(BoxView):
    """A menu for each panel, which sets it in all the runs."""

    def __init__(self, leader: Leader) -> None:
        super().__init__(leader, "som-row")
        self._leader = leader
        self.menus = [
            Menu(self, "" if place else "Panels", partial(self._choose, place))
            for place in range(len(leader.layers))
        ]
        kinds = [Layer(kind) for kind in (*sharing.DISTANCES, *sharing.COUNTS)]
        scenes = [lane.scene for lane in leader.lanes]
        planes = [Layer("plane", name) for scene in scenes for name in scene.features]
        self._options: dict[str, Layer] = {}
        for layer in dict.fromkeys([*kinds, *leader.layers, *planes]):
            label = layers.title(layer)
            while label in self._options:
                label += "′"
            self._options |= {} if layer == LINKED else {label: layer}
        self.children = [menu.widget for menu in self.menus]
        self.start()

    def draw(self) -> None:
        """Show which layers are chosen."""
        for menu, layer in zip(self.menus, self._leader.layers, strict=True):
            menu.show(self._options, next(v for v in self._options.values() if v == layer))

    def _choose(self, place: int, layer: Layer) -> None:
        chosen = list(self._leader.layers)
        # A layer that is shown already changes places.
        chosen = [chosen[place] if other == layer else other for other in chosen]
        chosen[place] = layer
        self._leader.layers = tuple(chosen)


class LaneTraces(BoxView):
    """QE or TE of every run, by the share of the run that is done."""

    def __init__(self, leader: Leader, error: Error) -> None:
        super().__init__(leader, "som-chart")
        self._lanes, self._error = leader.lanes, error
        x, y = charts.linear(), Span()
        self._axis = charts.axis(y, "left", error.tick_format)
        self.lines = [charts.line(x, y, color) for color in CATEGORIES[: len(leader.lanes)]]
        progress = charts.axis(x, "bottom", "~%", tick_values=np.linspace(0, 1, 5))
        heading = html(
            "som-heading", tag("span", error.title) + tag("small", "by share of the run")
        )
        self.children = [heading, charts.figure(self.lines, [progress, self._axis], right=18)]
        self.start()

    def draw(self) -> None:
        """Extend the traces to where the runs stand."""
        if not self.changed("frames", *(lane.scene.frame for lane in self._lanes)):
            return
        highest = self._error.least_top
        for lane, line in zip(self._lanes, self.lines, strict=True):
            branch, length = lane.timeline.branch, lane.entrant.length
            now = lane.scene.frame.errors[self._error.place]
            x, y = np.array([0.0, 1.0]), np.array([now, now])
            if length:
                steps, y = self._error.points(branch).T
                x = (steps - branch.first) / length
            shown = (x >= 0) & (x <= lane.entrant.progress)
            highest = y[x >= 0].max(initial=highest)
            self.put(line, x=x[shown], y=y[shown])
        charts.reach(self, self._axis, highest)


def side_by_side(leader: Leader) -> Any:
    """Make the whole comparison."""
    parts = [leader.shell, *[SharedTransport(leader) for _ in range(leader.can_play)]]
    parts += [Failure(leader), PanelMenus(leader), Lanes(leader)]
    one_space = not any(leader.spaces)
    if leader.can_play:
        errors = ERRORS.values() if one_space else [ERRORS["topographic"]]
        parts.append(box("som som-traces", *(LaneTraces(leader, error) for error in errors)))
    if not one_space:
        note = (
            "These runs differ in columns, scaling or metric. Their QE does not compare, and "
            "only runs that measure alike share the colors of a distance."
        )
        parts.append(box("som-note som-warning", html(value=tag("span", note))))
    return box("som som-dashboard som-comparison", *parts)
