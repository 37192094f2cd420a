"""The lessons that come with the package, and the user's own copies of them."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def lessons() -> list[Path]:
    """Give the lessons in order. A wheel has them inside the package, and a checkout beside it."""
    for folder in [_PACKAGE / "notebooks", _PACKAGE.parent / "notebooks"]:
        if found := sorted(folder.glob("[!.]*.ipynb")):
            return found
    raise FileNotFoundError(f"There are no lessons in {_PACKAGE}. Install somwidget again.")


def copy_lessons(folder: Path) -> list[str]:
    """Copy the lessons that ``folder`` lacks, and give the names of those that it already had."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = []
    for lesson in lessons():
        # Only the bytes are copied, as an installed file may be read-only.
        content, copy = lesson.read_bytes(), folder / lesson.name
        try:
            with copy.open("xb") as file:
                file.write(content)
        except FileExistsError:
            kept.append(lesson.name)
        except OSError:
            # Half a copy would be kept as the user's own next time.
            copy.unlink(missing_ok=True)
            raise
    return kept
