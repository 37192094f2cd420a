"""What users can do with any session that they are handed."""

from collections.abc import Callable
from typing import Any

from IPython.display import display

from somwidget.widgets.session import Session
from somwidget.widgets.view import dispose


class Handle(Session):
    """A session with a ``widget``, which shows in a notebook and can be closed."""

    widget: Any

    def play(self) -> None:
        """Play at `speed`."""
        self.playing = True

    def pause(self) -> None:
        """Stop at the present step."""
        self.playing = False

    def refresh(self) -> None:
        """Draw every view now, and not when its next frame is due."""
        self.do(self.flush)

    def close(self) -> None:
        """End the threads and free every widget. The maps can still be read."""
        if not self.player.closed:
            self.player.post(self._free)
            self.player.close()

    def read[T](self, read: Callable[[], T]) -> T:
        """Read between two steps, even after `close`."""
        return read() if self.player.closed else self.player.call(read)

    def _ipython_display_(self) -> None:
        if self.player.closed:
            print(repr(self))
        else:
            self.await_page()
            self._display()

    def _display(self) -> None:
        display(self.widget)  # type: ignore[no-untyped-call]

    def _free(self) -> None:
        self.assign("playing", False)
        for widget in [*self.screen.views, self.widget, self.shell]:
            dispose(widget)
        self._pacer.close()
