"""Passes over the user's numbers, of either precision, that NumPy would need many copies for."""

import numpy as np

from somwidget.arrays import Floats
from somwidget.kernels.runtime import kernel


@kernel
def rescale(values: Floats, offset: Floats, factor: Floats, limit: float, vectors: Floats) -> bool:
    """Fill ``vectors`` with (values − offset) · factor; tell whether any lies beyond the limit."""
    beyond = False
    for row in range(len(values)):
        for feature in range(values.shape[1]):
            found = (values[row, feature] - offset[feature]) * factor[feature]
            vectors[row, feature] = found
            beyond |= abs(found) > limit
    return beyond


@kernel
def summarize(values: Floats, weights: Floats, found: Floats) -> bool:
    """Fill ``found`` with each feature's low, high, mean, variance and mass.

    Gaps and rows of no weight are left out. Tell whether float32 holds every value exactly.
    """
    low, high, mean, variance, mass = found[0], found[1], found[2], found[3], found[4]
    n_features, rounded = values.shape[1], False
    for feature in range(n_features):
        low[feature], high[feature] = np.inf, -np.inf
        mean[feature] = variance[feature] = mass[feature] = 0.0
    for row in range(len(values)):
        weight = weights[row]
        for feature in range(n_features if weight > 0 else 0):
            value = values[row, feature]
            low[feature] = value if value < low[feature] else low[feature]
            high[feature] = value if value > high[feature] else high[feature]
            mean[feature] += weight * value if value == value else 0.0
            mass[feature] += weight if value == value else 0.0
            rounded |= bool(abs(value - np.float32(value)) > 0)
    for feature in range(n_features):
        if not mass[feature]:
            low[feature] = high[feature] = np.nan
        elif low[feature] == high[feature]:
            mean[feature] = low[feature]
        else:
            mean[feature] /= mass[feature]
    # Squares round the mean do not cancel as those round 0 do.
    for row in range(len(values)):
        weight = weights[row]
        for feature in range(n_features if weight > 0 else 0):
            gap = values[row, feature] - mean[feature]
            variance[feature] += weight * gap * gap if gap == gap else 0.0
    for feature in range(n_features):
        variance[feature] /= mass[feature] or 1.0
    return not rounded
