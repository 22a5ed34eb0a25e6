"""`history`: each case over time, for the terminal, a page and scripts. `store/history.py` keeps the runs."""
