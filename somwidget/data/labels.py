"""Columns that do not come as numbers: their levels, and what they appear to hold."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

from somwidget.arrays import Array, Floats, Ints


class Kind(StrEnum):
    """What a column holds, in the words that messages use."""

    NUMBER = "numbers"
    CATEGORY = "categories"
    TEXT = "text"
    DATE = "dates"
    MIXED = "both numbers and text"
    MISTYPED = "numbers with a typing error"
    OTHER = "values that are neither numbers nor labels"


_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?\b|\d\d?([-/.])\d\d?\2\d\d(\d\d)?\b")
_PADDED_CODE = re.compile(r"0\d+")
_MOST_GUESSED_LEVELS = 50


def _text(value: object) -> str:
    # A gap turns a column of whole numbers into floats; 2007.0 is still the level 2007.
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _number(text: str) -> float:
    if text in ("True", "False"):
        return float(text == "True")
    try:
        return np.nan if "_" in text else float(text)
    except ValueError:
        return np.nan


@dataclass(frozen=True, eq=False)
class Labels:
    """A column as sorted ``levels`` and a code for each row, which is -1 for a gap."""

    levels: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, values: Array) -> Labels:
        """Find the levels. They are text, so they match whichever library held the column."""
        codes, found = pd.factorize(values)
        texts = [_text(value) for value in found.tolist()]
        unsorted = cls(tuple(texts), codes)
        levels = tuple(sorted({text for text in texts if text.strip()}))
        return cls(levels, unsorted.recoded(levels))

    def recoded(self, levels: tuple[str, ...]) -> Ints:
        """Give each row's place among other levels, or -1."""
        places = {level: place for place, level in enumerate(levels)}
        return np.array([*(places.get(level, -1) for level in self.levels), -1])[self.codes]

    @cached_property
    def numbers(self) -> Floats:
        """Each row read as a number, or NaN."""
        return np.array([*map(_number, self.levels), np.nan])[self.codes]

    @cached_property
    def misfits(self) -> Ints:
        """The rows that hold something other than a number."""
        return np.flatnonzero(np.isnan(self.numbers) & (self.codes >= 0))

    def guess_kind(self) -> Kind:
        """Tell what a column of text holds."""
        n_values, n_levels = int((self.codes >= 0).sum()), len(self.levels)
        if not any(map(_PADDED_CODE.fullmatch, self.levels)):
            if len(self.misfits) == 0:
                return Kind.NUMBER
            if len(self.misfits) <= n_values / 10:
                return Kind.MISTYPED
            if len(self.misfits) <= n_values / 2:
                return Kind.MIXED
        if all(map(_DATE.match, self.levels)):
            return Kind.DATE
        repeats = n_levels < n_values if n_levels <= 10 else n_levels <= n_values / 2
        return Kind.CATEGORY if repeats and n_levels <= _MOST_GUESSED_LEVELS else Kind.TEXT
