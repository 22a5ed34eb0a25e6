"""Weighs features against noise: for one case, and for a whole suite. It knows no family by name."""
