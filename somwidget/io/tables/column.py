"""A column as it was written, and the few ways in which its cells are spelled."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from somwidget.arrays import Floats
from somwidget.io.tables.numbers import Spelling, is_gap, parse, plain, shapes
from somwidget.io.tables.rows import Stored, unpack

# Reading these as numbers would lose a leading 0, or the last digits.
_CODE = re.compile(r"0\d+|\d{16,}")
# Samples and wells, such as 1A, 1B and 2E5.
_LETTERED = re.compile(r"\d+[A-Z]\d*")
_ORDINALS = {"st", "nd", "rd", "th"}
_MOST_UNITS = 3


class Form(NamedTuple):
    """The first of so many cells of one shape, and their spelling if they are numbers."""

    cell: str
    n_cells: int
    spelling: Spelling | None


class Column:
    """Packed cells. ``places`` are their numbers as a ``place``, for messages.

    Attributes
    ----------
    forms : list of Form
        Those of the cells that are not gaps, in the order in which they first come.
    marks : Counter
        How many cells can be read with only the one decimal mark, or only the other.
    is_numeric : bool
        Whether at least half of the values are numbers, and they are no codes or addresses.
    """

    def __init__(self, name: str, packed: str, places: Sequence[int], place: str = "line") -> None:
        self.name, self._packed, self._places, self._place = name, packed, places, place
        codes, cells = pd.factorize(np.array(shapes(packed), object))[0], self.cells
        self._codes = codes.astype(np.min_scalar_type(codes.max()))
        _, firsts, counts = np.unique(self._codes, return_index=True, return_counts=True)
        self._all = [
            Form(cells[first], count, parse(cells[first]))
            for first, count in zip(firsts.tolist(), counts.tolist(), strict=True)
        ]
        self.forms = [form for form in self._all if not is_gap(form.cell)]
        self.marks = Counter[str]()
        for _, count, spelling in self.forms:
            if spelling and len(spelling.marks) == 1:
                self.marks[next(iter(spelling.marks))] += count
        self.is_numeric = not _are_codes(self.forms) and _are_mostly_numbers(self.forms)

    @property
    def cells(self) -> list[str]:
        """The cells, which are not kept unpacked."""
        return unpack(self._packed)

    def values(self, mark: str) -> Floats:
        """Read the cells with a decimal mark that all allow. What is no number becomes NaN."""
        readers = [form.spelling and form.spelling.reader(mark) for form in self._all]
        each = zip(unpack(plain(self._packed)), self._codes.tolist(), strict=True)
        return np.array([read(cell) if (read := readers[code]) else np.nan for cell, code in each])

    def where(self, cell: str) -> str:
        """Begin a message about a cell."""
        place = self._places[self.cells.index(cell)]
        return f"Column {self.name!r} has {cell[:40]!r} in {self._place} {place}"


def _are_codes(forms: list[Form]) -> bool:
    typed = [form.cell for form in forms if not isinstance(form.cell, Stored)]
    if all(map(str.isalnum, typed)) and any(map(_CODE.fullmatch, typed)):
        return True
    if not forms or not all(_LETTERED.fullmatch(form.cell) for form in forms):
        return False
    # One letter at the end of every number is a unit, and an E within each is an exponent.
    ends = {re.sub(r"\d+", "1", cell) for cell in typed}
    return len(ends) > 1 or (typed[0][-1].isdigit() and ends != {"1E1"})


def _are_mostly_numbers(forms: list[Form]) -> bool:
    units = {form.spelling.unit for form in forms if form.spelling} - {""}
    real = {""} | (units if len(units) <= _MOST_UNITS and not units & _ORDINALS else set())
    n_numbers = sum(n for _, n, spelling in forms if spelling and spelling.unit in real)
    return n_numbers >= sum(form.n_cells for form in forms) / 2
