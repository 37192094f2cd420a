"""One layer of the map as a bqplot figure."""

import io
from typing import Any

import bqplot as bq
import ipywidgets as w
import numpy as np
from PIL import Image

from somwidget import checks
from somwidget.arrays import Floats, Ints
from somwidget.scene import layers, text
from somwidget.scene.colors import EMPTY, palette
from somwidget.scene.page import Page
from somwidget.scene.panel import Panel
from somwidget.scene.reading import Reader
from somwidget.widgets import charts, gestures
from somwidget.widgets.pacing import FRAME_SECONDS
from somwidget.widgets.session import Session
from somwidget.widgets.view import View, dispose, html, tag

_TITLE, _FOOTER, _SIDE = 30, 30, 4
# In a palette image one byte is needed for what lies off the map.
_CLEAR = EMPTY - 1


class _Picture(bq.Image):  # type: ignore[misc]
    """bqplot repaints only when it is handed another image widget, so two take turns."""

    image: Any

    def __init__(self, **traits: Any) -> None:
        self._spare = w.Image(format="png")
        super().__init__(image=w.Image(format="png"), **traits)

    def show(self, png: bytes) -> None:
        if png != self.image.value:
            self._spare.value = png
            self.image, self._spare = self._spare, self.image

    def close(self) -> None:
        dispose(self._spare)
        super().close()


