"""The fixed grid beside the net of prototypes."""

from typing import Any

import ipywidgets as w
import numpy as np
import pandas as pd

from somwidget import checks
from somwidget.estimators.som import SOM
from somwidget.scene import text
from somwidget.scene.subject import Subject
from somwidget.teaching import words
from somwidget.teaching.figures import Grid, Space, css_colors, dots
from somwidget.teaching.lesson import DECAY_CONTROLS, Lesson, table_of
from somwidget.teaching.toys import TOYS, points_of
from somwidget.widgets.pacing import default_speed
from somwidget.widgets.view import BoxView, html, tag

_N_ROWS = 400
_OWN = "your own"
_FIRST_POINTS = [(0.2, 0.2), (0.8, 0.3), (0.5, 0.8)]
_ONE_ROW = 1.5
_PUFF_ROWS, _PUFF_SPREAD = 20, 0.03
# A lesson plays so many times slower than the dashboard.
_SLOWER = 3
# At the grid's top left, top right, bottom left and bottom right: blue, purple, green and yellow.
_CORNERS = np.array([[[0, 90, 190], [165, 75, 205]], [[20, 190, 170], [250, 210, 60]]]) / 255


class TwoSpaces(Lesson):
    """The grid beside the net of prototypes in the data space, linked by hover.

    It has the traits and methods of `Explorer`. A click in the data space adds points.

    Parameters
    ----------
    data : str, or points of shape (n, 2), default "square"
        A name that `toy` takes, or points from 0 to 1.
    shape : (rows, columns), default (8, 8)
    play : bool, default False
    hide : list of str, optional
        Controls to leave out, named as for `explore`. By default those of the decay.
    **parameters
        Those of `SOM`. Here the map starts on random rows, nothing is scaled, and the seed is 0.

    Examples
    --------
    >>> spaces = TwoSpaces("ring", shape=(1, 30), topology="cylinder")
    >>> spaces.add_points([(0.5, 0.5)])
    >>> int(spaces.result().hits(spaces.data).sum())
    401
    >>> spaces.close()
    """

    def __init__(
        self,
        data: Any = "square",
        shape: Any = (8, 8),
        *,
        play: bool = False,
        hide: Any = DECAY_CONTROLS,
        **parameters: Any,
    ) -> None:
        table = table_of(data, _N_ROWS)
        self._name = data if isinstance(data, str) else _OWN
        self._own = points_of(_FIRST_POINTS) if isinstance(data, str) else table
        som = SOM(shape, init="sample", scale=None, random_state=0).set_params(**parameters)
        super().__init__(table, som, hide, play=play)
        self.speed = default_speed(self.timeline.run.n_steps // _SLOWER)

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the rows, with any that were added."""
        table: pd.DataFrame = self.subject.data.copy()
        return table

    def use(self, name: str) -> None:
        """Start again on another toy, or on "your own" points."""
        self.do(self._use, checks.choice("name", name, [*TOYS, _OWN]))

    def add_points(self, points: Any) -> None:
        """Add points from 0 to 1, and train again, unsteered, as far as the run had come."""
        self.do(self._add, points_of(points))

    def colors(self) -> list[str]:
        """Give each node's color: that of its prototype on the RGB map, or else of its cell."""
        frame = self.scene.frame
        if self._name == "colors":
            return css_colors(frame.codebook.prototypes)
        shares = frame.page.centers / [frame.page.width, frame.page.height]
        if frame.page.height < _ONE_ROW:
            # A line would run through the dull middle of the colors, so it takes a detour.
            shares[:, 1] = np.sin(np.pi * shares[:, 0])
        across, down = np.stack([1 - shares, shares]).T
        return css_colors(np.einsum("nr,nc,rck->nk", down, across, _CORNERS))

    def parts(self) -> tuple[Any, Any, Any, Any]:
        """Make the two figures, the choice of data and the caption."""
        self.grid, self.space = Grid(self, self.colors), Space(self, self.colors)
        return self.grid, self.space, _DataChoice(self), _Caption(self)

    def _use(self, name: str) -> None:
        self._train_on(self._own if name == _OWN else table_of(name, _N_ROWS))
        self._name = name

    def _add(self, points: pd.DataFrame) -> None:
        if self._name == "colors":
            raise ValueError("A color has three values, and a point only two. Choose other data.")
        share, playing = self.timeline.run.step / self.timeline.run.n_steps, self.playing
        table = pd.concat([self.subject.data, points], ignore_index=True)
        self._train_on(table)
        self._own = table if self._name == _OWN else self._own
        self.assign("step", round(share * self.timeline.run.n_steps))
        self.assign("playing", playing and not self.timeline.run.finished)

    def _train_on(self, table: pd.DataFrame) -> None:
        subject, timeline = Subject(table), self.timeline
        timeline.table = subject.table
        try:
            timeline.retrain({})
            self.subject = subject
        finally:
            timeline.table = self.subject.table
        # Earlier runs belong to other rows.
        timeline.branches[:], timeline.branch.number = [timeline.branch], 1
        self.assign("playing", self.playing)


class _DataChoice(BoxView):
    """Chooses the toy, and takes the clicks that add points."""

    def __init__(self, lesson: TwoSpaces) -> None:
        super().__init__(lesson, "som-choices")
        self._lesson, self._n_clicks = lesson, 0
        self._toys = self.bind(_chips("Data", [*TOYS, _OWN], lesson._name), lesson._use)
        sizes = {text.count(size, "point"): size for size in (1, _PUFF_ROWS)}
        self._size = _chips("A click adds", sizes, _PUFF_ROWS)
        # The browser appends each click to this unseen mark.
        self.clicks = dots(lesson.space.scales, 0, "transparent", interactions={"click": "add"})
        lesson.space.insert(self.bind(self.clicks, self._clicked, "y"))
        self.children = [self._toys, self._size]
        self.start()

    def draw(self) -> None:
        name = self._lesson._name
        if self.changed("name", name):
            self.put(self._toys, value=name)
            self.put(self._size, disabled=name == "colors")

    def _clicked(self, ys: Any) -> None:
        clicks = np.column_stack([self.clicks.x[: len(ys)], ys])[self._n_clicks :]
        self._n_clicks, size = len(ys), self._size.value
        if len(clicks) and self._lesson._name != "colors":
            spread = _PUFF_SPREAD * (size > 1)
            points = np.random.default_rng(len(ys)).normal(clicks.repeat(size, axis=0), spread)
            self._lesson._add(points_of(points.clip(0, 1)))


class _Caption(BoxView):
    """Tells how good the map is, and what the pointer is on."""

    def __init__(self, lesson: TwoSpaces) -> None:
        super().__init__(lesson, "som-caption")
        self._words, self._errors = html(), html("som-errors")
        self.children = [self._words, self._errors]
        self.start()

    def draw(self) -> None:
        frame, node = self.session.scene.frame, self.session.hovered_node
        prototypes = frame.codebook.prototypes
        if node is not None:
            said = (
                f"{tag('b', words.place(frame.codebook.lattice, node).capitalize())} has the "
                f"prototype {tag('b', words.vector(prototypes[node], 2))}, and wins "
                f"{tag('b', text.count(int(frame.hits[node]), 'row'))}. "
                "Pink lines lead to its neighbors on the grid."
            )
        elif prototypes.shape[1] == 3:
            said = "Each cell has its prototype’s color. The data space has no room to show blue."
        else:
            said = (
                "Gray dots are rows. Each colored dot is the prototype of the cell of that color. "
                "Point at either to find the other, or click among the rows to add more."
            )
        self.put(self._words, value=said)
        fit, order = text.number(frame.errors[0], 0.1), text.percent(frame.errors[1])
        errors = {"Quantization error": fit, "Topographic error": order}
        self.put(
            self._errors, value="".join(tag("span", a) + tag("b", b) for a, b in errors.items())
        )


def _chips(label: str, options: Any, value: object) -> Any:
    return w.ToggleButtons(
        options=options, value=value, description=label, _dom_classes=["som-chips"]
    )
