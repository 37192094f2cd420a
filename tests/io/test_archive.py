import errno
import functools
import os
import stat
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import somwidget as sw

SMALL = {"shape": (3, 4), "epochs": 2, "random_state": 0}
PENGUINS = sw.datasets.penguins()
NUMBERS = PENGUINS.select_dtypes("number").dropna()


def city_block(row, prototypes):
    return np.abs(prototypes - row).sum(axis=1)


def cone(distances, radius):
    return np.maximum(0, 1 - distances / (1 + radius))


def power(progress, exponent=2):
    return progress**exponent


@pytest.fixture
def path(tmp_path):
    return tmp_path / "map.som"


def assert_same_map(found, expected, X):
    np.testing.assert_array_equal(found.prototypes_, expected.prototypes_)
    np.testing.assert_array_equal(found.distances(X), expected.distances(X))
    np.testing.assert_array_equal(found.state().hits, expected.state().hits)
    pd.testing.assert_frame_equal(found.history_, expected.history_, check_exact=True)
    for name in ("prototype_names_", "lattice_", "steering_", "random_state_", "n_steps_"):
        assert getattr(found, name) == getattr(expected, name)
    assert found.state().input_names == expected.state().input_names
    assert found.score(X) == expected.score(X)


OPTIONS = [
    {},
    {"random_state": None},
    {"random_state": 2**70},
    {"algorithm": "batch", "epochs": 60, "topology": "torus", "shape": (4, 4)},
    {"topology": "sphere", "shape": 12, "metric": "dot"},
    {"grid": "rect", "neighbors": 4, "neighborhood": "bubble", "scale": None, "shuffle": False},
    {"log_columns": ["body_mass_g"], "column_weights": {"island": 0, "sex": 2.5}},
    {"columns": ["sex", "bill_depth_mm"], "phases": "two-phase", "radius": (3, 0)},
    {"early_stopping": True, "tol": 0.5, "n_iter_no_change": 1, "radius": 1},
]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_map_comes_back_whole(path, options):
    som = sw.SOM(**SMALL | options).fit(PENGUINS)
    sw.save(som, path)
    loaded = sw.load(path)
    assert_same_map(loaded, som, PENGUINS)
    assert loaded.get_params() == som.get_params()


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("step", [0, 40])
def test_a_run_resumes_bit_for_bit(path, options, step):
    run = sw.Run(sw.SOM(**SMALL | options), PENGUINS)
    run.advance(step // 2)
    run.steer(radius=1.5, radius_decay_speed=2)
    run.advance(step // 2)
    run.extend(7, radius=0.9)
    sw.save(run, path)
    loaded = sw.load(path, PENGUINS)
    assert (loaded.step, loaded.n_steps, loaded.radius) == (run.step, run.n_steps, run.radius)
    assert_same_map(loaded.finish(), run.finish(), PENGUINS)


def test_forty_steps_a_save_and_sixty_equal_a_hundred(path):
    X, weights = sparse.coo_array(sparse.random(50, 6, 0.5, random_state=0)), np.arange(50) + 1
    som = sw.SOM(**SMALL)
    run = sw.Run(som, X, weights)
    run.advance(40)
    sw.save(run, path)
    assert_same_map(sw.load(path, X, weights).finish(), som.fit(X, sample_weight=weights), X)


def test_a_stream_and_an_adopted_map_go_on_after_loading(path):
    adopted = sw.SOM.from_prototypes(NUMBERS[:12], (3, 4))
    for som in adopted, sw.SOM(**SMALL).partial_fit(NUMBERS[:99]).partial_fit(NUMBERS[99:200]):
        sw.save(som, path)
        rest = NUMBERS[200:]
        assert_same_map(sw.load(path).partial_fit(rest), som.partial_fit(rest), NUMBERS)


@pytest.mark.parametrize(
    "options",
    [
        {"shape": np.array([3, 4], np.uint8), "radius": np.float32(1.1), "shuffle": np.False_},
        {"init": NUMBERS[:12], "random_state": np.int64(4)},
        {"init": np.asfortranarray(NUMBERS[:12], np.float32), "columns": NUMBERS.columns},
        {"column_weights": pd.Series({"body_mass_g": 2}), "columns": range(4)},
        {"columns": pd.Series(["body_mass_g"]), "log_columns": {"body_mass_g"}},
        {"columns": pl.Series(["body_mass_g"]), "column_weights": {np.int64(3): np.float64(2)}},
        {"epochs": None, "phases": [sw.Phase(1, radius=(2, 1)), sw.Phase(np.int32(1), 0.1)]},
        {"steering": [{"step": np.int64(5), "radius": 1}]},
    ],
    ids=lambda options: ",".join(options),
)
def test_loaded_parameters_train_the_same_map(path, options):
    som = sw.SOM(**SMALL | options).fit(NUMBERS)
    sw.save(som, path)
    assert_same_map(clone(sw.load(path)).fit(NUMBERS), som, NUMBERS)


@pytest.mark.parametrize("generator", [np.random.default_rng, np.random.RandomState])
def test_a_generator_is_kept_as_the_seed_that_it_gave(path, generator):
    som = sw.SOM(**SMALL | {"random_state": generator(1)}).fit(NUMBERS)
    sw.save(som, path)
    assert_same_map(sw.load(path).fit(NUMBERS), som, NUMBERS)


def test_names_of_any_kind_are_kept(path):
    names = [pd.Timestamp("2020-01-01"), ("a", 1), '</b>\n"質量', 7]
    X = NUMBERS.iloc[:, :4].set_axis(names, axis="columns")
    som = sw.SOM(**SMALL, columns=names[:3]).fit(X)
    sw.save(som, path)
    assert_same_map(sw.load(path).fit(X), som, X)


def test_callables_are_asked_for_again(path):
    steep = functools.partial(power, exponent=3)
    phases = [sw.Phase(0.2), sw.Phase(0.2, radius_decay=steep)]
    given = {"metric": city_block, "neighborhood": cone, "radius_decay": power}
    run = sw.Run(sw.SOM((3, 4), phases=phases, **given), NUMBERS)
    run.advance(40)
    sw.save(run, path)
    with pytest.raises(
        ValueError, match=r"neighborhood=cone, phase_1_radius_decay=partial, radius_d"
    ):
        sw.load(path, NUMBERS, metric=city_block)
    given["phase_1_radius_decay"] = steep
    with pytest.raises(TypeError, match="takes no learning_rate_decay="):
        sw.load(path, NUMBERS, learning_rate_decay=power, **given)
    assert_same_map(sw.load(path, NUMBERS, **given).finish(), run.finish(), NUMBERS)


@pytest.mark.parametrize(
    ("kind", "y"),
    [
        (sw.SOMClassifier, PENGUINS["species"][NUMBERS.index]),
        (sw.SOMClassifier, np.resize(["x", "yy"], len(NUMBERS))),
        (sw.SOMClassifier, np.resize(np.int8([3, -1]), len(NUMBERS))),
        (sw.SOMClassifier, NUMBERS["body_mass_g"] > 4000),
        (sw.SOMRegressor, NUMBERS["body_mass_g"]),
        (sw.SOMRegressor, NUMBERS.iloc[:, :2]),
    ],
)
def test_supervised_estimators_come_back(path, kind, y):
    model = kind(**SMALL, target_weight=0.5).fit(NUMBERS, y)
    sw.save(model, path)
    loaded = sw.load(path)
    assert type(loaded) is kind
    assert loaded.get_params() == model.get_params()
    np.testing.assert_array_equal(loaded.predict(PENGUINS), model.predict(PENGUINS), strict=True)
    assert_same_map(loaded.som_, model.som_, NUMBERS)


def test_a_run_takes_only_its_own_data(path):
    weights = np.ones(len(NUMBERS))
    sw.save(sw.Run(sw.SOM(**SMALL), NUMBERS, weights), path)
    changed = NUMBERS.copy()
    changed.iloc[200, 1] += 0.1
    for arguments, message in [
        ((), r"sw.load\(path, X, sample_weight"),
        ((NUMBERS,), r"sw.load\(path, X, sample_weight"),
        ((changed, weights), "not the run's data"),
        ((NUMBERS[::-1], weights), "not the run's data"),
        ((NUMBERS[1:], weights[1:]), "this data gives"),
        ((NUMBERS, weights * 2), "sample_weight is not"),
    ]:
        with pytest.raises(ValueError, match=message):
            sw.load(path, *arguments)
    assert sw.load(path, pl.from_pandas(NUMBERS[NUMBERS.columns[::-1]]), weights).step == 0


def test_a_saved_run_holds_no_rows_and_no_pickle(path):
    X = np.random.default_rng(0).normal(size=(20_000, 3))
    sw.save(sw.Run(sw.SOM(**SMALL), X, np.ones(len(X))), path)
    assert path.stat().st_size < 10_000
    with np.load(path, allow_pickle=False) as arrays:
        assert arrays["vectors"].shape == (12, 3)
    with zipfile.ZipFile(path) as archive:
        assert [n for n in archive.namelist() if not n.endswith(".npy")] == ["manifest.json"]


def test_a_full_disk_leaves_the_old_file(path, monkeypatch):
    sw.save(sw.SOM(**SMALL).fit(NUMBERS), path)
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="earlier file there is unchanged"):
        sw.save(sw.SOM(**SMALL).fit(PENGUINS), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has neither modes nor plain links.")
def test_saving_again_keeps_a_link_and_a_private_mode(path):
    path.touch(0o600)
    link = path.with_name("link")
    link.symlink_to(path)
    sw.save(sw.SOM(**SMALL).fit(NUMBERS), link)
    assert link.is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert sw.load(path).lattice_.shape == (3, 4)


def test_wrong_calls_are_explained(path):
    som = sw.SOM(**SMALL)
    with pytest.raises(NotFittedError):
        sw.save(som, path)
    with pytest.raises(TypeError, match="and then the path"):
        sw.save(path, som)
    with pytest.raises(ValueError, match="is a folder"):
        sw.save(som.fit(NUMBERS), path.parent)
    with pytest.raises(FileNotFoundError, match="no such folder"):
        sw.save(som, path / "map.som")
    sw.save(som, path)
    with pytest.raises(ValueError, match="needs no data"):
        sw.load(path, NUMBERS)
    with pytest.raises(TypeError, match=r"set_params\(columns="):
        sw.save(som.set_params(columns=iter([0])), path)
