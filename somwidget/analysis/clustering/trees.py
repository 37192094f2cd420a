"""Hierarchies of clusters: Ward's, single linkage and the watershed."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from somwidget.analysis.clustering.nodes import Occupied
from somwidget.analysis.space import node_rows, with_targets
from somwidget.analysis.umatrix import umatrix
from somwidget.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Tree:
    """Merges in order, each a pair with one member of either group, and the height of each."""

    merges: Ints
    heights: Floats

    @classmethod
    def by_height(cls, merges: Sequence[Sequence[int]], heights: Sequence[float]) -> Tree:
        """Order the edges of a spanning tree."""
        order = np.argsort(heights, kind="stable")
        return cls(np.array(merges, np.int64).reshape(-1, 2)[order], np.array(heights)[order])

    def cuts(self, counts: Sequence[int]) -> dict[int, Ints]:
        """Give the members' labels for each number of clusters. Labels may skip numbers."""
        n, most = len(self.merges) + 1, max(counts)
        links = csr_matrix((np.ones(n - most), tuple(self.merges[: n - most].T)), (n, n))
        found = {most: connected_components(links, directed=False)[1]}
        for count in range(most - 1, min(counts) - 1, -1):
            finer = found[count + 1]
            kept, merged = finer[self.merges[n - count - 1]]
            found[count] = np.where(finer == merged, kept, finer)
        return {count: found[count] for count in counts}


def ward(occupied: Occupied) -> Tree:
    """Merge, time after time, the two touching regions that add the least variance.

    scikit-learn's Ward takes a connectivity but no weights, and SciPy's takes neither.
    """
    centers, weights = occupied.points.copy(), occupied.weights.tolist()
    touching: list[set[int]] = [set() for _ in weights]
    # An entry holds the step at which it was made, and is stale if either region changed since.
    queue, changed = [], [0] * len(weights)

    def cost(a: int, b: int, square: float) -> float:
        return float(square * weights[a] * weights[b] / (weights[a] + weights[b]))

    for (a, b), square in zip(occupied.edges.tolist(), occupied.edge_squares.tolist(), strict=True):
        touching[a].add(b)
        touching[b].add(a)
        queue.append((cost(a, b, square), a, b, 0))
    heapq.heapify(queue)
    merges: list[tuple[int, int]] = []
    heights = []
    while len(merges) < len(weights) - 1:
        height, a, b, made = heapq.heappop(queue)
        if changed[a] > made or changed[b] > made:
            continue
        merges.append((a, b))
        heights.append(height)
        changed[a] = changed[b] = len(merges)
        weights[a] += weights[b]
        centers[a] += (centers[b] - centers[a]) * (weights[b] / weights[a])
        touching[a] = (touching[a] | touching[b]) - {a, b}
        others = list(touching[a])
        steps = centers.take(others, axis=0) - centers[a]
        for other, square in zip(others, (steps * steps).sum(axis=1).tolist(), strict=True):
            touching[other].discard(b)
            touching[other].add(a)
            heapq.heappush(queue, (cost(a, other, square), a, other, len(merges)))
    return Tree(np.array(merges, np.int64).reshape(-1, 2), np.array(heights))


def single_linkage(occupied: Occupied) -> Tree:
    """Link the occupied nodes by the map's metric, wherever they lie on the lattice.

    This is Prim's algorithm, which unlike SciPy's linkage needs no nodes × nodes array.
    """
    codebook, n = occupied.codebook, len(occupied)
    targets = with_targets(codebook, codebook.vectors[occupied.nodes])
    outside, reach, source = np.ones(n, bool), np.full(n, np.inf), np.zeros(n, np.int64)
    newest, merges, heights = 0, [], []
    for _ in range(n - 1):
        outside[newest], reach[newest] = False, np.inf
        found = targets.distances(node_rows(targets, np.array([newest])))[0]
        nearer = outside & (found < reach)
        reach[nearer], source[nearer] = found[nearer], newest
        newest = int(reach.argmin())
        merges.append((int(source[newest]), newest))
        heights.append(float(reach[newest]))
    return Tree.by_height(merges, heights)


def watershed(occupied: Occupied) -> Tree:
    """Flood the U-matrix, over all nodes. Where two lakes meet, the lesser's volume is the height.

    A lake's volume is its nodes' depths times their hits, so a basin without rows has height 0.
    """
    floor, edges = umatrix(occupied.codebook), occupied.codebook.lattice.edges
    low, high = np.sort(floor[edges], axis=1).T
    # Among the edges of a node that has just been reached, the steepest comes first.
    order = np.lexsort((low, high))
    lakes = DisjointSet(range(len(floor)))
    area, volume, level = occupied.hits.tolist(), [0.0] * len(floor), floor.tolist()
    merges, heights = [], []
    for edge, water in zip(edges[order].tolist(), high[order].tolist(), strict=True):
        a, b = lakes[edge[0]], lakes[edge[1]]
        if lakes.merge(a, b):
            volumes = [volume[lake] + area[lake] * (water - level[lake]) for lake in (a, b)]
            joined = lakes[a]
            area[joined], volume[joined], level[joined] = area[a] + area[b], sum(volumes), water
            merges.append(edge)
            heights.append(min(volumes))
    return Tree.by_height(merges, heights)
