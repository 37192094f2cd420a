import csv
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import somwidget as sw
from somwidget.io.spreadsheet import csv_bytes

FORMULAS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "\n=1", "  =1", "＝1"]
KINDS = [pd.DataFrame, pl.DataFrame, pa.table]


def cells(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("kind", KINDS)
def test_formulas_stay_text_and_negative_numbers_stay_numbers(kind):
    n = len(FORMULAS)
    head, *rows = cells(kind({"=name": FORMULAS, "whole": [-3] * n, "real": [-1e-20] * n}))
    assert head == ["'=name", "whole", "real"]
    assert rows == [["'" + formula, "-3", "-1e-20"] for formula in FORMULAS]


def test_every_place_and_type_that_can_hold_a_formula():
    frame = pd.DataFrame(
        {
            "category": pd.Categorical(["=a", "b"]),
            "mixed": [-5, "-5"],
            "duration": pd.to_timedelta([-1, 1], unit="D"),
            "endless": [-np.inf, 1.5],
        },
        index=pd.MultiIndex.from_tuples([("=i", -1), ("j", 2)], names=["@key", None]),
    )
    assert cells(frame) == [
        ["'@key", "level_1", "category", "mixed", "duration", "endless"],
        ["'=i", "-1", "'=a", "-5", "'-1 days +00:00:00", "'-inf"],
        ["j", "2", "b", "'-5", "1 days 00:00:00", "1.5"],
    ]


def test_no_separator_inside_text_starts_a_cell():
    frame = pd.DataFrame({"a": ["x;=1", "y\t=1", 'z",=1']})
    assert csv_bytes(frame).decode("utf-8-sig") == '"a"\r\n"x;=1"\r\n"y\t=1"\r\n"z"",=1"\r\n'


@pytest.mark.parametrize(
    ("index", "head"),
    [
        (None, ["v"]),
        ([0, 1], ["v"]),
        ([4, 9], ["index", "v"]),
        (["a", "b"], ["index", "v"]),
        (pd.RangeIndex(2, name="id"), ["id", "v"]),
    ],
)
def test_a_meaningful_index_is_kept(index, head):
    assert cells(pd.DataFrame({"v": [1, 2]}, index=index))[0] == head


@pytest.mark.parametrize("kind", KINDS)
def test_annotated_rows_come_back_with_their_accents_gaps_and_digits(kind, tmp_path):
    som = sw.SOM(shape=(1, 2), columns=["size"], random_state=0).fit(kind({"size": [0.0, 1.0]}))
    narrow = np.array([0.1, 2], np.float32)
    X = kind({"size": [1 / 3, None], "city": ["São Paulo", None], "narrow": narrow})
    sw.io.write_csv(sw.annotate(som, X, clusters=2), path := tmp_path / "rows.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    found = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert found.iloc[0, :4].tolist() == [repr(1 / 3), "São Paulo", "0.1", str(som.predict(X)[0])]
    assert found.iloc[1].tolist() == ["", "", "2.0", "", "", "", "", ""]


def test_a_lone_gap_is_still_a_row():
    assert cells(pd.DataFrame({"v": [None, 1.0]})) == [["v"], [""], ["1.0"]]


def test_what_is_no_frame_leaves_the_file_alone(tmp_path):
    (path := tmp_path / "rows.csv").write_text("kept")
    with pytest.raises(TypeError, match="got ndarray"):
        sw.io.write_csv(np.zeros((2, 2)), path)
    assert path.read_text() == "kept"
