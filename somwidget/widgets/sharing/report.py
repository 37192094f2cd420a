"""One HTML file with the maps and a replay of the training, which needs no kernel or network."""

import base64
import gzip
import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from somwidget import checks
from somwidget.scene import layers, text, wire
from somwidget.scene.look import Layer
from somwidget.scene.panel import Panel
from somwidget.scene.reading import Reader
from somwidget.scene.scene import Scene
from somwidget.widgets import assets
from somwidget.widgets.sharing.discretion import Discretion

# The replay moves so many panels. If they are heavy it has fewer frames.
_REPLAYED, _REPLAY_BYTES, _FEWEST_FRAMES = 24, 4 << 20, 6
_MOST_COLUMNS = 50
_MOST_STOPS = 33

_PAGE = """<!doctype html>
<html lang="en" class="som-report">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>{styles}</style>
</head>
<body>
<h1>{title}</h1>
<noscript>This page draws its maps with JavaScript. Save it, and open it in a browser.</noscript>
<script type="application/json" id="content">{content}</script>
<script type="application/octet-stream" id="arrays">{arrays}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def report(
    scene: Scene,
    frames: Sequence[tuple[int, Scene]],
    *,
    selected: Iterable[int] = (),
    title: str = "Self-organizing map",
    rows: bool = False,
    labels: bool = False,
) -> str:
    """Write a scene as a page.

    Parameters
    ----------
    scene
        The map, best with every row placed.
    frames
        Steps and their scenes, up to that of ``scene``. With fewer than two there is no replay.
    selected
        The nodes that are selected when the page opens.
    rows
        Whether the page holds the rows and their labels, and lists those of a selection.
    labels
        Whether it holds the rows' labels.
    """
    rows, labels = checks.flag("rows", rows), checks.flag("labels", labels)
    # The page can enlarge any panel, so it takes them all.
    enlarged, scene = scene.look.enlarged, replace(scene, look=replace(scene.look, enlarged=None))
    shown, withheld = scene.layers, []
    if not rows:
        discretion = Discretion(scene, labels=labels)
        withheld, scene = discretion.withheld, discretion.applied(scene)
        shown = [layer for layer in shown if layer not in withheld]
        frames = [
            (step, discretion.applied(s)) for step, s in frames if step or not _copies_rows(s)
        ]
    panels = dict(enumerate(layers.draw(scene, layer) for layer in shown))
    content = {
        "summary": _summary(scene),
        "contents": _contents(rows, labels, len(withheld)),
        "page": wire.page(scene.frame.page),
        "palettes": wire.palettes(),
        "stencils": wire.stencils(panels.values()),
        "titles": [layers.title(layer) for layer in shown],
        "planes": [place for place, layer in enumerate(shown) if layer.kind == "plane"],
        "enlarged": shown.index(enlarged) if enlarged in shown else None,
        "selected": [int(node) for node in selected],
        "clusters": scene.clusters and scene.clusters.labels.tolist(),
        "final": _frame(scene, panels),
        "replay": _replay(frames, shown, panels),
        "readings": _readings(scene, rows),
        **_placed(scene, rows, labels),
    }
    encoded, arrays = _packed(content)
    page = _PAGE.format(
        title=html.escape(str(title)),
        styles=assets.text("wall.css") + assets.text("report.css"),
        content=encoded,
        arrays=arrays,
        script=assets.module("report.js"),
    )
    # Half of a surrogate pair could not be written to a file.
    return page.encode(errors="replace").decode()


def _copies_rows(scene: Scene) -> bool:
    """Tell whether prototypes are rows, as they are before the first step from a sample."""
    return scene.frame.subject is not None and bool((scene.frame.matches.distance < 1e-5).any())


def _summary(scene: Scene) -> str:
    frame, lattice = scene.frame, scene.frame.codebook.lattice
    form = " × ".join(map(str, np.ravel(lattice.shape))) + f" {lattice.grid} {lattice.topology}"
    parts = ["Sphere" if lattice.topology == "sphere" else form, text.count(frame.n_nodes, "node")]
    if frame.subject is not None:
        quantization, topographic = frame.errors
        parts += [
            "a sample of " * frame.sampled + text.count(len(frame.rows), "row"),
            f"quantization error {text.number(quantization)}",
            f"topographic error {text.number(topographic)}",
        ]
    return " · ".join(parts)


def _contents(rows: bool, labels: bool, n_withheld: int) -> str:
    held = "the rows" if rows else "row labels, but no rows" if labels else "no rows or row labels"
    left = f" Left out for naming rows: {text.count(n_withheld, 'panel')}." * bool(n_withheld)
    return f"This file holds {held}.{left}"


def _frame(scene: Scene, panels: dict[int, Panel]) -> dict[str, Any]:
    """Give what the wall paints, and what reads a value back from a color."""
    frame = wire.frame(scene, panels)
    for state, panel in zip(frame["panels"], panels.values(), strict=True):
        if panel.stops is not None and panel.values is not None:
            stops = np.quantile(panel.stops, np.linspace(0, 1, min(len(panel.stops), _MOST_STOPS)))
            state |= {"stops": stops.tolist(), "percent": panel.percent}
            state["whole"] = panel.values.dtype.kind in "iu"
    return frame


def _replay(
    frames: Sequence[tuple[int, Scene]], shown: list[Layer], final: dict[int, Panel]
) -> list[dict[str, Any]]:
    if len(frames) < 2:
        return []
    moved = dict(enumerate(shown[:_REPLAYED]))
    weight = sum(final[p].codes.size + 40 * len(final[p].texts) for p in moved)
    n_frames = min(len(frames), max(_FEWEST_FRAMES, _REPLAY_BYTES // max(weight, 1)))
    kept = np.linspace(0, len(frames) - 1, n_frames).round().astype(int)
    replay = []
    for step, scene in (frames[k] for k in kept):
        errors = None if scene.frame.subject is None else scene.frame.errors
        replay.append({"step": int(step), "errors": errors, "sampled": scene.frame.sampled})
        # The page has the last one already.
        if len(replay) < n_frames:
            possible = {p: layer for p, layer in moved.items() if not scene.obstacle(layer.kind)}
            panels = {place: layers.draw(scene, layer) for place, layer in possible.items()}
            replay[-1] |= _frame(scene, panels)
    return replay


def _readings(scene: Scene, rows: bool) -> dict[str, Any]:
    """Give each node's tooltip as name, value, name, value…, with the names by number."""
    frame, color = scene.frame, scene.look.color
    reader, plain = Reader(scene), Reader(replace(scene, look=replace(scene.look, color=None)))
    counts = np.zeros(frame.n_nodes, dtype=int)
    if not rows and color is not None and not frame.variable(color).is_grouping:
        # The mean of one value is that row's cell, so such a node is read without it.
        present = ~np.isnan(frame.variable(color).numbers(frame.rows))
        counts = np.bincount(frame.matches.best[present], minlength=frame.n_nodes)
    names: dict[str, int] = {}
    nodes = [
        [
            item
            for name, value in (plain if counts[node] == 1 else reader).read(node)
            for item in (names.setdefault(name, len(names)), value)
        ]
        for node in range(frame.n_nodes)
    ]
    return {"names": list(names), "nodes": nodes}


