"""Scenes as matplotlib figures and as animations, with no browser."""
