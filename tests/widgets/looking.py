"""Finding and working a dashboard's widgets with no browser."""

import html
import re

import ipywidgets as w

from somwidget.widgets.view import family


def find(ex, kind, description=None):
    ex.refresh()
    found = (widget for widget in family(ex.widget) if isinstance(widget, kind))
    return next(
        widget for widget in found if description in (None, getattr(widget, "description", None))
    )


def slider(ex, trait):
    ex.refresh()
    return next(
        widget for widget in family(ex.widget) if f"som-name-{trait}" in widget._dom_classes
    )


def markup(ex, view=None):
    ex.refresh()
    return " ".join(part.value for part in family(view or ex.widget) if isinstance(part, w.HTML))


def words(ex, view=None):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", markup(ex, view))).split())


def open_tab(ex, name):
    find(ex, w.ToggleButtons).value = name
    ex.refresh()


def take_failure(ex):
    ex.refresh()
    (summary, _), ex.failure = ex.failure, None
    return summary
