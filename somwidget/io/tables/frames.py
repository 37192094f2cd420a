"""From names and cells to a frame, by the user's word on how cells are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from somwidget import checks
from somwidget.io.tables import kinds
from somwidget.io.tables.column import Column
from somwidget.io.tables.rows import BETWEEN, Row, pack, tidied, transposed, unpack


@dataclass(frozen=True)
class Reading:
    """The arguments of `read_table` that concern cells. ``gaps`` is its ``missing``."""

    decimal: str | None
    gaps: set[str]
    text: list[str]

    def of_rows(
        self, names: list[str], rows: list[Row], separator: str | None, notes: list[str]
    ) -> pd.DataFrame:
        """Make a frame of rows of text, less the columns that have neither name nor value."""
        lines = [row.line for row in rows]
        used = [
            (n, c) for n, c in zip(names, transposed(rows), strict=True) if n or c.strip(BETWEEN)
        ]
        names = self._names([name for name, _ in used], notes)
        columns = [self._column(n, c, lines, "line") for n, (_, c) in zip(names, used, strict=True)]
        frame = pd.DataFrame(kinds.typed(columns, self.decimal, separator, self.text, notes))
        return self._masked(frame, notes)

    def of_frame(self, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        """Give types to a frame's columns of text, in place."""
        frame.columns = self._names([str(name).strip() for name in frame.columns], notes)
        places = range(len(frame))
        columns = [
            self._column(name, pack(tidied(c).strip() for c in cells.fillna("")), places, "row")
            for name, cells in frame.items()
            if len(cells) and pd.api.types.infer_dtype(cells) == "string"
        ]
        for name, values in kinds.typed(columns, self.decimal, None, self.text, notes).items():
            frame[name] = pd.Series(values).set_axis(frame.index)
        return self._masked(frame, notes)

    def _names(self, written: list[str], notes: list[str]) -> list[str]:
        names = unique(written, notes)
        for name in self.text:
            checks.choice("Each column in text", name, names)
        return names

    def _column(self, name: str, packed: str, places: Sequence[int], place: str) -> Column:
        if self.gaps:
            packed = pack("" if cell in self.gaps else cell for cell in unpack(packed))
        return Column(name, packed, places, place)

    def _masked(self, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        # The mark -999 is also written -999.0.
        codes = pd.to_numeric(pd.Series(list(self.gaps)), errors="coerce").dropna().tolist()
        for name, column in frame.items():
            if column.dtype.kind in "iuf":
                if codes:
                    frame[name] = column = column.mask(column.isin(codes))
                kinds.note_gap_codes(name, column.to_numpy(np.float64, na_value=np.nan), notes)
        return frame


def unique(names: list[str], notes: list[str]) -> list[str]:
    """Name the columns that have no name, and number those that repeat one."""
    taken, found = set(names), dict[str, None]()
    for place, written in enumerate(names):
        name = stem = " ".join(written.split()) or f"x{place}"
        count = 1
        while name in found or (name != written and name in taken):
            count += 1
            name = f"{stem}_{count}"
        if written and count > 1:
            notes.append(f"Several columns are named {stem!r}, so one became {name!r}.")
        found[name] = None
    return list(found)
