"""The training as a GIF. Pillow paints it, as matplotlib would take a third of a second a frame."""

import io
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from somwidget.arrays import Floats, Ints
from somwidget.plotting.lettering import Lettering
from somwidget.plotting.marks import DARK, LIGHT, columns_for, strokes, words
from somwidget.scene.colors import CATEGORIES, EMPTY, palette
from somwidget.scene.layers import draw, title
from somwidget.scene.look import Layer
from somwidget.scene.page import Page, Stencil
from somwidget.scene.panel import Panel
from somwidget.scene.scene import Scene

MOST_PANELS = 12

_PICTURES = Layer("pictures")
_MILLISECONDS, _REST = 120, 2500
# Lengths are in pixels. Maps are painted finer, and then reduced, which smooths their edges.
_WIDTH, _TALLEST, _GAP, _FINER = 900, 520, 14, 2
_TITLE, _SMALL, _LINE, _COUNTER = 13, 11, 15, 40
_FAINT, _ACCENT = "#e3e5e8", "#0072b2"


def gif(frames: Sequence[tuple[int, Scene]]) -> bytes:
    """Animate scenes of one map, each given with its step. It shows the last one's first panels."""
    if not frames:
        raise ValueError("An animation needs at least one frame.")
    last_step, last = frames[-1]
    layers = _chosen(last.layers)
    if not layers:
        raise ValueError("There is no panel to animate. Show at least one layer.")
    drawn = [[_panel(scene, layer) for layer in layers] for _, scene in frames]
    painter = _Painter(last.frame.page, drawn)
    images = [
        painter.frame(panels, scene.borders, step, last_step)
        for (step, scene), panels in zip(frames, drawn, strict=True)
    ]
    # One set of colors for all frames, or what stands still would flicker.
    colors = _colors({panel.palette for panel in drawn[-1]}, images[-1])
    first, *rest = (image.quantize(palette=colors, dither=Image.Dither.NONE) for image in images)
    file, durations = io.BytesIO(), [*[_MILLISECONDS] * len(rest), _REST]
    duration = durations if rest else _REST
    first.save(
        file, "GIF", save_all=True, append_images=rest, duration=duration, loop=0, optimize=False
    )
    return file.getvalue()


def _chosen(layers: list[Layer]) -> list[Layer]:
    """Take the first layers. Pictures need room, and say more than their pixels' planes do."""
    if _PICTURES not in layers:
        return layers[:MOST_PANELS]
    return [_PICTURES, *(it for it in layers if it.kind not in ("pictures", "plane"))][:4]


