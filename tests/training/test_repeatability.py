"""The result depends on data, parameters, seed and steering log alone, bit for bit."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_limits

import somwidget as sw
from somwidget.schedules import DECAYS
from tests.strategies import cases, generators, pick, seeded


def assert_same(one, other):
    assert_array_equal(one.prototypes_, other.prototypes_)
    assert_frame_equal(one.history_, other.history_, check_exact=True)


def varied(case, generator):
    batch = case.parameters["algorithm"] == "batch"
    # Over 4,000 steps the radius is held, and the rows' order is drawn in several parts.
    long = 12 if batch or callable(case.parameters["metric"]) else 700
    return case.parameters | {
        "epochs": pick(generator, 3, 8, long),
        "phases": pick(generator, None, "two-phase"),
        "early_stopping": pick(generator, False, True),
        "tol": 0.05,
    }


def some_change(generator, batch):
    quantity = "radius" if batch else pick(generator, "radius", "learning_rate")
    value = pick(generator, 0.0, *generator.random(3)) * (4 if quantity == "radius" else 1)
    settings = {
        quantity: value,
        f"{quantity}_end": value,
        f"{quantity}_decay": pick(generator, *DECAYS),
        f"{quantity}_decay_speed": generator.uniform(0.2, 5),
    }
    return dict([pick(generator, *settings.items())])


@seeded(40)
@given(cases, generators)
def test_chunks_listeners_and_resuming_change_nothing(case, generator):
    som = sw.SOM(**varied(case, generator))
    run = sw.Run(som, case.X, case.weights)
    longest = run.n_steps // 3 + 1
    while not run.finished:
        every = int(generator.integers(longest // 5, longest)) + 1
        run.subscribe(lambda event: event.topographic_error, every)
        run.advance(pick(generator, 1, int(generator.integers(longest + 1))))
        if pick(generator, False, True):
            run = sw.Run(
                pickle.loads(pickle.dumps(run.snapshot())), case.X, case.weights, resume=True
            )
    assert_same(run.finish(), som.fit(case.X, sample_weight=case.weights))


@seeded(40)
@given(cases, generators)
def test_a_steering_log_replays_exactly(case, generator):
    parameters = varied(case, generator)
    batch = parameters["algorithm"] == "batch"
    run = sw.Run(sw.SOM(**parameters), case.X, case.weights)
    longest = run.n_steps // 2 + 1
    for _ in range(7):
        run.advance(pick(generator, 0, *generator.integers(longest, size=2).tolist()))
        if run.finished or generator.random() < 0.1:
            run.extend(longest, **some_change(generator, batch))
        else:
            run.steer(**some_change(generator, batch))
    steered = run.finish()
    replay = sw.SOM(**parameters, steering=json.loads(json.dumps(run.steering)))
    assert_same(replay.fit(case.X, sample_weight=case.weights), steered)
    assert replay.steering_ == run.steering


def test_one_step_at_a_time_equals_the_fused_kernel():
    X, som = sw.datasets.penguins(), sw.SOM((9, 16), epochs=3, random_state=0)
    run = sw.Run(som, X)
    assert sum(1 for _ in run.events()) == run.n_steps
    assert_same(run.finish(), som.fit(X))


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_the_number_of_threads_changes_nothing(algorithm, monkeypatch):
    X = np.random.default_rng(0).normal(size=(3000, 100))
    som = sw.SOM((30, 30), algorithm=algorithm, epochs=2, random_state=0)
    on_all = sw.Run(som, X).finish()
    monkeypatch.setattr("somwidget.kernels.runtime._cpus", lambda: 1)
    with threadpool_limits(1):
        assert_same(som.fit(X), on_all)


def test_a_drawn_seed_is_recorded_and_the_global_generator_untouched():
    X, before = sw.datasets.iris(), pickle.dumps(np.random.get_state())  # noqa: NPY002
    first, second = (sw.SOM((3, 3), init="random").fit(X) for _ in range(2))
    assert pickle.dumps(np.random.get_state()) == before  # noqa: NPY002
    assert (first.prototypes_ != second.prototypes_).any()
    assert_same(sw.SOM((3, 3), init="random", random_state=first.random_state_).fit(X), first)


@pytest.mark.parametrize(
    ("shape", "grid", "topology"),
    [((9, 8), "hex", "plane"), ((8, 16), "rect", "torus"), ((3, 70), "hex", "cylinder")],
)
def test_a_neighborhood_that_is_laid_out_equals_one_that_is_looked_up(shape, grid, topology):
    # A radius that is held for many steps is laid out, but never for a single step.
    X = np.random.default_rng(0).normal(size=(200, 3))
    som = sw.SOM(shape, grid=grid, topology=topology, radius=1.5, epochs=3, random_state=0)
    run = sw.Run(som, X)
    while not run.finished:
        run.advance(1)
    assert_same(run.finish(), som.fit(X))
