"""The answers of `blame`, `coverage` and `matrix`, for the terminal and as Markdown, JSON and a page."""
