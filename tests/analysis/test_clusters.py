import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import somwidget as sw
from somwidget.analysis.clusters import METHODS, TooManyClustersError, find_clusters

RNG = np.random.default_rng


def line(*values, **parameters):
    return sw.SOM.from_prototypes(np.c_[list(values)], (1, len(values)), **parameters).codebook_


def graph(lattice, edges):
    return coo_array((np.ones(len(edges)), tuple(edges.T)), (lattice.n_nodes,) * 2)


def agreement(som, X, truth, *arguments):
    return adjusted_rand_score(truth, sw.cluster(som, *arguments).of_nodes(som.predict(X)))


def test_penguins_reach_an_adjusted_rand_of_085():
    birds = sw.datasets.penguins().dropna(subset="body_mass_g")
    X = birds.select_dtypes("number")
    found = [agreement(sw.SOM(random_state=s).fit(X), X, birds.species, 3) for s in range(20)]
    assert np.median(found) >= 0.85


@pytest.mark.parametrize("method", ["ward", "kmeans", "watershed"])
def test_left_automatic_it_finds_setosa(method):
    iris = sw.datasets.iris()
    X = iris.drop(columns="species")
    som = sw.SOM(random_state=0).fit(X)
    assert agreement(som, X, iris.species == "setosa", None, method) > 0.95


@pytest.mark.parametrize(("count", "width"), [(2, 2), (3, 20), (5, 5), (8, 10)])
def test_left_automatic_it_counts_blobs(count, width):
    truth = RNG(count).integers(count, size=600)
    X = 8 * np.eye(count, width)[truth] + RNG(0).normal(size=(600, width))
    som = sw.SOM(scale=None, random_state=0).fit(X)
    clusters = sw.cluster(som)
    assert (clusters.n_clusters, clusters.clear) == (count, True)
    assert list(clusters.scores) == list(range(2, 21))
    assert agreement(som, X, truth) > 0.97


@pytest.mark.parametrize("width", [1, 2, 5, 30])
@pytest.mark.parametrize("kind", ["uniform", "normal"])
def test_noise_has_no_clear_groups(kind, width):
    X = getattr(RNG(width), kind)(size=(500, width))
    clusters = sw.cluster(sw.SOM(random_state=0).fit(X))
    assert not clusters.clear
    assert "no clear groups" in repr(clusters)


@pytest.mark.parametrize("seed", range(3))
def test_single_linkage_separates_interlocked_rings(seed):
    turn, truth = RNG(seed).uniform(0, 2 * np.pi, 1000), np.arange(1000) % 2
    X = np.c_[np.cos(turn) + truth, np.sin(turn) * truth, np.sin(turn) * (1 - truth)]
    X += RNG(seed).normal(0, 0.05, X.shape)
    assert agreement(sw.SOM(random_state=seed).fit(X), X, truth, 2, "single") == 1


def test_with_equal_hits_the_trees_are_the_libraries():
    som = sw.SOM.from_prototypes(RNG(0).normal(size=(42, 3)), (6, 7))
    links = graph(som.lattice_, som.lattice_.edges)
    for count in (2, 5, 11):
        ward = AgglomerativeClustering(count, connectivity=links).fit_predict(som.prototypes_)
        single = fcluster(linkage(som.prototypes_), count, "maxclust")
        assert adjusted_rand_score(ward, sw.cluster(som, count)) == 1
        assert adjusted_rand_score(single, sw.cluster(som, count, "single")) == 1


@pytest.mark.parametrize("method", ["ward", "kmeans"])
def test_hits_weight_the_nodes(method):
    codebook = line(0.0, 1.0, 3.0)
    assert find_clusters(codebook, [1, 1, 1], 2, method).labels.tolist() == [0, 0, 1]
    assert find_clusters(codebook, [99, 99, 1], 2, method).labels.tolist() == [0, 1, 1]


def test_the_watershed_keeps_the_basins_with_the_most_rows():
    codebook = line(0.0, 0.1, 0.2, 3.0, 3.1, 3.2, 7.0, 7.1, 7.2)
    assert find_clusters(codebook, None, 3, "watershed").labels.tolist() == [
        0,
        0,
        0,
        1,
        1,
        1,
        2,
        2,
        2,
    ]
    assert (
        find_clusters(codebook, [9] * 6 + [1] * 3, 2, "watershed").labels.tolist()
        == [0] * 3 + [1] * 6
    )
    assert (
        find_clusters(codebook, [1] * 3 + [9] * 6, 2, "watershed").labels.tolist()
        == [0] * 6 + [1] * 3
    )


def test_empty_nodes_bridge_nothing():
    codebook, hits = line(*np.arange(8.0)), [1, 1, 0, 0, 0, 0, 1, 1]
    assert find_clusters(codebook, hits, 2, "single").labels.tolist() == [0] * 4 + [1] * 4


def test_a_region_may_cross_the_seam():
    ring = line(0.0, 9.0, 9.5, 0.5, topology="cylinder")
    assert find_clusters(ring, None, 2).labels.tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize("method", ["ward", "watershed"])
@pytest.mark.parametrize(
    ("shape", "topology"),
    [((1, 60), "plane"), ((8, 9), "plane"), ((8, 9), "torus"), (92, "sphere")],
)
def test_regions_are_connected_ordered_and_have_rows(shape, topology, method):
    n_nodes = np.prod(shape)
    som = sw.SOM.from_prototypes(RNG(1).normal(size=(n_nodes, 2)), shape, topology=topology)
    hits, edges = RNG(2).poisson(0.7, n_nodes), som.lattice_.edges
    labels = find_clusters(som.codebook_, hits, 4, method).labels
    inner = edges[labels[edges[:, 0]] == labels[edges[:, 1]]]
    assert connected_components(graph(som.lattice_, inner))[0] == 4
    assert list(dict.fromkeys(labels)) == [0, 1, 2, 3]
    assert np.bincount(labels, hits).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("n_nodes", [1, 2, 5])
def test_a_map_of_equal_prototypes_has_no_clear_groups(method, n_nodes):
    assert not find_clusters(line(*[1.0] * n_nodes), None, None, method).clear


def test_other_rows_can_be_counted():
    som = sw.SOM.from_prototypes([[0.0], [1.0], [3.0]], (1, 3))
    assert sw.cluster(som, 2).labels.tolist() == [0, 0, 1]
    assert sw.cluster(som, 2, X=[[0.0], [1.0]]).labels.tolist() == [0, 1, 1]


def test_names():
    clusters = find_clusters(line(0.0, 1.0, 5.0), None, 2)
    assert clusters.named("a", "b").names == clusters.named(["a", "b"]).names == ("a", "b")
    assert clusters.named({"2": "far"}).names == ("1", "far")
    assert clusters.names == ("1", "2")
    with pytest.raises(ValueError, match="Give 2 names"):
        clusters.named("ab")
    with pytest.raises(ValueError, match="one of '1', '2'; got 1"):
        clusters.named({1: "a"})


def test_bad_input_is_named():
    codebook = line(0.0, 1.0, 5.0)
    with pytest.raises(TooManyClustersError, match="only 2") as caught:
        find_clusters(codebook, [1, 0, 1], 3)
    assert caught.value.most == 2
    with pytest.raises(ValueError, match="nothing to cluster"):
        find_clusters(codebook, [0, 0, 0])
    with pytest.raises(ValueError, match="hits must be 3"):
        find_clusters(codebook, [1, 1])
    with pytest.raises(TypeError, match="X="):
        sw.cluster(sw.SOM.from_prototypes([[0.0]], (1, 1)), np.ones((3, 1)))
