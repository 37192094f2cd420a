"""An order of the planes in which those that look alike are neighbors."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage

from somwidget.codebook import Codebook

_MOST_PLANES = 3000
_MOST_ORDERED_BEST = 200


def order_by_likeness(codebook: Codebook) -> tuple[int, ...]:
    """Give the features' positions. A plane and its negative count as alike."""
    planes = codebook.vectors.T.astype(np.float64)
    planes -= planes.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(planes, axis=1)
    # Flat planes, and of very many the faintest, go last.
    ranked = np.argsort(-lengths, kind="stable")
    compared = np.sort(ranked[lengths[ranked] > 0][:_MOST_PLANES])
    if len(compared) > 2:
        units = planes[compared] / lengths[compared, None]
        apart = (1 - np.abs(units @ units.T)).clip(0)[np.triu_indices(len(compared), 1)]
        tree = linkage(apart, "average", optimal_ordering=len(compared) <= _MOST_ORDERED_BEST)
        compared = compared[leaves_list(tree)]
    return (*compared.tolist(), *ranked[len(compared) :].tolist())
