"""Turns a verdict that someone accepts into a golden."""
