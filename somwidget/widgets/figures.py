"""The wall of maps, built from bqplot figures."""

import math

from somwidget.widgets.map_figure import MapFigure
from somwidget.widgets.pager import Pager
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, box

_PAGE = 12
_WIDTH, _ENLARGED_WIDTH = 148, 420


class FigureWall(BoxView):
    """A `MapFigure` for each layer. Figures are costly, so they come a page at a time."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-column")
        self._figures, self._pager = box("som som-figures"), Pager(self, _PAGE)
        self.children = [self._figures, self._pager.widget]
        self.start()

    @property
    def figures(self) -> list[MapFigure]:
        """The figures on the present page."""
        return list(self._figures.children)

    def draw(self) -> None:
        """Make the figures for this page of layers."""
        layers = self.session.scene.layers
        shown = layers[self._pager.show(len(layers), "panels")]
        if self.changed("layers", shown):
            width = _ENLARGED_WIDTH if len(layers) == 1 else _WIDTH
            figures = [MapFigure(self.session, layer, width) for layer in shown]
            for figure in figures:
                figure.pace *= math.sqrt(len(figures))
            self.replace_children(self._figures, figures)
