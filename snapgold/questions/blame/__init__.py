"""`blame`: which edits of the prompt changed which cases."""
