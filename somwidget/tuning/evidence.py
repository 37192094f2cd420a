"""Measurements that advice rests on. None of them reads more than a sample of the rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sklearn.utils.extmath import randomized_svd

from somwidget.analysis.space import coordinates
from somwidget.arrays import Floats, Ints
from somwidget.codebook import Codebook, Matches
from somwidget.data.rows import sample_of
from somwidget.kernels.runtime import one_blas_thread
from somwidget.training.dataset import Dataset

_SAMPLE_CELLS = 1 << 17
_MOST_ROWS, _LEAST_ROWS = 2000, 10
_SUSPECTS = 8


@dataclass(frozen=True)
class Drape:
    """How a flat map lies over the two main axes of its prototypes.

    Attributes
    ----------
    flatness
        The share of the prototypes' variance that lies on those axes.
    flipped
        The share of the map's area that lies face down.
    order
        The variance that a node's place explains, as a share of that on the two axes.
    """

    flatness: float
    flipped: float
    order: float

    @classmethod
    def of(cls, codebook: Codebook) -> Drape | None:
        """Measure a map of rows and columns; None if its prototypes do not span a plane."""
        points, lattice = coordinates(codebook, codebook.vectors), codebook.lattice
        points -= points.mean(axis=0)
        if points.shape[1] < 2:
            return None
        with one_blas_thread():
            sides, lengths, _ = randomized_svd(points, 2, n_iter=2, random_state=0)
        # Across so thin a band, which side is up is a matter of chance.
        if lengths[1] <= lengths[0] / 10:
            return None
        sheet = sides.reshape(*lattice.shape, 2)
        down, up = sheet[1:, 1:] - sheet[:-1, :-1], sheet[1:, :-1] - sheet[:-1, 1:]
        areas = down[..., 0] * up[..., 1] - down[..., 1] * up[..., 0]
        places, _ = np.linalg.qr(lattice.positions - lattice.positions.mean(axis=0))
        in_plane = (lengths**2).sum()
        return cls(
            in_plane / (points**2).sum(),
            (1 - abs(areas.sum()) / (np.abs(areas).sum() or 1)) / 2,
            (np.einsum("nk,nf->kf", places, points) ** 2).sum() / in_plane,
        )


@dataclass(frozen=True)
class Stray:
    """A cell, by its row in the table and its column among the trained ones.

    Attributes
    ----------
    deviations
        How far it lies from the column's other values, in their standard deviations.
    share
        Its share of the column's variance.
    """

    row: int
    column: int
    deviations: float
    share: float


class Spread:
    """How the rows spread in the space where distances are measured."""

    def __init__(self, codebook: Codebook, data: Dataset) -> None:
        self._codebook, self._data = codebook, data
        size = np.clip(_SAMPLE_CELLS // data.rows.n_features, _LEAST_ROWS, _MOST_ROWS)
        sample = self._read(sample_of(len(data), int(size), seed=0))
        # A gap sorts last, so each column's own values come first.
        ordered, counts = np.sort(sample, axis=0), (~np.isnan(sample)).sum(axis=0)

        def quantile(share: float, inward: np.ufunc) -> Floats:
            places = inward(share * np.maximum(counts - 1, 0)).astype(int)
            values: Floats = np.nan_to_num(ordered[places, np.arange(len(places))])
            return values

        # The tails are pulled in, so that a stray cell does not widen what it is judged by.
        tame = np.clip(sample, quantile(0.01, np.ceil), quantile(0.99, np.floor))
        self._center = np.nansum(tame, axis=0) / np.maximum(counts, 1)
        self._variance = np.nansum((tame - self._center) ** 2, axis=0) / np.maximum(counts, 1)
        self._present = counts / len(sample)
        self._varied = quantile(0.25, np.floor) < quantile(0.75, np.ceil)

    @cached_property
    def by_column(self) -> Floats:
        """What each trained column adds to the squared distances."""
        # An angle is taken at the origin, so a column's mean counts too.
        squares = self._variance + self._codebook.metric.angular * self._center**2
        sums: Floats = np.bincount(self._codebook.encoding.columns.owners, squares).astype(
            np.float64
        )
        return sums

    def stray(self, matches: Matches) -> Stray | None:
        """Find the cell that holds most of its column's variance, among the far rows."""
        codebook = self._codebook
        # A stray row is far from its node, or else has pulled that node far out.
        out = np.sqrt(np.nansum((self._searched(codebook.vectors) - self._center) ** 2, axis=1))
        reach = out[matches.best] + matches.distance / codebook.encoding.unit
        n_suspects = min(_SUSPECTS, len(reach))
        rows = np.argpartition(-reach, n_suspects - 1)[:n_suspects]
        squares = np.nan_to_num((self._read(rows) - self._center) ** 2)
        # In a column that is nearly all one value, such as a flag, every other value is far out.
        counts = self._varied & (self._variance > 0) & (squares > self._variance.sum())
        if not counts.any():
            return None
        squared_deviations = np.where(counts, squares / np.where(counts, self._variance, 1), 0)
        place, feature = np.unravel_index(squared_deviations.argmax(), squares.shape)
        farthest = float(squared_deviations[place, feature])
        # Other far cells of the column count in full, and not as their tails were pulled in.
        total = squared_deviations[:, feature].sum() + self._present[feature] * len(self._data)
        column = int(codebook.encoding.columns.owners[feature])
        return Stray(int(self._data.sources[rows[place]]), column, farthest**0.5, farthest / total)

    def _read(self, rows: Ints) -> Floats:
        return self._searched(self._data.rows.read(rows)).astype(np.float64)

    def _searched(self, vectors: Floats) -> Floats:
        return self._codebook.encoding.searched(vectors)
