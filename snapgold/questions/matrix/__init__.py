"""`matrix`: which of several models behaves most like the goldens, and at what price."""
