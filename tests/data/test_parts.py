"""Data that is not in memory, on Dask's threads. test_cluster.py has worker processes."""

import tracemalloc

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_matrix

import somwidget as sw
from somwidget.data import parts

SMALL = {"shape": (4, 5), "epochs": 3, "random_state": 0}


def blobs(n_rows=600):
    generator = np.random.default_rng(0)
    centers = generator.normal(size=(5, 4)) * 4
    # Sorted, so that no part is like the whole.
    return centers[np.sort(generator.integers(5, size=n_rows))] + generator.normal(size=(n_rows, 4))


def mapped(folder, X):
    np.save(folder / "X.npy", X)
    return np.load(folder / "X.npy", mmap_mode="r")


def frame(X, n_parts=3):
    return dd.from_pandas(pd.DataFrame(X).rename(columns="x{}".format), npartitions=n_parts)


def agree(X, parted, weights=None, **parameters):
    ours = sw.SOM(**SMALL | parameters).fit(parted, sample_weight=weights)
    theirs = sw.SOM(algorithm="batch", **SMALL | parameters).fit(X, sample_weight=weights)
    assert ours.prototype_names_ == theirs.prototype_names_
    assert_allclose(ours.prototypes_, theirs.prototypes_, rtol=1e-5, atol=1e-5)
    assert_allclose(ours.history_, theirs.history_, rtol=1e-5)
    assert_allclose(ours.state().hits, theirs.state().hits)
    assert (ours.n_empty_rows_, ours.algorithm) == (theirs.n_empty_rows_, "auto")
    return ours


