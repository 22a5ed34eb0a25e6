"""Watches the model calls that a user's own code makes."""
