"""Buttons that turn the pages of a long list."""

import math
from functools import partial

from somwidget.widgets.view import View, box, html, tag


class Pager:
    """Previous, next and the place, as a part of a view. It hides while one page holds all."""

    def __init__(self, view: View, size: int) -> None:
        self._view, self._size, self.page = view, size, 0
        self._buttons = [
            view.button("Previous", partial(self._turn, -1), "chevron-left"),
            view.button("Next", partial(self._turn, 1), "chevron-right"),
        ]
        self._place = html("som-hint")
        self.widget = box("som-row som-pager", *self._buttons, self._place)
        self.widget.layout.display = "none"

    def show(self, length: int, noun: str) -> slice:
        """Give the part of a list that the present page holds."""
        last = max(0, math.ceil(length / self._size) - 1)
        self.page = min(max(self.page, 0), last)
        first, stop = self.page * self._size, min((self.page + 1) * self._size, length)
        put = self._view.put
        put(self.widget.layout, display=None if last else "none")
        put(self._buttons[0], disabled=self.page == 0)
        put(self._buttons[1], disabled=self.page == last)
        put(self._place, value=tag("span", f"{noun} {first + 1:,}–{stop:,} of {length:,}"))
        return slice(first, stop)

    def _turn(self, by: int) -> None:
        self.page += by
