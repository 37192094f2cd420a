"""Each feature's range, mean and variance, from one pass over the rows."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from somwidget.arrays import Floats, as_floats
from somwidget.data.rows import Rows
from somwidget.kernels.features import summarize
from somwidget.kernels.runtime import each


@dataclass(frozen=True, eq=False)
class Summary:
    """Weighted statistics by feature, leaving out gaps and rows of no weight.

    Attributes
    ----------
    mass
        The weight of the rows that have the feature.
    fits_float32
        Whether float32 holds every value exactly.
    """

    low: Floats
    high: Floats
    mean: Floats
    variance: Floats
    mass: Floats
    fits_float32: bool

    @classmethod
    def of(cls, rows: Rows, weights: Floats | None = None) -> Summary:
        """Summarize rows."""

        def of_block(block: slice) -> Summary:
            # In float64, so that one compiled version serves.
            values = as_floats(np.asarray(rows.read(block), np.float64))
            found = np.empty((5, rows.n_features))
            weight = np.ones(len(values)) if weights is None else weights[block].astype(np.float64)
            fits = summarize(values, weight, found)
            low, high, mean, variance, mass = found
            return cls(low, high, mean, variance, mass, fits)

        halves = each(lambda half: reduce(cls.joined, map(of_block, half)), rows.halves())
        return reduce(cls.joined, halves)

    def joined(self, other: Summary) -> Summary:
        """Give the summary of two sets of rows together."""
        mass = self.mass + other.mass
        share = other.mass / np.where(mass > 0, mass, 1)
        # Whoever reads the rows refuses infinite and enormous values, by the range.
        with np.errstate(over="ignore", invalid="ignore"):
            shift = other.mean - self.mean
            variance = (1 - share) * (self.variance + share * shift**2) + share * other.variance
            mean = self.mean + share * shift
        low, high = np.fmin(self.low, other.low), np.fmax(self.high, other.high)
        return Summary(low, high, mean, variance, mass, self.fits_float32 and other.fits_float32)