def _colors(palettes: set[str], sample: Image.Image) -> Image.Image:
    """Share a GIF's colors among grays, categories, the ramps, and the blends at cells' edges."""
    ramps = sorted(palettes - {"category"})
    steps = np.linspace(0, EMPTY - 1, 180 // max(1, len(ramps))).astype(int)
    grays = np.linspace([255] * 3, [21] * 3, 14)
    fixed = [palette("category")[: len(CATEGORIES), :3], *(palette(r)[steps, :3] for r in ramps)]
    blends = np.reshape(sample.reduce(2).quantize(48).getpalette() or [], (-1, 3))
    others = np.vstack([*fixed, blends])
    # A color that is nearly white would take the background's place.
    colors = np.vstack([grays, others[others.min(axis=1) < 240]])
    image = Image.new("P", (1, 1))
    image.putpalette(colors.round().astype(np.uint8).tobytes())
    return image


def _panel(scene: Scene, layer: Layer) -> Panel:
    """Draw a layer, or empty cells at a step that lacks it, as the early ones lack clusters."""
    if scene.obstacle(layer.kind):
        return Panel(title(layer), np.full(scene.frame.n_nodes, EMPTY, np.uint8), "count")
    return draw(scene, layer)


class _Painter:
    """Lays panels out once, and paints any number of frames."""

    def __init__(self, page: Page, frames: list[list[Panel]]) -> None:
        self._page, panels = page, frames[-1]
        self._letters = Lettering(w for panels in frames for p in panels for w in words(p))
        self._fit = lru_cache(None)(self._letters.fit)
        self._measure = lru_cache(None)(self._letters.width)
        self._font = lru_cache(None)(ImageFont.truetype)
        self._places = lru_cache(None)(self._find_places)
        most = 2 if panels[0].palette == "ink" else 6
        self._columns = min(most, columns_for(len(panels), page))
        rows, aspect = math.ceil(len(panels) / self._columns), page.width / page.height
        self._pitch = min((_WIDTH - _GAP) // self._columns, max(int(_TALLEST * aspect), 220))
        self._zoom = min((self._pitch - _GAP) / page.width, _TALLEST / page.height)
        self._high = math.ceil(page.height * self._zoom)
        key = max([2, *(line + 1 for p in panels for _, line, _ in self._chips(p)[-1:])])
        self._drop = self._high + _LINE * (key + 2)
        self._size = self._columns * self._pitch + _GAP, _COUNTER + rows * self._drop

    def frame(self, panels: list[Panel], borders: Floats, step: int, last: int) -> Image.Image:
        image = Image.new("RGB", self._size, LIGHT)
        pen, right = ImageDraw.Draw(image), self._size[0] - _GAP
        self._write(pen, (_GAP, 8), f"Step {step:,} of {last:,}", _TITLE, right)
        for share, color in [(1, _FAINT), (step / max(last, 1), _ACCENT)]:
            pen.rectangle((_GAP, 27, _GAP + max(0, share) * (right - _GAP), 29), color)
        for place, panel in enumerate(panels):
            row, column = divmod(place, self._columns)
            x, y = _GAP + column * self._pitch, _COUNTER + row * self._drop
            self._write(pen, (x, y), panel.title, _TITLE, self._pitch - _GAP)
            image.paste(self._map(panel, borders), (x, y + _LINE + 3))
            self._key(image, panel, x, y + _LINE + self._high + 7)
        return image

    def _find_places(self, stencil: Stencil | None) -> Ints:
        zoom = self._zoom * _FINER
        places = self._page.places(zoom, stencil)
        if self._zoom >= 8:
            nodes = self._page.pixels(zoom)
            gaps = (nodes != np.roll(nodes, 1, axis=0)) | (nodes != np.roll(nodes, 1, axis=1))
            places = np.where(gaps, -2, places)
        return places

    def _map(self, panel: Panel, borders: Floats) -> Image.Image:
        colors = panel.colors().astype(np.float32)
        on_white = (255 - (255 - colors) * colors[:, 3:] / 255).round().astype(np.uint8)
        pixels = on_white.view(np.uint32)[:, 0][self._places(panel.stencil)]
        image = Image.frombuffer("RGBX", pixels.shape[::-1], pixels.tobytes()).convert("RGB")
        pen, zoom = ImageDraw.Draw(image), self._zoom * _FINER
        segments = np.vstack([borders, strokes(panel, 6 / self._zoom)]).reshape(-1, 4) * zoom
        for color, width in [(LIGHT, 5), (DARK, 3)]:
            for segment in segments.tolist():
                pen.line(segment, color, width)
        image = image.reduce(_FINER)
        size, pen = min(_SMALL, int(0.22 * self._zoom)), ImageDraw.Draw(image)
        # Text that is too small to read would only soil the cells.
        for node, lines in panel.texts.items() if size >= 6 else ():
            x, y = self._page.centers[node] * self._zoom
            for k, line in enumerate(lines):
                down = (k - (len(lines) - 1) / 2) * size * 1.1
                self._write(pen, (x, y + down), line, size, 0.95 * self._zoom, "mm")
        return image

    def _key(self, image: Image.Image, panel: Panel, x: int, y: int) -> None:
        pen, colors, wide = ImageDraw.Draw(image), palette(panel.palette), self._pitch - _GAP
        for code, (left, line, name) in enumerate(self._chips(panel)):
            top = y + line * _LINE
            pen.rectangle((x + left, top + 2, x + left + 8, top + 10), tuple(colors[code, :3]))
            self._write(pen, (x + left + 12, top), name, _SMALL, wide - 12)
        if panel.ends:
            image.paste(Image.fromarray(colors[None, :EMPTY, :3]).resize((wide, 6)), (x, y))
            for end, left, anchor in zip(panel.ends, (x, x + wide), ("la", "ra"), strict=True):
                self._write(pen, (left, y + 8), end, _SMALL, wide / 2, anchor)

    def _chips(self, panel: Panel) -> list[tuple[float, int, str]]:
        """Flow a legend into lines. Give each name's offset and line."""
        chips, left, line = [], 0.0, 0
        for name in panel.legend:
            wide = 12 + self._measure(name, _SMALL)
            if left and left + wide > self._pitch - _GAP:
                left, line = 0.0, line + 1
            chips.append((left, line, name))
            left += wide + 10
        return chips

    def _write(
        self,
        pen: ImageDraw.ImageDraw,
        at: tuple[float, float],
        text: str,
        size: int,
        room: float,
        anchor: str = "la",
    ) -> None:
        font = self._font(self._letters.file_for(text), size)
        pen.text(at, self._fit(text, size, room), DARK, font, anchor)
