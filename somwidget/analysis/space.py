"""The scaled space, for analyses that need more of it than a row's distance from a node."""

from dataclasses import replace

import numpy as np

from somwidget.arrays import Floats, Ints, blocks
from somwidget.codebook import Codebook
from somwidget.data.encoding import to_unit_length
from somwidget.data.rows import Rows
from somwidget.lattice import make_lattice


def coordinates(codebook: Codebook, vectors: Floats) -> Floats:
    """Give points for methods that need means and variances, and so a Euclidean space.

    Muted features are dropped. Where the metric sees only directions, points have length 1.
    """
    points = np.delete(vectors, codebook.encoding.muted, axis=1).astype(np.float64)
    return to_unit_length(points) if codebook.metric.angular else points * codebook.encoding.unit


def estimates(codebook: Codebook, vectors: Floats, nodes: Ints) -> Floats:
    """Give the map's estimate of each row: its node's prototype, or NaN for the node -1.

    Where the metric sees only directions, the prototype is brought to the row's length.
    """
    found = np.where(nodes[:, None] >= 0, codebook.vectors[nodes].astype(np.float64), np.nan)
    if codebook.metric.angular:
        seen = codebook.encoding.searched(vectors).astype(np.float64)
        own = np.linalg.norm(np.nan_to_num(seen), axis=1)
        theirs = np.linalg.norm(np.where(np.isnan(seen), 0, found), axis=1)
        found *= np.divide(own, theirs, out=np.ones(len(own)), where=theirs > 0)[:, None]
    return found


def with_targets(codebook: Codebook, targets: Floats) -> Codebook:
    """Give a codebook that measures as this one does, but to other vectors, which have no gaps."""
    return replace(codebook, lattice=make_lattice((1, len(targets))), vectors=targets)


def node_rows(codebook: Codebook, nodes: Ints) -> Rows:
    """Give some prototypes as rows, to be measured like any others."""
    return Rows.of(codebook.vectors[nodes])


def between_rows(codebook: Codebook, rows: Rows) -> Floats:
    """Give the distance of each pair of rows over the columns that both have; NaN if none."""
    found = np.empty((len(rows), len(rows)))
    for block in blocks(len(rows), rows.n_features, cells=1 << 22):
        vectors = rows.read(block)
        by_gaps: dict[bytes, list[int]] = {}
        for place, gaps in enumerate(np.isnan(vectors)):
            by_gaps.setdefault(np.packbits(gaps).tobytes(), []).append(place)
        others = Rows.of(vectors) if len(vectors) == len(rows) else rows
        # The kernels pass over gaps on one side only, so a target's gaps move to the other side.
        for places in by_gaps.values():
            targets = with_targets(codebook, np.nan_to_num(vectors[places]))
            shared = _without(others, np.flatnonzero(np.isnan(vectors[places[0]])))
            found[:, block.start + np.array(places)] = targets.distances(shared)
    return found


def _without(rows: Rows, features: Ints) -> Rows:
    hidden = np.isin(np.arange(rows.n_features), features)
    return replace(rows, read=lambda index: np.where(hidden, np.nan, rows.read(index)))
