"""Reads a project's settings, suites, case files and templates, and builds the request of each case."""
