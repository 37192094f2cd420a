"""Each layer as a panel."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata

from somwidget.analysis.umatrix import edge_lengths, umatrix
from somwidget.arrays import Array, Ints
from somwidget.scene import stencils, text
from somwidget.scene.colors import CATEGORIES, EMPTY, Scale, cluster_codes
from somwidget.scene.look import TITLES, Layer
from somwidget.scene.panel import Panel
from somwidget.scene.scene import Scene

# On a larger map a cell is a few pixels wide, and a pie would be noise.
_MOST_PIES = 1000
_BAR_STEPS = 8
_LABELS_A_NODE = 3
_MOST_LINES = 2000


def title(layer: Layer) -> str:
    """Give a layer's title."""
    return TITLES.get(layer.kind, layer.name)


def draw(scene: Scene, layer: Layer) -> Panel:
    """Give a layer's panel."""
    panel, scale = _own_panel(scene, layer), scene.look.scales.get(layer)
    if scale is None or panel.values is None or layer.kind == "plane":
        return panel
    shown = np.where(panel.codes == EMPTY, np.nan, panel.values)
    scaled = Panel.of(panel.title, shown, panel.palette, scale)
    return replace(scaled, values=panel.values, lines=panel.lines)


def feature_scale(scene: Scene, feature: int) -> Scale:
    """Give the scale that a scene would choose for a plane by itself."""
    codebook, source = scene.frame.codebook, scene.source(feature)
    log_unit = float(codebook.encoding.log_scale[feature])
    # Prototypes of length 1 have nothing to do with the data's range.
    if scene.look.plane_scale == "data" and not codebook.metric.unit_length:
        if scene.is_share(feature):
            return Scale(0.0, 1.0)
        if source is not None:
            return replace(source.log_scale, log_unit=log_unit) if log_unit else source.scale
    return replace(Scale.of_nodes(codebook.prototypes[:, feature]), log_unit=log_unit)


def _own_panel(scene: Scene, layer: Layer) -> Panel:
    if layer.kind == "plane":
        return _plane(scene, layer.name)
    if layer.kind == "color":
        return _color(scene, layer.name)
    if obstacle := scene.obstacle(layer.kind):
        raise ValueError(f"The layer {layer.kind!r} {obstacle}.")
    return _LAYERS[layer.kind](scene, title(layer))


def _plane(scene: Scene, name: str) -> Panel:
    feature = scene.features[name]
    codebook = scene.frame.codebook
    values = codebook.prototypes[:, feature]
    if scene.look.plane_scale == "rank":
        panel = Panel.of(name, values, "value", Scale(float(values.min()), float(values.max())))
        ranks = rankdata(values)
        codes = Scale(1, len(ranks)).codes(ranks)
        return replace(panel, title=f"{name} (rank)", codes=codes, stops=np.sort(values))
    scale = scene.look.scales.get(Layer("plane", name)) or feature_scale(scene, feature)
    panel = Panel.of(name + " (log)" * bool(scale.log_unit), values, "value", scale)
    if scene.is_share(feature):
        ends = text.percent(scale.low), text.percent(scale.high)
        return replace(panel, ends=ends, percent=True)
    return panel


def _color(scene: Scene, name: str) -> Panel:
    frame = scene.frame
    variable = frame.variable(name)
    if not variable.is_grouping:
        means = frame.mean_by_node(variable.numbers(frame.rows))
        return Panel.of(f"{name} (mean)", means, "value", variable.scale)
    levels = variable.groups.levels
    counts = frame.counts_by_node(variable.groups.codes[frame.rows], max(1, len(levels)))
    stencil, codes = None, counts.argmax(axis=1)
    if scene.look.pies and frame.n_nodes <= _MOST_PIES:
        bounds = counts.cumsum(axis=1) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        middles = (np.arange(stencils.SECTORS) + 0.5) / stencils.SECTORS
        stencil, codes = stencils.pie(), (bounds[:, None, :] < middles[:, None]).sum(axis=2)
    codes[~counts.any(axis=1)] = EMPTY
    return Panel(name, codes.astype(np.uint8), "category", stencil, legend=levels)


def _umatrix(scene: Scene, title: str) -> Panel:
    return Panel.of(title, umatrix(scene.frame.codebook), "distance")


def _expanded(scene: Scene, title: str) -> Panel:
    stencil, edges = stencils.expanded(scene.frame.page)
    lengths, own = edge_lengths(scene.frame.codebook), umatrix(scene.frame.codebook)[:, None]
    values = np.hstack([np.where(edges < 0, own, np.append(lengths, 0)[edges]), own])
    return Panel.of(title, values, "distance", Scale.of_nodes(lengths), stencil)


def _counted(title: str, counts: Ints, palette: str) -> Panel:
    values = np.where(counts > 0, counts, np.nan)
    scale = Scale(1, max(2, Scale.of_nodes(values).high))
    return replace(Panel.of(title, values, palette, scale), values=counts)


def _hits(scene: Scene, title: str) -> Panel:
    return _counted(title + " (sample)" * scene.frame.sampled, scene.frame.hits, "count")


