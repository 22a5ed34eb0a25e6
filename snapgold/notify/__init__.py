"""Reports a run in a GitHub issue, in a pull request comment or to a webhook."""
