"""`blame`, `coverage` and `matrix`: they judge other prompts or models against the goldens, and approve nothing."""
