"""The views that unfold below the maps, a file a tab."""
