"""How well a map fits rows that have been matched to it. Rows with no value are left out."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import dijkstra

from somwidget.analysis.umatrix import edge_lengths
from somwidget.arrays import Array, Bools, Floats, Ints, blocks
from somwidget.codebook import Codebook, Matches
from somwidget.lattice import Lattice


def hits(lattice: Lattice, matches: Matches) -> Ints:
    """Count the rows that each node wins."""
    return np.bincount(matches.best[matches.placed], minlength=lattice.n_nodes)


def quantization_error(matches: Matches, weights: Floats | None = None) -> float:
    """Give the mean distance from a row to its best node."""
    return mean_over_rows(matches.distance, matches, weights)


def torn(lattice: Lattice, matches: Matches) -> Bools:
    """Tell for each row whether its two best nodes fail to be neighbors."""
    apart: Bools = ~lattice.adjacent(matches.best, matches.second) & (
        matches.best != matches.second
    )
    return apart


def topographic_error(lattice: Lattice, matches: Matches, weights: Floats | None = None) -> float:
    """Give the share of rows whose two best nodes are not neighbors."""
    return mean_over_rows(torn(lattice, matches), matches, weights)


def kaski_lagus_error(codebook: Codebook, matches: Matches, weights: Floats | None = None) -> float:
    """Give the mean length of the way from a row to its best node, and on to its second best.

    Between the two nodes the way follows the lattice's edges, measured in data space.
    """
    n_nodes = codebook.lattice.n_nodes
    lengths = edge_lengths(codebook)
    graph = coo_matrix((lengths, codebook.lattice.edges.T), (n_nodes, n_nodes)).tocsr()
    way = np.where(matches.placed, np.inf, 0.0)
    # Most second-best nodes are close by, and a search that stops early is far quicker.
    typical = float(lengths.mean()) if len(lengths) else 0.0
    for limit in (6 * typical, 24 * typical, np.inf):
        sources = np.unique(matches.best[np.isinf(way)])
        for block in blocks(len(sources), n_nodes, cells=1 << 22):
            paths = dijkstra(graph, directed=False, indices=sources[block], limit=limit)
            rows = np.isin(matches.best, sources[block]) & np.isinf(way)
            places = np.searchsorted(sources[block], matches.best[rows])
            way[rows] = paths[places, matches.second[rows]]
    return mean_over_rows(matches.distance + way, matches, weights)


def mean_over_rows(values: Array, matches: Matches, weights: Floats | None = None) -> float:
    """Average a value over the rows that have a node."""
    placed = matches.placed if weights is None else matches.placed & (weights > 0)
    if not placed.any():
        raise ValueError("No row has a value in the map's columns, so there is nothing to measure.")
    if weights is None and placed.all():
        return float(values.mean())
    return float(np.average(values[placed], weights=None if weights is None else weights[placed]))
