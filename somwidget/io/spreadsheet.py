"""Frames as CSV that a spreadsheet opens safely."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from somwidget.io.files import FilePath, replacing

# Some spreadsheets trim the spaces before a formula, and some take the wide forms of the signs.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")


def write_csv(frame: Any, path: FilePath) -> None:
    """Write a frame as CSV in which no cell can run as a spreadsheet's formula.

    Text that starts with ``=``, ``+``, ``-``, ``@``, a tab or a line break gets an apostrophe
    before it, in cells, headers and index labels alike. Numbers are written in full, and gaps as
    nothing. The file is UTF-8 with a byte order mark, by which Excel knows the encoding.

    Parameters
    ----------
    frame : pandas, Polars or Arrow frame
        A pandas index comes first, unless it has no name and only counts the rows from 0.
    path : str or path
        Any file there is replaced, once the new one is whole.
    """
    content = csv_bytes(frame)
    with replacing(path) as file:
        file.write(content)


def csv_bytes(frame: Any) -> bytes:
    r"""Give what `write_csv` writes.

    >>> csv_bytes(pd.DataFrame({"note": ["=1+1"], "change": [-2.5]})).decode("utf-8-sig").split()
    ['"note","change"', '"\'=1+1",-2.5']
    """
    columns = _pandas_columns(frame) if isinstance(frame, pd.DataFrame) else _other_columns(frame)
    fields = [[_quoted(name), *map(_field, values)] for name, values in columns]
    # An empty line would be no row at all.
    lines = ((",".join(row) or '""') + "\r\n" for row in zip(*fields, strict=True))
    return "".join(lines).encode("utf-8-sig", "backslashreplace")


def _pandas_columns(frame: pd.DataFrame) -> list[tuple[str, Iterable[Any]]]:
    index, columns = frame.index, []
    if index.names != [None] or not index.equals(pd.RangeIndex(len(frame))):
        taken = set(map(str, frame.columns))
        for level, name in enumerate(index.names):
            if name is None:
                name = "index" if index.nlevels == 1 else f"level_{level}"
                while name in taken:
                    name += "_"
            columns.append((name, index.get_level_values(level)))
    columns += frame.items()
    return [(_header(name), _cells(values)) for name, values in columns]


def _header(name: object) -> str:
    return " ".join(map(str, name)).rstrip() if isinstance(name, tuple) else str(name)


def _cells(values: Any) -> Any:
    # As Python floats, narrow ones would gain digits that they never had.
    narrow = values.dtype.kind == "f" and values.dtype.itemsize < 8
    return values.to_numpy(np.float32, na_value=np.nan) if narrow else values.tolist()


def _other_columns(given: Any) -> list[tuple[str, Iterable[Any]]]:
    frame = nw.from_native(given, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise TypeError(
            f"The first argument must be a pandas, Polars or Arrow frame; got "
            f"{type(given).__name__}. sw.annotate makes one, and .collect() loads a lazy one."
        )
    return [
        (column.name, column.to_numpy() if column.dtype == nw.Float32 else column.to_list())
        for column in frame.iter_columns()
    ]


def _field(value: object) -> str:
    if isinstance(value, float | np.floating | Decimal):
        if math.isfinite(value):
            return str(value)
        return "" if math.isnan(value) else _quoted(str(value))
    if isinstance(value, int | np.integer | np.bool_):
        return str(value)
    return "" if value is None or value is pd.NA or value is pd.NaT else _quoted(str(value))


def _quoted(text: str) -> str:
    # All text is quoted: a spreadsheet may also split at a semicolon or a tab inside it.
    return '"' + "'" * bool(_FORMULA.match(text)) + text.replace('"', '""') + '"'
