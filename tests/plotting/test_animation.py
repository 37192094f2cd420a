import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

import somwidget as sw
from somwidget.analysis.clusters import find_clusters
from somwidget.plotting.animation import gif
from somwidget.scene.colors import palette
from somwidget.scene.look import TITLES
from tests.scenes import MEASURES, marked, scene_of, training


def read(data):
    frames = ImageSequence.Iterator(Image.open(io.BytesIO(data)))
    return [(np.asarray(frame.convert("RGB")), frame.info["duration"]) for frame in frames]


@pytest.mark.parametrize("layers", [[k for k in TITLES if k != "pictures"], ["pictures", "hits"]])
def test_each_step_is_a_frame_and_the_last_one_rests(layers):
    look = {"layers": layers, "color": "species"}
    *early, (step, last) = training(sw.datasets.penguins(), look, shape=(4, 6), columns=MEASURES)
    clusters = find_clusters(last.frame.codebook, last.frame.hits, 3, "ward")
    images, durations = zip(
        *read(gif([*early, (step, replace(last, clusters=clusters))])), strict=True
    )
    assert len({image[40:].tobytes() for image in images}) == 5
    assert len({image[:25].tobytes() for image in images}) == 5, "The counter must count."
    assert durations[-1] > 10 * max(durations[:-1])
    assert images[-1][0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize(("shape", "row", "column"), [((2, 5), 0, 3), ((5, 2), 3, 0)])
def test_swapped_axes_mark_the_same_cell(shape, row, column):
    ((image, _),) = read(
        gif([(0, scene_of(*marked(shape, row, column), layers="hits", planes=False))])
    )

    def solid(color):
        same = np.abs(image.astype(int) - color).max(axis=2) < 8
        # Twelve pixels each way are more than a color bar or a letter has.
        blocks = np.lib.stride_tricks.sliding_window_view(same, (12, 12)).all(axis=(2, 3))
        return np.argwhere(blocks)

    hit, empty = solid(palette("count")[0, :3]), solid([237] * 3)
    corner, size = empty.min(axis=0), np.ptp(empty, axis=0)
    assert ((hit.mean(axis=0) - corner) / size * shape).astype(int).tolist() == [row, column]


def test_nothing_to_animate_is_refused():
    with pytest.raises(ValueError, match="at least one frame"):
        gif([])
    with pytest.raises(ValueError, match="no panel"):
        gif([(0, scene_of(*marked((2, 2), 0, 0), layers=(), planes=False))])
