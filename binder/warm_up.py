"""Compile the kernels and list the fonts while the image is built, so that no student waits."""

import itertools
import os

import somwidget as sw

X = sw.datasets.iris().drop(columns="species")

# Scaled data is trained in single precision, and unscaled data in double.
for scale, algorithm in itertools.product(["standard", None], ["online", "batch"]):
    som = sw.SOM((8, 8), scale=scale, algorithm=algorithm).fit(X)
    sw.quality(som, X)
    som.distances(X)

sw.plot(som, X, "umatrix").savefig(os.devnull, format="png")
