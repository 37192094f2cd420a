"""The one thread that trains and writes to widgets."""

import contextvars
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

# So long the thread waits for more work before it ends. The next command starts another.
_LINGER_SECONDS = 2.0


class Player:
    """Does queued commands in order, and between them calls ``tick``.

    ``tick`` gives the seconds until it wants its next turn, or None if it has nothing to do.
    """

    def __init__(
        self, tick: Callable[[], float | None], on_error: Callable[[Exception], None]
    ) -> None:
        self._tick, self._on_error = tick, on_error
        self._queue: deque[Callable[[], object]] = deque()
        self._wake = threading.Condition()
        self._thread: threading.Thread | None = None
        self._interrupted = False
        self.closed = False

    @property
    def is_current(self) -> bool:
        """Whether the caller is on the player's thread."""
        return threading.current_thread() is self._thread

    def post(self, command: Callable[[], object]) -> bool:
        """Queue a command, unless the player is closed. Its errors go to ``on_error``."""
        with self._wake:
            if self.closed:
                return False
            self._queue.append(command)
            if self._thread is None:
                # The caller's context tells the kernel which cell a callback's output belongs to.
                run = contextvars.copy_context().run
                self._thread = threading.Thread(
                    target=run, args=[self._work], name="somwidget player", daemon=True
                )
                self._thread.start()
            self._wake.notify()
        return True

    def call[T](self, command: Callable[[], T]) -> T:
        """Do a command on the player's thread, and give its result or raise its error."""
        if self.is_current:
            return command()
        future: Future[T] = Future()

        def answer() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(command())
                except BaseException as error:
                    future.set_exception(error)
                self._interrupted = False

        if not self.post(answer):
            raise RuntimeError("This explorer is closed. Make a new one with explore().")
        try:
            return future.result()
        except KeyboardInterrupt:
            self._interrupted = not future.cancel() and not future.done()
            raise

    def heed_interrupt(self) -> None:
        """In a long command, give up if Ctrl-C has ended the wait for it."""
        if self._interrupted:
            self._interrupted = False
            raise InterruptedError("Ctrl-C stopped the command.")

    def close(self) -> None:
        """Let the queued commands finish, and end the thread."""
        with self._wake:
            self.closed, thread = True, self._thread
            self._wake.notify()
        if thread is not None and not self.is_current:
            thread.join()

    def _work(self) -> None:
        while True:
            for _ in range(len(self._queue)):
                self._guarded(self._queue.popleft())
            wait = None if self.closed else self._guarded(self._tick)
            with self._wake:
                if not self._queue and not self.closed and wait != 0:
                    self._wake.wait(_LINGER_SECONDS if wait is None else wait)
                if not self._queue and (self.closed or wait is None):
                    self._thread = None
                    return

    def _guarded[T](self, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Exception as error:
            self._on_error(error)
            return None
