"""The kinds of fact that are learnt from a case's stored samples. `base.py` says what a kind is."""
