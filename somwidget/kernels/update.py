"""Moving prototypes: a row at a time online, and by sums in batch."""

from typing import Any

import numpy as np

from somwidget.arrays import Floats, Ints
from somwidget.kernels.distances import (
    TINY,
    length_of,
    nearest,
    tile_distances,
    with_feature,
    with_tile,
)
from somwidget.kernels.lanes import (
    VECTOR_BYTES,
    all_at_most,
    fill,
    higher,
    load,
    multiply_add,
    root,
    store,
)
from somwidget.kernels.runtime import kernel, part
from somwidget.metrics import COSINE

#: As ``winner``: the kernel is to search for itself.
SEARCH = -1

# A neighborhood that serves so many steps is looked up once for every offset, and then copied.
_WORTH_LAYING = 16


@part
def _spread(
    weights: Floats,
    table: int,
    index: Ints,
    starts: Ints,
    run: int,
    stride: int,
    winner: int,
    out: Floats,
    slot: int,
) -> None:
    """Look up every node's weight for one winner; see `DistanceTable` for the addressing."""
    for line in range(len(starts) // run):
        # Unsigned, so that Numba leaves out its check for negative indices.
        source, target = np.uint64(starts[winner] + line * stride), np.uint64(line * run)
        for k in range(np.uint64(run)):
            out[slot, target + k] = weights[table, index[source + k]]


@part
def _copy_runs(laid: Floats, start: int, run: int, stride: int, n_nodes: int, h: Floats) -> None:
    """Do as `_spread` does, from weights that are laid out already. It overruns by a tile."""
    width = VECTOR_BYTES // h.itemsize
    for line in range(n_nodes // run):
        for k in range(0, run, width):
            store(h, line * run + k, load(laid, start + line * stride + k))
    store(h, n_nodes, fill(h, 0.0))


@part
def _moved(tiles: Floats, offset: int, value: float, share: Any) -> Any:
    """Move one feature of one tile toward a value, m += α·h·(x − m), and give it back."""
    m = load(tiles, offset)
    if value == value:
        m = multiply_add(share, fill(tiles, value) - m, m)
        store(tiles, offset, m)
    return m


@part
def _normalize(tiles: Floats, tile: int) -> None:
    size, width = tiles.shape[1] * tiles.shape[2], tiles.shape[2]
    squares = fill(tiles, 0.0)
    for offset in range(tile * size, (tile + 1) * size, width):
        squares = multiply_add(load(tiles, offset), load(tiles, offset), squares)
    shrink = fill(tiles, 1.0) / higher(root(squares), fill(tiles, TINY))
    for offset in range(tile * size, (tile + 1) * size, width):
        store(tiles, offset, load(tiles, offset) * shrink)


@kernel
def train_online(
    tiles: Floats,
    metric: int,
    unit_length: bool,
    index: Ints,
    starts: Ints,
    run: int,
    stride: int,
    h: Floats,
    laid: Floats,
    state: Ints,
    rows: Floats,
    searched: Floats,
    rates: Floats,
    weights: Floats,
    tables: Ints,
    first: int,
    stop: int,
    winner: int,
) -> None:
    """Do steps ``first`` to ``stop`` of a window.

    Step ``s`` finds the winner for ``searched[s]``, and moves the nodes toward ``rows[s]`` at
    the rate ``rates[s]``, with the neighborhood ``weights[tables[s]]``. ``state`` is (steps done,
    last winner). It is kept here, with the prototypes, so that no interrupt falls between them.
    ``laid`` is room for a weight at each place of ``index`` and a tile more, or else is empty.
    """
    n_tiles, n_features, width = tiles.shape
    searching, laid_table = winner == SEARCH, -1
    for step in range(first, stop + 1):
        # The last step's update and this step's search share one sweep over the prototypes.
        searches = searching and step < stop
        rate = fill(tiles, rates[step - 1] if step > first else 0.0)
        length = length_of(searched, step, metric) if searches else 1.0
        leaders = fill(tiles, np.inf), fill(tiles, 0.0)
        for place in range(n_tiles):
            # To and fro, so that a sweep begins with the tiles that are still in the cache.
            tile = place if step % 2 else n_tiles - 1 - place
            base = tile * n_features * width
            share = load(h, tile * width) * rate
            moves = all_at_most(fill(tiles, TINY), share) != 0
            if moves and searches and metric != COSINE:
                total = fill(tiles, 0.0)
                for feature in range(n_features):
                    m = _moved(tiles, base + feature * width, rows[step - 1, feature], share)
                    total = with_feature(total, searched, step, feature, m, metric)
                leaders = with_tile(leaders, total, fill(tiles, tile * width))
                continue
            if moves:
                for feature in range(n_features):
                    _moved(tiles, base + feature * width, rows[step - 1, feature], share)
                if unit_length:
                    _normalize(tiles, tile)
            if searches:
                total = tile_distances(tiles, tile, searched, step, length, metric)
                leaders = with_tile(leaders, total, fill(tiles, tile * width))
        if searches:
            winner = nearest(leaders, tiles, len(starts))
        if step == stop:
            break
        table, ahead = tables[step], min(step + _WORTH_LAYING, stop)
        if len(laid) and table != laid_table and ahead < stop and tables[ahead] == table:
            laid_table = table
            for place in range(len(index)):
                laid[place] = weights[table, index[place]]
        if table == laid_table:
            _copy_runs(laid, starts[winner], run, stride, len(starts), h)
        else:
            _spread(weights, table, index, starts, run, stride, winner, h, 0)
    state[0] += stop - first
    state[1] = winner


@kernel
def accumulate(
    rows: Floats, winners: Ints, row_weights: Floats, sums: Floats, masses: Floats
) -> None:
    """Add each row to its winner's sums, and its weight to the masses of the features that it has.

    Where no row has a gap, one column of masses may stand for all.
    """
    for row in range(len(rows)):
        winner, weight = np.uint64(winners[row]), row_weights[row]
        for feature in range(rows.shape[1]):
            value = rows[row, feature]
            sums[winner, feature] += weight * value if value == value else 0.0
        for feature in range(masses.shape[1]):
            masses[winner, feature] += weight if rows[row, feature] == rows[row, feature] else 0.0


@kernel
def spread(
    weights: Floats, index: Ints, starts: Ints, run: int, stride: int, nodes: Ints, out: Floats
) -> None:
    """Fill ``out[k]`` with the neighborhood round ``nodes[k]``."""
    for slot in range(len(nodes)):
        _spread(weights, 0, index, starts, run, stride, nodes[slot], out, slot)
