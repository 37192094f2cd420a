"""What figures and animations both need of a panel."""

import math

import numpy as np

from somwidget.arrays import Floats
from somwidget.scene.page import Page
from somwidget.scene.panel import Panel

DARK, LIGHT = "#15171c", "#ffffff"


def columns_for(n_panels: int, page: Page) -> int:
    """Choose up to 8 columns that make a picture wider than high, and leave few gaps."""
    ideal = math.sqrt(n_panels * 2.4 * (page.height / page.width + 0.05))

    def flaw(columns: int) -> float:
        return abs(math.log(columns / ideal)) + (-n_panels % columns) / n_panels * 2

    return min(range(1, min(n_panels, 8) + 1), key=flaw)


def strokes(panel: Panel, head: float) -> Floats:
    """Give a panel's segments, with arrowheads so many cells long if they have a direction."""
    if not panel.arrows:
        return panel.lines
    starts, stops = (panel.lines @ [1, 1j]).T
    tips, back = starts + 0.65 * (stops - starts), head * np.exp(1j * np.angle(starts - stops))
    barbs = np.vstack([np.column_stack([tips, tips + back * np.exp(t)]) for t in (-0.45j, 0.45j)])
    return np.vstack([panel.lines, np.stack([barbs.real, barbs.imag], axis=-1)])


def words(panel: Panel) -> list[str]:
    """Give all of a panel's text."""
    lines = [line for lines in panel.texts.values() for line in lines]
    return [panel.title, *(panel.ends or ()), *panel.legend, *lines]
