"""The prompts of captured code as stages: what is fixed in each, what is filled in, and which of them changed."""
