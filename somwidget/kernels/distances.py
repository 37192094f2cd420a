"""Distances from a row to a tile of nodes, and the arithmetic that every search shares.

Euclidean distances stay squared here. NaN marks a gap in a row, which is passed over.
"""

from typing import Any

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.kernels.lanes import (
    absolute,
    counting,
    fill,
    higher,
    in_order,
    least,
    load,
    multiply_add,
    root,
    store,
)
from somwidget.kernels.runtime import kernel, part
from somwidget.metrics import COSINE, EUCLIDEAN, MANHATTAN

#: Stands in for a length of 0 in a division.
TINY = 1e-36


@part
def with_gap(total: Any, gap: Any, metric: int) -> Any:
    """Add one difference to running distances. LLVM lifts the choice of metric out of the loop."""
    if metric == EUCLIDEAN:
        return multiply_add(gap, gap, total)
    if metric == MANHATTAN:
        return total + absolute(gap)
    return higher(total, absolute(gap))


@part
def with_feature(total: Any, rows: Floats, row: int, feature: int, m: Any, metric: int) -> Any:
    """Add one feature of one row to running distances."""
    # Unsigned, so that Numba leaves out its check for negative indices.
    value = rows[np.uint64(row), np.uint64(feature)]
    return with_gap(total, fill(rows, value) - m, metric) if value == value else total


@part
def length_of(rows: Floats, row: int, metric: int) -> Any:
    """Give a row's length, or 1 for a metric that has no use for it."""
    if metric != COSINE:
        return 1.0
    square = 0.0
    for feature in range(rows.shape[1]):
        value = np.float64(rows[np.uint64(row), np.uint64(feature)])
        square += value * value if value == value else 0.0
    return np.sqrt(square)


@part
def cosine_distances(like: Floats, products: Any, lengths: Any) -> Any:
    """Give 1 − cos from x·m and |x|·|m|, in the precision of ``like``."""
    cosines = products / higher(lengths, fill(like, TINY))
    return higher(fill(like, 0.0), fill(like, 1.0) - cosines)


@part
def tile_distances(
    tiles: Floats, tile: int, rows: Floats, row: int, length: float, metric: int
) -> Any:
    """Give the distances from one row, of that `length_of`, to the nodes of one tile."""
    n_features, width = tiles.shape[1], tiles.shape[2]
    base = tile * n_features * width
    total = squares = fill(tiles, 0.0)
    if metric != COSINE:
        for feature in range(n_features):
            m = load(tiles, base + feature * width)
            total = with_feature(total, rows, row, feature, m, metric)
        return total
    for feature in range(n_features):
        value = rows[row, feature]
        if value == value:
            m = load(tiles, base + feature * width)
            total = multiply_add(fill(tiles, value), m, total)
            squares = multiply_add(m, m, squares)
    return cosine_distances(tiles, total, root(squares) * fill(tiles, length))


@part
def with_tile(leaders: Any, found: Any, first: Any) -> Any:
    """Keep each lane's least distance, and the first node of its tile. NaN never leads."""
    return in_order(found, first, leaders[0], leaders[1])[:2]


@part
def nearest(leaders: Any, like: Floats, n_nodes: int) -> int:
    """Give the nearest of the lanes' leaders; the lowest index wins a tie."""
    nodes, lowest = leaders[1] + counting(like), fill(like, least(leaders[0]))
    # An index must be safe whatever the numbers.
    return int(least(in_order(leaders[0], nodes, lowest, fill(like, n_nodes - 1))[1]))


@kernel
def measure(tiles: Floats, rows: Floats, metric: int, distances: Floats) -> None:
    """Fill ``distances`` with those from each row to each node."""
    # Tiles outermost, so that each is read from memory once for all the rows.
    for tile in range(len(tiles)):
        for row in range(len(rows)):
            found = tile_distances(tiles, tile, rows, row, length_of(rows, row, metric), metric)
            store(distances, row * distances.shape[1] + tile * tiles.shape[2], found)


@kernel
def measure_pairs(
    tiles: Floats,
    rows: Floats,
    pairs: Ints,
    metric: int,
    scratch: Floats,
    distances: Floats,
) -> None:
    """Fill ``distances`` with the distance for each ``(row, node)`` in ``pairs``."""
    width = tiles.shape[2]
    for pair in range(len(pairs)):
        row, node = pairs[pair, 0], pairs[pair, 1]
        length = length_of(rows, row, metric)
        store(scratch, 0, tile_distances(tiles, node // width, rows, row, length, metric))
        distances[pair] = scratch[0, node % width]
