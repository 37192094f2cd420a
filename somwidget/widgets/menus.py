"""A menu whose options and choice follow the session."""

from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets as w

from somwidget.widgets.view import View


class Menu:
    """A labeled dropdown, as a part of a view. It stands for any values, by their labels."""

    def __init__(
        self, view: View, label: str, command: Callable[[Any], object] | None = None
    ) -> None:
        self._view = view
        self._options: dict[str, Any] = {}
        self.widget = w.Dropdown(description=label, _dom_classes=["som-menu"])
        if command is not None:
            view.bind(
                self.widget, lambda label: label in self._options and command(self._options[label])
            )

    @property
    def value(self) -> Any:
        """The value that is chosen."""
        return self._options[self.widget.value]

    def restore(self) -> None:
        """Undo a choice that was never applied."""
        self.widget.value = self._chosen

    def show(self, options: Mapping[str, Any], value: Any) -> None:
        """Offer values by label, with one chosen. If it is not among them, it is added."""
        plain = isinstance(value, str | int | None)
        chosen = next((k for k, v in options.items() if v is value or (plain and v == value)), None)
        if chosen is None:
            chosen = str(value) if plain else "as given"
            options = {**options, chosen: value}
        # A choice that the user has just made is not undone by a draw that comes before its turn.
        if self._view.changed(f"menu {id(self)}", list(options), chosen):
            self._options, self._chosen = dict(options), chosen
            with self.widget.hold_sync():
                self.widget.options, self.widget.value = list(options), chosen


def by_name(names: Any, none: str) -> dict[str, Any]:
    """Give options for columns, after one for None whose label no column has."""
    names = list(names)
    while none in names:
        none = f"({none})"
    return {none: None} | {name: name for name in names}
