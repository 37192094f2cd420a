"""What each lesson says of its own experiments, as code for its kernel once its maps are done."""

CLAIMS = {
    "01-quick-start": """
import pandas as pd
shared = pd.crosstab(ex.result().predict(penguins), penguins.species).drop(-1) > 0
assert not (shared.Gentoo & (shared.Adelie | shared.Chinstrap)).any()
assert 1 <= (shared.Adelie & shared.Chinstrap).sum() <= 8
assert penguins.select_dtypes("number").iloc[3].isna().all()
ex.step = ex.step // 2
before = ex.scene.frame.errors[0]
ex.radius = 4
ex.advance(300)
assert ex.result().quantization_error(penguins) < before < 1.3 * before < max(
    qe for step, (qe, _) in ex.timeline.branch.trace().items() if step > ex.step // 2
)
""",
    "02-two-spaces": """
import numpy as np
assert spaces.result().topographic_error(spaces.data) < 0.02
lesson.reset()
update = lesson.update
assert np.hypot(*(update.after - update.before).T).argmax() != update.bmu
lesson.radius, lesson.learning_rate = 0, 1
update = lesson.update
assert np.flatnonzero((update.after != update.before).any(axis=1)).tolist() == [update.bmu]
assert np.allclose(update.after[update.bmu], update.x)
assert 9 < m < 10
assert 8 <= (clusters.result().hits(clusters.data) == 0).sum() <= 12
""",
    "03-rate-and-radius": """
ex.step = 0
start = ex.scene.frame.errors
ex.step = 300
assert ex.scene.frame.errors[0] > start[0] and ex.scene.frame.errors[1] < start[1] / 4
twisted.extend()
assert twisted.result().topographic_error(square) > 0.15
twisted.radius = 4
assert twisted.result().topographic_error(square) < 0.02
assert settings.loc["QE"].idxmin() == "radius stays 0"
assert 0.85 < settings.loc["TE", "radius stays 0"] < 0.96
assert settings.loc["QE", "radius stays 3"] > 3 * settings.loc["QE", "both fall"]
assert (settings["rate stays 0.9"] > settings["both fall"]).all()
assert settings.loc["TE", "rate stays 0.001"] > 0.3
assert (kinds["bubble of 0.9"] == settings["radius stays 0"]).all()
assert (kinds.iloc[:, :3].max(axis=1) - kinds.iloc[:, :3].min(axis=1) < 0.01).all()
for algorithm in ["online", "batch"]:
    som = sw.SOM((8, 8), algorithm=algorithm, init=phased.prototypes_, random_state=0)
    gap = som.fit(square).prototypes_ - som.fit(square[::-1]).prototypes_
    assert (abs(gap).max() < 1e-5) == (algorithm == "batch")
""",
    "04-reading-a-map": """
import numpy as np
alike = np.corrcoef(som.prototypes_.T)
assert alike[2, 3] > 0.9 and alike[1, 3] < -0.4
kinds = penguins.groupby("species", observed=True)
assert all(one.bill_depth_mm.corr(one.body_mass_g) > 0.5 for _, one in kinds)
assert som.hits(X)[som.umatrix().argsort()[-10:]].mean() < 0.6 * som.hits(X).mean()
qe, te = errors.loc["QE"], errors.loc["TE"]
assert np.isclose(qe["shuffled"], qe["as trained"]) and te["shuffled"] > 0.85
assert qe["stiff"] > 1.5 * qe["as trained"] and te["stiff"] <= te["as trained"]
sides = [np.nanmean(m.transform(X)[penguins.species == "Gentoo", 0]) for m in three.snapshots()]
assert min(sides) < 3 and max(sides) > 6
upper = som.prototypes_[:, 3].reshape(som.lattice_.shape)[:4]
assert (upper[:, [0, -1]].min(axis=1) > upper.min(axis=1) + 200).all()
""",
    "05-relatives": """
from scipy.stats import spearmanr
assert np.allclose(tied.prototypes_, centers)
before = loosened.result().quantization_error(moons)
loosened.radius = 0
assert loosened.result().quantization_error(moons) < 0.8 * before
pressed = PCA(2).fit_transform(typo)[:, 0]
assert np.ptp(pressed[1:]) < 0.05 * np.ptp(pressed)
assert len(set(sw.SOM((8, 12), scale=None, random_state=0).fit(typo).predict(typo))) > 80
mixed = pd.crosstab(som.predict(table), penguins.species.to_numpy()) > 0
assert (mixed.Adelie & mixed.Chinstrap).sum() > 15
follows = lambda order: abs(spearmanr(np.ravel(order), np.hypot(*(spiral - 0.5).T))[0])
assert follows(isomap.embedding_) > 0.98 and follows(line.predict(spiral)) < 0.6
assert follows(Isomap(n_neighbors=60, n_components=1).fit_transform(spiral)) < 0.6
""",
    "06-shapes": """
assert torn.idxmin(axis=1).tolist() == ["plane", "torus", "sphere"]
assert (torn.loc["square", ["torus", "sphere"]] > 1 / 3).all()
mixed = [pd.crosstab(m.predict(penguins), penguins.species) > 0 for m in both.snapshots()]
scaled, raw = ((one.Adelie & one.Chinstrap).sum() for one in mixed)
assert raw > 3 * scaled
assert list(winners.values()) == ["C", "A", "B", "D"]
""",
    "07-your-own-table": """
groups = pd.crosstab(ex.annotate()["cluster"], [table.species, table.sex])
assert len(groups) == 6 == groups.idxmax(axis=1).nunique()
assert 0.35 < report.som_error["body_mass_g"] / report.mean_error["body_mass_g"] < 0.65
assert scores.mean() > 0.9
assert len(list(folder.iterdir())) == 5
plain = sw.SOM(columns=columns[:4], random_state=0).fit(table)
assert sw.cluster(plain).n_clusters == 2
parted = pd.crosstab(sw.annotate(plain, table, clusters=3)["cluster"], table.species)
assert parted.idxmax().nunique() == 3 and (parted.max() / parted.sum() > 0.75).all()
""",
    "08-tuning": """
import numpy as np
loose, _, stiff = (row for _, row in summary.tail(3).iterrows())
assert loose["held-out QE"] > 5 * loose.QE
assert loose.TE < 0.06 and 0.28 < loose["held-out TE"] < 0.42
assert stiff["held-out QE"] < 1.2 * loose["held-out QE"] and stiff["held-out TE"] < 0.05
assert (found.suggestion.som.shape, found.suggestion.som.radius) == ((12, 16), (3, 1.5))
maps = both.snapshots()
left, right = (abs(np.diff(m.prototypes_[m.lattice_.edges, 0])).mean() for m in maps)
assert right > 2 * left
assert np.isin(maps[1].hits(wine), [0, 1, 2]).mean() > 0.9
""",
}
