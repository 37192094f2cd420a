"""Rows of numbers that are read a block at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from somwidget.arrays import Floats, Ints, blocks
from somwidget.data.table import Index
from somwidget.kernels.runtime import each


@dataclass(frozen=True, eq=False)
class Rows:
    """A source of dense rows. They may be in memory, or be made from a table as they are read.

    ``read(index)`` gives a C-contiguous array, which may be shared and must not be changed.
    """

    read: Callable[[Index], Floats]
    n_rows: int
    n_features: int

    @classmethod
    def of(cls, array: Floats) -> Rows:
        """Wrap a C-contiguous array."""
        return cls(partial(_taken, array), *array.shape)

    def __len__(self) -> int:
        return self.n_rows

    def blocks(self) -> list[slice]:
        """Cut the rows into blocks that take a few megabytes each."""
        return blocks(self.n_rows, self.n_features)

    def halves(self) -> list[list[slice]]:
        """Share the blocks between two threads; so a sum never depends on how many there are."""
        found = self.blocks()
        middle = len(found) // 2
        return [found[:middle], found[middle:]] if middle else [found]

    def subset(self, rows: Ints) -> Rows:
        """Give some of the rows, still read on demand."""
        return Rows(lambda index: self.read(rows[index]), len(rows), self.n_features)

    def in_memory(self) -> Rows:
        """Read every row once, into one array of its own."""
        array = np.empty((self.n_rows, self.n_features), self.read(slice(0, 1)).dtype)
        each(lambda block: array.__setitem__(block, self.read(block)), self.blocks())
        return Rows.of(array)


def _taken(array: Floats, index: Index) -> Floats:
    # For narrow rows, take is several times as fast as indexing.
    return array[index] if isinstance(index, slice) else array.take(index, axis=0)


def sample_of(n_rows: int, size: int, seed: int) -> Ints:
    """Choose at most ``size`` rows, in order; the same ones for the same seed."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, size, replace=False))
