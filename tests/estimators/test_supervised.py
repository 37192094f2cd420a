import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import somwidget as sw

RESAMPLED = "Weights and repeated rows give other row orders, so the maps agree only statistically."
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": RESAMPLED,
    "check_sample_weight_equivalence_on_sparse_data": RESAMPLED,
}

# Four nodes that stay where they start. The rows reach only the two at the ends.
STILL = {"shape": (1, 4), "init": [[0], [9], [1], [10]], "learning_rate": 0, "scale": None}
ENDS = [[0], [0], [0], [10]]


@pytest.fixture(scope="module")
def iris():
    X = sw.datasets.iris()
    return X.drop(columns="species"), X["species"]


@pytest.fixture(scope="module")
def one_telling_column():
    X = np.random.default_rng(0).normal(size=(600, 8))
    return X, X[:, 0]


@parametrize_with_checks(
    [kind(target_weight=w) for kind in (sw.SOMClassifier, sw.SOMRegressor) for w in (0, 0.5)],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", [sw.SOMClassifier, sw.SOMRegressor])
def test_takes_every_parameter_of_the_map(kind):
    assert kind().get_params() == sw.SOM().get_params() | {"target_weight": 0}
    with pytest.raises(NotFittedError):
        kind().predict([[1]])


def test_by_default_the_target_leaves_the_map_alone(iris):
    X, y = iris
    model = sw.SOMClassifier((5, 6), random_state=3).fit(X, y)
    plain = sw.SOM((5, 6), random_state=3).fit(X)
    np.testing.assert_array_equal(model.som_.prototypes_, plain.prototypes_)


def test_empty_nodes_take_the_label_nearest_in_data_space():
    model = sw.SOMClassifier(**STILL).fit(ENDS, ["a", "a", "b", "c"])
    assert model.node_labels_.tolist() == ["a", "c", "a", "c"]
    expected = [[2 / 3, 1 / 3, 0], [0, 0, 1], [0.5, 0.25, 0.25]]
    np.testing.assert_allclose(model.predict_proba([[1], [9], [np.nan]]), expected)


def test_weights_count_in_the_vote():
    model = sw.SOMClassifier(**STILL).fit(ENDS, ["a", "a", "b", "c"], sample_weight=[1, 0, 3, 1])
    np.testing.assert_allclose(model.predict_proba([[0]]), [[0.25, 0.75, 0]])


def test_a_node_predicts_the_mean_of_its_rows():
    X, y = [*ENDS, [np.nan]], np.array([1, 2, 6, 11, 1000])
    rows = [[1], [9], [np.nan]]
    np.testing.assert_allclose(sw.SOMRegressor(**STILL).fit(X, y).predict(rows), [3, 11, 5])
    both = sw.SOMRegressor(**STILL).fit(X, np.column_stack([y, -y])).predict(rows)
    np.testing.assert_allclose(both, [[3, -3], [11, -11], [5, -5]])


@pytest.mark.parametrize(
    "options", [{}, {"algorithm": "batch"}, {"metric": "cosine"}, {"metric": "dot"}], ids=str
)
def test_a_target_that_shapes_the_map_helps_on_new_rows(one_telling_column, options):
    X, y = one_telling_column
    for kind, target in [(sw.SOMClassifier, y > 0), (sw.SOMRegressor, y)]:
        plain, fused = (
            kind((6, 6), target_weight=weight, random_state=0, **options)
            .fit(X[:400], target[:400])
            .score(X[400:], target[400:])
            for weight in (0, 1)
        )
        assert 1 - fused < 0.8 * (1 - plain)


def test_the_target_weight_is_blind_to_units(one_telling_column):
    X, y = one_telling_column
    model = sw.SOMRegressor((4, 4), scale=None, target_weight=1, random_state=0)
    small, large = clone(model).fit(X, y), clone(model).fit(X * 1024, y / 64)
    np.testing.assert_allclose(large.predict(X * 1024) * 64, small.predict(X))


@pytest.mark.parametrize(
    "options",
    [
        {"columns": ["island", "bill_length_mm"], "column_weights": {"island": 0}},
        {"log_columns": ["body_mass_g"], "phases": "two-phase", "early_stopping": True},
        {"topology": "sphere", "shape": 42},
        {"metric": lambda row, nodes: np.abs(nodes - row).sum(axis=1), "epochs": 2},
    ],
)
def test_a_fused_map_is_an_ordinary_map_of_the_columns(options):
    X = sw.datasets.penguins()
    y = X.pop("species")
    options = {"shape": (5, 5), "random_state": 0} | options
    model = sw.SOMClassifier(target_weight=1, **options).fit(X, y)
    assert model.som_.prototype_names_ == sw.SOM(**options).fit(X).prototype_names_
    np.testing.assert_array_equal(model.som_.state().hits, model.som_.hits(X))
    assert model.score(X, y) > 0.7


def test_sparse_rows_give_the_same_fused_map_as_dense_ones(one_telling_column):
    X, y = one_telling_column
    model = sw.SOMRegressor((4, 4), epochs=2, scale=None, target_weight=1, random_state=0)
    dense = clone(model).fit(X, y).predict(X)
    np.testing.assert_array_equal(model.fit(sparse.csr_array(X), y).predict(X), dense)


def test_held_out_accuracy(iris):
    assert cross_val_score(sw.SOMClassifier(random_state=0), *iris).mean() > 0.9


def test_pipeline_search_names_and_pickle(iris):
    X, y = iris
    pipeline = make_pipeline(StandardScaler(), sw.SOMClassifier(random_state=0))
    search = GridSearchCV(
        pipeline.set_output(transform="pandas"),
        {"somclassifier__shape": [(1, 1), (5, 5)]},
        cv=ShuffleSplit(2, random_state=0),
    ).fit(X, y)
    model = search.best_estimator_[-1]
    assert model.shape == (5, 5)
    assert model.feature_names_in_.tolist() == list(X.columns)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


def test_columns_are_matched_by_name_in_any_frame(iris):
    X, y = iris
    model = sw.SOMClassifier(random_state=0).fit(pl.from_pandas(X), pl.Series(y.tolist()))
    np.testing.assert_array_equal(model.predict(X[X.columns[::-1]]), model.predict(X))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["a", np.nan, "b", "b"], {}, "missing .* in row 1"),
        (pd.array(["a", "a", None, "b"], dtype="string"), {}, "missing .* in row 2"),
        (["a", "b"], {}, "y has 2 rows, but X has 4"),
        (list("abab"), {"target_weight": -1}, "target_weight must be"),
    ],
)
def test_bad_input_is_named(y, options, message):
    with pytest.raises(ValueError, match=message):
        sw.SOMClassifier(**options).fit(ENDS, y)
