"""The nearest nodes for many rows, one lane a row.

Rows are sorted by the leaf of a `Tree` that they fall in, so that the rows in one vector lie close
together. A box is passed over if it is too far from all of them. A row's distance from a box is
summed by the same operations as its distance from a node, and rounding keeps their order, so it
is never above that of any node inside. A tree of one leaf makes this the full search, and any
other gives the same result, bit for bit.
"""

from typing import Any

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.kernels.distances import TINY, cosine_distances, length_of, with_gap
from somwidget.kernels.lanes import (
    all_at_most,
    fill,
    higher,
    in_order,
    load,
    lower,
    lowest_bit,
    multiply_add,
    root,
    store,
    where_present,
)
from somwidget.kernels.runtime import kernel, part
from somwidget.kernels.tiles import aligned_zeros, tile_width
from somwidget.kernels.tree import Tree
from somwidget.metrics import COSINE, EUCLIDEAN


def search(tree: Tree, metric: int, rows: Floats, nodes: Ints, distances: Floats) -> bool:
    """Fill ``nodes[row]`` with a row's one or two nearest, and ``distances[row]`` for the first.

    For the cosine, the tree's boxes must be round the prototypes at length 1. Tell whether any
    row has a gap.
    """
    order, homes = np.arange(len(rows)), np.zeros(len(rows), np.int64)
    if len(tree.cuts) > 1:
        counts = np.zeros(len(tree.cuts) + 1, np.int64)
        _sort(tree.features, tree.cuts, rows, metric, distances, counts, homes, order)
    lanes = aligned_zeros((rows.shape[1] + 2, tile_width(rows)), rows.dtype)
    # A cosine's bound is summed otherwise than the cosine, and rounds by less than this.
    margin = 8 * (rows.shape[1] + 4) * float(np.finfo(rows.dtype).eps)
    return _search(*tree[:5], rows, metric, margin, homes, order, lanes, nodes, distances)


@kernel
def _sort(
    features: Ints,
    cuts: Floats,
    rows: Floats,
    metric: int,
    lengths: Floats,
    counts: Ints,
    homes: Ints,
    order: Ints,
) -> None:
    """Fill ``homes`` with each row's leaf, and ``order`` with the rows, leaf after leaf."""
    n_leaves = len(cuts)
    # A level at a time for some rows, since each step of one row must wait for the step before.
    for first in range(0, len(rows), 64):
        stop = min(first + 64, len(rows))
        for row in range(first, stop):
            homes[row], lengths[row] = 1, length_of(rows, row, metric)
        while homes[first] < n_leaves:
            for row in range(np.uint64(first), np.uint64(stop)):
                box = np.uint64(homes[row])
                cut = cuts[box] * lengths[row]
                homes[row] += homes[row] + (rows[row, np.uint64(features[box])] > cut)
        for row in range(first, stop):
            homes[row] -= n_leaves
            counts[homes[row] + 1] += 1
    for leaf in range(n_leaves):
        counts[leaf + 1] += counts[leaf]
    for row in range(len(rows)):
        order[counts[homes[row]]] = row
        counts[homes[row]] += 1


@part
def _gather(rows: Floats, order: Ints, first: int, metric: int, lanes: Floats) -> bool:
    """Lay out some rows, and tell whether one has a gap.

    Each feature takes a line. The last two hold each row's `length_of`, and its inverse.
    """
    n_features, width, gaps = rows.shape[1], lanes.shape[1], False
    for lane in range(np.uint64(width)):
        row: Any = order[np.minimum(first + np.int64(lane), len(order) - 1)]
        for feature in range(np.uint64(n_features)):
            lanes[feature, lane] = rows[np.uint64(row), feature]
        lanes[n_features, lane] = length_of(rows, row, metric)
    lengths = higher(load(lanes, n_features * width), fill(lanes, TINY))
    store(lanes, (n_features + 1) * width, fill(lanes, 1.0) / lengths)
    for feature in range(n_features):
        x = load(lanes, feature * width)
        gaps |= all_at_most(x, x) != all_at_most(fill(lanes, 0.0), fill(lanes, 0.0))
    return gaps


@part
def _two_distances(vectors: Floats, a: int, b: int, lanes: Floats, metric: int, gaps: bool) -> Any:
    """Measure two nodes at once, since each addition to a sum must wait for the one before it."""
    n_features, width = vectors.shape[1], lanes.shape[1]
    one = other = fill(lanes, 0.0)
    for feature in range(np.uint64(n_features)):
        x = load(lanes, np.int64(feature) * width)
        to_a = x - fill(lanes, vectors[np.uint64(a), feature])
        to_b = x - fill(lanes, vectors[np.uint64(b), feature])
        if gaps:
            to_a, to_b = where_present(x, to_a), where_present(x, to_b)
        one, other = with_gap(one, to_a, metric), with_gap(other, to_b, metric)
    return one, other