def _placed(scene: Scene, rows: bool, labels: bool) -> dict[str, Any]:
    """Give the counts by node, and the table that was asked for."""
    frame, subject, look = scene.frame, scene.frame.subject, scene.look
    if subject is None:
        return {}
    placed: dict[str, Any] = {"hits": frame.hits.tolist()}
    if look.color is not None and (variable := frame.variable(look.color)).is_grouping:
        groups = variable.groups
        counts = frame.counts_by_node(groups.codes[frame.rows], max(1, len(groups.levels)))
        placed["groups"] = {"levels": groups.levels, "counts": counts.T.tolist()}
    if not (rows or labels):
        return placed
    names = subject.table.names[: _MOST_COLUMNS * rows]
    # Among all the columns, the labels need no second one.
    label = None if look.label in names else look.label
    cells = subject.cells(frame.rows, len(names)) if rows else [[]] * len(frame.rows)
    named = zip(subject.row_labels(label, frame.rows), cells, strict=True)
    placed["table"] = {
        "columns": [label or "Row", *names],
        "omitted": (len(subject.table.names) - len(names)) * rows,
        "nodes": frame.matches.best.tolist(),
        "rows": [[name, *map(text.cell, row)] for name, row in named],
    }
    return placed


def _packed(content: dict[str, Any]) -> tuple[str, str]:
    """Give JSON, and apart from it the compressed arrays. Text stays where a search finds it."""
    arrays = bytearray()

    def place(data: bytes) -> dict[str, list[int]]:
        arrays.extend(data)
        return {"$bytes": [len(arrays) - len(data), len(data)]}

    encoded = json.dumps(content, default=place, ensure_ascii=False, separators=(",", ":"))
    # Without a "<", nothing can end the script element or open a comment in it.
    packed = base64.b64encode(gzip.compress(arrays, 6, mtime=0)).decode()
    return encoded.replace("<", "\\u003c"), packed
