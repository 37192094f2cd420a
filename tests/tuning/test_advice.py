import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets

import somwidget as sw
from somwidget.scene.frame import Frame
from somwidget.scene.subject import Subject
from somwidget.tuning.advice import advise

RANDOM = np.random.default_rng(7)
PENGUINS = sw.datasets.penguins().select_dtypes(float).iloc[:, :4]
CANCER = datasets.load_breast_cancer(as_frame=True).data
SHEET = RANDOM.random((600, 2))
GOOD_DATA = {
    "penguins": PENGUINS,
    "categories": sw.datasets.penguins(),
    "cancer": CANCER,
    "diabetes": datasets.load_diabetes().data,
    "digits": datasets.load_digits().data[:500],
    "sheet": SHEET,
    "s-curve": datasets.make_s_curve(400, random_state=1)[0],
    "tight clusters": datasets.make_blobs(300, 3, cluster_std=0.05, random_state=2)[0],
    "noise": RANDOM.normal(size=(300, 25)),
    "few rows": RANDOM.normal(size=(12, 3)),
    "one column": RANDOM.normal(size=(200, 1)),
}
GOOD_SETTINGS = [
    {},
    {"init": "random"},
    {"algorithm": "batch"},
    {"grid": "rect"},
    {"topology": "torus"},
    {"topology": "cylinder", "neighborhood": "bubble"},
    {"topology": "sphere"},
    {"phases": "two-phase"},
    {"scale": "minmax"},
]


def advice_on(run, X):
    run.finish()
    frame = Frame(run.loop.codebook(), Subject(X), run.loop.data)
    return {advice.kind: advice.text for advice in advise(frame, run)}


def trained(X, random_state=0, **parameters):
    run = sw.Run(sw.SOM(random_state=random_state, **parameters), X)
    return advice_on(run, X), run.snapshot()


def named_value(words):
    return float(re.search(r"to about ([\d.]*\d)", words)[1])


@pytest.mark.parametrize("name", GOOD_DATA)
def test_good_runs_get_none(name):
    for seed, parameters in enumerate([{}, {}, *GOOD_SETTINGS]):
        assert trained(GOOD_DATA[name], seed, **parameters)[0] == {}, parameters


def test_training_a_good_run_further_earns_none():
    X = GOOD_DATA["noise"]
    run = sw.Run(sw.SOM(random_state=0), X)
    for _ in range(4):
        assert advice_on(run, X) == {}
        run.extend()


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_a_bow_tie_is_twisted_and_the_radius_named_unfolds_it(algorithm):
    y, x = np.mgrid[0:1:10j, 0:1:10j]
    tie = np.dstack([x, 0.5 + (y - 0.5) * (2 * x - 1)])
    given = {"shape": (10, 10), "init": tie, "algorithm": algorithm}
    advice, bad = trained(SHEET, radius=(1, 0.5), **given)
    assert list(advice) == ["twisted"]
    assert 'Radius "Now"' in advice["twisted"]
    after, good = trained(SHEET, radius=(named_value(advice["twisted"]), 0.5), **given)
    assert after == {}
    assert good.score(SHEET) > bad.score(SHEET)


def test_a_scrambled_map_of_many_columns_is_twisted():
    X, given = GOOD_DATA["digits"], {"shape": (12, 12), "init": "sample"}
    advice, bad = trained(X, radius=(0.8, 0.5), **given)
    _, good = trained(X, radius=(named_value(advice["twisted"]), 0.5), **given)
    assert sw.quality(good, X)["continuity"] > sw.quality(bad, X)["continuity"]


def test_a_narrow_radius_on_an_ordered_start_is_no_twist():
    assert trained(SHEET, radius=(1, 0.5))[0] == {}


def test_a_radius_that_ends_too_low_fell_too_early():
    advice, bad = trained(CANCER, radius=(4, 0.02))
    assert 'Radius "At the end"' in advice["radius"]
    after, good = trained(CANCER, radius=(4, named_value(advice["radius"])))
    assert after == {}
    assert good.topographic_error(CANCER) < bad.topographic_error(CANCER) / 2


