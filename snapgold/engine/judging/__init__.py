"""Turns replies into a verdict."""
