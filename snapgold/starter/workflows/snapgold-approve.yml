name: snapgold approve

# GitHub runs this file as it is on the default branch, so a pull request cannot change what it does.
on:
  issue_comment:
    types: [created, edited]

permissions: {}

jobs:
  approve:
    # A comment that asks for it, or a box that was ticked in snapgold's own. snapgold checks who may approve.
    if: >-
      github.event.issue.pull_request && (
        (github.event.action == 'created' && startsWith(github.event.comment.body, '/snapgold approve')) ||
        (github.event.action == 'edited' && startsWith(github.event.comment.body, '<!-- snapgold: '))
      )
    runs-on: ubuntu-latest
    timeout-minutes: 10
    concurrency: ${{ github.workflow }}-${{ github.event.issue.number }}
    permissions:
      actions: read
      contents: write
      pull-requests: write
      statuses: write
    # This job can write. Add no step that checks out the pull request, or that installs or runs its code.
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          # With the job's token, your other workflows wait for a click before they run on the new commit.
          token: ${{ secrets.SNAPGOLD_PUSH_TOKEN || github.token }}
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: YOUR_ORG/snapgold/approve@YOUR_REF # Replace with the repository and the commit or tag that hold snapgold.
