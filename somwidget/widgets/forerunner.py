"""Batch epochs, worked out beside the player so that it goes on answering."""

import contextvars
import threading
import time

from somwidget.training.loop import Loop


class _Errand:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.error: Exception | None = None
        within = contextvars.copy_context().run
        self.thread = threading.Thread(
            target=within, args=[self._run], name="somwidget epoch", daemon=True
        )
        self.thread.start()

    def _run(self) -> None:
        try:
            self.loop.prepare()
        except Exception as error:
            self.error = error


class Forerunner:
    """Prepares one step at a time. One that nobody wants any more runs out, and is forgotten."""

    def __init__(self) -> None:
        self._errand: _Errand | None = None

    def has_prepared(self, loop: Loop, deadline: float) -> bool:
        """Have a loop's next step prepared, waiting until a `time.monotonic` at most."""
        while not loop.prepared:
            if self._errand is None:
                self._errand = _Errand(loop)
            errand = self._errand
            errand.thread.join(max(0.0, deadline - time.monotonic()))
            if errand.thread.is_alive():
                return False
            self._errand = None
            if errand.error and errand.loop is loop:
                raise errand.error
        return True

    def close(self) -> None:
        """Wait for the thread to end."""
        if self._errand is not None:
            self._errand.thread.join()
            self._errand = None
