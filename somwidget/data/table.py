"""One view of arrays, lists, sparse matrices and data frames."""

import difflib
import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from somwidget.arrays import Array, Floats, Ints, as_floats
from somwidget.data.labels import Kind, Labels

type Index = slice | Ints


class Table(ABC):
    """Rows and named columns. It reads the user's data and never writes to it."""

    names: tuple[str, ...]
    n_rows: int
    #: Whether the names are the user's own, and not made up from positions.
    has_names = False
    is_sparse = False
    #: Where the rows stand in the user's data, if they are only a part or a sample of it.
    positions: range | Ints | None = None

    @abstractmethod
    def kind(self, column: int) -> Kind:
        """Tell what a column holds."""

    @abstractmethod
    def numbers(self, columns: Ints, rows: Index = slice(None)) -> Floats:
        """Give cells as a new C-contiguous float64 array, with NaN for gaps."""

    def view(self, columns: Ints, rows: Index) -> Floats:
        """Do as `numbers` does, but the array may be float32, and may be the user's own."""
        return self.numbers(columns, rows)

    @abstractmethod
    def labels(self, column: int) -> Labels:
        """Give a column as levels."""

    def levels(self, column: int) -> tuple[str, ...]:
        """Give a column's levels alone."""
        return self.labels(column).levels

    def row_name(self, row: int) -> str:
        """Name a row for a message."""
        return f"row {row if self.positions is None else self.positions[row]}"

    def misfit(self, column: int) -> str:
        """Describe the first cell that keeps a column from being numbers."""
        labels = self.labels(column)
        row = int(labels.misfits[0])
        return f"{labels.levels[labels.codes[row]]!r} in {self.row_name(row)}"

    def find(self, wanted: object, parameter: str) -> list[int]:
        """Give the positions of one column or several, each given by name or by position."""
        several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        names = wanted if several and isinstance(wanted, Iterable) else [wanted]
        positions = [self._position(name, parameter) for name in names]
        if repeated := _repeated(self.names[position] for position in positions):
            raise ValueError(f"{parameter} names column {repeated[0]!r} twice. Name it once.")
        return positions

    def _refuse_empty(self) -> None:
        if not (self.n_rows and self.names):
            raise ValueError(
                f"The data has {self.n_rows} rows and {len(self.names)} columns. "
                "A map needs at least one of each."
            )

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def _position(self, name: object, parameter: str) -> int:
        if str(name) in self._by_name:
            return self._by_name[str(name)]
        position = int(name) if isinstance(name, Integral) and not isinstance(name, bool) else -1
        if 0 <= position < len(self.names):
            return position
        near = difflib.get_close_matches(str(name), self.names, n=1)
        listed = ", ".join(map(repr, self.names[:12])) + (", …" if len(self.names) > 12 else "")
        hint = f"Did you mean {near[0]!r}?" if near else f"Its columns are {listed}."
        raise ValueError(f"{parameter} names column {name!r}, which the data lacks. {hint}")


class ArrayTable(Table):
    """A 2-D array, nested lists or a sparse matrix, with columns named x0, x1, …"""

    def __init__(self, data: Any, *, copy_sparse: bool = False) -> None:
        if np.ma.isMaskedArray(data):
            data = np.ma.filled(data.astype(np.float64), np.nan)
        if isinstance(data, list | tuple):
            _refuse_ragged(data)
        self.is_sparse = sparse.issparse(data)
        self._array = check_array(
            data,
            dtype=None,
            accept_sparse="csr",
            ensure_all_finite=False,
            copy=copy_sparse and self.is_sparse,
        )
        self.n_rows = self._array.shape[0]
        self.names = tuple(f"x{column}" for column in range(self._array.shape[1]))
        if self._array.dtype.kind in "mM":
            raise ValueError("The array holds dates or durations. Turn them into numbers first.")
        if self._array.dtype.kind not in "biuf":
            self._array = self._parsed()

    def kind(self, column: int) -> Kind:
        """Every column of an array holds numbers."""
        return Kind.NUMBER

    def numbers(self, columns: Ints, rows: Index = slice(None)) -> Floats:
        """Give cells as a new C-contiguous float64 array, with NaN for gaps."""
        return np.array(self.view(columns, rows), np.float64)

    def view(self, columns: Ints, rows: Index) -> Floats:
        """Do as `numbers` does, but the array may be float32, and may be the user's own."""
        block = self._array[rows]
        if not np.array_equal(columns, np.arange(len(self.names))):
            block = block[:, columns]
        return as_floats(block.toarray() if self.is_sparse else block)

    def labels(self, column: int) -> Labels:
        """Give a column as levels."""
        return Labels.of(self.numbers(np.array([column]))[:, 0])

    def _parsed(self) -> Floats:
        try:
            return np.where(pd.isna(self._array), np.nan, self._array.astype(object)).astype(float)
        except ValueError as error:
            for column, name in enumerate(self.names):
                labels = Labels.of(self._array[:, column])
                for row in labels.misfits[:1]:
                    raise ValueError(
                        f"Column {name!r} has the text {labels.levels[labels.codes[row]]!r} in "
                        f"row {row}. An array must hold numbers; pass a data frame for categories."
                    ) from error
            raise


