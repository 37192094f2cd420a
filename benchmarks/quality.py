"""QE and TE of the default schedules. Exits with 1 if a target is missed.

python benchmarks/quality.py
"""

import numpy as np
import pandas as pd
from minisom import MiniSom
from sklearn import datasets
from sklearn.preprocessing import scale

import somwidget as sw

#: R kohonen 3.0.11 with its defaults on a hex grid, mean of 10 seeds: side, QE and TE.
KOHONEN = {
    "iris": (8, 0.276, 0.057),
    "wine": (8, 1.494, 0.083),
    "breast cancer": (11, 2.183, 0.153),
    "digits": (15, 1.020, 0.124),
}

VARIANTS = {
    "default": {},
    "batch": {"algorithm": "batch"},
    "two-phase": {"phases": "two-phase"},
    "random start": {"init": "random"},
    "bubble": {"neighborhood": "bubble"},
    "batch bubble": {"neighborhood": "bubble", "algorithm": "batch"},
    "cut-gaussian": {"neighborhood": "cut-gaussian"},
    "epanechnikov": {"neighborhood": "epanechnikov"},
    "triangle": {"neighborhood": "triangle"},
    "rect": {"grid": "rect"},
    "line": {"shape": (1, 100)},
    "ring": {"shape": (1, 100), "topology": "cylinder"},
    "cylinder": {"topology": "cylinder"},
    "torus": {"topology": "torus"},
    "sphere": {"shape": 92, "topology": "sphere"},
}


def classic_sets():
    return {
        "iris": scale(datasets.load_iris().data),
        "wine": scale(datasets.load_wine().data),
        "breast cancer": scale(datasets.load_breast_cancer().data),
        "digits": datasets.load_digits().data / 16,
    }


def mixture(n_rows, n_groups=20, spread=3.0):
    """Standardized round groups in 16 columns, whose centers scatter by ``spread`` deviations."""
    generator = np.random.default_rng(0)
    centers = generator.normal(0, spread, (n_groups, 16))
    groups = generator.integers(n_groups, size=n_rows)
    return scale(centers[groups] + generator.normal(size=(n_rows, 16)))


def other_sets():
    """Data that had no part in choosing the default Gaussian schedule."""
    factors, _ = datasets.make_classification(1000, 20, n_informative=5, random_state=0)
    return {
        "diabetes": scale(datasets.load_diabetes().data),
        "S-curve": scale(datasets.make_s_curve(1500, noise=0.05, random_state=0)[0]),
        "blobs": scale(datasets.make_blobs(800, 6, centers=7, random_state=0)[0]),
        "factors": scale(factors),
    }


def errors(som, X):
    return som.quantization_error(X), som.topographic_error(X)


def mean_errors(X, seeds, **parameters):
    maps = (sw.SOM(scale=None, progress=False, random_state=s, **parameters) for s in range(seeds))
    return np.mean([errors(som.fit(X), X) for som in maps], axis=0)


def against_kohonen():
    """Give our errors, and their ratios to kohonen's."""
    rows = {}
    for name, X in classic_sets().items():
        side, *theirs = KOHONEN[name]
        ours = mean_errors(X, 10, shape=(side, side))
        rows[name] = [*ours, *(ours / theirs)]
    return pd.DataFrame(rows, ["QE", "TE", "QE ratio", "TE ratio"]).T


def geometric_mean(values):
    return float(np.exp(np.log(values).mean()))


def against_minisom():
    """Measure both tools' prototypes in one way, after the same number of steps."""
    rows, shape = {}, {"shape": (10, 10), "grid": "rect"}
    for name, X in other_sets().items():
        steps, theirs = sw.Run(sw.SOM(**shape), X).n_steps, []
        for seed in range(3):
            peer = MiniSom(10, 10, X.shape[1], random_seed=seed)
            peer.train(X, steps, random_order=True)
            theirs.append(errors(sw.SOM.from_prototypes(peer.get_weights(), **shape), X))
        rows[name] = [*mean_errors(X, 3, **shape), *np.mean(theirs, axis=0)]
    return pd.DataFrame(rows, ["QE", "TE", "MiniSom QE", "MiniSom TE"]).T


def variants(sets, seeds):
    """Give each variant's QE as a ratio to the default's, and its TE, as means over the sets."""
    found = {
        name: np.array([mean_errors(X, seeds, **{"shape": (10, 10)} | given) for X in sets])
        for name, given in VARIANTS.items()
    }
    rows = {name: (by_set / (found["default"] ** [1, 0])).mean(0) for name, by_set in found.items()}
    return pd.DataFrame(rows, ["QE ratio", "TE"]).T


def big_maps():
    rows = {}
    for n_groups, spread in (8, 2), (20, 3), (50, 4):
        X = mixture(200_000, n_groups, spread)
        rows[f"{n_groups} groups"] = [
            *mean_errors(X, 1, shape=(50, 50)),
            *mean_errors(X, 1, shape=(50, 50), algorithm="batch"),
        ]
    return pd.DataFrame(rows, ["QE", "TE", "batch QE", "batch TE"]).T


def show(title, table):
    print(f"\n{title}\n{table.round(3)}", flush=True)
    return table


def main():
    ours = show("Against R kohonen, 10 seeds", against_kohonen())
    overall = geometric_mean(ours["TE ratio"])
    print(f"Geometric mean of the TE ratios: {overall:.3f}")
    show("Other data, 10×10 rect, beside MiniSom's defaults, 3 seeds", against_minisom())
    sets = [*classic_sets().values(), *other_sets().values()]
    show("Variants of about 100 nodes on all eight data sets, 3 seeds", variants(sets, 3))
    big = show("50×50 on 200,000 rows of a 16-column mixture, 1 seed", big_maps())
    targets = {
        "QE at most 1% above kohonen's": ours["QE ratio"].max() <= 1.01,
        "TE no higher than kohonen's": ours["TE ratio"].max() <= 1,
        "TE 15% lower in the geometric mean": overall <= 0.85,
        "TE at most 0.10 at 50×50": big[["TE", "batch TE"]].max(axis=None) <= 0.10,
    }
    print("", *(f"{'met' if met else 'MISSED':7}{name}" for name, met in targets.items()), sep="\n")
    return int(not all(targets.values()))


if __name__ == "__main__":
    raise SystemExit(main())
