"""The number of clusters, their names, and how far they can be trusted."""

from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np

from somwidget.analysis.clusters import MOST_CANDIDATES, Clusters
from somwidget.scene import text
from somwidget.scene.colors import CATEGORIES, cluster_codes
from somwidget.widgets import gestures
from somwidget.widgets.clustering import Check
from somwidget.widgets.menus import Menu
from somwidget.widgets.panes.table import PagedRows
from somwidget.widgets.session import Session
from somwidget.widgets.trust import checking_stability
from somwidget.widgets.view import BoxView, box, html, tag

_METHODS = {
    "Ward": "ward",
    "k-means": "kmeans",
    "single linkage": "single",
    "watershed": "watershed",
}
_DOUBTFUL = 0.75


class ClusterControls(BoxView):
    """Cluster borders on every panel, names for the clusters, and a check of their stability."""

    pace = 0.2

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-column")
        self._number = Menu(self, "Clusters", partial(explorer.assign, "n_clusters"))
        self._method = Menu(self, "Method", self._choose_method)
        tip = "Finish the run, train it again with other seeds, and compare the clusters"
        self._check = self.button("Check stability", self._start_check, "random", tip)
        self._verdict, self._trust = html("som-hint"), html()
        self._list, self._rows = box("som-cluster-list"), PagedRows(self)
        self._entries: list[tuple[Any, Any]] = []
        controls = box("som-row", self._number.widget, self._method.widget, self._check)
        self.children = [controls, self._verdict, self._list, self._trust, self._rows.widget]
        self.start()

    def draw(self) -> None:
        """List the clusters, with their sizes and any check's findings."""
        session = self.session
        clusters, check = session.scene.clusters, session.clustering.check
        numbers = {str(n): n for n in range(2, MOST_CANDIDATES + 1)}
        self._number.show({"off": None, "automatic": "auto", **numbers}, session.n_clusters)
        self._method.show(_METHODS, session.clustering.method)
        self.put(self._check, disabled=clusters is None or (check is not None and not check.result))
        if self.changed("count", count := clusters.n_clusters if clusters else 0):
            self._entries = []
            self.replace_children(self._list, [self._entry(label) for label in range(count)])
        stability = check.result if check else None
        if self.changed("clusters", clusters, stability):
            self.put(self._verdict, value=tag("span", _verdict(clusters)))
            if clusters is not None:
                self._describe(clusters)
        self.put(self._trust, value=self._trust_words())
        if self.changed("rows", stability, self._rows.pager.page):
            self._list_unstable()

    def _entry(self, label: int) -> Any:
        color = CATEGORIES[cluster_codes(np.array(label))]
        name = w.Text(
            placeholder=f"Name cluster {label + 1}",
            description=f"Name of cluster {label + 1}",
            continuous_update=False,
            _dom_classes=["som-unlabeled"],
        )
        self.bind(name, partial(self.session.clustering.rename, label))
        size = html("som-hint som-grow")
        self._entries.append((name, size))
        swatch = html("som-swatch", f'<i style="background: {color}"></i>')
        pick = self.button("Select", partial(self._pick, label), tip=f"Select cluster {label + 1}")
        return box("som-cluster", swatch, name, pick.add_class("som-link"), size)

    def _describe(self, clusters: Clusters) -> None:
        frame, check = self.session.scene.frame, self.session.clustering.check
        sizes = np.bincount(clusters.labels, frame.hits).astype(int)
        for label, (name, size) in enumerate(self._entries):
            given = clusters.names[label]
            self.put(name, value="" if given == str(label + 1) else given)
            share = text.percent(sizes[label] / sizes.sum())
            words = tag("span", share if frame.sampled else text.count(sizes[label], "row"))
            if check and check.result:
                overlap = check.result.by_cluster[label]
                doubt = "som-doubt" if overlap < _DOUBTFUL else ""
                words += " · " + tag("b", f"{text.percent(overlap)} stable", doubt)
            self.put(size, value=words)

    def _trust_words(self) -> str:
        check = self.session.clustering.check
        if check is None:
            return ""
        if check.result is None:
            return tag("span", f"Training again with other seeds: {check.done} of {check.n_seeds}…")
        agreement, n_rows = check.result.agreement, len(check.result.unstable_rows)
        return tag(
            "span",
            f"{check.n_seeds} other seeds agree with these clusters at an adjusted Rand of "
            f"{np.median(agreement):.2f} (from {agreement.min():.2f} to {agreement.max():.2f}). "
            f"Rows that change sides in a fifth of them or more: {n_rows:,}.",
        )

    def _list_unstable(self) -> None:
        check, frame = self.session.clustering.check, self.session.scene.frame
        if check is None or check.result is None:
            self._rows.show(np.empty(0, int))
            return
        placed = np.flatnonzero(np.isin(frame.rows, check.result.unstable_rows))
        changes = check.result.changes
        order = np.argsort(-changes[frame.rows[placed]], kind="stable")
        self._rows.show(placed[order], {"changes sides": changes})

    def _choose_method(self, method: str) -> None:
        self.session.clustering.want(self.session.n_clusters, method)

    def _pick(self, label: int) -> None:
        if clusters := self.session.scene.clusters:
            gestures.select(self.session, np.flatnonzero(clusters.labels == label).tolist())

    def _start_check(self) -> None:
        self.session.work_on(checking_stability(self.session, Check(10)))


def _verdict(clusters: Clusters | None) -> str:
    if clusters is None:
        return "Choose a number to draw the clusters’ borders on every panel."
    best = sorted(clusters.scores, key=lambda n: (n != clusters.n_clusters, -clusters.scores[n]))
    scores = ", ".join(f"{clusters.scores[n]:.2f} for {n}" for n in sorted(best[:6]))
    words = "These clusters are clearly apart." if clusters.clear else "They are not clearly apart."
    if not clusters.clear and len(clusters.scores) != 1:
        words = "There are no clear groups; this is only the best way to cut the map."
    return f"{words} Scores, clear from {clusters.threshold:g}: {scores}." if scores else words
