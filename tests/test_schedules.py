import numpy as np
import pytest
from numpy.testing import assert_allclose

from somwidget.schedules import DECAYS, Curve, Schedule
from tests.strategies import squared

STEPS = np.arange(1001)
every_decay = pytest.mark.parametrize("decay", [*DECAYS, squared])


@every_decay
def test_a_decay_to_zero_is_smooth_and_gets_there_at_the_last_step(decay):
    values = Curve.between(0, 1000, 3, 0, decay).at(STEPS)
    assert (values[0], values[-1]) == (3, 0)
    assert (np.diff(values) < 0).all()
    assert np.abs(np.diff(values)).max() < 0.1
    assert values[500] > 0.1


@every_decay
def test_bending_with_nothing_changed_keeps_the_curve(decay):
    curve = Curve.between(0, 1000, 3, 0.5, decay)
    assert_allclose(curve.bent(200).bent(600).at(STEPS[600:]), curve.at(STEPS[600:]))


@every_decay
@pytest.mark.parametrize("speed", [0.5, 3])
def test_speed_moves_the_fall_with_no_jump_and_the_same_end(decay, speed):
    curve = Curve.between(0, 1000, 3, 0.5, decay)
    change = curve.bent(300, speed=speed).at(STEPS[300:]) - curve.at(STEPS[300:])
    assert change[0] == change[-1] == 0
    assert (np.sign(change[1:-1]) == np.sign(1 - speed)).all()


@every_decay
def test_the_end_gives_way_only_while_the_value_is_below_it(decay):
    low = Curve.between(0, 1000, 3, 0.5, decay).bent(300, value=0.0)
    assert not low.at(STEPS[300:]).any()
    raised = low.bent(400, value=2.0)
    assert (raised.value(400), raised.value(1000)) == (2, 0.5)


def test_a_held_value_changes_only_at_fixed_steps():
    values = Curve.between(0, 9, 9, 0, "linear", hold=4).at(STEPS[:10])
    assert_allclose(values, [9, 9, 9, 9, 5, 5, 5, 5, 1, 0])


def test_a_schedule_gives_each_step_to_the_curve_that_rules_it():
    first = Curve.between(0, 4, 4, 0, "linear")
    schedule = Schedule((first,)).with_curve(first.bent(2, value=6))
    assert_allclose(schedule.at(np.array([0, 4, 3, 2, 1])), [4, 0, 3, 6, 3])
    assert schedule.at(STEPS[:0]).size == 0
