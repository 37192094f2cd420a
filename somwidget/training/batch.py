"""Batch steps: each prototype becomes the neighborhood-weighted mean of all rows."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.codebook import Codebook
from somwidget.data.encoding import to_unit_length
from somwidget.kernels.runtime import each
from somwidget.kernels.update import accumulate
from somwidget.training.config import Config
from somwidget.training.dataset import Dataset
from somwidget.training.events import Measured
from somwidget.training.plan import Plan
from somwidget.training.smoothing import LEAST_WEIGHT, smooth


@dataclass(frozen=True, eq=False)
class Totals:
    """The weighted sums of each node's rows, and the weight of those that have each feature.

    Without gaps every feature has the same mass, and ``masses`` has one column for them all.
    """

    sums: Floats
    masses: Floats

    def __add__(self, other: Totals) -> Totals:
        return Totals(self.sums + other.sums, self.masses + other.masses)


def sum_by_node(data: Dataset, codebook: Codebook) -> Totals:
    """Make an epoch's pass over some rows."""
    return _sum_by_winner(data, codebook, codebook.winners(data.rows))


def _sum_by_winner(data: Dataset, codebook: Codebook, winners: Ints) -> Totals:
    rows, (n_nodes, n_features) = data.rows, codebook.vectors.shape

    def of_half(half: list[slice]) -> Totals:
        sums = np.zeros((n_nodes, n_features))
        masses = np.zeros((n_nodes, n_features if data.may_have_gaps else 1))
        for block in half:
            vectors = rows.read(block)
            vectors = data.shortened(vectors) if codebook.metric.unit_length else vectors
            weights = np.ones(len(vectors)) if data.weights is None else data.weights[block]
            accumulate(vectors, winners[block], weights, sums, masses)
        return Totals(sums, masses)

    return reduce(add, each(of_half, rows.halves()))


class BatchSteps:
    """The prototypes of a batch run, and the means to move them."""

    def __init__(self, config: Config, data: Dataset, start: Codebook, step: int) -> None:
        self._config, self._data = config, data
        # One attribute, so that no interrupt falls between the step and the prototypes.
        self._state = step, start
        self._measured: Measured | None = None
        self._prepared: tuple[Codebook, Totals] | None = None

    @property
    def step(self) -> int:
        """The number of epochs done."""
        return self._state[0]

    def codebook(self) -> Codebook:
        """Give the map as it is now."""
        return self._state[1]

    def measured(self, sample: Dataset) -> Measured:
        """Give the map as it is now, to be measured on some rows."""
        self._measured = Measured(self.codebook(), sample)
        return self._measured

    def last(self, plan: Plan) -> tuple[float, float, int | None, int | None]:
        """Give the radius of the epoch just done. It has no learning rate, row or winner."""
        return math.nan, plan.value("radius", self.step - 1), None, None

    def prepare(self) -> Totals:
        """Make the next epoch's pass over the data. It needs no lock, and no steering alters it."""
        codebook, prepared = self.codebook(), self._prepared
        if prepared is None or prepared[0] is not codebook:
            prepared = self._prepared = codebook, self._sums(codebook)
        return prepared[1]

    def advance(self, plan: Plan, stop: int) -> None:
        """Do one epoch."""
        step, codebook = self._state
        totals, radius = self.prepare(), plan.value("radius", step)
        sums, masses = smooth(self._config, codebook.lattice, radius, [totals.sums, totals.masses])
        # A node stays where it is if the weights that were dropped could have decided its mean.
        masses[masses < 1e20 * LEAST_WEIGHT * totals.masses.max(axis=0)] = 0
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.divide(sums, masses, out=sums)
        if not masses.all():
            np.copyto(means, codebook.vectors, where=masses == 0)
        means = to_unit_length(means) if codebook.metric.unit_length else means
        self._state = step + 1, codebook.with_vectors(means.astype(codebook.vectors.dtype, "C"))

    def _sums(self, codebook: Codebook) -> Totals:
        known = self._measured
        if known and known.codebook is codebook and known.data is self._data:
            # The history's sample is all the rows, so its search serves this epoch too.
            return _sum_by_winner(self._data, codebook, np.array(known.matches.best))
        return self._data.add_up(sum_by_node, codebook)
