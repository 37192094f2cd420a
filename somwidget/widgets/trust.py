"""Checking the clusters on screen against other seeds, between frames."""

import math
from collections.abc import Iterator

from somwidget.tuning.stability import check_stability
from somwidget.widgets.clustering import Check
from somwidget.widgets.session import Session


def checking_stability(session: Session, check: Check) -> Iterator[None]:
    """Finish the run and fill in ``check``, a moment at a time. It ends if the clusters change."""
    if session.n_clusters is None:
        session.assign("n_clusters", "auto")
    session.seek_by(math.inf)
    session.arrive()
    scene, clustering = session.complete(), session.clustering
    assert scene.clusters is not None
    clustering.check = check
    refits = check_stability(session.timeline, scene.frame, scene.clusters, check.n_seeds)
    try:
        while check is clustering.check:
            session.player.heed_interrupt()
            check.done = next(refits)
            yield
    except StopIteration as done:
        check.result, rows = done.value, done.value.unstable_rows
        session.show_rows("unstable", session.subject.take(rows) if len(rows) else None)
    finally:
        if check.result is None and check is clustering.check:
            clustering.check = None
