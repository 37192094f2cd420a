"""A sweep's live view: its progress, its plot, its best settings, and the map that is open."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as w
import numpy as np

from somwidget.scene import text
from somwidget.tuning.grid import brief
from somwidget.tuning.ranking import League, Standing, leagues
from somwidget.tuning.search import Search
from somwidget.tuning.trials import Trial
from somwidget.widgets.explorer import Explorer
from somwidget.widgets.menus import Menu
from somwidget.widgets.opening import explore
from somwidget.widgets.player import Player
from somwidget.widgets.screen import Screen
from somwidget.widgets.shell import Shell
from somwidget.widgets.sweeping.chart import SweepChart
from somwidget.widgets.view import View, box, html, tag

_MOST_LISTED, _MOST_FAILURES = 6, 5
_KEYS = {
    "seed": "a map",
    "mean": "mean of the seeds",
    "front": "Pareto front",
    "suggested": "suggested",
    "opened": "open",
}


class _Desk:
    """What a view needs of a session, where there is no run."""

    def __init__(self) -> None:
        self.failure: str | None = None
        self.player = Player(lambda: self.screen.draw(), self.fail)
        self.shell = Shell(self.post, lambda _shown: None)
        self.screen: Screen = Screen(self.shell, self.fail)

    def post(self, command: Callable[..., object], *args: Any) -> None:
        def do() -> None:
            self.screen.invalidate()
            command(*args)

        self.player.post(do)

    def fail(self, error: Exception) -> None:
        if self.failure != (summary := f"{type(error).__name__}: {error}"):
            self.failure = summary
            self.screen.invalidate()


class SweepView(View, w.Box):  # type: ignore[misc]
    """The maps of a sweep as they finish. A click opens one in a dashboard underneath."""

    pace = 0.25

    def __init__(self, search: Search) -> None:
        self._search, self._desk = search, _Desk()
        self._serve(self._desk)
        w.Box.__init__(self, _dom_classes=["som", "som-sweep"])
        self._explorers: dict[Trial, Explorer] = {}
        self._opened: Trial | None = None
        self._pointed: Trial | None = None
        self._space: str | None = None
        self._leagues: list[League] = []
        self._desk.player.call(self._build)
        search.subscribe(partial(self._desk.post, self._desk.screen.invalidate))
        self.start()

    @property
    def explorer(self) -> Explorer | None:
        """The dashboard of the map that is open."""
        return None if self._opened is None else self._explorers.get(self._opened)

    def show_map(self, trial: Trial) -> Explorer:
        """Open a map, and wait until it shows."""
        explorer = self._desk.player.call(partial(self._open, trial))
        self.refresh()
        return explorer

    def refresh(self) -> None:
        """Draw now, and not when the next frame is due."""
        self._desk.player.call(self._desk.screen.invalidate)
        self._desk.player.call(self._desk.screen.flush)

    def draw(self) -> None:
        """Show what has finished."""
        running, trials = self._search.running, self._search.trials
        if self.changed("trials", len(trials)):
            self._leagues = leagues(trials)
        self._draw_progress(trials, running)
        self.put(self._failures, value=self._failed(trials))
        by_name = {league.name: league for league in self._leagues}
        self.put(self.spaces.widget.layout, display=None if len(by_name) > 1 else "none")
        self.tuck(self._body, not by_name)
        if not by_name:
            return
        league = by_name.get(self._space or "") or self._leagues[0]
        self.spaces.show({name: name for name in by_name}, league.name)
        if self.changed("league", league, self._opened, running):
            self.chart.show(league, self._opened)
            self._draw_ranking(league, running)
            if not running:
                self._desk.screen.resend_soon()
        self.put(self._reading, value=_reading(self._pointed))

    def close(self) -> None:
        """End the thread, and free the widgets and the dashboards that were opened."""
        desk = getattr(self, "_desk", None)
        if desk is not None and not desk.player.closed:
            desk.player.close()
            self._stage.children = []
            for explorer in self._explorers.values():
                explorer.close()
        super().close()

    def _build(self) -> None:
        post = self._desk.post
        self.chart = SweepChart(self, partial(post, self._open), partial(post, self._point))
        self.spaces = Menu(self, "Errors under", self._choose_space)
        self.settings = Menu(self, "Open", lambda trial: trial and self._open(trial))
        self.stop = self.button("Stop", self._search.stop, "stop", "Keep the maps that are done")
        self._bar = w.IntProgress(max=self._search.n_maps)
        self._status, self._failures = html("som-status"), html("som-note")
        self._suggestion, self._table = html("som-suggestion"), html("som-table")
        self._reading, self._title = html("som-hint som-one-line"), html("som-heading")
        self._stage = box("som-column")
        keys = "".join(tag("span", words, f"som-dot som-{key}") for key, words in _KEYS.items())
        self._body = box(
            "som-sweep-body",
            box("som-column", html("som-hint som-dots", keys), self.chart.figure, self._reading),
            box("som-column som-ranking", self._suggestion, self._table, self.settings.widget),
        )
        head = box("som-row", self.stop, self._bar, self._status, self.spaces.widget)
        shell = self._desk.shell
        self.children = [shell, head, self._body, self._failures, self._title, self._stage]

    def _draw_progress(self, trials: list[Trial], running: bool) -> None:
        search = self._search
        status = f"{tag('b', f'{len(trials):,}')} of {text.count(search.n_maps, 'map')}"
        if not running and len(trials) < search.n_maps:
            status += " · stopped"
        status += f" · {text.count(int(np.count_nonzero(search.split.holdout)), 'row')} held out"
        self.put(self._status, value=status)
        self.put(self._bar, value=len(trials))
        self.put(self.stop, disabled=not running)

    def _draw_ranking(self, league: League, running: bool) -> None:
        suggestion = league.suggestion
        heading = tag("span", "Best so far: " if running else "Suggested: ")
        words = heading + tag("b", suggestion.trial.setting.name) + tag("p", suggestion.reason)
        self.put(self._suggestion, value=words)
        ranked = sorted(league.standings, key=lambda standing: standing.cost)
        choices = [standing.setting.choices for standing in ranked]
        varied = [name for name in choices[0] if len({choice[name] for choice in choices}) > 1]
        head = "".join(tag("th", name) for name in [*varied, "QE", "TE", "Training QE"])
        rows = [_row(standing, varied, suggestion.trial) for standing in ranked[:_MOST_LISTED]]
        note = f"The best {len(rows)} of {len(ranked)}: mean ± standard deviation over the seeds"
        table = f"<table><tr>{head}</tr>{''.join(rows)}</table>{tag('small', note)}"
        self.put(self._table, value=table)
        trials = [trial for standing in league.standings for trial in standing.trials]
        options: dict[str, Trial | None] = {"a map…": None}
        options |= {f"{trial.number}: {trial.name}": trial for trial in trials}
        self.settings.show(options, self._opened if self._opened in trials else None)

    def _failed(self, trials: list[Trial]) -> str:
        by_cause: dict[str, list[Trial]] = {}
        for trial in trials:
            if trial.outcome.failure:
                by_cause.setdefault(trial.outcome.failure, []).append(trial)
        lines = [
            tag("b", f"{text.count(len(failed), 'map')} failed")
            + tag("span", f", such as {failed[0].setting.name}. {cause}")
            for cause, failed in list(by_cause.items())[:_MOST_FAILURES]
        ]
        if len(by_cause) > _MOST_FAILURES:
            lines.append(tag("span", "The failure column of the results has the other causes."))
        lines += [tag("b", self._desk.failure)] if self._desk.failure else []
        return "".join(f'<div class="som-failure">{line}</div>' for line in lines)

    def _choose_space(self, name: str) -> None:
        self._space = name

    def _point(self, trial: Trial) -> None:
        self._pointed = trial

    def _open(self, trial: Trial) -> Explorer:
        explorer = self._explorers.get(trial)
        if explorer is None or explorer.player.closed:
            split, data = trial.split, trial.subject.data
            weights = split.training + split.holdout
            explorer = self._explorers[trial] = explore(
                data,
                trial.color,
                som=trial.som,
                sample_weight=None if (weights == 1).all() else weights,
            )
        before, self._opened, self._desk.failure = self._opened, trial, None
        self._stage.children = [explorer.widget]
        self._title.value = tag("span", f"Row {trial.number}") + tag("b", trial.name)
        if before is not None and before is not trial:
            self._put_away(before)
        for league in leagues(self._search.trials):
            if any(trial in standing.trials for standing in league.standings):
                self._space = league.name
        return explorer

    def _put_away(self, trial: Trial) -> None:
        """Free a dashboard, unless work was done in it. That one comes back with its dot."""
        explorer = self._explorers[trial]
        if len(explorer.timeline.branches) == 1 and explorer.n_clusters is None:
            self._explorers.pop(trial).close()
        elif not explorer.player.closed:
            explorer.pause()


def _row(standing: Standing, names: list[str], suggested: Trial) -> str:
    (quantization, topographic), spread = standing.mean, standing.spread
    cells = [text.number(quantization), f"{topographic:.1%}"]
    if not np.isnan(spread[0]):
        cells[0] += f" ± {text.number(spread[0], quantization or None)}"
        cells[1] += f" ± {100 * spread[1]:.1f}"
    cells.append(text.number(float(standing.errors[:, 0].mean())))
    cells[:0] = [brief(standing.setting.parameters[name]) for name in names]
    css_class = "som-ours" * (suggested in standing.trials)
    return f"<tr>{''.join(tag('td', cell, css_class) for cell in cells)}</tr>"


def _reading(trial: Trial | None) -> str:
    if trial is None:
        return tag("span", "Point at a dot to read it. Click it to open that map.")
    errors = trial.outcome.errors
    quantization, topographic = errors[:2] if np.isnan(errors[-1]) else errors[2:]
    return tag("span", f"{trial.name}: QE {text.number(quantization)}, TE {topographic:.1%}")
