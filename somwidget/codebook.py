"""A map at one moment, and the search for best matches on it."""

import math
from contextlib import nullcontext
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from somwidget.arrays import Bools, Floats, Ints, blocks, read_only
from somwidget.data.encoding import Encoding, to_unit_length
from somwidget.data.rows import Rows
from somwidget.kernels.distances import measure, measure_pairs
from somwidget.kernels.runtime import each, one_blas_thread
from somwidget.kernels.search import search
from somwidget.kernels.sketching import Sketches
from somwidget.kernels.tiles import by_node, tile_width, to_tiles
from somwidget.kernels.tree import Tree
from somwidget.lattice import Lattice
from somwidget.metrics import EUCLIDEAN, Metric

# About a third of a millisecond of search: less is not worth starting a thread for.
_WORK_FOR_THREADS = 1 << 25
# Some tens of milliseconds, after which Ctrl-C gets its turn.
_MOST_WORK = 1 << 31
# With fewer nodes or rows than these, a shortcut costs more to build than it can save.
_LEAST_NODES, _LEAST_FOR_TREE, _LEAST_FOR_SKETCHES = 128, 4096, 1000
# Boxes suit rows of up to so many features, and sketches wider ones.
_NARROW = 128


@dataclass(frozen=True, eq=False)
class Matches:
    """Each row's best and second-best node, and its distance from the best in the scaled space.

    A row with no value has the nodes -1 and the distance NaN. On a map of one node, or where only
    one was asked for, the second best is the best again.
    """

    best: Ints
    second: Ints
    distance: Floats

    @property
    def placed(self) -> Bools:
        """Which rows have a node."""
        return self.best >= 0


@dataclass(frozen=True, eq=False)
class Codebook:
    """Prototypes on a lattice, with the metric and the encoding that give them meaning.

    Attributes
    ----------
    vectors : array of shape (n_nodes, n_features)
        The prototypes in the encoding's working space. They never change.
    """

    lattice: Lattice
    encoding: Encoding
    metric: Metric
    vectors: Floats

    @cached_property
    def prototypes(self) -> Floats:
        """The prototypes in the data's own units."""
        return read_only(self.encoding.decode(self.vectors))

    def with_vectors(self, vectors: Floats) -> Codebook:
        """Give the same map with other prototypes."""
        return Codebook(self.lattice, self.encoding, self.metric, vectors)

    def match(self, rows: Rows, ranks: int = 2) -> Matches:
        """Find each row's nearest nodes, two or only one. Ties go to the lowest index."""
        nodes = np.empty((len(rows), min(ranks, self.lattice.n_nodes)), np.int64)
        distance = np.empty(len(rows))
        self._search_all(rows, nodes, distance)
        return Matches(nodes[:, 0], nodes[:, -1], distance)

    def winners(self, rows: Rows) -> Ints:
        """Give what ``match(rows).best`` does, with less work."""
        nodes = np.empty((len(rows), 1), np.int64)
        self._search_all(rows, nodes, None)
        return nodes[:, 0]

    def distances(self, rows: Rows) -> Floats:
        """Give every row's distance from every node, shape ``(n_rows, n_nodes)``."""
        distances = np.empty((len(rows), self.lattice.n_nodes))
        for block in blocks(len(rows), max(self.vectors.shape)):
            vectors = self.encoding.searched(rows.read(block))
            if self.metric.function:
                found = np.array([self.metric.call(row, self.vectors) for row in vectors])
            else:
                found = by_node(self._tiles, len(vectors))
                measure(self._tiles, vectors, self.metric.code, found)
            present = self.encoding.share_present(vectors)[:, None]
            found = found[:, : self.lattice.n_nodes]
            distances[block] = self.metric.report(found, self.encoding.unit, present)
        return distances

    def between(self, pairs: Ints) -> Floats:
        """Give the distance between the prototypes of each pair of nodes, shape ``(n_pairs,)``."""
        vectors, found = self.encoding.searched(self.vectors), np.empty(len(pairs))
        if self.metric.function:
            found[:] = [self.metric.call(vectors[a], self.vectors[[b]])[0] for a, b in pairs]
        else:
            # Fresh arrays are writable, so one compiled version serves every caller.
            vectors, pairs = np.array(vectors), np.array(pairs, np.int64, order="C")
            scratch = by_node(self._tiles)
            measure_pairs(self._tiles, vectors, pairs, self.metric.code, scratch, found)
        return self.metric.report(found, self.encoding.unit)

    @cached_property
    def _tiles(self) -> Floats:
        return to_tiles(self.vectors)

    @cached_property
    def _flat(self) -> Tree:
        return Tree.of(self.vectors, self.vectors, depth=0)

    @cached_property
    def _tree(self) -> Tree:
        n_nodes, n_features = self.vectors.shape
        places = to_unit_length(self.vectors) if self.metric.angular else self.vectors
        # In more dimensions a box keeps out fewer rows, so it pays only for more nodes.
        depth = round(math.log2(n_nodes / (16 if n_features <= 4 else 32)))
        return Tree.of(self.vectors, places, depth)

    @cached_property
    def _sketches(self) -> Sketches:
        return Sketches.of(self.vectors)

    def _blocks(self, rows: Rows) -> list[slice]:
        width, lanes = rows.n_features + 8, tile_width(self.vectors)
        cells, n_nodes = len(rows) * width, self.lattice.n_nodes
        if cells * n_nodes < _WORK_FOR_THREADS:
            return blocks(len(rows), width)
        # An even number of equal blocks, so that no thread is left to finish alone.
        n_blocks = 2 * math.ceil(cells / min(1 << 19, _MOST_WORK / n_nodes) / 2)
        return blocks(len(rows), 1, math.ceil(len(rows) / n_blocks / lanes) * lanes)

    def _search_all(self, rows: Rows, nodes: Ints, distances: Floats | None) -> None:
        """Fill ``nodes``, and the distances in the scaled space if they are wanted."""
        metric, (n_nodes, n_features) = self.metric, self.vectors.shape
        large, wide = n_nodes >= _LEAST_NODES and not metric.function, n_features > _NARROW
        sketched = large and wide and metric.code == EUCLIDEAN and len(rows) >= _LEAST_FOR_SKETCHES
        tree = self._tree if large and not wide and len(rows) >= _LEAST_FOR_TREE else self._flat

        def work(block: slice) -> None:
            vectors, own = self.encoding.searched(rows.read(block)), nodes[block]
            found = np.zeros(len(vectors))
            if metric.function:
                self._search_by_function(vectors, own, found)
                gaps = True
            elif sketches:
                left = sketches.search(vectors, own, None if distances is None else found)
                again = own[left], found[left]
                gaps = len(left) > 0 and search(tree, metric.code, vectors[left], *again)
                own[left], found[left] = again
            else:
                gaps = search(tree, metric.code, vectors, own, found)
            present = self.encoding.share_present(vectors) if gaps else None
            if present is not None:
                own[present == 0] = -1
            if distances is not None:
                distances[block] = metric.report(found, self.encoding.unit, present)

        with one_blas_thread() if sketched else nullcontext():
            sketches = self._sketches if sketched else None
            # The user's function holds the GIL, and need not be safe on threads.
            each(work, self._blocks(rows), threads=not metric.function)

    def _search_by_function(self, vectors: Floats, nodes: Ints, found: Floats) -> None:
        for row, vector in enumerate(vectors):
            distances = self.metric.call(vector, self.vectors)
            nodes[row] = np.argsort(distances, kind="stable")[: nodes.shape[1]]
            found[row] = distances.min()

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