def test_a_hurried_radius_fell_too_early():
    X = GOOD_DATA["noise"]
    advice, bad = trained(X, steering=[{"step": 0, "radius_decay_speed": 10}])
    assert 'Radius "Decay speed"' in advice["radius"]
    assert trained(X)[1].topographic_error(X) < 0.8 * bad.topographic_error(X)


@pytest.mark.parametrize("short", [{"epochs": 1}, {"algorithm": "batch", "epochs": 4}])
def test_a_short_run_is_still_falling_and_training_more_helps(short):
    run = sw.Run(sw.SOM(random_state=0, **short), CANCER)
    assert '"Train more"' in advice_on(run, CANCER)["falling"]
    before = run.snapshot().quantization_error(CANCER)
    run.extend()
    assert run.finish().quantization_error(CANCER) < 0.99 * before


@pytest.mark.parametrize(
    ("X", "shape"),
    [(PENGUINS, (30, 30)), (np.tile(RANDOM.normal(size=(9, 3)), (60, 1)), None)],
    ids=["few rows", "rows that repeat"],
)
def test_a_map_that_is_too_large_is_empty_and_the_size_named_fills(X, shape):
    advice, bad = trained(X, shape=shape)
    assert list(advice) == ["empty"]
    sides = re.search(r"Map size .* (\d+) × (\d+)", advice["empty"]).groups()
    after, good = trained(X, shape=tuple(map(int, sides)))
    assert after == {}
    assert (good.hits(X) == 0).mean() < (bad.hits(X) == 0).mean() / 2


def test_an_unscaled_column_rules_until_it_is_scaled():
    advice, bad = trained(PENGUINS, scale=None)
    assert list(advice) == ["column"]
    assert repr(PENGUINS.std().idxmax()) in advice["column"]
    assert "Scaling" in advice["column"]
    after, good = trained(PENGUINS, scale="standard")
    assert after == {}
    assert good.score(PENGUINS) > bad.score(PENGUINS)


def test_a_heavy_weight_is_named_as_the_cause():
    advice, _ = trained(PENGUINS, column_weights=[1, 20, 1, 1])
    assert repr(PENGUINS.columns[1]) in advice["column"]
    assert "column_weights" in advice["column"]


def test_unscaled_columns_of_like_size_do_not_rule():
    assert trained(datasets.load_iris().data, scale=None)[0] == {}


@pytest.mark.parametrize("given", [{}, {"algorithm": "batch"}, {"scale": "minmax"}])
def test_a_typing_error_is_an_outlier_and_a_log_tames_it(given):
    X, name = PENGUINS.copy(), PENGUINS.columns[3]
    X.loc[200, name] *= 10
    advice, bad = trained(X, **given)
    assert list(advice) == ["outlier"]
    assert f"{name!r}: row 200 " in advice["outlier"]
    _, logged = trained(X, log_columns=[name], **given)

    def miss(som):
        return np.nanmean(np.abs(som.prototypes_[som.predict(X), 3] - X[name].to_numpy())[:200])

    assert miss(logged) < miss(bad)


def test_an_outlier_outside_the_sample_is_found():
    X = pd.DataFrame(RANDOM.normal(size=(20_000, 3)), columns=list("abc"))
    X.loc[12_345, "b"] = -9999
    assert "'b': row 12345 " in trained(X, shape=(6, 6), epochs=1)[0]["outlier"]


def test_odd_maps_and_data_raise_nothing():
    gappy = np.where(RANDOM.random((100, 4)) < 0.4, np.nan, RANDOM.random((100, 4)))
    for X, given in [
        (np.ones((5, 2)), {"shape": (4, 4), "radius": 0}),
        (np.ones((1, 1)), {"shape": (1, 1)}),
        (gappy, {"column_weights": [1, 0, 1, 1], "shape": (5, 5), "radius": 0.5}),
        (sparse.random(60, 40, 0.2, "csr", random_state=0), {"metric": "dot"}),
    ]:
        assert not trained(X, **given)[0].keys() & {"outlier", "column"}
    adopted = sw.SOM.from_prototypes(trained(SHEET, shape=(8, 8))[1].prototypes_, (8, 8))
    assert advice_on(sw.Run(adopted, SHEET, resume=True), SHEET) == {}
