"""`sweep`, which imports the widgets only when something is shown."""

import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from somwidget import checks
from somwidget.scene.subject import Subject
from somwidget.tuning.search import Search
from somwidget.tuning.trials import Split

if TYPE_CHECKING:
    from somwidget.widgets.explorer import Explorer
    from somwidget.widgets.sweeping.view import SweepView


class Sweep(Search):
    """A sweep, as `sweep` returns it. In a notebook it shows itself as a live plot.

    ``sweep[row]`` is the `Trial` of a row of `results`, and its ``som`` is the trained map.
    """

    _view: "SweepView | None" = None

    @property
    def widget(self) -> "SweepView":
        """The live plot, for a layout of your own."""
        from somwidget.widgets.sweeping.view import SweepView

        if self._view is None or self._view.comm is None:
            self._view = SweepView(self)
        return self._view

    @property
    def explorer(self) -> "Explorer | None":
        """The dashboard of the map that is open under the plot, if one is."""
        return None if self._view is None else self._view.explorer

    def open(self, row: Any) -> "Explorer":
        """Open the map of a row of the results under the plot, as a click does."""
        return self.widget.show_map(self[row])

    def close(self) -> None:
        """Stop, end the threads and free every widget. The results can still be read."""
        super().close()
        if self._view is not None:
            self._view.close()

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if _in_notebook():
            self.widget.session.shell.expect()
        display(self.widget if _in_notebook() else repr(self))  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"<{'running ' * self.running}Sweep: {len(self.trials):,} of {self.n_maps:,} maps>"


def sweep(
    X: Any,
    *,
    seeds: int | Iterable[int] = 3,
    holdout: float = 0.2,
    color: Any = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    wait: bool | None = None,
    random_state: int = 0,
    **parameters: Any,
) -> Sweep:
    """Train every combination of some settings, with several seeds each.

    Parameters
    ----------
    X : array, list, sparse matrix or data frame of shape (n_rows, n_columns)
        A frame's columns are chosen as `explore` chooses them, unless ``columns`` names them.
    seeds : int or list of int, default 3
        How many seeds to train each combination with, or which.
    holdout : float, default 0.2
        The share of the rows that no map trains on, and that the settings are ranked on.
    color : column name, or one value for each row, optional
        Colors the maps that are opened. It is not trained on unless ``columns`` names it.
    sample_weight : array of shape (n_rows,), optional
    n_jobs : int, optional
        By default what `joblib.parallel_config` says, or else a thread for each CPU.
    wait : bool, optional
        Whether to return only at the end. By default a script waits and a notebook does not.
        Ctrl-C then stops the sweep, and the call returns what has finished.
    random_state : int, default 0
        Chooses the held-out rows, which are the same for every map.
    **parameters
        Those of `SOM`. A list holds values to try; anything else, a tuple too, is one value.

    Examples
    --------
    >>> import somwidget as sw
    >>> found = sw.sweep(sw.datasets.iris(), shape=[(3, 3), (6, 8)], radius=[(3, 0.5), 3])
    >>> len(found.results)
    12
    >>> found.suggestion.parameters["shape"]
    (6, 8)
    """
    if isinstance(random_state, Iterable):
        raise ValueError("random_state only chooses the held-out rows. List the seeds as seeds=.")
    waits = not _in_notebook() if wait is None else checks.flag("wait", wait)
    subject = Subject(X)
    seed = checks.integer("random_state", random_state)
    split = Split.of(subject.table, holdout, sample_weight, seed)
    found = Sweep(subject, parameters, seeds, split, color, n_jobs)
    if waits:
        _finish(found)
    return found


def _finish(found: Sweep) -> None:
    try:
        found.wait()
    except KeyboardInterrupt:
        done = f"{len(found.trials):,} of {found.n_maps:,}"
        warnings.warn(f"The sweep was stopped after {done} maps, which it keeps.", stacklevel=3)
    if failed := [trial for trial in found.trials if trial.outcome.failure]:
        warnings.warn(
            f"{len(failed):,} of {found.n_maps:,} maps failed; the results' failure column says "
            f"why. The first was {failed[0].name}. {failed[0].outcome.failure}",
            stacklevel=3,
        )


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
