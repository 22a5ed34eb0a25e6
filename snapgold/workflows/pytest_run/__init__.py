"""The assertions of a pytest run, from the first one to the results that it leaves behind."""
