"""A picture of the trained map in the notebook itself, for readers who have no kernel.

It is an output of its own. In one bundle with the widget, a trusted notebook that is opened again
would show "model not found" in its place.
"""

import base64
import io
from typing import Any

from IPython.display import display
from PIL import Image

from somwidget.widgets.session import Session
from somwidget.widgets.view import BoxView


class Still(BoxView):
    """An invisible view that keeps the picture up to date. The CSS hides it beside a dashboard."""

    pace, patient = 2.0, False

    def __init__(self, explorer: Session) -> None:
        super().__init__(explorer, "som-hidden")
        self._outputs: list[Any] = []
        self._bundle: dict[str, Any] = {
            "text/plain": "A picture comes here once the map is trained."
        }
        self.start()

    def display(self) -> None:
        """Add the picture to the running cell's outputs."""
        handle = display(self._bundle, raw=True, display_id=True)  # type: ignore[no-untyped-call]
        if handle is not None:
            self.session.post(self._outputs.append, handle)

    def draw(self) -> None:
        """Take a new picture of a finished map."""
        scene, run = self.session.scene, self.session.timeline.run
        placed = not scene.frame.sampled or self.session.subject.whole
        ready = self._outputs and run.finished and placed and scene.layers
        if ready and self.changed("picture", scene, len(self._outputs)):
            # matplotlib's fonts take a while to import, and are not needed before now.
            from somwidget.plotting.animation import gif

            Image.open(io.BytesIO(gif([(run.step, scene)]))).save(file := io.BytesIO(), "png")
            png = base64.b64encode(file.getvalue()).decode()
            self._bundle = {"image/png": png, "text/plain": "<The trained map>"}
            for output in self._outputs:
                output.update(self._bundle, raw=True)
