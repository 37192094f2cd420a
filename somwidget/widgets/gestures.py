"""What pointing and clicking mean, in whichever view they happen."""

from collections.abc import Iterable

import numpy as np

from somwidget.widgets.session import Session


def hover(session: Session, node: int | None) -> None:
    """Mark a node in every view."""
    session.assign("hovered_node", node if node in range(session.scene.frame.n_nodes) else None)


def select(session: Session, nodes: Iterable[int], mode: str = "set") -> None:
    """Change the selection.

    The ``mode`` is "set", "add", "toggle", or "cluster" to take the nodes' whole clusters.
    """
    scene, selected = session.scene, set(session.selected_nodes)
    # A gesture may have been made on the map that a retraining has just replaced.
    chosen = {node for node in nodes if 0 <= node < scene.frame.n_nodes}
    if mode == "cluster" and scene.clusters is not None:
        labels = scene.clusters.labels
        chosen = set(np.flatnonzero(np.isin(labels, labels[list(chosen)])).tolist())
    result = {"add": selected | chosen, "toggle": selected ^ chosen}.get(mode, chosen)
    session.assign("selected_nodes", result)
