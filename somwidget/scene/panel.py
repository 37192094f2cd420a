"""One picture of the map, ready to paint."""

from dataclasses import dataclass, field

import numpy as np

from somwidget.arrays import Array, Floats
from somwidget.scene import text
from somwidget.scene.colors import EMPTY, Scale, palette
from somwidget.scene.page import Stencil


@dataclass(frozen=True, eq=False)
class Panel:
    """A byte for each node, or for each part of each node, and what the bytes mean.

    Attributes
    ----------
    codes : array of shape (n_nodes,), or (n_nodes, n_parts) with a stencil
    palette
        The name of the colors that the bytes stand for.
    ends
        The words under the two ends of the color bar, if there is one.
    legend
        The name of each byte from 0 on, if the bytes are levels.
    values
        The number that each node's color shows, if there is one.
    lines : array of shape (n, 2, 2)
        Segments on the page.
    arrows
        Whether the segments have a direction.
    texts
        Lines of text by node.
    stops
        The values at evenly spaced places along the color bar, if it shows numbers.
    percent
        Whether those values are shares.
    """

    title: str
    codes: Array
    palette: str
    stencil: Stencil | None = None
    ends: tuple[str, str] | None = None
    legend: tuple[str, ...] = ()
    values: Array | None = None
    lines: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    arrows: bool = False
    texts: dict[int, list[str]] = field(default_factory=dict)
    stops: Array | None = None
    percent: bool = False

    @classmethod
    def of(
        cls,
        title: str,
        values: Array,
        palette: str,
        scale: Scale | None = None,
        stencil: Stencil | None = None,
    ) -> Panel:
        """Color by numbers, with NaN for empty. An end that cuts values off says so."""
        scale = scale or Scale.of_nodes(values)
        low, high = (text.number(end, scale.high - scale.low) for end in (scale.low, scale.high))
        # One step of the ramp is more than rounding, and less than can be seen.
        slack = max((scale.high - scale.low) / EMPTY, 1e-6 * abs(scale.high))
        ends = (
            "≤ " * bool((values < scale.low - slack).any()) + low,
            "≥ " * bool((values > scale.high + slack).any()) + high,
        )
        shown = None if stencil else values
        codes = scale.codes(values)
        return cls(title, codes, palette, stencil, ends, values=shown, stops=scale.stops)

    def colors(self) -> Array:
        """Give RGBA bytes for the flattened codes, and then for `Page.places`' -2 and -1."""
        colors = palette(self.palette)
        return np.vstack([colors[self.codes.ravel()], np.zeros(4, np.uint8), colors[EMPTY]])
