"""The Euclidean search for wide rows, measuring only the nodes that could win.

A map is smooth, so its prototypes lie close to a few axes. A vector's *sketch* is its place along
those, and the length of what is left. Two sketches bound the vectors' distance from below, with a
margin for every rounding, and only nodes whose bound is low enough are measured. Those *rough*
sums are in another order than the full search's, so they are summed again in its order wherever
two come close, and for the winner. The result is the full search's, bit for bit.
"""

from typing import Any, NamedTuple

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.kernels.distances import nearest, with_tile
from somwidget.kernels.lanes import all_at_most, fill, load, lowest_bit, multiply_add, sum_of
from somwidget.kernels.runtime import kernel, part
from somwidget.kernels.tiles import tile_width

# A sketch is so many places, and then three numbers: the rest's length, the square and 1.
_N_AXES = 29
# A node measured alone takes as long as so many in the full search.
_COST_ALONE = 5


class Sketches(NamedTuple):
    """Prototypes, their axes, and what a row's sketch is multiplied by to give its bounds.

    ``tail`` is 1 in the lanes of a row's last vector that no vector before it has held.
    """

    vectors: Floats
    axes: Floats
    factors: Floats
    tail: Floats

    @classmethod
    def of(cls, vectors: Floats) -> Sketches:
        """Sketch ``(n_nodes, n_features)`` vectors that are at least a tile wide."""
        (n_nodes, n_features), width, vectors = vectors.shape, tile_width(vectors), vectors.copy()
        # Any orthonormal axes would be right; these are near the main ones, and so pass over most.
        small = vectors / (max(vectors.max(), -vectors.min()) or 1)
        some = small[np.linspace(0, n_nodes - 1, _N_AXES).astype(int)]
        axes = np.zeros((n_features, _N_AXES + 3), vectors.dtype)
        axes[:, :_N_AXES] = np.linalg.qr((small.T @ (small @ some.T)).astype(np.float64))[0]
        tail = (np.arange(width) >= -n_features % width).astype(vectors.dtype)
        # |x − m|² ≥ |x|² + |m|² − 2·(the product of the sketches)
        sketches = _sketch(vectors, axes, tail)
        factors = np.full((_N_AXES + 3, n_nodes + -n_nodes % width), np.nan, vectors.dtype)
        factors[:, :n_nodes] = np.vstack([-2 * sketches.T[:-2], sketches.T[:-3:-1]])
        return cls(vectors, axes, factors, tail)

    def search(self, rows: Floats, nodes: Ints, distances: Floats | None) -> Ints:
        """Do as the full search does, but give back the rows that are better left to it.

        Those are rows with gaps, and rows for which too many nodes could win.
        """
        bounds = _sketch(rows, self.axes, self.tail) @ self.factors
        precision = np.finfo(rows.dtype)
        # A sum of n squares is off by at most (n + 2)·eps/2, and four sums decide an order: two of
        # all the features, and two rough ones of a 32nd of them and a few more.
        ratio = 1 + (1.25 * rows.shape[1] + 100) * float(precision.eps)
        slack = ratio, float(np.sqrt(precision.tiny))
        _bounded_matches(self.vectors, rows, self.tail, bounds, slack, nodes)
        if distances is not None:
            _own_distances(self.vectors, rows, nodes, distances)
        return np.flatnonzero(nodes[:, 0] < 0)


def _sketch(vectors: Floats, axes: Floats, tail: Floats) -> Floats:
    """Give sketches whose rest is never too short, and whose square is never too large."""
    precision, sketches = np.finfo(vectors.dtype), vectors @ axes
    # The sums here and in the search lose at most (√axes + 2)·features·eps of the squares between
    # them. The margin is twice that, and a little more for squares that underflow.
    share, floor = 16 * len(axes) * float(precision.eps), float(np.sqrt(precision.tiny))
    _complete(vectors, tail, share, floor, sketches)
    return sketches


@part
def _rough(rows: Floats, row: int, vectors: Floats, node: int, tail: Floats) -> Any:
    """Give a row's squared distance from a node, or from 0 for the node -1."""
    n_features, width = rows.shape[1], len(tail)
    total = zero = fill(rows, 0.0)
    for first in range(0, n_features, width):
        at = min(first, n_features - width)
        m = load(vectors, node * n_features + at) if node >= 0 else zero
        gap = load(rows, row * n_features + at) - m
        gap = gap if at == first else gap * load(tail, 0)
        total = multiply_add(gap, gap, total)
    return np.float64(sum_of(total))


