"""Buttons that hand the map over as files, and the code that repeats it."""

from collections.abc import Callable
from functools import partial

import ipywidgets as w

from somwidget.tuning.script import script
from somwidget.widgets.session import Session
from somwidget.widgets.sharing import exports
from somwidget.widgets.view import BoxView, box, html, tag

_HINT = "A playing run is finished first; a paused one is taken as it stands."


class Export(BoxView):
    """Downloads of a figure, an animation, a page, the rows and the map."""

    pace = 0.3

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-export")
        self._rows, self._labels = (
            w.Checkbox(description=words, indent=False)
            for words in ("with rows", "with row labels")
        )
        figures = [
            self._download(kind.upper(), f"som.{kind}", partial(exports.figure_bytes, kind=kind))
            for kind in ("png", "svg", "pdf")
        ]
        lines = {
            "Figure": [*figures, self._download("GIF", "som.gif", exports.animation)],
            "Page": [self._download("HTML", "som.html", self._page), self._labels, self._rows],
            "Data": [
                self._download("Annotated rows", "som-rows.csv", exports.annotated_csv),
                self._download("Map", "map.som", exports.archive),
            ],
        }
        files = [box("som-row", html("som-lead", tag("span", k)), *v) for k, v in lines.items()]
        self._code = html("som-code")
        # The page copies by itself, as browsers allow that only during the click.
        copy = w.Button(description="Copy", icon="copy", _dom_classes=["som-copy"])
        heading = html("som-heading som-grow", tag("span", "Code that repeats this run"))
        self.children = [
            box("som-column", *files, html("som-hint", tag("span", _HINT))),
            box("som-column", box("som-row", heading, copy), self._code),
        ]
        self.start()

    def draw(self) -> None:
        """Show the present branch's code."""
        timeline = self.session.timeline
        if self.changed("code", timeline.branch, timeline.run.loop.plan):
            self.put(self._code, value=tag("pre", script(timeline)))

    def _download(self, label: str, name: str, make: Callable[[Session], bytes]) -> w.Button:
        session = self.session
        return self.button(
            label,
            lambda: session.shell.download(name, make(session)),
            "download",
            f"Download {name}",
        )

    def _page(self, session: Session) -> bytes:
        return exports.page(session, rows=self._rows.value, labels=self._labels.value)
