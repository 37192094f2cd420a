"""The nodes that have rows, each standing for the empty nodes around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from somwidget.analysis.space import coordinates
from somwidget.analysis.umatrix import edge_lengths
from somwidget.arrays import Floats, Ints
from somwidget.codebook import Codebook


@dataclass(frozen=True, eq=False)
class Occupied:
    """A map and its hits. An occupied node's *place* is its position in `nodes`."""

    codebook: Codebook
    hits: Floats

    @cached_property
    def nodes(self) -> Ints:
        """The nodes that have rows."""
        return np.flatnonzero(self.hits)

    @cached_property
    def weights(self) -> Floats:
        """Each one's share of the rows."""
        shares: Floats = self.hits[self.nodes] / self.hits.sum()
        return shares

    @cached_property
    def points(self) -> Floats:
        """Each one's prototype, in Euclidean coordinates about their mean."""
        points = coordinates(self.codebook, self.codebook.vectors[self.nodes])
        centered: Floats = points - points.mean(axis=0)
        return centered

    @cached_property
    def owners(self) -> Ints:
        """For every node, the place of the nearest occupied one along the lattice.

        Shortest paths make each owner's territory connected.
        """
        lattice = self.codebook.lattice
        # A sparse graph would read a length of 0 as no edge.
        lengths = np.maximum(edge_lengths(self.codebook), 1e-300)
        graph = csr_matrix((lengths, tuple(lattice.edges.T)), (lattice.n_nodes, lattice.n_nodes))
        *_, sources = dijkstra(
            graph, directed=False, indices=self.nodes, min_only=True, return_predecessors=True
        )
        places: Ints = np.searchsorted(self.nodes, sources)
        return places

    @cached_property
    def edges(self) -> Ints:
        """The pairs of places whose territories touch."""
        a, b = np.sort(self.owners[self.codebook.lattice.edges], axis=1).T
        return np.column_stack(np.divmod(np.unique((a * len(self.nodes) + b)[a != b]), len(self)))

    @cached_property
    def edge_squares(self) -> Floats:
        """The squared Euclidean length of each of `edges`."""
        steps = self.points[self.edges[:, 0]] - self.points[self.edges[:, 1]]
        squares: Floats = np.einsum("ij,ij->i", steps, steps)
        return squares

    def __len__(self) -> int:
        return len(self.nodes)
