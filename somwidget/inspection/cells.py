"""Writing values into a copy of the user's data, which keeps its kind and its columns' types."""

from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from scipy import sparse

from somwidget.arrays import Array, Ints
from somwidget.data.labels import Labels
from somwidget.data.table import FrameTable, Table


@dataclass(frozen=True, eq=False)
class Fill:
    """Values for some rows of the column at ``position``: floats, or levels as objects."""

    position: int
    rows: Ints
    values: Array


def filled(data: Any, table: Table, fills: list[Fill]) -> Any:
    """Give a copy of ``data``, of which ``table`` is the view, with the fills written in."""
    if isinstance(data, pd.DataFrame):
        copy = data.copy()
        for fill in fills:
            copy.isetitem(fill.position, _pandas_column(data.iloc[:, fill.position], fill))
        return copy
    if isinstance(table, FrameTable):
        frame = nw.from_native(data, eager_only=True)
        columns = [_other_column(frame.get_column(table.names[f.position]), f) for f in fills]
        return (frame.with_columns(*columns) if columns else frame.clone()).to_native()
    if table.is_sparse:
        matrix = data.tocsr(copy=True)
    else:
        dtype = np.float32 if getattr(data, "dtype", None) == np.float32 else np.float64
        matrix = table.numbers(np.arange(len(table.names))).astype(dtype, copy=False)
    for fill in fills:
        matrix[fill.rows, np.full(len(fill.rows), fill.position)] = _numbers(fill.values)
    return matrix.asformat(data.format) if sparse.issparse(data) else matrix


def _pandas_column(column: pd.Series, fill: Fill) -> pd.Series:
    dtype, cells = column.dtype, column.to_numpy(object, copy=True)
    if isinstance(dtype, pd.CategoricalDtype):
        cells[fill.rows] = _like(dtype.categories.to_numpy(), fill.values)
        unseen = pd.Index(list(dict.fromkeys(cells[fill.rows]))).difference(dtype.categories)
        dtype = column.cat.add_categories(unseen).dtype if len(unseen) else dtype
    elif dtype.kind in "biuf" and not np.isnan(_numbers(fill.values)).any():
        cells[fill.rows] = _typed(fill.values, dtype.kind)
    else:
        cells[fill.rows] = _like(column.dropna().to_numpy(), fill.values)
        # A column of nothing but NaN passes for floats, though it is to hold levels.
        dtype = object if dtype.kind == "f" else dtype
    return pd.Series(cells, column.index, object).astype(dtype)


def _other_column(column: nw.Series[Any], fill: Fill) -> nw.Series[Any]:
    dtype: Any = column.dtype
    numeric = fill.values.dtype.kind == "f" or not np.isnan(_numbers(fill.values)).any()
    if numeric and (dtype.is_integer() or dtype == nw.Boolean):
        values = _typed(fill.values, "i" if dtype.is_integer() else "b")
    elif numeric and (dtype.is_numeric() or dtype == nw.Unknown):
        values, dtype = _typed(fill.values, "f"), dtype if dtype.is_float() else nw.Float64
    else:
        values = [str(value) for value in fill.values]
        fits = dtype == nw.Enum and set(values) <= set(dtype.categories)
        dtype = dtype if fits or dtype == nw.Categorical else nw.String
    plain = nw.String if dtype in (nw.Categorical, nw.Enum) else dtype
    cells = np.array(column.cast(plain).to_list(), object)
    cells[fill.rows] = values
    series = nw.new_series(column.name, cells.tolist(), plain, backend=column.implementation)
    return series.cast(dtype)


def _numbers(values: Array) -> Array:
    return values if values.dtype.kind == "f" else Labels.of(values).numbers


def _typed(values: Array, kind: str) -> list[Any]:
    """Round to what a column of truth values or of whole numbers can hold."""
    numbers = _numbers(values).tolist()
    if kind == "b":
        return [number >= 0.5 for number in numbers]
    return numbers if kind == "f" else [round(number) for number in numbers]


def _like(known: Array, values: Array) -> list[Any]:
    """Give values in the form of a column's own, such as 2007 for the level "2007"."""
    kinds = {"boolean": "b", "integer": "i", "floating": "f", "mixed-integer-float": "f"}
    kind = kinds.get(pd.api.types.infer_dtype(known))
    if kind and not np.isnan(_numbers(values)).any():
        return _typed(values, kind)
    if values.dtype.kind == "f":
        return list(values.tolist())
    distinct = pd.unique(known)
    labels = Labels.of(distinct)
    own = {labels.levels[c]: v for c, v in zip(labels.codes, distinct, strict=True) if c >= 0}
    return [own.get(level, level) for level in values]
