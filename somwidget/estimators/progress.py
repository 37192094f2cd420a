"""Training to the end, with a progress bar if that takes a while."""

import math
import time

from tqdm import tqdm

from somwidget.training.loop import Loop

QUIET_SECONDS = 2.0


def train_to_end(loop: Loop, *, progress: bool) -> None:
    """Do the remaining steps."""
    # The bar is made late, not delayed: making one starts a thread, which a short fit can spare.
    quiet_until = time.monotonic() + QUIET_SECONDS if progress else math.inf
    while time.monotonic() < quiet_until:
        if not loop.advance_some(math.inf):
            return
    unit = "epoch" if loop.plan.batch else "row"
    scale = not loop.plan.batch
    with tqdm(
        desc="SOM", initial=loop.step, total=loop.n_steps, unit=unit, unit_scale=scale
    ) as bar:
        more = True
        while more:
            more = loop.advance_some(math.inf)
            bar.total = loop.n_steps
            bar.update(loop.step - bar.n)
