"""The history of runs, for the terminal, a page and scripts."""
