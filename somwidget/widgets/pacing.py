"""How much to train before the next frame."""

import math
import time

from somwidget.tuning.timeline import Timeline
from somwidget.widgets.forerunner import Forerunner

FRAME_SECONDS = 1 / 60

#: So long a run takes on screen, unless the speed is changed.
PLAY_SECONDS = 10

# A few milliseconds in the kernel.
_WORK_OF_A_STRIDE = 1 << 26
# After a stall the run goes on at its pace; it does not race to make up the time.
_MOST_OWED_SECONDS = 0.25
# Flat out, training gets this many times as long as drawing takes, while frames stay fluent.
_TRAINING_SHARE = 4
_LONGEST_RUSH_SECONDS = 0.025


def default_speed(n_steps: int) -> float:
    """Give the steps a second, to two digits, at which a run takes `PLAY_SECONDS`."""
    return max(1.0, float(f"{n_steps / PLAY_SECONDS:.2g}"))


class Pacer:
    """Shares the player's time out between training and drawing."""

    def __init__(self) -> None:
        self._owed = 0.0
        self._began = self._ended = time.monotonic()
        self._forerunner = Forerunner()
        #: Nothing is played before this time.
        self.not_before = 0.0

    def restart(self) -> None:
        """Forget the time that has passed."""
        self._owed, self._began = 0.0, time.monotonic()

    def wait(self) -> float:
        """Give the seconds until the next frame is due."""
        return max(0.0, max(self._began + FRAME_SECONDS, self.not_before) - time.monotonic())

    def play(self, timeline: Timeline, speed: float) -> None:
        """Train for one frame at ``speed`` steps a second."""
        elapsed = time.monotonic() - self._began
        if math.isinf(speed):
            self.rush(timeline, math.inf)
            return
        self._owed = min(self._owed + speed * elapsed, 1 + speed * _MOST_OWED_SECONDS)
        before = timeline.run.step
        self._train(timeline, before + int(self._owed), FRAME_SECONDS * 0.7)
        self._owed = max(0.0, self._owed - (timeline.run.step - before))

    def rush(self, timeline: Timeline, target: float) -> None:
        """Train flat out toward ``target`` for one frame."""
        drawing = time.monotonic() - self._ended
        seconds = min(max(FRAME_SECONDS, _TRAINING_SHARE * drawing), _LONGEST_RUSH_SECONDS)
        self._train(timeline, target, seconds)

    def close(self) -> None:
        """Let an epoch that is being worked out come to its end."""
        self._forerunner.close()

    def _train(self, timeline: Timeline, target: float, seconds: float) -> None:
        self._began = time.monotonic()
        stride = max(
            1, _WORK_OF_A_STRIDE // timeline.branch.checkpoints[timeline.branch.first].size
        )
        while timeline.run.step < min(target, timeline.run.n_steps):
            if not self._forerunner.has_prepared(timeline.run.loop, self._began + seconds):
                break
            timeline.advance_some(min(target, timeline.run.step + stride))
            if time.monotonic() - self._began >= seconds:
                break
        self._ended = time.monotonic()
