"""The user's table, as the views read it: any column, trained on or not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from somwidget.arrays import Array, Floats, Ints
from somwidget.data.labels import Kind, Labels
from somwidget.data.parts import PartedTable
from somwidget.data.rows import sample_of
from somwidget.data.screening import unsuitable
from somwidget.data.table import ArrayTable, Table, as_table, for_memory
from somwidget.scene import text
from somwidget.scene.colors import CATEGORIES, Scale

_SCALE_ROWS = 5000
_TAKE_A_SAMPLE = "Give it a sample, such as X.sample(frac=0.01).compute() or X[::100].compute()."


@dataclass(frozen=True, eq=False)
class Variable:
    """One column of a table.

    Attributes
    ----------
    array
        The table's own array, if it is a dense one.
    """

    table: Table
    position: int
    array: Array | None = None

    @property
    def name(self) -> str:
        """The column's own name."""
        return self.table.names[self.position]

    @property
    def kind(self) -> Kind:
        """What it holds."""
        return self.table.kind(self.position)

    def numbers(self, rows: Ints) -> Floats:
        """Give some rows of a column of numbers. An infinite value counts as a gap."""
        table, position = self._narrowest
        values = table.numbers(np.array([position]), rows)[:, 0]
        values[np.isinf(values)] = np.nan
        return values

    @cached_property
    def _narrowest(self) -> tuple[Table, int]:
        # Rows that are picked from an array are copied with all their columns.
        if self.array is None:
            return self.table, self.position
        return ArrayTable(self.array[:, self.position, None]), 0

    @cached_property
    def labels(self) -> Labels:
        """The column as levels; those that are numbers come in the order of their values."""
        labels = self.table.labels(self.position)
        if len(labels.misfits):
            return labels
        values = Labels(labels.levels, np.arange(len(labels.levels))).numbers
        levels = tuple(labels.levels[place] for place in np.argsort(values))
        return Labels(levels, labels.recoded(levels))

    @cached_property
    def sample(self) -> Floats:
        """A fixed sample of a column of numbers, without gaps."""
        values = self.numbers(sample_of(self.table.n_rows, _SCALE_ROWS, seed=0))
        return values[~np.isnan(values)]

    @cached_property
    def scale(self) -> Scale:
        """The ordinary range of a column of numbers."""
        return Scale.of_rows(self.sample)

    @cached_property
    def log_scale(self) -> Scale:
        """The range of a logged column, whose long tail is no longer extreme."""
        return (
            Scale(float(self.sample.min()), float(self.sample.max()))
            if len(self.sample)
            else self.scale
        )

    def write(self, value: float, digits: int = 3) -> str:
        """Write a value with enough digits to tell it from others of this column."""
        spread = self.scale.high - self.scale.low
        return text.number(value, min(spread, max(abs(value), spread / 10)), digits)

    @cached_property
    def is_grouping(self) -> bool:
        """Whether it reads as groups: it holds labels, or a few whole numbers that repeat."""
        if self.kind != Kind.NUMBER:
            return True
        values = np.unique(self.sample)
        few = len(values) <= min(len(CATEGORIES), len(self.sample) / 2)
        return few and bool((values == values.round()).all())

    @cached_property
    def groups(self) -> Labels:
        """The levels, with the rarest merged where there are more than colors."""
        labels, room = self.labels, len(CATEGORIES)
        if len(labels.levels) <= room:
            return labels
        sizes = np.bincount(labels.codes[labels.codes >= 0])
        kept = np.sort(np.argsort(-sizes, kind="stable")[: room - 1])
        levels = tuple(labels.levels[place] for place in kept)
        codes = labels.recoded(levels)
        codes[(codes < 0) & (labels.codes >= 0)] = room - 1
        return Labels((*levels, f"{len(sizes) - len(kept):,} others"), codes)


