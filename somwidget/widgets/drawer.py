"""Tabs under the maps. Each is made when first opened, and drawn only while it is open."""

from collections.abc import Callable
from typing import Any

import ipywidgets as w

from somwidget.widgets.panes.clusters import ClusterControls
from somwidget.widgets.panes.data_space import DataSpace
from somwidget.widgets.panes.export import Export
from somwidget.widgets.panes.layers import LayerControls
from somwidget.widgets.panes.rows import RowControls
from somwidget.widgets.panes.runs import RunList
from somwidget.widgets.panes.selection import selection_pane
from somwidget.widgets.panes.setup import Setup
from somwidget.widgets.panes.training import training_pane
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, View, family

TABS: dict[str, Callable[[Session], Any]] = {
    "training": training_pane,
    "selection": selection_pane,
    "clusters": ClusterControls,
    "layers": LayerControls,
    "data_space": DataSpace,
    "rows": RowControls,
    "runs": RunList,
    "setup": Setup,
    "export": Export,
}


class Drawer(BoxView):
    """The tabs. A first selection opens its own."""

    pace = 0.0

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-drawer")
        names = list(TABS)[:1] if "tabs" in explorer.hidden else TABS
        self._names = [name for name in names if name not in explorer.hidden]
        self._tabs = w.ToggleButtons(
            options=[(name.replace("_", " ").capitalize(), name) for name in self._names],
            _dom_classes=["som-tabs", *["som-hidden"] * (len(self._names) < 2)],
        )
        self.bind(self._tabs, self._choose)
        self.panes: dict[str, Any] = {}
        self.children = [self._tabs]
        self._had_selection = False
        for name in self._names[:1]:
            self.show(name)
        self.start()

    def show(self, name: str) -> None:
        """Open a tab."""
        self._make(name)
        self._tabs.value = name
        for other, pane in self.panes.items():
            self._set_open(pane, other == name)

    def draw(self) -> None:
        """Turn from the traces to the selection when one begins."""
        session = self.session
        if "selection" in self._names:
            # A click follows a hover, and then finds the pane ready.
            if session.hovered_node is not None:
                self._make("selection")
            if (
                session.selected_nodes
                and not self._had_selection
                and self._tabs.value == "training"
            ):
                self.show("selection")
        self._had_selection = bool(session.selected_nodes)

    def _choose(self, name: str) -> None:
        session = self.session
        if name == "clusters" and name not in self.panes and session.n_clusters is None:
            session.assign("n_clusters", "auto")
        self.show(name)

    def _make(self, name: str) -> None:
        if name not in self.panes:
            self.panes[name] = pane = TABS[name](self.session)
            self._set_open(pane, False)
            self.children = [*self.children, pane]

    def _set_open(self, pane: Any, is_open: bool) -> None:
        self.tuck(pane, not is_open)
        for widget in family(pane):
            if isinstance(widget, View):
                widget.active = is_open
