"""docs/review.md and docs/reports.md tell the truth."""

import re
import shlex
import shutil

import pytest
from places import DOCS
from repository import commit, git

from snapgold.run import CaseResult, Run


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
@pytest.mark.parametrize("page", ["review.md", "reports.md"])
def test_the_commands_run_and_end_in_an_approval(project, page):
    project.suite(["outage"], name="triage")
    project.replies(outage='{"priority": "critical"}')
    project.run("update")
    git(project.root, "init", "-b", "main")
    commit(project.root)
    project.replies(outage='{"priority": "low"}')
    blocks = re.findall(r"```sh\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    for _, name, *arguments in map(shlex.split, "".join(blocks).splitlines()):
        project.run(name, *arguments, code=1 if name in ("check", "report") else 0)
    assert project.check().statuses == {"outage": "pass"}


def test_every_field_of_the_json_report_is_described():
    page = (DOCS / "reports.md").read_text(encoding="utf-8")
    assert [name for name in (*Run.__struct_fields__, *CaseResult.__struct_fields__) if f"`{name}`" not in page] == []
