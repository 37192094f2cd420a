import subprocess
import sys
import threading

import joblib
import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_info

import somwidget as sw
from somwidget.tuning.grid import settings
from somwidget.tuning.search import Search
from tests.tuning.gate import Gate

IRIS = sw.datasets.iris().drop(columns="species")
GRID = {"shape": [(3, 3), (6, 8)], "radius": [(3, 0.5), (3, 0.05), 3]}
ERRORS = ["holdout_quantization_error", "holdout_topographic_error"]


@pytest.fixture(scope="module")
def found():
    return sw.sweep(IRIS, **GRID)


def test_each_row_is_the_map_that_fit_gives_without_the_held_out_rows(found):
    results, held = found.results, found.split.holdout > 0
    assert (len(results), held.sum()) == (18, 30)
    assert len(results[["shape", "radius", "seed"]].drop_duplicates()) == 18
    for number, row in results.iloc[::4].iterrows():
        som = sw.SOM(row["shape"], radius=row.radius, random_state=row.seed).fit(IRIS[~held])
        np.testing.assert_allclose(found[number].som.prototypes_, som.prototypes_, rtol=1e-4)
        pd.testing.assert_frame_equal(found[row].som.history_, som.history_, rtol=1e-4)
        for prefix, rows in {"": IRIS[~held], "holdout_": IRIS[held]}.items():
            assert row[prefix + "quantization_error"] == pytest.approx(som.quantization_error(rows))
            assert row[prefix + "topographic_error"] == som.topographic_error(rows)


def test_held_out_rows_have_no_say_in_the_map(found):
    X = IRIS.copy()
    X[found.split.holdout > 0] *= 3
    other = sw.sweep(X, shape=(3, 3), radius=(3, 0.5), seeds=1)
    np.testing.assert_array_equal(other[0].som.prototypes_, found[0].som.prototypes_)


