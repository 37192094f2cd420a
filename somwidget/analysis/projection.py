"""The prototypes on a plane, by PCA or by Sammon's mapping, and rows in the same picture."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve, orthogonal_procrustes
from scipy.spatial.distance import cdist
from sklearn.utils.extmath import randomized_svd

from somwidget import checks
from somwidget.analysis.space import coordinates, estimates, node_rows, with_targets
from somwidget.arrays import Floats, Ints, blocks
from somwidget.codebook import Codebook
from somwidget.data.rows import Rows, sample_of
from somwidget.kernels.runtime import one_blas_thread

METHODS = ("pca", "sammon")

#: Sammon's mapping lays out at most this many nodes together, and places the rest against them.
MOST_LANDMARKS = 500

_ITERATIONS = 300
_PLACING_ITERATIONS = 20
_TOLERANCE = 1e-5
# Placing ends when no point moves by this share of the widest distance.
_SETTLED = 1e-4
# Sammon weights a pair by 1 / distance, so equal prototypes count as this share of the widest pair.
_LEAST_DISTANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Projection(ABC):
    """A map's prototypes as ``positions`` of shape ``(n_nodes, 2)``, in the scaled space."""

    codebook: Codebook
    positions: Floats

    def place(self, rows: Rows) -> Floats:
        """Give rows' positions in the same picture; NaN for a row with no value."""
        nodes, found = self.codebook.match(rows).best, np.full((len(rows), 2), np.nan)
        placed = np.flatnonzero(nodes >= 0)
        with one_blas_thread():
            found[placed] = self._place(rows.subset(placed), nodes[placed])
        return found

    @abstractmethod
    def _place(self, rows: Rows, nodes: Ints) -> Floats: ...


@dataclass(frozen=True, eq=False)
class PCA(Projection):
    """The plane of the prototypes' two main axes, which holds the share ``explained`` of variance.

    A row's gaps are filled from its node before it is placed.
    """

    center: Floats
    axes: Floats
    explained: float

    def _place(self, rows: Rows, nodes: Ints) -> Floats:
        found = np.empty((len(rows), 2))
        for block in rows.blocks():
            vectors = rows.read(block)
            estimate = estimates(self.codebook, vectors, nodes[block])
            points = coordinates(self.codebook, np.where(np.isnan(vectors), estimate, vectors))
            found[block] = (points - self.center) @ self.axes
        return found


@dataclass(frozen=True, eq=False)
class Sammon(Projection):
    """A layout that keeps distances, the short ones above all. ``stress`` is 0 if it keeps all."""

    landmarks: Ints
    stress: float

    def _place(self, rows: Rows, nodes: Ints) -> Floats:
        anchors = self.positions[self.landmarks]
        targets = with_targets(self.codebook, self.codebook.vectors[self.landmarks])
        return _settle(targets, anchors, rows, self.positions[nodes], _PLACING_ITERATIONS)


def project(
    codebook: Codebook, method: str = "pca", start: Any = None, iterations: int | None = None
) -> Projection:
    """Project by a method's name. ``iterations`` is for Sammon's mapping alone."""
    if checks.choice("method", method, METHODS) == "pca":
        return pca(codebook, start)
    return sammon(codebook, start, iterations)


def pca(codebook: Codebook, start: Any = None) -> PCA:
    """Project onto the prototypes' two main axes.

    With the last frame's positions as ``start``, the picture is turned within that plane to lie
    as near them as it can. Axes would otherwise flip, or spin when their variances are alike.
    """
    points = coordinates(codebook, codebook.vectors)
    center, axes = points.mean(axis=0), np.zeros((points.shape[1], 2))
    points -= center
    size = float(np.abs(points).max()) or 1.0
    with one_blas_thread():
        *_, found = randomized_svd(
            points / size, 2, n_oversamples=14, n_iter=7, random_state=0, transpose=False
        )
        # Point each axis along its largest feature, whichever way the solver left it.
        found *= np.sign(found[np.arange(len(found)), np.abs(found).round(6).argmax(axis=1), None])
        axes[:, : len(found)] = found.T
        if start is not None:
            axes = axes @ orthogonal_procrustes(points @ axes, _check_start(start, codebook))[0]
        positions = points @ axes
    total = float(((points / size) ** 2).sum())
    explained = float(((positions / size) ** 2).sum()) / total if total else 1.0
    return PCA(codebook, positions, center, axes, explained)


