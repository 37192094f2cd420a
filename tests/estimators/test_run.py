import threading
from collections import Counter
from dataclasses import FrozenInstanceError

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import somwidget as sw

X = np.random.default_rng(0).normal(size=(10, 3))


def new_run(weights=None, data=X, **parameters):
    return sw.Run(sw.SOM(**{"shape": (3, 4), "random_state": 0} | parameters), data, weights)


@pytest.mark.parametrize(
    "length", [{"epochs": 2}, {"epochs": 2, "phases": "two-phase"}, {"phases": [sw.Phase(0.5)] * 4}]
)
def test_each_epoch_shows_every_row_once(length):
    events = list(new_run(**length).events())
    assert [event.step for event in events] == list(range(1, 21))
    first, second = ([event.row for event in events if event.epoch == e] for e in (0, 1))
    assert sorted(first) == sorted(second) == list(range(10))
    assert first != second


def test_without_shuffling_rows_keep_their_order_and_their_positions():
    holed = np.insert(X[:3], 1, np.nan, axis=0)
    events = new_run(data=holed, epochs=2, shuffle=False).events()
    assert [event.row for event in events] == [0, 2, 3, 0, 2, 3]


def test_rows_are_shown_in_proportion_to_their_weights():
    weights = [0, 3, 1, 1, 0.5, 0.5, 1, 1, 1, 1]
    shown = Counter(event.row for event in new_run(weights, epochs=200).events())
    assert_allclose([shown[row] / 180 for row in range(10)], weights, rtol=0.15)


def test_an_event_is_a_record_that_stays_true():
    run = new_run(epochs=5)
    event, then = next(run.events(every=7)), run.snapshot()
    run.finish()
    assert_array_equal(event.prototypes, then.prototypes_)
    assert event.quantization_error == then.quantization_error(X)
    assert event.topographic_error == then.topographic_error(X)
    with pytest.raises(FrozenInstanceError):
        event.step = 0
    with pytest.raises(ValueError, match="read-only"):
        event.prototypes[0] = 0


def test_a_batch_event_is_an_epoch():
    events = list(new_run(algorithm="batch", epochs=3).events())
    assert [(e.step, e.epoch, e.row, e.bmu) for e in events] == [
        (n + 1, n, None, None) for n in range(3)
    ]
    assert np.isnan(events[0].learning_rate)


def test_listeners_hear_multiples_and_the_last_step_until_they_leave():
    run, staying, leaving = new_run(epochs=2), [], []
    run.subscribe(lambda event: staying.append(event.step), every=8)
    unsubscribe = run.subscribe(lambda event: leaving.append(event.step), every=3)
    run.advance(7)
    unsubscribe()
    run.advance(1000)
    assert (staying, leaving) == ([8, 16, 20], [3, 6])
    assert repr(run) == "<Run at step 20 of 20>"


def test_a_failing_listener_leaves_a_run_that_goes_on():
    run = new_run()
    unsubscribe = run.subscribe(lambda event: 1 / 0, every=50)
    with pytest.raises(ZeroDivisionError):
        run.finish()
    unsubscribe()
    assert_array_equal(run.finish().prototypes_, new_run().finish().prototypes_)


def test_a_run_keeps_its_own_data_and_parameters():
    data, som = X.copy(), sw.SOM((3, 4), random_state=0)
    run = sw.Run(som, data)
    data[:], som.shape = 0, (9, 9)
    assert_array_equal(run.finish().prototypes_, new_run().finish().prototypes_)
    assert not hasattr(som, "prototypes_")


def test_steering_acts_at_the_next_step_and_keeps_the_ends():
    run = new_run(epochs=10, learning_rate=(0.5, 0.05), radius=(2, 0.5))
    run.advance(40)
    run.steer(learning_rate=0.9, radius=3)
    first, *_, last = run.events()
    assert (first.step, first.learning_rate, first.radius) == (41, 0.9, 3)
    assert (last.learning_rate, last.radius) == (0.05, 0.5)
    assert run.steering == [{"step": 40, "of": 100, "learning_rate": 0.9, "radius": 3.0}]


def test_a_rate_of_zero_freezes_the_map():
    run = new_run()
    run.advance(5)
    run.steer(learning_rate=0)
    assert_array_equal(run.snapshot().prototypes_, run.finish().prototypes_)


