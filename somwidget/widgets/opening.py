"""From the user's data and wishes to an explorer. All is checked before a widget is made."""

import difflib
import os
import warnings
from collections.abc import Callable
from typing import Any

from sklearn.base import clone

from somwidget import checks
from somwidget.data.labels import Kind
from somwidget.data.parts import PartedTable
from somwidget.data.rows import sample_of
from somwidget.data.screening import suitable
from somwidget.data.table import as_table, has_parts
from somwidget.estimators.assembly import with_algorithm_for
from somwidget.estimators.som import SOM
from somwidget.io import TableWarning, read_table
from somwidget.scene import text
from somwidget.scene.look import Look
from somwidget.scene.subject import Subject
from somwidget.training.history import SAMPLE_SIZE
from somwidget.tuning.timeline import CHECKPOINT_BYTES, Timeline
from somwidget.widgets.dashboard import RENDERERS, hidden_parts
from somwidget.widgets.explorer import Explorer
from somwidget.widgets.waiting import waiting_line


def explore(
    data: Any,
    color: Any = None,
    columns: Any = None,
    play: bool = True,
    *,
    som: SOM | None = None,
    label: Any = None,
    layers: Any = None,
    image_shape: tuple[int, int] | None = None,
    renderer: str = "canvas",
    hide: Any = (),
    sample_weight: Any = None,
    checkpoint_bytes: int = CHECKPOINT_BYTES,
    **parameters: Any,
) -> Explorer:
    """Open a live dashboard in which a map learns the data. The call returns at once.

    Parameters
    ----------
    data : array, list, sparse matrix, data frame, or the path of a table
        A memory-mapped array or Dask data is not copied: the map trains on all of it, and the
        views show a fixed sample. The call then returns after a few passes over the data, and
        says meanwhile what it is doing.
    color : column name, or one value for each row, optional
        Colors a panel. It is not trained on unless ``columns`` names it.
    columns : list, optional
        The columns to train on. By default those of numbers and booleans, less identifiers.
    play : bool, default True
        Whether to start training.
    som : SOM, optional
        A trained map to open, or an untrained one whose parameters to use.
    label : column name, or one value for each row, optional
        Names the rows. By default the first column of text does, or else the index.
    layers : list of str, optional
        The panels before the planes; by default "umatrix" and "hits". `Look` lists them all.
    image_shape : (height, width), optional
        Rows are images of this shape, so the prototypes are shown as pictures.
    renderer : {"canvas", "bqplot"}, default "canvas"
        With "bqplot" the maps are `MapFigure` objects, and have fewer frames a second.
    hide : list of str, optional
        Controls and panels to leave out, such as "learning_rate", "planes" or "tabs".
    sample_weight : array of shape (n_rows,), optional
    checkpoint_bytes : int, default 256 MB
        The memory for earlier states of the map. Steps between them are replayed.
    **parameters
        Those of `SOM`. Here ``random_state`` is 0 by default.

    Examples
    --------
    >>> import somwidget as sw
    >>> ex = sw.explore(sw.datasets.penguins(), color="species", shape=(8, 12))
    >>> ex.result().prototypes_.shape
    (96, 4)
    >>> ex.close()
    """
    checks.choice("renderer", renderer, RENDERERS)
    hidden = hidden_parts(hide)
    budget, play = checks.integer("checkpoint_bytes", checkpoint_bytes), checks.flag("play", play)
    estimator = _estimator(
        som, parameters if columns is None else parameters | {"columns": columns}
    )
    with waiting_line("Reading the data") as say:
        subject, features = _subject(data, estimator, say)
        color, label = subject.name_of(color, "color"), subject.name_of(label, "label")
        if layers is None:
            layers = [*Look.layers, *["pictures"] * (image_shape is not None)]
        look = Look(
            layers,
            color,
            label=label or _first_text(subject),
            image_shape=image_shape,
        )
        if columns is None and som is None:
            estimator.columns = features
        if not estimator.__sklearn_is_fitted__() and estimator.columns is None:
            estimator.columns = suitable(subject.table, {color, label})
        if not estimator.__sklearn_is_fitted__():
            # Named outright, so that code() repeats the run on the same rows in memory too.
            estimator = with_algorithm_for(estimator, subject.source)
        say(f"Scaling {subject.source.n_rows:,} rows and laying out the map")
        timeline = Timeline(estimator, subject.source, sample_weight, budget)
    n_features = timeline.run.loop.data.rows.n_features
    if look.image_shape and look.image_shape[0] * look.image_shape[1] != n_features:
        raise ValueError(
            f"image_shape {look.image_shape} does not hold the {n_features} values that the map "
            "trains on. Change it, or choose the pixels with columns=[...]."
        )
    return Explorer(subject, timeline, look, hidden, renderer, play=play)


def _subject(data: Any, som: SOM, say: Callable[[str], None]) -> tuple[Subject, Any]:
    """Give the data as the views read it, and the columns to train on if its file names them."""
    if isinstance(data, str | os.PathLike):
        # The dashboard shows what the reader has to say.
        with warnings.catch_warnings(action="ignore", category=TableWarning):
            data = read_table(data)
        return Subject(data, data.attrs["notes"]), data.attrs.get("features")
    if not has_parts(data):
        return Subject(data), None
    table = as_table(data)
    assert isinstance(table, PartedTable)
    say(f"Drawing a sample from {table.n_rows:,} rows in {text.count(len(table.spans), 'part')}")
    if isinstance(seed := som.random_state, int) and seed >= 0:
        # The run will ask for these, for its start and its history, unless rows are left out.
        for size in (table.sample_size, min(SAMPLE_SIZE, table.sample_size)):
            table.foresee(sample_of(table.n_rows, size, seed))
    return Subject(table), None


def _estimator(som: Any, parameters: dict[str, Any]) -> SOM:
    known = SOM().get_params()
    for name in parameters.keys() - known.keys():
        near = difflib.get_close_matches(name, known, n=1)
        hint = f" Did you mean {near[0]!r}?" if near else ""
        raise TypeError(f"explore has no parameter {name!r}, and neither has SOM.{hint}")
    if som is None:
        som = SOM(random_state=0)
    if not isinstance(som, SOM):
        hint = " Pass its som_." if hasattr(som, "som_") else ""
        raise TypeError(f"som must be a SOM; got {type(som).__name__}.{hint}")
    if not som.__sklearn_is_fitted__():
        fresh: SOM = clone(som).set_params(**parameters)
        return fresh
    if parameters:
        raise ValueError(
            f"The map is already trained, so {next(iter(parameters))} cannot apply. "
            "Leave it out, or leave som out to train a new map."
        )
    return som.with_state(som.state())


def _first_text(subject: Subject) -> str | None:
    if not subject.table.has_names:
        return None
    return next((name for name, v in subject.variables.items() if v.kind == Kind.TEXT), None)