@part
def _cosine(vectors: Floats, node: int, lanes: Floats, gaps: bool) -> Any:
    """Measure one node. Where no row has a gap, its length is the same in every lane."""
    n_features, width, square = vectors.shape[1], lanes.shape[1], lanes.dtype.type(0)
    products = squares = fill(lanes, 0.0)
    for feature in range(n_features):
        x, value = load(lanes, feature * width), vectors[np.uint64(node), np.uint64(feature)]
        square = multiply_add(value, value, square)
        if gaps:
            m = where_present(x, fill(lanes, value))
            x, squares = where_present(x, x), multiply_add(m, m, squares)
        products = multiply_add(x, fill(lanes, value), products)
    lengths = load(lanes, n_features * width)
    if gaps:
        return cosine_distances(lanes, products, root(squares) * lengths)
    return cosine_distances(lanes, products, fill(lanes, np.sqrt(square)) * lengths)


@part
def _box_distances(
    low: Floats, high: Floats, box: int, lanes: Floats, metric: int, margin: float
) -> Any:
    n_features, width = low.shape[1], lanes.shape[1]
    total, shrink = fill(lanes, 0.0), load(lanes, (n_features + 1) * width)
    for feature in range(n_features):
        x, at = load(lanes, feature * width) * shrink, (np.uint64(box), np.uint64(feature))
        # A gap is passed over, as `higher` gives its second argument for NaN.
        gap = higher(fill(lanes, low[at]) - x, higher(x - fill(lanes, high[at]), fill(lanes, 0.0)))
        total = with_gap(total, gap, EUCLIDEAN if metric == COSINE else metric)
    if metric != COSINE:
        return total
    # At length 1, 1 − cos is half the squared distance. A vector of no length lies at 1 from all.
    return lower(total * fill(lanes, 0.5), fill(lanes, 1.0)) - fill(lanes, margin)


@part
def _ranked(ranks: Any, found: Any, node: Any, keeps_second: int) -> Any:
    """Enter a node among the best and the second best: their distances and their numbers."""
    best, best_node, found, node = in_order(found, node, ranks[0], ranks[1])
    if not keeps_second:
        return best, best_node, best, best_node
    second, second_node, _, _ = in_order(found, node, ranks[2], ranks[3])
    return best, best_node, second, second_node


@kernel
def _search(
    vectors: Floats,
    numbers: Ints,
    starts: Ints,
    low: Floats,
    high: Floats,
    rows: Floats,
    metric: int,
    margin: float,
    homes: Ints,
    order: Ints,
    lanes: Floats,
    nodes: Ints,
    distances: Floats,
) -> bool:
    n_leaves, width, last, any_gaps = len(starts) - 1, lanes.shape[1], nodes.shape[1] - 1, False
    for first in range(0, len(rows), width):
        count, gaps = min(width, len(rows) - first), _gather(rows, order, first, metric, lanes)
        any_gaps |= gaps
        # With gaps, a prototype's length differs from row to row, and no box bounds the cosine.
        prunes = not (gaps and metric == COSINE)
        far, node_zero = fill(lanes, np.inf), fill(lanes, 0.0)
        ranks, home, visit = (far, node_zero, far, node_zero), homes[order[first + count // 2]], 0
        # Leaf `home ^ visit` runs outward from home, through each box before the next.
        while visit < n_leaves:
            leaf, level = home ^ visit, lowest_bit(visit) if visit and prunes else -1
            while level >= 0:
                bounds = _box_distances(
                    low, high, (n_leaves + leaf) >> level, lanes, metric, margin
                )
                if not all_at_most(bounds, ranks[2]):
                    break
                level -= 1
            visit += 1 << max(level, 0)
            if level >= 0:
                continue
            for a in range(starts[leaf], starts[leaf + 1], 2):
                b = min(a + 1, starts[leaf + 1] - 1)
                if metric == EUCLIDEAN and not gaps:
                    # The same call as the last, but here LLVM knows the metric and the gaps.
                    one, other = _two_distances(vectors, a, b, lanes, metric, gaps)
                elif metric == COSINE:
                    one, other = _cosine(vectors, a, lanes, gaps), _cosine(vectors, b, lanes, gaps)
                else:
                    one, other = _two_distances(vectors, a, b, lanes, metric, gaps)
                if all_at_most(lower(one, other), ranks[2]):
                    # A float holds the number of any node exactly.
                    ranks = _ranked(ranks, one, fill(lanes, numbers[a]), last)
                    if b > a:
                        ranks = _ranked(ranks, other, fill(lanes, numbers[b]), last)
        for line, found in enumerate((ranks[0], ranks[1], ranks[3])):
            store(lanes, line * width, found)
        for lane in range(count):
            row = np.uint64(order[first + lane])
            distances[row], nodes[row, last] = lanes[0, lane], lanes[2, lane]
            nodes[row, 0] = lanes[1, lane]
    return any_gaps