class Subject:
    """A copy of the user's data, so that changing theirs changes nothing on screen.

    Given a `PartedTable`, it is that table's fixed sample, and the table is its ``whole``.
    """

    def __init__(self, data: Any, notes: Sequence[str] = ()) -> None:
        #: What reading the file left out or assumed.
        self.notes = tuple(notes)
        self.whole = data if isinstance(data, PartedTable) else None
        if self.whole is None:
            self.data = _copy(
                for_memory(data, "A sweep, comparison, plot or overlay", _TAKE_A_SAMPLE)
            )
            self.table = as_table(self.data)
        else:
            self.data, self.table = self.whole.sample
        array = self.data if isinstance(self.data, np.ndarray) else None
        self.variables = {
            name: Variable(self.table, position, array)
            for position, name in enumerate(self.table.names)
        }

    @property
    def source(self) -> Table:
        """The table that maps are trained on."""
        return self.whole or self.table

    def refuse_sample(self, action: str, remedy: str) -> None:
        """Refuse what would pass a sample off as all of the rows."""
        if self.whole is not None:
            raise ValueError(
                f"{action} needs all {self.whole.n_rows:,} rows in memory, and the dashboard "
                f"holds only a sample of them. {remedy}"
            )

    @cached_property
    def reasons(self) -> dict[int, str]:
        """Why each column, by position, is not trained on unless it is named."""
        return unsuitable(self.table)

    @property
    def measures(self) -> list[Variable]:
        """The columns that describe the rows: numbers and categories, but no identifiers."""
        return [
            variable
            for position, variable in enumerate(self.variables.values())
            if variable.kind == Kind.CATEGORY
            or (variable.kind == Kind.NUMBER and position not in self.reasons)
        ]

    def find(self, column: str | None, label: object) -> Ints:
        """Give the rows that have a label, or failing that those whose label holds it."""
        labels = pd.Series(self.row_labels(column), dtype=object).str.casefold()
        wanted = str(label).strip().casefold()
        exact = np.flatnonzero(labels == wanted)
        return exact if len(exact) else np.flatnonzero(labels.str.contains(wanted, regex=False))

    def name_of(self, given: Any, parameter: str) -> str | None:
        """Find a column by name or position, or take in one value for each row as a new column."""
        if given is None:
            return None
        if isinstance(given, str) and given in self.variables:
            name = given
        elif np.ndim(given) == 0:
            name = self.table.names[self.table.find(given, parameter)[0]]
        else:
            name = self._added(given, parameter)
        if self.variables[name].kind == Kind.OTHER:
            raise ValueError(f"{parameter} names column {name!r}, which holds {Kind.OTHER}.")
        return name

    def take(self, rows: Ints) -> Any:
        """Give some rows as the user's own kind of frame or array, with the original index."""
        if isinstance(self.data, pd.DataFrame):
            return self.data.iloc[rows].copy()
        if self.table.has_names:
            return nw.from_native(self.data, eager_only=True)[rows].to_native()
        return self.data[rows]

    def cells(self, rows: Ints, most_columns: int) -> list[list[object]]:
        """Give the first cells of some rows as Python values."""
        taken = self.take(rows)
        if isinstance(taken, pd.DataFrame):
            taken = taken.iloc[:, :most_columns].to_numpy(dtype=object)
        elif self.table.has_names:
            taken = nw.from_native(taken, eager_only=True).rows()
        elif sparse.issparse(taken):
            taken = taken[:, :most_columns].toarray()
        return [list(row[:most_columns]) for row in taken]

    def row_labels(self, column: str | None, rows: Ints | slice = slice(None)) -> Array:
        """Name rows by a column, or else by the index."""
        if column is not None:
            labels = self.variables[column].labels
            return np.array([*labels.levels, ""], dtype=object)[labels.codes[rows]]
        index: Any = (
            self.data.index if isinstance(self.data, pd.DataFrame) else self.table.positions
        )
        index = pd.RangeIndex(self.table.n_rows) if index is None else index
        return np.array([str(label) for label in index[rows]], dtype=object)

    def _added(self, values: Any, parameter: str) -> str:
        name, n_rows = str(getattr(values, "name", None) or parameter), self.source.n_rows
        if self.whole is not None:
            # Only when it is computed does a Dask column know its length.
            values = np.asarray(values)
        if np.shape(values) != (n_rows,):
            raise ValueError(
                f"{parameter} has shape {np.shape(values)}, but the data has {n_rows} "
                "rows. Give a column's name, or one value for each row."
            )
        values = np.array(values if self.whole is None else values[self.table.positions])
        if column := self.variables.get(name):
            # A column that comes by value, as df["species"], is still that column.
            known, given = column.table.labels(column.position), Labels.of(values)
            if known.levels == given.levels and np.array_equal(known.codes, given.codes):
                return name
        while name in self.variables:
            name += "′"
        self.variables[name] = Variable(as_table(pd.DataFrame({name: values})), 0)
        return name


def _copy(data: Any) -> Any:
    table = as_table(data)
    if isinstance(data, pd.DataFrame):
        return data.copy()
    if table.has_names:
        return nw.from_native(data, eager_only=True).clone().to_native()
    return data.tocsr(copy=True) if table.is_sparse else np.array(data, subok=True)
