"""The combinations that a sweep tries, and their names."""

import itertools
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from somwidget.estimators.som import SOM
from somwidget.scene import text
from somwidget.training.phases import Phase

#: The parameters that change what a distance means.
SPACE_PARAMETERS = ("scale", "metric", "columns", "log_columns", "column_weights")

# One value of these parameters is itself a list, of such items.
_ITEMS: dict[str, Any] = {
    "columns": str | Real,
    "log_columns": str | Real,
    "column_weights": Real,
    "phases": Phase,
    "steering": Mapping,
    "init": list,
}


@dataclass(frozen=True, eq=False)
class Setting:
    """One combination.

    Attributes
    ----------
    parameters
        All that `SOM` is given, but for the seed.
    choices
        For each parameter that is swept, the place of its value in the user's list.
    """

    number: int
    parameters: dict[str, Any]
    choices: dict[str, int]

    @property
    def swept(self) -> dict[str, Any]:
        """The values of the parameters that are swept."""
        return {name: self.parameters[name] for name in self.choices}

    @property
    def name(self) -> str:
        """The swept values in words."""
        return describe(self.swept) or "the given setting"


def settings(parameters: Mapping[str, Any]) -> list[Setting]:
    """Give every combination. A list holds values to try; anything else is one value."""
    SOM().set_params(**dict.fromkeys(parameters))
    # The sweep goes on after the call returns, and the user's lists may change meanwhile.
    given = {name: v if callable(v) else deepcopy(v) for name, v in parameters.items()}
    axes = {name: _values(value) for name, value in given.items() if _is_axis(name, value)}
    for name in [name for name, values in axes.items() if not values]:
        raise ValueError(f"{name} is an empty list. Give at least one value, or leave it out.")
    found = []
    for number, places in enumerate(itertools.product(*(range(len(v)) for v in axes.values()))):
        choices = dict(zip(axes, places, strict=True))
        chosen = {name: axes[name][place] for name, place in choices.items()}
        found.append(Setting(number, given | chosen, choices))
    return found


def describe(parameters: Mapping[str, Any]) -> str:
    """Write parameters briefly.

    >>> describe({"shape": (8, 12), "metric": max, "grid": "rect"})
    "shape=(8, 12), metric=max, grid='rect'"
    """
    return ", ".join(f"{name}={brief(value)}" for name, value in parameters.items())


def brief(value: Any) -> str:
    """Write one parameter's value briefly."""
    if np.ndim(value) > 1 if isinstance(value, np.ndarray) else hasattr(value, "columns"):
        return "array"
    if callable(value):
        return str(getattr(value, "__name__", type(value).__name__))
    return text.shorten(f"{value:.6g}" if isinstance(value, float) else repr(value), 48)


def _is_axis(name: str, value: Any) -> bool:
    is_row = isinstance(value, np.ndarray) and value.ndim == 1
    if not (is_row or isinstance(value, list | range)):
        return False
    return name not in _ITEMS or not all(isinstance(item, _ITEMS[name]) for item in value)


def _values(axis: Any) -> list[Any]:
    return list(axis.tolist() if isinstance(axis, np.ndarray) else axis)
