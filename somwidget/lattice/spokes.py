"""Which neighbor lies in which direction on the page."""

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.lattice.base import Lattice
from somwidget.lattice.grid import HEX_ROW_HEIGHT


def spokes(lattice: Lattice, centers: Floats) -> tuple[Floats, Ints]:
    """Give the steps from a cell to those round it, and each node's edge along each step.

    The edges have shape ``(n_nodes, n_steps)``, and are -1 where no neighbor lies that way.
    """
    turns = np.linspace(0, 2 * np.pi, 6 if lattice.grid == "hex" else 8, endpoint=False)
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    tails, heads = np.concatenate([lattice.edges, lattice.edges[:, ::-1]]).T
    offsets = _short_way(lattice, centers[tails], centers[heads])
    likeness = offsets @ directions.T / np.linalg.norm(offsets, axis=1, keepdims=True)
    # A sphere's cells are turned and sheared, so there the nearest direction must do.
    least = 0.0 if lattice.topology == "sphere" else 0.99
    edges = np.full((lattice.n_nodes, len(turns)), -1)
    for step, fit in enumerate(likeness.T):
        best_last = np.argsort(fit)
        best_last = best_last[fit[best_last] > least]
        edges[tails[best_last], step] = best_last % len(lattice.edges)
    return (directions if lattice.grid == "hex" else directions.round()), edges


def _short_way(lattice: Lattice, tails: Floats, heads: Floats) -> Floats:
    offsets = heads - tails
    if lattice.topology == "sphere":
        crosses = (tails[:, 0] * heads[:, 0] < 0) & (np.abs(offsets[:, 0]) > 2)
        offsets[crosses, 0] = np.sign(tails[crosses, 0])
    elif lattice.topology != "plane":
        rows, columns = lattice.shape
        period = np.array([columns, rows * (HEX_ROW_HEIGHT if lattice.grid == "hex" else 1)])
        offsets -= np.where(np.abs(offsets) > 1.01, np.sign(offsets) * period, 0)
    return offsets
