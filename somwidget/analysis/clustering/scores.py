"""How clearly a split's clusters stand apart."""

import numpy as np

from somwidget.analysis.clustering.nodes import Occupied
from somwidget.analysis.clustering.trees import Tree
from somwidget.arrays import Floats, Ints

#: A flat distribution cut in two has a separation of √3, and a bell of 1.3; two bells whose means
#: lie four standard deviations apart have 2.
CLEAR_SEPARATION = 2.0
#: Links within a crowd vary too, but seldom is the longest twice the next.
CLEAR_GAP = 2.0


def separation(occupied: Occupied, labels: Ints) -> float:
    """Score the two clusters that are hardest to tell apart. ``labels`` are 0 to k-1, by place.

    The score is the distance between their centers over the sum of their standard deviations
    along the line that joins them. Unlike a silhouette, it means the same in any dimension.
    """
    shares = (labels == np.arange(labels.max() + 1)[:, None]) * occupied.weights
    shares /= shares.sum(axis=1, keepdims=True)
    centers = shares @ occupied.points
    squares = ((centers[:, None] - centers) ** 2).sum(axis=2)
    along = (occupied.points - centers[labels]) @ centers.T
    along -= along[np.arange(len(labels)), labels, None]
    # Every term is multiplied by the distance, which spares a division by 0.
    spreads = np.sqrt(shares @ along**2 + (shares @ _cell_variances(occupied))[:, None] * squares)
    pairs = np.triu_indices(len(centers), 1)
    return float((squares[pairs] / np.maximum((spreads + spreads.T)[pairs], 1e-300)).min())


def gap(tree: Tree, count: int) -> float:
    """Score single linkage: the shortest link between clusters over the longest within one."""
    if count > len(tree.heights):
        return 0.0
    within, between = tree.heights[-count], tree.heights[1 - count]
    return float(between / max(within, between * 1e-6, 1e-300))


def _cell_variances(occupied: Occupied) -> Floats:
    """Allow for the rows' scatter about their prototype: half the way to the nearest other."""
    squares: Floats = np.full(len(occupied), np.inf)
    np.minimum.at(squares, occupied.edges.ravel(), np.repeat(occupied.edge_squares, 2))
    return squares / 4