def test_a_dragged_slider_leaves_one_entry():
    run = new_run()
    for radius in 1, 2, 3:
        run.steer(radius=radius)
    assert [entry["radius"] for entry in run.steering] == [3]
    assert run.finish().history_.radius[0] == 3


def test_another_thread_steers_without_waiting_for_the_step():
    run = new_run(epochs=2)

    def steer_from_elsewhere(event):
        if event.step == 11:
            thread = threading.Thread(target=run.steer, kwargs={"radius": 2})
            thread.start()
            thread.join()

    run.subscribe(steer_from_elsewhere)
    assert run.finish().steering_ == [{"step": 11, "of": 20, "radius": 2}]


def test_a_log_is_scaled_to_a_run_of_another_length():
    run = new_run(epochs=20, steering=[{"step": 40, "of": 100, "radius": 3}])
    run.advance(80)
    assert run.radius == 3


def test_a_finished_run_trains_further_from_where_it_ended():
    run = new_run(epochs=10, radius=(2, 0.5))
    past = run.finish().history_
    with pytest.raises(ValueError, match=r"finished.*extend"):
        run.steer(radius=1)
    run.extend()
    assert (run.n_steps, run.radius) == (150, 0.5)
    run.extend(10, radius=2)
    run.advance(50)
    assert run.radius == 2
    assert run.finish().history_[: len(past)].equals(past)


def test_phases_have_their_own_lengths_and_schedules():
    phases = [sw.Phase(1, 0.9, (4, 2), radius_decay="linear"), sw.Phase(2, (0.2, 0.1), 1)]
    events = list(new_run(phases=phases).events())
    assert_allclose([e.radius for e in events], [*np.linspace(4, 2, 10), *[1] * 20])
    assert_allclose([e.learning_rate for e in events], [*[0.9] * 10, *np.geomspace(0.2, 0.1, 20)])


def test_the_two_phase_preset_is_coarse_and_then_ten_times_as_long():
    radii = [e.radius for e in new_run(phases="two-phase", epochs=11, radius=(4, 1)).events()]
    assert_allclose(radii, [*np.geomspace(4, 2, 10), *np.geomspace(2, 1, 100)])


@pytest.mark.parametrize("algorithm", ["online", "batch"])
def test_early_stopping_waits_for_a_narrow_radius(algorithm):
    given = {"algorithm": algorithm, "epochs": 500, "radius": (30, 0.1), "tol": 0.9}
    stopped, whole = (new_run(early_stopping=s, **given).finish() for s in (True, False))
    assert stopped.n_steps_ < whole.n_steps_
    assert stopped.history_.equals(whole.history_[: len(stopped.history_)])
    assert (stopped.history_.radius <= 1).sum() == 1 + stopped.n_iter_no_change


def test_a_replay_does_not_stop_early_before_a_change_that_the_run_saw():
    given = {"epochs": 100, "radius": (3, 0.5), "early_stopping": True, "tol": 0.9}
    run = new_run(**given)
    run.advance(500)
    run.steer(radius_end=3)
    assert new_run(steering=run.steering, **given).finish().n_steps_ == run.finish().n_steps_ > 500


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda run: run.steer(sigma=1), ValueError, "'radius'.*got 'sigma'"),
        (lambda run: run.steer(learning_rate=2), ValueError, "at most 1; got 2"),
        (lambda run: run.steer(radius=1, radius_decay="fast"), ValueError, "radius_decay must"),
        (lambda run: run.steer(radius=np.nan), ValueError, "finite"),
        (lambda run: run.extend(0), ValueError, "steps must"),
        (lambda run: run.advance(-1), ValueError, "at least 0"),
        (lambda run: run.events(every=0), ValueError, "every must"),
        (lambda run: run.subscribe(3), TypeError, "function of one event"),
        (lambda run: sw.Run(X, sw.SOM()), TypeError, "a SOM and then the data"),
        (lambda run: new_run(algorithm="batch").steer(learning_rate=0.1), ValueError, "Batch"),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse, error, message):
    run = new_run()
    with pytest.raises(error, match=message):
        misuse(run)
    assert (run.step, run.steering) == (0, [])