class FrameTable(Table):
    """A pandas, Polars or Arrow frame."""

    has_names = True

    def __init__(self, data: Any) -> None:
        if isinstance(data, pd.DataFrame):
            if repeated := _repeated(map(str, data.columns)):
                raise ValueError(f"Several columns are named {repeated[0]!r}. Rename them.")
            data = data.set_axis(list(map(str, data.columns)), axis="columns")
        frame = nw.from_native(data)
        if isinstance(frame, nw.LazyFrame):
            raise TypeError("The frame is lazy. Load it first, as with .collect().")
        self._frame: nw.DataFrame[Any] = frame
        self.n_rows, self.names = len(frame), tuple(frame.columns)
        self._refuse_empty()
        self._kinds: dict[int, Kind] = {}
        self._labels: dict[int, Labels] = {}
        self._numbers: dict[int, Floats] = {}

    def kind(self, column: int) -> Kind:
        """Tell what a column holds: by its type, or for text by its values."""
        if column not in self._kinds:
            self._kinds[column] = self._find_kind(column)
        return self._kinds[column]

    def numbers(self, columns: Ints, rows: Index = slice(None)) -> Floats:
        """Give cells as a new C-contiguous float64 array, with NaN for gaps."""
        cells = np.array([self._column(column)[rows] for column in columns.tolist()], np.float64)
        return np.ascontiguousarray(cells.T)

    def labels(self, column: int) -> Labels:
        """Give a column as levels."""
        if column not in self._labels:
            native = self._series(column).to_native()
            # pandas has the codes already, and would otherwise spell out every cell.
            coded = isinstance(getattr(native, "dtype", None), pd.CategoricalDtype)
            self._labels[column] = Labels.of(native.array if coded else self._values(column))
        return self._labels[column]

    def row_name(self, row: int) -> str:
        """Name a row by its position, and by its index label if that differs."""
        name, index = super().row_name(row), nw.maybe_get_index(self._frame)
        if index is None:
            return name
        label = index[[row]].tolist()[0]
        return name if name == f"row {label}" else f"{name} (index {label!r})"

    def _series(self, column: int) -> nw.Series[Any]:
        return self._frame.get_column(self.names[column])

    def _values(self, column: int) -> Array:
        series = self._series(column)
        values = series.to_numpy()
        # Arrow hands over a level in the place of a dictionary's null.
        if series.dtype == nw.Categorical and series.null_count():
            values = values.astype(object)
            values[series.is_null().to_numpy()] = None
        return values

    def _column(self, column: int) -> Floats:
        if column not in self._numbers:
            series = self._series(column)
            if series.dtype.is_numeric() or series.dtype == nw.Boolean:
                values = series.to_numpy()
                if values.dtype.kind not in "biuf":
                    values = series.cast(nw.Float64).to_numpy()
            elif self.kind(column) in (Kind.DATE, Kind.OTHER):
                raise ValueError(
                    f"Column {self.names[column]!r} holds {self.kind(column)}. "
                    "Turn it into numbers."
                )
            elif len(self.labels(column).misfits):
                raise ValueError(
                    f"Column {self.names[column]!r} has {self.misfit(column)}, which is not a "
                    "number. Correct it, or use NaN to mark it as missing."
                )
            else:
                values = self.labels(column).numbers
            self._numbers[column] = values
        return self._numbers[column]

    def _find_kind(self, column: int) -> Kind:
        dtype = self._series(column).dtype
        if dtype.is_numeric() or dtype == nw.Boolean:
            return Kind.NUMBER
        if dtype in (nw.Categorical, nw.Enum):
            return Kind.CATEGORY
        if dtype.is_temporal():
            return Kind.DATE
        if dtype.is_nested() or self._series(column).to_numpy().dtype.kind == "c":
            return Kind.OTHER
        try:
            return self.labels(column).guess_kind()
        except TypeError:  # Cells that cannot be hashed, such as lists.
            return Kind.OTHER


def as_table(data: Any, *, copy_sparse: bool = False) -> Table:
    """Wrap the user's data. ``copy_sparse`` is for a caller that will go on reading from it."""
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        raise TypeError(
            f"The data must be an array or a data frame; got the path {os.fspath(data)!r}. "
            "Read the file first, as with pandas.read_csv."
        )
    # These two modules build on this one, and one of them needs Dask.
    if _is_dask(data):
        from somwidget.data.dask_table import DaskTable

        return DaskTable(data)
    if _is_mapped(data):
        from somwidget.data.parts import MappedTable

        return MappedTable(data)
    # Narwhals raises on repeated names, for which FrameTable has a better message.
    frames = nw.DataFrame, nw.LazyFrame
    if isinstance(data, pd.DataFrame) or (
        not isinstance(data, np.ndarray)
        and isinstance(nw.from_native(data, pass_through=True), frames)
    ):
        return FrameTable(data)
    return ArrayTable(data, copy_sparse=copy_sparse)


def has_parts(data: Any) -> bool:
    """Tell whether the user's data is of a kind that is read part by part."""
    return _is_dask(data) or _is_mapped(data)


def for_memory(data: Any, user: str, remedy: str) -> Any:
    """Pass data on to something that holds all of its rows, which Dask's are too many for."""
    if _is_dask(data):
        raise TypeError(f"{user} holds all its rows in memory, so it takes no Dask data. {remedy}")
    return np.asarray(data) if _is_mapped(data) else data


def _is_dask(data: Any) -> bool:
    return hasattr(type(data), "to_delayed")


def _is_mapped(data: Any) -> bool:
    # joblib maps large arrays to hand them to its workers, and n_jobs must not change a result.
    file = data.filename if isinstance(data, np.memmap) else None
    return file is not None and "joblib_memmapping_folder" not in str(file)


def _repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _refuse_ragged(rows: Any) -> None:
    lengths = [len(row) if isinstance(row, list | tuple) else np.size(row) for row in rows]
    for row, length in enumerate(lengths):
        if length != lengths[0]:
            raise ValueError(
                f"Row {row} has {length} values, but row 0 has {lengths[0]}. "
                "Give every row the same length, with NaN for a missing value."
            )
