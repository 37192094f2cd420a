import datetime
import re
import warnings
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import somwidget as sw
from somwidget.io import TableWarning

TABLES = Path(__file__).parent / "tables"
CLEAN = "site,mass,depth\nÅre,1234.5,-2\nCôte,20.25,30\nMünster,3,4\nDax,7,9\n"
EXPECTED = pd.DataFrame(
    {
        "site": ["Åre", "Côte", "Münster", "Dax"],
        "mass": [1234.5, 20.25, 3, 7],
        "depth": [-2, 30, 4, 9],
    }
)


def read(path, **options):
    """Read, and check that the user is warned exactly when there is a note."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TableWarning)
        frame = sw.read_table(path, **options)
    assert [each.category for each in caught] == [TableWarning] * bool(frame.attrs["notes"])
    return frame


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.CSV"

    def table(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, **options)

    return table


def notes(frame):
    return " ".join(frame.attrs["notes"])


def test_a_dash_is_a_gap_and_a_country_code_is_not():
    frame = read(TABLES / "semicolons.csv")
    np.testing.assert_array_equal(frame["literacy"], [96, np.nan, 89, np.nan, 90, 63])
    assert frame["code"][2] == "NA"


def test_one_column_settles_the_decimal_comma_of_another():
    frame = read(TABLES / "decimal_commas.csv")
    assert (frame["score"].min(), frame["score"].max()) == (5.102, 7.821)
    assert frame["rank"].dtype == np.int64


def test_years_under_title_lines_are_the_header():
    frame = read(TABLES / "title_rows.csv")
    assert list(frame) == ["Region", "Code", "2019", "2020", "2021", "2022"]
    assert frame.count().tolist() == [5, 5, 0, 5, 4, 5]


def test_prices_are_numbers_and_dates_are_dates():
    first = read(TABLES / "prices.csv").iloc[0].to_dict()
    assert first == {
        "Date": pd.Timestamp(2022, 3, 14),
        "Close": 41.2,
        "Volume": 617981,
        "Open": 40.03,
    }


def test_a_first_row_of_numbers_is_data():
    frame = read(TABLES / "no_header.csv")
    assert frame.shape == (6, 3)
    assert frame.iloc[0].tolist() == [5.1, 3.5, 1.4]


def test_a_typo_is_named_with_its_line():
    with pytest.raises(ValueError, match=r"'mass' has '38OO' in line 3"):
        read(TABLES / "one_typo.csv")
    assert read(TABLES / "one_typo.csv", missing=["38OO"])["mass"].isna().sum() == 1
    assert read(TABLES / "one_typo.csv", text="mass")["mass"][:2].tolist() == ["3750", "38OO"]


SAVED = {
    "windows": (CLEAN.replace("\n", "\r\n").encode("cp1252"), "encoding="),
    "utf-16 tabs": (CLEAN.replace(",", "\t").encode("utf-16"), ""),
    "bom and cr": (CLEAN.replace("\n", "\r").encode("utf-8-sig"), ""),
    "loose accents": (CLEAN.replace("Å", "A\u030a"), ""),
    "german": (CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"), ""),
    "pipes and padding": (CLEAN.replace(",", " | "), ""),
    "empty rows and columns": (",,\n" + CLEAN.replace("\n", ",\n\n").replace(",", ",,"), ""),
    "separator after the rows only": (CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1), ""),
    "titles": ("Survey,,\nRows,4,\n\n" + CLEAN, "line 4"),
    "sep line": ("sep=,\n" + CLEAN, "line 2"),
    "group names": (",size,size\n" + CLEAN, "line 2"),
    "units": (CLEAN.replace("\n", "\n,kg,m\n", 1), "as units"),
    "bracketed units": (CLEAN.replace("\n", "\nname,[kg],(m)\n", 1), "as units"),
    "dashes for units": (CLEAN.replace("\n", "\n,-,-\n", 1), "as units"),
    "total": (CLEAN + "Total,1265,\nMean,316,10\n", "keep_totals"),
    "unlabeled total": (CLEAN + ",1264.75,41\n", "keep_totals"),
    "total first": (CLEAN.replace("\n", "\nWorld,1264.8,41\n", 1), "keep_totals"),
    "mean margin": (CLEAN + "All,316.2,10.25\n", "keep_totals"),
    "extremes": (CLEAN + "Min,3.00,-2\nMax,1234.50,30\n", "keep_totals"),
    "subtotals": (
        CLEAN.replace("Mü", "West total,1254.75,28\nMü") + "East total,10,13\n",
        "and 1 more",
    ),
    "joined files": (CLEAN.replace("Mü", "\ufeffsite,mass,depth\nMü"), "comes again"),
    "unseen marks": (CLEAN.replace("20.25", "\u200e20.25\u200b"), ""),
    "footnotes": (CLEAN + "\nSource: a survey,,\nAll provisional,,\n", "footnotes"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(table, name):
    content, note = SAVED[name]
    frame = table(content)
    pd.testing.assert_frame_equal(frame, EXPECTED)
    assert note in notes(frame) if note else not notes(frame)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12,34,567", "1'000"], [1234.5, 1234567, 1000]),
        (["1\u202f234,5", "1.234.567", ",5"], [1234.5, 1234567, 0.5]),
        (["(12)", "3-", "−4", "+1E3", "１２"], [-12, -3, -4, 1000, 12]),
        (["-$5.50", "$-2", "($3)", "4"], [-5.5, -2, -3, 4]),
        (["12 %", "7,5%"], [12, 7.5]),
        (["12 kg", "3kg"], [12, 3]),
        (["12 µg/m3", "3 µg/m3"], [12, 3]),
        (["900 sq ft", "1,200.5 sq ft"], [900, 1200.5]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1", "NA", "n/a", "?", "#DIV/0!", "..", "None"], [1, *[np.nan] * 6]),
        (["1E5", "2E3"], [100000, 2000]),
        (["1A1", "2E3"], ["1A1", "2E3"]),
        (["007", "120"], ["007", "120"]),
        (["12345678901234567891", "5"], ["12345678901234567891", "5"]),
        (["1st", "2nd", "1st"], ["1st", "2nd", "1st"]),
        (["TRUE", "false"], [True, False]),
        (["01/02/2024", "03/04/2024"], ["01/02/2024", "03/04/2024"]),
        (["01.02.2024", "13.04.2024"], pd.to_datetime(["2024-02-01", "2024-04-13"])),
        (["1 May 2024", "2 May 2024"], pd.to_datetime(["2024-05-01", "2024-05-02"])),
        (["male", "NA", "None", "?"], ["male", None, "None", None]),
    ],
)
def test_spellings(table, cells, expected):
    frame = table("name\tvalue\n" + "".join(f"row\t{cell}\n" for cell in cells))
    pd.testing.assert_series_equal(frame["value"], pd.Series(expected, name="value"))


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        ('a,b\nx,"1,234"\ny,5\n', "1234 or 1.234.*decimal=", {"decimal": "."}, [1234, 5]),
        ("a;b\nx;1.234\ny;5\n", "1.234 or 1234.*decimal=", {"decimal": ","}, [1234, 5]),
        ("a;b\nx;1,5\ny;2,5\nz;3.5\n", "'3.5' in line 4", {"skip_lines": 4}, [1.5, 2.5]),
        ("a,b\nx,2 kg\ny,3 kg\nz,40 g\n", "'40 g' in line 4", {"skip_lines": 4}, [2, 3]),
        ("a,b\nx,1\ny,2,5\nz,3\n", r"skip_lines=\[3\]", {"skip_lines": [3]}, [1, 3]),
        ("a,c,b\nx,1,2\ny,5\nz,3,4\n", r"skip_lines=\[3\]", {"skip_lines": [3]}, [2, 4]),
        ("p,q\na,b\nx,1\ny,2\nz,3\n", "header=2", {"header": 2}, [1, 2, 3]),
        ("b\n1,5\n2,5\n", "separator=';'", {"separator": ";"}, [1.5, 2.5]),
        ("a  b\n1.5  2\n3   4\n", "separator=' '", {"separator": " "}, [2, 4]),
    ],
)
def test_ambiguity_names_the_argument_that_settles_it(table, content, message, options, expected):
    with pytest.raises(ValueError, match=message):
        table(content)
    assert table(content, **options)["b"].tolist() == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\nx,38OO\ny,2\nz,3\n", "'38OO' in line 2"),
        ('a,b\n"two\nlines",1\ny,2\nz,3\n\nw,<4\n', "'<4' in line 7"),
        ('a,b\n"x",1\n"y,2\n', "[lL]ine 3"),
    ],
)
def test_faults_are_named(table, content, message):
    with pytest.raises(ValueError, match=message):
        table(content)


def test_rows_that_only_look_like_totals_are_kept(table):
    assert len(table(CLEAN + "Total,1264.75,41\n", keep_totals=True)) == 5
    assert len(table("a,b\nx,1\ny,2\nz,3\nw,6\n")) == 4
    assert len(table("a,b\nGood,1\nAverage,2\nPoor,9\nAverage,6\n")) == 4
    assert len(table("a,b,c\nAnn,1,2\nBob,4,3\nCy,2,9\nMax,3,3\n")) == 4
    frame = table("sex,b\nF,1\nTotal,5\nM,2\nTotal,7\n")
    assert len(frame) == 4
    assert "skip_lines=[3, 5]" in notes(frame)


@pytest.mark.parametrize("cells", ["1 g;2 kg;3 t;4 lb", "<1;<1;3;low;low", "007;012"])
def test_numbers_become_text_only_with_a_note(table, cells):
    frame = table("a,b\n" + "".join(f"x,{cell}\n" for cell in cells.split(";")))
    assert frame["b"].tolist() == cells.split(";")
    assert "is read as text" in notes(frame)


def test_day_numbers_under_the_name_of_a_date_are_dates(table):
    frame = table("start_date,paid to date,candidate\n45361,45361,45361\n45362,45362,45362\n")
    assert frame.iloc[0].tolist() == [pd.Timestamp(2024, 3, 10), 45361, 45361]


def test_names(table):
    assert list(table(",a,a,a_2\n0,1,5,3\n1,4,2,9\n")) == ["Unnamed: 0", "a", "a_3", "a_2"]
    assert list(table("400,402,404,406\n1,5,2,7\n3,1,4,1\n")) == ["400", "402", "404", "406"]
    assert table("x,NA\ny,1\nz,2\n").shape == (3, 2)
    assert table("a,b\nx,y\nz,w\n").shape == (2, 2)
    assert table("2019,5\n2020,7\n2021,3\n").shape == (3, 2)


@pytest.mark.parametrize("separator", ";\t")
def test_commas_in_every_name_and_number_do_not_split_the_columns(table, separator):
    content = "mass, kg;depth, m\n1,5;2,5\n3,5;4,5\n5,1;6,2\n".replace(";", separator)
    with pytest.raises(ValueError, match=re.escape(f"separator={separator!r}")):
        table(content)
    assert table(content, separator=separator)["depth, m"].tolist() == [2.5, 4.5, 6.2]


def test_comments_may_stand_above_rows_with_no_header(table):
    assert table("# Exported today\n# by hand\n1;5;2\n3;1;4\n").shape == (2, 3)


def test_a_header_of_two_lines_is_joined(table):
    frame = table("site,2020,,2021,\n,min,max,min,max\nA,1,2,3,4\nB,5,7,6,9\nC,2,8,1,3\n")
    assert list(frame) == ["site", "2020 min", "2020 max", "2021 min", "2021 max"]
    frame = table(EXPECTED.groupby("site").agg(["min", "max"]).to_csv())
    assert list(frame) == ["site", "mass min", "mass max", "depth min", "depth max"]
    assert len(frame) == 4


def test_a_header_may_pass_over_the_rows_names(table):
    frame = table('"a"\t"b"\n"p"\t1\t2\n"q"\t3\t5\n')
    assert frame.to_dict("list") == {"Unnamed: 0": ["p", "q"], "a": [1, 3], "b": [2, 5]}


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["plot", "area", "b"], ["north", 5, 1], [None, None, 2], ["south", 7, 4]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx").iloc[1].tolist() == ["north", 5, 2]


def test_a_code_for_a_gap_is_found_however_it_is_written(table):
    assert table("a,b\nx,-999\ny,-999.0\nz,2\n", missing=-999)["b"].count() == 1


def test_a_workbook(tmp_path):
    path, book = tmp_path / "book.xlsx", openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet, day = book.create_sheet("data"), datetime.datetime(2024, 1, 2)
    for row in [[], ["Title"], ["day", 2020, 2021], [day, 1.234, "0,5"], [day, 2.5, "1,500"]]:
        sheet.append(row)
    book.save(path)
    frame = read(path)
    assert frame.to_dict("list") == {"day": [day, day], "2020": [1.234, 2.5], "2021": [0.5, 1.5]}
    assert "pass sheet=" in notes(frame)
    sheet.append([day, "3x", 1])
    book.save(path)
    with pytest.raises(ValueError, match="'3x' in line 6"):
        read(path, sheet="data")
    with pytest.raises(ValueError, match="sheet must be one of 'Sheet', 'data'"):
        read(path, sheet="other")


def test_parquet_keeps_its_types_and_numbers_held_as_text_become_numbers(tmp_path):
    path, frame = (
        tmp_path / "table.parquet",
        EXPECTED.astype({"site": "category"}).set_axis(list("wxyz")),
    )
    frame.assign(mass=["1.234,5", "20,25", "3", "7"]).to_parquet(path)
    pd.testing.assert_frame_equal(read(path), frame)
    with pytest.raises(ValueError, match="header= has no meaning for Parquet"):
        read(path, header=1)


@pytest.mark.parametrize("name", ["bad.xlsx", "bad.parquet", "bad.dat"])
def test_a_file_of_another_kind_is_refused(tmp_path, name):
    (tmp_path / name).write_bytes(CLEAN.encode())
    with pytest.raises(ValueError, match=name):
        read(tmp_path / name)


CELLS = ["", "1", "2020", "-", "0,5", "1.234", "1e999", "a", "kg", "Total", '"', "true", "1/2/2020"]


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(st.lists(st.sampled_from(CELLS), min_size=2, max_size=3), max_size=6))
def test_any_cells_give_a_table_or_an_error_that_names_the_file(table, rows):
    try:
        sound = table("\n".join(map(";".join, rows))).size > 0
    except ValueError as error:
        sound = "table.CSV: " in str(error)
    assert sound
