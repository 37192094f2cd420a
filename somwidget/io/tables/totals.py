"""Rows that sum up the others. One of them would be the map's largest outlier."""

import re

import numpy as np
import pandas as pd

from somwidget.arrays import Bools, Floats, Ints
from somwidget.io.tables.numbers import parse
from somwidget.io.tables.rows import Row

_WORD = (
    r"(grand |sub-?|sous-|zwischen|gesamt|end)?"
    r"(totals?|totale|totaal|totaux|sum|summe|somme|summa|suma|ergebnis|gesamt|insgesamt"
    r"|итого|合计|合計)( général| general)?"
)
_TOTAL = re.compile(rf"{_WORD}( ?:| \(.*\))?", re.IGNORECASE)
# "North Total" and "Total sales", but also "Total cholesterol".
_MENTION = re.compile(rf"\b{_WORD}\b", re.IGNORECASE)
_STATISTIC = re.compile(
    r"(all|overall|mean|average|avg|median|médiane|mittelwert|durchschnitt|moyenne|count|anzahl"
    r"|minimum|maximum|std|st(an)?d(ard)?\.? ?dev(iation)?|stdev|standardabweichung"
    r"|écart[- ]type)\.? ?:?",
    re.IGNORECASE,
)
# These are also South Dakota, Sweden and Cabo Verde, so they count only under another summary.
_SPREAD = re.compile(r"%? ?(r?sd|sem?|cv|n|var|variance)( ?\(?%\)?)?:?", re.IGNORECASE)
# These are also people, so they count only if their values come from the rows above.
_EXTREME = re.compile(r"(min|max)\.? ?:?", re.IGNORECASE)
_MOST_LAST_ROWS = 8
_LEAST_SUMMED_ROWS = 3
_LABEL_COLUMNS = 3


def is_labeled(row: Row) -> bool:
    """Tell whether a row begins with a word such as "Total"."""
    return bool(_TOTAL.fullmatch(row.filled[0]))


def without_labeled(rows: list[Row], notes: list[str]) -> list[Row]:
    """Leave out first and last rows with a label such as "Total" that no other row has."""

    def is_summary(place: int, *patterns: re.Pattern[str]) -> bool:
        label = rows[place].filled[0]
        fits = any(pattern.fullmatch(label) for pattern in patterns)
        return fits and sum(label in row.packed and row.filled[0] == label for row in rows) == 1

    first, stop = int(len(rows) > 2 and is_summary(0, _TOTAL)), len(rows)
    for place in range(len(rows) - 1, max(2, len(rows) - _MOST_LAST_ROWS) - 1, -1):
        if is_summary(place, _TOTAL, _STATISTIC) or (
            is_summary(place, _EXTREME) and _echoes(rows[place], rows[:place])
        ):
            stop = place
        elif not is_summary(place, _SPREAD, _EXTREME):
            break
    notes.extend(_left_out(row) for row in rows[:first] + rows[stop:])
    return rows[first:stop]


def without_summed(rows: list[Row], frame: pd.DataFrame, notes: list[str]) -> list[Row]:
    """Leave out the rows that are sums: subtotals by their labels, and a first or last by any."""
    values = frame.select_dtypes("number").to_numpy(np.float64)
    values = np.where(np.isfinite(values), values, np.nan)
    named, kept = _mentioning(frame), np.ones(len(rows), bool)
    # Among the other rows the word may as well be a name or a level, unless the row adds up.
    for start, place in zip(np.append(0, named + 1), named, strict=False):
        total, group = values[place], values[start:place]
        n_sums, n_values = _are_sums(total, group).sum(), (np.abs(total) > 0).sum()
        kept[place] = not n_sums or n_sums < n_values / (3 if len(group) > 1 else 1)
    if not kept.all():
        sums = [rows[place] for place in np.flatnonzero(~kept)]
        notes.append(_left_out(sums[0], len(sums) - 1))
    ends = np.flatnonzero(kept)[[-1, 0]]
    for place in ends:
        kept[place] = False
        if _is_total(rows[place], values[place], values[kept]):
            notes.append(_left_out(rows[place]))
            break
        kept[place] = True
    if suspects := [rows[place] for place in named if kept[place]]:
        lines = ", ".join(str(row.line) for row in suspects[:20]) + ", …" * (len(suspects) > 20)
        notes.append(
            f"Kept rows that may be subtotals, such as {suspects[0]}. They will "
            f"shape a map; to leave them out, pass skip_lines=[{lines}]."
        )
    return [row for row, keep in zip(rows, kept.tolist(), strict=True) if keep]


def _echoes(row: Row, others: list[Row]) -> bool:
    """Tell whether each of a row's values is, but for trailing zeros, in the column above it."""

    def bare(cell: str) -> str:
        return cell.rstrip("0").rstrip(".,")

    return all(
        any(bare(other.cells[column]) == bare(cell) for other in others)
        for column, cell in enumerate(row.cells)
        if parse(cell)
    )


def _mentioning(frame: pd.DataFrame) -> Ints:
    """Give the rows whose labels hold a word such as "Total"."""
    found = np.zeros(len(frame), bool)
    for _, column in frame.iloc[:, :_LABEL_COLUMNS].items():
        if column.dtype.kind == "O":
            found |= column.isin([*filter(_MENTION.search, column.dropna().unique().tolist())])
    return np.flatnonzero(found)


def _are_sums(total: Floats, others: Floats) -> Bools:
    with np.errstate(over="ignore"):
        close: Bools = np.isclose(total, np.nansum(others, axis=0), 1e-3, 0)
    return close & (np.abs(total) > 0)


def _is_total(row: Row, total: Floats, others: Floats) -> bool:
    telling = (np.abs(others) > 0).sum(axis=0) >= _LEAST_SUMMED_ROWS
    telling &= np.abs(total) > np.fmax.reduce(others, initial=0)
    n_sums = (telling & _are_sums(total, others)).sum()
    # In one short column a sum may be chance, unless the row has nothing else.
    sure = n_sums >= 2 or len(others) >= 9 or len(row.filled) == 1 < row.length
    return bool(n_sums and sure and n_sums >= (~np.isnan(total)).sum() / 3)


def _left_out(row: Row, n_more: int = 0) -> str:
    more = f", and {n_more:,} more like it" * (n_more > 0)
    return f"Left out {row}, which sums up other rows{more}. To keep such, pass keep_totals=True."
