"""Numbers, vectors and worked formulas as HTML."""

from collections.abc import Iterable
from html import escape

from somwidget.lattice import Lattice
from somwidget.scene import text
from somwidget.widgets.view import tag


def vector(values: Iterable[float], decimals: int = 3) -> str:
    """Write a vector.

    >>> vector([0.1, -0.025])
    '(0.1, −0.025)'
    """
    return f"({', '.join(text.number(value, 1, decimals + 1) for value in values)})"


def place(lattice: Lattice, node: int) -> str:
    """Name a node by its number and, if it has them, its row and column."""
    if isinstance(lattice.shape, int):
        return f"node {node}"
    return "node {} (row {}, column {})".format(node, *divmod(node, lattice.shape[1]))


def working(lines: Iterable[tuple[str, str, str, str]]) -> str:
    """Set out a calculation. A line has its purpose, a formula, its numbers and the result."""
    rows = (
        f"<tr>{tag('th', purpose)}{tag('td', formula, 'som-formula')}"
        f"<td>{escape(f'= {numbers} ') * bool(numbers)}= {tag('b', result)}</td></tr>"
        for purpose, formula, numbers, result in lines
    )
    return f'<table class="som-working">{"".join(rows)}</table>'
