"""How far each prototype lies from its neighbors."""

import numpy as np

from somwidget.arrays import Floats
from somwidget.codebook import Codebook


def edge_lengths(codebook: Codebook) -> Floats:
    """Give the distance in the scaled space along each of the lattice's edges."""
    return codebook.between(codebook.lattice.edges)


def umatrix(codebook: Codebook) -> Floats:
    """Give each node's mean distance from its neighbors' prototypes."""
    ends, n_nodes = codebook.lattice.edges.ravel(), codebook.lattice.n_nodes
    total = np.bincount(ends, np.repeat(edge_lengths(codebook), 2), minlength=n_nodes)
    mean: Floats = total / np.maximum(np.bincount(ends, minlength=n_nodes), 1)
    return mean
