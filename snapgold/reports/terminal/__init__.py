"""Results as terminal lines."""
