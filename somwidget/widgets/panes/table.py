"""Some of the user's rows, a page at a time."""

from collections.abc import Mapping

from somwidget.arrays import Array, Ints
from somwidget.scene import text
from somwidget.scene.frame import Frame
from somwidget.widgets.pager import Pager
from somwidget.widgets.view import View, box, html, tag

_PAGE_ROWS = 8
_MOST_COLUMNS = 30


class PagedRows:
    """A table of rows with their nodes and distances, as a part of a view."""

    def __init__(self, view: View) -> None:
        self._view, self._table, self.pager = view, html("som-table"), Pager(view, _PAGE_ROWS)
        self.widget = box("som-column", self._table, self.pager.widget)

    def show(
        self, placed: Ints, more: Mapping[str, Array] | None = None, frame: Frame | None = None
    ) -> None:
        """List some placed rows, by default the scene's. ``more`` holds shares by table row."""
        frame = frame or self._view.session.scene.frame
        subject = frame.table_subject
        shown = placed[self.pager.show(len(placed), "rows")]
        if not len(shown):
            self._view.put(self._table, value="")
            return
        rows, codebook = frame.rows[shown], frame.codebook
        assert frame.data is not None
        gaps = 1 - codebook.encoding.share_present(frame.data.rows.read(shown))
        ours = {
            "node": [str(node) for node in frame.matches.best[shown]],
            "distance": [text.number(distance) for distance in frame.matches.distance[shown]],
            "gaps": [text.percent(share) for share in gaps],
            **{
                name: [text.percent(s) for s in shares[rows]]
                for name, shares in (more or {}).items()
            },
        }
        names, look = subject.table.names[:_MOST_COLUMNS], self._view.session.look
        for name in (look.label, look.color):
            if name is not None and name not in names:
                ours[f"{name} "] = list(subject.row_labels(name, rows))
        cut = [f"and {len(subject.table.names) - len(names):,} more"] * (
            subject.table.names != names
        )
        head = [tag("th", "")] + [tag("th", name, "som-ours") for name in ours]
        lines = ["".join(head + [tag("th", text.shorten(name, 30)) for name in [*names, *cut]])]
        labels, cells = subject.row_labels(None, rows), subject.cells(rows, _MOST_COLUMNS)
        for line, label in enumerate(labels):
            added = [tag("td", column[line], "som-ours") for column in ours.values()]
            lines.append(
                "".join(
                    [
                        tag("th", label),
                        *added,
                        *(tag("td", text.shorten(text.cell(c), 60)) for c in cells[line]),
                    ]
                )
            )
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        self._view.put(self._table, value=f"<table>{body}</table>")
