"""Finding a kernel that has somwidget: one that runs the Python that is running this code."""

import atexit
import shutil
import sys
import tempfile
from pathlib import Path

from ipykernel.kernelspec import write_kernel_spec
from jupyter_client.kernelspec import NATIVE_KERNEL_NAME, KernelSpecManager

# Jupyter starts a kernel with one of these commands in its own Python, whatever the PATH says.
_OWN = ("python", f"python{sys.version_info.major}", "python{}.{}".format(*sys.version_info))


def own_kernel(manager: KernelSpecManager, name: str | None = None) -> dict[str, str]:
    """Give a notebook's ``kernelspec`` for this Python, under ``name`` if that is given.

    If no such kernel is installed, one is added for as long as the server runs.
    """
    specs = {key: found["spec"] for key, found in manager.get_all_specs().items()}
    wanted = [name] if name else [NATIVE_KERNEL_NAME, *sorted(specs)]
    own = next((key for key in wanted if key in specs and _runs_here(specs[key]["argv"])), None)
    if own is None:
        own, folder = name or "somwidget", tempfile.mkdtemp(prefix="somwidget-kernel-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        write_kernel_spec(Path(folder, own), {"display_name": "Python 3 (somwidget)"})
        manager.kernel_dirs.insert(0, folder)
    shown = manager.get_kernel_spec(own).display_name
    return {"name": own, "display_name": shown, "language": "python"}


def _runs_here(command: list[str]) -> bool:
    # A wrapper may begin with this Python, and go on to start another.
    if [word for word in command[1:] if not word.startswith("-")][:1] != ["ipykernel_launcher"]:
        return False
    # Links are not followed: every virtual environment links to the same few Pythons.
    python = Path(command[0])
    return command[0] in _OWN or (
        python.parent == Path(sys.executable).parent
        and python.exists()
        and python.samefile(sys.executable)
    )
