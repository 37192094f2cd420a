"""Sharing each node's totals with its neighborhood."""

from functools import reduce

import numpy as np

from somwidget import neighborhoods
from somwidget.arrays import Floats, Ints, blocks
from somwidget.kernels.runtime import each, one_blas_thread
from somwidget.kernels.update import spread
from somwidget.lattice import Lattice
from somwidget.training.config import Config

#: Smaller weights count as 0. Their products would be subnormal numbers, which are very slow.
LEAST_WEIGHT = 1e-140
# Large smoothings are cut into a fixed number of parts, so that no sum depends on the threads.
_PARTS, _WORK_OF_A_PART = 2, 1 << 25


def smooth(config: Config, lattice: Lattice, radius: float, totals: list[Floats]) -> list[Floats]:
    """Give Σⱼ h(i, j)·total[j] at each node i, for arrays that have a row for each node."""
    with one_blas_thread():
        if config.neighborhood == "gaussian" and lattice.sides:
            down, across = (_gaussian(distances, radius) for distances in lattice.sides)
            return [_by_sides(down, across, total) for total in totals]
        ends = np.cumsum([total.shape[1] for total in totals])
        return np.hsplit(_by_winners(config, lattice, radius, np.hstack(totals)), ends[:-1])


def _gaussian(distances: Floats, radius: float) -> Floats:
    weights = neighborhoods.weights("gaussian", distances.ravel(), np.array([radius]))
    weights[weights < LEAST_WEIGHT] = 0
    return weights.reshape(distances.shape)


def _by_sides(down: Floats, across: Floats, total: Floats) -> Floats:
    """Smooth across the rows and then down, as a Gaussian is the product of one for each side."""
    n_rows, n_kinds = len(down), len(across)
    grid = total.reshape(n_rows, -1, total.shape[1])
    smoothed, shared = np.empty((n_rows, grid[0].size)), np.empty(grid.shape)
    for target in range(n_kinds):
        for source in range(n_kinds):
            np.matmul(across[target, source], grid[source::n_kinds], out=shared[source::n_kinds])
        np.matmul(down[target::n_kinds], shared.reshape(n_rows, -1), out=smoothed[target::n_kinds])
    return smoothed.reshape(total.shape)


def _by_winners(config: Config, lattice: Lattice, radius: float, total: Floats) -> Floats:
    table, weights = config.distance_table(lattice), config.weights(lattice, np.array([radius]))
    weights[weights < LEAST_WEIGHT] = 0
    winners = np.flatnonzero(total.any(axis=1))
    n_parts = _PARTS if len(winners) * (total.size + 16 * len(total)) > _WORK_OF_A_PART else 1

    def from_part(part: Ints) -> Floats:
        smoothed = np.zeros(total.shape)
        for block in blocks(len(part), lattice.n_nodes, cells=1 << 18):
            nodes = part[block]
            h = np.empty((len(nodes), lattice.n_nodes))
            spread(weights, table.index, table.starts, table.run, table.stride, nodes, h)
            smoothed += h.T @ total[nodes]
        return smoothed

    return reduce(np.add, each(from_part, np.array_split(winners, n_parts)))