class MapFigure(View, bq.Figure):  # type: ignore[misc]
    """Any one layer of an explorer's map as a live ``bqplot.Figure``.

    Hovering and clicking are linked to the other views.

    Parameters
    ----------
    explorer : Explorer
    layer : str, default "umatrix"
        A layer's kind, such as "hits", or any column's name.
    width : int, default 360
        In pixels. The height follows from the map's shape.

    Attributes
    ----------
    scales : dict
        The x and y scales for marks of your own. On a grid their units are those of
        ``lattice_.positions`` and `SOM.transform`.
    """

    pace = 2 * FRAME_SECONDS

    def __init__(
        self, explorer: Session, layer: str | tuple[str, str] = "umatrix", width: int = 360
    ) -> None:
        self.attach(explorer)
        self.layer = explorer.scene.layer(layer)
        if obstacle := explorer.scene.obstacle(self.layer.kind):
            raise ValueError(f"The layer {layer!r} {obstacle}.")
        self._width = checks.integer("width", width, 60)
        self.scales = {"x": charts.linear(), "y": charts.linear(reverse=True)}
        self._picture = _Picture(scales=self.scales, pixelated=False)
        self._bar = _Picture(scales=self.scales)
        self._words = self._label(10)
        self._texts = self._label(8, colors=["#15171c"])
        self._reading = html("som-reading")
        # Drawn once, and only there to be pointed at.
        self.cells = bq.Lines(
            scales=self.scales,
            close_path=True,
            fill="inside",
            stroke_width=0,
            tooltip=self._reading,
            tooltip_style={"opacity": 1},
        )
        self.cells.on_hover(lambda _mark, event: self._post(gestures.hover, event))
        self.cells.on_element_click(lambda _mark, event: self._post(_toggle, event))
        self._strokes = {
            name: charts.line(
                self.scales["x"], self.scales["y"], color, stroke_width=stroke, apply_clip=False
            )
            for name, color, stroke in [
                ("grid", "var(--jp-layout-color0)", 1),
                ("lines", charts.INK, 1),
                ("borders", "#15171c", 2),
                ("selected", charts.INK, 2.5),
                ("hovered", charts.HOVER, 2),
            ]
        }
        bq.Figure.__init__(
            self,
            marks=[
                self._picture,
                self._bar,
                self._words,
                self._texts,
                *self._strokes.values(),
                self.cells,
            ],
            title=layers.title(self.layer),
            fig_margin={"top": _TITLE, "bottom": 0, "left": _SIDE, "right": _SIDE},
            padding_y=0,
            display_toolbar=False,
            _dom_classes=["som", "som-map-figure", explorer.shell.scope],
        )
        self._lay_out(explorer.scene.frame.page)
        self.start()

    def draw(self) -> None:
        """Paint the layer, and outline the selected and the hovered nodes."""
        session = self.session
        scene, node = session.scene, session.hovered_node
        page = scene.frame.page
        self._lay_out(page)
        # After a retraining, the layer's column may be gone.
        there = self.layer.kind != "plane" or self.layer.name in scene.features
        if there and not scene.obstacle(self.layer.kind) and self.changed("scene", scene):
            panel = layers.draw(scene, self.layer)
            self._paint(page, panel)
            self._explain(panel)
            self._stroke("borders", scene.borders)
        if self.changed("selected", page, session.selected_nodes):
            self._stroke("selected", page.outline(np.array(session.selected_nodes)))
        if self.changed("hovered", page, node):
            self._stroke("hovered", page.outline(np.array([-1 if node is None else node])))
        if node is not None and self.changed("reading", scene, node):
            lines = Reader(scene).read(
                node, [self.layer.name] * (self.layer.kind == "plane" and there)
            )
            self.put(self._reading, value="".join(tag("span", a) + tag("b", b) for a, b in lines))

    def _lay_out(self, page: Page) -> None:
        if not self.changed("page", page):
            return
        self._page = page
        (left, top), inner = page.origin, self._width - 2 * _SIDE
        self._pixel = page.width / inner
        self.put(
            self.layout,
            width=f"{self._width}px",
            height=f"{page.height / self._pixel + _TITLE + _FOOTER}px",
        )
        self.put(self.scales["x"], min=left, max=left + page.width)
        self.put(self.scales["y"], min=top, max=top + page.height + _FOOTER * self._pixel)
        self.put(self._picture, x=[left, left + page.width], y=[top + page.height, top])
        x, y = np.moveaxis(page.polygons + page.origin, -1, 0)
        self.put(self.cells, x=x, y=y, fill_colors=["transparent"] * len(x))
        self._stroke("grid", page.sides.segments[page.sides.inner > page.sides.outer])
        self.put(self._strokes["grid"], stroke_width=min(1.0, 1 / self._pixel / 16))
        bar = top + page.height + np.array([9, 4]) * self._pixel
        self.put(self._bar, x=[left, left + page.width], y=bar)

    def _paint(self, page: Page, panel: Panel) -> None:
        if self.changed("places", page, panel.stencil):
            self._places: Ints = page.places(2 * self._width / page.width, panel.stencil)
        codes = np.where(panel.codes == _CLEAR, _CLEAR - 1, panel.codes)
        pixels = np.append(codes, np.array([_CLEAR, EMPTY], np.uint8))[self._places]
        self._picture.show(_png(pixels, panel.palette))
        self._stroke("lines", panel.lines)
        if self.changed("texts", panel.texts):
            places = [
                (*(page.centers[node] + page.origin + [0, 0.24 * (k - (len(lines) - 1) / 2)]), line)
                for node, lines in panel.texts.items()
                for k, line in enumerate(lines)
            ]
            x, y, texts = zip(*places, strict=True) if places else ([], [], [])
            self.put(self._texts, x=list(x), y=list(y), text=list(texts))

    def _explain(self, panel: Panel) -> None:
        if not self.changed("legend", panel.title, panel.ends, panel.legend, self._page):
            return
        n_levels = len(panel.legend)
        codes = np.arange(n_levels).repeat(64) if n_levels else np.arange(_CLEAR)
        self.put(self._bar, visible=bool(n_levels or panel.ends))
        self._bar.show(_png(codes[None].astype(np.uint8), panel.palette))
        room = self._width // 6 // max(2, n_levels)
        words = [text.shorten(word, max(2, room)) for word in panel.legend or panel.ends or ()]
        x = (np.arange(n_levels) + 0.5) / max(1, n_levels)
        if not n_levels:
            x = np.abs(np.arange(len(words)) - [len(word) * 3 / self._width for word in words])
        page = self._page
        y = np.full(len(words), page.origin[1] + page.height + 18 * self._pixel)
        self.put(self._words, x=page.origin[0] + x * page.width, y=y, text=words)
        self.put(self, title=text.shorten(panel.title, self._width // 7))

    def _stroke(self, name: str, segments: Floats) -> None:
        if len(segments) or len(self._strokes[name].x):
            x, y = charts.polyline(segments + self._page.origin)
            self.put(self._strokes[name], x=x, y=y)

    def _label(self, size: int, **more: Any) -> Any:
        style = {"colors": ["var(--jp-ui-font-color2)"], "font_weight": "normal", "align": "middle"}
        return bq.Label(scales=self.scales, default_size=size, enable_hover=False, **style | more)

    def _post(self, gesture: Any, event: dict[str, Any]) -> None:
        self.session.post(gesture, self.session, int(self._page.nodes[event["data"]["index"]]))


def _toggle(session: Session, node: int) -> None:
    gestures.select(session, [node], "toggle")


def _png(codes: Ints, palette_name: str) -> bytes:
    colors = palette(palette_name).copy()
    colors[_CLEAR] = 0
    image, file = Image.fromarray(codes), io.BytesIO()
    image.putpalette(colors.tobytes(), "RGBA")
    image.save(file, "png", compress_level=1)
    return file.getvalue()
