name: snapgold pull request

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.event.pull_request.number }}
  cancel-in-progress: true

env:
  PROJECT: "."
  # Forks and Dependabot get no secrets and a read-only token, so their pull requests are checked offline.
  TRUSTED: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}

jobs:
  # Make this the required check. A commit that snapgold-approve.yml pushes gets a status of the same name.
  snapgold:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0 # The comment shows what the branch has approved since it left its base.
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      # If a suite runs your own code, install its dependencies here.

      - uses: YOUR_ORG/snapgold@YOUR_REF # Replace with the repository and the commit or tag that hold snapgold.
        with:
          working-directory: ${{ env.PROJECT }}
          args: ${{ env.TRUSTED == 'true' && '--changed' || '--offline' }}
          notify: ${{ env.TRUSTED == 'true' && 'comment' || '' }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # snapgold-approve.yml takes the outputs from here. So does: snapgold update --from run.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: snapgold
          path: ${{ env.PROJECT }}/snapgold-reports
          if-no-files-found: ignore
