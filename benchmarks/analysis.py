"""How well and how fast maps are clustered, measured and projected. Takes about a minute."""

import timeit
from functools import partial

import numpy as np
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import somwidget as sw


def penguins():
    birds = sw.datasets.penguins().dropna(subset="body_mass_g")
    X = birds.select_dtypes("number")
    for options in [{}, {"shape": (20, 20)}, {"algorithm": "batch"}]:
        maps = [sw.SOM(random_state=seed, **options).fit(X) for seed in range(20)]
        for method in ["ward", "kmeans", "watershed"]:
            found = [sw.cluster(som, 3, method).of_nodes(som.predict(X)) for som in maps]
            scores = [adjusted_rand_score(birds.species, labels) for labels in found]
            print(f"{options} {method}: median {np.median(scores):.2f}, least {min(scores):.2f}")


def times():
    X = make_blobs(200_000, 16, centers=10, random_state=0)[0]
    for side in [20, 50, 100]:
        som = sw.SOM((side, side), epochs=1, progress=False, random_state=0).fit(X)
        methods = ["ward", "kmeans", "single", "watershed"]
        calls = {method: partial(sw.cluster, som, method=method) for method in methods}
        calls |= {method: partial(sw.project, som, method) for method in ["pca", "sammon"]}
        calls |= {f.__name__: partial(f, som, X) for f in [sw.annotate, sw.quality]}
        for name, call in calls.items():
            print(f"{side}×{side} {name}: {min(timeit.repeat(call, number=1, repeat=2)):.3f} s")


if __name__ == "__main__":
    penguins()
    times()
