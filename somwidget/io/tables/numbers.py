"""Cells read as numbers, however they are spelled."""

import re
from collections.abc import Callable
from typing import NamedTuple

from somwidget.io.tables.rows import BETWEEN, Stored

_DASHES = "-–—−"

#: Marks that mean a gap in any column, in lower case.
GAPS = frozenset(
    {"", *_DASHES, "--", "---", "?", ".", "..", "...", "…", ":"}
    | {"n/a", "nan", "null", "<na>", "\\n"}
    # A spreadsheet's errors, in English, German, French and Spanish.
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {"#nv", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!", "#nom?", "#nul!"}
    | {"#n/d", "#¡div/0!", "#¡valor!", "#¡ref!", "#¡num!", "#¿nombre?"}
)
# Among numbers these mean a gap too, though among text they can be values.
_NUMBER_GAPS = GAPS | {"na", "n.a.", "n.a", "n.d.", "nd", "k.a.", "k. a."}
_NUMBER_GAPS |= {"none", "nil", "missing", "unknown"}

_LETTER = r"[^\W\d_]"
_CURRENCY_SIGNS = "$€£¥₹₩₽₺₪฿"
CURRENCY = re.compile(
    rf"[A-Z]{{0,2}}[{_CURRENCY_SIGNS}]|USD|EUR|GBP|CHF|JPY|S?Fr\.|[kK]r\.?|Rs\.|zł|Kč"
)

# Each sign becomes one other, so that positions in a cell stay as they are.
_PLAIN_SIGNS = str.maketrans("−–—\xa0\u202f\u2009’．，－", "---   '.,-")
_MONEY = f"(?:{CURRENCY.pattern})"
_UNIT = rf"(?:[%‰°{_CURRENCY_SIGNS}]|{_LETTER})(?:[/ ]?{_LETTER}){{0,11}}(?:(?<=m)[23])?"
_NUMBER = re.compile(
    rf" *+(?P<sign>[-+]?) *+(?P<before>{_MONEY}?) *+(?P<late_sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[.,' ]?\d)*)"
    # The dash in "8.-" stands for no cents, and the one in "8-" for a debit.
    r"(?:(?P<no_cents>[.,]--?)|(?P<point>\.?)(?P<exponent>(?:[eE][-+]?\d+)?)(?P<last_sign>-?))"
    rf" *+(?P<after>(?:{_MONEY}|{_UNIT})?) *+"
)
_DEBIT = re.compile(rf"{_MONEY}? *+\([^()]*\)(?: *+(?:{_MONEY}|%))?")
_NO_AMOUNT = re.compile(rf"({_MONEY}) *+-|- *+({_MONEY})")
_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_ONES = bytes.maketrans(b"23456789", b"11111111")


def _digits(decimal: str, thousands: str) -> re.Pattern[str]:
    # India groups by two above the first thousand.
    grouped = rf"[1-9]\d{{0,2}}([{thousands}' ])(?:\d{{2,3}}\1)*\d{{3}}"
    return re.compile(rf"(?:{grouped}|\d*)(?:[{decimal}]\d*)?")


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
_EITHER_MARK = dict.fromkeys(_DIGITS, "")


class Spelling(NamedTuple):
    """How a number is written. ``marks`` holds the thousands mark by each possible decimal mark."""

    marks: dict[str, str]
    unit: str = ""
    sign: float = 1.0
    digits: slice = slice(None)

    def reader(self, mark: str) -> Callable[[str], float]:
        """Give what reads the cells that are spelled so, once their signs are `plain`."""
        thousands, sign, digits = self.marks[mark], self.sign, self.digits
        return lambda cell: (
            sign * float(cell[digits].replace(thousands, "").replace(mark, ".") or 0)
        )

    def value(self, cell: str, mark: str | None = None) -> float:
        """Read one cell, by default with the first mark that it allows."""
        return self.reader(mark or next(iter(self.marks)))(plain(cell))


def is_gap(cell: str) -> bool:
    """Tell whether a cell among numbers marks a gap."""
    return cell.lower() in _NUMBER_GAPS


def parse(cell: str) -> Spelling | None:
    """Make out a cell such as ``1.234,5``, ``($12)`` or ``3 kg``; give None for any other text."""
    if isinstance(cell, Stored) or _INFINITY.fullmatch(cell):
        return Spelling(_EITHER_MARK)
    text = plain(cell)
    if found := _NO_AMOUNT.fullmatch(text):
        return Spelling(_EITHER_MARK, found[1] or found[2], digits=slice(0))
    debit = bool(_DEBIT.fullmatch(text))
    found = _NUMBER.fullmatch(text.replace("(", " ").replace(")", " ") if debit else text)
    if not found:
        return None
    part = found.groupdict("")
    sign = "-" * debit + part["sign"] + part["late_sign"] + part["last_sign"]
    marks = {}
    for mark, pattern in _DIGITS.items():
        fit = pattern.fullmatch(part["digits"] + part["point"])
        if fit and not (part["exponent"] and fit[1]) and not (part["no_cents"] and mark in fit[0]):
            marks[mark] = fit[1] or ""
    if not marks or len(sign) > 1:
        return None
    digits = slice(found.start("digits"), max(found.end("digits"), found.end("exponent")))
    return Spelling(marks, part["before"] + part["after"], -1.0 if sign == "-" else 1.0, digits)


def shapes(packed: str) -> list[bytes]:
    r"""Give each cell less the values of its digits. Cells of one shape have one `Spelling`.

    A column has few shapes however long it is, so few of its cells need be parsed.

    >>> shapes("$2.50\0$7.25\0-0.3")
    [b'$1.11', b'$1.11', b'-0.1']
    """
    text = packed.replace("m2", "m²").replace("m3", "m³").encode(errors="replace")
    return text.translate(_ONES).replace(b"10", b"11").split(BETWEEN.encode())


def plain(text: str) -> str:
    """Put ASCII signs and spaces in place of their look-alikes."""
    return text if text.isascii() else text.translate(_PLAIN_SIGNS)
