"""Takes secrets, and the text that `redact` rules match, out of all that is stored, shown or sent."""
