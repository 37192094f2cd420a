from importlib.resources import files

import pytest

import somwidget as sw


@pytest.mark.parametrize(
    ("name", "shape", "labels"),
    [
        ("penguins", (344, 8), {"species", "island", "sex", "year"}),
        ("iris", (150, 5), {"species"}),
        ("wine", (178, 14), {"cultivar"}),
        ("digits", (1797, 65), {"digit"}),
    ],
)
def test_labels_are_categorical_and_the_rest_is_numbers(name, shape, labels):
    frame = getattr(sw.datasets, name)()
    assert frame.shape == shape
    assert set(frame.select_dtypes(exclude="number")) == labels
    assert set(frame.select_dtypes("category")) == labels
    assert all(column.isidentifier() for column in frame)


def test_penguins_ship_with_their_credit():
    assert "CC0" in files(sw.datasets).joinpath("CREDITS.md").read_text(encoding="utf-8")
