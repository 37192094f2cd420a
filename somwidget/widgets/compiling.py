"""Hearing when Numba compiles one of the kernels, which holds its caller up for seconds."""

from collections.abc import Callable
from typing import Any

from numba.core import event

_KIND = "numba:compile"
_NOTICE = "Compiling for this computer, the first time only"


class Compilations(event.Listener):  # type: ignore[misc]
    """Calls ``tell`` with a notice, and afterward with "", on whichever thread compiles.

    Loading from the cache does not count.
    """

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._under_way: set[object] = set()
        event.register(_KIND, self)

    def on_start(self, event: Any) -> None:
        """Note a kernel, or a part of one, but none of the user's own functions."""
        dispatcher = event.data["dispatcher"]
        if str(dispatcher.py_func.__module__).startswith("somwidget."):
            self._under_way.add(dispatcher)
            self._tell(_NOTICE)

    def on_end(self, event: Any) -> None:
        """Tell when nothing more is under way."""
        self._under_way.discard(event.data["dispatcher"])
        if not self._under_way:
            self._tell("")

    def close(self) -> None:
        """Stop listening."""
        event.unregister(_KIND, self)
