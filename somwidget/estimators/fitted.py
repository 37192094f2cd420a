"""All that a trained map keeps. It holds none of the user's rows."""

from dataclasses import dataclass

import numpy as np

from somwidget.arrays import Floats, read_only
from somwidget.codebook import Codebook
from somwidget.training.dataset import Dataset
from somwidget.training.history import Record
from somwidget.training.loop import Loop
from somwidget.training.plan import Plan


@dataclass(frozen=True, eq=False)
class Fitted:
    """The map after ``step`` steps of ``plan``, from which training can go on.

    Attributes
    ----------
    input_names
        The training data's column names, if it had any.
    hits
        The weight of the training rows that each node wins; None where they are not known.
    """

    codebook: Codebook
    plan: Plan
    step: int
    history: tuple[Record, ...]
    seed: int
    n_empty_rows: int
    input_names: tuple[str, ...] | None
    hits: Floats | None = None

    @classmethod
    def of(
        cls, loop: Loop, input_names: tuple[str, ...] | None, earlier_hits: Floats | None = None
    ) -> Fitted:
        """Take a loop's present state. ``earlier_hits`` are those of a stream's other pieces."""
        with loop.lock:
            loop.record()
            codebook, plan, step = loop.codebook(), loop.plan, loop.step
            history = tuple(loop.history)
        # Every row counts: a sample of 2,000 would leave half the nodes of a 50×50 map empty.
        data = loop.data
        hits = np.zeros(codebook.lattice.n_nodes) if earlier_hits is None else earlier_hits
        hits = hits + data.add_up(_hits, codebook)
        seed = loop.config.seed
        return cls(codebook, plan, step, history, seed, data.n_empty, input_names, read_only(hits))


def _hits(data: Dataset, codebook: Codebook) -> Floats:
    counts = np.bincount(codebook.winners(data.rows), data.weights, codebook.lattice.n_nodes)
    return counts.astype(np.float64)
