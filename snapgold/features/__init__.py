"""Reads an output into features, in families such as numbers, names and calls."""
