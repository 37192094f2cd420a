"""One online step, taken apart."""

from dataclasses import dataclass

import numpy as np

from somwidget import neighborhoods
from somwidget.arrays import Floats
from somwidget.tuning.timeline import Timeline


@dataclass(frozen=True, eq=False)
class Update:
    """The numbers of one step: ``after = before + learning_rate * h * (x - before)``.

    Attributes
    ----------
    step : int
        Its number, from 1.
    row, bmu : int
        The position of the row that it shows, and the node that wins.
    x : array of shape (n_features,)
    learning_rate, radius : float
    grid_distances, h : array of shape (n_nodes,)
        Each node's distance from the BMU on the grid, and its weight.
    before, after : array of shape (n_nodes, n_features)
        The prototypes. ``after`` comes from the engine, and not from the formula.
    """

    step: int
    row: int
    bmu: int
    x: Floats
    learning_rate: float
    radius: float
    grid_distances: Floats
    h: Floats
    before: Floats
    after: Floats


def next_update(timeline: Timeline, rows: Floats) -> Update | None:
    """Take the next step on a copy of the run, unless the run has ended."""
    if timeline.run.finished:
        return None
    step, before = timeline.run.step, timeline.run.loop.codebook()
    loop = timeline.branch.at(step).loop
    loop.advance_to(step + 1)
    event, lattice = loop.event(), before.lattice
    assert event.row is not None
    assert event.bmu is not None
    table = loop.config.distance_table(lattice)
    distances = table.between(np.array(event.bmu), np.arange(lattice.n_nodes))
    (h,) = neighborhoods.weights(loop.config.neighborhood, distances, np.array([event.radius]))
    return Update(
        event.step,
        event.row,
        event.bmu,
        rows[event.row],
        event.learning_rate,
        event.radius,
        distances,
        h,
        before.prototypes,
        event.prototypes,
    )
