"""The scripts and styles in ``static/``."""

import base64
import re
from functools import cache
from importlib.resources import files

_FOLDER = files("somwidget") / "widgets" / "static"


def text(name: str) -> str:
    """Give a static file."""
    return (_FOLDER / name).read_text(encoding="utf-8")


def styles() -> str:
    """Give all the style sheets as one."""
    names = sorted(file.name for file in _FOLDER.iterdir() if file.name.endswith(".css"))
    return "".join(map(text, names))


@cache
def module(name: str) -> str:
    """Give an ES module with those that it imports inside it, as anywidget takes only one."""

    def inlined(match: re.Match[str]) -> str:
        source = base64.b64encode(module(match[1]).encode()).decode()
        return f'from "data:text/javascript;base64,{source}"'

    return re.sub(r'from "\./([\w.]+)"', inlined, text(name))
