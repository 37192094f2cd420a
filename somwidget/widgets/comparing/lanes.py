"""Several runs under one clock: each has a lane, and one session leads them all."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from somwidget.arrays import Ints
from somwidget.scene import sharing
from somwidget.scene.look import Layer, Look
from somwidget.training.dataset import Dataset
from somwidget.tuning.entrants import Entrant
from somwidget.tuning.timeline import same_space
from somwidget.widgets.handle import Handle
from somwidget.widgets.session import Session
from somwidget.widgets.view import dispose

HITS, LINKED = Layer("hits"), Layer("linked")


class Lane(Session):
    """One run of a comparison. It has its own scene, but the leader's thread, page and clock."""

    def __init__(self, leader: Leader, entrant: Entrant, name: str) -> None:
        self.leader, self.entrant, self.name = leader, entrant, name
        super().__init__(entrant.subject, entrant.timeline, Look(color=entrant.color))
        dispose(self.shell)
        self.player, self.shell, self.screen = leader.player, leader.shell, leader.screen

    @property
    def moving(self) -> bool:
        """Whether the comparison is playing."""
        return self.leader.moving

    def do(self, command: Any, *args: Any) -> Any:
        """Do a command, and wait until every lane shows its effect."""
        return self.leader.do(command, *args)

    def fail(self, error: Exception) -> None:
        """Show an error in the comparison."""
        self.leader.fail(error)

    def assign(self, name: str, value: Any) -> None:
        """Select or point. A selection is this lane's own, and the others follow it."""
        if name not in ("selected_nodes", "hovered_node"):
            raise ValueError(f"{name} cannot be set on one run of a comparison.")
        super().assign(name, value)
        if name == "selected_nodes":
            self.leader.source = self if self.selected_nodes else None

    def restyle(self, changes: dict[str, Any]) -> None:
        """Change the look of every lane."""
        for lane in self.leader.lanes:
            lane.look = replace(lane.look, **changes)

    def keep_up(self, progress: float) -> None:
        """Go to a share of the run, and bring the scene there."""
        timeline, entrant = self.timeline, self.entrant
        if not entrant.is_still and timeline is not self.leader.timeline:
            timeline.approach(entrant.step_at(progress))
            # Early stopping can move the goal on the way.
            while timeline.run.step < (goal := entrant.step_at(progress)):
                self.player.heed_interrupt()
                timeline.advance_some(goal)
        self._publish()

    def link(self, rows: Ints | None) -> None:
        """Show where rows that were selected in another lane fall."""
        frame = self.scene.frame
        data, linked = frame.data, None
        assert data is not None
        places = np.flatnonzero(np.isin(frame.rows, [] if rows is None else rows))
        if len(places):
            linked = Dataset(data.rows.subset(places), None, frame.rows[places], 0, data.is_sparse)
        self.extras = replace(self.extras, linked=linked)
        if self is not self.leader.source:
            self.set_trait("selected_nodes", np.unique(frame.matches.best[places]).tolist())

    def show(self, wanted: Sequence[Layer]) -> None:
        """Show those of some layers that this run has. Linked rows take the place of the hits."""
        found = [
            layer for layer in wanted if layer.kind != "plane" or layer.name in self.scene.features
        ]
        if self.extras.linked:
            found = [LINKED if layer == HITS else layer for layer in found]
            found += [LINKED] * (LINKED not in found)
        self.look = replace(self.look, only=tuple(found))
        self._publish()

    def place_some(self) -> bool:
        """Place more of the rows beyond the sample; tell whether there were any."""
        if self._completing is None:
            return False
        self._complete_some()
        return True


class Leader(Handle):
    """The session of the longest run, which takes the other runs along to the same share."""

    def __init__(self, entrants: Sequence[Entrant], names: Sequence[str]) -> None:
        self._pacemaker = max(entrants, key=lambda entrant: entrant.length)
        super().__init__(self._pacemaker.subject, self._pacemaker.timeline, Look())
        self.lanes = [Lane(self, *pair) for pair in zip(entrants, names, strict=True)]
        #: The layers to show, and the lane in which the selection was made.
        self.layers: tuple[Layer, ...] = ()
        self.source: Lane | None = None
        self._linked: object = None
        self._scaled: object = None
        codebooks = [lane.scene.frame.codebook for lane in self.lanes]
        #: For each lane, the first one that measures distance as it does.
        self.spaces = [[same_space(a, b) for a in codebooks].index(True) for b in codebooks]

    @property
    def can_play(self) -> bool:
        """Whether any run has steps to show."""
        return self._pacemaker.length > 0

    def assign(self, name: str, value: Any) -> None:
        """Play, pause or seek. Playing from the end starts again, and trains nothing further."""
        if name not in ("playing", "speed", "step"):
            raise ValueError(
                f"{name} cannot be set on a comparison. Steer a run in explore(), and select "
                "with select(run, nodes)."
            )
        if name == "playing" and value is True and self.timeline.run.finished:
            self.rewind()
        super().assign(name, value and self.can_play if name == "playing" else value)

    def seek(self, step: object) -> None:
        """Pause, and set out for a step of the longest run."""
        if self.can_play:
            super().seek(step)

    def rewind(self) -> None:
        """Pause at the start. Each run keeps its steering."""
        self.seek(self.timeline.branch.first)

    def complete(self) -> Any:
        """Place every row in every lane."""
        self._publish()
        for lane in self.lanes:
            lane.complete()
        self._publish()
        return self.scene

    def rows_selected(self) -> Ints | None:
        """Give the positions of the placed rows on the selected nodes."""
        if self.source is None:
            return None
        frame = self.source.scene.frame
        return frame.rows[frame.on(self.source.selected_nodes)]

    def _tick(self) -> float | None:
        wait = super()._tick()
        return 0.0 if not self.moving and any(lane.place_some() for lane in self.lanes) else wait

    def _publish(self) -> None:
        for lane in self.lanes:
            lane.keep_up(self._pacemaker.progress)
        frames = [lane.scene.frame for lane in self.lanes]
        selection = self.source and (self.source, self.source.selected_nodes)
        if self._linked != (linked := (frames, selection)):
            self._linked, rows = linked, self.rows_selected()
            for lane in self.lanes:
                lane.link(None if lane is self.source else rows)
        for lane in self.lanes:
            lane.show(self.layers)
        if self._scaled != (scaled := (linked, [lane.scene.layers for lane in self.lanes])):
            self._scaled = scaled
            self._share_scales()
        self._mirror()

    def _share_scales(self) -> None:
        shared = sharing.shared_scales([lane.scene for lane in self.lanes], self.spaces)
        for lane, scales in zip(self.lanes, shared, strict=True):
            lane.look = replace(lane.look, scales=scales)
            lane.show(self.layers)
