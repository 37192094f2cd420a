"""From a fitted map and the user's wishes to a figure."""

from collections.abc import Iterable
from typing import Any

from matplotlib.figure import Figure

from somwidget import checks
from somwidget.data.table import as_table
from somwidget.estimators.som import SOM
from somwidget.inspection.annotation import given_clusters
from somwidget.inspection.maps import state_of
from somwidget.plotting.figure import figure, named_layers
from somwidget.scene.frame import Frame
from somwidget.scene.look import Layer, Look
from somwidget.scene.scene import Extras, Scene
from somwidget.scene.subject import Subject
from somwidget.training.dataset import Dataset


def plot(
    som: SOM,
    X: Any = None,
    layers: Any = None,
    *,
    color: Any = None,
    label: Any = None,
    clusters: Any = None,
    image_shape: tuple[int, int] | None = None,
    trajectory: Any = None,
    new: Any = None,
    selected: Iterable[int] = (),
    pies: bool = True,
    plane_scale: str = "data",
    title: str | None = None,
    ncols: int | None = None,
    width: float | None = None,
    page: int = 1,
) -> Figure:
    """Draw a fitted map as a matplotlib figure, with no browser and no pyplot.

    Parameters
    ----------
    som : SOM
    X : array, list, sparse matrix or data frame, optional
        The rows to place on the map. It may have more columns than were trained on.
    layers : name, or list of names, optional
        The panels: any of "umatrix", "expanded", "hits", "error", "tears", "profiles",
        "pictures", "labels" and "clusters", any column's name, or "planes" for every trained
        column. ``("plane", name)`` and ``("color", name)`` settle which is meant. By default the
        U-matrix, the hits, the clusters if there are any, and the planes or the pictures.
    color : column name, or one value for each row, optional
        Adds a panel of that column's levels or means.
    label : column name, or one value for each row, optional
        Names the rows, and by default adds the "labels" panel. Without it the index names them.
    clusters : True, int or Clusters, optional
        Draws borders over every panel: from `cluster` left automatic, with so many clusters, or
        as given.
    image_shape : (height, width), optional
        Rows are images of this shape.
    trajectory, new : array or data frame, optional
        Rows in the order of a journey, and rows to lay over the map. Each adds a panel.
    selected : list of int, optional
        Nodes to outline on every panel.
    pies : bool, default True
        Whether a node shows the shares of ``color``'s levels, or only the commonest.
    plane_scale : {"data", "map", "rank"}, default "data"
        A plane's colors span the column's ordinary range in ``X``, the prototypes' range, or
        their ranks.
    title : str, optional
    ncols : int, optional
        The number of panels in a row. Labels and pictures come last, each in a row to itself.
    width : float, optional
        In inches. By default 7, or 3.4 for one panel, or more if the panels need it.
    page : int, default 1
        A figure holds up to 64 panels, and says so if there are more.

    Returns
    -------
    matplotlib.figure.Figure
        With one item of ``axes`` for each panel.

    Examples
    --------
    >>> import somwidget as sw
    >>> iris = sw.datasets.iris()
    >>> som = sw.SOM(random_state=0).fit(iris.drop(columns="species"))
    >>> [axes.get_title() for axes in sw.plot(som, iris, ["umatrix", "species"]).axes]
    ['U-matrix', 'species']
    """
    codebook = state_of(som).codebook
    if isinstance(X, str) or (isinstance(X, list) and X and isinstance(X[0], str)):
        raise TypeError(
            "plot takes the data second, as an array or a frame. Pass names as layers=."
        )
    if X is None and (color is not None or label is not None):
        raise ValueError("color and label describe rows of data. Pass the data as X.")
    frame = Frame(codebook) if X is None else Frame.of(codebook, Subject(X))
    if frame.subject is not None:
        color, label = frame.subject.name_of(color, "color"), frame.subject.name_of(label, "label")
    table: Any = frame.subject and frame.subject.table
    found = None if clusters is None or clusters is False else given_clusters(som, table, clusters)
    given = {"new": new, "trajectory": trajectory}
    extras = {
        kind: Dataset.of(as_table(rows), codebook.encoding, None)
        for kind, rows in given.items()
        if rows is not None
    }
    look = Look(
        (*Look.layers, "clusters", *["labels"] * (label is not None)),
        color,
        pies=checks.flag("pies", pies),
        label=label,
        planes=image_shape is None,
        plane_scale=plane_scale,
        image_shape=image_shape,
    )
    scene = Scene(frame, look, found, Extras(**extras))
    if layers is None:
        chosen = scene.layers + [Layer("pictures")] * (image_shape is not None)
    else:
        chosen = named_layers(scene, layers)
        added = [*map(Layer, extras), *[Layer("color", color)] * (color is not None)]
        chosen += [layer for layer in added if layer not in chosen]
    return figure(
        scene, chosen, selected=selected, title=title, ncols=ncols, width=width, page=page
    )
