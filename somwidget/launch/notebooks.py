"""The notebook that is written for a table, and the part of a notebook that runs by itself."""

import re
import unicodedata
from pathlib import PurePath
from typing import Any

import nbformat

# `read_table` takes any other ending for text too, but few such files are tables.
TABLE_ENDINGS = (
    *(".csv", ".tsv", ".tab", ".psv", ".txt", ".data", ".dat"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet", ".pq"),
)

# File systems allow a name 255 bytes, and Jupyter adds to it for checkpoints.
_STEM_BYTES = 120
_PENGUINS = 'sw.datasets.penguins(), color="species"'
_OWN_TABLE = (
    "For a table of your own, right-click it in the file browser and choose **Explore with SOM**."
)
_NEXT = (
    "`ex.result()` finishes the run and gives the trained map. "
    "`ex.selected_rows` holds the rows on the nodes that you select."
)


def notebook_for(table: str | None, kernel: dict[str, str]) -> Any:
    """Give a notebook that explores the file at the path ``table``, or else the penguins."""
    imports, title = "import somwidget as sw", f"Penguins\n\n{_OWN_TABLE}"
    if table is None:
        data = _PENGUINS
    else:
        data, title = repr(table), _code_span(PurePath(table).name)
        if table.startswith("~"):
            # Alone, the name would be read as someone's home folder.
            imports, data = f"from pathlib import Path\n\n{imports}", f"Path.cwd() / {data}"
    v4: Any = nbformat.v4
    cells = [
        v4.new_markdown_cell(f"## {title}"),
        v4.new_code_cell(f"{imports}\n\nex = sw.explore({data})\nex"),
        v4.new_markdown_cell(_NEXT),
        v4.new_code_cell(),
    ]
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def notebook_stem(table: str | None) -> str:
    """Name a table's notebook, with only what every system allows in a name and in an address."""
    kept = (
        letter if unicodedata.category(letter)[0] in "LMN" or letter == "_" else " "
        for letter in PurePath(table or "penguins").stem
    )
    stem = "-".join("".join(kept).split()).encode()[:_STEM_BYTES].decode(errors="ignore")
    return f"{stem or 'table'}-som"


def opening_code(notebook: Any) -> list[str]:
    """Give the code cells as far as the first dashboard. Later ones might finish its run."""
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    last = next((place for place, source in enumerate(sources) if "explore(" in source), -1)
    return sources[: last + 1]


def _code_span(text: str) -> str:
    """Quote text for Markdown, so that none of it is read as markup or as mathematics."""
    shown = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
    fence = "`" * (1 + max(map(len, re.findall("`+", shown)), default=0))
    return f"{fence} {shown} {fence}"
