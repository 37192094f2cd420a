"""The net of prototypes over the rows."""

from functools import partial

import numpy as np
from bqplot.interacts import BrushSelector

from somwidget import checks
from somwidget.arrays import Floats
from somwidget.scene.colors import CATEGORIES, Scale
from somwidget.scene.net import Net, net
from somwidget.widgets import charts, gestures
from somwidget.widgets.menus import Menu
from somwidget.widgets.session import Session
from somwidget.widgets.spans import Span
from somwidget.widgets.view import BoxView, box, html, tag

_VIEWS = {"PCA": "pca", "Sammon’s mapping": "sammon", "two columns": "columns"}
_ASPECT = 2.4
_HINT = "Drag a box to select the nodes in it. Of many rows, a sample is drawn."


class DataSpace(BoxView):
    """The map as a net in the data space, linked to the selection.

    Parameters
    ----------
    explorer : Explorer
    view : "pca", "sammon" or two trained columns' names, default "pca"
    """

    pace = 0.1

    def __init__(self, explorer: Session, view: str | tuple[str, str] = "pca") -> None:
        features = list(explorer.scene.features)
        if isinstance(view, str):
            how, x, y = checks.choice("view", view, ["pca", "sammon"]), *(features * 2)[:2]
        else:
            how, x, y = "columns", *(checks.choice("Each of view", n, features) for n in view)
        super().__init__(explorer, "som-space")
        self._choice = {"View": how, "Across": x, "Up": y}
        self._menus = {name: Menu(self, name, partial(self._choose, name)) for name in self._choice}
        self.net: Net | None = None
        x_scale, y_scale = Span(), Span()
        line = partial(charts.line, x_scale, y_scale)
        # Dots are drawn as lines of no length: one path is far quicker than a mark for each.
        self._rows = line(charts.MUTED, stroke_width=4.5)
        self._halo = line(charts.ACCENT, stroke_width=11, opacities=[0.3])
        self._edges = line(charts.INK, stroke_width=0.7, opacities=[0.55])
        self._selected = line(charts.INK, stroke_width=6)
        self._hovered = line(charts.HOVER, stroke_width=11)
        self._axes = [
            charts.axis(x_scale, "bottom", label_offset="30px"),
            charts.axis(y_scale, "left", label_offset="44px", grid_lines="none"),
        ]
        marks = [self._halo, self._rows, self._edges, self._selected, self._hovered]
        self.figure = charts.figure(marks, self._axes, left=60, bottom=36)
        self.figure.min_aspect_ratio, self.figure.max_aspect_ratio = _ASPECT, _ASPECT
        self.figure.interaction = self._brush = BrushSelector(x_scale=x_scale, y_scale=y_scale)
        self.bind(self._brush, self._brushed, "brushing")
        menus = [menu.widget for menu in self._menus.values()]
        self.children = [
            self.figure,
            box("som-column", *menus, html("som-hint", tag("span", _HINT))),
        ]
        self.start()

    def draw(self) -> None:
        """Move the net, and mark the selected nodes and their rows."""
        session = self.session
        scene, how = session.scene, self._offer()
        if other_view := self.changed("how", how, scene.frame.codebook.encoding):
            self.net = None
        if self.changed("net", scene.frame.codebook, how, scene.look.color, session.moving):
            sample = session.timeline.run.loop.sample
            self.net = net(scene, sample, how, self.net, moving=session.moving)
            self._frame(self.net, equal=isinstance(how, str), afresh=other_view)
            charts.stroke(self, self._edges, self.net.nodes[scene.frame.codebook.lattice.edges])
            self._draw_rows(self.net)
        assert self.net is not None
        nodes = session.selected_nodes
        if self.changed("selected", self.net, nodes):
            charts.stroke(self, self._selected, _dots(self.net.nodes[nodes]))
            charts.stroke(self, self._halo, _dots(self.net.points[np.isin(self.net.best, nodes)]))
        hovered = [] if session.hovered_node is None else [session.hovered_node]
        charts.stroke(self, self._hovered, _dots(self.net.nodes[hovered]))

    def _offer(self) -> str | tuple[str, str]:
        choice, features = self._choice, {name: name for name in self.session.scene.features}
        self._menus["View"].show(_VIEWS, choice["View"])
        for name, fallback in zip(["Across", "Up"], [*features, *features], strict=False):
            choice[name] = features.get(choice[name], fallback)
            self._menus[name].show(features, choice[name])
            self.tuck(self._menus[name].widget, choice["View"] != "columns")
        return (choice["Across"], choice["Up"]) if choice["View"] == "columns" else choice["View"]

    def _choose(self, name: str, value: str) -> None:
        self._choice[name] = value

    def _frame(self, found: Net, *, equal: bool, afresh: bool) -> None:
        """Set the axes, but only when the picture has outgrown them or shrunk well inside."""
        spans = [Scale.of_nodes(values) for values in np.vstack([found.nodes, found.points]).T]
        middles = np.array([(span.low + span.high) / 2 for span in spans])
        reaches = np.array([(span.high - span.low) / 2 or 1.0 for span in spans])
        if equal:
            reaches = np.array([_ASPECT, 1]) * max(reaches / [_ASPECT, 1])
        for axis, label, middle, reach in zip(
            self._axes, found.axes, middles, reaches, strict=True
        ):
            low, high = axis.scale.min, axis.scale.max
            afresh |= not (low <= middle - reach and middle + reach <= high < low + 3 * reach)
            self.put(axis, label=label)
        for axis, middle, reach in zip(self._axes, middles, reaches * 1.1, strict=True):
            if afresh:
                low, high = float(middle - reach), float(middle + reach)
                charts.rescale(self, axis, low, high, charts.ticks(low, high, 7))
                self.put(axis, tick_format=charts.tick_format(low, high))

    def _draw_rows(self, found: Net) -> None:
        frame, color = self.session.scene.frame, self.session.scene.look.color
        codes = np.full(len(found.rows), -1)
        if color is not None and frame.variable(color).is_grouping:
            codes = frame.variable(color).groups.codes[found.rows]
        groups = [charts.polyline(_dots(found.points[codes == code])) for code in np.unique(codes)]
        longest = max(len(x) for x, _ in groups)
        padded = np.stack(
            [np.pad(g, [(0, 0), (0, longest - g.shape[1])], "edge") for g in groups], 1
        )
        colors = [CATEGORIES[code] for code in np.unique(codes)]
        self.put(self._rows, x=padded[0], y=padded[1], colors=colors, opacities=[0.7] * len(colors))

    def _brushed(self, brushing: bool) -> None:
        corners = self._brush.selected
        if brushing or self.net is None or corners is None or np.shape(corners) != (2, 2):
            return
        inside = (self.net.nodes >= corners.min(axis=0)) & (self.net.nodes <= corners.max(axis=0))
        gestures.select(self.session, np.flatnonzero(inside.all(axis=1)).tolist())
        self._brush.selected = None


def _dots(points: Floats) -> Floats:
    return points[:, None].repeat(2, axis=1)
