"""From a text file or a workbook to rows of text."""

import csv
import datetime
import re
from pathlib import Path

import clevercsv
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from somwidget import checks
from somwidget.io import files
from somwidget.io.tables.rows import BETWEEN, Row, Stored, pack, tidied

_SEPARATORS = ",;\t|"
_SNIFFED_CHARACTERS = 1 << 16


def text_rows(
    path: Path, separator: str | None, encoding: str | None, notes: list[str]
) -> tuple[list[Row], str]:
    """Give the rows of a CSV or TSV file, and its separator."""
    text, used = files.read_text(path, encoding)
    if encoding is None and not text.isascii() and not used.lower().startswith("utf"):
        notes.append(f"Read as {used}. If letters look wrong, pass encoding=.")
    text, quote, escape = tidied(text), '"', None
    if separator is None:
        sample = text[: text.find("\n", _SNIFFED_CHARACTERS) + 1 or None]
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
        if dialect is None:
            raise ValueError("Its separator is not clear. Name it, as in separator=';'.")
        # A file of one column has no separator, and NUL is sure to split nothing.
        separator = dialect.delimiter or "\0"
        quote, escape = dialect.quotechar or quote, dialect.escapechar or None
    elif not isinstance(separator, str) or len(separator) != 1 or separator in '"\n\r':
        raise ValueError(f"separator must be one character, such as ';'; got {separator!r}.")
    reader = csv.reader(
        (line[0] for line in re.finditer(".*\n?", text)),
        delimiter=separator,
        quotechar=quote,
        escapechar=escape,
        skipinitialspace=True,
        strict=True,
    )
    rows, line = [], 1
    try:
        for cells in reader:
            if (packed := BETWEEN.join(map(str.strip, cells))).strip(BETWEEN):
                rows.append(Row(line, packed))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Line {line} cannot be split into cells ({error}). "
            "Check its quotation marks, or name the separator with separator=."
        ) from None
    return rows, separator


def sheet_rows(path: Path, sheet: str | None, notes: list[str]) -> list[Row]:
    """Give the rows of a workbook's named sheet, or else of its largest visible one."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if sheet is None:
                visible = SheetVisibleEnum.Visible
                names = [each.name for each in book.sheets_metadata if each.visible == visible]
            else:
                names = [checks.choice("sheet", sheet, book.sheet_names)]
            # calamine knows no merged cells in OpenDocument files.
            merged = path.suffix.lower() != ".ods"
            sheets = [book.get_sheet_by_name(name, load_merged_cells=merged) for name in names]
    except CalamineError as error:
        raise ValueError(
            f"It cannot be read as a workbook ({error}). Save it again, without a password."
        ) from None
    if not (sheets := [found for found in sheets if found.height]):
        return []
    chosen = max(sheets, key=lambda found: found.height * found.width)
    if len(sheets) > 1:
        others = ", ".join(repr(found.name) for found in sheets if found is not chosen)
        notes.append(f"Read the largest sheet, {chosen.name!r}. For {others}, pass sheet=.")
    top, left = chosen.start or (0, 0)
    grid = chosen.to_python()
    # A cell that is merged down a column holds for each of its rows that has anything else.
    for (first, column), (last, _) in chosen.merged_cell_ranges or ():
        if 0 <= first - top < len(grid) and 0 <= column - left < chosen.width:
            for values in grid[first - top + 1 : last - top + 1]:
                if any(value != "" for value in values):
                    values[column - left] = grid[first - top][column - left]
    rows = (Row(line, pack(map(_text, values))) for line, values in enumerate(grid, top + 1))
    return [row for row in rows if row.packed.strip(BETWEEN)]


def _text(value: object) -> str:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Stored(repr(value).removesuffix(".0"))
    return value.isoformat() if isinstance(value, datetime.date) else tidied(str(value)).strip()
