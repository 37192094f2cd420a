"""From columns of text to numbers, truth values, dates and text."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from somwidget.arrays import Floats
from somwidget.io.tables import dates
from somwidget.io.tables.column import Column
from somwidget.io.tables.numbers import CURRENCY, GAPS
from somwidget.io.tables.rows import Stored

_MARKS = {".": "a decimal point", ",": "a decimal comma"}
_TRUTHS = [("true", "false"), ("wahr", "falsch"), ("vrai", "faux"), ("verdadero", "falso")]
# Such as "<0.5", "1.2 ± 0.1" and "3.5*".
_QUALIFIED = re.compile(r"[<>≤≥~≈]=? ?[-+]?[.,]?\d.*|[-+]?[\d.,]+ ?(±.*|\+/-.*|\*+|\([\d.,]+\))")
_GAP_CODES = (-999, -999.25, -999.9, -999.99, -9999, -9999.9, -99999, -999999)


def typed(
    columns: list[Column],
    decimal: str | None,
    separator: str | None,
    text: Collection[str],
    notes: list[str],
) -> dict[str, Any]:
    """Give each column as an array of its type. ``decimal`` is the user's mark, if any."""
    numeric = [column for column in columns if column.name not in text and column.is_numeric]
    shown = {mark for column in numeric for mark in column.marks}
    # One column's "0,775" settles another's "7,821".
    likely = next(iter(shown)) if len(shown) == 1 else None
    # Semicolons separate cells where commas are decimal and points mark thousands.
    strict = bool(shown) or separator == ";"
    found = {}
    for column in columns:
        if column.name in text:
            found[column.name] = pd.Series([str(cell) or None for cell in column.cells])
        elif column.is_numeric:
            _check_units(column)
            mark = decimal or max(column.marks, key=column.marks.__getitem__, default=likely)
            if mark is None:
                mark = _unsettled(column, notes if separator != "," else [], strict=strict)
            found[column.name] = dates.from_numbers(column.name, _numbers(column, mark), notes)
        else:
            found[column.name] = _words(column, notes)
    return found


def note_gap_codes(name: str, values: Floats, notes: list[str]) -> None:
    """Tell of a number such as -999 that lies far below all the others."""
    least = np.fmin.reduce(values, initial=0)
    if least in _GAP_CODES and not (values[values > least] < least / 2).any():
        notes.append(
            f"Column {name!r} holds {least:g}. If that marks a gap, pass missing=[{least:g}]."
        )


def _numbers(column: Column, mark: str) -> Any:
    for cell, _, spelling in column.forms:
        if spelling and mark not in spelling.marks:
            raise ValueError(
                f"{column.where(cell)}, which is not a number with {_MARKS[mark]}. Correct "
                f"it, set decimal=, or pass text=[{column.name!r}] to read the column as text."
            )
    values = column.values(mark)
    whole = (np.abs(values) < 2**53).all() and (values == values.round()).all()
    return values.astype(np.int64) if whole else values


def _check_units(column: Column) -> None:
    units = Counter[str]()
    for _, count, spelling in column.forms:
        if spelling:
            units[spelling.unit] += count
    common = [unit for unit, _ in units.most_common(2)]
    # Accounts show the currency in only some cells.
    lenient = "" in common and any(map(CURRENCY.fullmatch, common))
    for cell, _, spelling in column.forms:
        if spelling is None or spelling.unit not in common[: 1 + lenient]:
            like = f" in {common[0]}" if common[0] else ""
            raise ValueError(
                f"{column.where(cell)}, which is not a number{like} like the rest. Correct it, "
                f"pass missing=[{cell[:40]!r}] if it marks a gap, or text=[{column.name!r}] if "
                "the column is text. skip_lines= leaves out a line that is not data."
            )


def _unsettled(column: Column, notes: list[str], *, strict: bool) -> str:
    """Give the point for a column that nothing settles, unless the other reading is as likely."""
    for cell, _, spelling in column.forms:
        if spelling and spelling.value(cell, ".") != spelling.value(cell, ","):
            point, comma = spelling.value(cell, "."), spelling.value(cell, ",")
            doubt = f"{column.where(cell)}, which can be {point:g} or {comma:g}."
            if strict or "." not in cell or _suggests_thousands(column):
                raise ValueError(
                    f"{doubt} Pass decimal='.' for the first, or decimal=',' for the second."
                )
            notes.append(f"{doubt} It was read as the first; for the second, pass decimal=','.")
            break
    return "."


def _suggests_thousands(column: Column) -> bool:
    """Tell of 1.250 beside 750: what pads one number's decimals with 0 would pad the other's."""
    padded = any(re.search(r"\.\d\d0", c) and not isinstance(c, Stored) for c in column.cells)
    return padded and any("." not in form.cell for form in column.forms)


def _words(column: Column, notes: list[str]) -> Any:
    cells = column.cells
    levels = {cell for cell in set(cells) if cell.lower() not in GAPS}
    # A dash can be a level as well, as in + and -.
    if "+" in levels:
        levels.add("-")
    # R writes NA for a gap, but beside other pairs of capitals it is Namibia or North America.
    if "NA" in levels and not any(re.fullmatch("[A-Z]{2}", cell) for cell in levels - {"NA"}):
        levels.remove("NA")
        notes.append(
            f"{column.where('NA')}, read as a gap. To keep it, pass text=[{column.name!r}]."
        )
    alike = [form for form in column.forms if form.spelling or _QUALIFIED.fullmatch(form.cell)]
    # Numbers with one word among them, however often it comes, are likely to be a measurement.
    one_word = len(column.forms) - len(alike) == 1
    if alike and (one_word or sum(form.n_cells for form in alike) >= len(cells) / 10):
        notes.append(
            f"{column.where(alike[0].cell)}, but is read as text: it holds codes, several units "
            f"or mostly words. If that is right, text=[{column.name!r}] says so."
        )
    series = pd.Series([str(cell) if cell in levels else None for cell in cells])
    for true, false in _TRUTHS:
        if all(level.lower() in (true, false) for level in levels):
            truth = series.map({level: level.lower() == true for level in levels})
            return truth.astype("boolean" if truth.hasnans else bool)
    return dates.from_text(series, levels)
