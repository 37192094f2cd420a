import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import somwidget as sw

PENGUINS = sw.datasets.penguins()
SIZES = PENGUINS.select_dtypes("number")


def fit(X, **parameters):
    return sw.SOM(**{"shape": (4, 5), "epochs": 3, "random_state": 0} | parameters).fit(X)


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: np.asfortranarray(frame),
        lambda frame: np.ma.masked_equal(frame.fillna(-9).to_numpy(), -9),
        lambda frame: np.where(frame.isna(), None, frame).tolist(),
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(object),
        lambda frame: pl.DataFrame(frame.to_dict("list")).fill_nan(None),
        lambda frame: sparse.coo_array(frame.to_numpy()),
        lambda frame: sparse.csc_matrix(frame.to_numpy()),
    ],
)
def test_every_form_of_the_same_numbers_gives_the_same_map(form):
    som, expected = fit(form(SIZES), scale="standard"), fit(SIZES)
    assert_array_equal(som.prototypes_, expected.prototypes_)
    assert_array_equal(expected.predict(form(SIZES)), expected.predict(SIZES))


def test_categories_are_the_same_in_pandas_and_polars():
    cells = PENGUINS.astype(object).where(PENGUINS.notna(), None).to_dict("list")
    polars = pl.DataFrame(cells).with_columns(pl.col("year").cast(pl.String).cast(pl.Categorical))
    assert_array_equal(fit(polars).prototypes_, fit(PENGUINS).prototypes_)
    assert_array_equal(fit(polars).predict(PENGUINS), fit(PENGUINS).predict(polars))


def test_the_users_data_is_never_changed():
    array, frame = SIZES.to_numpy().astype(np.float32), PENGUINS.copy()
    array.flags.writeable = False
    for X in array, frame:
        fit(X, log_columns=[3], scale=None).partial_fit(X).score(X)
    assert frame.equals(PENGUINS)


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_levels_read_as_shares(algorithm):
    som = fit(PENGUINS, columns=["species", "body_mass_g"], algorithm=algorithm)
    levels = [f"species={name}" for name in ("Adelie", "Chinstrap", "Gentoo")]
    assert som.prototype_names_ == [*levels, "body_mass_g"]
    assert_allclose(som.prototypes_[:, :3].sum(axis=1), 1, atol=1e-5)
    assert som.prototypes_[:, :3].min() > -1e-6


