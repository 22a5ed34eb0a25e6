"""There is one module for each command, and each defines `command`."""
