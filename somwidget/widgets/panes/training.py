"""The traces, and plain advice under them."""

from typing import Any

from somwidget.tuning.advice import advise
from somwidget.widgets.session import Session
from somwidget.widgets.traces import traces
from somwidget.widgets.view import BoxView, box, html, tag


class AdviceList(BoxView):
    """What is wrong with a finished map, where the evidence is there, and which control to turn."""

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-notes")
        self.part("advice", self)
        self.start()

    def draw(self) -> None:
        """Judge the map once it is finished."""
        frame, run = self.session.scene.frame, self.session.timeline.run
        judged = frame if run.finished and not frame.sampled else None
        if self.changed("frame", judged):
            lines = [tag("span", advice.text) for advice in advise(frame, run)] if judged else []
            self.replace_children(self, [box("som-note som-warning", html(value=v)) for v in lines])


def training_pane(explorer: Session) -> Any:
    """Make the charts over the advice."""
    return box("som-column", traces(explorer), AdviceList(explorer))