@pytest.mark.parametrize("init", ["pca", "random"])
def test_levels_start_as_shares(init):
    start = sw.Run(sw.SOM(init=init, columns=["species", "body_mass_g"]), PENGUINS).snapshot()
    assert_allclose(start.prototypes_[:, :3].sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize("n_levels", [2, 7, 40])
def test_a_category_counts_as_one_column_however_many_levels_it_has(n_levels):
    frame = pd.DataFrame({"kind": pd.Categorical(np.arange(280) % n_levels)})
    center = fit(frame, shape=(1, 1), algorithm="batch")
    assert (center.distances(frame) ** 2).mean() == pytest.approx(1)


def test_an_unseen_level_counts_as_a_gap():
    som = fit(PENGUINS)
    unseen, missing = (PENGUINS.assign(island=level) for level in ("Atlantis", None))
    assert_array_equal(som.distances(unseen), som.distances(missing))
    assert np.isfinite(som.partial_fit(unseen).prototypes_).all()


def test_columns_are_found_by_name_in_any_order():
    som = fit(PENGUINS, columns=list(SIZES)[::-1])
    assert_array_equal(som.predict(SIZES.assign(note="text")), som.predict(PENGUINS))
    with pytest.raises(ValueError, match=r"'body_mass_g', which the data lacks\. Did you mean"):
        som.predict(SIZES.rename(columns={"body_mass_g": "body_mass"}))


def test_an_empty_row_is_left_out_and_counted():
    som, empty = fit(SIZES), SIZES.isna().all(axis=1).to_numpy()
    assert (som.n_empty_rows_, som.n_steps_, som.hits(SIZES).sum()) == (2, 3 * 342, 342)
    assert_array_equal(som.predict(SIZES) == -1, empty)
    assert_array_equal(np.isnan(som.transform(SIZES)).all(axis=1), empty)
    assert som.quantization_error(SIZES) == som.quantization_error(SIZES[~empty])


@pytest.mark.parametrize("scale", ["standard", "minmax", None])
def test_a_constant_column_reads_as_its_value(scale):
    assert (fit([[1, 5], [2, 5], [3, 5]], scale=scale).prototypes_[:, 1] == 5).all()


@pytest.mark.parametrize("size", [2.0**-100, 2.0**100])
@pytest.mark.parametrize("scale", ["standard", None])
def test_extreme_units_give_the_same_map(size, scale):
    assert_array_equal(
        fit(SIZES * size, scale=scale).prototypes_ / size, fit(SIZES, scale=scale).prototypes_
    )


def test_log_columns_spread_a_heavy_tail_and_read_in_the_datas_units():
    frame = pd.DataFrame({"income": np.r_[0, np.random.default_rng(0).lognormal(5, 3, 499)]})
    plain, logged = (fit(frame, shape=(1, 10), log_columns=c) for c in (None, ["income"]))
    assert logged.hits(frame).max() < 100 < len(frame) / 2 < plain.hits(frame).max()
    assert np.median(logged.prototypes_) == pytest.approx(frame.income.median(), rel=0.5)


@pytest.mark.parametrize("algorithm", ["online", "batch"])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_column_of_weight_zero_is_learned_but_shapes_nothing(algorithm, metric):
    given = {"algorithm": algorithm, "metric": metric, "init": "sample", "scale": "standard"}
    muted = fit(SIZES, column_weights={"body_mass_g": 0}, **given)
    without = fit(SIZES.drop(columns="body_mass_g"), **given)
    assert_allclose(muted.prototypes_[:, :3], without.prototypes_, rtol=1e-4)
    assert np.ptp(muted.prototypes_[:, 3]) > 0
    assert muted.quantization_error(SIZES) == pytest.approx(without.quantization_error(SIZES), 1e-3)


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_sparse_data_is_never_made_dense_whole(algorithm):
    generator = np.random.default_rng(0)
    cells = generator.integers(0, [[10_000], [3000]], (2, 30_000))
    X = sparse.csr_array((generator.random(30_000), cells), (10_000, 3000))
    fit(X[:50], algorithm=algorithm, epochs=1)  # Compiling takes memory too.
    tracemalloc.start()
    try:
        # One record of the history is enough to see what measuring takes.
        run = sw.Run(sw.SOM((2, 2), algorithm=algorithm, epochs=100), X)
        run.advance(1 if algorithm == "batch" else 10_000)
        run.snapshot().predict(X)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10_000 * 3000 * 4 * 0.6


def table(**columns):
    return pd.DataFrame({"size": [1.0, 2.0, 3.0], **columns}, index=list("abc"))


@pytest.mark.parametrize(
    ("X", "parameters", "message"),
    [
        (table(mass=[1, np.inf, 2]), {}, r"'mass' has an infinite value in row 1 \(index 'b'\)"),
        ([[1, 2], [3, -np.inf]], {}, "'x1' has an infinite value in row 1. Replace it"),
        (sparse.csr_array([[0, 0], [np.inf, 1]]), {}, "'x0' has an infinite value in row 1"),
        ([[1e200], [0]], {}, "too large to square in row 0"),
        (table(mass=["3700", "38OO", "3900"]), {}, "'mass' has '38OO' in row 1"),
        (table(name=["Al", "Bo", "Cy"]), {}, "'name' holds text.*Leave it out"),
        (table(day=pd.date_range("2020", periods=3)), {}, "'day' holds dates"),
        (table(tags=[[1], [2], []]), {}, "'tags' holds values that are neither"),
        (table(blank=np.nan), {}, "'blank' has no values"),
        (table(other=1).set_axis(["a", "a"], axis=1), {}, "Several columns are named 'a'"),
        (table()[:0], {}, "0 rows"),
        ([[1, 2], [3]], {}, "Row 1 has 1 values, but row 0 has 2"),
        ([[1, 2], [3, "four"]], {}, "'x1' has the text 'four' in row 1"),
        (table(), {"columns": ["siez"]}, "Did you mean 'size'"),
        (table(), {"columns": ["size", "size"]}, "twice"),
        (table(), {"columns": []}, "columns is empty"),
        (table(kind=list("aab")), {"log_columns": ["kind"]}, "categories have no logarithm"),
        (table(mass=1), {"columns": "size", "log_columns": "mass"}, "does not train on"),
        (table(), {"column_weights": {"size": -1}}, "weight of column 'size'"),
        (table(), {"column_weights": [1, 1]}, "2 values for 1 trained columns"),
        (table(mass=1), {"column_weights": [1, 0], "metric": "dot"}, "use metric='cosine'"),
        (table(), {"column_weights": [0]}, "Every column has the weight 0"),
    ],
)
def test_bad_data_gets_an_error_that_says_where(X, parameters, message):
    with pytest.raises(ValueError, match=message):
        fit(X, **parameters)


def test_a_later_value_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="too far from the training data to measure in row 0"):
        fit(table()).predict([[1e30]])


@pytest.mark.parametrize(
    ("X", "message"), [("data.csv", "Read the file"), (pl.LazyFrame({"a": [1]}), "collect")]
)
def test_data_that_is_not_loaded_is_refused(X, message):
    with pytest.raises(TypeError, match=message):
        fit(X)


def test_a_null_in_an_arrow_dictionary_is_a_gap():
    table = pa.table({"kind": pa.array(["a", None, "b"]).dictionary_encode()})
    som = sw.SOM((1, 2), random_state=0).fit(table)
    assert som.n_empty_rows_ == 1
    assert som.predict(table)[1] == -1


def test_gaps_do_not_tilt_a_dot_product_map():
    som = sw.SOM((1, 1), metric="dot", random_state=0).fit([[1, 1, 1], [1, 1, np.nan]])
    assert_allclose(som.prototypes_, np.full((1, 3), 3**-0.5), rtol=1e-4)


@pytest.mark.parametrize("rate", [(5e-324, 0.05), 10**400])
def test_numbers_beyond_floats_are_refused(rate):
    with pytest.raises(ValueError, match="learning_rate"):
        sw.SOM(learning_rate=rate).fit(SIZES)
