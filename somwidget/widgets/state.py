"""The one state that all views share: the traits and the scene at a timeline's cursor."""

import math
from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np
import traitlets as t

from somwidget import checks
from somwidget.data.table import Table
from somwidget.scene.frame import Frame
from somwidget.scene.look import Look
from somwidget.scene.scene import Extras, Scene
from somwidget.scene.subject import Subject
from somwidget.training.dataset import Dataset
from somwidget.training.steering import ASPECTS, QUANTITIES
from somwidget.tuning.timeline import Timeline
from somwidget.widgets.clustering import LiveClusters
from somwidget.widgets.screen import Screen

_CURVE_FIELDS = {"end": "target", "decay": "decay", "speed": "speed"}


class State(t.HasTraits):
    """What the views show. It follows a timeline, which a `Session` moves."""

    playing = t.Bool(False)
    speed = t.Float(1.0)
    step = t.Int(0)
    learning_rate = t.Float()
    learning_rate_end = t.Float()
    learning_rate_decay = t.Any()
    learning_rate_decay_speed = t.Float()
    radius = t.Float()
    radius_end = t.Float()
    radius_decay = t.Any()
    radius_decay_speed = t.Float()
    selected_nodes: "t.List[int]" = t.List(t.Int())
    hovered_node = t.Int(None, allow_none=True)
    n_clusters = t.Any(None, allow_none=True)

    screen: Screen

    def __init__(self, subject: Subject, timeline: Timeline, look: Look) -> None:
        super().__init__()
        self.subject, self.timeline, self.look, self.extras = subject, timeline, look, Extras()
        self.clustering = LiveClusters()
        self.scene = Scene(Frame.of_loop(timeline.run.loop, subject), look)
        self._extra_tables: dict[str, Table] = {}
        self._completing: Generator[None, None, Frame] | None = None
        self._placed: tuple[object, int] | None = None
        self._closer: tuple[object, Frame] | None = None
        self._mirror()

    @property
    def moving(self) -> bool:
        """Whether the cursor is under way."""
        raise NotImplementedError

    def fail(self, error: Exception) -> None:
        """Show an error."""
        raise NotImplementedError

    def show_rows(self, kind: str, data: Any) -> None:
        """Give some rows the panel of one of the `Extras`, or with None take it away."""
        table = data if data is None or isinstance(data, Table) else Subject(data).table
        encoding = self.scene.frame.codebook.encoding
        rows = None if table is None else Dataset.of(table, encoding, None)
        self.extras = replace(self.extras, **{kind: rows})
        self._extra_tables.pop(kind, None)
        self._extra_tables |= {kind: table} if table else {}

    def restyle(self, changes: dict[str, Any]) -> None:
        """Change fields of the `Look`."""
        self.look = replace(self.look, **changes)

    def selection_frame(self) -> Frame:
        """Give the scene's frame, with as many rows on the selected nodes as are quick to find."""
        frame, nodes = asked = self.scene.frame, self.selected_nodes
        if self._closer is None or self._closer[0] != asked:
            self._closer = asked, frame.closer(nodes, self.timeline.run.loop.data)
        return self._closer[1]

    def complete(self) -> Scene:
        """Give the scene with every row placed."""
        self._publish()
        while self._completing is not None:
            self._complete_some()
        return self.scene

    def _publish(self) -> None:
        """Bring the scene and the traits up to date with the timeline."""
        run, frame = self.timeline.run, self.scene.frame
        if self._placed != (run, run.step):
            frame = Frame.of_loop(run.loop, self.subject)
            self.timeline.note(*frame.errors)
            self._completing = frame.completing(run.loop.data) if frame.sampled else None
            self._placed = run, run.step
        if frame.codebook.encoding is not self.scene.frame.codebook.encoding:
            self._adopt(frame)
        self._show(frame)
        self._mirror()

    def _adopt(self, frame: Frame) -> None:
        """Go over to a retrained map, on which the old nodes and encoded rows mean nothing."""
        self.extras, self.look = Extras(), replace(self.look, plane_order=None)
        self.scene = Scene(frame, self.look)
        self.screen.invalidate()
        tables, self._extra_tables = self._extra_tables, {}
        for kind, table in tables.items():
            try:
                self.show_rows(kind, table)
            except ValueError as error:
                self.fail(error)
        self.set_trait("hovered_node", None)
        self.set_trait("selected_nodes", [])

    def _show(self, frame: Frame) -> None:
        moving = self.moving and not self.timeline.run.finished
        clusters = self.clustering.of(frame, moving=moving)
        if self.extras.unstable and not (self.clustering.check and self.clustering.check.result):
            self.show_rows("unstable", None)
        parts = frame, self.look, clusters, self.extras
        scene = self.scene
        if parts != (scene.frame, scene.look, scene.clusters, scene.extras):
            self.scene = Scene(*parts)
            self.screen.invalidate()

    def _mirror(self) -> None:
        # An observer of one trait may steer, so each value is read only when its turn comes.
        for quantity in QUANTITIES:
            for aspect, suffix in ASPECTS.items():
                value, old = self._setting(quantity, aspect), getattr(self, quantity + suffix)
                if value == value or old == old:
                    self.set_trait(quantity + suffix, value)
        self.set_trait("step", self.timeline.run.step)
        if self.timeline.run.finished:
            self.set_trait("playing", False)

    def _setting(self, quantity: str, aspect: str) -> Any:
        run = self.timeline.run
        schedule = run.loop.plan.schedules.get(quantity)
        if schedule is None:
            return None if aspect == "decay" else math.nan
        curve = schedule.curve_at(run.step)
        return curve.value(run.step) if aspect == "value" else getattr(curve, _CURVE_FIELDS[aspect])

    def _complete_some(self) -> None:
        assert self._completing is not None
        try:
            next(self._completing)
        except StopIteration as done:
            self._completing = None
            self._show(done.value)

    def _mark(self, name: str, value: Any) -> None:
        """Set the selection, the hovered node or the number of clusters."""
        if name == "selected_nodes":
            self.set_trait(name, sorted({self._node(node) for node in np.ravel(_listed(value))}))
        elif name == "hovered_node":
            self.set_trait(name, None if value is None else self._node(value))
        else:
            self.clustering.want(value)
            if self.n_clusters is None and value is not None and "clusters" not in self.look.layers:
                self.restyle({"layers": [*self.look.layers, "clusters"]})
            self.set_trait(name, self.clustering.wanted)

    def _node(self, node: object) -> int:
        last = self.scene.frame.n_nodes - 1
        if (found := checks.integer("A node", node)) > last:
            raise ValueError(f"There is no node {found}: this map's nodes are 0 to {last}.")
        return found


def _listed(nodes: Any) -> Any:
    if nodes is None:
        return []
    return list(nodes) if isinstance(nodes, set | frozenset) else nodes
