"""Finds the facts that differ between two texts that otherwise match, which their similarity hardly shows."""
