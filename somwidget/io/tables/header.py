"""Which line, or pair of lines, names the columns."""

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from somwidget.io.tables.numbers import parse
from somwidget.io.tables.rows import Row, pack
from somwidget.io.tables.survey import MOST_TITLE_ROWS, Survey

_FAR_SPANS = 3


class Header(NamedTuple):
    """The names, some of which may be empty, and how many rows come before the data."""

    names: Row
    n_rows: int


def given(rows: list[Row], line: int | bool) -> Header | None:
    """Take the line that the user named."""
    if isinstance(line, bool):
        return Header(rows[0], 1) if line else None
    for place, row in enumerate(rows):
        if row.line == line:
            return Header(row, place + 1)
    raise ValueError(
        f"header={line!r} is not a line that holds anything. Lines count from 1; "
        "for a file with no header, pass header=False."
    )


def find(survey: Survey, notes: list[str]) -> Header | None:
    """Take the line above the data that has the most names, with any that completes it."""
    rows, place = survey.rows, _fullest(survey)
    if place is None:
        notes.append(
            f"It has no header, as {rows[0]} looks like data. "
            f"If those are names, pass header={rows[0].line}."
        )
        return None
    found = rows[place]
    for top in (place, place - 1) if _leaves_numbers_unnamed(found, survey) else ():
        if 0 <= top < len(rows) - 2 and (header := _stacked(survey, top)):
            notes.append(
                f"Joined the names in lines {rows[top].line} and {rows[top + 1].line}"
                f"{', and left out the lines above them' * (top > 0)}. To take one, pass header=."
            )
            return header
    if max(_n_names(found), len(found.filled)) <= survey.width / 2:
        raise ValueError(
            f"Its header is not clear: {found} names too few of {survey.width} columns. Give the "
            f"header's line with header=, or pass header=False and skip_lines=[{found.line}]. "
            "If the commas are decimal, pass separator=';'."
        )
    if place:
        notes.append(f"Took {found} as the header, and left out the lines above it.")
    elif _values(found, survey) and found.cells[0] and not _has_years(found, survey):
        notes.append(f"Took {found} as the header. If it is data, pass header=False.")
    return Header(found, place + 1)


def _fullest(survey: Survey) -> int | None:
    best, most = None, 0
    for place, row in enumerate(survey.rows[:MOST_TITLE_ROWS]):
        # Even steps name the columns only where no line above does.
        if most > survey.width / 2 and _is_scale(row, survey) and not _has_years(row, survey):
            break
        if _is_data(row, survey):
            # A title may hold a number too, as in "Rows, 120".
            if len(row.filled) > 2 or len(row.filled) >= survey.width:
                break
            continue
        if _n_names(row) > most:
            best, most = place, _n_names(row)
        if most >= survey.width and not survey.numeric:
            break
    return best


def _n_names(row: Row) -> int:
    # The corner above a column of row names is often empty.
    return len(set(row.filled)) + (not row.cells[0] and all(row.cells[1:]))


def _is_data(row: Row, survey: Survey) -> bool:
    cells = survey.measures(row)
    if not cells:
        # Titles leave these cells empty; marks for gaps are written only in data.
        return any(survey.at_numbers(row))
    if len(_values(row, survey)) < len(cells) / 2:
        return False
    if _is_far_axis(row, survey):
        return False
    years = _has_years(row, survey)
    alike = (r for r in survey.rows if r is not row and _has_years(r, survey) == years)
    return not _is_scale(row, survey) or any(_is_scale(other, survey) for other in alike)


def _values(row: Row, survey: Survey) -> list[float]:
    return [spelling.value(cell) for cell in survey.measures(row) if (spelling := parse(cell))]


def _has_years(row: Row, survey: Survey) -> bool:
    values = _values(row, survey)
    return bool(values) and all(value.is_integer() and 1800 <= value <= 2100 for value in values)


def _is_scale(row: Row, survey: Survey) -> bool:
    """Tell whether a row's numbers are like names: years in order, or even steps."""
    values = _values(row, survey)
    steps = {round(b - a, 6) for a, b in pairwise(values)}
    if _has_years(row, survey):
        return all(step > 0 for step in steps) or all(step < 0 for step in steps)
    # pandas numbers the columns that have no names.
    counted = row.cells[not row.cells[0] :]
    if row is survey.rows[0] and counted == list(map(str, range(max(2, len(counted))))):
        fractions = (not v.is_integer() for other in survey.later for v in _values(other, survey))
        if not row.cells[0] or any(fractions):
            return True
    return len(values) >= 4 and len(steps) == 1 and steps != {0}


def _is_far_axis(row: Row, survey: Survey) -> bool:
    """Tell whether a row's numbers rise, as wavelengths or doses do, far from those below."""
    values = _values(row, survey)
    if len(values) < 4 or not all(a < b < math.inf for a, b in pairwise(values)):
        return False
    below = (_values(other, survey) for other in survey.rows if other.line > row.line)
    whole = np.array([other for other in below if len(other) == len(values)])
    if len(whole) < 3:
        return False
    with np.errstate(all="ignore"):
        reach = (_FAR_SPANS + 0.5) * np.ptp(whole, axis=0)
        far = np.abs(values - (whole.min(axis=0) + whole.max(axis=0)) / 2) > reach
    return bool(far.mean() > 0.5)


def _leaves_numbers_unnamed(row: Row, survey: Survey) -> bool:
    # The corner needs no name.
    names = survey.at_numbers(row)[0 in survey.numeric :]
    return len(set(names) - {""}) < len(names)


def _stacked(survey: Survey, top: int) -> Header | None:
    """Join a line of groups, each of which spans some columns, with the line under it."""
    upper, lower, following = survey.rows[top : top + 3]
    length = max(upper.length, lower.length, 1 + survey.numeric[-1])
    spans = upper.padded(length)
    groups = list(accumulate(spans[1:], lambda last, cell: cell or last, initial=spans[0]))
    names = [
        " ".join(dict.fromkeys(filter(None, (group, below)))) if below else above
        for group, above, below in zip(groups, spans, lower.padded(length), strict=True)
    ]
    if _leaves_numbers_unnamed(Row(upper.line, pack(names)), survey):
        return None
    if len({groups[column] for column in survey.numeric} - {""}) < 1 + (len(upper.filled) < 2):
        return None
    if values := _values(lower, survey):
        repeated = len(set(values)) <= len(values) / 2 and all(map(float.is_integer, values))
        own_labels = set(survey.labels(lower)) - set(upper.cells)
        if own_labels or not (repeated or _has_years(lower, survey)):
            return None
    elif not survey.measures(lower):
        return None
    # pandas gives the index's name a line of its own.
    if not names[0] and following.filled == following.cells[:1]:
        return Header(Row(upper.line, pack([following.cells[0], *names[1:]])), top + 3)
    return Header(Row(upper.line, pack(names)), top + 2)
