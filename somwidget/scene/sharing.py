"""Color scales that several maps have in common."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np

from somwidget.scene import layers
from somwidget.scene.colors import EMPTY, Scale
from somwidget.scene.look import Layer
from somwidget.scene.scene import Scene

#: The layers whose values are distances, which compare only within one scaling and metric.
DISTANCES = ("umatrix", "error")
COUNTS = ("hits", "tears", "linked")


def shared_scales(scenes: Sequence[Scene], spaces: Sequence[int]) -> list[dict[Layer, Scale]]:
    """Give each scene the scales of its layers, so that a color means one value in all.

    Scenes that measure distance alike have the same number in ``spaces``.
    """
    groups: dict[tuple[Layer, int], list[int]] = {}
    for place, (scene, space) in enumerate(zip(scenes, spaces, strict=True)):
        for layer in scene.layers:
            # Prototypes of length 1 are not in the data's units.
            if not (layer.kind == "plane" and scene.frame.codebook.metric.unit_length):
                groups.setdefault((layer, space * (layer.kind in DISTANCES)), []).append(place)
    scales: list[dict[Layer, Scale]] = [{} for _ in scenes]
    for (layer, _), places in groups.items():
        if scale := _shared([scenes[place] for place in places], layer):
            for place in places:
                scales[place][layer] = scale
    return scales


def _shared(scenes: Sequence[Scene], layer: Layer) -> Scale | None:
    if layer.kind in (*DISTANCES, *COUNTS):
        values = np.concatenate([_values(scene, layer) for scene in scenes])
        scale = Scale.of_nodes(values)
        return Scale(1, max(2, scale.high)) if layer.kind in COUNTS else scale
    own = [found for scene in scenes if (found := _range(scene, layer))]
    if not own:
        return None
    # A column that one run logs is painted as logged in all.
    lows, highs, log_units = zip(*map(astuple, own), strict=True)
    return Scale(min(lows), max(highs), max(log_units))


def _values(scene: Scene, layer: Layer) -> np.ndarray:
    panel = layers.draw(replace(scene, look=replace(scene.look, scales={})), layer)
    assert panel.values is not None
    return np.asarray(panel.values[panel.codes != EMPTY], dtype=float)


def _range(scene: Scene, layer: Layer) -> Scale | None:
    if layer.kind == "plane":
        return layers.feature_scale(scene, scene.features[layer.name])
    variable = scene.frame.variable(layer.name)
    return None if variable.is_grouping else variable.scale
