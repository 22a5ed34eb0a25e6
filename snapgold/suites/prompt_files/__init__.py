"""The prompt files of other tools, read in place, so that an application and its suite share one file."""
