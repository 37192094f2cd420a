"""Numbers and counts as people read them."""

import math

import numpy as np
import pandas as pd


def number(value: float, spread: float | None = None, digits: int = 3) -> str:
    """Write a value to so many digits of ``spread``, which by default is its own size.

    >>> number(4207.31), number(0.04567), number(1.0), number(1e8 + 0.25, spread=1)
    ('4207', '0.0457', '1', '100,000,000.25')
    """
    if not math.isfinite(value):
        return "–" if math.isnan(value) else f"{value}"
    spread = spread or abs(value) or 1.0
    decimals = digits - 1 - math.floor(math.log10(spread))
    if abs(value) >= 1e12 or decimals > 7:
        needed = math.floor(math.log10(abs(value) or spread)) + decimals + 1
        return f"{value:.{min(max(needed, 1), 15)}g}".replace("-", "−")
    # Four digits may be a year, and read well without a comma.
    places, comma = max(decimals, 0), "," * (abs(round(value)) >= 10_000)
    text = f"{round(value, places) + 0.0:{comma}.{places}f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")


def percent(share: float) -> str:
    """Write a share, never rounding some to none or nearly all to all.

    >>> percent(0.456), percent(0.001), percent(0.999), percent(1)
    ('46%', '<1%', '>99%', '100%')
    """
    if math.isnan(share):
        return "–"
    if 1e-6 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-6 else f"{abs(share):.0%}"


def errors(quantization: float, topographic: float) -> tuple[str, str]:
    """Write QE and TE.

    >>> errors(0.31416, 0.0271)
    ('0.314', '2.7%')
    """
    return number(quantization), f"{topographic:.1%}"


def count(n: int, noun: str) -> str:
    """Write a count with its noun.

    >>> count(1, "row"), count(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{n:,} {noun}" + ("" if n == 1 else "s")


def cell(value: object) -> str:
    """Write a cell of the user's table; a gap is blank.

    >>> cell(0.1 + 0.2), cell(123456789.0), cell(float("nan")), cell("NA")
    ('0.3', '123456789', '', 'NA')
    """
    if isinstance(value, float | np.floating):
        return "" if value != value else f"{value:.{7 if abs(float(value)) < 1e4 else 15}g}"
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def shorten(text: str, length: int) -> str:
    """Cut text that is longer than there is room for."""
    return text if len(text) <= length else text[: length - 1] + "…"
