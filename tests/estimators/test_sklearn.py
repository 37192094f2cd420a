import pickle

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import somwidget as sw

IRIS = sw.datasets.iris()
X, y = IRIS.drop(columns="species"), IRIS.species

#: The checks that `SOM` fails on purpose, each with its reason.
EXPECTED_FAILURES = {
    "check_dataframe_column_names_consistency": "Reordered columns are matched by name.",
    "check_sample_weight_equivalence_on_dense_data": "Online, the rows' order shapes the map.",
    "check_sample_weight_equivalence_on_sparse_data": "Online, the rows' order shapes the map.",
}


@estimator_checks.parametrize_with_checks(
    [sw.SOM((3, 3), epochs=2)], expected_failed_checks=lambda _: EXPECTED_FAILURES
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "name",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
        "check_set_output_transform_polars",
    ],
)
def test_checks_of_names_and_output(name, request):
    if name in EXPECTED_FAILURES:
        request.applymarker(pytest.mark.xfail(reason=EXPECTED_FAILURES[name], strict=True))
    getattr(estimator_checks, name)("SOM", sw.SOM((3, 3), epochs=2))


@pytest.mark.parametrize("form", ["dense", "sparse"])
def test_in_batch_weights_pass_the_checks_that_order_fails_online(form):
    check = getattr(estimator_checks, f"check_sample_weight_equivalence_on_{form}_data")
    check("SOM", sw.SOM((3, 3), algorithm="batch", radius=(1, 0.5)))


def test_a_pipeline_classifies_by_position_on_the_map():
    pipeline = make_pipeline(sw.SOM((6, 6), random_state=0), KNeighborsClassifier())
    assert pipeline.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.85
    assert pipeline[:-1].get_feature_names_out().tolist() == ["som_x", "som_y"]


def test_a_grid_search_prefers_an_ordered_map():
    folds, radii = KFold(3, shuffle=True, random_state=0), {"radius": [0, None, 20]}
    search = GridSearchCV(sw.SOM((6, 6), init="sample", random_state=0), radii, cv=folds).fit(X)
    assert search.best_params_ == {"radius": None}


def test_set_output_keeps_the_index_and_names_the_axes():
    frame = X.set_index(X.index + 1000)
    placed = sw.SOM(12, topology="sphere").set_output(transform="pandas").fit_transform(frame)
    assert placed.index.equals(frame.index)
    assert list(placed) == ["som_x", "som_y", "som_z"]
    assert isinstance(sw.SOM().set_output(transform="polars").fit_transform(X), pl.DataFrame)


def test_feature_names_belong_to_the_latest_fit():
    som = sw.SOM((3, 3), columns=list(X)[:2]).fit(IRIS)
    assert (som.feature_names_in_.tolist(), som.n_features_in_) == (list(IRIS), 5)
    assert not hasattr(som.set_params(columns=None).fit(np.eye(3)), "feature_names_in_")


def test_clones_and_pickles_train_and_predict_alike():
    phases = [sw.Phase(1, radius=(3, 1)), sw.Phase(2)]
    som = sw.SOM(phases=phases, column_weights={"species": 0.5}, random_state=0).fit(IRIS)
    assert not hasattr(clone(som), "prototypes_")
    for other in clone(som).fit(IRIS), pickle.loads(pickle.dumps(som)):
        assert_array_equal(other.distances(IRIS), som.distances(IRIS))
