"""Values as one byte each, and the colors that the bytes stand for."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_rgba_array

from somwidget.arrays import Array, Floats, Ints, read_only

#: The byte of a cell with nothing to show. Values take the bytes below it.
EMPTY = 255

#: Okabe and Ito's colors and then Tol's, all told apart by color-blind readers. The last is for
#: the levels that there is no color left for.
CATEGORIES = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#f0e442", "#882255", "#999933", "#5f4bb6", "#44d0c0", "#8c8c8c"),
)

# Each ramp stops short of black and white, which would vanish in one theme or the other.
_RAMPS = {
    "distance": ("magma", 0.16, 0.96),
    "count": ("GnBu", 0.25, 0.95),
    "value": ("viridis", 0.02, 0.98),
    "fault": ("YlOrRd", 0.18, 0.9),
    "ink": ("Greys", 0.03, 1.0),
}
PALETTES = (*_RAMPS, "category")


def cluster_codes(labels: Ints) -> Ints:
    """Give clusters their places in `CATEGORIES`. Gray is left out: it would read as empty."""
    return labels % (len(CATEGORIES) - 1)


@cache
def palette(name: str) -> Array:
    """Give 256 RGBA colors as bytes. `EMPTY` is a faint gray that suits any background."""
    if name == "category":
        colors = to_rgba_array(CATEGORIES)[np.minimum(np.arange(EMPTY), len(CATEGORIES) - 1)]
    else:
        ramp, low, high = _RAMPS[name]
        colors = colormaps[ramp](np.linspace(low, high, EMPTY))
    return read_only((np.vstack([colors, [0.5, 0.5, 0.5, 0.14]]) * 255).round().astype(np.uint8))


@dataclass(frozen=True)
class Scale:
    """The values at the two ends of a ramp. With a ``log_unit`` it runs as a logged column does."""

    low: float
    high: float
    log_unit: float = 0.0

    @classmethod
    def of_nodes(cls, values: Array) -> Scale:
        """Span the nodes' values, less extreme ones. A stray row drags many nodes along."""
        return cls._fenced(values, tail=0.25, spans=3.0, trim=0.0)

    @classmethod
    def of_rows(cls, values: Array) -> Scale:
        """Span a column, less its extreme cells and the thin tails that no prototype reaches."""
        return cls._fenced(values, tail=0.1, spans=1.5, trim=0.01)

    @classmethod
    def _fenced(cls, values: Array, tail: float, spans: float, trim: float) -> Scale:
        ordered = np.sort(values[np.isfinite(values)]).astype(np.float64)
        if not len(ordered):
            return cls(0.0, 0.0)
        for share, reach in [(tail, spans), (trim, 0.0)]:
            skipped = int(np.ceil(share * (len(ordered) - 1)))
            low, high = ordered[skipped], ordered[-1 - skipped]
            if high > low:
                margin = reach * (high - low)
                ordered = ordered[(ordered >= low - margin) & (ordered <= high + margin)]
        return cls(float(ordered[0]), float(ordered[-1]))

    @property
    def stops(self) -> Floats:
        """The values at evenly spaced places along the ramp."""
        ends = np.array([self.low, self.high])
        if not self.log_unit:
            return ends
        low, high = np.arcsinh(ends / self.log_unit)
        stops: Floats = np.sinh(np.linspace(low, high, EMPTY))
        return stops * self.log_unit

    def shares(self, values: Array) -> Floats:
        """Place values from 0 to 1. If the two ends are one value, all lie in the middle."""
        if unit := self.log_unit:
            logs = Scale(np.arcsinh(self.low / unit), np.arcsinh(self.high / unit))
            return logs.shares(np.arcsinh(values / unit))
        if self.high == self.low:
            return np.where(np.isnan(values), np.nan, 0.5)
        shares: Floats = np.clip((values - self.low) / (self.high - self.low), 0, 1)
        return shares

    def codes(self, values: Array) -> Array:
        """Give each value's byte; NaN is `EMPTY`."""
        shares = self.shares(values)
        return np.where(np.isnan(shares), EMPTY, shares * (EMPTY - 1) + 0.5).astype(np.uint8)