def _error(scene: Scene, title: str) -> Panel:
    return Panel.of(title, scene.frame.mean_by_node(scene.frame.matches.distance), "fault")


def _tears(scene: Scene, title: str) -> Panel:
    frame = scene.frame
    pairs = np.column_stack([frame.matches.best, frame.matches.second])[frame.torn]
    panel = _counted(title, np.bincount(pairs[:, 0], minlength=frame.n_nodes), "fault")
    distinct, counts = np.unique(np.sort(pairs, axis=1), axis=0, return_counts=True)
    commonest = distinct[np.argsort(-counts, kind="stable")[: _MOST_LINES // 10]]
    return replace(panel, lines=frame.page.centers[commonest])


def _profiles(scene: Scene, title: str) -> Panel:
    names = scene.planes[: len(CATEGORIES)]
    features = [scene.features[name] for name in names]
    prototypes = scene.frame.codebook.prototypes
    heights = np.column_stack([feature_scale(scene, f).shares(prototypes[:, f]) for f in features])
    # From the top down. The lowest step is always filled, so that every bar shows.
    steps = np.arange(_BAR_STEPS)[::-1, None] / _BAR_STEPS
    codes = np.where(heights[:, None, :] >= steps, np.arange(len(names)), EMPTY).astype(np.uint8)
    stencil = stencils.raster(scene.frame.page, _BAR_STEPS, len(names))
    return Panel(title, codes.reshape(len(codes), -1), "category", stencil, legend=tuple(names))


def _pictures(scene: Scene, title: str) -> Panel:
    assert scene.image_shape is not None
    prototypes = scene.frame.codebook.prototypes
    stencil = stencils.raster(scene.frame.page, *scene.image_shape)
    scale = Scale(float(prototypes.min()), float(prototypes.max()))
    return Panel.of(title, prototypes, "ink", scale, stencil)


def _labels(scene: Scene, title: str) -> Panel:
    frame = scene.frame
    best, column = frame.matches.best, scene.look.label
    # On each node, the rows that fit it best, and each label once.
    order = np.lexsort([frame.matches.distance, best])
    if column is not None:
        codes = frame.variable(column).labels.codes[frame.rows[order]]
        order = order[np.sort(np.unique(codes * frame.n_nodes + best[order], return_index=True)[1])]
    counts = np.bincount(best[order], minlength=frame.n_nodes)
    ranks = np.arange(len(order)) - np.searchsorted(best[order], best[order])
    room = np.where(counts > _LABELS_A_NODE, _LABELS_A_NODE - 1, _LABELS_A_NODE)
    shown = order[ranks < room[best[order]]]
    labels = frame.table_subject.row_labels(column, frame.rows[shown])
    texts: dict[int, list[str]] = {}
    for node, label in zip(best[shown].tolist(), labels, strict=True):
        texts.setdefault(node, []).append(text.shorten(label, 30))
    for node in np.flatnonzero(counts > room).tolist():
        texts[node].append(f"+{counts[node] - room[node]:,}")
    codes = np.where(frame.hits > 0, 0, EMPTY).astype(np.uint8)
    return Panel(title, codes, "count", texts=texts)


def _clusters(scene: Scene, title: str) -> Panel:
    assert scene.clusters is not None
    codes = cluster_codes(scene.clusters.labels).astype(np.uint8)
    legend = scene.clusters.names if scene.clusters.n_clusters < len(CATEGORIES) else ()
    return Panel(title, codes, "category", legend=legend)


def _extra_hits(kind: str, palette: str) -> Callable[[Scene, str], Panel]:
    def draw_hits(scene: Scene, title: str) -> Panel:
        nodes = scene.nodes_of(getattr(scene.extras, kind))
        return _counted(title, np.bincount(nodes, minlength=scene.frame.n_nodes), palette)

    return draw_hits


def _trajectory(scene: Scene, title: str) -> Panel:
    assert scene.extras.trajectory is not None
    nodes = scene.nodes_of(scene.extras.trajectory)
    latest: Array = np.full(scene.frame.n_nodes, np.nan)
    latest[nodes] = np.arange(len(nodes))
    moves = np.column_stack([nodes[:-1], nodes[1:]])
    moves = moves[moves[:, 0] != moves[:, 1]][-_MOST_LINES:]
    codes, lines = Scale(0, len(nodes) - 1).codes(latest), scene.frame.page.centers[moves]
    return Panel(title, codes, "count", ends=("first", "last"), lines=lines, arrows=True)


_LAYERS: dict[str, Callable[[Scene, str], Panel]] = {
    "umatrix": _umatrix,
    "expanded": _expanded,
    "hits": _hits,
    "error": _error,
    "tears": _tears,
    "profiles": _profiles,
    "pictures": _pictures,
    "labels": _labels,
    "clusters": _clusters,
    "trajectory": _trajectory,
    "new": _extra_hits("new", "count"),
    "linked": _extra_hits("linked", "fault"),
    "unstable": _extra_hits("unstable", "fault"),
}
