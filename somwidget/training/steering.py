"""Steering as plain data.

A log is a list of dicts such as ``{"step": 500, "of": 18000, "radius": 2.0}``. ``of`` is the
planned length of the run that was steered; in a run of another length, steps are scaled to
match. An entry with ``extend`` adds that many steps to the run.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from somwidget import checks
from somwidget.schedules import DECAYS

type Entry = dict[str, Any]

QUANTITIES = ("learning_rate", "radius")

#: The suffix of each setting's name, by the argument of `Curve.bent` that it is.
ASPECTS = {"value": "", "end": "_end", "decay": "_decay", "speed": "_decay_speed"}

SETTINGS = tuple(quantity + suffix for quantity in QUANTITIES for suffix in ASPECTS.values())

NO_RATE_IN_BATCH = (
    "Batch training has no learning rate: each epoch sets every prototype to a weighted mean of "
    "the rows."
)


def check_value(name: str, value: object) -> float:
    """Check a learning rate or a radius."""
    found = checks.number(name, value, high=1.0 if name.startswith("learning_rate") else 1e6)
    # The ratio of a curve's two ends must not overflow.
    if 0 < found < 1e-100:
        raise ValueError(f"{name} is {found:g}, which is too small to decay from or to. Use 0.")
    return found


def check_changes(changes: Mapping[str, object], *, batch: bool) -> Entry:
    """Return settings as JSON values, less those that are None."""
    checked: Entry = {}
    for name, value in changes.items():
        checks.choice("A steered setting", name, SETTINGS)
        if value is None:
            continue
        if batch and name.startswith("learning_rate"):
            raise ValueError(f"{NO_RATE_IN_BATCH} Leave {name} out, or train online.")
        if name.endswith("_decay"):
            checked[name] = checks.choice(name, value, DECAYS)
        elif name.endswith("_speed"):
            checked[name] = checks.number(name, value, 0.01, 100)
        else:
            checked[name] = check_value(name, value)
    return checked


def check_log(log: object, planned: int, *, batch: bool) -> list[Entry]:
    """Return a user's log in order of step, scaled to a run of ``planned`` steps."""
    if log is None:
        return []
    if not isinstance(log, Sequence) or not all(isinstance(e, Mapping) for e in log):
        raise ValueError(f"steering must be a list of dicts, as Run.steering gives; got {log!r}.")
    entries = []
    for given in log:
        changes = dict(given)
        step = checks.integer("A steering entry's step", changes.pop("step", None))
        ratio = planned / checks.integer("A steering entry's 'of'", changes.pop("of", planned), 1)
        entry = {"step": round(step * ratio), "of": planned}
        if "extend" in changes:
            entry["extend"] = max(
                1, round(checks.integer("extend", changes.pop("extend"), 1) * ratio)
            )
        entries.append(entry | check_changes(changes, batch=batch))
    return sorted(entries, key=lambda entry: entry["step"])
