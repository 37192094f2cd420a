"""The columns that a map trains on, and the features that they become."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.data.labels import Kind
from somwidget.data.parts import PartedTable
from somwidget.data.rows import Rows
from somwidget.data.table import Index, Table

MOST_LEVELS = 1000


@dataclass(frozen=True)
class Column:
    """A trained column: one feature if it holds numbers, else one for each of its ``levels``."""

    name: str
    position: int
    levels: tuple[str, ...] | None = None

    @property
    def feature_names(self) -> list[str]:
        """The names of its features."""
        return [self.name] if self.levels is None else [f"{self.name}={v}" for v in self.levels]


@dataclass(frozen=True)
class Columns:
    """The trained columns, and how to find them again in later data.

    Attributes
    ----------
    n_inputs
        The width of the training data, of which these columns may be a part.
    by_name
        Whether the training data had names. Without them, columns are found by position.
    """

    items: tuple[Column, ...]
    n_inputs: int
    by_name: bool

    @classmethod
    def choose(cls, table: Table, wanted: object = None) -> Columns:
        """Take the wanted columns, or all of them, refusing any that cannot be trained on."""
        positions = range(len(table.names)) if wanted is None else table.find(wanted, "columns")
        if not positions:
            raise ValueError("columns is empty. Name at least one column, or pass None for all.")
        items = tuple(_column(table, p, named=wanted is not None) for p in positions)
        return cls(items, len(table.names), table.has_names)

    @cached_property
    def feature_names(self) -> list[str]:
        """A name for each feature; a level reads ``column=level``."""
        return [name for column in self.items for name in column.feature_names]

    @cached_property
    def owners(self) -> Ints:
        """For each feature, its column's place in ``items``."""
        widths = [len(column.feature_names) for column in self.items]
        return np.repeat(np.arange(len(widths)), widths)

    @cached_property
    def firsts(self) -> Ints:
        """For each column, its first feature."""
        return np.searchsorted(self.owners, np.arange(len(self.items)))

    def positions_in(self, table: Table) -> list[int]:
        """Find these columns in a table."""
        if self.by_name and table.has_names:
            return table.find([column.name for column in self.items], "The map")
        if len(table.names) == self.n_inputs:
            return [column.position for column in self.items]
        if len(table.names) == len(self.items):
            return list(range(len(self.items)))
        raise ValueError(
            f"X has {len(table.names)} features, but SOM is expecting {self.n_inputs} features "
            "as input. Pass the columns that the map was trained on."
        )

    def read(self, table: Table, *, views: bool = False) -> Rows:
        """Give features in the data's units. A level that training never saw counts as a gap.

        With ``views``, blocks may be what `Table.view` gives.
        """
        positions = np.array(self.positions_in(table))
        if isinstance(table, PartedTable):
            gathered = partial(table.gather, lambda part, rows: self.read(part).read(rows))
            return Rows(gathered, table.n_rows, len(self.owners))
        numeric = np.array([column.levels is None for column in self.items])
        codes = {
            place: table.labels(int(positions[place])).recoded(column.levels)
            for place, column in enumerate(self.items)
            if column.levels is not None
        }

        def read(rows: Index) -> Floats:
            if not codes:
                return (table.view if views else table.numbers)(positions, rows)
            parts = {place: column[rows] for place, column in codes.items()}
            block = np.empty((len(next(iter(parts.values()))), len(self.owners)))
            if numeric.any():
                block[:, self.firsts[numeric]] = table.numbers(positions[numeric], rows)
            for place, part in parts.items():
                features = np.flatnonzero(self.owners == place)
                hot = part[:, None] == np.arange(len(features))
                block[:, features] = np.where(part[:, None] < 0, np.nan, hot)
            return block

        return Rows(read, table.n_rows, len(self.owners))


def _column(table: Table, position: int, *, named: bool) -> Column:
    name, kind = table.names[position], table.kind(position)
    # Reading a column that is partly numbers names the cell that is not.
    if kind in (Kind.NUMBER, Kind.MIXED, Kind.MISTYPED):
        return Column(name, position)
    if kind == Kind.CATEGORY or (kind == Kind.TEXT and named):
        levels = table.levels(position)
        if len(levels) > MOST_LEVELS:
            raise ValueError(
                f"Column {name!r} has {len(levels):,} levels, and a map takes at most "
                f"{MOST_LEVELS:,}. Merge the rare ones, or leave it out with columns=[...]."
            )
        return Column(name, position, levels or None)
    remedy = "make it categorical" if kind == Kind.TEXT else "turn it into numbers"
    raise ValueError(
        f"Column {name!r} holds {kind}, which a map cannot train on. "
        f"Leave it out with columns=[...], or {remedy}."
    )
