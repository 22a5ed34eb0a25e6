"""Takes text apart: into terms, numbers, code and tables. Nothing here compares or judges."""
