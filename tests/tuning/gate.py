"""A way to hold a sweep at a known map."""

import threading


class Gate:
    """A linear decay that keeps its map waiting until the gate is opened."""

    def __init__(self):
        self._reached, self._opened = threading.Event(), threading.Event()

    def __call__(self, progress):
        self._reached.set()
        assert self._opened.wait(60)
        return progress

    def __deepcopy__(self, memo):
        return self

    def wait_until_reached(self):
        assert self._reached.wait(60)

    def open(self):
        self._opened.set()
