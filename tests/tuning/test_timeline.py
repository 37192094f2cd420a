import math

import pytest
from numpy.testing import assert_array_equal

import somwidget as sw
from somwidget.data.table import as_table
from somwidget.tuning.timeline import Timeline

X = sw.datasets.wine().drop(columns="cultivar")
SOM = sw.SOM((5, 6), epochs=20, random_state=0)


def go(timeline, step):
    timeline.approach(step)
    while timeline.run.step < min(step, timeline.run.n_steps):
        timeline.advance_some(step)
    return timeline.snapshot().prototypes_


@pytest.mark.parametrize("budget", [0, 20_000, 1 << 28])
def test_any_step_comes_back_exactly_within_any_budget(budget):
    timeline, run, seen = Timeline(SOM, as_table(X), None, budget), sw.Run(SOM, X), {}
    for event in run.events(every=89):
        seen[event.step] = event.prototypes
        if event.step == 890:
            run.steer(radius=3)
    go(timeline, 890)
    timeline.steer(radius=3)
    go(timeline, math.inf)
    for step in [2670, 89, 979, 890, 3560, 801]:
        assert_array_equal(go(timeline, step), seen[step])
    kept = timeline.branch.checkpoints
    assert len(kept) == 1 or sum(vectors.nbytes for vectors in kept.values()) <= budget
    assert len(timeline.branches) == 1
    assert timeline.finished().history_.equals(run.finish().history_)


def test_steering_the_past_branches_and_keeps_the_old_future():
    timeline = Timeline(SOM, as_table(X), None)
    for step, radius in [(500, 2), (2000, 3)]:
        go(timeline, step)
        timeline.steer(radius=radius)
    old = go(timeline, math.inf)
    go(timeline, 1000)
    with pytest.raises(ValueError, match="radius"):
        timeline.steer(radius=-1)
    assert len(timeline.branches) == 1
    timeline.steer(radius=1)
    assert [(e["step"], e["radius"]) for e in timeline.run.steering] == [(500, 2), (1000, 1)]
    assert timeline.branch.origin == "run 1 steered at step 1,000"
    timeline.switch(timeline.branches[0])
    assert_array_equal(timeline.snapshot().prototypes_, old)


def test_reset_goes_back_to_the_unsteered_run_and_makes_it_only_once():
    timeline = Timeline(SOM, as_table(X), None)
    go(timeline, 100)
    timeline.steer(radius=0)
    for _ in range(2):
        timeline.switch(timeline.branches[0])
        timeline.reset()
        assert (timeline.run.step, timeline.run.steering, len(timeline.branches)) == (0, [], 2)
    assert_array_equal(go(timeline, math.inf), sw.Run(SOM, X).finish().prototypes_)
