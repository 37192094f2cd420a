"""Tables that are not in memory. Work goes to their parts, each of which is an ordinary table."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from somwidget.arrays import Array, Floats, Ints, blocks
from somwidget.data.labels import Kind, Labels
from somwidget.data.rows import sample_of
from somwidget.data.table import ArrayTable, FrameTable, Index, Table

#: For the number of each part that is to be worked on, the work's second argument.
type Shares = Mapping[int, Any]

_SAMPLE_ROWS, _LEAST_SAMPLE_ROWS, _SAMPLE_CELLS = 10_000, 100, 1 << 23
_CELLS_OF_A_PART = 1 << 22


class PartedTable(Table):
    """Consecutive runs of rows, none empty, that are loaded when they are needed."""

    #: Whether reading a few rows costs as much as reading their parts.
    loads_whole_parts = True

    def __init__(self, names: Iterable[str], lengths: Iterable[int]) -> None:
        self._starts = np.cumsum([0, *lengths])
        self.spans = [range(first, stop) for first, stop in pairwise(self._starts.tolist())]
        self.names, self.n_rows = tuple(names), int(self._starts[-1])
        self._lock = threading.Lock()
        self._held: dict[int, Table] = {}
        self._levels: dict[int, tuple[str, ...]] = {}
        self._foreseen: list[Ints] = []
        self._loaded: tuple[Ints, Table] | None = None

    @abstractmethod
    def _load(self, part: int) -> Any:
        """Give a part as an array or a pandas frame."""

    @abstractmethod
    def take(self, rows: Ints) -> Any:
        """Load some rows, given in rising order, as an array or a pandas frame."""

    @abstractmethod
    def where(self, test: Callable[[Table], Array]) -> Any:
        """Give the rows that pass a test of each part, without loading the others together."""

    def map[T](self, work: Callable[[Table, Any], T], shares: Shares) -> Iterable[T]:
        """Give ``work(part, share)`` for each of the shares, in their order."""
        return (
            work(as_part(self._load(part), self.spans[part]), share)
            for part, share in shares.items()
        )

    def fold[T](
        self, work: Callable[[Table, Any], T], shares: Shares, join: Callable[[T, T], T]
    ) -> T:
        """Join what `map` gives, in an order that depends on the parts alone."""
        return reduce(join, self.map(work, shares))

    def shares(self, values: Array | None = None) -> Shares:
        """Give each part its own of one value for each row, or None."""
        return {
            part: None if values is None else values[span.start : span.stop]
            for part, span in enumerate(self.spans)
        }

    def gather(self, read: Callable[[Table, Index], Array], rows: Index) -> Array:
        """Give what ``read`` gives of some rows, from whichever parts have them."""
        if isinstance(rows, slice) and rows == slice(None):
            return np.concatenate(list(self.map(read, dict.fromkeys(self.shares(), rows))))
        rows = np.arange(*rows.indices(self.n_rows)) if isinstance(rows, slice) else rows
        if self._loaded is not None:
            positions, loaded = self._loaded
            places = positions.searchsorted(rows)
            if np.array_equal(positions.take(places, mode="clip"), rows):
                return read(loaded, places)
        order = np.argsort(rows, kind="stable")
        shares = self._shares_of_rows(rows[order])
        # A reader of one block after another stays in a part for many reads.
        if len(shares) <= 2:
            pieces = [read(self._part(part), share) for part, share in shares.items()]
        else:
            pieces = list(self.map(read, shares))
        joined: Array = np.concatenate(pieces)[np.argsort(order)]
        return joined

    @property
    def sample_size(self) -> int:
        """The most rows that `sample` has."""
        return min(_SAMPLE_ROWS, max(_LEAST_SAMPLE_ROWS, _SAMPLE_CELLS // len(self.names)))

    def foresee(self, rows: Ints) -> None:
        """Have some scattered rows loaded with `sample`, to spare them a pass of their own."""
        self._foreseen.append(rows)

    @cached_property
    def sample(self) -> tuple[Any, Table]:
        """A fixed sample in memory: as an array or a pandas frame, and as a table."""
        rows = sample_of(self.n_rows, self.sample_size, seed=0)
        wanted = np.unique(np.concatenate([rows, *self._foreseen]))
        data = self.take(wanted)
        self._loaded = wanted, as_part(data, wanted)
        data = data.take(wanted.searchsorted(rows), axis=0)
        return data, as_part(data, rows)

    def kind(self, column: int) -> Kind:
        """Tell what a column holds. Text is judged by the sample."""
        return self.sample[1].kind(column) if self.has_names else Kind.NUMBER

    def numbers(self, columns: Ints, rows: Index = slice(None)) -> Floats:
        """Give cells as a new C-contiguous float64 array, with NaN for gaps."""
        return self.gather(lambda part, index: part.numbers(columns, index), rows)

    def levels(self, column: int) -> tuple[str, ...]:
        """Give the levels that occur in any part."""
        if column not in self._levels:
            found = self.map(lambda part, _: part.levels(column), self.shares())
            self._levels[column] = tuple(sorted(set[str]().union(*found)))
        return self._levels[column]

    def labels(self, column: int) -> Labels:
        """Give a column as levels."""
        levels = self.levels(column)
        codes = self.gather(lambda part, _: part.labels(column).recoded(levels), slice(None))
        return Labels(levels, codes)

    def _shares_of_rows(self, rising: Ints) -> Shares:
        pieces = np.split(rising, np.searchsorted(rising, self._starts[1:-1]))
        shares = {part: rows - self._starts[part] for part, rows in enumerate(pieces) if len(rows)}
        return shares or {0: rising}

    def _part(self, part: int) -> Table:
        with self._lock:
            if part not in self._held:
                # Threads that read side by side may be on either side of a border.
                self._held = dict(list(self._held.items())[-1:])
                self._held[part] = as_part(self._load(part), self.spans[part])
            return self._held[part]


class MappedTable(PartedTable):
    """A memory-mapped array."""

    loads_whole_parts = False

    def __init__(self, data: Any) -> None:
        names = ArrayTable(data[:1]).names
        self._array = np.asarray(data)
        self._blocks = blocks(len(data), len(names), _CELLS_OF_A_PART)
        super().__init__(names, (block.stop - block.start for block in self._blocks))

    def take(self, rows: Ints) -> Any:
        """Load some rows."""
        return self._array[rows]

    def where(self, test: Callable[[Table], Array]) -> Any:
        """Load the rows that pass a test of each part."""
        return self._array[self.gather(lambda part, _: test(part), slice(None))]

    def _load(self, part: int) -> Any:
        return self._array[self._blocks[part]]


def as_part(data: Any, positions: range | Ints) -> Table:
    """Wrap loaded rows, so that messages name them by their positions in the whole."""
    if len(data) != len(positions):
        raise ValueError(
            f"The partition that starts at row {positions[0]:,} had {len(positions):,} rows, and "
            f"now has {len(data):,}. The data must not change while it is in use. Start again."
        )
    table = FrameTable(data) if isinstance(data, pd.DataFrame) else ArrayTable(data)
    table.positions = positions
    return table


def over_parts[T](
    table: Table,
    work: Callable[..., T],
    argument: Any,
    weights: Floats | None,
    join: Callable[[T, T], T],
) -> T:
    """Give ``work(argument, table, weights)``, joined from its parts' if the table has parts."""
    if isinstance(table, PartedTable):
        return table.fold(partial(work, argument), table.shares(weights), join)
    return work(argument, table, weights)
