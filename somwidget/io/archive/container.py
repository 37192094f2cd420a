"""The file itself: an uncompressed ZIP of one JSON document and some ``.npy`` arrays.

Nothing is compressed, so that no file can ask for more memory than its own size suggests.
"""

import io
import json
import math
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.lib import format as npy

from somwidget.arrays import Array
from somwidget.io.archive import schema
from somwidget.io.files import MOST_BYTES

MOST_MANIFEST_BYTES = 64 << 20

_MANIFEST = "manifest.json"
_DTYPES = ("<f4", "<f8", "<i8", "|b1")


class DamagedError(ValueError):
    """A file that is not as `save` wrote it."""

    def __init__(self, fault: object) -> None:
        super().__init__(
            f"It is damaged, or sw.save did not write it: {str(fault)[:300].rstrip('.')}. "
            "Restore it from a copy, or save the map again."
        )


def write(file: BinaryIO, manifest: schema.Manifest, arrays: dict[str, Array]) -> None:
    """Write an archive, refusing one that `read` would refuse for its size."""
    text = json.dumps(msgspec.to_builtins(manifest), allow_nan=False).encode()
    try:
        msgspec.convert(json.loads(text), schema.Manifest)
    except msgspec.ValidationError as error:
        raise ValueError(f"The map is beyond the limits of the file format: {error}.") from None
    size = len(text) + sum(array.nbytes + 1024 for array in arrays.values())
    if len(text) > MOST_MANIFEST_BYTES or size > MOST_BYTES:
        raise ValueError(
            f"The map needs {size:,} bytes, {len(text):,} of them for names and settings. "
            f"The limits are {MOST_BYTES:,} and {MOST_MANIFEST_BYTES:,}."
        )
    with zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so that the same map always gives the same bytes.
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for name, array in arrays.items():
            member = io.BytesIO()
            plain = array.astype(array.dtype.newbyteorder("<"), order="C", copy=False)
            np.save(member, plain, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue())


def read(path: Path) -> tuple[schema.Manifest, dict[str, Array]]:
    """Give the manifest, checked against the schema, and the arrays by name."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                _check_sizes(archive, path.stat().st_size)
                document = json.loads(archive.read(_MANIFEST))
                version = _version(document)
                if version == schema.VERSION:
                    manifest = msgspec.convert(document, schema.Manifest)
                    return manifest, {name: _array(archive, name) for name in set(manifest.arrays)}
        # zipfile and NumPy's header parser answer bad bytes with a dozen kinds of exception.
        except Exception as error:
            raise DamagedError(error) from error
    raise ValueError(
        f"It has format version {version}, and this somwidget reads up to version "
        f"{schema.VERSION}. Upgrade with: pip install --upgrade somwidget"
    )


def _check_sizes(archive: zipfile.ZipFile, size: int) -> None:
    members = archive.infolist()
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("its members are compressed")
    if sum(max(member.file_size, member.compress_size) for member in members) > size:
        raise ValueError("its members claim more bytes than it has")
    if archive.getinfo(_MANIFEST).file_size > MOST_MANIFEST_BYTES:
        raise ValueError(f"{_MANIFEST} is over the limit of {MOST_MANIFEST_BYTES:,} bytes")


def _version(document: Any) -> int:
    if not isinstance(document, dict) or document.get("format") != schema.FORMAT:
        raise ValueError(f"{_MANIFEST} is of another format")
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise ValueError("it has no format version")
    return version


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    data = archive.read(f"{name}.npy")
    # np.load would allocate whatever the header claims before it finds the bytes missing.
    stream = io.BytesIO(data)
    if npy.read_magic(stream) != (1, 0):
        raise ValueError(f"{name} is not in version 1.0 of the .npy format")
    shape, fortran_order, dtype = npy.read_array_header_1_0(stream)
    if dtype.str not in _DTYPES or fortran_order:
        raise ValueError(f"{name} holds {dtype}, or is not in C order")
    if math.prod(shape) * dtype.itemsize != len(data) - stream.tell() or 0 in shape:
        raise ValueError(f"{name} does not hold the {shape} values that it claims")
    return np.frombuffer(data, dtype, offset=stream.tell()).reshape(shape).copy()
