"""The handle on a live dashboard."""

import math
from collections.abc import Callable, Collection
from typing import Any

import pandas as pd

from somwidget import checks
from somwidget.analysis.clusters import Clusters
from somwidget.estimators import matching
from somwidget.estimators.som import SOM
from somwidget.io.files import FilePath, replacing
from somwidget.scene.look import Look
from somwidget.scene.subject import Subject
from somwidget.training.events import Event
from somwidget.tuning.script import script
from somwidget.tuning.stability import Stability
from somwidget.tuning.timeline import Timeline
from somwidget.widgets import gestures
from somwidget.widgets.clustering import Check
from somwidget.widgets.dashboard import dashboard, without
from somwidget.widgets.handle import Handle
from somwidget.widgets.sharing import exports
from somwidget.widgets.sharing.still import Still
from somwidget.widgets.trust import checking_stability


class Explorer(Handle):
    """A live dashboard, as `explore` returns it.

    A call or an assignment has taken effect when it returns. Every trait can be observed, and is
    bound both ways to its control.

    Attributes
    ----------
    playing : bool
        Playing a finished run trains it further.
    speed : float
        Steps a second; ``math.inf`` is flat out.
    step : int
        Setting it pauses, and shows the map exactly as it was, or will be, at that step.
    learning_rate, radius : float
        The values of the next step. They and the next six steer as in `Run.steer`.
    learning_rate_end, radius_end : float
    learning_rate_decay, radius_decay : str
    learning_rate_decay_speed, radius_decay_speed : float
    selected_nodes : list of int
    hovered_node : int or None
    n_clusters : int, "auto" or None
    widget : ipywidgets.Widget
        The dashboard, for a layout of your own.
    """

    def __init__(
        self,
        subject: Subject,
        timeline: Timeline,
        look: Look,
        hidden: Collection[str],
        renderer: str,
        *,
        play: bool,
    ) -> None:
        super().__init__(subject, timeline, without(look, hidden), hidden)
        self.widget = self.player.call(lambda: self._open(renderer, play))

    def advance(self, n: int = 1) -> None:
        """Pause, and do ``n`` steps, or as many as remain."""
        self.do(self._go, checks.integer("n", n))

    def reset(self) -> None:
        """Pause at the start, with the schedules as given. The steered run is kept."""
        self.do(self.rewind)

    def extend(self, steps: int | None = None, **changes: float | str | None) -> None:
        """Add steps after the end, as `Run.extend` does. A finished map is kept."""
        self.do(lambda: self.timeline.extend(steps, **changes))

    def subscribe(self, callback: Callable[[Event], object], every: int = 1) -> Callable[[], None]:
        """Call ``callback(event)`` every so many steps; return a function that unsubscribes.

        If the callback raises, the run pauses and the dashboard shows the error.
        """
        unsubscribe = self.do(self.timeline.subscribe, callback, every)
        return lambda: None if self.player.closed else self.do(unsubscribe)

    def snapshot(self) -> SOM:
        """Give the map that is on screen now, finished or not."""
        return self.read(self.timeline.snapshot)

    def result(self) -> SOM:
        """Finish the run at full speed, and give the trained map."""
        if self.player.closed:
            return self.timeline.finished()

        def finish() -> SOM:
            self._go(math.inf)
            self.flush()
            return self.timeline.snapshot()

        return self.do(finish)

    @property
    def selected_rows(self) -> Any:
        """The rows on the selected nodes, with every column and the original index.

        Of Dask data they are a lazy Dask collection.
        """
        frame, nodes = self.read(lambda: (self.complete().frame, self.selected_nodes))
        if self.subject.whole is not None:
            return matching.rows_on(nodes, frame.codebook, self.subject.whole)
        return self.subject.take(frame.rows[frame.on(nodes)])

    @property
    def clusters(self) -> Clusters | None:
        """The clusters on screen, with the names that were typed; None while they are off."""
        return self.read(lambda: self.complete().clusters)

    @property
    def runs(self) -> pd.DataFrame:
        """Every run and branch by number: its origin, steps, and errors on the fixed sample."""
        names = ["run", "origin", "step", "n_steps", "quantization_error", "topographic_error"]
        rows = self.read(
            lambda: [
                (branch.number, branch.origin, branch.run.step, branch.run.n_steps, *branch.errors)
                for branch in self.timeline.branches
            ]
        )
        return pd.DataFrame(rows, columns=names).set_index("run")

    def show_run(self, number: int) -> None:
        """Pause, and bring back one of `runs`."""
        by_number = {branch.number: branch for branch in self.timeline.branches}
        self.do(self.switch, by_number[checks.choice("number", number, by_number)])

    def set_params(self, **parameters: Any) -> None:
        """Play a new run with these of `SOM`'s parameters changed. The present run is kept."""
        self.do(self.retrain, parameters)

    def show(self, **look: Any) -> None:
        """Change what the maps show: ``layers``, ``color``, ``label`` and the rest of `Look`."""
        for name in look:
            checks.choice("Each argument of show", name, vars(self.look))
        for name in look.keys() & {"color", "label"}:
            look[name] = self.do(self.subject.name_of, look[name], name)
        if look.get("enlarged") is not None:
            look["enlarged"] = self.scene.layer(look["enlarged"])
        self.do(self.restyle, look)

    def find(self, label: object) -> Any:
        """Select the nodes of the rows with this label, or a part of it, and give those rows."""
        self.subject.refuse_sample("find", "Filter the data, and pass the rows to overlay.")
        rows = self.subject.find(self.look.label, label)
        self.do(lambda: gestures.select(self, self.scene.frame.nodes_of(rows)))
        return self.subject.take(rows)

    def overlay(self, data: Any) -> None:
        """Show where new rows fall, in a panel of their own. None takes it away."""
        self.do(self.show_rows, "new", data)

    def trajectory(self, data: Any) -> None:
        """Draw rows as a path across the map, in their order. None takes it away."""
        self.do(self.show_rows, "trajectory", data)

    def stability(self, seeds: int = 10) -> Stability:
        """Finish the run, train it again with so many other seeds, and compare the clusters."""
        check = Check(checks.integer("seeds", seeds, 1))
        self.do(lambda: list(checking_stability(self, check)))
        assert check.result is not None
        return check.result

    def annotate(self) -> Any:
        """Give the data with each row's node and, if clusters are on, its cluster's name.

        Like every export, it finishes a playing run first, and takes a paused one as it stands.
        """
        return self.do(exports.annotated, self)

    def plot(self, layers: Any = None) -> Any:
        """Draw the panels, or the named layers, as a matplotlib figure."""
        return self.do(exports.figure, self, layers)

    def to_html(self, path: FilePath, *, rows: bool = False, labels: bool = False) -> None:
        """Write one page that opens offline. It holds rows or their labels only if asked."""
        self._write(path, lambda: exports.page(self, rows=rows, labels=labels))

    def to_gif(self, path: FilePath) -> None:
        """Write the training as an animation."""
        self._write(path, lambda: exports.animation(self))

    def to_csv(self, path: FilePath) -> None:
        """Write `annotate`'s table, so that a spreadsheet takes no cell for a formula."""
        self._write(path, lambda: exports.annotated_csv(self))

    def code(self, *, snapshot: bool = False) -> str:
        """Give source that leaves `result`'s map in ``som``, bit for bit, given the data as ``X``.

        With ``snapshot``, it stops at the step that is on screen.
        """
        return self.read(lambda: script(self.timeline, snapshot=snapshot))

    def _display(self) -> None:
        self.widget.add_class("som-has-still")
        super()._display()
        self._still.display()

    def __repr__(self) -> str:
        run, state = self.timeline.run, "closed " * self.player.closed
        return f"<{state}Explorer at step {run.step:,} of {run.n_steps:,}>"

    def _open(self, renderer: str, play: bool) -> Any:
        widget, self._still = dashboard(self, renderer), Still(self)
        if play and not self.timeline.run.finished:
            self.assign("playing", True)
        return widget

    def _go(self, steps: float) -> None:
        self.seek_by(steps)
        self.arrive()

    def _write(self, path: FilePath, make: Callable[[], bytes]) -> None:
        with replacing(path) as file:
            file.write(self.do(make))
