"""`coverage`: which sentences of the prompt could be deleted with no case noticing."""
