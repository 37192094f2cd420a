"""All the maps in one canvas widget."""

from typing import Any

import anywidget
import traitlets as t

from somwidget.scene import layers, wire
from somwidget.scene.reading import Reader
from somwidget.widgets import assets, gestures
from somwidget.widgets.pacing import FRAME_SECONDS
from somwidget.widgets.session import Session
from somwidget.widgets.view import View

# Panels on each side of the visible ones, so that scrolling finds them painted.
_SPARE = 6
_BEFORE_THE_PAGE_SAYS = (0, 12)
# A reloaded page takes no leave, so only the latest reports are believed.
_MOST_VIEWS = 4
_SLOW_ENOUGH_TO_FOLLOW = 10


class Wall(View, anywidget.AnyWidget):
    """The U-matrix, the hits, a plane for each column and any other layers.

    Only the panels in view are worked out, sent and painted.
    """

    _esm = assets.module("wall.js")

    page: "t.Dict[str, Any]" = t.Dict().tag(sync=True)
    palettes: "t.Dict[str, Any]" = t.Dict().tag(sync=True)
    stencils: "t.Dict[str, Any]" = t.Dict().tag(sync=True)
    titles: "t.List[str]" = t.List().tag(sync=True)
    enlarged = t.Bool(False).tag(sync=True)
    frame: "t.Dict[str, Any]" = t.Dict().tag(sync=True)
    selected: "t.List[int]" = t.List().tag(sync=True)
    hover: "t.Dict[str, Any]" = t.Dict().tag(sync=True)

    pace, patient = FRAME_SECONDS, False

    def __init__(self, explorer: Session) -> None:
        self.attach(explorer)
        anywidget.AnyWidget.__init__(
            self, palettes=wire.palettes(), _dom_classes=["som", "som-maps"]
        )
        self._visible: dict[str, tuple[int, int]] = {}
        self._pointed = 0
        self.on_msg(lambda _widget, content, _buffers: explorer.post(self._hear, content))
        self.start()

    def draw(self) -> None:
        """Send the visible panels, the selection and the reading of the hovered node."""
        session = self.session
        scene, node = session.scene, session.hovered_node
        spans = list(self._visible.values()) or [_BEFORE_THE_PAGE_SAYS]
        places = sorted(
            {
                place
                for first, stop in spans
                if first < stop
                for place in range(max(0, first - _SPARE), min(stop + _SPARE, len(scene.layers)))
            }
        )
        state: dict[str, Any] = {"selected": list(session.selected_nodes)}
        if self.changed("page", scene.frame.page):
            state |= {"page": wire.page(scene.frame.page), "stencils": {}}
        if self.changed("frame", scene, places, winner := self._winner()):
            panels = {place: layers.draw(scene, scene.layers[place]) for place in places}
            state["titles"] = [layers.title(layer) for layer in scene.layers]
            state["enlarged"] = scene.layers == [scene.look.enlarged]
            state["frame"] = wire.frame(scene, panels) | {"step": session.step, "winner": winner}
            known = state.get("stencils", self.stencils)
            state["stencils"] = known | wire.stencils(panels.values())
        if self.changed("hover", scene, node, self._pointed):
            near = [layer.name for layer in scene.layers[self._pointed :] if layer.kind == "plane"]
            lines = [] if node is None else Reader(scene).read(node, near)
            state["hover"] = {"node": node, "lines": lines}
        self.put(self, **state)

    def _winner(self) -> int | None:
        session = self.session
        run = session.timeline.run
        if run.finished or (session.moving and session.speed > _SLOW_ENOUGH_TO_FOLLOW):
            return None
        bmu = run.loop.event().bmu if run.step > session.timeline.branch.first else None
        return bmu if bmu is not None and bmu >= 0 else None

    def _hear(self, message: dict[str, Any]) -> None:
        session = self.session
        match message["type"]:
            case "visible":
                self._visible.pop(message["view"], None)
                self._visible[message["view"]] = message["first"], message["stop"]
                self._visible = dict(list(self._visible.items())[-_MOST_VIEWS:])
            case "lost":
                session.screen.resend_soon()
            case "hover":
                self._pointed = message["panel"]
                gestures.hover(session, message["node"])
            case "select":
                gestures.select(session, message["nodes"], message["mode"])
            case "enlarge":
                chosen = session.scene.layers[message["panel"] :][:1]
                session.restyle({"enlarged": None if self.enlarged or not chosen else chosen[0]})
