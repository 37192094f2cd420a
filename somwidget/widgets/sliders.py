"""Sliders that follow a value without fighting the hand that holds them.

They move in whole notches. A slider of floats rounds what it is sent and sends that back, which
would count as steering.
"""

import math
from collections.abc import Callable

import ipywidgets as w
import numpy as np

from somwidget.scene import text
from somwidget.widgets.view import View


def notches(low: float, high: float, per_decade: int = 48) -> list[float]:
    """Give round numbers from ``low`` to ``high``, about evenly spaced on a log scale."""
    powers = np.arange(math.floor(math.log10(low)), math.log10(high) + 1, 1 / per_decade)
    rounded = {float(f"{10**power:.{digits}g}") for power in powers for digits in (1, 2)}
    return sorted({low, high, *(value for value in rounded if low < value < high)})


class Notched:
    """A slider over given values, bound to one of the session's traits."""

    def __init__(
        self,
        view: View,
        trait: str,
        label: str,
        values: list[float],
        command: Callable[[float], object],
        write: Callable[[float], str] = text.number,
    ) -> None:
        self._view, self._trait, self._values = view, trait, np.array(values)
        self.widget = w.SelectionSlider(
            options=[(write(value), value) for value in values],
            index=self._nearest(getattr(view.session, trait)),
            description=label,
            _dom_classes=["som-slider", f"som-name-{trait}"],
        )
        view.bind(self.widget, command)

    def follow(self) -> None:
        """Move to the trait's value, unless a hand is on the slider."""
        value = getattr(self._view.session, self._trait)
        self._view.follow(self.widget, self._trait, index=self._nearest(value))

    def _nearest(self, value: float) -> int:
        if math.isinf(value):
            return len(self._values) - 1
        return 0 if math.isnan(value) else int(np.abs(self._values - value).argmin())
