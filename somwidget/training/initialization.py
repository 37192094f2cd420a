"""Where the prototypes start."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_svd

from somwidget import checks
from somwidget.arrays import Floats
from somwidget.data.encoding import Encoding, to_unit_length
from somwidget.data.summary import Summary
from somwidget.kernels.runtime import one_blas_thread
from somwidget.lattice import Lattice
from somwidget.training.dataset import Dataset

# A torus needs four axes, the most of any lattice.
_N_AXES = 4
_SAMPLE_ROWS = 10_000
_SAMPLE_CELLS = 1 << 21
# Up to so many features, the exact axes cost less than estimated ones.
_MOST_FOR_COVARIANCE = 200
_RANDOM_SPREAD = 0.1


@dataclass(frozen=True, eq=False)
class Start:
    """Starting prototypes for a data set. ``summary`` is in the data's units."""

    data: Dataset
    encoding: Encoding
    summary: Summary
    seed: int

    @property
    def aspect(self) -> float:
        """The ratio of the data's two main axes."""
        lengths = [*np.linalg.norm(self._axes, axis=1), 0.0]
        return float(lengths[0] / max(lengths[1], lengths[0] / 100)) if lengths[0] else 1.0

    def vectors(self, init: Any, lattice: Lattice) -> Floats:
        """Give the prototypes in the working space."""
        if not isinstance(init, str):
            return self._given(init, lattice)
        init = checks.choice("init", init, ["pca", "sample", "random"], besides="an array")
        generator = np.random.default_rng([self.seed, 0, 1])
        mean = self._sample.mean
        if init == "pca":
            vectors = self._sheet(lattice)
        elif init == "sample":
            n_rows, weights = len(self.data), self.data.weights
            chances = None if weights is None else weights / weights.sum()
            chosen = generator.choice(n_rows, lattice.n_nodes, lattice.n_nodes > n_rows, chances)
            rows = self.data.rows.read(chosen)
            vectors = np.where(np.isnan(rows), mean, rows)
        else:
            noise = generator.uniform(-1, 1, (lattice.n_nodes, len(mean)))
            vectors = self._within_data(
                mean + _RANDOM_SPREAD * noise * np.sqrt(self._sample.variance)
            )
        if self.encoding.unit_length:
            vectors = to_unit_length(vectors)
        return vectors.astype(self.encoding.dtype, order="C")

    def _given(self, init: Any, lattice: Lattice) -> Floats:
        values = check_prototypes("init", init, lattice, self.data.rows.n_features)
        vectors = self.encoding.encode(values)
        for node, feature in np.argwhere(np.abs(vectors) > self.encoding.limit)[:1]:
            raise ValueError(
                f"init has {values[node, feature]:g} in row {node}, column {feature}, which is too "
                "far from the data to measure. Give prototypes in the data's own units."
            )
        return vectors

    @cached_property
    def _sampled(self) -> Dataset:
        size = min(_SAMPLE_ROWS, max(20, _SAMPLE_CELLS // self.data.rows.n_features))
        return self.data.sample(size, self.seed)

    @cached_property
    def _sample(self) -> Summary:
        return Summary.of(self._sampled.rows, self._sampled.weights)

    @cached_property
    def _axes(self) -> Floats:
        """The principal axes, each as long as the standard deviation along it."""
        rows, weights = self._sampled.rows, self._sampled.weights
        weights = np.ones(len(rows)) if weights is None else weights
        vectors = self.encoding.searched(rows.read(slice(None)))
        centered = vectors - self._sample.mean.astype(vectors.dtype)
        centered[np.isnan(centered)] = 0
        centered *= np.sqrt(weights / weights.sum()).astype(vectors.dtype)[:, None]
        with one_blas_thread():
            lengths, axes = _main_axes(centered)
        # An axis has no sign of its own. Point each along its largest feature, as PCA does.
        signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).round(6).argmax(axis=1)])
        scaled: Floats = axes * (signs * lengths)[:, None]
        return scaled

    def _sheet(self, lattice: Lattice) -> Floats:
        """Lay the lattice along the principal axes, as widely spread as the data."""
        places = lattice.embedding()[:, : len(self._axes)]
        places = (places - places.mean(axis=0)) / places.std(axis=0)
        sheet = np.einsum("nk,kf->nf", places, self._axes[: places.shape[1]])
        return self._within_data(self._sample.mean + sheet)

    def _within_data(self, vectors: Floats) -> Floats:
        # No plane should open on a negative mass or a share above 1.
        if self.encoding.unit_length:
            return vectors
        low, high = self.encoding.encode(np.array([self.summary.low, self.summary.high]))
        return self._with_whole_shares(np.clip(vectors, low, high))

    def _with_whole_shares(self, vectors: Floats) -> Floats:
        """Make each category's shares add up to 1. Every later step keeps them so."""
        columns, values = self.encoding.columns, self.encoding.decode(vectors)
        for first, column in zip(columns.firsts, columns.items, strict=True):
            if column.levels is not None:
                levels = slice(first, first + len(column.levels))
                shares = values[:, levels] / values[:, levels].sum(axis=1, keepdims=True)
                shares -= self.encoding.offset[levels]
                vectors[:, levels] = shares * self.encoding.factor[levels]
        return vectors


def _main_axes(centered: Floats) -> tuple[Floats, Floats]:
    """Give the largest singular values and their axes, in float64."""
    n_axes = min(_N_AXES, *centered.shape)
    if centered.shape[1] > _MOST_FOR_COVARIANCE:
        _, lengths, axes = randomized_svd(centered, n_axes, n_iter=4, random_state=0)
        return lengths.astype(np.float64), axes.astype(np.float64)
    centered = centered.astype(np.float64)
    variances, axes = np.linalg.eigh(centered.T @ centered)
    return np.sqrt(variances[::-1][:n_axes].clip(0)), axes.T[::-1][:n_axes]


def check_prototypes(name: str, given: Any, lattice: Lattice, n_features: int | None) -> Floats:
    """Return prototypes as a new ``(n_nodes, n_features)`` array. They may come as a grid."""
    values = np.array(given, dtype=np.float64)
    if values.ndim == 3 and values.shape[:2] == lattice.shape:
        values = values.reshape(lattice.n_nodes, -1)
    wide_enough = values.ndim == 2 and n_features in (None, values.shape[1]) and values.size > 0
    if not wide_enough or len(values) != lattice.n_nodes:
        raise ValueError(
            f"{name} has shape {values.shape}, but a map of shape {lattice.shape} needs "
            f"({lattice.n_nodes}, {n_features or 'n_features'}): a row for each node."
        )
    for node, feature in np.argwhere(~np.isfinite(values))[:1]:
        raise ValueError(
            f"{name} has {values[node, feature]} in row {node}, column {feature}. "
            "Every prototype must be finite."
        )
    return values
