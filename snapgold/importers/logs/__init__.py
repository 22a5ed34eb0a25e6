"""Logged model calls into suites: rows, then calls, then a shortlist, then prompts with their cases."""
