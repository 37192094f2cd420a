"""A line under the running cell that says what a slow call is doing."""

import contextvars
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from html import escape
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle

from somwidget.widgets.compiling import Compilations

_QUIET_SECONDS, _TICK_SECONDS = 0.4, 0.25


@contextmanager
def waiting_line(words: str) -> Iterator[Callable[[str], None]]:
    """Show ``words`` and the time taken, if the block is slow. Give what changes the words.

    While a kernel is being compiled, the line says that instead.
    """
    said, notices, began, done = [words], [""], time.monotonic(), threading.Event()

    def show() -> None:
        if done.wait(_QUIET_SECONDS) or get_ipython() is None:
            return
        output: Any = DisplayHandle()  # type: ignore[no-untyped-call]
        send = output.display
        while not done.is_set():
            line = f"{escape(notices[-1] or said[-1])}… {time.monotonic() - began:.0f} s"
            send({"text/html": f'<span role="status">{line}</span>'}, raw=True)
            send = output.update
            done.wait(_TICK_SECONDS)
        # An output cannot be taken away without the cell's others.
        send({"text/plain": ""}, raw=True)

    # The context tells the kernel which cell the output belongs to.
    thread = threading.Thread(target=contextvars.copy_context().run, args=[show], daemon=True)
    thread.start()
    try:
        with closing(Compilations(notices.append)):
            yield said.append
    finally:
        done.set()
        thread.join()
