"""A scene as the JSON and bytes that the canvas painter reads."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from somwidget.arrays import Array
from somwidget.scene.colors import PALETTES, palette
from somwidget.scene.page import Page
from somwidget.scene.panel import Panel
from somwidget.scene.scene import Scene


def palettes() -> dict[str, bytes]:
    """Give every palette."""
    return {name: palette(name).tobytes() for name in PALETTES}


def page(page: Page) -> dict[str, Any]:
    """Give the cells, and for each of their sides the node beyond it."""
    return {
        "name": repr(page.lattice),
        "width": page.width,
        "height": page.height,
        "corners": page.polygons.shape[1],
        "polygons": _floats(page.polygons),
        "nodes": _ints(page.nodes),
        "centers": _floats(page.centers),
        "outer": _ints(page.sides.outer),
    }


def stencils(panels: Iterable[Panel]) -> dict[str, Any]:
    """Give the stencils that panels use, by name."""
    return {
        stencil.name: {
            "parts": _ints(stencil.parts),
            "columns": stencil.parts.shape[1],
            "reach": stencil.reach,
        }
        for stencil in {panel.stencil for panel in panels}
        if stencil is not None
    }


def frame(scene: Scene, panels: Mapping[int, Panel]) -> dict[str, Any]:
    """Give some of a scene's panels, each with its place on the wall, and the clusters' borders."""
    return {
        "panels": [{"place": place, **_panel(panel)} for place, panel in panels.items()],
        "borders": _floats(scene.borders),
    }


def _panel(panel: Panel) -> dict[str, Any]:
    state = {
        "title": panel.title,
        "codes": panel.codes.tobytes(),
        "palette": panel.palette,
        "stencil": panel.stencil and panel.stencil.name,
        "ends": panel.ends,
        "legend": panel.legend,
        "lines": _floats(panel.lines),
        "arrows": panel.arrows,
        "texts": list(panel.texts.items()),
    }
    return {name: value for name, value in state.items() if value or name == "title"}


def _floats(values: Array) -> bytes:
    return values.astype("<f4").tobytes()


def _ints(values: Array) -> bytes:
    return values.astype(np.dtype("<i4")).tobytes()
