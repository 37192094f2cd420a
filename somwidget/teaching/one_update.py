"""A step at a time, with the formula filled in."""

from typing import Any

import numpy as np

from somwidget.arrays import Floats
from somwidget.estimators.som import SOM
from somwidget.neighborhoods import Neighborhood
from somwidget.scene import text
from somwidget.scene.colors import Scale, palette
from somwidget.teaching import words
from somwidget.teaching.figures import WIDTH, Grid, Space, css_colors, dots, labels
from somwidget.teaching.lesson import DECAY_CONTROLS, Lesson, table_of
from somwidget.teaching.update import Update, next_update
from somwidget.widgets import charts
from somwidget.widgets.view import BoxView, box, html, tag

_N_ROWS, _N_STEPS = 60, 300
_ARROW_HEAD = 0.028
# A cell narrower than so many pixels has no room for its h.
_LABELED_CELL = 30


class OneUpdate(Lesson):
    """The step that comes next: its row, its BMU, h on the grid and an arrow for each prototype.

    Steering changes the arrows at once, and Step moves the prototypes along them. Clicking a node
    fills in its formula. It has the traits and methods of `Explorer`.

    Parameters
    ----------
    data : str, or points of shape (n, 2), default "square"
        A name that `toy` takes, or points from 0 to 1.
    shape : (rows, columns), default (5, 5)
    grid, neighborhood, learning_rate, radius, init, random_state
        As for `SOM`. Training is online and Euclidean, and nothing is scaled.
    hide : list of str, optional
        Controls to leave out, named as for `explore`. By default those of the decay.

    Examples
    --------
    >>> lesson = OneUpdate()
    >>> update = lesson.update
    >>> lesson.advance()
    >>> bool((lesson.snapshot().prototypes_ == update.after).all())
    True
    >>> lesson.close()
    """

    def __init__(
        self,
        data: Any = "square",
        shape: tuple[int, int] = (5, 5),
        *,
        grid: str = "hex",
        neighborhood: Neighborhood = "gaussian",
        learning_rate: Any = (0.4, 0.1),
        radius: Any = (1.5, 0.4),
        init: Any = "pca",
        random_state: int | None = 0,
        hide: Any = DECAY_CONTROLS,
    ) -> None:
        table = table_of(data, _N_ROWS)
        som = SOM(shape, grid=grid, neighborhood=neighborhood, init=init, scale=None)
        som.set_params(learning_rate=learning_rate, radius=radius, random_state=random_state)
        self._known: tuple[object, Update | None] = None, None
        super().__init__(table, som.set_params(epochs=_N_STEPS / len(table)), hide, play=False)
        self.speed = 1.0

    @property
    def update(self) -> Update | None:
        """The numbers of the step that comes next, or None at the end."""
        return self.read(self._update)

    def set_params(self, **parameters: Any) -> None:
        """Play a new run with other parameters, from among those that `OneUpdate` takes."""
        for name in parameters.keys() & {"algorithm", "metric", "scale", "log_columns", "columns"}:
            raise ValueError(f"The formula holds only with {name} as it is. Use TwoSpaces instead.")
        super().set_params(**parameters)

    def colors(self) -> list[str]:
        """Give each node's color, which shows its h."""
        update = self._update()
        h = np.zeros(self.scene.frame.n_nodes) if update is None else update.h
        return css_colors(palette("count")[Scale(0, 1).codes(h), :3] / 255)

    def parts(self) -> tuple[Any, Any, Any, Any]:
        """Make the two figures and the formula."""
        self.grid, self.space = Grid(self, self.colors), Space(self, self.colors)
        return self.grid, self.space, box("som-hidden"), _Working(self)

    def _update(self) -> Update | None:
        run = self.timeline.run
        if self._known[0] != (state := (run, run.step, run.loop.plan)):
            self._known = state, next_update(self.timeline, self.subject.data.to_numpy())
        return self._known[1]


