"""The live view of a sweep."""
