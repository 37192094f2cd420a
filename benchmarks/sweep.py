"""A sweep of 48 maps, beside two maps of MiniSom's: breast cancer data on an 11×11 map.

The sweep has 4 radii, 4 learning rates and 3 seeds. Its time is the whole of the public call and
of reading the results: scaling, PCA starts, histories and the errors on held-out rows. MiniSom's
is `train` alone, with as many steps a map, on the same standardized training rows. A first sweep
compiles the kernels and is not timed. The two take turns, and each one's best counts.

    python benchmarks/sweep.py
"""

import argparse
import platform
import time
from importlib.metadata import version

import joblib
from minisom import MiniSom
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import scale

import somwidget as sw

SIDE = 11
GRID = {
    "radius": [(3.7, end) for end in (0.3, 0.5, 0.7, 1.0)],
    "learning_rate": [(start, 0.05) for start in (0.1, 0.2, 0.3, 0.5)],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds

    X = load_breast_cancer().data
    first = sw.sweep(X, shape=(SIDE, SIDE), **GRID)
    results, rows = first.results, scale(X[first.split.training > 0])
    (steps,) = results.n_steps.unique()

    def two_peers():
        for seed in range(2):
            peer = MiniSom(SIDE, SIDE, X.shape[1], 3.7, 0.3, topology="hexagonal", random_seed=seed)
            peer.train(rows, steps, random_order=True)

    ours, theirs = f"somwidget, {len(results)} maps", "MiniSom, 2 maps"
    work = {
        ours: lambda: sw.sweep(X, shape=(SIDE, SIDE), **GRID).results,
        "  with n_jobs=1": lambda: sw.sweep(X, shape=(SIDE, SIDE), n_jobs=1, **GRID).results,
        theirs: two_peers,
    }
    times = {name: [] for name in work}
    for _ in range(rounds):
        for name, job in work.items():
            wall, cpu = time.perf_counter(), time.process_time()
            job()
            times[name].append((time.perf_counter() - wall, time.process_time() - cpu))

    print(f"{platform.machine()}, {joblib.cpu_count()} CPUs, MiniSom {version('minisom')}")
    print(f"breast cancer {X.shape[0]}×{X.shape[1]}, {SIDE}×{SIDE} hex, {steps:,} steps a map")
    for name, found in times.items():
        (best, cpu), (worst, _) = min(found), max(found)
        print(f"{name:20} {best:.2f} s  (CPU {cpu:.2f} s; slowest {worst:.2f} s)")
    share = min(times[ours])[0] / min(times[theirs])[0]
    print(f"{share:.0%} of MiniSom's time (target: under 100%)")
    return int(share >= 1)


if __name__ == "__main__":
    raise SystemExit(main())
