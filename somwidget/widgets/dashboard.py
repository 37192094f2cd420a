"""The views of an explorer, put together."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from somwidget import checks
from somwidget.scene.look import Look
from somwidget.training.steering import QUANTITIES, SETTINGS
from somwidget.widgets.drawer import TABS, Drawer
from somwidget.widgets.figures import FigureWall
from somwidget.widgets.notes import Failure, Notes
from somwidget.widgets.session import Session
from somwidget.widgets.steering import Steering
from somwidget.widgets.transport import Transport
from somwidget.widgets.view import box
from somwidget.widgets.wall import Wall

RENDERERS = {"canvas": Wall, "bqplot": FigureWall}

#: What ``hide`` takes. A quantity goes with all its settings, and "tabs" leaves the first.
PARTS = (
    *("transport", "play", "step", "finish", "reset", "timeline", "counter", "speed"),
    *("steering", *SETTINGS, "learning_rate_now", "radius_now"),
    *("maps", "umatrix", "hits", "color", "planes"),
    *("notes", "advice", "quantization_error", "topographic_error", "schedule"),
    *("tabs", *TABS),
)


def hidden_parts(hide: Any) -> set[str]:
    """Check the user's ``hide``, and add what makes no sense without those parts."""
    named = [hide] if isinstance(hide, str) else hide or ()
    hidden = {checks.choice("Each of hide", part, PARTS) for part in named}
    if hidden.issuperset(QUANTITIES):
        hidden.add("steering")
    # Advice names the controls to turn.
    if hidden & {"steering", *QUANTITIES, "transport", "tabs", "setup"}:
        hidden.add("advice")
    return hidden


def without(look: Look, hidden: Collection[str]) -> Look:
    """Take the hidden panels off the wall."""
    return replace(
        look,
        layers=tuple(
            layer for layer in look.layers if layer not in {"umatrix", "hits"} & {*hidden}
        ),
        color=None if "color" in hidden else look.color,
        planes="planes" not in hidden,
    )


def dashboard(session: Session, renderer: str) -> Any:
    """Make the whole dashboard, less the session's hidden parts."""

    def shown(**views: Any) -> list[Any]:
        return [make(session) for name, make in views.items() if name not in session.hidden]

    return box(
        "som som-dashboard",
        session.shell,
        *shown(transport=Transport),
        Failure(session),
        box("som-stage", *shown(maps=RENDERERS[renderer], steering=Steering)),
        Drawer(session),
        *shown(notes=Notes),
    )
