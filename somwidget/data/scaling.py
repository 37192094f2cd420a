"""Choosing an encoding to suit the training data."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from somwidget import checks
from somwidget.arrays import Bools, Floats
from somwidget.data.columns import Columns
from somwidget.data.encoding import LARGEST, Encoding, finite_rows, logged
from somwidget.data.parts import over_parts
from somwidget.data.summary import Summary
from somwidget.data.table import Table
from somwidget.metrics import Metric


def fit_encoding(
    table: Table,
    columns: Columns,
    metric: Metric,
    *,
    scale: str | None,
    log_columns: object = None,
    column_weights: Any = None,
    row_weights: Floats | None = None,
) -> tuple[Encoding, Summary]:
    """Give the encoding, and a summary of the features in the data's units."""
    scale = checks.choice("scale", scale, ["auto", "standard", "minmax", None])
    if scale == "auto":
        scale = None if table.is_sparse or metric.angular else "standard"
    weights = _column_weights(table, columns, column_weights)[columns.owners]
    if metric.unit_length and not weights.all():
        raise ValueError(
            "With metric='dot' every column counts toward a row's length, so none can have the "
            "weight 0. Leave the column out with columns=[...], or use metric='cosine'."
        )
    summarize = partial(over_parts, table, partial(_summary, columns))
    plain = summary = summarize(None, row_weights, Summary.joined)
    for feature in np.flatnonzero(plain.mass == 0)[:1]:
        raise ValueError(
            f"Column {columns.items[columns.owners[feature]].name!r} has no values. "
            "Leave it out with columns=[...]."
        )
    log_scale = _log_scales(table, columns, log_columns, row_weights)
    if log_scale.any():
        summary = summarize(log_scale, row_weights, Summary.joined)

    offset = _offsets(summary, columns, scale, metric)
    factor = _factors(summary, columns, scale, metric) * np.where(weights > 0, weights, 1)
    # A callable metric sees the vectors themselves, so they must be in the scaled space.
    reach = (np.maximum(summary.high - offset, offset - summary.low) * factor).max()
    unit = 1.0 if metric.function else 2.0 ** math.frexp(reach)[1]
    single = scale is not None or (plain.fits_float32 and not metric.function)
    encoding = Encoding(
        columns,
        log_scale,
        offset,
        factor / (1.0 if metric.unit_length else unit),
        unit,
        muted=np.flatnonzero(weights == 0),
        standard_factor=_factors(plain, columns, "standard", Metric.of("euclidean")),
        unit_length=metric.unit_length,
        dtype="float32" if single else "float64",
    )
    return encoding, plain


def _summary(
    columns: Columns, log_scale: Floats | None, table: Table, weights: Floats | None
) -> Summary:
    values = columns.read(table, views=True)
    if log_scale is not None:
        return Summary.of(
            replace(values, read=lambda i: logged(values.read(i), log_scale)), weights
        )
    summary = Summary.of(values, weights)
    if (np.abs([summary.low, summary.high]) > LARGEST).any():
        # Read so, the rows name the cell.
        return Summary.of(finite_rows(columns, table), weights)
    return summary


def _is_level(columns: Columns) -> Bools:
    return np.array([column.levels is not None for column in columns.items])[columns.owners]


def _offsets(summary: Summary, columns: Columns, scale: str | None, metric: Metric) -> Floats:
    if metric.angular or (metric.function and scale is None):
        return np.zeros_like(summary.mean)
    if metric.function and scale == "minmax":
        return np.where(_is_level(columns), 0.0, summary.low)
    # The other metrics are blind to a shift, and centered numbers keep the most digits.
    return summary.mean


def _factors(summary: Summary, columns: Columns, scale: str | None, metric: Metric) -> Floats:
    if scale == "standard":
        # A category's variance is that of all its levels together.
        spread = np.sqrt(np.bincount(columns.owners, summary.variance))[columns.owners]
    elif scale == "minmax" and metric.angular:
        spread = np.maximum(summary.high, -summary.low)
    elif scale == "minmax":
        spread = summary.high - summary.low
    else:
        spread = np.ones_like(summary.mean)
    # Rows of different levels differ in two features. They are to lie 1 apart, or when
    # standardized √2 apart in the root mean square, as two rows do in a column of numbers.
    apart = math.sqrt(2) if scale == "standard" else 1.0
    width = np.where(_is_level(columns), apart / 2 ** (1 / metric.order), 1.0)
    factors: Floats = width / np.where(spread > 0, spread, 1)
    return factors


def _places(table: Table, columns: Columns, wanted: object, parameter: str) -> list[int]:
    """Give the named columns' places among the trained ones."""
    places = {column.position: place for place, column in enumerate(columns.items)}
    positions = table.find(wanted, parameter)
    for position in positions:
        if position not in places:
            raise ValueError(
                f"{parameter} names column {table.names[position]!r}, which the map does not "
                "train on. Add it to columns, or take it out."
            )
    return [places[position] for position in positions]


def _log_scales(table: Table, columns: Columns, wanted: object, weights: Floats | None) -> Floats:
    scales = np.zeros(len(columns.items))
    for place in [] if wanted is None else _places(table, columns, wanted, "log_columns"):
        column = columns.items[place]
        if column.levels is not None:
            raise ValueError(
                f"log_columns names {column.name!r}, but categories have no logarithm. Take it out."
            )
        sizes = np.abs(table.numbers(np.array([column.position]))[:, 0])
        sizes = sizes[(sizes > 0) & (weights is None or weights > 0)]
        # Low enough that nearly all of the column lies where asinh is a logarithm.
        scales[place] = np.quantile(sizes, 0.05) if len(sizes) else 1.0
    return scales[columns.owners]


def _column_weights(table: Table, columns: Columns, given: Any) -> Floats:
    weights = np.ones(len(columns.items))
    if given is None:
        return weights
    if isinstance(given, Mapping | pd.Series):
        by_name = dict(given)
        places, values = _places(table, columns, by_name, "column_weights"), list(by_name.values())
    else:
        places, values = list(range(len(weights))), np.ravel(given).tolist()
    if len(values) != len(places):
        raise ValueError(
            f"column_weights has {len(values)} values for {len(places)} trained columns. "
            "Give one for each, or a dict by name."
        )
    for place, value in zip(places, values, strict=True):
        weights[place] = checks.number(f"The weight of column {columns.items[place].name!r}", value)
    if not weights.any():
        raise ValueError("Every column has the weight 0, so no node could win. Raise at least one.")
    return weights
