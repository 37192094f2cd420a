"""The weight h with which a node follows the winner, by their distance on the grid."""

from collections.abc import Callable

import numpy as np

from somwidget import checks
from somwidget.arrays import Floats

type Neighborhood = str | Callable[[Floats, float], Floats]

# A node that lies on the edge of the radius is inside it, despite rounding.
_EDGE = 1 + 1e-9

# Each takes the grid distance in radii.
_SHAPES: dict[str, Callable[[Floats], Floats]] = {
    "gaussian": lambda d: np.exp(-0.5 * d * d),
    "bubble": lambda d: np.where(d <= _EDGE, 1.0, 0.0),
    "cut-gaussian": lambda d: np.where(d <= _EDGE, np.exp(-0.5 * d * d), 0.0),
    "epanechnikov": lambda d: np.maximum(0.0, 1 - d * d),
    "triangle": lambda d: np.maximum(0.0, 1 - d),
}

NEIGHBORHOODS = tuple(_SHAPES)


def check_neighborhood(neighborhood: Neighborhood) -> Neighborhood:
    """Return a neighborhood's name, or a callable ``(grid_distance, radius)``."""
    if callable(neighborhood):
        return neighborhood
    return checks.choice("neighborhood", neighborhood, NEIGHBORHOODS, besides="a callable")


def weights(neighborhood: Neighborhood, distances: Floats, radii: Floats) -> Floats:
    """Give h for each radius and grid distance, shape ``(len(radii), len(distances))``."""
    if callable(neighborhood):
        return np.array([_own_weights(neighborhood, distances, r) for r in radii.tolist()])
    # A radius of 0 becomes one so small that only the winner lies within it.
    return _SHAPES[neighborhood](distances / np.maximum(radii, 1e-30)[:, None])


def _own_weights(
    neighborhood: Callable[[Floats, float], Floats], distances: Floats, radius: float
) -> Floats:
    if radius == 0:
        return np.where(distances == 0, 1.0, 0.0)
    found = np.asarray(neighborhood(distances, radius), dtype=np.float64)
    if found.shape != distances.shape:
        raise ValueError(
            f"The neighborhood callable gave shape {found.shape} for {len(distances)} grid "
            "distances. It must give one weight for each."
        )
    wrong = ~((found >= 0) & (found <= _EDGE))
    if wrong.any():
        weight, distance = found[wrong][0], distances[wrong][0]
        reason = (
            "A negative weight would push prototypes away from the data"
            if weight < 0
            else "A weight is the share of a full step that a node takes"
        )
        raise ValueError(
            f"The neighborhood gave the weight {weight:g} at grid distance {distance:g} and "
            f"radius {radius:g}. {reason}: keep every weight between 0 and 1."
        )
    return found
