"""The compiled inner loops: summary, scaling, search, update and accumulate.

Online training holds prototypes as *tiles*, an array of shape ``(n_tiles, n_features, width)`` in
which one feature of ``width`` consecutive nodes fills a few vector registers. The search for many
rows fills them with rows instead. Every distance is summed directly and in the same order wherever
it is asked for, so search is exact and a result never depends on how the work was cut up.
"""
