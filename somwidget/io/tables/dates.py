"""Columns of dates, written as text or as numbers."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from somwidget.arrays import Floats

_ISO = re.compile(r"\d{4}([-/.])\d\d\1\d\d([T ][\d:.]+)?")
_OTHER = re.compile(r"\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{4}|[A-Za-z]{3,9} \d\d?,? \d{4}")
_FORMS = ("%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y")
# "Sales to date" is an amount.
_NAME = re.compile(r"(?<!to[ _-])((?<![a-z])(date|fecha)|datum)$", re.IGNORECASE)
# A spreadsheet's day numbers from 1954 to 2064, and dates that are written as 20240314.
_SERIAL, _PACKED = (20_000, 60_000), (1800_01_01, 2200_01_01)


def from_text(series: pd.Series, levels: Collection[str]) -> pd.Series:
    """Give dates where only one order of day and month fits them all, and else the text."""
    if all(map(_ISO.fullmatch, levels)):
        return _sole_reading(series, series, ["ISO8601"])
    if all(map(_OTHER.fullmatch, levels)):
        return _sole_reading(series, series.str.replace("[/., ]+", "-", regex=True), _FORMS)
    return series


def from_numbers(name: str, values: Floats, notes: list[str]) -> Any:
    """Give dates for a column that is named as such and whose numbers can all be dates."""
    days = values[~np.isnan(values)]
    if not (_NAME.search(name) and len(days)):
        return values
    if _SERIAL[0] <= days.min() <= days.max() <= _SERIAL[1]:
        notes.append(
            f"Column {name!r} holds a spreadsheet's day numbers, which were read as dates."
        )
        return pd.to_datetime(values, unit="D", origin="1899-12-30").round("s")
    if _PACKED[0] <= days.min() <= days.max() <= _PACKED[1] and not (days % 1).any():
        series = pd.Series(values)
        return _sole_reading(series, series.astype("Int64").astype("string"), ["%Y%m%d"])
    return values


def _sole_reading(series: pd.Series, text: pd.Series, forms: Sequence[str]) -> pd.Series:
    readings = [pd.to_datetime(text, format=form, errors="coerce") for form in forms]
    whole = [dates for dates in readings if dates.count() == series.count()]
    return whole[0] if whole and all(map(whole[0].equals, whole)) else series
