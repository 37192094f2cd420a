"""What all views have in common."""

import time
from collections.abc import Callable, Iterator
from html import escape
from typing import Any

import ipywidgets as w

from somwidget.widgets.session import Session


class View:
    """Makes a widget a view of a session. Its handlers only queue; the player calls `draw`."""

    pace = 0.16
    active = patient = True

    def attach(self, session: Session) -> None:
        """Join a session. Call this before making any control, and `start` after the last."""
        if not isinstance(session, Session):
            raise TypeError(f"A view takes what explore() returns; got {type(session).__name__}.")
        if session.player.closed:
            raise RuntimeError("This explorer is closed. Make a new one with explore().")
        self._serve(session)

    def _serve(self, session: Any) -> None:
        """Take commands to a session, or to anything else that has a player and a screen."""
        self.session: Session = session
        self._written: dict[Any, set[str]] = {}
        self._seen: dict[str, tuple[object, ...]] = {}
        self._unheard: list[object] = []

    def start(self) -> None:
        """Be drawn from now on."""
        if self.session.player.is_current:
            self.session.screen.add(self)
        else:
            self.session.post(self.session.screen.add, self)

    def draw(self) -> None:
        """Bring the widgets up to date."""
        raise NotImplementedError

    def changed(self, topic: str, *inputs: object) -> bool:
        """Tell whether the inputs differ from those of the last call on this topic."""
        differs = self._seen.get(topic) != inputs
        self._seen[topic] = inputs
        return differs

    def now_and_then(self) -> object:
        """Give what differs for each frame at rest, but only twice a second during play."""
        return int(time.monotonic() * 2) if self.session.moving else self.session.scene.frame

    def part[W](self, name: str, widget: W) -> W:
        """Mark a widget as one that ``explore(hide=...)`` can name."""
        if name in self.session.hidden:
            widget.add_class("som-hidden")  # type: ignore[attr-defined]
        return widget

    def put(self, widget: Any, **state: Any) -> None:
        """Write a widget's traits, in one message."""
        self._written.setdefault(widget, set()).update(state)
        with widget.hold_sync():
            for name, value in state.items():
                setattr(widget, name, value)

    def follow(self, control: Any, trait: str, **state: Any) -> None:
        """Write the control of a trait, unless a hand is on it or its last change is queued."""
        if self.session.shell.held != trait and control not in self._unheard:
            self.put(control, **state)

    def tuck(self, widget: Any, away: bool) -> None:
        """Hide or show a widget that holds charts. With no size at all they would log errors."""
        classes = [name for name in widget._dom_classes if name != "som-tucked"]
        self.put(widget, _dom_classes=(*classes, *["som-tucked"] * away))

    def replace_children(self, box: Any, children: list[Any]) -> None:
        """Give a box new children, and free the old ones."""
        old, box.children = box.children, children
        for widget in old:
            dispose(widget)
        self._written = {widget: keys for widget, keys in self._written.items() if widget.comm}

    def resend(self) -> None:
        """Send the drawn state again."""
        for widget, names in self._written.items():
            widget.send_state(names & set(widget.keys))

    def bind[W](self, control: W, command: Callable[[Any], object], trait: str = "value") -> W:
        """Queue ``command(value)`` when the user changes a control."""

        def hear(value: Any) -> None:
            self._unheard.remove(control)
            command(value)

        def changed(change: Any) -> None:
            if not self.session.player.is_current:
                self._unheard.append(control)
                self.session.post(hear, change.new)

        control.observe(changed, trait)  # type: ignore[attr-defined]
        return control

    def button(
        self, label: str, command: Callable[[], object], icon: str = "", tip: str = ""
    ) -> Any:
        """Make a button that queues a command."""

        def press() -> None:
            self.session.screen.hurry(self)
            command()

        button = w.Button(description=label, icon=icon, tooltip=tip or label)
        button.on_click(lambda _button: self.session.post(press))
        return button

    def close(self) -> None:
        """Stop being drawn, and free this view's widgets."""
        if getattr(self, "comm", None) is None:
            return
        parts = list(_parts(self))
        super().close()  # type: ignore[misc]
        if session := getattr(self, "session", None):
            if session.player.is_current:
                session.screen.remove(self)
            else:
                self.active = False
                session.post(session.screen.remove, self)
        for part in parts:
            dispose(part)

    def __repr__(self) -> str:
        return f"<somwidget {type(self).__name__}>"


class BoxView(View, w.Box):  # type: ignore[misc]
    """A view that is made of other widgets, and laid out by its CSS class."""

    def __init__(self, session: Session, css_class: str) -> None:
        self.attach(session)
        w.Box.__init__(self, _dom_classes=["som", css_class, session.shell.scope])


def box(css_class: str, *children: Any) -> Any:
    """Make a box that is laid out by its CSS classes."""
    return w.Box(children, _dom_classes=css_class.split())


def html(css_class: str = "", value: str = "") -> Any:
    """Make a piece of HTML. Whatever comes from the user's data goes through `tag` first."""
    return w.HTML(value, _dom_classes=css_class.split())


def tag(name: str, text: object, css_class: str = "") -> str:
    """Put text, which stays text, into an HTML element."""
    attribute = f' class="{css_class}"' if css_class else ""
    return f"<{name}{attribute}>{escape(str(text))}</{name}>"


def dispose(widget: Any) -> None:
    """Close a widget and all that it holds: children, layouts, styles, marks, scales and axes."""
    if widget.comm is not None:
        parts = list(_parts(widget))
        widget.close()
        for part in parts:
            dispose(part)


def family(widget: Any) -> Iterator[Any]:
    """Give a widget and all that are laid out inside it."""
    yield widget
    for child in getattr(widget, "children", ()):
        yield from family(child)


def _parts(widget: Any) -> Iterator[Any]:
    for name in widget.keys:
        value = getattr(widget, name)
        values = value.values() if isinstance(value, dict) else value
        for part in values if isinstance(value, dict | list | tuple) else [value]:
            if isinstance(part, w.Widget):
                yield part
