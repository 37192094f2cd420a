import io
import json
import pickle
import tracemalloc
import zipfile
from functools import reduce
from operator import getitem

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import somwidget as sw
from somwidget.io import files
from somwidget.io.archive import schema

X = sw.datasets.penguins()[::10]
FUZZ = settings(max_examples=250, derandomize=True, database=None, deadline=None)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("archives") / "map.som"


@pytest.fixture(scope="module")
def sound(path):
    options = {"shape": (2, 3), "phases": [sw.Phase(1), sw.Phase(1)], "random_state": 0}
    run = sw.Run(sw.SOM(**options, column_weights={"sex": 0}), X)
    run.advance(20)
    run.steer(radius=1)
    run.extend(5)
    saved = {}
    for kind, thing in {
        "run": run,
        "map": run.snapshot(),
        "classifier": sw.SOMClassifier(**options).fit(X, X["species"]),
        "regressor": sw.SOMRegressor(**options).fit(X, np.arange(len(X))),
    }.items():
        sw.save(thing, path)
        saved[kind] = path.read_bytes()
    return saved


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def with_field(members, place, value):
    manifest = json.loads(members["manifest.json"])
    reduce(getitem, place[:-1], manifest)[place[-1]] = value
    return members | {"manifest.json": json.dumps(manifest)}


def places_in(value, above=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*above, key)
            yield from places_in(value[key], (*above, key))


def load_or_none(path, kind):
    """Load; anything but a ValueError that names the file fails the test."""
    try:
        return sw.load(path, X if kind == "run" else None)
    except ValueError as error:
        message = str(error)
    assert message.startswith(str(path))
    return None


@FUZZ
@given(data=st.data())
def test_changed_bytes_give_an_error_or_the_same_map(path, sound, data):
    path.write_bytes(sound["map"])
    expected = sw.load(path)
    damaged = bytearray(sound["map"])
    # The directory at the end has no checksum, so it gets half of the changes.
    at = data.draw(st.integers(0, len(damaged)) | st.integers(len(damaged) - 600, len(damaged)))
    new = data.draw(st.binary(max_size=4))
    damaged[at : at + data.draw(st.sampled_from([len(new), 0, len(damaged)]))] = new
    path.write_bytes(damaged)
    if loaded := load_or_none(path, "map"):
        np.testing.assert_array_equal(loaded.prototypes_, expected.prototypes_)
        np.testing.assert_array_equal(loaded.state().hits, expected.state().hits)
        assert loaded.history_.equals(expected.history_)


VALUES = st.sampled_from(
    [None, True, -1, 0, 1, 2**31, 2**48, 10**400, 0.5, 1e308, float("nan"), "", "sphere", [], {}]
) | st.recursive(
    st.integers() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["dict", "series", "phase", "array", "step"]), inner)
    ),
    max_leaves=3,
)


@FUZZ
@given(data=st.data())
def test_any_value_in_the_manifest_gives_an_error_or_a_usable_map(path, sound, data):
    kind = data.draw(st.sampled_from(sorted(sound)))
    members = members_of(sound[kind])
    place = data.draw(st.sampled_from(list(places_in(json.loads(members["manifest.json"])))))
    write(path, with_field(members, place, data.draw(VALUES)))
    if (loaded := load_or_none(path, kind)) and kind == "run":
        loaded.advance(3)
    elif loaded:
        assert len(loaded.predict(X)) == len(X)


@pytest.mark.parametrize("kind", ["map", "classifier", "regressor"])
def test_a_missing_or_misshapen_array_is_refused(path, sound, kind):
    members = members_of(sound[kind])
    for name in members:
        for wrong in None, npy(np.ones((3, 1, 2))), npy(np.array([print])), pickle.dumps(print):
            write(path, {n: data for n, data in (members | {name: wrong}).items() if data})
            with pytest.raises(ValueError, match="It is damaged"):
                sw.load(path)


def test_numbers_that_training_would_overflow_on_are_refused(path, sound):
    members = members_of(sound["run"])
    vectors = np.load(io.BytesIO(members["vectors.npy"]))
    for damaged in [
        members | {"vectors.npy": npy(np.full_like(vectors, 3e38))},
        members | {"vectors.npy": npy(vectors * np.nan)},
        with_field(members, ("map", "training", "stages", 0, "learning_rate", "start"), 5e-324),
        with_field(members, ("parameters", "tol"), 10**400),
    ]:
        write(path, damaged)
        with pytest.raises(ValueError, match="It is damaged"):
            sw.load(path, X)


def test_a_newer_version_asks_for_an_upgrade(path):
    write(path, {"manifest.json": '{"format": "somwidget", "version": 2, "new": 1}', "new": "?"})
    with pytest.raises(ValueError, match=r"format version 2.*upgrade somwidget"):
        sw.load(path)


def test_huge_claims_are_refused_before_anything_is_allocated(path, sound):
    members, header = members_of(sound["map"]), io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**4)}
    np.lib.format.write_array_header_1_0(header, claim)
    log = [{"step": 1}] * (schema.MOST_LOG_ENTRIES + 1)
    for damaged, compression, message in [
        (members | {"vectors.npy": header.getvalue()}, 0, "values that it claims"),
        (members | {"vectors.npy": bytes(30_000_000)}, zipfile.ZIP_DEFLATED, "compressed"),
        (with_field(members, ("map", "lattice", "shape"), [1000, 1000]), 0, "vectors has shape"),
        (with_field(members, ("map", "lattice", "shape"), [10**5, 10**4]), 0, "1,000,000 nodes"),
        (with_field(members, ("map", "training", "steering"), log), 0, "length <= 20000"),
        (members | {"manifest.json": "[" * 10**6}, 0, "damaged"),
    ]:
        write(path, damaged, compression)
        tracemalloc.start()
        with pytest.raises(ValueError, match=message):
            sw.load(path)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert peak < 20_000_000


def test_an_oversized_file_is_refused(path, sound, monkeypatch):
    path.write_bytes(sound["map"])
    monkeypatch.setattr(files, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="the limit is 1,000"):
        sw.load(path)
