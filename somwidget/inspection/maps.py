"""Measuring, clustering and projecting a fitted map."""

from dataclasses import replace
from typing import Any

import numpy as np

from somwidget import checks
from somwidget.analysis import projection
from somwidget.analysis.clusters import Clusters, find_clusters
from somwidget.analysis.quality import measure
from somwidget.arrays import Floats
from somwidget.data.table import as_table
from somwidget.estimators.fitted import Fitted
from somwidget.estimators.som import SOM
from somwidget.neighborhoods import check_neighborhood
from somwidget.training.config import Config
from somwidget.training.dataset import check_row_weights


def quality(
    som: SOM,
    X: Any,
    sample_weight: Any = None,
    *,
    radius: float | None = None,
    n_neighbors: int = 10,
    sample_size: int = 1000,
    random_state: int = 0,
) -> dict[str, float]:
    """Measure how well a map fits some rows, and how well it keeps their order.

    Parameters
    ----------
    som : SOM
    X : array, list, sparse matrix or data frame of shape (n_rows, n_columns)
    sample_weight : array of shape (n_rows,), optional
        Trustworthiness and continuity only leave out the rows of weight 0.
    radius : float, optional
        The neighborhood's radius in the distortion. By default that of the last training step.
    n_neighbors : int, default 10
        How many neighbors trustworthiness and continuity look at; fewer than half the rows.
    sample_size : int, default 1000
        Those two compare every pair of rows, so of more rows than this they take a sample.
    random_state : int, default 0
        The seed of that sample.

    Returns
    -------
    dict
        ``quantization_error``, ``topographic_error``, ``explained_variance``,
        ``kaski_lagus_error``, ``distortion``, ``trustworthiness``, ``continuity``,
        ``topographic_product`` (over 500 fixed nodes of a larger map), ``empty_node_share``,
        ``missing_share``, and ``n_sampled_rows``, the size of the sample.

    Examples
    --------
    >>> import somwidget as sw
    >>> som = sw.SOM.from_prototypes([[0.0], [1.0], [4.0]], shape=(1, 3))
    >>> round(sw.quality(som, [[0.25], [0.5], [3.25]])["quantization_error"], 6)
    0.5
    """
    fitted, table = state_of(som), as_table(X)
    codebook = fitted.codebook
    if radius is None:
        radius = fitted.plan.value("radius", max(fitted.step - 1, 0))
    config = Config(check_neighborhood(som.neighborhood), False, fitted.seed, None)
    h = config.weights(codebook.lattice, np.array([checks.number("radius", radius)]))[0]
    return measure(
        codebook,
        codebook.encoding.read(table),
        check_row_weights(sample_weight, table),
        replace(config.distance_table(codebook.lattice), levels=h),
        n_neighbors=checks.integer("n_neighbors", n_neighbors, 1),
        sample_size=checks.integer("sample_size", sample_size, 3),
        seed=checks.integer("random_state", random_state),
    )


def cluster(
    som: SOM, n_clusters: int | None = None, method: str = "ward", *, X: Any = None
) -> Clusters:
    """Split a map's nodes into clusters, weighting each node by its hits.

    Parameters
    ----------
    som : SOM
    n_clusters : int, optional
        By default the highest number, up to 20, at which all clusters are clearly apart. If there
        is none, the result has the number with the best score, and its ``clear`` is False.
    method : {"ward", "kmeans", "single", "watershed"}, default "ward"
        Ward's method and the U-matrix's watershed give connected regions. Single linkage follows
        shapes that are long or bent.
    X : array, list, sparse matrix or data frame, optional
        Rows whose hits to count, in place of the training rows'. Without it, all nodes of a map
        from `SOM.from_prototypes` count alike.

    Returns
    -------
    Clusters
        With ``labels`` by node, ``n_clusters``, ``scores``, ``clear`` and ``names``.

    Examples
    --------
    >>> import somwidget as sw
    >>> som = sw.SOM(random_state=0).fit(sw.datasets.iris().drop(columns="species"))
    >>> clusters = sw.cluster(som)
    >>> clusters.n_clusters, clusters.clear
    (2, True)
    """
    fitted = state_of(som)
    if getattr(n_clusters, "ndim", 0) == 2:
        raise TypeError("cluster takes the number of clusters second. Pass the data as X=.")
    hits = fitted.hits if X is None else som.hits(X)
    return find_clusters(fitted.codebook, hits, n_clusters, method)


def project(som: SOM, method: str = "pca", *, X: Any = None) -> Floats:
    """Lay the prototypes out on a plane, to show the map's shape in data space.

    Parameters
    ----------
    som : SOM
    method : {"pca", "sammon"}, default "pca"
    X : array, list, sparse matrix or data frame, optional
        Give these rows' positions instead, in the same picture as the prototypes.

    Returns
    -------
    array of shape (n_nodes, 2), or (n_rows, 2)
        In the units of the scaled space. A row with no value is NaN.

    Examples
    --------
    >>> import somwidget as sw
    >>> som = sw.SOM.from_prototypes([[0.0, 7.0], [1.0, 7.0], [5.0, 7.0]], shape=(1, 3))
    >>> sw.project(som)[:, 0].round(6)
    array([-2., -1.,  3.])
    """
    codebook = state_of(som).codebook
    if getattr(method, "ndim", 0) == 2:
        raise TypeError("project takes the method second. Pass the data as X=.")
    found = projection.project(codebook, method)
    return found.positions if X is None else found.place(codebook.encoding.read(as_table(X)))


def state_of(som: object) -> Fitted:
    """Give a fitted map's state, refusing anything else."""
    if not isinstance(som, SOM):
        raise TypeError(
            f"The first argument must be a fitted SOM; got {type(som).__name__}. "
            "A Run or an Explorer gives one with snapshot(), and a supervised map as som_."
        )
    return som.state()
