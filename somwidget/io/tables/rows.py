"""Rows and columns of cells, each packed into one string.

A string for each cell would take twenty times the memory of the file.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from somwidget.arrays import blocks

BETWEEN = "\0"
# This comes before a `Stored` cell.
_STORED = "\1"


class Stored(str):
    """A number that a workbook stores as one, so that its point is a decimal point for sure."""

    __slots__ = ()


class Row(NamedTuple):
    """A row that is not empty, with the number of its line in the file, from 1."""

    line: int
    packed: str

    @property
    def cells(self) -> list[str]:
        """All the cells."""
        return unpack(self.packed)

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def length(self) -> int:
        """The number of cells."""
        return self.packed.count(BETWEEN) + 1

    def padded(self, length: int) -> list[str]:
        """Give so many cells, which are empty beyond the row's end."""
        return [*self.cells, *[""] * length][:length]

    def __str__(self) -> str:
        shown = ", ".join(self.filled)
        return f"line {self.line} ({shown[:50] + '…' * (len(shown) > 50)!r})"


def tidied(text: str) -> str:
    """Make text fit to be packed, and join accents to their letters.

    A level that was typed on two systems is then one level. Fixed-width exports pad with NUL,
    and joined files and text from the web bring marks that cannot be seen.
    """
    for mark in f"{BETWEEN}{_STORED}\u200b\u200e\u200f\ufeff":
        text = text.replace(mark, "")
    return unicodedata.normalize("NFC", text)


def pack(cells: Iterable[str]) -> str:
    """Join cells that have been `tidied`."""
    return BETWEEN.join(_STORED + cell if isinstance(cell, Stored) else cell for cell in cells)


def unpack(packed: str) -> list[str]:
    """Give the cells again."""
    cells = packed.split(BETWEEN)
    if _STORED not in packed:
        return cells
    return [Stored(cell[1:]) if cell.startswith(_STORED) else cell for cell in cells]


def transposed(rows: Sequence[Row]) -> list[str]:
    """Give the packed columns of rows that all have the same length."""
    length = rows[0].length
    pieces: list[list[str]] = [[] for _ in range(length)]
    for block in blocks(len(rows), length, cells=max(1 << 15, 64 * length)):
        cells = BETWEEN.join([row.packed for row in rows[block]]).split(BETWEEN)
        for place, column in enumerate(pieces):
            column.append(BETWEEN.join(cells[place::length]))
    return [BETWEEN.join(column) for column in pieces]
