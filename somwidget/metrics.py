"""The ways to measure a row's distance from a prototype."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from somwidget import checks
from somwidget.arrays import Floats

type MetricFunction = Callable[[Floats, Floats], Floats]

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "dot")

#: How the kernels know a metric.
EUCLIDEAN, MANHATTAN, CHEBYSHEV, COSINE = range(4)


@dataclass(frozen=True)
class Metric:
    """A metric by name, or the user's ``function``."""

    name: str
    function: MetricFunction | None = None

    @classmethod
    def of(cls, metric: str | MetricFunction) -> Metric:
        """Check the user's choice."""
        if callable(metric):
            return cls("callable", metric)
        return cls(checks.choice("metric", metric, METRICS, besides="a callable"))

    @property
    def angular(self) -> bool:
        """Whether only directions count, so that nothing may be centered."""
        return self.name in ("cosine", "dot")

    @property
    def unit_length(self) -> bool:
        """Whether prototypes are kept at length 1. The largest dot product is then the cosine's."""
        return self.name == "dot"

    @property
    def code(self) -> int:
        """The kernels' number for the metric."""
        codes = {"manhattan": MANHATTAN, "chebyshev": CHEBYSHEV}
        return COSINE if self.angular else codes.get(self.name, EUCLIDEAN)

    @property
    def order(self) -> float:
        """The power to which differences are raised before they are summed."""
        return {"manhattan": 1.0, "chebyshev": math.inf}.get(self.name, 2.0)

    def report(self, found: Floats, unit: float, share_present: Floats | None = None) -> Floats:
        """Turn the kernels' output into distances in the scaled space, making up for any gaps."""
        found = np.asarray(found, np.float64)
        if share_present is not None:
            is_sum = self.name in ("euclidean", "manhattan")
            found = found / np.where(share_present, share_present if is_sum else 1, np.nan)
        if self.name == "euclidean":
            found = np.sqrt(found)
        return found if self.angular else found * unit

    def call(self, row: Floats, prototypes: Floats) -> Floats:
        """Measure with the user's function, which sees only the features that the row has."""
        assert self.function is not None
        present = ~np.isnan(row)
        if not present.any():
            return np.zeros(len(prototypes))
        found = np.asarray(self.function(row[present], prototypes[:, present]), dtype=np.float64)
        if found.shape != (len(prototypes),):
            raise ValueError(
                f"The metric callable gave shape {found.shape} for {len(prototypes)} prototypes. "
                "It must give one distance for each, as by summing with axis=1."
            )
        if not np.isfinite(found).all():
            raise ValueError("The metric callable gave NaN or infinity. Distances must be finite.")
        return found
