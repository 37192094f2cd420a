"""The choice of panels, of the coloring column, and of how the planes are shown."""

from functools import partial

import ipywidgets as w

from somwidget.data.labels import Kind
from somwidget.scene.likeness import order_by_likeness
from somwidget.scene.look import TITLES
from somwidget.widgets.menus import Menu, by_name
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, box, html, tag

_KINDS = ("umatrix", "expanded", "hits", "error", "tears", "profiles", "pictures", "labels")
_SCALES = {"the data’s range": "data", "the map’s range": "map", "rank": "rank"}


class LayerControls(BoxView):
    """What the wall of maps shows."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-form")
        self._boxes = {
            kind: self.bind(
                w.Checkbox(description=TITLES[kind], indent=False), partial(self._toggle, kind)
            )
            for kind in _KINDS
        }
        self._color, self._label = (
            self._menu("Color by", "color"),
            self._menu("Name rows by", "label"),
        )
        self._pies, self._scale = (
            self._menu("Levels as", "pies"),
            self._menu("Colors span", "plane_scale"),
        )
        self._order = Menu(self, "Order", self._reorder)
        self._search = w.Text(
            description="Search", placeholder="part of a name", _dom_classes=["som-menu"]
        )
        self.bind(self._search, lambda words: explorer.restyle({"search": words, "enlarged": None}))
        sections = {
            "Panels": [box("som-checks", *self._boxes.values())],
            "Rows": [self._color.widget, self._pies.widget, self._label.widget],
            "Planes": [self._search, self._order.widget, self._scale.widget],
        }
        sections["Panels"].append(
            html("som-hint", tag("span", "Click a panel’s title to enlarge it."))
        )
        self.children = [
            box("som-column", html("som-heading", tag("span", title)), *parts)
            for title, parts in sections.items()
        ]
        self.start()

    def draw(self) -> None:
        """Show the present choices."""
        scene, variables = self.session.scene, self.session.subject.variables
        look = scene.look
        if not self.changed("look", look, scene.frame.codebook.encoding, len(variables)):
            return
        for kind, checkbox in self._boxes.items():
            self.put(checkbox, value=kind in look.layers, disabled=bool(scene.obstacle(kind)))
        names = [name for name, variable in variables.items() if variable.kind != Kind.OTHER]
        self._color.show(by_name(names, "nothing"), look.color)
        self._label.show(by_name(names, "the index"), look.label)
        self._pies.show({"pies": True, "the commonest": False}, look.pies)
        self._scale.show(_SCALES, look.plane_scale)
        self._order.show({"as in the table": False, "by likeness": True}, bool(look.plane_order))

    def _menu(self, label: str, field: str) -> Menu:
        return Menu(self, label, lambda value: self.session.restyle({field: value}))

    def _toggle(self, kind: str, shown: bool) -> None:
        kept = [layer for layer in self.session.look.layers if layer != kind]
        self.session.restyle({"layers": kept + [kind] * shown, "enlarged": None})

    def _reorder(self, by_likeness: bool) -> None:
        codebook = self.session.scene.frame.codebook
        self.session.restyle({"plane_order": order_by_likeness(codebook) if by_likeness else None})
