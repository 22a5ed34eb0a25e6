"""GitHub Actions, the action, the workflows, the hook, and the examples of their pages."""

import re
import shlex
import shutil
import subprocess
import tomllib
from urllib.parse import unquote

import pytest
import yaml
from actions import action_in, run_action
from github_server import serving
from hypothesis import given
from hypothesis import strategies as st
from places import REPOSITORY
from workspace import Workspace

from snapgold.reports.github.annotations import annotations
from snapgold.run import CaseResult, Run
from snapgold.suites.options import Settings

ACTION = action_in(REPOSITORY)
SAME, OTHER = "the refund takes five days", "the refund is denied"


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed; .ci/run installs it")


def commands(log):
    """What GitHub's runner would obey in a log: the name, the properties and the message."""
    assert "##[" not in log
    lines = (line.strip() for line in re.split("[\r\n]", log))
    parsed = (re.fullmatch("::([^ :]*) ?(.*?)::(.*)", line) for line in lines if line.startswith("::"))
    return [
        (name, {key: unquote(value) for key, value in re.findall("([^,=]+)=([^,]*)", properties)}, unquote(message))
        for name, properties, message in (match.groups() for match in parsed)
    ]


def fenced(page, language):
    return re.findall(f"```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


github = pytest.fixture(serving)


@pytest.fixture
def job(project, tmp_path):
    """`project` is now a subfolder of a job's checkout. This is the path of the step summary."""
    summary = tmp_path / "summary.md"
    project.env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary)}
    return summary


def test_check_writes_the_summary_and_annotates_the_line_of_the_case(project, job):
    suite = "provider: replay:replies.jsonl\ncases:\n  - {id: a, input: a}\n  - {id: 'b,1', input: b}\n"
    project.write("fixtures/s.yaml", suite)
    project.replies({"a": SAME, "b,1": '{"a": "x"}'})
    project.run("update")
    project.replies({"b,1": '{"a": "50%0A\\n::error::x ##[error]"}\n  ::add-mask::y'})
    job.write_text("earlier\n")
    done = project.run("check", code=1)
    assert [(name, properties) for name, properties, _ in commands(done.out)] == [
        ("error", {"file": "project/fixtures/s.yaml", "line": "4", "title": "drift, changed in meaning: s/b,1"}),
        ("warning", {"file": "project/fixtures/s.yaml", "line": "3", "title": "error: s/a"}),
    ]
    assert re.match("earlier\n\n## .* FAIL", job.read_text(encoding="utf-8"))
    assert len(commands(project.check(code=1).text)) == 2
    assert commands(project.run("check", code=1, env={"GITHUB_ACTIONS": None}).text) == []


def test_github_s_limits_are_kept_and_a_summary_cannot_change_the_verdict(project, job):
    names = [f"c{number}" for number in range(30)]
    project.suite(names, compare="none", checks=[{"contains": "five"}])
    project.replies(dict.fromkeys(names, SAME))
    project.run("update")
    project.replies(dict.fromkeys(names, OTHER))
    job.write_bytes(b"x" * ((1 << 20) - 1000))
    given = commands(project.run("check", code=1).out)
    assert (len(given), given[-1][2]) == (10, "and 21 more cases: see the summary")
    assert (1 << 20) - 1000 < job.stat().st_size <= 1 << 20

    allowed = project.run("check", "--max-drop", 1, env={"GITHUB_STEP_SUMMARY": str(job.parent)})
    assert {name for name, _, _ in commands(allowed.out)} == {"warning"}
    assert "step summary was not written" in allowed.err


@given(st.lists(st.sampled_from(["::", "##[", "%0A", "%", "\n", "\r", ",", "=", " ", "\x1b"]) | st.text()).map("".join))
def test_any_text_makes_just_one_annotation(text):
    case = CaseResult("s", text, "drift", 0, [text * 50] * 20, "", "", False, [], file="f.yaml", line=3)
    ((name, properties, message),) = commands("\n".join(annotations(Run("", "check", "", cases=[case]), str)))
    assert (name, sorted(properties), properties["line"]) == ("error", ["file", "line", "title"], "3")
    assert len(message) <= 4096


