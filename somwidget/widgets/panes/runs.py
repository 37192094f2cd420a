"""Every run and branch so far."""

from functools import partial
from typing import Any

from somwidget.scene import text
from somwidget.tuning.script import changed_parameters
from somwidget.tuning.timeline import Branch, same_space
from somwidget.widgets.pager import Pager
from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView, box, html, tag

_PAGE = 6
_HEADS = ("Origin", "Settings", "Steps", "QE", "TE")


class RunList(BoxView):
    """The runs, newest first, with their settings and errors. A click brings one back."""

    pace = 0.25

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-column")
        self._lines, self._pager, self._note = (
            box("som-column"),
            Pager(self, _PAGE),
            html("som-hint"),
        )
        head = html("som-cells som-hint", "".join(tag("span", head) for head in _HEADS))
        self.children = [box("som-run", box(""), head), self._lines, self._pager.widget, self._note]
        self.start()

    def draw(self) -> None:
        """List a page of the runs."""
        timeline = self.session.timeline
        shown = timeline.branches[::-1][self._pager.show(len(timeline.branches), "runs")]
        if self.changed("lines", *shown, timeline.branch):
            self.replace_children(self._lines, [self._line(branch) for branch in shown])
        present = self.session.scene.frame.codebook
        alike = [same_space(branch.run.loop.codebook(), present) for branch in shown]
        for line, branch, compares in zip(self._lines.children, shown, alike, strict=True):
            self.put(line.children[1], value=_cells(branch, compares=compares))
        note = "* Measured in other units, so it does not compare with the run on screen."
        self.put(self._note, value=tag("span", note * (not all(alike))))

    def _line(self, branch: Branch) -> Any:
        button = self.button(f"Run {branch.number}", partial(self.session.switch, branch))
        current = " som-current" * (branch is self.session.timeline.branch)
        return box(f"som-run{current}", button, html("som-cells"))


def _cells(branch: Branch, *, compares: bool) -> str:
    run = branch.run
    steps = f"{run.step:,}" + f" of {run.n_steps:,}" * (not run.finished)
    quantization, topographic = text.errors(*branch.errors)
    errors = quantization + "*" * (not compares), topographic
    return "".join(tag("span", cell) for cell in [branch.origin, _settings(branch), steps, *errors])


def _settings(branch: Branch) -> str:
    loop = branch.run.loop
    codebook = loop.codebook()
    shape, given = codebook.lattice.shape, changed_parameters(branch.som)
    parts = [f"{shape[0]}×{shape[1]}" if isinstance(shape, tuple) else f"{shape} nodes"]
    parts += [
        text.count(len(codebook.encoding.columns.items), "column"),
        f"seed {loop.config.seed}",
    ]
    for name in given.keys() - {"shape", "columns", "random_state", "steering", "progress"}:
        value = getattr(given[name], "__name__", given[name])
        parts.append(f"{name} {text.shorten(' '.join(str(value).split()), 24)}")
    parts[3:] = sorted(parts[3:])
    steered = {name: value for entry in loop.plan.log for name, value in entry.items()}
    for name in ("step", "of", "extend"):
        steered.pop(name, None)
    parts += [f"{name} → {value}" for name, value in steered.items()]
    return ", ".join(parts)
