"""Which rows are titles, the header, units, data and footnotes."""

import re
from itertools import pairwise, takewhile

from somwidget.io.tables import header, totals
from somwidget.io.tables.numbers import parse
from somwidget.io.tables.rows import Row, pack
from somwidget.io.tables.survey import Survey

_BRACKETED = re.compile(r"\(.*\)|\[.*\]")
_UNIT_LABEL = re.compile(r"units?|einheit(en)?|unités?|text", re.IGNORECASE)
_REMARK = re.compile(r"[*†#]|\(?\w\) |.*:( |$)")
# pandas' name for it, which marks whole numbers under it as an identifier.
_ROW_NAMES = "Unnamed: 0"


def split(
    rows: list[Row], line: int | bool | None, separator: str | None, notes: list[str]
) -> tuple[list[str], list[Row]]:
    """Give the columns' names, some of which may be empty, and the data rows, of as many cells.

    ``line`` is the user's word on the header.
    """
    if not rows:
        raise ValueError("It is empty.")
    survey = Survey(rows)
    if line is None and (comments := list(takewhile(survey.is_comment, rows))):
        notes.append(f"Left out the comments down to {comments[-1]}.")
        survey = Survey(rows := rows[len(comments) :])
    found = header.find(survey, notes) if line is None else header.given(rows, line)
    if found is None:
        names, body = [""] * rows[0].length, rows
    else:
        body = _without_units(found.names, rows[found.n_rows :], survey, notes)
        body = _without_repeats(found.names, body, survey, notes)
        names = found.names.cells
    if len(names) > 1 and survey.numeric:
        body = _without_footnotes(body, survey, notes)
    if not body:
        raise ValueError("It has a header but no rows. If it has no header, pass header=False.")
    # Among commas, the extra cell could as well be the decimals of another.
    if found and separator != "," and _lacks_corner(names, body):
        names = ["", *names]
        notes.append("The header is one name short, so the first column was taken as row names.")
    body = _evened(names, body)
    if not names[0] and any(names) and any(row.cells[0] for row in body):
        names = [_ROW_NAMES, *names[1:]]
    return names, body


def _lacks_corner(names: list[str], body: list[Row]) -> bool:
    """Tell whether the rows begin with names that the header passes over, as in R's tables."""
    return (
        all(row.length == len(names) + 1 for row in body)
        and all(row.cells[-1] for row in body)
        and len({row.cells[0] for row in body}) == len(body)
    )


def _evened(names: list[str], body: list[Row]) -> list[Row]:
    """Give each row a cell for each name, refusing one that would lose or lack a value."""
    # A separator at the end of each row leaves the header, or the rows, one empty cell longer.
    unnamed = len(names) - (not body[0].cells[-1])
    least = max((place + 1 for place, name in enumerate(names) if name), default=unnamed)

    def evened(row: Row) -> Row:
        if row.length < least or any(row.cells[len(names) :]):
            raise ValueError(
                f"The table has {len(names)} columns, but {row} has {row.length}. Correct "
                f"it, pass skip_lines=[{row.line}], or name the separator with separator=."
            )
        return Row(row.line, pack(row.padded(len(names))))

    return [row if row.length == len(names) else evened(row) for row in body]


def _without_units(names: Row, body: list[Row], survey: Survey, notes: list[str]) -> list[Row]:
    """Leave out a first row that has only words where the other rows have numbers."""
    if len(body) < 2:
        return body
    row, cells = body[0], survey.measures(body[0])
    words = [cell for cell in cells if not parse(cell) and (not cell[0].isdigit() or "/" in cell)]
    # Columns that have no unit get a dash, and a row may have nothing else.
    if not (cells or set(row.filled) == {"-"}) or (len(words) < len(cells) and len(words) < 2):
        return body
    unnamed = all(_UNIT_LABEL.fullmatch(c) or _BRACKETED.fullmatch(c) for c in survey.labels(row))
    if words != cells or not (unnamed or all(map(_BRACKETED.fullmatch, cells))):
        raise ValueError(
            f"Under the header in line {names.line}, {row} has words where the other rows have "
            f"numbers. If they are units, pass skip_lines=[{row.line}]; if they are the columns' "
            f"names, pass header={row.line}."
        )
    notes.append(f"Left out {row} as units. If those are the names, pass header={row.line}.")
    return body[1:]


def _without_repeats(names: Row, body: list[Row], survey: Survey, notes: list[str]) -> list[Row]:
    """Leave out the header where it comes again, as on each page or in files that were joined."""
    if all(map(parse, survey.measures(names))):
        return body
    kept = [row for row in body if row.packed != names.packed]
    if len(kept) < len(body):
        first = next(row for row in body if row.packed == names.packed)
        notes.append(f"Left out the header where it comes again, from line {first.line} on.")
    return kept


def _without_footnotes(body: list[Row], survey: Survey, notes: list[str]) -> list[Row]:
    """Leave out last rows that have just some words, or a label and its value."""
    first = len(body)
    while first > 1 and _is_slight(body[first - 1], survey):
        first -= 1
    for place in range(first, len(body)):
        row, above = body[place], body[place - 1]
        # A name with nothing but gaps after it is a row, unless something sets it off.
        if all(len(each.filled) == 1 for each in body[place:]):
            off = _is_apart(above, row) or row.length == 1 or totals.is_labeled(above)
            off = off or bool(_REMARK.match(row.cells[0]))
        elif _REMARK.match(row.cells[0]) and row.length < survey.length:
            off = True
        else:
            off = _is_apart(above, row) and not any(_is_apart(*p) for p in pairwise(body[:place]))
        if off:
            notes.append(f"Left out the footnotes from {row} on.")
            return body[:place]
    return body


def _is_slight(row: Row, survey: Survey) -> bool:
    few = len(row.filled) <= max(1, min(2, survey.width - 1)) or _REMARK.match(row.cells[0])
    return bool(few and row.cells[0] and not parse(row.cells[0]))


def _is_apart(above: Row, row: Row) -> bool:
    """Tell whether an empty line lies between two rows."""
    return row.line > above.line + 1 + above.packed.count("\n")
