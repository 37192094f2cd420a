import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError

import somwidget as sw
from somwidget.estimators import progress
from somwidget.training import batch, loop, online

X = sw.datasets.iris().drop(columns="species").to_numpy()


def new_som(**parameters):
    return sw.SOM(**{"shape": (4, 5), "random_state": 0} | parameters)


def interrupted(fit, data, module=online, name="train_online", after=False):
    """Press Ctrl-C just before, or just after, the third call of a function."""
    function, calls = getattr(module, name), iter([False, False, True])

    def interrupting(*args):
        now = next(calls)
        result = function(*args) if after or not now else None
        if now:
            raise KeyboardInterrupt
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, name, interrupting)
        with pytest.raises(KeyboardInterrupt) as caught:
            fit(data)
    return caught.value.__notes__[0]


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    ("algorithm", "module", "name"),
    [("online", online, "train_online"), ("online", loop, "Record"), ("batch", batch, "smooth")],
)
def test_after_ctrl_c_resume_gives_the_uninterrupted_result(algorithm, module, name, after):
    som, whole = new_som(algorithm=algorithm), new_som(algorithm=algorithm).fit(X)
    assert "resume()" in interrupted(som.fit, X, module, name, after)
    with pytest.raises(NotFittedError, match="resume"):
        som.predict(X)
    assert_array_equal(som.resume().prototypes_, whole.prototypes_)
    assert som.history_.equals(whole.history_)
    with pytest.raises(ValueError, match="no interrupted fit"):
        som.resume()


def test_ctrl_c_during_a_refit_keeps_the_earlier_map_whole_and_says_so():
    som = new_som().fit(X)
    earlier = som.predict(X)
    assert "the map that it had before" in interrupted(som.fit, X[:, :2])
    assert_array_equal(som.predict(X), earlier)
    assert_array_equal(som.resume().prototypes_, new_som().fit(X[:, :2]).prototypes_)


def test_resume_never_completes_a_fit_that_a_later_one_replaced():
    som = new_som()
    interrupted(som.fit, X)
    with pytest.raises(ValueError, match="infinite"):
        som.fit([[np.inf]])
    with pytest.raises(ValueError, match="no interrupted fit"):
        som.resume()


def test_a_pickle_holds_none_of_the_rows():
    many, som = np.tile(X, (100, 1)), new_som()
    interrupted(som.fit, many)
    assert len(pickle.dumps(som)) < 2000
    assert len(pickle.dumps(som.resume())) < 10_000


def test_only_a_long_fit_shows_a_progress_bar(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 1e9)
    quiet = new_som().fit(X)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    new_som(progress=False).fit(X)
    assert capsys.readouterr() == ("", "")
    assert_array_equal(new_som().fit(X).prototypes_, quiet.prototypes_)
    assert "100%" in capsys.readouterr().err


def test_partial_fit_shows_each_later_row_once_in_the_first_pieces_scaling():
    som = new_som(shape=(1, 1), learning_rate=0.5, shuffle=False).partial_fit(X)
    before, steps, factor = som.prototypes_, som.n_steps_, som.codebook_.encoding.factor
    som.partial_fit(X[:2] + 100)
    assert som.n_steps_ == steps + 2
    assert_allclose(som.prototypes_, before / 4 + X[0] / 4 + X[1] / 2 + 75, rtol=1e-6)
    assert_array_equal(som.codebook_.encoding.factor, factor)


def test_a_streams_hits_count_every_piece_once_despite_ctrl_c():
    som = new_som().partial_fit(X[:50])
    interrupted(som.partial_fit, np.tile(X, (10, 1)))
    assert som.state().hits.sum() == 50
    assert som.resume().state().hits.sum() == 1550


def test_partial_fit_follows_a_stream_that_drifts():
    som = new_som().partial_fit(X[:100])
    before = som.quantization_error(X[100:])
    for _ in range(10):
        som.partial_fit(X[100:])
    assert som.quantization_error(X[100:]) < 0.7 * before


def test_partial_fit_refuses_batch_training():
    switched = new_som(algorithm="batch").fit(X).set_params(algorithm="online")
    for som in new_som(algorithm="batch"), switched:
        with pytest.raises(ValueError, match="needs online training"):
            som.partial_fit(X)


