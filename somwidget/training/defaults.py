"""The schedule and the length of a run where the user gives none.

The last radius trades QE for TE, and the last learning rate sets how much the prototypes still
jitter. ``benchmarks/quality.py`` measures what these values give.
"""

import math

import numpy as np

from somwidget import neighborhoods
from somwidget.lattice import Lattice
from somwidget.neighborhoods import Neighborhood

_STEPS_PER_NODE = 200
_LEAST_EPOCHS = 3
_BATCH_EPOCHS = 40

#: For a map with few rows a node; see `learning_rate`.
LEARNING_RATE = (0.3, 0.08)

# The radius at which each neighborhood smooths as much as a Gaussian of radius 1.
_REACH = {"gaussian": 1.0, "bubble": 1.8, "cut-gaussian": 1.8, "epanechnikov": 2.2, "triangle": 2.4}

# Below radius 1 these two drop at once to moving the winner alone. Online, a short spell of that
# sharpens the map. In batch, a single epoch of it undoes the smoothing, so the radius stays
# above the longest edge of a sphere.
_SHARP_EDGED = ("bubble", "cut-gaussian")
_SHARP_END_ONLINE = 0.93
_SHARP_END_BATCH = 1.15

# A wider bubble moves neighbors so alike that noise decides which of them is second best.
_WIDEST_BUBBLE_END = 1.5


def epochs(lattice: Lattice, n_rows: int, *, batch: bool) -> int:
    """Give enough passes over the data for the map."""
    if batch:
        return _BATCH_EPOCHS
    return max(_LEAST_EPOCHS, math.ceil(_STEPS_PER_NODE * lattice.n_nodes / n_rows))


def learning_rate(lattice: Lattice, n_rows: int) -> tuple[float, float]:
    """Give the rate at the start and at the end, which is lower when a node averages many rows."""
    start, end = LEARNING_RATE
    return start, round(_sliding(n_rows / lattice.n_nodes, {8: end, 80: 0.02, 800: 0.01}), 3)


def radius(
    lattice: Lattice, neighborhood: Neighborhood, n_rows: int, *, batch: bool
) -> tuple[float, float]:
    """Give the radius at the start and at the end."""
    name = _likeness(neighborhood)
    end = _REACH[name] * _last_sigma(lattice, n_rows, batch=batch)
    if name in _SHARP_EDGED:
        end = max(end, _SHARP_END_BATCH if batch else _SHARP_END_ONLINE)
    if name == "bubble":
        end = min(end, _WIDEST_BUBBLE_END)
    return round(max(_REACH[name] * lattice.span / 3, end), 3), round(end, 3)


def _last_sigma(lattice: Lattice, n_rows: int, *, batch: bool) -> float:
    crowd = n_rows / lattice.n_nodes
    # With very few rows each, nodes would fit single rows at the cost of the map's order.
    sigma = _sliding(crowd, {2: 0.505, 8: 0.455})
    # A big map with the rows to fill it crumples into the data's minor axes unless it is stiff.
    for_size = (lattice.n_nodes / 250) ** _sliding(crowd, {2: 0.0, 80: 0.42})
    # A node on a line has two neighbors to hold it, not six.
    is_line = lattice.n_nodes == lattice.span
    for_line = _sliding(lattice.n_nodes, {4: 1.0, 40: 1.45}) if is_line else 1.0
    # Batch prototypes keep no memory of the wider radii that came before.
    for_batch = 1.1 if batch else 1.0
    return sigma * max(for_size, for_line, for_batch)


def _likeness(neighborhood: Neighborhood) -> str:
    """Take the user's function for a Gaussian if it reaches beyond its radius."""
    if not callable(neighborhood):
        return neighborhood
    beyond = neighborhoods.weights(neighborhood, np.arange(3.0), np.array([1.0]))[0, -1]
    return "gaussian" if beyond > 0 else "triangle"


def _sliding(size: float, points: dict[int, float]) -> float:
    """Interpolate on the logarithm of a size, and stay level beyond the points."""
    return float(np.interp(math.log(max(size, 1)), np.log(list(points)), list(points.values())))
