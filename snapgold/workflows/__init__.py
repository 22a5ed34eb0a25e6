"""One module for each thing that a user can ask for. Each drives the engine and returns what reports show."""
