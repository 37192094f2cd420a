"""What every lattice offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from somwidget.arrays import Bools, Floats, Ints, read_only


@dataclass(frozen=True, eq=False)
class DistanceTable:
    """All grid distances of a lattice, without a nodes × nodes array where it is regular.

    The nodes come in runs of ``run`` consecutive ones. The distance from node ``a`` to node ``b``
    is ``levels[index[starts[a] + (b // run) * stride + b % run]]``, so a neighborhood need only
    be worked out for the few distinct ``levels``.
    """

    levels: Floats
    index: Ints
    starts: Ints
    run: int
    stride: int

    @classmethod
    def of(cls, distances: Floats, starts: Ints, run: int, stride: int) -> DistanceTable:
        """Index an array of distances by its distinct values."""
        levels, index = np.unique(distances.ravel(), return_inverse=True)
        return cls(read_only(levels), index.astype(np.uint32), starts.astype(np.int64), run, stride)

    def between(self, a: Ints, b: Ints) -> Floats:
        """Give the distances between nodes; ``a`` and ``b`` broadcast."""
        return self.levels[self.index[self.starts[a] + b // self.run * self.stride + b % self.run]]


@dataclass(frozen=True, eq=False)
class Outlines:
    """The cells on a flat page, with y growing downward.

    Attributes
    ----------
    polygons : array of shape (n_pieces, n_corners, 2)
    nodes : array of shape (n_pieces,)
        The node of each polygon. A cell that the page's edge cuts has two.
    centers : array of shape (n_nodes, 2)
    """

    polygons: Floats
    nodes: Ints
    centers: Floats


@dataclass(frozen=True)
class Lattice(ABC):
    """The nodes of a map, their places and their adjacency."""

    shape: Any
    grid: str
    topology: str
    neighbors: int

    @property
    @abstractmethod
    def n_nodes(self) -> int:
        """The number of nodes."""

    @property
    @abstractmethod
    def span(self) -> float:
        """The length of the map in cells: its longer side, or the way round a sphere."""

    @abstractmethod
    def _positions(self) -> Floats: ...

    @abstractmethod
    def _pairs(self) -> Ints:
        """Give adjacent nodes, in any order and with repeats."""

    @abstractmethod
    def _distance_table(self) -> DistanceTable: ...

    @abstractmethod
    def outlines(self) -> Outlines:
        """Give the cells as polygons."""

    @abstractmethod
    def embedding(self) -> Floats:
        """Give coordinates in which neighbors stay near across a seam, longest axis first."""

    @abstractmethod
    def locate(self, nodes: Ints) -> tuple[Ints, Ints] | None:
        """Give the row and the column of each node, or None where the lattice has neither."""

    @cached_property
    def positions(self) -> Floats:
        """Each node's place, shape ``(n_nodes, 2)``, or ``(n_nodes, 3)`` on a sphere."""
        return read_only(self._positions())

    @cached_property
    def edges(self) -> Ints:
        """Each pair of adjacent nodes once, lower node first, shape ``(n_edges, 2)``."""
        pairs = self._pairs()
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
        keys = np.unique(self._keys(pairs[:, 0], pairs[:, 1]))
        return read_only(np.column_stack(np.divmod(keys, self.n_nodes)))

    @cached_property
    def distance_table(self) -> DistanceTable:
        """Euclidean grid distances, the short way round."""
        return self._distance_table()

    @property
    def bubble_table(self) -> DistanceTable:
        """The distances that a bubble goes by."""
        return self.distance_table

    @property
    def sides(self) -> tuple[Floats, Floats] | None:
        """Distances down and across, whose squares add up to the grid's; None if there are none.

        ``down[i, j]`` is between two rows. Rows are of ``len(across)`` kinds, in turn, and
        ``across[k, l, i, j]`` is between column i in a row of kind k and column j in one of kind l.
        """
        return None

    def adjacent(self, a: Ints, b: Ints) -> Bools:
        """Tell for each pair of nodes whether they are neighbors."""
        kinds, linked = self._links
        found: Bools = linked.take(np.minimum(a, b) * linked.shape[1] + kinds.take(np.abs(a - b)))
        return found

    @cached_property
    def _links(self) -> tuple[Ints, Bools]:
        """Number the few differences that neighbors' indices have, and mark each node's own."""
        lower, higher = self.edges.T
        differences = np.unique(higher - lower)
        kinds = np.zeros(self.n_nodes, np.int64)
        kinds[differences] = 1 + np.arange(len(differences))
        linked = np.zeros((self.n_nodes, 1 + len(differences)), bool)
        linked[lower, kinds[higher - lower]] = True
        return kinds, linked

    def _keys(self, a: Ints, b: Ints) -> Ints:
        keys: Ints = np.minimum(a, b).astype(np.int64) * self.n_nodes + np.maximum(a, b)
        return keys

    def __getstate__(self) -> dict[str, Any]:
        # The cached tables can be large, and are cheap to make again.
        return {field.name: getattr(self, field.name) for field in fields(self)}
