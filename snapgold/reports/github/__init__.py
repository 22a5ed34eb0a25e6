"""Results as GitHub shows them: Markdown, annotations and the Actions log."""
