"""Checks of single arguments, whose errors give the name, the rule and the value."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np


def choice[T](name: str, value: object, options: Iterable[T], *, besides: str = "") -> T:
    """Return the option that ``value`` names. ``besides`` words what else the caller takes."""
    options = list(options)
    for option in options:
        if value is option or (isinstance(value, str | Real) and value == option):
            return option
    listed = ", ".join(map(repr, options)) + (f", or {besides}" if besides else "")
    raise ValueError(f"{name} must be one of {listed}; got {value!r}.")


def number(
    name: str, value: object, low: float = 0.0, high: float = math.inf, *, above: bool = False
) -> float:
    """Return a finite number from ``low`` (left out if ``above``) to ``high``."""
    if isinstance(value, Real) and not isinstance(value, bool):
        found = math.inf if isinstance(value, int) and value.bit_length() > 1000 else float(value)
        if math.isfinite(found) and low <= found <= high and not (above and found == low):
            return found
    rule = f"above {low:g}" if above else f"of at least {low:g}"
    if math.isfinite(high):
        rule += f" and at most {high:g}"
    raise ValueError(f"{name} must be a finite number {rule}; got {value!r}.")


def integer(name: str, value: object, low: int = 0) -> int:
    """Return a whole number of at least ``low``."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= low:
        return int(value)
    raise ValueError(f"{name} must be a whole number of at least {low}; got {value!r}.")


def flag(name: str, value: object) -> bool:
    """Return True or False."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ValueError(f"{name} must be True or False; got {value!r}.")
