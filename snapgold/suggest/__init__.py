"""Proposes checks and settings from the samples that a suite has stored. Each module proposes one kind."""
