"""The prototypes as a net among the rows, in two dimensions of the data space."""

from dataclasses import dataclass

import numpy as np

from somwidget.analysis import projection
from somwidget.arrays import Floats, Ints
from somwidget.data.rows import sample_of
from somwidget.scene.scene import Scene
from somwidget.training.dataset import Dataset

_MOST_ROWS = 1000
_SAMMON_ITERATIONS = {"moving": 4, "resting": 60}


@dataclass(frozen=True, eq=False)
class Net:
    """Places for the ``nodes`` and for some rows, whose positions and best nodes come with them."""

    nodes: Floats
    points: Floats
    rows: Ints
    best: Ints
    axes: tuple[str, str]


def net(
    scene: Scene, data: Dataset, how: str | tuple[str, str], last: Net | None, *, moving: bool
) -> Net:
    """Lay out by "pca", by "sammon" or on two features, as near to the ``last`` as may be."""
    codebook = scene.frame.codebook
    chosen = sample_of(len(data), _MOST_ROWS, seed=0)
    rows = data.rows.subset(chosen)
    if isinstance(how, str):
        start = last.nodes if last and len(last.nodes) == scene.frame.n_nodes else None
        iterations = _SAMMON_ITERATIONS["moving" if moving else "resting"]
        projected = projection.project(codebook, how, start, iterations)
        nodes, points = projected.positions, projected.place(rows)
        axes = "Sammon’s mapping", ""
        if isinstance(projected, projection.PCA):
            axes = (
                f"The prototypes’ main plane, with {projected.explained:.0%} of their variance",
                "",
            )
    else:
        features, axes = [scene.features[name] for name in how], how
        nodes = codebook.prototypes[:, features]
        points = codebook.encoding.decode(rows.read(slice(None)))[:, features]
    return Net(nodes, np.asarray(points), data.sources[chosen], codebook.match(rows).best, axes)
