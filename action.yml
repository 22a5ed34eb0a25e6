name: snapgold
description: Check LLM prompts against their goldens, and report to an issue, a pull request or a webhook.

inputs:
  args:
    description: Selectors and flags for `snapgold check`. Quotes group words; nothing else is expanded.
    default: ""
  working-directory:
    description: The folder of the snapgold project.
    default: .
  notify:
    description: Any of issue, comment and webhook, separated by spaces or commas.
    default: ""
  key:
    description: Keeps this job's issue or comment apart from those of other jobs.
    default: default
  github-token:
    description: For the issue and the comment.
    default: ${{ github.token }}
  webhook-url:
    description: The webhook's address, from a secret.
    default: ""
  webhook-format:
    description: slack, teams or json.
    default: slack
  reports:
    description: The folder for run.json and report.html, from the working directory.
    default: snapgold-reports
  extras:
    description: Optional parts of snapgold to install, such as semantic.
    default: ""

outputs:
  exit-code:
    description: The exit code of `snapgold check`.
    value: ${{ steps.check.outputs.exit-code }}

# Inputs reach the scripts only through the environment, so that none can become shell code.
runs:
  using: composite
  steps:
    # Into the job's own Python, so that `python:` providers and checks find the project's packages.
    - name: Install snapgold
      shell: bash
      env:
        EXTRAS: ${{ inputs.extras }}
      run: |
        cd "$GITHUB_ACTION_PATH"
        # The code under test keeps the vendors' SDKs that the job installed for it.
        held=$(mktemp)
        python -m pip list --format freeze --disable-pip-version-check | grep -iE '^(anthropic|openai)==' >"$held" || true
        python -m pip install --quiet --disable-pip-version-check --constraint "$held" ".${EXTRAS:+[$EXTRAS]}"

    - name: Check
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
        REPORTS: ${{ inputs.reports }}
      run: |
        # An earlier report must not be taken for this run's.
        rm -f -- "$REPORTS/run.json" "$REPORTS/report.html"
        command=(python -P -m snapgold check)
        words=$(printf '%s' "$ARGS" | tr -d '\r' | xargs printf '%s\n')
        while IFS= read -r word; do
          if [ -n "$word" ]; then command+=("$word"); fi
        done <<<"$words"
        code=0
        "${command[@]}" --json "$REPORTS/run.json" --html "$REPORTS/report.html" || code=$?
        echo "exit-code=$code" >>"$GITHUB_OUTPUT"

    - name: Notify
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        CHANNELS: ${{ inputs.notify }}
        KEY: ${{ inputs.key }}
        FORMAT: ${{ inputs.webhook-format }}
        REPORTS: ${{ inputs.reports }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        SNAPGOLD_WEBHOOK_URL: ${{ inputs.webhook-url }}
      run: |
        if [ ! -f "$REPORTS/run.json" ]; then exit 0; fi
        set -o noglob
        for channel in ${CHANNELS//,/ }; do
          if [ "$channel" = webhook ]; then options=("--format=$FORMAT"); else options=("--key=$KEY"); fi
          if [ "$channel" = comment ] && [ -n "${GITHUB_BASE_REF:-}" ]; then options+=("--base=origin/$GITHUB_BASE_REF"); fi
          python -P -m snapgold notify "$channel" "${options[@]}" --from "$REPORTS/run.json" ||
            echo "::warning title=snapgold::An alert was not sent, or not whole. The log says why; the verdict stands."
        done

    - name: Give the verdict
      shell: bash
      env:
        EXIT_STATUS: ${{ steps.check.outputs.exit-code }}
      run: exit "$EXIT_STATUS"