def sammon(codebook: Codebook, start: Any = None, iterations: int | None = None) -> Sammon:
    """Lower Sammon's stress from ``start``, by default the PCA, for at most so many iterations.

    Each iteration is a majorization step (SMACOF), which needs no step size and never raises the
    stress. So a few of them a frame, from the last frame's positions, follow a training map.
    """
    budget = _ITERATIONS if iterations is None else checks.integer("iterations", iterations, 1)
    positions = pca(codebook).positions if start is None else _check_start(start, codebook)
    nodes = np.arange(codebook.lattice.n_nodes)
    landmarks = sample_of(len(nodes), MOST_LANDMARKS, 0)
    targets = with_targets(codebook, codebook.vectors[landmarks])
    wanted = _lengths(targets, Rows.of(targets.vectors))
    np.fill_diagonal(wanted, 0)
    if not wanted.any():
        return Sammon(codebook, np.zeros_like(positions), landmarks, 0.0)
    if not np.ptp(positions[landmarks], axis=0).all():
        # No step leads out of a point or a line, such as a flat start leaves.
        positions = pca(codebook, positions).positions
    rest = np.setdiff1d(nodes, landmarks)
    with one_blas_thread():
        anchors, stress = _majorize((wanted + wanted.T) / 2, positions[landmarks], budget)
        positions[landmarks] = anchors
        positions[rest] = _settle(
            targets, anchors, node_rows(codebook, rest), positions[rest], budget
        )
    return Sammon(codebook, positions, landmarks, stress)


def _majorize(wanted: Floats, start: Floats, budget: int) -> tuple[Floats, float]:
    size = float(wanted.max())
    wanted, positions = np.maximum(wanted / size, _LEAST_DISTANCE), start / size
    weights = 1 / wanted
    np.fill_diagonal(weights, 0)
    # Adding 1 everywhere makes the Laplacian invertible, and holds the mean at the origin.
    laplacian = cho_factor(np.diag(weights.sum(axis=1)) - weights + 1)
    total, last = float(np.vdot(weights, wanted * wanted)), np.inf
    for step in range(budget + 1):
        apart = cdist(positions, positions)
        stress = float(np.vdot(weights, (apart - wanted) ** 2)) / total
        if step == budget or last - stress <= _TOLERANCE * stress:
            break
        last, push = stress, _inverse(apart, _LEAST_DISTANCE**2)
        pushed = push.sum(axis=1, keepdims=True) * positions - push @ positions
        positions = cho_solve(laplacian, pushed, check_finite=False)
    return positions * size, stress


def _settle(targets: Codebook, anchors: Floats, rows: Rows, start: Floats, budget: int) -> Floats:
    """Move each row by itself to where its stress against the fixed anchors is least."""
    found = start.copy()
    for block in blocks(len(rows), max(len(anchors), rows.n_features), cells=1 << 16):
        wanted = _lengths(targets, rows.subset(np.arange(block.start, block.stop)))
        least = max(float(wanted.max()) * _LEAST_DISTANCE, 1e-300)
        weights = 1 / np.maximum(wanted, least)
        pulled, total = weights @ anchors, weights.sum(axis=1, keepdims=True)
        for _ in range(budget):
            push = _inverse(cdist(found[block], anchors), least)
            pushed = push.sum(axis=1, keepdims=True) * found[block] - push @ anchors
            last, found[block] = found[block].copy(), (pulled + pushed) / total
            if np.abs(found[block] - last).max() <= _SETTLED * wanted.max():
                break
    return found


def _inverse(apart: Floats, least: float) -> Floats:
    """Invert distances in place. Points that coincide have no direction to push each other in."""
    apart[apart <= least] = np.inf
    return np.reciprocal(apart, out=apart)


def _lengths(targets: Codebook, rows: Rows) -> Floats:
    """Give distances by the map's metric; a cosine distance becomes the chord, as PCA sees it."""
    found = np.maximum(targets.distances(rows), 0)
    return np.sqrt(2 * found) if targets.metric.angular else found


def _check_start(start: Any, codebook: Codebook) -> Floats:
    positions, n_nodes = np.array(start, dtype=np.float64), codebook.lattice.n_nodes
    if positions.shape != (n_nodes, 2) or not np.isfinite(positions).all():
        raise ValueError(
            f"start must hold a finite x and y for each node, shape ({n_nodes}, 2); got shape "
            f"{positions.shape}. Pass this map's earlier positions, or None."
        )
    return positions
