import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import somwidget as sw

RNG = np.random.default_rng
TWO = [[0.0, 1.0], [10.0, 20.0]]
CELLS = {
    "x": [0.0, 0.0, 0.0, 9.0, 9.0, 9.0],
    "count": [1, 1, None, 7, 7, None],
    "flag": [True, True, None, False, False, None],
    "kind": ["a", "a", None, "b", "b", None],
    "note": ["p", None, "q", "r", "s", "t"],
}
WHOLE = {"count": [1, 1, 1, 7, 7, 7], "flag": [True] * 3 + [False] * 3, "kind": list("aaabbb")}


def two_nodes(frame, **parameters):
    columns = [name for name in frame.columns if name != "note"]
    som = sw.SOM((1, 2), algorithm="batch", radius=0, columns=columns, random_state=0, **parameters)
    return som.fit(frame)


def test_an_array_is_filled_from_the_bmu_and_an_empty_row_is_not():
    X = np.array([[9, np.nan], [np.nan, 2], [np.nan, np.nan], [0.1, 0.2]], np.float32)
    found = sw.impute(sw.SOM.from_prototypes(TWO, (1, 2)), X)
    np.testing.assert_allclose(found, [[9, 20], [0, 2], [np.nan, np.nan], [0.1, 0.2]], atol=1e-6)
    assert (found.dtype, np.isnan(X).sum()) == (np.float32, 4)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix])
def test_sparse_stays_sparse(form):
    X = form(np.array([[9, np.nan], [0, 0]]))
    found = sw.impute(sw.SOM.from_prototypes(TWO, (1, 2)), X)
    assert (type(found), found.nnz, np.isnan(X.data).sum()) == (form, 2, 1)
    np.testing.assert_allclose(found.toarray(), [[9, 20], [0, 0]])


@pytest.mark.parametrize(
    "types",
    [{}, {"count": "Int8", "flag": "boolean", "kind": "string"}, dict.fromkeys(WHOLE, "category")],
)
def test_pandas_keeps_its_index_and_types(types):
    frame = pd.DataFrame(CELLS, index=list("uuvvww")).astype(types)
    before, found = frame.copy(), sw.impute(two_nodes(frame), frame)
    pd.testing.assert_frame_equal(found, frame.assign(**WHOLE).astype(frame.dtypes))
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(["b", "a"])])
def test_polars_keeps_its_types(kind):
    frame = pl.DataFrame(CELLS).cast({"kind": kind})
    found = sw.impute(two_nodes(frame), frame)
    assert found.schema == frame.schema
    assert found.to_dict(as_series=False) == CELLS | WHOLE


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("given", "expected"), [(["new", None], ["new", "b"]), ([None] * 2, ["a", "b"])]
)
def test_new_rows_get_levels_that_they_lack_and_keep_their_own(make, given, expected):
    som = two_nodes(pd.DataFrame(CELLS)[["x", "count", "kind"]])
    found = sw.impute(som, make({"kind": given, "count": [None, None], "x": [0.0, 9.0]}))
    assert list(found["kind"]) == expected
    assert list(found["count"]) == pytest.approx([1, 7])


def test_a_category_gains_the_level_that_it_needs():
    som = two_nodes(pd.DataFrame({"x": [0.0, 9.0], "year": pd.Categorical([2007, 2008])}))
    found = sw.impute(som, pd.DataFrame({"x": [0.0, 9.0], "year": pd.Categorical([2007, None])}))
    assert found.year.tolist() == [2007, 2008]


def test_logged_and_muted_columns_come_back_in_their_own_units():
    frame = pd.DataFrame(CELLS)[["x", "count"]]
    som = two_nodes(frame, log_columns=["count"], column_weights={"count": 0})
    np.testing.assert_allclose(sw.impute(som, frame)["count"], WHOLE["count"], rtol=1e-5)


@pytest.mark.parametrize("metric", ["cosine", "dot"])
def test_a_direction_is_brought_to_the_rows_length(metric):
    som = sw.SOM.from_prototypes([[1.0, 2.0, 3.0], [1.0, 0.0, 0.0]], (1, 2), metric=metric)
    np.testing.assert_allclose(sw.impute(som, [[10, 20, np.nan]]), [[10, 20, 30]])


def test_the_report_beats_the_mean_on_penguins():
    birds = sw.datasets.penguins().drop(columns="year")
    filled, report = sw.impute(sw.SOM(random_state=0).fit(birds), birds, report=True)
    assert filled.notna().all(axis=None)
    assert report.n_missing.to_dict() == birds.isna().sum().to_dict()
    assert report.n_held_out.between(30, 35).all()
    assert report.measure[["species", "body_mass_g"]].tolist() == ["error_rate", "rmse"]
    assert report.mean_error["body_mass_g"] == pytest.approx(birds.body_mass_g.std(), rel=0.25)
    assert (report.som_error < report.mean_error)[["species", "body_mass_g"]].all()


def test_the_report_is_not_flattered_by_a_map_that_knows_the_rows():
    X = RNG(0).normal(size=(100, 10))
    som = sw.SOM((12, 12), random_state=0).fit(X)
    honest, flattered = (sw.impute(som, X, report=True, refit=r)[1] for r in (True, False))
    assert flattered.som_error.mean() < honest.mean_error.mean() < honest.som_error.mean()


def test_the_report_follows_reordered_columns_and_spares_a_last_value():
    frame = pd.DataFrame(RNG(1).normal(size=(10, 3)), columns=list("abc")).assign(note="x")
    som = two_nodes(frame, column_weights={1: 2.0})
    straight, turned = (sw.impute(som, f, report=True)[1] for f in (frame, frame[list("cba")]))
    pd.testing.assert_frame_equal(straight, turned)
    for row in range(10):
        lone = frame.assign(c=frame.c.where(frame.index == row))
        assert sw.impute(som, lone, report=True)[1].n_held_out["c"] == 0
