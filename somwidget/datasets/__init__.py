"""Small tables to try a map on, as pandas frames. None needs a network.

Their labels are categorical, so `explore` does not train on them. CREDITS.md names the sources.
"""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import pandas as pd
from sklearn.datasets import load_digits, load_iris, load_wine

__all__ = ["digits", "iris", "penguins", "wine"]


def penguins() -> pd.DataFrame:
    """Give 344 Palmer penguins: four measurements, with species, island, sex and year.

    Two birds were not measured. The data is CC0, collected by Dr. Kristen Gorman with the Palmer
    Station Long Term Ecological Research program.
    """
    with files(__name__).joinpath("penguins.csv").open("rb") as file:
        frame = pd.read_csv(file)
    return frame.astype(dict.fromkeys(["species", "island", "sex", "year"], "category"))


def iris() -> pd.DataFrame:
    """Give 150 irises: four measurements in centimeters, and the species."""
    data = load_iris()
    names = [name.replace(" (cm)", "_cm").replace(" ", "_") for name in data.feature_names]
    return _frame(data, names, "species", data.target_names.tolist())


def wine() -> pd.DataFrame:
    """Give 178 Italian wines: thirteen chemical measurements, and the cultivar."""
    data = load_wine()
    names = ["od280_od315" if name.startswith("od280") else name for name in data.feature_names]
    return _frame(data, names, "cultivar", ["A", "B", "C"])


def digits() -> pd.DataFrame:
    """Give 1,797 handwritten digits: 8×8 pixels from 0 to 16, row by row, and the digit.

    The pixels share one unit, so train with ``scale=None``.
    """
    data = load_digits()
    return _frame(data, data.feature_names, "digit", range(10))


def _frame(data: Any, names: list[str], target: str, levels: Iterable[object]) -> pd.DataFrame:
    labels = pd.Categorical.from_codes(data.target, pd.Index(list(levels)))
    return pd.DataFrame(data.data, columns=names).assign(**{target: labels})
