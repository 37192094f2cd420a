"""What a session needs of the page itself: its styles, its pulse, a notice and a few gestures."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import anywidget
import traitlets as t

from somwidget.widgets import assets
from somwidget.widgets.compiling import Compilations

# Each answer makes the kernel's busy light blink, so a page that keeps up is asked seldom.
_PULSE_SECONDS, _WORRIED_PULSE_SECONDS = 1.0, 0.25
# A page that answers more slowly than this has a backlog; one that is silent is not painting.
_SLOW_SECONDS = 0.2
_SILENT_SECONDS = 0.5
_MOST_SLACK = 20.0
_APPEAR_SECONDS = 3.0


class Shell(anywidget.AnyWidget):
    """Measures how well the page keeps up, by a pulse, and shows nothing but why it must wait.

    Attributes
    ----------
    slack
        By what factor to slow drawing down.
    held
        The slider that a hand is on, which must not be moved under it.
    """

    _esm = assets.module("shell.js")
    _css = assets.styles()

    # A compilation may come in the midst of other work, and from another thread.
    _compiling = t.Unicode().tag(sync=True)
    _work = t.Unicode().tag(sync=True)

    def __init__(
        self,
        post: Callable[..., None],
        on_shown: Callable[[bool], None],
        on_leave: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__()
        self.slack, self.held = 1.0, ""
        self._on_shown, self._views = on_shown, 0
        self._on_leave, self._expected = on_leave, math.inf
        self._sent, self._answered = 0.0, True
        self.add_class("som-shell")
        self._post = post
        self.on_msg(self._receive)
        self._compilations = Compilations(partial(self.set_trait, "_compiling"))

    @property
    def scope(self) -> str:
        """The CSS class that marks this session's views."""
        return f"som-of-{self.model_id}"

    @property
    def silent(self) -> bool:
        """Whether the page is hidden or gone, or a running cell keeps its answers back."""
        return not self._answered and time.monotonic() - self._sent > _SILENT_SECONDS

    @property
    def ready_at(self) -> float:
        """The time until which the page may still be building an expected view."""
        return -math.inf if self._views or math.isinf(self._expected) else self._expected

    def pulse(self) -> None:
        """Ask for an answer, which comes once all that was sent before is painted."""
        interval = _PULSE_SECONDS if self.slack == 1 else _WORRIED_PULSE_SECONDS
        if self._answered and time.monotonic() - self._sent >= interval:
            self._sent, self._answered = time.monotonic(), False
            self.send({"type": "pulse", "scope": self.scope})

    def expect(self) -> float:
        """Expect a view of this soon, and give the time by which it should be on the page."""
        self._expected = time.monotonic() + _APPEAR_SECONDS
        return self._expected

    def download(self, name: str, content: bytes) -> None:
        """Hand a file to the browser."""
        self.send({"type": "download", "name": name}, [content])

    @contextmanager
    def saying(self, words: str) -> Iterator[None]:
        """Tell the user what the player is doing, if it keeps the controls waiting."""
        self._work = words
        try:
            yield
        finally:
            self._work = ""

    def close(self) -> None:
        """Free the widget."""
        if self.comm is not None:
            self._compilations.close()
        super().close()

    def _receive(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        if message["type"] != "pulse":
            self._post(self._hear, message)
            return
        # An answer is no command: one would have the views drawn, and so bring the next pulse.
        lag = time.monotonic() - self._sent
        # A long silence says nothing of the page's speed.
        slow = _SLOW_SECONDS < lag < 10 * _SILENT_SECONDS
        self.slack = min(self.slack * 1.5, _MOST_SLACK) if slow else max(1, self.slack / 1.5)
        if self._sent > self._expected:
            self._expected = math.inf
            # With no view by now on a page that is alive, its cell was run again before one came.
            self._post(lambda: self._on_shown(self._views > 0))
        self._answered = True

    def _hear(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case "loaded":
                # A reloaded page never saw the last pulse, nor the end of a drag.
                self._answered, self._sent, self.held, self._views = True, 0.0, "", 0
            case "held":
                self.held = str(message["name"])
            case "left":
                self._on_leave()
            case "shown":
                self._views = max(0, self._views + (1 if message["shown"] else -1))
                self._on_shown(self._views > 0)
