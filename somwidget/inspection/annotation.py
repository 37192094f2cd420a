"""The user's rows, with their places on the map."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd

from somwidget.analysis.clusters import Clusters
from somwidget.arrays import Array, Bools
from somwidget.data.table import FrameTable, Table, as_table, for_memory
from somwidget.estimators.som import SOM
from somwidget.inspection.maps import cluster, state_of


def annotate(
    som: SOM, X: Any, *, clusters: bool | int | Clusters | None = None, prefix: str = ""
) -> Any:
    """Give a copy of a frame with each row's ``node``, ``row``, ``column`` and ``distance``.

    Parameters
    ----------
    som : SOM
    X : data frame, array, list or sparse matrix of shape (n_rows, n_columns)
        A frame keeps its kind, its index and all its columns. An array becomes a pandas frame,
        and a sparse matrix gives a frame of the new columns alone.
    clusters : True, int or Clusters, optional
        Add ``cluster``, a category of names: from `cluster` left automatic, with so many
        clusters, or as given.
    prefix : str, default ""
        Goes before the new columns' names, for a frame that has one of them already.

    Returns
    -------
    data frame
        The new columns are null for a row with no value; so are ``row`` and ``column`` on a sphere.

    Examples
    --------
    >>> import pandas as pd, somwidget as sw
    >>> som = sw.SOM.from_prototypes([[0.0], [1.0], [4.0], [9.0]], shape=(2, 2))
    >>> sw.annotate(som, pd.DataFrame({"size": [4.5, None]}, index=["a", "b"]))
       size  node   row  column  distance
    a   4.5     2     1       0       0.5
    b   NaN  <NA>  <NA>    <NA>       NaN
    """
    remedy = "Use X.map_partitions(lambda part: sw.annotate(som, part)), or som.predict(X)."
    X = for_memory(X, "annotate", remedy)
    lattice, table = state_of(som).codebook.lattice, as_table(X)
    matches = som.match(table)
    empty, nowhere = ~matches.placed, np.ones(table.n_rows, bool)
    cell = lattice.locate(matches.best)
    added = {
        "node": _integers(matches.best, empty),
        "row": _integers(cell[0], empty) if cell else _integers(matches.best, nowhere),
        "column": _integers(cell[1], empty) if cell else _integers(matches.best, nowhere),
        "distance": matches.distance,
    }
    if clusters is not None and clusters is not False:
        found = given_clusters(som, table, clusters)
        # Clusters that were given one name become one category.
        codes, names = pd.factorize(pd.Index(found.names))
        labels = np.append(codes, -1)[found.of_nodes(matches.best)]
        added["cluster"] = pd.Categorical.from_codes(labels, names)
    added = {f"{prefix}{name}": values for name, values in added.items()}
    if taken := [name for name in added if name in table.names]:
        raise ValueError(
            f"The data already has a column named {taken[0]!r}, which annotate would overwrite. "
            f"Rename or drop it, or pass a prefix, such as prefix={'som_' + prefix!r}."
        )
    if isinstance(X, pd.DataFrame):
        return _with_columns(X.copy(), added)
    if not isinstance(table, FrameTable):
        return _with_columns(_as_frame(table), added)
    frame = nw.from_native(X, eager_only=True)
    series = [_series(name, values, frame) for name, values in added.items()]
    return frame.with_columns(*series).to_native()


def given_clusters(som: SOM, table: Table, given: object) -> Clusters:
    """Read a ``clusters`` argument: True, a number of clusters, or the clusters themselves."""
    if isinstance(given, Clusters):
        if len(given.labels) != som.lattice_.n_nodes:
            raise ValueError(
                f"The clusters are of a map with {len(given.labels)} nodes, but this one has "
                f"{som.lattice_.n_nodes}. Make them with sw.cluster on this map."
            )
        return given
    if not isinstance(given, int | np.integer):
        raise TypeError(
            "clusters must be True, a number of clusters or the result of sw.cluster; "
            f"got {type(given).__name__}."
        )
    counted = table if som.state().hits is None else None
    return cluster(som, None if given is True else int(given), X=counted)


def _integers(values: Array, null: Bools) -> Any:
    return pd.arrays.IntegerArray(values.astype(np.int64), null.copy())


def _as_frame(table: Table) -> pd.DataFrame:
    if table.is_sparse:
        return pd.DataFrame(index=range(table.n_rows))
    return pd.DataFrame(table.numbers(np.arange(len(table.names))), columns=list(table.names))


def _with_columns(frame: pd.DataFrame, added: dict[str, Any]) -> pd.DataFrame:
    for name, values in added.items():
        depth = frame.columns.nlevels
        frame[name if depth == 1 else (name, *[""] * (depth - 1))] = values
    return frame


def _series(name: str, values: Any, frame: nw.DataFrame[Any]) -> nw.Series[Any]:
    dtype: Any = nw.Float64 if isinstance(values, np.ndarray) else nw.Int64
    if isinstance(values, pd.Categorical):
        # Of the other libraries, only Polars keeps the categories in a given order.
        dtype = nw.Enum(list(values.categories)) if frame.implementation.is_polars() else nw.String
    cells = pd.Series(values).to_numpy(object, na_value=None).tolist()
    return nw.new_series(name, cells, dtype, backend=frame.implementation)
