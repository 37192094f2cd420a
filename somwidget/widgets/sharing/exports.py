"""A session as files. All of these run on the player's thread."""

import io
import math
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from somwidget.inspection.annotation import annotate
from somwidget.io import save
from somwidget.io.spreadsheet import csv_bytes
from somwidget.scene.frame import Frame
from somwidget.scene.scene import Scene
from somwidget.tuning.stability import clusters_of
from somwidget.widgets.session import Session
from somwidget.widgets.sharing.report import report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_REPLAY_FRAMES = 40


def settled(session: Session) -> Scene:
    """Finish a run that is playing, so that no export depends on when it was asked for."""
    if session.playing:
        session.seek_by(math.inf)
    session.arrive()
    return session.complete()


def figure(session: Session, layers: Any = None) -> "Figure":
    """Draw the panels with matplotlib."""
    # matplotlib's drawing takes half a second to import, which most sessions can spare.
    from somwidget.plotting.figure import figure

    return figure(settled(session), layers, selected=session.selected_nodes)


def figure_bytes(session: Session, kind: str) -> bytes:
    """Give the figure as a "png", "svg" or "pdf" file."""
    file = io.BytesIO()
    figure(session).savefig(file, format=kind, dpi=200)
    return file.getvalue()


def animation(session: Session) -> bytes:
    """Give the training so far as a GIF."""
    from somwidget.plotting.animation import gif

    return gif(_replay(session))


def page(session: Session, *, rows: bool, labels: bool) -> bytes:
    """Give one HTML file."""
    frames, selected = _replay(session), session.selected_nodes
    return report(session.scene, frames, selected=selected, rows=rows, labels=labels).encode()


def annotated(session: Session) -> Any:
    """Give the user's rows with their nodes and named clusters."""
    remedy = "Use ex.result().predict(X), or sw.annotate on each partition."
    session.subject.refuse_sample("Annotating", remedy)
    clusters, subject = settled(session).clusters, session.subject
    prefix, added = "", ("node", "row", "column", "distance", "cluster")
    while any(prefix + name in subject.table.names for name in added):
        prefix += "som_"
    return annotate(session.timeline.snapshot(), subject.data, clusters=clusters, prefix=prefix)


def annotated_csv(session: Session) -> bytes:
    """Give the annotated rows as CSV."""
    return csv_bytes(annotated(session))


def archive(session: Session) -> bytes:
    """Give the map as `save` writes it."""
    settled(session)
    with tempfile.TemporaryDirectory() as folder:
        save(session.timeline.snapshot(), path := Path(folder, "map"))
        return path.read_bytes()


def _replay(session: Session) -> list[tuple[int, Scene]]:
    last = settled(session)
    frames = []
    for run in session.timeline.replay(_REPLAY_FRAMES):
        frame, clusters = Frame.of_loop(run.loop, session.subject), last.clusters
        if clusters is not None:
            clusters = clusters_of(frame, clusters.n_clusters, clusters.method)
        frames.append((run.step, replace(last, frame=frame, clusters=clusters)))
    return [*frames[:-1], (frames[-1][0], last)]
