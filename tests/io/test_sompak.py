import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import somwidget as sw
from somwidget.io import read_cod, read_dat, write_cod, write_dat

FUZZ = settings(max_examples=150, derandomize=True, database=None, deadline=None)
COD = "# made by hand\n1 hexa 3 2 bubble\n#n mass\n0\n1 one\n2\n3\n4\n5\n"
DAT = "2\n#n a b\n# comment\n1 x #first 007\n\nNaN\t-2e1 weight=3\n.5 6. x\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("sompak") / "file.dat"


def test_a_codebook_has_columns_before_rows_and_x_runs_fastest(path):
    path.write_text(COD)
    som = read_cod(path)
    assert (som.lattice_.shape, som.lattice_.grid, som.neighborhood) == ((2, 3), "hex", "bubble")
    assert som.transform(pd.DataFrame({"mass": [3.1]}))[0] == pytest.approx([0.5, 0.75**0.5])
    write_cod(som, path, labels=[None, "number one", *[None] * 4])
    assert (
        path.read_text() == "1 hexa 3 2 bubble\n#n mass\n0.0\n1.0 number_one\n2.0\n3.0\n4.0\n5.0\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_gaps_labels_names_and_weights(path, encoding, end):
    path.write_bytes(DAT.replace("\n", end).encode(encoding))
    found = read_dat(path)
    expected = pd.DataFrame({"a": [1, np.nan, 0.5], "b": [np.nan, -20, 6]})
    pd.testing.assert_frame_equal(found.data, expected)
    assert found.labels.fillna("").to_dict("list") == {
        "label": ["#first", "", "x"],
        "label_2": ["007", "", ""],
    }
    assert found.weights.tolist() == [1, 3, 1]


def test_read_table_tells_labels_and_weights_from_features(path):
    path.write_text(DAT)
    with pytest.warns(sw.io.TableWarning, match="'label', 'label_2', 'weight'"):
        frame = sw.read_table(path)
    assert frame.attrs["features"] == ["a", "b"]
    assert frame["weight"].tolist() == [1, 3, 1]


@settings(FUZZ, max_examples=40)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2),
        elements=st.floats(-1e99, 1e99) | st.just(np.nan),
    )
)
def test_rows_come_back_exactly(path, X):
    weights, labels = np.arange(len(X)) / 2 + 1, [f"é{row}" for row in range(len(X))]
    write_dat(X, path, labels=labels, sample_weight=weights)
    found = read_dat(path)
    np.testing.assert_array_equal(found.data, X)
    assert found.labels["label"].tolist() == labels
    np.testing.assert_array_equal(found.weights, weights)


@pytest.mark.parametrize(
    "options", [{}, {"grid": "rect", "log_columns": ["body_mass_g"], "column_weights": {"sex": 0}}]
)
def test_a_scaled_map_keeps_its_winners(path, options):
    X = sw.datasets.penguins()
    som = sw.SOM((4, 5), random_state=0, **options).fit(X)
    with pytest.raises(ValueError, match="units='scaled'"):
        write_cod(som, path)
    write_cod(som, path, units="data")
    np.testing.assert_allclose(read_cod(path).prototypes_, som.prototypes_, atol=1e-9)
    write_cod(som, path, units="scaled")
    other = read_cod(path)
    write_dat(X, path, scaled_as=som)
    np.testing.assert_array_equal(other.predict(read_dat(path).data), som.predict(X))
    assert other.lattice_ == som.lattice_


@pytest.mark.parametrize("options", [{"topology": "torus"}, {"metric": "manhattan"}])
def test_a_map_that_the_format_would_change_is_refused(path, options):
    with pytest.raises(ValueError, match="only flat, Euclidean maps"):
        write_cod(sw.SOM.from_prototypes(np.eye(4), (2, 2), **options), path)


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (read_dat, "", "no vectors"),
        (read_dat, "1 2\n3 4\n", "Line 1 .* begins with the number of columns"),
        (read_dat, "999999999\n1 2\n", "Line 2 has 2 values"),
        (read_dat, "2\n1 2\n3,5 4\n", "Line 3 has '3,5'"),
        (read_dat, "1\n1e999\n", "Line 2 has '1e999'"),
        (read_dat, "1\n1 weight=-1\n", "must be 0 or more"),
        (read_dat, "2\n#n a\n1 2\n", "The #n line"),
        (read_dat, "1\n1" + " a" * 101, "the limit is 100"),
        (read_cod, "1\n1\n", "Read a data file with read_dat"),
        (read_cod, "1 rect 99999 99999 bubble\n1\n", "but 1 vectors follow"),
        (read_cod, "1 rect 1 1 bubble\nx\n", "must be finite"),
    ],
)
def test_faults_are_named(path, reader, text, message):
    path.write_text(text)
    with pytest.raises(ValueError, match=message):
        reader(path)


PIECES = ["x", "0", "-1", "9" * 5000, "1e308", "inf", "#n", "weight=", "rect", "\n", " ", "٣", ""]


@FUZZ
@given(
    st.sampled_from([COD, DAT]),
    st.integers(0, len(DAT)),
    st.integers(0, 5),
    st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=4),
)
def test_any_damage_gives_a_result_or_an_error_that_names_the_file(path, text, at, cut, new):
    path.write_bytes(text[:at].encode() + new + text[at + cut :].encode())
    for read in lambda: read_dat(path).data.to_numpy(), lambda: read_cod(path).prototypes_:
        try:
            sound = not np.isinf(read()).any()
        except ValueError as error:
            sound = str(error).startswith(str(path))
        assert sound