@pytest.fixture(params=["memmap", "array", "frame"])
def wrap(request, tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_CELLS_OF_A_PART", 800)
    return {
        "memmap": lambda X: mapped(tmp_path, X),
        "array": lambda X: da.from_array(X, chunks=(200, 3)),
        "frame": frame,
    }[request.param]


def test_gaps_weights_and_logs_give_what_they_give_in_memory(wrap):
    X, weights = blobs(), np.arange(600) % 4
    X[::7, 1] = X[:200, 2] = X[5] = X[200:400] = np.nan
    data = wrap(X)
    som = agree(X, data, weights, log_columns=[0], init="sample")
    assert_array_equal(som.predict(data), som.predict(X))
    assert_array_equal(som.hits(data), som.hits(X))
    assert_allclose(som.transform(data), som.transform(X))
    assert_allclose(som.distances(data), som.distances(X))
    assert sw.quality(som, data) == pytest.approx(sw.quality(som, X))
    for error in (som.quantization_error, som.topographic_error, som.score):
        assert error(data) == pytest.approx(error(X))
        assert error(data, sample_weight=weights) == pytest.approx(error(X, sample_weight=weights))


def test_rows_with_gaps_are_shortened_by_the_whole_data_under_the_dot_product():
    X = blobs()
    X[::3, 1] = np.nan
    agree(X, da.from_array(X, chunks=(60, 4)), metric="dot")


def test_levels_are_those_of_all_partitions_and_an_empty_partition_is_passed():
    df = sw.datasets.penguins()
    data = dd.from_pandas(df, npartitions=5)
    agree(df[100:], data.map_partitions(lambda part: part[part.index >= 100]), shape=None)


def test_a_bad_cell_is_named_by_its_row_in_the_whole(wrap):
    X = blobs()
    X[431, 2] = np.inf
    with pytest.raises(ValueError, match=r"'x2' has an infinite value in row 431\."):
        sw.SOM().fit(wrap(X))


def test_a_saved_run_goes_on_with_the_same_data_only(wrap, tmp_path):
    data = wrap(blobs())
    run = sw.Run(sw.SOM(**SMALL), data)
    run.advance()
    sw.save(run, tmp_path / "run.som")
    again = sw.load(tmp_path / "run.som", data).finish()
    assert_array_equal(again.prototypes_, run.finish().prototypes_)
    with pytest.raises(ValueError, match="not the run's data"):
        sw.load(tmp_path / "run.som", wrap(blobs()[::-1]))


def test_a_target_shapes_the_map_as_in_memory():
    X = blobs()
    ours = sw.SOMRegressor(target_weight=1, **SMALL).fit(frame(X), X[:, 0])
    theirs = sw.SOMRegressor(target_weight=1, algorithm="batch", **SMALL).fit(X, X[:, 0])
    assert_allclose(ours.predict(frame(X)), theirs.predict(X), rtol=1e-4)


def test_a_mapped_array_trains_online_if_asked(tmp_path):
    X = blobs()
    data, online = mapped(tmp_path, X), sw.SOM(**SMALL).fit(X).prototypes_
    assert_allclose(sw.SOM(algorithm="online", **SMALL).fit(data).prototypes_, online)
    assert_allclose(sw.SOM(**SMALL).partial_fit(data).prototypes_, online)


def test_joblibs_own_mapping_does_not_change_the_algorithm():
    def steps(X):
        return type(X), sw.Run(sw.SOM(shape=(2, 2), epochs=1), X).n_steps

    assert joblib.Parallel(2, max_nbytes=1)([joblib.delayed(steps)(blobs())]) == [(np.memmap, 600)]


def test_a_mapped_array_is_never_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_CELLS_OF_A_PART", 1 << 18)
    data = mapped(tmp_path, np.random.default_rng(0).random((400_000, 64), np.float32))
    som = sw.SOM(shape=(2, 2), epochs=1).fit(data[:100])
    tracemalloc.start()
    try:
        som.fit(data).quantization_error(data)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < data.nbytes / 2


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda X: sw.SOM(algorithm="online").fit(X), "would load a whole partition"),
        (lambda X: sw.Run(sw.SOM().fit(blobs()), X, resume=True).extend(), "a whole partition"),
        (lambda X: sw.SOM(learning_rate=0.1).fit(X), "not in memory is trained in batch"),
        (lambda X: sw.SOM().partial_fit(X), "one computed partition at a time"),
        (lambda X: sw.sweep(X), "Give it a sample"),
        (lambda X: sw.annotate(sw.SOM().fit(blobs()), X), "map_partitions"),
        (lambda X: sw.impute(sw.SOM().fit(blobs()), X), "map_partitions"),
        (lambda _: sw.SOM().fit(da.eye(4).map_blocks(csr_matrix)), "has sparse chunks"),
        (lambda X: sw.SOM().fit(X["x0"]), "must have rows and columns"),
        (lambda X: sw.SOM().fit(X[X["x0"] > 99]), "has 0 rows"),
    ],
)
def test_what_cannot_be_done_says_why(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call(frame(blobs()))


def test_an_old_dask_gets_the_install_command(monkeypatch):
    data = frame(blobs())
    monkeypatch.setattr(dask, "__version__", "2024.2.1")
    with pytest.raises(ImportError, match=r'pip install "\.\[dask\]"'):
        sw.SOM().fit(data)


def test_a_file_that_changes_during_a_run_is_noticed(tmp_path):
    X = [blobs()]
    data = dd.from_map(lambda _: pd.DataFrame(X[0], columns=list("abcd")), [tmp_path])
    run = sw.Run(sw.SOM(**SMALL), data)
    X[0] = blobs(500)
    with pytest.raises(ValueError, match="had 600 rows, and now has 500"):
        run.advance()


def test_the_dashboard_trains_on_all_rows_and_shows_a_sample(wrap, monkeypatch, tmp_path):
    monkeypatch.setattr(parts, "_SAMPLE_ROWS", 150)
    X, weights = blobs(), 1 + np.arange(600) % 2
    data = wrap(X)
    ex = sw.explore(data, color=X[:, 0] > 0, sample_weight=weights, play=False, **SMALL)
    try:
        som, frame = ex.result(), ex.scene.frame
        positions = ex.subject.table.positions
        assert (len(frame.rows), frame.sampled, som.state().hits.sum()) == (150, True, 900)
        assert_array_equal(frame.matches.best, som.predict(X[positions]))
        assert frame.errors[0] == pytest.approx(
            som.quantization_error(X[positions], weights[positions])
        )
        ex.selected_nodes = [0, 4, 19]
        assert_array_equal(np.asarray(ex.selected_rows), X[np.isin(som.predict(X), [0, 4, 19])])
        ex.n_clusters = 2
        assert len(ex.stability(1).changes) == 150
        ex.to_html(tmp_path / "page.html", rows=True)
        assert "a sample of 150 rows" in (tmp_path / "page.html").read_text("utf-8")
        for refused in (ex.annotate, lambda: ex.find(3), lambda: sw.compare(ex, ex)):
            with pytest.raises(ValueError, match="needs all 600 rows in memory"):
                refused()
        names = {"X": data, "weights": weights}
        exec(ex.code(), names)
        assert_array_equal(names["som"].prototypes_, som.prototypes_)
        assert 'algorithm="batch"' in ex.code()
        assert ex.failure is None
    finally:
        ex.close()
