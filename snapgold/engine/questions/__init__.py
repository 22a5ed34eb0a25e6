"""The pure parts of `blame`, `coverage` and `matrix`: what to try next, and the answers."""
