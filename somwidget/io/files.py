"""Reading and writing files, whatever their format."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import chardet

type FilePath = str | os.PathLike[str]

MOST_BYTES = 4 << 30

# Among all encodings, the few accents of a table of numbers are too little to go by.
_GUESSED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251", "cp1252")


def readable(path: FilePath) -> Path:
    """Return the path of an ordinary file that is not too large to read."""
    found = Path(path).expanduser()
    size = found.stat().st_size
    _refuse_special(found)
    if size > MOST_BYTES:
        raise ValueError(f"It has {size:,} bytes, and the limit is {MOST_BYTES:,}.")
    return found


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name before the message of any ValueError."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from error.__cause__


def read_text(path: Path, encoding: str | None) -> tuple[str, str]:
    """Give a file's text, with every line ended by a line feed, and the name of its encoding."""
    data = path.read_bytes()
    encoding = (
        encoding
        or chardet.detect(
            data, max_bytes=len(data) or 1, include_encodings=_GUESSED, prefer_superset=True
        )["encoding"]
    )
    if encoding is None:
        raise ValueError(
            "It does not look like text. If it is, name its encoding with encoding=. If it is "
            "compressed, unpack it; if it is a workbook or Parquet, give its name that ending."
        )
    try:
        text = data.decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"It cannot be read as {encoding} ({error}). Name its encoding with encoding=."
        ) from None
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """Write a file that takes the place of ``path`` only once it is whole and on the disk."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "There is no such folder", str(target.parent))
    existed = target.exists()
    if existed:
        _refuse_special(target)
        if not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only", str(target))
    draft = target.with_name(f".somwidget-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if existed:
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        error.add_note(f"Nothing was written to {target}. Any earlier file there is unchanged.")
        raise
    finally:
        draft.unlink(missing_ok=True)


def _refuse_special(path: Path) -> None:
    if not path.is_file():
        raise ValueError("It is a folder, a pipe or a device. Give the path of a file.")
