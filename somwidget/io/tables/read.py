"""Reading a table from a file."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from somwidget import checks
from somwidget.io import files, sompak
from somwidget.io.tables import cells, layout, totals
from somwidget.io.tables.frames import Reading, unique
from somwidget.io.tables.numbers import parse
from somwidget.io.tables.rows import Row

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")


class TableWarning(UserWarning):
    """`read_table` left something out of a file, or chose between two readings of it."""


def read_table(
    path: files.FilePath,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | bool | None = None,
    skip_lines: Iterable[int] = (),
    missing: Iterable[object] = (),
    text: Iterable[str] = (),
    keep_totals: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Parquet or SOM_PAK ``.dat`` file, as people really save them.

    The path is usually enough. Where a file is ambiguous, the error names the argument that
    settles it. Whatever was left out or assumed is told in a `TableWarning`, and listed in the
    frame's ``attrs["notes"]``.

    Parameters
    ----------
    path : str or path
        The ending tells the kind of file. Any unknown ending means separated text.
    separator : str, optional
        One character; ``" "`` stands for any run of spaces. With it, a ``.dat`` is plain text.
    decimal : {".", ","}, optional
    encoding : str, optional
    sheet : str, optional
        A workbook's sheet, by name. By default the largest.
    header : int or bool, optional
        The line that holds the columns' names, counted from 1, or False if there is none.
    skip_lines : list of int, optional
        Lines to leave out, counted from 1.
    missing : list, optional
        More marks for a gap, such as ``[-999]``.
    text : list of str, optional
        Columns to keep as text, just as they are written.
    keep_totals : bool, default False
        Keep the rows that sum up others.
    """
    checks.choice("decimal", decimal, [None, ".", ","])
    checks.flag("keep_totals", keep_totals)
    skipped = {checks.integer("Each of skip_lines", line, 1) for line in _listed(skip_lines)}
    gaps, kept = set(map(str, _listed(missing))), list(map(str, _listed(text)))
    suffix, notes = Path(path).suffix.lower(), list[str]()
    given = {
        "separator": separator,
        "decimal": decimal,
        "encoding": encoding,
        "sheet": sheet,
        "header": header,
        "skip_lines": skipped or None,
        "missing": gaps or None,
        "text": kept or None,
    }
    if suffix == ".dat" and separator is None:
        _refuse("a SOM_PAK file", given, given.keys() - {"encoding"})
        frame = _joined(sompak.read_dat(path, encoding=encoding), notes)
    else:
        with files.naming(path):
            found, reading = files.readable(path), Reading(decimal, gaps, kept)
            if suffix in _PARQUET:
                _refuse("Parquet", given, given.keys() - {"decimal", "missing", "text"})
                frame = reading.of_frame(_parquet(found), notes)
            else:
                if suffix in _WORKBOOKS:
                    _refuse("a workbook", given, {"separator", "encoding"})
                    rows = cells.sheet_rows(found, sheet, notes)
                else:
                    _refuse("a text file", given, {"sheet"})
                    rows, separator = cells.text_rows(found, separator, encoding, notes)
                rows = [row for row in rows if row.line not in skipped]
                names, rows = layout.split(rows, header, separator, notes)
                if separator != given["separator"]:
                    _refuse_unsplit(names, rows, kept)
                frame = _from_rows(reading, names, rows, separator, notes, keep_totals=keep_totals)
    frame.attrs["notes"] = notes
    if notes:
        warnings.warn(f"{Path(path).name}: {' '.join(notes)}", TableWarning, stacklevel=2)
    return frame


def _from_rows(
    reading: Reading,
    names: list[str],
    rows: list[Row],
    separator: str | None,
    notes: list[str],
    *,
    keep_totals: bool,
) -> pd.DataFrame:
    if keep_totals:
        return reading.of_rows(names, rows, separator, notes)
    rows, of_cells = totals.without_labeled(rows, notes), list[str]()
    frame = reading.of_rows(names, rows, separator, of_cells)
    fewer = totals.without_summed(rows, frame, notes)
    if len(fewer) < len(rows):
        # A total's gaps and label have had a say in the columns' types.
        return reading.of_rows(names, fewer, separator, notes)
    notes += of_cells
    return frame


def _parquet(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_parquet(path)
    except ImportError:
        raise ImportError("Reading Parquet needs pyarrow: pip install pyarrow") from None
    except (ValueError, OSError, NotImplementedError) as error:
        raise ValueError(f"It cannot be read as Parquet ({error}). Save it again.") from None
    frame.attrs = {}
    return frame


def _listed(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) else [given]


def _refuse(kind: str, given: dict[str, Any], unused: set[str]) -> None:
    for name in sorted(unused):
        if given[name] is not None:
            raise ValueError(f"{name}= has no meaning for {kind}. Leave it out.")


def _refuse_unsplit(names: list[str], rows: list[Row], text: list[str]) -> None:
    """Refuse cells that are really several, as the separator was not the user's choice."""
    row = rows[len(rows) // 2]
    several = not parse(row.packed) and sum(bool(parse(word)) for word in row.packed.split()) > 1
    if len(names) == 1 and several and not text:
        raise ValueError(
            f"It has one column, but {row} holds several numbers. "
            "If spaces separate the columns, pass separator=' '."
        )
    for other in ";\t":
        if (count := "".join(names).count(other)) and all(
            each.packed.count(other) == count for each in rows
        ):
            raise ValueError(
                f"Its separator is not clear, as the header and each row also hold {other!r}. "
                f"Name it, as in separator={other!r}."
            )


def _joined(contents: sompak.Dat, notes: list[str]) -> pd.DataFrame:
    """Put labels and weights beside the vectors, and say which columns the vectors are."""
    extras = contents.labels.astype("category")
    if contents.weights is not None:
        extras["weight"] = contents.weights
    frame = pd.concat([contents.data, extras], axis="columns")
    frame.columns = unique(list(frame.columns), notes)
    frame.attrs["features"] = list(contents.data.columns)
    if extras.shape[1]:
        listed = ", ".join(map(repr, frame.columns[contents.data.shape[1] :]))
        notes.append(
            f"The file does not count {listed} among its measurements. "
            "Train with columns=frame.attrs['features']."
        )
    return frame
