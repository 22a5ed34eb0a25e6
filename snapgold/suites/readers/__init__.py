"""Each kind of file that a suite is made of, as plain values that know their line."""
