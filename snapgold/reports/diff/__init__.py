"""What differs between two outputs or prompts, as rows that every format can draw."""
