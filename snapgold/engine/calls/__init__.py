"""Gets replies: the providers of a run, its budget, live calls and batches."""
