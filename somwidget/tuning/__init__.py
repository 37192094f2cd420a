"""Trying settings and keeping what they gave, with no widgets."""
