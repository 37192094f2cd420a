"""Clusters that follow a map as it trains."""

import time
from dataclasses import dataclass, replace

import numpy as np

from somwidget import checks
from somwidget.analysis.clusters import METHODS, Clusters
from somwidget.arrays import Bools
from somwidget.scene.frame import Frame
from somwidget.tuning.stability import Stability, clusters_of

# While the map moves, clustering takes at most a tenth of the time.
_REST = 9


@dataclass(eq=False)
class Check:
    """A check of stability: how many seeds are done, and at last the result."""

    n_seeds: int
    done: int = 0
    result: Stability | None = None


class LiveClusters:
    """The user's wishes for clusters, and the latest that were found.

    Attributes
    ----------
    wanted
        None for no clusters, "auto", or a number.
    """

    def __init__(self) -> None:
        #: The check of stability that belongs to the latest clusters, under way or done.
        self.check: Check | None = None
        self.wanted: int | str | None = None
        self.method = "ward"
        self._found: tuple[Frame, Clusters] | None = None
        self._named: Clusters | None = None
        self._next = 0.0
        # A name belongs to a place in the data, so it stays with its group whatever the number
        # of clusters, and however another run lays the map out.
        self._names: dict[int, str] = {}

    def want(self, wanted: int | str | None, method: str | None = None) -> None:
        """Change the number or the method."""
        if wanted not in (None, "auto"):
            wanted = checks.integer("n_clusters, if not None or 'auto',", wanted, 1)
        self.method = checks.choice("method", method or self.method, METHODS)
        self.wanted, self._found, self.check = wanted, None, None

    def rename(self, label: int, name: str) -> None:
        """Name one of the latest clusters, or with no text take its name away."""
        if self._found is None or label >= self._found[1].n_clusters:
            return
        frame, clusters = self._found
        inside = clusters.labels[frame.matches.best] == label
        for row, owner in zip(list(self._names), self._owners(frame, clusters), strict=True):
            if owner == label:
                del self._names[row]
        if name.strip():
            self._names[_central_row(frame, inside)] = name.strip()
        self._named = None

    def of(self, frame: Frame, *, moving: bool) -> Clusters | None:
        """Give a frame's clusters, or while it moves, those of a recent one."""
        if self.wanted is None:
            return None
        last = self._found[0] if self._found else None
        recent = last and last.page is frame.page and moving and time.monotonic() < self._next
        if last is not frame and not recent:
            began = time.monotonic()
            wanted = None if isinstance(self.wanted, str) else self.wanted
            self._found = frame, clusters_of(frame, wanted, self.method)
            self._named = self.check = None
            self._next = time.monotonic() + _REST * (time.monotonic() - began)
        assert self._found is not None
        if self._named is None:
            names = list(self._found[1].names)
            for label, name in zip(self._owners(*self._found), self._names.values(), strict=True):
                if label >= 0:
                    taken = names[label] != self._found[1].names[label]
                    names[label] = f"{names[label]} + {name}" if taken else name
            self._named = replace(self._found[1], names=tuple(names))
        return self._named

    def _owners(self, frame: Frame, clusters: Clusters) -> list[int]:
        return list(clusters.of_nodes(frame.nodes_of(np.array([*self._names], int))))


def _central_row(frame: Frame, inside: Bools) -> int:
    """Give the best-fitting row of the node that is nearest to the mean of some placed rows."""
    nodes = frame.matches.best[inside]
    vectors = frame.codebook.vectors[nodes]
    away = np.linalg.norm(vectors - vectors.mean(axis=0), axis=1)
    return int(frame.rows[inside][np.lexsort([frame.matches.distance[inside], away])[0]])
