"""Data that is simple enough to see whole."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.datasets import make_moons

from somwidget import checks
from somwidget.arrays import Floats

_CLUSTER_CENTERS = np.array([[0.22, 0.25], [0.78, 0.32], [0.45, 0.78]])


def _around(radii: Floats, turns: Floats) -> Floats:
    angles = 2 * np.pi * turns
    return np.column_stack([0.5 + radii * np.cos(angles), 0.5 + radii * np.sin(angles)])


def _spiral(n: int, rng: Generator) -> Floats:
    # The root spreads the points evenly along the arm.
    along = np.sqrt(rng.uniform(0.02, 1, n))
    return _around(0.47 * along, 2 * along) + rng.normal(0, 0.01, (n, 2))


def _moons(n: int, rng: Generator) -> Floats:
    points: Floats = make_moons(n, noise=0.06, random_state=int(rng.integers(1 << 31)))[0]
    return 0.5 + (points - [0.5, 0.25]) * [0.29, 0.42]


_MAKERS: dict[str, Callable[[int, Generator], Floats]] = {
    "square": lambda n, rng: rng.random((n, 2)),
    "ring": lambda n, rng: _around(np.sqrt(rng.uniform(0.33**2, 0.47**2, n)), rng.random(n)),
    "clusters": lambda n, rng: _CLUSTER_CENTERS[np.arange(n) % 3] + rng.normal(0, 0.05, (n, 2)),
    "spiral": _spiral,
    "two moons": _moons,
    "colors": lambda n, rng: rng.random((n, 3)),
}

#: The names that `toy` takes.
TOYS = tuple(_MAKERS)


def toy(name: str, n_rows: int = 400, random_state: int = 0) -> pd.DataFrame:
    """Make toy data, with every value from 0 to 1.

    Parameters
    ----------
    name : {"square", "ring", "clusters", "spiral", "two moons", "colors"}
    n_rows : int, default 400
    random_state : int, default 0

    Returns
    -------
    pandas.DataFrame
        With the columns ``x1`` and ``x2``, or for colors ``red``, ``green`` and ``blue``.

    Examples
    --------
    >>> toy("ring").shape
    (400, 2)
    """
    make = _MAKERS[checks.choice("name", name, TOYS)]
    rng = np.random.default_rng(checks.integer("random_state", random_state))
    return _frame(make(checks.integer("n_rows", n_rows, 1), rng).clip(0, 1))


def points_of(points: Any) -> pd.DataFrame:
    """Check points that the user gives, and name their columns as `toy` does."""
    rule = "Points must be pairs of numbers from 0 to 1, such as [(0.2, 0.7)]"
    try:
        values = np.array(points, dtype=np.float64, ndmin=2)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{rule}: {error}.") from None
    if values.shape[1:] != (2,) or not len(values):
        raise ValueError(f"{rule}; got shape {values.shape}.")
    for row in np.flatnonzero(~((values >= 0) & (values <= 1)).all(axis=1)):
        raise ValueError(f"{rule}; point {row} is {values[row].tolist()}. Scale them first.")
    return _frame(values)


def _frame(values: Floats) -> pd.DataFrame:
    names = ["x1", "x2"] if values.shape[1] == 2 else ["red", "green", "blue"]
    return pd.DataFrame(values, columns=names)
