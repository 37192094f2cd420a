"""What the user should know about the data, and what went wrong."""

from functools import partial
from typing import Any

import numpy as np

from somwidget.data.labels import Kind
from somwidget.data.screening import Oddities, find_oddities
from somwidget.scene import text
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, box, html, tag

_MOST_NAMED = 8
_MOST_WARNINGS = 3


class Failure(BoxView):
    """The last error of a control, a view or a callback, until it is dismissed."""

    pace = 0.0

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-note")
        self.add_class("som-failure")
        self._words = html()
        self.children = [self._words, _link(self, "Dismiss", self._dismiss)]
        self.layout.display = "none"
        self.start()

    def draw(self) -> None:
        """Show or hide the error."""
        failure = self.session.failure
        if failure is not None:
            summary, details = tag("b", failure[0]), tag("pre", failure[1])
            self.put(self._words, value=f"<details><summary>{summary}</summary>{details}</details>")
        self.put(self.layout, display=None if failure else "none")

    def _dismiss(self) -> None:
        self.session.failure = None


class Notes(BoxView):
    """What the map is trained on, what was left out and why, and what is odd in the data."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-notes")
        self._oddities: dict[tuple[int, ...], Oddities] = {}
        self.start()

    def draw(self) -> None:
        """Write the notes of the present run."""
        session = self.session
        if self.changed("run", session.timeline.run.loop.data, session.look.color):
            notes = [box("som-note", html(value=self._summary())), *self._warnings()]
            self.replace_children(self, notes)

    @property
    def _trained(self) -> list[int]:
        columns = self.session.scene.frame.codebook.encoding.columns
        return columns.positions_in(self.session.subject.table)

    def _summary(self) -> str:
        session = self.session
        table, loop, trained = session.subject.table, session.timeline.run.loop, set(self._trained)
        size = f"{text.count(len(loop.data), 'row')} × {text.count(len(trained), 'column')}"
        parts = [f"Trained on {tag('b', size)}."]
        if loop.data.n_empty:
            parts.append(f"Skipped {text.count(loop.data.n_empty, 'empty row')}.")
        by_reason: dict[str, list[str]] = {}
        for position, name in enumerate(table.names):
            if position not in trained:
                reason = session.subject.reasons.get(position, "not chosen")
                reason = "the color" if name == session.look.color else reason
                by_reason.setdefault(reason, []).append(name)
        if by_reason:
            groups = [
                f"{_names(names)} {tag('span', f'({why})')}" for why, names in by_reason.items()
            ]
            parts.append(f"Left out: {'; '.join(groups)}.")
        if session.subject.whole is not None:
            shown = text.count(table.n_rows, "row")
            parts.append(f"The data is not in memory, so the views show a sample of {shown}.")
        elif len(loop.sample) < len(loop.data):
            parts.append(
                f"The traces use a fixed sample of {len(loop.sample):,} rows; "
                "the figures at rest use all."
            )
        return " ".join(parts)

    def _warnings(self) -> list[Any]:
        session = self.session
        table, encoding = session.subject.table, session.scene.frame.codebook.encoding
        logged = encoding.log_scale[encoding.columns.firsts]
        plain = tuple(
            position
            for position, log in zip(self._trained, logged, strict=True)
            if not log and table.kind(position) == Kind.NUMBER
        )
        if plain not in self._oddities:
            self._oddities[plain] = find_oddities(table, list(plain))
        oddities = self._oddities[plain]
        notes = [[html(value=tag("span", note))] for note in session.subject.notes]
        for extreme in oddities.extremes[:_MOST_WARNINGS]:
            name = tag("b", table.names[extreme.column])
            place = table.row_name(extreme.row)
            if session.look.label is not None:
                (label,) = session.subject.row_labels(session.look.label, np.array([extreme.row]))
                place += f" ({label})"
            where = tag("span", f"is {text.number(extreme.value, digits=6)} in {place}")
            others = f", as are {extreme.count - 1:,} more of its cells" * (extreme.count > 1)
            notes.append([html(value=f"{name} {where}: far outside the rest{others}.")])
        if more := [table.names[e.column] for e in oddities.extremes[_MOST_WARNINGS:]]:
            notes.append([html(value=f"There are extreme cells in {_names(more)} too.")])
        if skewed := [table.names[position] for position in oddities.skewed]:
            words = html(
                value=f"Heavily skewed, so a few rows rule the distances: {_names(skewed)}."
            )
            choices = {f"Log {text.shorten(name, 24)}": [name] for name in skewed[:_MOST_WARNINGS]}
            choices |= {"Log all of them": skewed} if len(skewed) > 1 else {}
            links = [
                _link(self, label, partial(self._log, names)) for label, names in choices.items()
            ]
            notes.append([words, *links])
        return [box("som-note som-row som-warning", *parts) for parts in notes]

    def _log(self, names: list[str]) -> None:
        encoding = self.session.scene.frame.codebook.encoding
        logged = zip(encoding.columns.feature_names, encoding.log_scale, strict=True)
        self.session.retrain({"log_columns": [*(name for name, log in logged if log), *names]})


def _link(view: BoxView, label: str, command: Any) -> Any:
    return view.button(label, command).add_class("som-link")


def _names(names: list[str]) -> str:
    listed = ", ".join(tag("b", text.shorten(name, 40)) for name in names[:_MOST_NAMED])
    return listed + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
