"""Whether what lies close in the data lies close on the map, judged by ranks."""

import math

import numpy as np
from scipy.stats import rankdata

from somwidget.analysis.space import between_rows, node_rows
from somwidget.arrays import Floats, Ints, blocks
from somwidget.codebook import Codebook
from somwidget.data.rows import Rows, sample_of

#: On a map with more nodes than this, the topographic product is the mean over a fixed sample.
PRODUCT_NODES = 500


def trustworthiness_and_continuity(
    codebook: Codebook, rows: Rows, nodes: Ints, n_neighbors: int
) -> tuple[float, float]:
    """Give Venna and Kaski's two measures, in time and memory that grow as the rows squared.

    Rows that share a node tie on the map. The result is the mean over all ways to break ties.
    ``n_neighbors`` is held below half the rows; with fewer than three rows both are NaN.
    """
    n = len(rows)
    k = min(n_neighbors, (n - 1) // 2)
    if k < 1:
        return math.nan, math.nan
    in_data = np.nan_to_num(between_rows(codebook, rows), nan=np.inf)
    near_in_data, excess_in_data = _ranked(in_data, k)
    near_on_map, excess_on_map = _ranked(
        codebook.lattice.distance_table.between(nodes[:, None], nodes), k
    )
    worst = n * k * (2 * n - 3 * k - 1) / 2
    return (
        1 - float((near_on_map * excess_in_data).sum()) / worst,
        1 - float((near_in_data * excess_on_map).sum()) / worst,
    )


def topographic_product(codebook: Codebook) -> float:
    """Give Bauer and Pawelzik's measure: below 0 if the map has too few dimensions, else above."""
    n_nodes = codebook.lattice.n_nodes
    if n_nodes < 3:
        return 0.0
    chosen, total = sample_of(n_nodes, PRODUCT_NODES, 0), 0.0
    for block in blocks(len(chosen), n_nodes):
        nodes = chosen[block]
        others = nodes[:, None] != np.arange(n_nodes)
        in_data, on_map = (
            found[others].reshape(len(nodes), -1)
            for found in (
                codebook.distances(node_rows(codebook, nodes)),
                codebook.lattice.distance_table.between(nodes[:, None], np.arange(n_nodes)),
            )
        )
        # Equal prototypes have no ratio, so they count as very near.
        floor = np.maximum(in_data.max(axis=1, keepdims=True) * 1e-9, 1e-300)
        logs = np.log(np.maximum(in_data, floor) * on_map)
        # Each order breaks its ties by the other, so that a tie is never held against the map.
        by_map = np.take_along_axis(logs, np.lexsort((in_data, on_map)), axis=1)
        by_data = np.take_along_axis(logs, np.lexsort((on_map, in_data)), axis=1)
        total += float((np.cumsum(by_map - by_data, axis=1) / (2 * np.arange(1, n_nodes))).sum())
    return total / (len(chosen) * (n_nodes - 1))


def _ranked(distances: Floats, k: int) -> tuple[Floats, Floats]:
    """Give each other row's chance to be among the k nearest, and its expected rank beyond k."""
    others = distances[~np.eye(len(distances), dtype=bool)].reshape(len(distances), -1)
    before, last = rankdata(others, "min", axis=1) - 1, rankdata(others, "max", axis=1)
    tied = last - before
    low, high = np.maximum(before - k, 0), np.maximum(last - k, 0)
    return np.clip((k - before) / tied, 0, 1), (high * (high + 1) - low * (low + 1)) / (2 * tied)
