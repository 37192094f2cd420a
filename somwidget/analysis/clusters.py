"""Clusters of nodes, and the choice of their number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from somwidget import checks
from somwidget.analysis.clustering import scores, trees
from somwidget.analysis.clustering.nodes import Occupied
from somwidget.arrays import Array, Ints, read_only
from somwidget.codebook import Codebook
from somwidget.kernels.runtime import one_blas_thread

METHODS = ("ward", "kmeans", "single", "watershed")

#: The automatic choice tries from 2 clusters to this many.
MOST_CANDIDATES = 20


class TooManyClustersError(ValueError):
    """The map cannot be split so finely. ``most`` is the number that it allows."""

    most: int


@dataclass(frozen=True, eq=False, repr=False)
class Clusters:
    """A split of a map's nodes.

    Attributes
    ----------
    labels : array of shape (n_nodes,)
        Each node's cluster, from 0, numbered in the order of the clusters' first nodes.
    n_clusters : int
    scores : dict
        The score of each number of clusters that was tried.
    clear : bool
        Whether the score of this split reaches ``threshold``.
    names : tuple of str
        By label. They are "1", "2", … until `named` sets them.
    method : str
    threshold : float
    """

    labels: Ints
    n_clusters: int
    scores: dict[int, float]
    clear: bool
    names: tuple[str, ...]
    method: str
    threshold: float

    def named(self, *names: str | Iterable[str] | Mapping[str, str]) -> Clusters:
        """Give a copy with other names: one for each cluster, or a dict from old names to new."""
        given: Any = names[0] if len(names) == 1 and not isinstance(names[0], str) else names
        if isinstance(given, Mapping):
            for old in given:
                checks.choice("The name to replace", old, self.names)
            given = [given.get(name, name) for name in self.names]
        new = tuple(given) if isinstance(given, Iterable) else (given,)
        if len(new) != self.n_clusters or not all(isinstance(name, str) for name in new):
            raise ValueError(
                f"Give {self.n_clusters} names as text, one for each cluster, or a dict from old "
                f"names to new; got {list(new)!r}."
            )
        return replace(self, names=tuple(map(str, new)))

    def of_nodes(self, nodes: Ints) -> Ints:
        """Give the label of each of these nodes, and -1 for the node -1 of a row with no value."""
        nodes = np.asarray(nodes)
        return np.where(nodes >= 0, self.labels[nodes], -1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.labels, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        verdict = "clearly apart" if self.clear else "not clearly apart"
        if not self.clear and len(self.scores) != 1:
            verdict = "no clear groups"
        sizes = zip(self.names, np.bincount(self.labels), strict=True)
        lines = [
            f"{self.n_clusters} cluster{'s' * (self.n_clusters > 1)} by {self.method}: {verdict}",
            "  nodes: " + ", ".join(f"{size} in {name!r}" for name, size in sizes),
        ]
        if self.scores:
            listed = ", ".join(f"{count}: {score:.2f}" for count, score in self.scores.items())
            lines.append(f"  scores (clear from {self.threshold:g}): {listed}")
        return "\n".join(lines)


def find_clusters(
    codebook: Codebook, hits: Any, n_clusters: int | None = None, method: str = "ward"
) -> Clusters:
    """Split a map's nodes, weighting each by its hits. With None as hits all count alike.

    Left automatic, the number is the highest whose clusters are all clearly apart, or failing
    that the one with the best score. Every cluster has rows.

    Raises
    ------
    TooManyClustersError
        If ``n_clusters`` exceeds the nodes that have rows, or for the watershed the basins.
    """
    method = checks.choice("method", method, METHODS)
    if n_clusters is not None:
        n_clusters = checks.integer("n_clusters", n_clusters, 1)
    occupied = Occupied(codebook, _check_hits(hits, codebook.lattice.n_nodes))
    with one_blas_thread():
        splits, scored = _candidates(occupied, n_clusters, method)
    threshold = scores.CLEAR_GAP if method == "single" else scores.CLEAR_SEPARATION
    clear = [count for count, score in scored.items() if score >= threshold]
    count = max(clear) if clear else max(splits, key=lambda count: scored.get(count, 0.0))
    names = tuple(str(label + 1) for label in range(count))
    return Clusters(read_only(splits[count]), count, scored, bool(clear), names, method, threshold)


def _candidates(
    occupied: Occupied, wanted: int | None, method: str
) -> tuple[dict[int, Ints], dict[int, float]]:
    """Give every node's label, and the score, for each number of clusters."""
    if method == "watershed":
        tree = trees.watershed(occupied)
        splits = tree.cuts(_counts(wanted, 1 + int((tree.heights > 0).sum()), "basins with rows"))
    else:
        if method == "kmeans":
            distinct = len(np.unique(occupied.points, axis=0))
            by_place = _kmeans(occupied, _counts(wanted, distinct, "distinct nodes with rows"))
        else:
            counts = _counts(wanted, len(occupied), "nodes with rows")
            tree = (trees.ward if method == "ward" else trees.single_linkage)(occupied)
            by_place = tree.cuts(counts)
        splits = {count: labels[occupied.owners] for count, labels in by_place.items()}
    splits = {count: _in_reading_order(labels) for count, labels in splits.items()}
    return splits, {
        count: scores.gap(tree, count)
        if method == "single"
        else scores.separation(occupied, labels[occupied.nodes])
        for count, labels in splits.items()
        if count > 1
    }


def _counts(wanted: int | None, most: int, limit: str) -> list[int]:
    if wanted is None:
        return list(range(2, min(most, MOST_CANDIDATES) + 1)) or [1]
    if wanted > most:
        error = TooManyClustersError(
            f"n_clusters is {wanted}, but the map's {limit} number only {most}. "
            "Ask for fewer, or use a larger map or another method."
        )
        error.most = most
        raise error
    return [wanted]


def _kmeans(occupied: Occupied, counts: list[int]) -> dict[int, Ints]:
    # Its sums, and so its ties, would otherwise depend on the number of threads.
    with threadpool_limits(1, user_api="openmp"):
        return {
            count: KMeans(count, n_init=10, random_state=0).fit_predict(
                occupied.points, sample_weight=occupied.weights
            )
            for count in counts
        }


def _in_reading_order(labels: Ints) -> Ints:
    _, firsts, codes = np.unique(labels, return_index=True, return_inverse=True)
    ordered: Ints = np.argsort(np.argsort(firsts))[codes]
    return ordered


def _check_hits(hits: Any, n_nodes: int) -> Array:
    found = np.ones(n_nodes) if hits is None else np.asarray(hits, dtype=np.float64)
    if found.shape != (n_nodes,) or not (np.isfinite(found) & (found >= 0)).all():
        raise ValueError(f"hits must be {n_nodes} finite numbers of at least 0, one for each node.")
    if not found.any():
        raise ValueError("No row has a value in the map's columns, so there is nothing to cluster.")
    return found
