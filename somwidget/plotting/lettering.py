"""Users' text in a figure: never markup, and in a font that has its letters."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from matplotlib.font_manager import FontProperties, findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

from somwidget.scene.text import shorten

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_LONGEST = 200


def one_line(text: str) -> str:
    """Put spaces in place of line breaks and the like."""
    return _CONTROLS.sub(" ", text)


@contextmanager
def without_glyph_warnings() -> Iterator[None]:
    """Silence matplotlib's warning for each letter that no font has. `Lettering` gives one."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


class Lettering:
    """The user's own font, followed by installed ones for the letters that it lacks."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.families = list(FontProperties().get_family())
        #: The files of the fonts, in the order in which they are tried.
        self.files = [str(findfont(FontProperties()))]
        missing = set(one_line("".join(texts))) - _letters(self.files[0])
        upright = (font for font in fontManager.ttflist if font.style == "normal")
        for font in sorted(upright, key=lambda font: (font.weight != 400, font.name)):
            if not missing:
                break
            # The last resort claims every letter, and TeX's fonts put others in their places.
            if font.name in self.families or font.name.startswith(("Last Resort", "cm")):
                continue
            if found := missing & _letters(font.fname):
                self.families.append(font.name)
                self.files.append(font.fname)
                missing -= found
        if missing:
            warnings.warn(
                f"No font that matplotlib knows has the letters {''.join(sorted(missing)[:10])!r}, "
                "so they show as boxes. Install one that does, such as a Noto font.",
                stacklevel=4,
            )

    def style(self, size: float) -> dict[str, Any]:
        """Give the keywords of a matplotlib text that is shown as it is written."""
        return {"family": self.families, "size": size, "parse_math": False, "usetex": False}

    def file_for(self, text: str) -> str:
        """Give the font that has most of a text's letters."""
        return max(self.files, key=lambda file: len(_letters(file) & set(text)))

    def width(self, text: str, size: float) -> float:
        """Measure a line, in the units of ``size``."""
        font = FontProperties(family=self.families, size=size)
        with without_glyph_warnings():
            return text_to_path.get_text_width_height_descent(one_line(text), font, False)[0]

    def fit(self, text: str, size: float, room: float) -> str:
        """Give text as one line, cut if it is wider than ``room``."""
        text = shorten(one_line(text), _LONGEST)
        while len(text) > 2 and (width := self.width(text, size)) > room:
            text = shorten(text, max(2, int(len(text) * room / width)))
        return text

    def shrink(self, text: str, size: float, room: float) -> tuple[str, float]:
        """Make a title up to a quarter smaller before cutting it. Give it with its size."""
        given, width = size, self.width(shorten(text, _LONGEST), size)
        size *= min(1.0, max(0.75, 0.99 * room / max(width, 1e-9)))
        # The end stays: it tells the level, the unit, or that the scale is logged.
        tail = one_line(text[-8:]) if width * size > room * given and len(text) > 16 else ""
        head = self.fit(text[: len(text) - len(tail)], size, room - self.width(tail, size))
        return head + tail, size


@cache
def _letters(file: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, FT2Font(file).get_charmap()))
    except OSError, RuntimeError:  # matplotlib's list outlives a font that was removed.
        return frozenset()
