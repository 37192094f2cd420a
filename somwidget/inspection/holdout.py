"""A view of a table in which a tenth of the cells are gaps."""

import numpy as np

from somwidget import checks
from somwidget.arrays import Bools, Floats, Ints
from somwidget.data.columns import Columns
from somwidget.data.labels import Kind, Labels
from somwidget.data.table import Index, Table

_ONE_IN = 10


class HeldOut(Table):
    """A table's trained columns, laid out as the training data was, so that a map can train again.

    Rows and columns are each dealt into ten groups, and a cell is hidden where the two agree. That
    needs no mask as large as the table, and hides at most one of a row's cells in ten.
    """

    def __init__(
        self, table: Table, columns: Columns, names: tuple[str, ...] | None, random_state: int
    ) -> None:
        self._table, self._columns = table, columns
        self.n_rows, self.is_sparse = table.n_rows, table.is_sparse
        self.has_names = names is not None
        self.names = names or tuple(f"x{position}" for position in range(columns.n_inputs))
        self._places = np.zeros(columns.n_inputs, np.int64)
        self._places[[column.position for column in columns.items]] = range(len(columns.items))
        self._sources = np.array(columns.positions_in(table))
        generator = np.random.default_rng(checks.integer("random_state", random_state))
        self._row_groups = generator.permutation(table.n_rows) % _ONE_IN
        self._column_groups = generator.permutation(len(columns.items)) % _ONE_IN
        self._spare_last_values()

    def hidden(self, rows: Index) -> Bools:
        """Tell which of some rows' cells are hidden, by trained column."""
        hidden: Bools = self._row_groups[rows, None] == self._column_groups
        return hidden

    def kind(self, column: int) -> Kind:
        """Tell what a trained column holds."""
        levels = self._columns.items[self._places[column]].levels
        return Kind.NUMBER if levels is None else Kind.CATEGORY

    def numbers(self, columns: Ints, rows: Index = slice(None)) -> Floats:
        """Give cells as a new C-contiguous float64 array, with NaN for gaps."""
        places = self._places[columns]
        values = self._table.numbers(self._sources[places], rows)
        values[self._row_groups[rows, None] == self._column_groups[places]] = np.nan
        return values

    def labels(self, column: int) -> Labels:
        """Give a column as the levels that the map knows."""
        place = self._places[column]
        levels = self._columns.items[place].levels or ()
        codes = self._table.labels(int(self._sources[place])).recoded(levels)
        return Labels(levels, np.where(self._row_groups == self._column_groups[place], -1, codes))

    def _spare_last_values(self) -> None:
        """Hide nothing of a column that would be left with no value to train on."""
        rows, shown = self._columns.read(self._table), np.zeros(len(self._sources), bool)
        for block in rows.blocks():
            known = ~np.isnan(rows.read(block)[:, self._columns.firsts])
            shown |= (known & ~self.hidden(block)).any(axis=0)
            if shown.all():
                return
        self._column_groups[~shown] = -1
