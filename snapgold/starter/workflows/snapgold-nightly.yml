name: snapgold nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read
  issues: write

# One run at a time, so that each adds to the history of the one before.
concurrency: ${{ github.workflow }}

env:
  PROJECT: "."

jobs:
  watch:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # If a suite runs your own code, install its dependencies here.

      - uses: actions/cache/restore@v6
        with:
          path: ${{ env.PROJECT }}/.snapgold/history.sqlite
          key: snapgold-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: snapgold-history-

      - uses: YOUR_ORG/snapgold@YOUR_REF # Replace with the repository and the commit or tag that hold snapgold.
        with:
          working-directory: ${{ env.PROJECT }}
          # A run started by hand on another branch says nothing of production.
          notify: ${{ (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch) && 'issue' || '' }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # Saved in a step of its own, because actions/cache alone would forget every red run.
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() }}
        with:
          path: ${{ env.PROJECT }}/.snapgold/history.sqlite
          key: snapgold-history-${{ github.run_id }}-${{ github.run_attempt }}
      - run: snapgold history --html snapgold-reports/history.html
        if: ${{ !cancelled() }}
        continue-on-error: true
        working-directory: ${{ env.PROJECT }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: snapgold
          path: ${{ env.PROJECT }}/snapgold-reports
          if-no-files-found: ignore
