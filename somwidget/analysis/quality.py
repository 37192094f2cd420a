"""All the measures of a map on some rows."""

import math
from dataclasses import replace

import numpy as np

from somwidget.analysis import errors
from somwidget.analysis.neighbors import topographic_product, trustworthiness_and_continuity
from somwidget.analysis.space import coordinates, estimates, with_targets
from somwidget.arrays import Floats, Ints, blocks
from somwidget.codebook import Codebook, Matches
from somwidget.data.rows import Rows, sample_of
from somwidget.data.summary import Summary
from somwidget.data.table import Index
from somwidget.lattice import DistanceTable

_NEGLIGIBLE_PULL = 1e-12


def measure(
    codebook: Codebook,
    rows: Rows,
    weights: Floats | None,
    pull: DistanceTable,
    *,
    n_neighbors: int,
    sample_size: int,
    seed: int,
) -> dict[str, float]:
    """Give every measure by name. The levels of ``pull`` are the neighborhood's weights."""
    matches = codebook.match(rows)
    quantization_error = errors.quantization_error(matches, weights)
    used = np.flatnonzero(matches.placed if weights is None else matches.placed & (weights > 0))
    sample = used[sample_of(len(used), sample_size, seed)]
    trustworthiness, continuity = trustworthiness_and_continuity(
        codebook, rows.subset(sample), matches.best[sample], n_neighbors
    )
    return {
        "quantization_error": quantization_error,
        "topographic_error": errors.topographic_error(codebook.lattice, matches, weights),
        "explained_variance": explained_variance(codebook, rows, matches, weights),
        "kaski_lagus_error": errors.kaski_lagus_error(codebook, matches, weights),
        "distortion": distortion(codebook, rows, matches, pull, weights),
        "trustworthiness": trustworthiness,
        "continuity": continuity,
        "topographic_product": topographic_product(codebook),
        "empty_node_share": 1 - len(np.unique(matches.best[used])) / codebook.lattice.n_nodes,
        "missing_share": missing_share(codebook, rows, weights),
        "n_sampled_rows": len(sample),
    }


def explained_variance(
    codebook: Codebook, rows: Rows, matches: Matches, weights: Floats | None = None
) -> float:
    """Give the share of the variance that is kept when prototypes stand in for the rows.

    Only the cells that have a value count. Rows that do not vary give NaN.
    """

    def points(index: Index) -> Floats:
        return coordinates(codebook, rows.read(index))

    lost = 0.0
    for block in rows.blocks():
        vectors = rows.read(block)
        estimate = estimates(codebook, vectors, matches.best[block])
        estimate[np.isnan(vectors)] = np.nan
        misses = coordinates(codebook, vectors) - coordinates(codebook, estimate)
        squares = np.nansum(misses * misses, axis=1)
        lost += float((squares if weights is None else squares * weights[block]).sum())
    width = rows.n_features - len(codebook.encoding.muted)
    summary = Summary.of(replace(rows, read=points, n_features=width), weights)
    total = float((summary.variance * summary.mass).sum())
    return 1 - lost / total if total > 0 else math.nan


def distortion(
    codebook: Codebook,
    rows: Rows,
    matches: Matches,
    pull: DistanceTable,
    weights: Floats | None = None,
) -> float:
    """Give the mean over rows of ``Σ h(bmu, node) · distance(row, node)²``."""
    sums, nodes = np.zeros(len(rows)), np.arange(codebook.lattice.n_nodes)
    order = np.argsort(matches.best, kind="stable")
    winners, firsts = np.unique(matches.best[order], return_index=True)
    # Node by node, a row need only be measured against the few nodes within reach of its own.
    for winner, members in zip(winners, np.split(order, firsts[1:]), strict=True):
        h = pull.between(winner, nodes)
        near: Ints = np.flatnonzero(h > _NEGLIGIBLE_PULL * h.max())
        if winner >= 0 and len(near):
            targets = with_targets(codebook, codebook.vectors[near])
            for block in blocks(len(members), len(near)):
                found = targets.distances(rows.subset(members[block]))
                sums[members[block]] = np.einsum("ij,ij,j->i", found, found, h[near])
    return errors.mean_over_rows(sums, matches, weights)


def missing_share(codebook: Codebook, rows: Rows, weights: Floats | None = None) -> float:
    """Give the share of gaps in the columns that choose the node, counting empty rows too."""
    present = [codebook.encoding.share_present(rows.read(block)) for block in rows.blocks()]
    return float(np.average(1 - np.concatenate(present), weights=weights))
