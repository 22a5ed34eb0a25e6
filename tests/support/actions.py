"""Runs the steps of snapgold's GitHub actions. The job's checkout is the folder above the project."""

import re
import shlex
import subprocess
import sys

import yaml
from github_server import TOKEN
from places import REPOSITORY

# A job that has both SDKs. Installing prints its arguments, and what the file after --constraint holds.
PIP = """pip() {
  if [ "$1" = list ]; then printf '%s\\n' anthropic==0.49.0 click==8.1.0 openai==1.70.0 openai-agents==0.1; return; fi
  echo "$* in $PWD"
  while [ "$1" != --constraint ]; do shift || return 0; done
  echo "holding $(xargs <"$2")."
}
"""


def action_in(folder):
    return yaml.safe_load((folder / "action.yml").read_text(encoding="utf-8"))


def run_action(project, folder=REPOSITORY, **inputs):
    """Runs the steps as the runner does, and gives the last exit code and the log. Only pip is a stand-in."""
    action = action_in(folder)
    values = {f"inputs.{name}": each["default"] for name, each in action["inputs"].items()}
    values |= {f"inputs.{name.replace('_', '-')}": value for name, value in {"github_token": TOKEN, **inputs}.items()}
    python = (
        f'{PIP}python() {{ if [ "$2" = pip ]; then pip "${{@:3}}"; else {shlex.quote(sys.executable)} "$@"; fi; }}\n'
    )

    def filled(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: values[match[1]], text)

    log = ""
    for step in action["runs"]["steps"]:
        assert (step["shell"], "${{" in step["run"]) == ("bash", False)
        output = project.write("../output", "")
        env = {"GITHUB_ACTION_PATH": str(folder), "GITHUB_OUTPUT": str(output)}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", python + step["run"]],
            cwd=project.root.parent / filled(step.get("working-directory", ".")),
            env=project.env | env | {name: filled(value) for name, value in step.get("env", {}).items()},
            capture_output=True,
            encoding="utf-8",
        )
        log += done.stdout + done.stderr
        values |= dict(f"steps.{step['id']}.outputs.{line}".split("=") for line in output.read_text().split())
        if done.returncode:
            break
    return done.returncode, log
