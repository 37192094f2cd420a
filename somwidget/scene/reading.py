"""What a node says when it is pointed at."""

from collections.abc import Sequence

import numpy as np

from somwidget.analysis.umatrix import umatrix
from somwidget.arrays import Ints
from somwidget.lattice import Lattice
from somwidget.scene import text
from somwidget.scene.scene import Scene

_MOST_FEATURES = 12
_MOST_LEVELS = 3


def node_name(lattice: Lattice, node: int) -> str:
    """Name a node by its number, and its row and column if it has them."""
    place = lattice.locate(np.array(node))
    return f"Node {node}" + ("" if place is None else f" · row {place[0]}, column {place[1]}")


class Reader:
    """Reads any node of one scene."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._umatrix = umatrix(scene.frame.codebook)

    def read(self, node: int, features: Sequence[str] = ()) -> list[tuple[str, str]]:
        """Give names and values, headed by the node's own. Of many features, these come first."""
        scene, frame = self._scene, self._scene.frame
        lines = [(node_name(frame.codebook.lattice, node), "")]
        if frame.subject is not None:
            lines += self._rows(np.flatnonzero(frame.matches.best == node))
        if scene.clusters is not None:
            lines.append(("Cluster", scene.clusters.names[scene.clusters.labels[node]]))
        lines.append(("U-matrix", text.number(self._umatrix[node])))
        names = scene.planes
        if len(names) > _MOST_FEATURES:
            names = list(dict.fromkeys([*features, *names]))[:_MOST_FEATURES]
        lines += [(name, self._value(node, scene.features[name])) for name in names]
        if len(names) < len(scene.planes):
            lines.append((f"and {len(scene.planes) - len(names):,} more", ""))
        return lines

    def _rows(self, placed: Ints) -> list[tuple[str, str]]:
        frame, look = self._scene.frame, self._scene.look
        lines = [("Rows in the sample" if frame.sampled else "Rows", f"{len(placed):,}")]
        rows = frame.rows[placed[np.argsort(frame.matches.distance[placed], kind="stable")]]
        if len(rows) and look.label is not None:
            labels = list(dict.fromkeys(frame.table_subject.row_labels(look.label, rows)))
            more = ", …" * (len(labels) > _MOST_LEVELS)
            lines.append((look.label, ", ".join(labels[:_MOST_LEVELS]) + more))
        if len(rows) and look.color is not None:
            variable = frame.variable(look.color)
            if variable.is_grouping:
                groups = variable.groups
                counts = np.bincount(groups.codes[rows] + 1)[1:]
                commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
                found = [f"{groups.levels[k]} ({counts[k]:,})" for k in commonest if counts[k]]
                lines.append((look.color, ", ".join(found)))
            elif not np.isnan(values := variable.numbers(rows)).all():
                lines.append((f"{look.color} (mean)", variable.write(float(np.nanmean(values)))))
        return lines

    def _value(self, node: int, feature: int) -> str:
        value = self._scene.frame.codebook.prototypes[node, feature]
        if self._scene.is_share(feature):
            return text.percent(value)
        source = self._scene.source(feature)
        return source.write(value) if source else text.number(value, digits=4)
