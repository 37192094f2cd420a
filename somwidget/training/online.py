"""Online steps: one row at a time."""

from dataclasses import dataclass

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.codebook import Codebook
from somwidget.kernels.tiles import by_node, from_tiles, to_tiles
from somwidget.kernels.update import SEARCH, train_online
from somwidget.training.config import Config
from somwidget.training.dataset import Dataset
from somwidget.training.events import Measured
from somwidget.training.order import RowOrder
from somwidget.training.plan import Plan

_LEAST_WINDOW = 256
_MOST_CELLS = 1 << 20
# Some tens of milliseconds in the kernel, after which steering and Ctrl-C get their turn.
_MOST_WORK = 1 << 30


@dataclass(frozen=True, eq=False)
class _Window:
    """Everything that the kernel needs for some consecutive steps."""

    plan: Plan
    first: int
    order: Ints
    rates: Floats
    radii: Floats
    rows: Floats
    searched: Floats
    weights: Floats
    tables: Ints


class OnlineSteps:
    """The prototypes of an online run, and the means to move them."""

    def __init__(self, config: Config, data: Dataset, start: Codebook, step: int) -> None:
        self._config, self._data, self._start = config, data, start
        self._order = RowOrder(len(data), data.weights, config.seed, shuffle=config.shuffle)
        self._window: _Window | None = None
        self._tiles = tiles = to_tiles(start.vectors)
        self._state = np.array([step, -1], dtype=np.int64)
        table, metric = config.distance_table(start.lattice), start.metric
        # Copying pays for long runs, and a sphere's table is too large to lay out.
        worth_laying = table.run >= 8 and len(table.index) <= 8 * len(table.starts)
        laid = np.zeros(len(table.index) + tiles.shape[2] if worth_laying else 0, tiles.dtype)
        self._fixed = (
            *(tiles, metric.code, metric.unit_length),
            *(table.index, table.starts, table.run, table.stride),
            *(by_node(tiles, 2), laid, self._state),
        )
        self._most_tables = max(1, _MOST_CELLS // len(table.levels))
        self._most_steps = max(
            1, min(_MOST_CELLS // (tiles.shape[1] + 8), _MOST_WORK // tiles.size)
        )

    @property
    def step(self) -> int:
        """The number of steps done."""
        return int(self._state[0])

    def codebook(self) -> Codebook:
        """Give a copy of the map as it is now."""
        return self._start.with_vectors(from_tiles(self._tiles, len(self._start.vectors)))

    def measured(self, sample: Dataset) -> Measured:
        """Give the map as it is now, to be measured on some rows."""
        return Measured(self.codebook(), sample)

    def last(self, plan: Plan) -> tuple[float, float, int | None, int | None]:
        """Give the learning rate, radius, row and winner of the step just done."""
        window = self._window_at(plan, self.step - 1, self.step)
        at, winner = self.step - 1 - window.first, int(self._state[1])
        row = int(self._data.sources[window.order[at]])
        return float(window.rates[at]), float(window.radii[at]), row, winner

    def advance(self, plan: Plan, stop: int) -> None:
        """Do at least one step, and no more than reach ``stop``."""
        window = self._window_at(plan, self.step, stop)
        first, winner = self.step - window.first, SEARCH
        count = min(stop - self.step, len(window.order) - first)
        if self._start.metric.function:
            found = self._start.metric.call(window.searched[first], self.codebook().vectors)
            count, winner = 1, int(found.argmin())
        inputs = window.rows, window.searched, window.rates, window.weights, window.tables
        train_online(*self._fixed, *inputs, first, first + count, winner)

    def _window_at(self, plan: Plan, step: int, stop: int) -> _Window:
        window = self._window
        if not (window and window.plan is plan and 0 <= step - window.first < len(window.order)):
            window = self._window = self._prepare(plan, step, stop)
        return window

    def _prepare(self, plan: Plan, first: int, stop: int) -> _Window:
        _, segment_stop = plan.segment_at(first)
        size = min(max(stop - first, _LEAST_WINDOW), self._most_steps, segment_stop - first)
        radii = plan.schedules["radius"].at(np.arange(first, first + size))
        changes = np.concatenate([[True], radii[1:] != radii[:-1]])
        tables = np.cumsum(changes) - 1
        size = int(np.searchsorted(tables, self._most_tables))
        weights = self._config.weights(self._start.lattice, radii[:size][changes[:size]])
        # Weights that rounding would lose become 0, so that the kernel can pass over their nodes.
        weights[weights < np.finfo(self._tiles.dtype).eps / 4] = 0
        series, offset = plan.series_at(first)
        order = self._order.rows(series, offset, offset + size)
        rows = self._data.rows.read(order)
        return _Window(
            plan,
            first,
            order,
            plan.schedules["learning_rate"].at(np.arange(first, first + size)),
            radii,
            self._data.shortened(rows) if self._start.metric.unit_length else rows,
            self._start.encoding.searched(rows),
            weights.astype(self._tiles.dtype),
            tables,
        )
