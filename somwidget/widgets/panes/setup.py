"""The parameters of a new run, chosen without code."""

from collections.abc import Mapping
from typing import Any

import ipywidgets as w

from somwidget.data.labels import Kind
from somwidget.lattice.sphere import sphere_frequency, sphere_size
from somwidget.neighborhoods import NEIGHBORHOODS
from somwidget.widgets.menus import Menu
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, box, html, tag

_MENUS: dict[str, tuple[str, tuple[str | None, ...]]] = {
    "grid": ("Grid", ("hex", "rect")),
    "topology": ("Topology", ("plane", "cylinder", "torus", "sphere")),
    "scale": ("Scaling", ("auto", "standard", "minmax", None)),
    "algorithm": ("Algorithm", ("auto", "online", "batch")),
    "neighborhood": ("Neighborhood", NEIGHBORHOODS),
    "init": ("Start", ("pca", "sample", "random")),
}
_TRAINABLE = (Kind.NUMBER, Kind.CATEGORY)


class Setup(BoxView):
    """Columns, scaling, lattice and training. Retraining keeps the earlier runs."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-setup")
        self._columns, self._logs = (w.SelectMultiple(description=d) for d in ("Columns", "Log"))
        self._menus = {name: Menu(self, label) for name, (label, _) in _MENUS.items()}
        self._size, self._epochs, self._seed = (
            w.Text(description=label) for label in ("Map size", "Epochs", "Seed")
        )
        retrain = self.button("Retrain", self._retrain, "refresh").add_class("som-primary")
        hint = html("som-hint", tag("span", "Ctrl-click or ⌘-click chooses several columns."))
        menus = [menu.widget for menu in self._menus.values()]
        fields = box("som-fields", self._size, *menus, self._epochs, self._seed, retrain)
        self.children = [
            box("som-column", box("som-lists", self._columns, self._logs), hint),
            fields,
        ]
        self.start()

    def draw(self) -> None:
        """Show the present run's parameters."""
        session = self.session
        som, codebook = session.timeline.branch.som, session.scene.frame.codebook
        if not self.changed("run", som):
            return
        table, encoding = session.subject.table, codebook.encoding
        trained = [table.names[position] for position in encoding.columns.positions_in(table)]
        kinds = {name: table.kind(position) for position, name in enumerate(table.names)}
        names = list(dict.fromkeys([*(n for n in kinds if kinds[n] in _TRAINABLE), *trained]))
        logged = zip(trained, encoding.log_scale[encoding.columns.firsts], strict=True)
        self._columns.options, self._columns.value = names, trained
        self._logs.options = [name for name in names if kinds[name] == Kind.NUMBER]
        self._logs.value = [name for name, log in logged if log]
        for name, (_, values) in _MENUS.items():
            self._menus[name].show({value or "none": value for value in values}, getattr(som, name))
            self._menus[name].restore()
        shape = codebook.lattice.shape
        size = " × ".join(map(str, shape)) if isinstance(shape, tuple) else str(shape)
        self.put(self._size, value=size * (som.shape is not None), placeholder=f"auto: {size}")
        self.put(self._epochs, value=str(som.epochs or ""), placeholder="auto")
        self.put(self._seed, value=str(session.timeline.run.loop.config.seed))
        self._trained = trained

    def _retrain(self) -> None:
        som = self.session.timeline.branch.som
        changes = {name: menu.value for name, menu in self._menus.items()}
        columns = list(self._columns.value)
        if set(columns) != set(self._trained):
            changes["columns"] = columns
            weights = som.column_weights
            if weights is not None:
                by_name = isinstance(weights, Mapping) or hasattr(weights, "to_dict")
                pairs = weights.items() if by_name else zip(self._trained, weights, strict=True)
                changes["column_weights"] = {name: v for name, v in pairs if name in columns}
        changes["log_columns"] = [name for name in self._logs.value if name in columns] or None
        changes["shape"] = _shape(self._size.value, sphere=changes["topology"] == "sphere")
        changes["epochs"] = _read("Epochs", self._epochs.value, float)
        changes["random_state"] = _read("Seed", self._seed.value, int)
        if changes["algorithm"] == "batch":
            changes |= {"learning_rate": None, "learning_rate_decay": "exponential"}
        if changes["grid"] != som.grid:
            changes["neighbors"] = None
        self.session.retrain(changes)


def _read(label: str, given: str, kind: type) -> Any:
    try:
        return kind(given) if given.strip() else None
    except ValueError:
        wanted = "whole number" if kind is int else "number"
        raise ValueError(f"{label} must be a {wanted}, or empty; got {given!r}.") from None


def _shape(given: str, *, sphere: bool) -> tuple[int, int] | int | None:
    sides = given.translate(str.maketrans("×xX*,", "     ")).split()
    if not sides:
        return None
    if not all(side.isdecimal() for side in sides) or len(sides) not in (2, 2 - sphere):
        raise ValueError(f"Map size must be rows × columns, such as 10 × 15; got {given!r}.")
    rows, columns = int(sides[0]), int(sides[1]) if len(sides) == 2 else 1
    # A sphere comes in few sizes, so the nearest will do.
    return (
        sphere_size(max(1, round(sphere_frequency(rows * columns)))) if sphere else (rows, columns)
    )
