"""The ways to split a map's nodes, and to score a split. `analysis.clusters` is the way in."""