@kernel
def _complete(vectors: Floats, tail: Floats, share: float, floor: float, sketches: Floats) -> None:
    for row in range(len(vectors)):
        square, along = _rough(vectors, row, vectors, -1, tail), 0.0
        for axis in range(_N_AXES):
            along += np.float64(sketches[row, axis]) * sketches[row, axis]
        margin = square * share + floor
        sketches[row, _N_AXES] = np.sqrt(max(square - along, 0.0) + margin)
        sketches[row, _N_AXES + 1], sketches[row, _N_AXES + 2] = square - margin, 1.0


@part
def _added(total: Any, gap: Any) -> Any:
    return multiply_add(gap, gap, total)


@part
def _nearer(a: Any, b: Any, vectors: Floats, rows: Floats, row: int, slack: Any) -> Any:
    """Tell whether the full search ranks a before b; each is a rough distance and its node."""
    if max(a[0], b[0]) > min(a[0], b[0]) * slack[0] + slack[1]:
        return a[0] < b[0]
    to_a = to_b = vectors.dtype.type(0)
    for feature in range(rows.shape[1]):
        to_a = _added(to_a, rows[row, feature] - vectors[a[1], feature])
        to_b = _added(to_b, rows[row, feature] - vectors[b[1], feature])
    return to_a < to_b or (to_a == to_b and a[1] < b[1])


@kernel
def _bounded_matches(
    vectors: Floats, rows: Floats, tail: Floats, bounds: Floats, slack: Any, nodes: Ints
) -> None:
    """Fill ``nodes``, with -1 for a row that is given up."""
    n_nodes, width, last = len(vectors), len(tail), nodes.shape[1] - 1
    for row in range(len(rows)):
        best = second = np.inf, 0
        budget = n_nodes // _COST_ALONE if bounds[row, 0] == bounds[row, 0] else -1
        # The lowest bounds come first, and tell how far off a node can be and still count.
        leaders, first, near, limit = last + 1, -width, 0, np.inf
        while budget >= 0:
            if leaders:
                lowest = fill(rows, np.inf), fill(rows, 0.0)
                for at in range(0, n_nodes, width):
                    found = load(bounds, row * bounds.shape[1] + at)
                    lowest = with_tile(lowest, found, fill(rows, at))
                node, leaders = nearest(lowest, rows, n_nodes), leaders - 1
            elif near:
                node, near = first + lowest_bit(near), near & (near - 1)
            elif (first := first + width) < n_nodes:
                near = all_at_most(load(bounds, row * bounds.shape[1] + first), fill(rows, limit))
                continue
            else:
                break
            if bounds[row, node] > limit:
                continue
            bounds[row, node], budget = np.inf, budget - 1
            rival = _rough(rows, row, vectors, node, tail), node
            if _nearer(rival, best, vectors, rows, row, slack):
                best, second = rival, best if last else rival
            elif last and _nearer(rival, second, vectors, rows, row, slack):
                second = rival
            limit = second[0]
        nodes[row, last] = second[1]
        nodes[row, 0] = best[1] if budget >= 0 else -1


@kernel
def _own_distances(vectors: Floats, rows: Floats, nodes: Ints, distances: Floats) -> None:
    """Sum each row's distance from its best node as the full search does, four rows at once."""
    end = len(rows) - 1
    for i in range(0, len(rows), 4):
        j, k, n = min(i + 1, end), min(i + 2, end), min(i + 3, end)
        a = b = c = d = vectors.dtype.type(0)
        for feature in range(rows.shape[1]):
            x, m = rows[:, feature], vectors[:, feature]
            a, b = _added(a, x[i] - m[nodes[i, 0]]), _added(b, x[j] - m[nodes[j, 0]])
            c, d = _added(c, x[k] - m[nodes[k, 0]]), _added(d, x[n] - m[nodes[n, 0]])
        distances[i], distances[j], distances[k], distances[n] = a, b, c, d
