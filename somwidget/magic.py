"""The ``%som`` magic: `explore` with options as a shell would take them."""

import ast
import difflib
import inspect
import re
import shlex
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_magic, magics_class, needs_local_scope, no_var_expand

import somwidget

_EXAMPLE = "as in: %som df --color species"
# Their words are names, even those that look like numbers.
_NAMES = ("color", "label")
_LISTS = ("columns", "log_columns", "layers")
# Their words are Python expressions.
_OBJECTS = ("som", "sample_weight")


@magics_class
class SOMMagics(Magics):
    """What ``%load_ext somwidget`` adds."""

    @line_magic
    @no_var_expand
    @needs_local_scope
    def som(self, line: str, local_ns: dict[str, Any]) -> Any:
        """Open a live dashboard in which a map learns a table, and return its explorer.

        Usage: ``%som DATA [--OPTION VALUE ...] [--paused]``

        DATA is a Python expression, or a file's path. Each parameter of ``somwidget.explore``
        and ``somwidget.SOM`` is an option. Quote a name that has spaces::

            %som df --color species
            %som df[df.year > 2007] --columns "bill length" mass --shape 8 12 --paused
            ex = %som sites.csv --topology torus --learning-rate 0.5 0.01
        """
        names = (self.shell.user_ns if self.shell else {}) | local_ns
        source, rest = _split(line.strip())
        options = {name: _value(name, words, names) for name, words in _options(rest).items()}
        if options.pop("paused", False):
            options["play"] = False
        return somwidget.explore(_data(source, names), **options)


def _split(line: str) -> tuple[str, str]:
    """Cut at the first option that is not inside the data's own quotes or brackets."""
    cuts = [found.start() for found in re.finditer(r"(^|\s)--[a-zA-Z]|$", line)]
    if not cuts[0]:
        raise UsageError(f"%som needs data first, {_EXAMPLE}")
    whole = (cut for cut in cuts if _is_file(line[:cut].strip()) or _is_expression(line[:cut]))
    cut = next(whole, cuts[0])
    return line[:cut].strip(), line[cut:]


def _data(source: str, names: dict[str, Any]) -> Any:
    if source not in names and _is_file(source):
        return source
    if not _is_expression(source):
        raise UsageError(f"{source!r} is neither a file nor a Python expression.")
    try:
        return eval(source, names)
    except NameError as error:
        raise UsageError(f"There is no file {source!r}, and {error}.") from None


def _options(text: str) -> dict[str, list[str]]:
    reader = shlex.shlex(text, posix=True)
    # A backslash or a hash may be part of a column's name.
    reader.whitespace_split, reader.escape, reader.commenters = True, "", ""
    try:
        words = list(reader)
    except ValueError as error:
        raise UsageError(f"{error} in {text.strip()!r}.") from None
    known = {*inspect.signature(somwidget.explore).parameters, *somwidget.SOM().get_params()}
    known = {*known, "paused"} - {"data", "parameters"}
    options: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        if not word.startswith("--"):
            values.append(word)
            continue
        name, equals, first = word[2:].partition("=")
        if (key := name.replace("-", "_")) not in known:
            near = difflib.get_close_matches(key, known, n=1)
            hint = f"Did you mean --{near[0].replace('_', '-')}?" if near else "See %som?"
            raise UsageError(f"%som has no option --{name}. {hint}")
        values = options.setdefault(key, [])
        values += [first] if equals else []
    return options


def _value(name: str, words: list[str], names: dict[str, Any]) -> Any:
    option = f"--{name.replace('_', '-')}"
    if name == "paused":
        if words:
            raise UsageError(f"{option} takes no value; got {words[0]!r}.")
        return True
    if not words:
        raise UsageError(f"{option} needs a value, {_EXAMPLE}")
    if name in _LISTS:
        return words
    if name in _NAMES + _OBJECTS:
        if len(words) > 1:
            raise UsageError(f"{option} takes one value. Put {' '.join(words)!r} in quotes.")
        return words[0] if name in _NAMES else eval(words[0], names)
    values = tuple(map(_literal, words))
    return values if len(values) > 1 else values[0]


def _literal(word: str) -> Any:
    try:
        return ast.literal_eval(word)
    except ValueError, SyntaxError:
        return word


def _is_expression(source: str) -> bool:
    try:
        ast.parse(source, mode="eval")
    except SyntaxError:
        return False
    return True


def _is_file(source: str) -> bool:
    try:
        return Path(source).expanduser().is_file()
    except OSError, RuntimeError:
        return False
