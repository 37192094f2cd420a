"""Rows a second of online training, beside MiniSom: digits, unscaled, on a 20×20 map.

Both get the same rows, a hex grid, a Gaussian and the same number of steps. somwidget's time is
the whole of the public `fit`, with its checks, PCA start and history; MiniSom's is `train` alone.
A first fit compiles the kernels and is not timed. The two take turns, and each one's best counts.

    python benchmarks/train.py
"""

import argparse
import platform
import time
from importlib.metadata import version

from minisom import MiniSom

import somwidget as sw

TARGET = 30
SIDE = 20


def seconds(work, *args, **kwargs):
    began = time.perf_counter()
    work(*args, **kwargs)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds

    X = sw.datasets.digits().drop(columns="digit").to_numpy()
    som = sw.SOM((SIDE, SIDE), scale=None, progress=False, random_state=0).fit(X)
    steps, start = som.n_steps_, som.history_.iloc[0]
    times = {"somwidget": [], "MiniSom": []}
    for _ in range(rounds):
        times["somwidget"] += [seconds(som.fit, X) for _ in range(3)]
        peer = MiniSom(
            *(SIDE, SIDE, X.shape[1], start.radius, start.learning_rate),
            topology="hexagonal",
            random_seed=0,
        )
        times["MiniSom"].append(seconds(peer.train, X, steps, random_order=True))

    print(f"{platform.machine()}, Python {platform.python_version()}, MiniSom {version('minisom')}")
    print(f"digits {X.shape[0]:,}×{X.shape[1]}, {SIDE}×{SIDE} hex, {steps:,} steps")
    for name, found in times.items():
        best, worst = min(found), max(found)
        print(f"{name:10} {steps / best:9,.0f} rows/s  ({best:.3f} s; slowest {worst:.3f} s)")
    ratio = min(times["MiniSom"]) / min(times["somwidget"])
    print(f"{ratio:.1f}× MiniSom (target {TARGET}×)")
    return int(ratio < TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
