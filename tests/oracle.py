"""The definitions, written naively in float64 and sharing no code with the package."""

import numpy as np


def positions(shape, grid):
    cells = [(row, column) for row in range(shape[0]) for column in range(shape[1])]
    if grid == "hex":
        return np.array([(column + row % 2 / 2, row * 3**0.5 / 2) for row, column in cells])
    return np.array([(column, row) for row, column in cells], dtype=float)


def grid_distances(shape, grid, topology, order=2):
    """The distance from each node to the nearest copy of each other, with the map tiled."""
    points = positions(shape, grid)
    width, height = shape[1], shape[0] * (3**0.5 / 2 if grid == "hex" else 1)
    shifts = [
        (across * width, down * height)
        for across in ([0] if topology == "plane" else [-1, 0, 1])
        for down in ([-1, 0, 1] if topology == "torus" else [0])
    ]
    gaps = points[:, None] - points
    return np.min([np.linalg.norm(gaps + shift, order, axis=2) for shift in shifts], axis=0)


def great_circles(points):
    """Distances between points on a sphere round the origin, to a thousandth."""
    size = np.linalg.norm(points[0])
    return (size * np.arccos(np.clip(points @ points.T / size**2, -1, 1))).round(3)


def adjacency(shape, grid, topology, neighbors=None):
    order = np.inf if grid == "rect" and neighbors != 4 else 2
    return np.isclose(grid_distances(shape, grid, topology, order), 1)


def neighborhood(name, d, radius):
    if radius == 0:
        return (d < 1e-9) * 1.0
    if callable(name):
        return name(d, radius)
    gaussian, inside = np.exp(-(d**2) / (2 * radius**2)), d <= radius + 1e-9
    return {
        "gaussian": gaussian,
        "bubble": inside * 1.0,
        "cut-gaussian": inside * gaussian,
        "epanechnikov": inside * (1 - (d / radius) ** 2),
        "triangle": inside * (1 - d / radius),
    }[name]


def decayed(decay, start, end, progress):
    if callable(decay):
        return start + (end - start) * decay(progress)
    if decay == "exponential":
        return start * (end / start) ** progress
    if decay == "inverse":
        return start / (1 + (start / end - 1) * progress)
    return start + (end - start) * progress


def unit(vectors):
    lengths = np.sqrt(np.nansum(vectors**2, axis=-1, keepdims=True))
    return vectors / np.where(lengths > 0, lengths, 1)


def distances(metric, row, prototypes, owners=None):
    """A row's distance from each prototype. ``owners`` gives each feature's column."""
    present = ~np.isnan(row)
    owners = np.arange(len(row)) if owners is None else owners
    stretch = len(set(owners)) / len(set(owners[present]))
    x, m = row[present], prototypes[:, present]
    if callable(metric):
        return metric(x, m)
    if metric == "euclidean":
        return np.sqrt(((x - m) ** 2).sum(axis=1) * stretch)
    if metric == "manhattan":
        return np.abs(x - m).sum(axis=1) * stretch
    if metric == "chebyshev":
        return np.abs(x - m).max(axis=1)
    return 1 - unit(m) @ unit(x)


def online_step(prototypes, row, rate, h):
    moved = prototypes.copy()
    for node in range(len(moved)):
        for feature in np.flatnonzero(~np.isnan(row)):
            moved[node, feature] += rate * h[node] * (row[feature] - moved[node, feature])
    return moved


def batch_step(prototypes, rows, winners, weights, h):
    """``h[a, b]`` is the weight of node ``b`` when ``a`` wins."""
    moved = prototypes.copy()
    for node, feature in np.ndindex(moved.shape):
        present = ~np.isnan(rows[:, feature])
        pull = (weights * h[winners, node])[present]
        if pull.sum() > 0:
            moved[node, feature] = np.average(rows[present, feature], weights=pull)
    return moved


def shortened(rows, weights):
    """Give unit rows with gaps the length that their features have in the complete rows."""
    whole = ~np.isnan(rows).any(axis=1)
    squares = weights[whole] @ rows[whole] ** 2
    squares = squares if squares.any() else np.ones(rows.shape[1])
    lengths = [max(1e-3, np.sqrt(squares[~np.isnan(x)].sum() / squares.sum())) for x in rows]
    return rows * np.array(lengths)[:, None]


def scaler(values, owners, is_level, weights, scale, metric):
    """Give the function from the data's units to the scaled space."""
    angular = metric in ("cosine", "dot")
    shift, factor = np.zeros(len(owners)), np.ones(len(owners))
    mean, variance, low, high = np.array([_moments(x, weights) for x in values.T]).T
    for feature, level in enumerate(is_level):
        spread = 1
        if scale == "standard":
            spread = np.sqrt(variance[owners == owners[feature]].sum())
            shift[feature] = 0 if angular else mean[feature]
        elif scale == "minmax" and not level:
            shift[feature] = 0 if angular else low[feature]
            spread = max(high[feature] - shift[feature], shift[feature] - low[feature])
        factor[feature] = 1 / (spread or 1)
        if level:
            # Two levels lie 1 apart in the metric, or √2 when standardized.
            apart = {"manhattan": 2, "chebyshev": 1}.get(metric, 2**0.5)
            factor[feature] *= (2**0.5 if scale == "standard" else 1) / apart
    return lambda given: (given - shift) * factor


def _moments(x, weights):
    kept = ~np.isnan(x) & (weights > 0)
    x, weights = x[kept], weights[kept]
    mean = np.average(x, weights=weights)
    return mean, np.average((x - mean) ** 2, weights=weights), x.min(), x.max()
