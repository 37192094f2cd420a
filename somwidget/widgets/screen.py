"""The views of a session, and when each is drawn."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from somwidget.widgets.shell import Shell

# With no answer from the page, frames go out no faster than any page can take them.
_TRICKLE_SECONDS = 0.3
# A view rests for a multiple of the time that it took to draw, so that training has its share.
_REST, _LONGEST_REST = 3, 1.0
_RESEND_SECONDS = 1.0


class Drawable(Protocol):
    """What the screen needs of a view."""

    #: The least number of seconds between two draws.
    pace: float
    #: False while it is tucked away.
    active: bool
    #: Whether to wait until it is on the page. A bqplot line throws if its scale changes while
    #: it is being built, as happens when the update is queued right behind the display.
    patient: bool

    def draw(self) -> None:
        """Bring the widgets up to date."""

    def resend(self) -> None:
        """Send the drawn state again."""

    def close(self) -> None:
        """Free the widgets."""


@dataclass
class _Turn:
    stale: bool = True
    drawn: float = float("-inf")
    cost: float = 0.0


class Screen:
    """Draws each stale view, no more often than it and the page can bear."""

    def __init__(self, shell: Shell, on_error: Callable[[Exception], None]) -> None:
        self._shell, self._on_error = shell, on_error
        self._turns: dict[Drawable, _Turn] = {}
        self._resend_at: float | None = None

    @property
    def views(self) -> list[Drawable]:
        """The views, oldest first."""
        return list(self._turns)

    def add(self, view: Drawable) -> None:
        """Draw a view from now on."""
        self._turns[view] = _Turn()

    def remove(self, view: Drawable) -> None:
        """Stop drawing a view."""
        self._turns.pop(view, None)

    def invalidate(self) -> None:
        """Mark every view as stale."""
        for turn in self._turns.values():
            turn.stale = True

    def hurry(self, view: Drawable) -> None:
        """Let a view be drawn without its usual rest, as the answer to a gesture."""
        if view in self._turns:
            self._turns[view] = _Turn()

    def resend_soon(self) -> None:
        """Send everything once more: a busy server drops messages without a word."""
        self._resend_at = time.monotonic() + _RESEND_SECONDS

    def flush(self) -> None:
        """Draw all that is stale, and then any view that those have opened."""
        for _ in range(2):
            self.draw(now=True)

    def draw(self, *, now: bool = False) -> float | None:
        """Draw what is due, or with ``now`` all that is stale. Give the seconds until more is."""
        for view, turn in list(self._turns.items()):
            if not (turn.stale and view.active and view in self._turns):
                continue
            if (self._held(view) if now else self._due(view, turn)) <= time.monotonic():
                self._draw(view, turn)
        if self._resend_at is not None and self._resend_at <= time.monotonic():
            self._resend_at = None
            for view in self._turns:
                view.resend()
        dues = [self._resend_at] if self._resend_at else []
        # A view may have made or opened another.
        dues += [self._due(v, turn) for v, turn in self._turns.items() if turn.stale and v.active]
        return max(0.0, min(dues) - time.monotonic()) if dues else None

    def _due(self, view: Drawable, turn: _Turn) -> float:
        least = _TRICKLE_SECONDS if self._shell.silent else 0.0
        rest = max(view.pace * self._shell.slack, min(turn.cost * _REST, _LONGEST_REST), least)
        # A little early is on time: the frame clock and this one are not in step.
        return max(turn.drawn + 0.8 * rest, self._held(view))

    def _held(self, view: Drawable) -> float:
        return self._shell.ready_at if view.patient else float("-inf")

    def _draw(self, view: Drawable, turn: _Turn) -> None:
        turn.stale, turn.drawn = False, time.monotonic()
        try:
            view.draw()
        except Exception as error:
            self._on_error(error)
        turn.cost = time.monotonic() - turn.drawn
        self._shell.pulse()
