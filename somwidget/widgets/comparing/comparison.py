"""Two to four runs side by side."""

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from somwidget import checks
from somwidget.estimators.som import SOM
from somwidget.scene import sharing
from somwidget.scene.look import Layer
from somwidget.scene.subject import Subject
from somwidget.tuning.entrants import MOST_RUNS, Entrant, names_of
from somwidget.tuning.trials import Trial
from somwidget.widgets.comparing.lane_views import side_by_side
from somwidget.widgets.comparing.lanes import HITS, Leader
from somwidget.widgets.explorer import Explorer
from somwidget.widgets.view import dispose

_PANELS = 4
_KINDS = (*sharing.DISTANCES, "hits", "tears", "plane", "color")


class Comparison(Leader):
    """Runs that play in step, as `compare` returns them. Each stands at one share of its length.

    Attributes
    ----------
    playing : bool
        Playing from the end starts again.
    step : int
        The step of the run that has the most. Setting it pauses, and moves all the runs.
    speed : float
        That run's steps a second.
    widget : ipywidgets.Widget
    """

    def __init__(
        self, entrants: Sequence[Entrant], names: Sequence[str], layers: Any, *, play: bool
    ) -> None:
        super().__init__(entrants, names)
        try:
            self.layers = self._default_layers() if layers is None else self._named_layers(layers)
        except ValueError:
            dispose(self.shell)
            raise
        self.widget = self.player.call(lambda: self._open(play))

    def finish(self) -> None:
        """Take every run to its end at full speed."""
        self.do(lambda: (self.seek_by(math.inf), self.arrive()))  # type: ignore[func-returns-value]

    def select(self, run: int, nodes: Any) -> None:
        """Select nodes in one run, counted from 0, and show where their rows fall in the others."""
        place = checks.choice("run", run, range(len(self.lanes)))
        self.lanes[place].selected_nodes = nodes

    @property
    def selected_rows(self) -> Any:
        """The rows on the selected nodes, with every column and the original index."""
        rows = self.read(lambda: self.complete() and self.rows_selected())
        return (self.source or self.lanes[0]).subject.take(np.arange(0) if rows is None else rows)

    def snapshots(self) -> list[SOM]:
        """Give the maps that are on screen now."""
        return self.read(lambda: [lane.timeline.snapshot() for lane in self.lanes])

    def __repr__(self) -> str:
        return f"<{'closed ' * self.player.closed}Comparison of {len(self.lanes)} runs>"

    def _open(self, play: bool) -> Any:
        self._publish()
        widget = side_by_side(self)
        self.assign("playing", play)
        return widget

    def _default_layers(self) -> tuple[Layer, ...]:
        first, scenes = self.lanes[0].scene, [lane.scene for lane in self.lanes]
        columns = [Layer("plane", n) for n in first.planes if all(n in s.features for s in scenes)]
        color = [] if first.look.color is None else [Layer("color", first.look.color)]
        if len(self.lanes) > 2:
            # A narrow lane has room for two panels.
            return [*color, Layer("umatrix")][0], HITS
        return (Layer("umatrix"), HITS, *color, *columns)[:_PANELS]

    def _named_layers(self, names: Any) -> tuple[Layer, ...]:
        found = []
        for name in [names] if isinstance(names, str) else names:
            # Every run must have it.
            layer, *_ = (lane.scene.layer(name) for lane in self.lanes)
            if layer.kind not in _KINDS:
                raise ValueError(
                    f"The layer {name!r} has no scale that runs could share. Name a column, "
                    f"or one of {[*_KINDS[:-2]]}."
                )
            found.append(layer)
        if not found:
            raise ValueError("layers is empty. Name at least one, or leave it out.")
        return tuple(dict.fromkeys(found))


def compare(
    *runs: Any,
    X: Any = None,
    names: Sequence[str] | None = None,
    color: Any = None,
    layers: Any = None,
    sample_weight: Any = None,
    play: bool = True,
) -> Comparison:
    """Show two to four runs side by side, playing in step, on shared color scales.

    Parameters
    ----------
    *runs : SOM, Explorer or Trial, or lists of them
        An untrained `SOM` is trained on ``X``. A trained one plays its training again if ``X`` was
        its data, and else stands still. An explorer gives its present run, with the steering.
        ``sweep[rows]`` gives trials. None of them is changed.
    X : array, list, sparse matrix or data frame, optional
        The data for the SOMs. By default that of the first explorer or trial.
    names : list of str, optional
        By default the parameters in which the runs differ.
    color : column name, or one value for each row, optional
        Colors a panel. An untrained SOM does not train on it unless its ``columns`` name it.
    layers : list of str, optional
        The panels: columns' names, "umatrix", "hits", "error" or "tears".
    sample_weight : array of shape (n_rows,), optional
        For the rows of ``X``.
    play : bool, default True

    Examples
    --------
    >>> import somwidget as sw
    >>> both = sw.compare(sw.SOM((6, 8)), sw.SOM((6, 8), grid="rect"), X=sw.datasets.iris())
    >>> both.finish()
    >>> [som.lattice_.grid for som in both.snapshots()]
    ['hex', 'rect']
    >>> both.close()
    """
    listed = list(_flattened(runs))
    if not 2 <= len(listed) <= MOST_RUNS:
        raise ValueError(f"compare takes two to four runs; got {len(listed)}.")
    if names is not None and (isinstance(names, str) or len(names) != len(listed)):
        raise ValueError(f"names must be a list with one name for each of the {len(listed)} runs.")
    checks.flag("play", play)
    own = {place: _entrant(run) for place, run in enumerate(listed) if not isinstance(run, SOM)}
    first = next(iter(own.values()), None)
    if X is None and first is None:
        raise ValueError("A SOM holds no data. Pass the rows to train on as X=.")
    subject = first.subject if X is None and first else Subject(X)
    subjects = [own[place].subject if place in own else subject for place in range(len(listed))]
    if len(sizes := {each.table.n_rows for each in subjects}) > 1:
        raise ValueError(
            f"The runs have {' and '.join(map(str, sorted(sizes)))} rows. A selection can be "
            "followed from one to another only if all have the same rows, in the same order."
        )
    usual = first.color if first else None
    if color is None and all(usual in each.variables for each in subjects):
        color = usual
    entrants = []
    for place, run in enumerate(listed):
        name = subjects[place].name_of(color, "color")
        entrant = own.get(place) or Entrant.of_som(run, subject, sample_weight, name)
        entrants.append(replace(entrant, color=name))
    titles = names_of(entrants) if names is None else [str(name) for name in names]
    return Comparison(entrants, titles, layers, play=play)


def _flattened(runs: Sequence[Any]) -> Iterator[Any]:
    for run in runs:
        if isinstance(run, list | tuple):
            yield from _flattened(run)
        elif isinstance(run, SOM | Explorer | Trial):
            yield run
        else:
            is_frame = isinstance(run, pd.DataFrame | pd.Series)
            hint = "Pass the data as X=" + ", and a sweep's rows as sweep[rows]" * is_frame
            raise TypeError(
                f"compare takes SOMs, explorers and trials; got {type(run).__name__}. {hint}."
            )


def _entrant(run: Explorer | Trial) -> Entrant:
    if isinstance(run, Trial):
        return Entrant.of_trial(run)

    def read() -> Entrant:
        # A color that is given by value is added to the subject, and must not show in the explorer.
        subject = copy(run.subject)
        subject.variables = dict(subject.variables)
        return Entrant.of_timeline(run.timeline, subject, run.look.color)

    return run.read(read)
