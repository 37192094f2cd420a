"""How well clusters stand up to training again with other seeds."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score

from somwidget.analysis.clusters import Clusters, TooManyClustersError, find_clusters
from somwidget.arrays import Floats, Ints
from somwidget.estimators.run import Run
from somwidget.scene.frame import Frame
from somwidget.tuning.timeline import Timeline

#: A row is marked if it lies in another cluster in at least this share of the refits.
UNSTABLE_SHARE = 0.2


@dataclass(frozen=True, eq=False)
class Stability:
    """What refitting showed.

    Attributes
    ----------
    agreement : array of shape (n_seeds,)
        Each refit's adjusted Rand index with the clusters on screen.
    by_cluster : array of shape (n_clusters,)
        Each cluster's mean Jaccard overlap with its counterpart. Below 0.75, doubt it.
    changes : array of shape (n_rows,)
        The share of refits in which each of the table's rows lies in another cluster.
    """

    agreement: Floats
    by_cluster: Floats
    changes: Floats

    @property
    def unstable_rows(self) -> Ints:
        """The positions of the rows that change sides in a fifth of the refits or more."""
        return np.flatnonzero(self.changes >= UNSTABLE_SHARE)


def clusters_of(frame: Frame, wanted: int | None, method: str) -> Clusters:
    """Find clusters, or as many as there can be: early in training few nodes have rows."""
    try:
        return find_clusters(frame.codebook, frame.hits, wanted, method)
    except TooManyClustersError as error:
        return find_clusters(frame.codebook, frame.hits, error.most, method)


def check_stability(
    timeline: Timeline, frame: Frame, clusters: Clusters, n_seeds: int
) -> Generator[int, None, Stability]:
    """Refit the present branch, yielding the number of finished refits every moment."""
    loop, count = timeline.run.loop, clusters.n_clusters
    som = clone(timeline.branch.som).set_params(
        shape=frame.codebook.lattice.shape, steering=timeline.run.steering or None
    )
    if loop.plan.batch or not som.shuffle:
        # From a fixed start the seed would change nothing, and any clusters would seem stable.
        som.set_params(init="sample")
    ours = clusters.labels[frame.matches.best]
    agreement, overlaps, changes = [], [], np.zeros(frame.table_subject.table.n_rows)
    for done in range(n_seeds):
        som.set_params(random_state=loop.config.seed + 1 + done)
        refit = Run(som, timeline.table, timeline.sample_weight).loop
        while refit.advance_some(np.inf):
            yield done
        if refit.data.parts:
            placed = Frame.of_loop(refit, frame.table_subject)
        else:
            placed = Frame(refit.codebook(), frame.subject, refit.data)
        theirs = clusters_of(placed, count, clusters.method).labels[placed.matches.best]
        shared = np.bincount(ours * count + theirs, minlength=count**2).reshape(count, count)
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        _, partners = linear_sum_assignment(shared, maximize=True)
        overlaps.append((shared / np.maximum(either, 1))[np.arange(count), partners])
        changes[frame.rows] += partners[ours] != theirs
        agreement.append(adjusted_rand_score(ours, theirs))
        yield done + 1
    return Stability(np.array(agreement), np.mean(overlaps, axis=0), changes / n_seeds)
