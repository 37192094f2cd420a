"""Which of a table's columns suit a map, and what in them the user should know about."""

import re
from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from somwidget.arrays import Floats, blocks
from somwidget.data.labels import Kind
from somwidget.data.rows import sample_of
from somwidget.data.table import Table

_IDENTIFIER = "an identifier"

# These names mark an identifier even where it repeats; the others only where it hardly does.
_ID_WORDS = "id|uuid|zip|(zip|post|postal).?code|fips|iso.?n(um|3)"
_ID_NAME = re.compile(rf"(?i:(^|[\W_])({_ID_WORDS})$|^id[\W_]|^unnamed: \d)|[a-z]I[dD]$")
_SERIAL_NAME = re.compile(
    r"(^|[\W_])(rank|ranking|no|nr|key|code)\.?$|^(index|row|number|#)$", re.I
)
_LEAST_SERIAL = 8
_SAMPLE_CELLS = 1 << 20
_EXTREME_SPANS = 3
_MOST_SKEW = 2
_LEAST_DISTINCT = 20


@dataclass(frozen=True)
class Extreme:
    """A column's farthest cell, and the ``count`` of cells that lie far outside the rest."""

    column: int
    row: int
    value: float
    count: int


@dataclass(frozen=True)
class Oddities:
    """The extreme cells and the positions of the heavily skewed columns."""

    extremes: tuple[Extreme, ...] = ()
    skewed: tuple[int, ...] = ()


def suitable(table: Table, shown: Container[str | None] = ()) -> list[str] | None:
    """Name the columns to train on, or give None for all. ``shown`` are only to be looked at."""
    reasons = unsuitable(table)
    free = [position for position, name in enumerate(table.names) if name not in shown]
    # A table of nothing but counting numbers is a toy, not a list of identifiers.
    chosen = [p for p in free if p not in reasons] or [p for p in free if reasons[p] == _IDENTIFIER]
    if not chosen:
        found = [f"{name!r} ({reasons.get(p, 'shown only')})" for p, name in enumerate(table.names)]
        raise ValueError(
            f"No column of numbers is left to train on: the data has {', '.join(found[:12])}. "
            "To train on categories, name them with columns=[...]."
        )
    return None if len(chosen) == len(table.names) else [table.names[p] for p in chosen]


def unsuitable(table: Table) -> dict[int, str]:
    """Give the reason for each column that is not trained on unless the user names it."""
    if not table.has_names:
        return {}
    reasons = {column: _reason(table, column) for column in range(len(table.names))}
    return {column: reason for column, reason in reasons.items() if reason}


def _reason(table: Table, column: int) -> str | None:
    kind = table.kind(column)
    if kind == Kind.MIXED:
        return f"{kind}, such as {table.misfit(column)}"
    if kind == Kind.MISTYPED:
        # It stays in, so that reading it names the cell to correct.
        return None
    if kind != Kind.NUMBER:
        return str(kind)
    values = table.numbers(np.array([column]))[:, 0]
    values = values[~np.isnan(values)]
    if not len(values):
        return "empty"
    return _IDENTIFIER if _is_identifier(table.names[column], values) else None


def _is_identifier(name: str, values: Floats) -> bool:
    if not (np.isfinite(values) & (values == np.round(values))).all():
        return False
    if _ID_NAME.search(name):
        return True
    if _SERIAL_NAME.search(name):
        return len(np.unique(values)) >= 0.8 * len(values)
    spans_its_count = values.max() - values.min() == len(values) - 1 >= _LEAST_SERIAL - 1
    return bool(spans_its_count) and len(np.unique(values)) == len(values)


def find_oddities(table: Table, columns: list[int]) -> Oddities:
    """Look through columns of numbers. A sparse table is all zeros and spikes, and is passed."""
    if table.is_sparse or not columns:
        return Oddities()
    sampled = sample_of(table.n_rows, max(1000, _SAMPLE_CELLS // len(columns)), seed=0)
    sample = table.numbers(np.array(columns), sampled)
    fences = np.array([_fences(values[~np.isnan(values)]) for values in sample.T])
    skewed = [
        column
        for column, values, fence in zip(columns, sample.T, fences, strict=True)
        if _is_skewed(values[~np.isnan(values)], *fence)
    ]
    return Oddities(tuple(_extremes(table, columns, *fences.T)), tuple(skewed))


def _fences(values: Floats) -> tuple[float, float]:
    """Give the bounds of the ordinary values. A column that is mostly one value has none."""
    if len(values) < 5:
        return -np.inf, np.inf
    ordered = np.sort(values)
    tail = max(1, len(values) // 20)
    if ordered[len(values) // 4] == ordered[-1 - len(values) // 4]:
        return -np.inf, np.inf
    low, high = float(ordered[tail]), float(ordered[-1 - tail])
    return low - _EXTREME_SPANS * (high - low), high + _EXTREME_SPANS * (high - low)


def _is_skewed(values: Floats, low: float, high: float) -> bool:
    # One typing error is an extreme cell, and no reason to take a logarithm.
    ordinary = values[(values >= low) & (values <= high)]
    if np.isinf(high) or len(np.unique(ordinary)) <= _LEAST_DISTINCT:
        return False
    if len(values) - len(ordinary) == 1:
        values = ordinary
    centered = (values - values.mean()) / np.ptp(values)
    return bool(np.mean(centered**3) > _MOST_SKEW * np.mean(centered**2) ** 1.5)


def _extremes(table: Table, columns: list[int], low: Floats, high: Floats) -> list[Extreme]:
    found: dict[int, tuple[float, int, float]] = {}
    counts = np.zeros(len(columns), dtype=int)
    for block in blocks(table.n_rows, len(columns)):
        values = table.numbers(np.array(columns), block)
        outside = (values < low) | (values > high)
        counts += outside.sum(axis=0)
        for place in np.flatnonzero(outside.any(axis=0)).tolist():
            beyond = np.fmax(low[place] - values[:, place], values[:, place] - high[place])
            row = int(np.nanargmax(beyond))
            cell = beyond[row] / (high[place] - low[place]), block.start + row, values[row, place]
            found[place] = max(found.get(place, cell), cell)
    worst_first = sorted(found.items(), key=lambda item: item[1], reverse=True)
    return [
        Extreme(columns[place], row, float(value), int(counts[place]))
        for place, (_, row, value) in worst_first
    ]
