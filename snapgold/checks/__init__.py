"""The checks that an output must meet, and the extractors that pick fields out of it."""
