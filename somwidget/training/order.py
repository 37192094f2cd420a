"""Which row each online step shows."""

import numpy as np

from somwidget.arrays import Floats, Ints

# Short epochs are drawn many at a time, as seeding a generator costs more than twenty steps.
_LEAST_DRAWN = 4096


class RowOrder:
    """Endless, numbered series of epochs, in which any step can be sought.

    An epoch shows every row once. With weights, it shows each row in proportion to its weight.
    """

    def __init__(self, n_rows: int, weights: Floats | None, seed: int, *, shuffle: bool) -> None:
        self._n_rows, self._seed, self._shuffle = n_rows, seed, shuffle
        equal = weights is None or weights.min() == weights.max()
        self._bounds = None if weights is None or equal else np.cumsum(weights / weights.mean())
        self._epochs = max(1, _LEAST_DRAWN // n_rows)
        self._cached: tuple[tuple[int, int], Ints] | None = None

    def rows(self, series: int, first: int, stop: int) -> Ints:
        """Give the rows for steps ``first`` to ``stop``, counted from the series' start."""
        size = self._epochs * self._n_rows
        parts = [
            self._draw(series, draw)[max(first - draw * size, 0) : stop - draw * size]
            for draw in range(first // size, (stop - 1) // size + 1)
        ]
        return np.concatenate(parts)

    def _draw(self, series: int, draw: int) -> Ints:
        if self._cached is None or self._cached[0] != (series, draw):
            generator = np.random.default_rng([self._seed, 1 + series, draw])
            rows = np.tile(np.arange(self._n_rows), (self._epochs, 1))
            if self._bounds is not None:
                # Evenly spaced marks over the weights: each row's count is off by less than 1.
                marks = rows + generator.random((self._epochs, 1))
                rows = np.searchsorted(self._bounds[:-1], marks, side="right")
            if self._shuffle:
                generator.permuted(rows, axis=1, out=rows)
            self._cached = (series, draw), rows.ravel()
        return self._cached[1]
