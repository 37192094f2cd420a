"""Scales whose ends move, and lines that are safe on them.

A bqplot line throws if its scale changes at one moment of its building, and that scale then stays
frozen. A page that works through a backlog of messages can hit the moment. So in the page a line
lies on scales that never change, and its points are sent as shares of the way along them.
"""

from functools import cached_property
from typing import Any

import bqplot as bq
from bqplot.traits import array_to_json


class Span(bq.LinearScale):  # type: ignore[misc]
    """A scale whose ``min`` and ``max`` may change while it is shown."""

    def __init__(self, **traits: Any) -> None:
        #: The lines on it, each with the name of the coordinate that it scales.
        self.lines: list[tuple[Line, str]] = []
        super().__init__(min=0.0, max=1.0, allow_padding=False, **traits)

    @cached_property
    def shares(self) -> Any:
        """Its twin, which always runs from 0 to 1."""
        return bq.LinearScale(min=0.0, max=1.0, allow_padding=False, reverse=self.reverse)

    def send_state(self, key: Any = None) -> None:
        """Send the ends, and the points that have moved with them."""
        super().send_state(key)
        if key is None or len(key):
            for line, name in self.lines:
                line.send_state(name)


class Line(bq.Lines):  # type: ignore[misc]
    """Lines on two scales, of which either may be a `Span`. ``x`` and ``y`` are as usual."""

    def __init__(self, x: Any, y: Any, **traits: Any) -> None:
        scales = {"x": x, "y": y}
        self._spans = {name: scale for name, scale in scales.items() if isinstance(scale, Span)}
        for name, span in self._spans.items():
            span.lines.append((self, name))
            scales[name] = span.shares
        super().__init__(scales=scales, enable_hover=False, **traits)

    def get_state(self, key: Any = None, drop_defaults: bool = False) -> dict[str, Any]:
        """Give the state for the page."""
        state: dict[str, Any] = super().get_state(key, drop_defaults)
        for name in state.keys() & self._spans:
            span = self._spans[name]
            state[name] = array_to_json((getattr(self, name) - span.min) / (span.max - span.min))
        return state
