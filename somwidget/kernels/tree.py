"""Prototypes in nested boxes, so that a search can pass over those that lie far off."""

from typing import NamedTuple

import numpy as np

from somwidget.arrays import Floats, Ints


class Tree(NamedTuple):
    """Box 1 holds every node, and box ``k`` is cut into boxes ``2k`` and ``2k + 1``.

    Attributes
    ----------
    vectors, nodes
        The prototypes and their numbers, leaf after leaf.
    starts
        Where each leaf begins among them, and the last one ends.
    low, high
        Each box's corners.
    features, cuts
        For a box that is cut: along which feature, and where.
    """

    vectors: Floats
    nodes: Ints
    starts: Ints
    low: Floats
    high: Floats
    features: Ints
    cuts: Floats

    @classmethod
    def of(cls, vectors: Floats, places: Floats, depth: int) -> Tree:
        """Halve the nodes ``depth`` times by their ``places``, each box along its longest side."""
        n_nodes, n_leaves = len(vectors), 1 << depth
        nodes, starts = np.arange(n_nodes), np.arange(n_leaves + 1) * n_nodes // n_leaves
        low, high = np.zeros((2, 2 * n_leaves, vectors.shape[1]), vectors.dtype)
        features, cuts = np.zeros(n_leaves, np.int64), np.zeros(n_leaves, vectors.dtype)
        columns = np.ascontiguousarray(places.T) if depth else places.T
        for level in range(depth + 1 if depth else 0):
            boxes, step = slice(1 << level, 2 << level), n_leaves >> level
            ordered, firsts = columns.take(nodes, axis=1), starts[:-1:step]
            low[boxes] = np.minimum.reduceat(ordered, firsts, axis=1).T
            high[boxes] = np.maximum.reduceat(ordered, firsts, axis=1).T
            if level < depth:
                features[boxes] = (high[boxes] - low[boxes]).argmax(axis=1)
                owners = np.repeat(np.arange(len(firsts)), np.diff(starts[::step]))
                values = columns[features[boxes][owners], nodes]
                order = np.argsort(owners + values / np.float64(4 * np.abs(values).max() or 1))
                nodes, cuts[boxes] = nodes[order], values[order[starts[step // 2 :: step]]]
        return cls(vectors.take(nodes, axis=0), nodes, starts, low, high, features, cuts)