def test_the_summary_has_means_spreads_and_the_true_front(found):
    summary, groups = found.summary, found.results.groupby(found.results.index // 3)[ERRORS]
    np.testing.assert_allclose(summary[ERRORS], groups.mean())
    np.testing.assert_allclose(summary[[name + "_std" for name in ERRORS]], groups.std(), atol=1e-9)
    points = summary[ERRORS].to_numpy().tolist()
    beaten = [any(q <= a and t <= b and [q, t] != [a, b] for q, t in points) for a, b in points]
    assert summary.pareto.tolist() == [not lost for lost in beaten]
    assert 0 < sum(beaten) < len(beaten)


def test_the_suggestion_balances_the_errors_and_says_why(found):
    suggestion, (_, row) = found.suggestion, *found.summary.query("suggested").iterrows()
    assert suggestion.parameters == {"shape": (6, 8), "radius": (3, 0.5)}
    assert row.pareto
    assert f"{row.holdout_topographic_error:.1%}" in suggestion.reason
    assert suggestion.som.fit(IRIS).lattice_.shape == (6, 8)


def test_a_bigger_map_must_earn_its_size_on_the_held_out_rows():
    noise = np.random.default_rng(0).normal(size=(120, 40))
    found = sw.sweep(noise, shape=[(2, 2), (12, 12)])
    assert found.summary.quantization_error.idxmin() == 1
    assert found.suggestion.parameters["shape"] == (2, 2)


def test_scalings_and_metrics_are_never_ranked_against_each_other():
    given = {"scale": ["auto", "standard", "minmax"], "metric": ["euclidean", "manhattan"]}
    found = sw.sweep(IRIS, shape=[(3, 3), (5, 5)], seeds=1, **given)
    summary = found.summary.sort_index()
    assert summary.space.tolist() == [0, 1, 0, 1, 2, 3] * 2
    assert summary.groupby("space").suggested.sum().tolist() == [1] * 4
    assert summary.groupby("space").pareto.any().all()
    # The errors under minmax are the smallest, only because its units are.
    assert summary.holdout_quantization_error.idxmin() in summary.query("space == 2").index
    assert found.suggestion.parameters["scale"] == "auto"
    assert "Only settings that measure distance as" in found.suggestion.reason


def test_a_failure_is_reported_and_the_rest_is_kept():
    with pytest.warns(UserWarning, match=r"2 of 4 maps failed.*shape=\(3, 4\).*odd number"):
        found = sw.sweep(IRIS, shape=[(3, 4), (4, 4)], topology="torus", seeds=2)
    results = found.results
    assert results.failure.notna().tolist() == [True, True, False, False]
    assert results.quantization_error.isna().tolist() == [True, True, False, False]
    assert found.suggestion.parameters["shape"] == (4, 4)
    with pytest.raises(ValueError, match=r"Row 0 .* failed.*odd number"):
        _ = found[0].som


def test_with_no_map_the_suggestion_gives_the_cause():
    found = sw.sweep(IRIS, shape=[10, 10], wait=False)
    assert found.summary.empty
    with pytest.raises(ValueError, match=r"All failed.*shape must be"):
        _ = found.suggestion


def test_stopping_keeps_what_has_finished_and_starts_no_more():
    gate = Gate()
    decays = ["linear", gate, "inverse"]
    found = sw.sweep(IRIS, shape=(3, 3), radius_decay=decays, n_jobs=1, wait=False)
    gate.wait_until_reached()
    assert found.running
    found.stop()
    assert found.results.radius_decay.tolist() == ["linear"]
    gate.open()
    found.close()
    assert len(found.results) == 1
    assert not found._thread.is_alive()
    with pytest.raises(ValueError, match="had not finished"):
        found[3]


def test_reading_the_results_waits_for_the_end():
    gate = Gate()
    found = sw.sweep(IRIS, shape=(3, 3), radius_decay=["linear", gate], n_jobs=1, wait=False)
    gate.wait_until_reached()
    threading.Thread(target=gate.open).start()
    assert len(found.results) == 6


def test_ctrl_c_in_a_script_returns_what_has_finished(monkeypatch):
    gate, wait = Gate(), threading.Event.wait

    def interrupted(event, timeout=None):
        if sys._getframe(1).f_code is Search._wait_for.__code__ and not event.is_set():
            gate.wait_until_reached()
            raise KeyboardInterrupt
        return wait(event, timeout)

    monkeypatch.setattr(threading.Event, "wait", interrupted)
    with pytest.warns(UserWarning, match="stopped after 1 of 6"):
        found = sw.sweep(IRIS, shape=(3, 3), radius_decay=["linear", gate], n_jobs=1)
    gate.open()
    found.close()
    assert len(found.results) == 1


def test_joblibs_configuration_is_followed_and_changes_no_result(found):
    blas = [pool["num_threads"] for pool in threadpool_info()]
    used = []

    class Counting(joblib.parallel.ThreadingBackend):
        # Like the multiprocessing back end, it gives no result before all are done.
        supports_retrieve_callback = supports_return_generator = False

        def configure(self, n_jobs=1, *args, **kwargs):
            used.append(n_jobs)
            return super().configure(n_jobs, *args, **kwargs)

        def retrieve_result(self, out, timeout=None):
            return out.get()

    with joblib.parallel_config(Counting(nesting_level=0), n_jobs=3):
        other = sw.sweep(IRIS, **GRID)
    other.close()
    assert used == [3]
    pd.testing.assert_frame_equal(other.results, found.results, check_exact=True)
    assert [pool["num_threads"] for pool in threadpool_info()] == blas


def test_a_plain_script_can_use_processes_and_imports_no_widgets():
    script = """if True:
        import sys, joblib, somwidget as sw
        given = dict(shape=[(3, 3), (4, 4)], seeds=2)
        with joblib.parallel_config("loky", n_jobs=2):
            apart = sw.sweep(sw.datasets.iris(), **given)
        assert apart.results.equals(sw.sweep(sw.datasets.iris(), **given).results)
        assert apart.results.failure.isna().all() and apart.suggestion
        assert not {"ipywidgets", "bqplot", "anywidget", "traitlets"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_columns_are_chosen_as_explore_chooses_them():
    frame = IRIS.assign(id=range(150), kind=["a", "b"] * 75, target=np.linspace(0, 1, 150))
    found = sw.sweep(frame, color="target", shape=(3, 3), seeds=[5])
    assert found[0].som.prototype_names_ == list(IRIS) == found.suggestion.parameters["columns"]
    assert found.results.seed.tolist() == [5]


def test_with_nothing_held_out_the_training_errors_rank():
    found = sw.sweep(IRIS, holdout=0, shape=[(3, 3), (5, 5)], seeds=1)
    assert found.results[ERRORS].isna().all(axis=None)
    assert "training rows" in found.suggestion.reason


@pytest.mark.parametrize(
    ("given", "count"),
    [
        ({"radius": (3, 1)}, 1),
        ({"radius": [3, 1], "epochs": range(1, 4)}, 6),
        ({"learning_rate": np.linspace(0.1, 0.5, 5)}, 5),
        ({"columns": ["a", "b"], "column_weights": [1, 2], "phases": [sw.Phase(1)] * 2}, 1),
        ({"log_columns": [None, ["a"]], "init": ["pca", np.zeros((4, 2))]}, 4),
        ({"init": np.zeros((4, 2))}, 1),
    ],
)
def test_a_list_is_swept_unless_it_is_one_value(given, count):
    assert len(settings(given)) == count


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"raduis": [1]}, "raduis"),
        ({"radius": []}, "radius is an empty list"),
        ({"seeds": [1, 1]}, "different seeds"),
        ({"holdout": 1}, "none of the 150 rows"),
        ({"random_state": [0, 1]}, "seeds="),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments_are_refused_at_once(given, message):
    with pytest.raises(ValueError, match=message):
        sw.sweep(IRIS, **given)