@needs("bash")
def test_the_steps_of_the_action(project, job, github):
    def action(**inputs):
        return run_action(project, working_directory="project", **inputs)

    project.suite(["two words", "b"])
    project.replies({"two words": SAME, "b": SAME})
    project.run("update")
    project.replies({"two words": OTHER, "b": SAME})
    hook = project.env["SNAPGOLD_WEBHOOK_URL"]
    code, log = action(args="'s/two words'\n--retries 0", notify="issue, webhook", webhook_url=hook, extras="semantic")
    assert (code, len(github.issues), len(github.hooks)) == (1, 1, 1), log
    assert f".[semantic] in {REPOSITORY}" in log
    assert "holding anthropic==0.49.0 openai==1.70.0." in log
    assert "1 case: 1 drift" in job.read_text(encoding="utf-8")
    assert "denied" in project.read("snapgold-reports/report.html")

    code, log = action(args="$(touch made) `touch made`; touch made", notify="issue")
    assert (code, "matches no case" in log, github.comments) == (2, True, [])
    assert not (project.root / "made").exists()
    assert action(args="'unclosed")[0] != 0

    project.replies({"two words": SAME, "b": SAME})
    github.read_only = True
    code, log = action(notify="issue")
    assert (code, "read-only" in log, [name for name, _, _ in commands(log)]) == (0, True, ["warning"])


@needs("shellcheck")
def test_shellcheck_passes_on_the_actions():
    steps = [*action_in(REPOSITORY / "approve")["runs"]["steps"], *ACTION["runs"]["steps"]]
    script = "\n".join(["set -eo pipefail", *(step["run"] for step in steps)])
    done = subprocess.run(["shellcheck", "--shell=bash", "-"], input=script, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@needs("actionlint")
@pytest.mark.parametrize("flags", [["--workflows"], ["--action", "./tools/snapgold"]], ids=["placeholder", "local"])
def test_actionlint_passes_on_the_workflows(tmp_path, flags):
    """With a local copy it also reads action.yml, and checks the inputs that the workflows give it."""
    repository = Workspace(tmp_path / "repository")
    (repository.root / ".git").mkdir()
    for name in ("action.yml", "approve/action.yml"):
        repository.write(f"tools/snapgold/{name}", (REPOSITORY / name).read_bytes())
    repository.run("init", *flags)
    done = subprocess.run(["actionlint", "-verbose"], cwd=repository.root, capture_output=True, text=True)
    assert (done.returncode, "in 3 files" in done.stderr) == (0, True), done.stdout + done.stderr


def test_init_adds_workflows_to_the_repository_of_a_project(project, tmp_path):
    (tmp_path / ".git").mkdir()
    project.suite()
    assert "OWNER/REPOSITORY@REF" in project.refused("init", "--action", "no-ref/snapgold")
    project.write("../.github/workflows/snapgold-nightly.yml", "mine")
    assert "replace YOUR_ORG/snapgold@YOUR_REF" in project.run("init", "--workflows").out
    assert yaml.safe_load(project.read("../.github/workflows/snapgold-pull-request.yml"))["env"]["PROJECT"] == "project"
    assert project.read("../.github/workflows/snapgold-nightly.yml") == "mine"

    (tmp_path / ".github/workflows/snapgold-nightly.yml").unlink()
    shown = project.run("init", "--action", "example-owner/snapgold@v1").out
    assert "wrote ../.github/workflows/snapgold-nightly.yml" in shown
    assert "uses: example-owner/snapgold@v1\n" in project.read("../.github/workflows/snapgold-nightly.yml")
    (tmp_path / ".github/workflows/snapgold-approve.yml").unlink()
    project.run("init", "--action", "example-owner/snapgold@v1")
    assert "uses: example-owner/snapgold/approve@v1\n" in project.read("../.github/workflows/snapgold-approve.yml")


def test_the_hook_stops_a_prompt_without_its_golden(project):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text(encoding="utf-8"))
    assert yaml.safe_load(fenced("ci.md", "yml")[0])["repos"][0]["hooks"] == [{"id": hook["id"]}]
    project.run("init")
    project.run(*hook["entry"].split()[1:])
    project.write("prompts/support.md", "edited")
    assert "stale" in project.run(*hook["entry"].split()[1:], code=1).out


def test_the_examples_of_the_pages_run(project, github):
    gitlab = yaml.safe_load(fenced("ci.md", "yml")[1])
    lines = [line for page in ("ci.md", "history.md") for block in fenced(page, "sh") for line in block.splitlines()]
    lines += [line for job in gitlab.values() for part in ("script", "after_script") for line in job.get(part, [])]
    for line in lines:
        project.run(*shlex.split(line)[1:])
    assert all((project.root / name).is_file() for name in [*gitlab[".snapgold"]["artifacts"]["paths"], "history.html"])
    assert (project.root / gitlab["nightly"]["cache"]["paths"][0]).is_file()
    assert tomllib.loads(fenced("history.md", "toml")[0]) == {"history_runs": Settings().history_runs}
    documented = (REPOSITORY / "docs/ci.md").read_text(encoding="utf-8")
    assert [name for name in ACTION["inputs"] if f"| `{name}` |" not in documented] == []