class _Working(BoxView):
    """Draws the step over both figures, and writes it out under them."""

    pace = 0.06

    def __init__(self, lesson: OneUpdate) -> None:
        super().__init__(lesson, "som-sheet")
        self._lesson, space = lesson, lesson.space
        self.weights = labels(lesson.grid.scales, 11, align="middle")
        lesson.grid.marks = [*lesson.grid.marks, self.weights]
        self.arrows = space.line(charts.WARM, stroke_width=1.8)
        self.row = dots(space.scales, 150, charts.WARM, marker="diamond", stroke=charts.INK)
        self._names = labels(space.scales, 12, colors=[charts.INK], x_offset=11, y_offset=-11)
        space.spokes.visible = space.won.visible = False
        space.insert(self.arrows, self.row, self._names)
        self._story, self._formula = html(), html()
        self.children = [self._story, self._formula]
        self.start()

    def draw(self) -> None:
        lesson, update = self._lesson, self._lesson._update()
        if self.changed("update", update):
            for mark in (self.weights, self.arrows, self.row, self._names):
                self.put(mark, visible=update is not None)
            if update is not None:
                self._mark(update)
        if update is None:
            self.put(self._story, value="The run has ended. Go back, reset, or train more.")
            self.put(self._formula, value="")
            return
        node = [update.bmu, *lesson.selected_nodes][-1]
        named = np.array([update.x, *update.before[lesson.selected_nodes[-1:]]])
        lesson.space.place(self._names, named, text=["x", "m"][: len(named)])
        lattice = lesson.scene.frame.codebook.lattice
        whose = words.place(lattice, node) if lesson.selected_nodes else "the BMU"
        story = (
            f"Step {update.step:,} will show the row {tag('b', f'x = {words.vector(update.x)}')}. "
            f"The nearest prototype belongs to {words.place(lattice, update.bmu)}, the "
            f"{tag('b', 'BMU')}. Each cell shows its h.<br>This is the update of {tag('b', whose)}."
        )
        self.put(self._story, value=f"{story} {tag('small', 'Click any node to see its own.')}")
        neighborhood = lesson.timeline.run.loop.config.neighborhood
        self.put(self._formula, value=_formula(update, node, neighborhood))

    def _mark(self, update: Update) -> None:
        space, page = self._lesson.space, self.session.scene.frame.page
        roomy = WIDTH / max(page.width, page.height) >= _LABELED_CELL
        texts = [f"{h:.2f}" * roomy for h in update.h]
        inks = ["#fff" if h > 0.6 else "#111" for h in update.h]
        texts[update.bmu] = "BMU" * roomy
        space.place(self.weights, page.centers + page.origin, text=texts, colors=inks)
        space.stroke(self.arrows, arrows(update.before[:, :2], update.after[:, :2]))
        space.place(self.row, update.x[None])


def arrows(starts: Floats, ends: Floats) -> Floats:
    """Give the segments of arrows: all the shafts, and then the two barbs of each."""
    tails, tips = starts @ [1, 1j], ends @ [1, 1j]
    back = tails - tips
    barbs = np.minimum(_ARROW_HEAD, np.abs(back) / 2) * np.exp(1j * np.angle(back))
    others = np.concatenate([tails, tips + barbs * np.exp(0.45j), tips + barbs * np.exp(-0.45j)])
    segments = np.column_stack([others, np.tile(tips, 3)])
    return np.stack([segments.real, segments.imag], axis=-1)


def _formula(update: Update, node: int, neighborhood: Neighborhood) -> str:
    rate, radius = text.number(update.learning_rate), text.number(update.radius)
    distance, h = text.number(update.grid_distances[node]), text.number(update.h[node], 1, 4)
    before, after = update.before[node], update.after[node]
    m, gap, move = (words.vector(v) for v in (before, update.x - before, after - before))
    weight = "h = exp(−d² / 2σ²)", f"exp(−{distance}² / (2 · {radius}²))"
    if neighborhood != "gaussian" or update.radius == 0:
        name = neighborhood if isinstance(neighborhood, str) else "your function"
        weight = f"h = {name}(d, σ)", f"{name}({distance}, {radius})"
    return words.working(
        [
            ("On the grid, from the BMU", "d", "", distance),
            ("Its weight", *weight, h),
            ("In the data, the way to x", "x − m", f"{words.vector(update.x)} − {m}", gap),
            ("Its arrow", "Δm = α · h · (x − m)", f"{rate} · {h} · {gap}", move),
            ("Its new prototype", "m + Δm", f"{m} + {move}", words.vector(after)),
        ]
    )