def test_in_batch_a_weight_counts_as_so_many_rows():
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    som = new_som(algorithm="batch", radius=(2, 0.6))
    repeated = som.fit(X.repeat(weights, axis=0)).prototypes_
    assert_allclose(som.fit(X, sample_weight=weights).prototypes_, repeated, rtol=1e-5)


def test_a_row_of_no_weight_has_no_effect():
    som, weights = new_som(log_columns=[3]), np.arange(150) >= 50
    without = som.fit(X[50:]).prototypes_
    assert_allclose(som.fit(X, sample_weight=weights).prototypes_, without, rtol=1e-5)


def test_of_large_data_the_history_measures_a_sample():
    many = np.random.default_rng(0).normal(size=(5000, 2))
    som = new_som().fit(many)
    steps, sampled = som.history_.step, som.history_.quantization_error.iloc[-1]
    assert steps.tolist() == list(range(0, 15_001, 600))
    assert 0 < abs(sampled / som.quantization_error(many) - 1) < 0.05


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"algorithm": "sgd"}, "algorithm must be one of"),
        ({"algorithm": "batch", "learning_rate": 0.1}, "Batch training has no learning rate"),
        ({"algorithm": "batch", "learning_rate_decay": "linear"}, "no learning rate"),
        ({"algorithm": "batch", "phases": [sw.Phase(1, 0.1)]}, "out of the phase"),
        ({"algorithm": "batch", "steering": [{"step": 1, "learning_rate": 0.1}]}, "no learning"),
        ({"algorithm": "batch", "epochs": 2.5}, "a whole epoch"),
        ({"algorithm": "batch", "phases": [sw.Phase(0.5)]}, "a whole epoch"),
        ({"epochs": 3, "phases": [sw.Phase(1)]}, "Each Phase has its own epochs"),
        ({"epochs": 0}, "epochs must be a finite number above 0; got 0"),
        ({"phases": []}, "list of Phase"),
        ({"phases": sw.Phase(1)}, "list of Phase"),
        ({"phases": "three-phase"}, "'two-phase'"),
        ({"learning_rate": 1.5}, "at most 1; got 1.5"),
        ({"radius": (3, 2, 1)}, r"one number or \(start, end\)"),
        ({"radius": -1}, "radius must"),
        ({"radius_decay": "cosine"}, "or a callable; got 'cosine'"),
        ({"radius_decay": lambda progress: 2 * progress}, "between 0 and 1"),
        ({"neighborhood": "mexican_hat"}, "'triangle', or a callable"),
        ({"metric": "l2"}, "metric must be one of"),
        ({"metric": lambda row, prototypes: 1.0}, "one distance for each"),
        ({"metric": lambda row, prototypes: prototypes[:, 0] * np.nan}, "must be finite"),
        ({"init": "linear"}, "or an array"),
        ({"init": np.zeros((20, 3))}, r"needs \(20, 4\)"),
        ({"init": np.full((20, 4), np.nan)}, "nan in row 0, column 0"),
        ({"init": np.full((20, 4), 1e30)}, "too far from the data"),
        ({"init": np.zeros((20, 4)), "shape": None}, "give shape too"),
        ({"scale": True}, "scale must be one of"),
        ({"shuffle": "yes"}, "shuffle must be True or False"),
        ({"progress": "off"}, "progress must be True or False"),
        ({"random_state": -1}, "random_state must"),
        ({"steering": {"step": 1}}, "list of dicts"),
        ({"steering": [{"step": 10**9, "radius": 1}]}, "the run has only"),
    ],
)
def test_bad_parameters_are_refused_with_the_reason(parameters, message):
    with pytest.raises(ValueError, match=message):
        new_som(**parameters).fit(X)


@pytest.mark.parametrize(
    ("weights", "message"),
    [([1, 1], "one weight for each row"), ([1, -2, 1], "-2 for row 1"), ([0, 0, 0], "is zero")],
)
def test_bad_sample_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        new_som().fit(X[:3], sample_weight=weights)


def test_from_prototypes_takes_a_frame_and_no_scaling():
    frame = sw.datasets.iris().drop(columns="species")[:6]
    som = sw.SOM.from_prototypes(frame, (2, 3))
    assert_allclose(som.prototypes_, frame)
    assert som.predict(frame[frame.columns[::-1]]).tolist() == list(range(6))
    assert som.partial_fit(frame).partial_fit(frame).n_steps_ == 12
    with pytest.raises(ValueError, match="as they are"):
        sw.SOM.from_prototypes(frame, (2, 3), scale="standard")
