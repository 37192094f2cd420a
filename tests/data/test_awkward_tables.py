"""The same numbers give the same map, however they are held."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somwidget as sw
from somwidget.widgets.drawer import TABS
from tests.widgets.looking import open_tab

CLEAN = sw.datasets.penguins().select_dtypes("number")[:60].copy()
CLEAN.iloc[5, 1] = np.nan
SOM = {"shape": (3, 4), "epochs": 3, "random_state": 0}


def locked(array):
    array.flags.writeable = False
    return array


def as_text(value):
    return None if pd.isna(value) else f" {value}"


FORMS = {
    "nullable": CLEAN.convert_dtypes(),
    "arrow types": CLEAN.convert_dtypes(dtype_backend="pyarrow"),
    "arrow table": pa.Table.from_pandas(CLEAN),
    "objects": CLEAN.astype(object),
    "text": CLEAN.map(as_text),
    "string type": CLEAN.map(as_text).astype("string"),
    "decimals": CLEAN.map(lambda value: None if pd.isna(value) else Decimal(str(value))),
    "sparse type": CLEAN.astype(pd.SparseDtype(float)),
    "polars text": pl.from_pandas(CLEAN).cast(pl.String),
    "polars decimals": pl.from_pandas(CLEAN).cast(pl.String).cast(pl.Decimal(10, 2)),
    "numbers as names": CLEAN.set_axis([3, 0, 2.5, 1], axis=1),
    "tuples as names": CLEAN.set_axis(pd.MultiIndex.from_product([["a", "b"], [1, 2]]), axis=1),
    "repeated index": CLEAN.set_axis(["same"] * 60),
    "multi-index": CLEAN.set_axis(pd.MultiIndex.from_product([range(6), list("abcdefghij")])),
    "dates as index": CLEAN.set_axis(pd.date_range("2020-01-01", periods=60, tz="UTC")),
    "read-only": locked(CLEAN.to_numpy().copy()),
    "strided": CLEAN.to_numpy().repeat(2, axis=0).repeat(3, axis=1)[::2, ::3],
    "big-endian": CLEAN.to_numpy().astype(">f8"),
    "masked": np.ma.masked_equal(CLEAN.fillna(-1).to_numpy(), -1),
    "lists with None": CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist(),
}


def explored(data, **options):
    """Open every tab with all the nodes selected, and give the map and the selected rows."""
    ex = sw.explore(data, play=False, layers=["labels", "hits"], **options)
    try:
        som = ex.result()
        ex.selected_nodes, ex.hovered_node = range(1, som.lattice_.n_nodes), 0
        for tab in TABS:
            open_tab(ex, tab)
        ex.selected_nodes = range(som.lattice_.n_nodes)
        assert ex.failure is None
        assert len(ex.annotate()) == len(data)
        return som, ex.selected_rows
    finally:
        ex.close()


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_map(form):
    data, before, wanted = FORMS[form], repr(FORMS[form]), sw.SOM(**SOM).fit(CLEAN)
    som, rows = explored(data, **SOM)
    for found in som, sw.SOM(**SOM).fit(data):
        assert_array_equal(found.prototypes_, wanted.prototypes_)
        assert_array_equal(found.predict(data), wanted.predict(CLEAN))
    assert len(rows) == 59
    assert repr(data) == before


@pytest.mark.parametrize("names", [[3, 0, 2, 1], [1, 0, "x", ("a", 1)]])
def test_odd_names_are_left_out_and_colored_by_name_not_position(names):
    som, _ = explored(CLEAN.set_axis(names, axis=1), color=0, **SOM)
    wanted = sw.SOM(**SOM).fit(CLEAN.drop(columns=CLEAN.columns[1]))
    assert_array_equal(som.prototypes_, wanted.prototypes_)


@pytest.mark.parametrize("size", [1e30, 1e-30])
@pytest.mark.parametrize("scale", ["standard", None])
def test_the_size_of_the_values_does_not_matter(size, scale):
    som, _ = explored(CLEAN * size, scale=scale, **SOM)
    plain = sw.SOM(scale=scale, **SOM).fit(CLEAN)
    assert_allclose(som.prototypes_, plain.prototypes_ * size, rtol=1e-4)


@pytest.mark.parametrize("part", [CLEAN[:1], CLEAN.iloc[:, :1], CLEAN[:3]])
def test_one_row_one_column_or_more_nodes_than_rows(part):
    som, rows = explored(part, shape=(4, 4))
    assert np.isfinite(som.prototypes_).all()
    pd.testing.assert_frame_equal(rows, part.dropna(how="all"))


def test_other_kinds_of_column_come_along_untrained():
    others = {
        "day": pd.date_range("2020-01-01", periods=60, tz="Europe/Paris"),
        "wait": pd.to_timedelta(np.arange(60), "s"),
        "month": pd.period_range("2020-01", periods=60, freq="M"),
        "band": pd.cut(np.arange(60), 3),
        "lists": [[k] for k in range(60)],
        "complex": np.arange(60) * 1j,
    }
    frame = CLEAN.assign(**others)
    som, rows = explored(frame, color="day", **SOM)
    assert som.prototype_names_ == list(CLEAN.columns)
    pd.testing.assert_frame_equal(rows, frame.drop(index=3))
