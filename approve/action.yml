name: snapgold approve
description: Commit the outputs that a pull request's comment shows, when someone with write access asks for it.

inputs:
  github-token:
    description: For the comments, the artifact and the commit's status. The push uses the checkout's own token.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install snapgold
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/.."
        python -m pip install --quiet --disable-pip-version-check .

    # snapgold reads the comment from the event's file, so its text never passes through a shell.
    - name: Approve
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}
      run: python -P -m snapgold notify approve
