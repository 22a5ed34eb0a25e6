"""The vendors' request and response formats, to and from snapgold's records. Nothing here makes a call."""
