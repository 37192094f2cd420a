"""Speed and memory beyond the plain case, on inputs other than those of peers.py.

    python benchmarks/wide.py [variants events growth start memory]

Each line gives a figure and its limit, and ! marks a miss.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from minisom import MiniSom
from peers import seconds

import somwidget as sw

make = partial(sw.SOM, progress=False, random_state=0)


def curved(n_rows, n_columns, dtype=np.float64):
    """Give noisy rows on a bent sheet of four dimensions."""
    generator = np.random.default_rng(1)
    hidden = generator.standard_normal((n_rows, 4), dtype)
    rows = np.tanh(hidden @ generator.standard_normal((4, n_columns), dtype))
    return rows + 0.1 * generator.standard_normal(rows.shape, dtype)


def best(job):
    job()
    return seconds(job, 0.3)


def peak_megabytes(job):
    """Count what Python and NumPy allocate, which is all: no kernel allocates."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


# Each part yields (what, figure, limit).


def variants():
    """Time over that of the plain case: 30,000×12 on 640 nodes."""
    X = curved(30_000, 12)
    gaps = np.where(np.random.default_rng(2).random(X.shape) < 0.15, np.nan, X)
    frame = pd.DataFrame(X).rename(columns=str)
    frame = frame.assign(**{name: pd.qcut(frame[name], 4, list("abcd")) for name in "012"})
    metrics = "manhattan", "chebyshev", "cosine", "dot"
    cases = {
        "gaps": (gaps, {}),
        "categories": (frame, {}),
        **{metric: (X, {"metric": metric}) for metric in metrics},
        "torus": (X, {"topology": "torus"}),
        "sphere": (X, {"topology": "sphere", "shape": 642}),
    }
    plain = calls(X, {})
    for name, case in cases.items():
        for task, job in calls(*case).items():
            # In turns, so that a busy moment slows both.
            usual, found = np.min([(seconds(plain[task]), seconds(job)) for _ in range(4)], axis=0)
            yield f"{name}, {task} ({found * 1e3:.0f} ms)", found / usual, 3


def calls(X, given):
    given = {"shape": (20, 32), **given}
    online, batch = make(**given), make(**given, algorithm="batch", epochs=10)
    found = {"online": online.fit, "batch": batch.fit, "predict": online.predict}
    return {task: partial(call, X) for task, call in found.items()}


def events():
    """Time with an event at every step, over that of MiniSom's bare loop."""
    for n_rows, n_columns, side in (150, 4, 6), (1000, 13, 12), (3000, 100, 30):
        X, steps = curved(n_rows, n_columns), 3000
        peer = MiniSom(side, side, n_columns, sigma=side / 3, topology="hexagonal")
        bare = best(partial(peer.train, X, steps, random_order=True))
        start = partial(sw.Run, make((side, side), epochs=steps / n_rows), X)
        for drive in iterate, subscribe:
            found = best(lambda drive=drive, start=start: drive(start()))
            what = f"{drive.__name__}, {n_columns} columns, {side}×{side}"
            yield f"{what} ({found / steps * 1e6:.0f} µs a step)", found / bare, 1


def iterate(run):
    return [event.bmu for event in run.events()]


def subscribe(run):
    run.subscribe(lambda event: event.bmu)
    run.finish()


def growth():
    """Time and memory at 50,000 rows and 3,600 nodes, over those at a tenth of each."""
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.som")
        for n_rows, shape in (5000, (18, 20)), (50_000, (60, 60)):
            X = pd.DataFrame(curved(n_rows, 10)).add_prefix("x")
            som = make(shape, epochs=2).fit(X)
            # A search is rows × nodes, and Sammon's stress is nodes × nodes.
            jobs = {
                "quality": (partial(sw.quality, som, X), 100),
                "score": (partial(som.score, X), 100),
                "annotate": (partial(sw.annotate, som, X), 100),
                "clusters": (partial(sw.cluster, som), 15),
                "Sammon": (partial(sw.project, som, "sammon"), 100),
                "plot": (partial(draw, som, X, path.with_suffix(".png")), 15),
                "save": (partial(sw.save, som, path), 15),
                "load": (partial(sw.load, path), 15),
            }
            for name, (job, limit) in jobs.items():
                memory = peak_megabytes(job)
                took = seconds(job, 0.6)
                if name in found:
                    yield f"{name}, time ({took:.3f} s)", took / found[name][0], limit
                    yield f"{name}, memory ({memory:.0f} MB)", memory / found[name][1], limit
                else:
                    # The first call also loaded libraries.
                    found[name] = took, peak_megabytes(job)


def draw(som, X, path):
    sw.plot(som, X).savefig(path)


FIRST_FIT = """
import time, numpy, somwidget as sw
generator, times = numpy.random.default_rng(0), []
X = generator.random((10_000, 3))
for som in [sw.SOM((20, 20), epochs=1, progress=False) for _ in range(2)]:
    began = time.process_time()
    som.fit({data}).umatrix()
    times.append(time.process_time() - began)
print(times[0] - times[1])
"""
NARROW_FIT, WIDE_FIT = (FIRST_FIT.format(data=data) for data in ("X", "X[:2000].repeat(50, 1)"))
IMPORT = """
import time
began = time.perf_counter()
import somwidget
print(time.perf_counter() - began)
"""


def in_new_process(code, **environment):
    command = [sys.executable, "-c", code]
    return float(subprocess.check_output(command, env=os.environ | environment))


def start():
    """Seconds in a new process."""
    yield "import somwidget", min(in_new_process(IMPORT) for _ in range(3)), 0.2
    with tempfile.TemporaryDirectory() as folder:
        yield "compilation", in_new_process(NARROW_FIT, NUMBA_CACHE_DIR=folder), 5
        yield "loading from the cache", in_new_process(NARROW_FIT, NUMBA_CACHE_DIR=folder), 5
        # Permissions do not stop root, but nobody can make a folder inside a file.
        Path(folder, "file").touch()
        nowhere = {
            "NUMBA_CACHE_DIR": str(Path(folder, "file", "cache")),
            "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        }
        yield "compilation with no writable cache folder", in_new_process(NARROW_FIT, **nowhere), 5
        yield "the same for wide rows", in_new_process(WIDE_FIT, **nowhere), 5


def memory():
    """Peak megabytes beyond the user's own array."""
    X = curved(1_000_000, 32, np.float32)
    for algorithm in "online", "batch":
        fit = partial(make((50, 50), algorithm=algorithm, epochs=1).fit, X)
        yield f"1,000,000×32 on 50×50, {algorithm}", peak_megabytes(fit), X.nbytes / 1e6 + 200
    for algorithm in "online", "batch":
        fit = partial(make((200, 200), algorithm=algorithm, epochs=2).fit, X[:10_000])
        # The limit is a tenth of a nodes × nodes array of single bytes.
        yield f"10,000×32 on 200×200, {algorithm}", peak_megabytes(fit), 40_000**2 / 1e7


def main():
    parts = {part.__name__: part for part in (variants, events, growth, start, memory)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    chosen, missed = parser.parse_args().parts or parts, False
    if unknown := set(chosen) - set(parts):
        parser.error(f"There is no part named {unknown.pop()!r}. Choose from {', '.join(parts)}.")
    for name in chosen:
        print(f"\n{parts[name].__doc__}")
        for what, figure, limit in parts[name]():
            print(f"  {what:52}{figure:8.2f}{' !'[int(figure > limit)]} of {limit:g}", flush=True)
            missed |= figure > limit
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
