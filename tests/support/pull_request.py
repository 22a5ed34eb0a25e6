"""A pull request on the loopback GitHub, with a real git remote, and the jobs of its two workflows."""

import io
import json
import zipfile
from itertools import count

from actions import run_action
from places import REPOSITORY
from repository import ISOLATED_GIT, commit, git
from workspace import Workspace

MAINTAINER = {"id": 7, "login": "maintainer", "type": "User"}
READER = {"id": 8, "login": "reader", "type": "User"}


class PullRequest:
    """`project` is the author's, in the subfolder of a clone. Its files become `main`, and it moves to a branch."""

    def __init__(self, project, github, folder):
        self.project, self.github, self._folder = project, github, folder
        self.remote, self.clone = folder / "remote.git", project.root.parent
        self.state, self.head_repository, self._jobs = "open", {"id": 1}, count(100)
        git(self.clone, "init", "-b", "main")
        project.run("init", "--workflows")
        git(folder, "init", "--bare", "-b", "main", str(self.remote))
        git(self.clone, "remote", "add", "origin", str(self.remote))
        self.push()
        git(self.clone, "switch", "-c", "edit")
        self._issue = github.add_issue(pull_request={})
        github.pulls[1], github.rights["maintainer"] = self._pull, "write"

    def _pull(self):
        head = {"ref": "edit", "sha": self.head, "repo": self.head_repository}
        return {"number": 1, "state": self.state, "head": head, "base": {"ref": "main", "repo": {"id": 1}}}

    @property
    def head(self):
        return git(self.remote, "rev-parse", "edit").strip()

    @property
    def comment(self):
        """The one that snapgold keeps."""
        (found,) = [each for each in self.github.comments if each["body"].startswith("<!-- snapgold: default -->")]
        return found["body"]

    def golden(self, case):
        return git(self.remote, "show", f"edit:{self.project.root.name}/goldens/s/{case}.golden")

    def push(self):
        commit(self.clone)
        git(self.clone, "push", "origin", "HEAD")

    def _job(self, event):
        """A fresh clone at the default branch."""
        number = next(self._jobs)
        checkout = self._folder / f"job{number}"
        git(self._folder, "clone", str(self.remote), str(checkout))
        job = Workspace(checkout / self.project.root.name)
        (path := self._folder / f"event{number}.json").write_text(json.dumps(event))
        of_git = {name: value for name, value in ISOLATED_GIT.items() if name.startswith("GIT_CONFIG")}
        job.env = self.project.env | of_git | {"GITHUB_EVENT_PATH": str(path), "GITHUB_WORKSPACE": str(checkout)}
        job.env |= {"GITHUB_RUN_ID": str(number), "GITHUB_SERVER_URL": self.github.url, "GITHUB_BASE_REF": "main"}
        return number, job

    def check(self, by_action=False):
        """The job of snapgold-pull-request.yml, which runs on the merge of the branch. Gives its exit code."""
        number, job = self._job({"pull_request": self._pull()})
        git(job.root, "switch", "--detach")
        git(job.root, "merge", "--no-ff", "-m", "merge", "origin/edit")
        report = "snapgold-reports/run.json"
        if by_action:
            code, log = run_action(job, working_directory=job.root.name, args="--changed", notify="comment")
            assert "::warning" not in log, log
        else:
            code = job.run("check", "--changed", "--json", report, code=None).code
            job.run("notify", "comment", "--base", "origin/main", "--from", report)
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("run.json", job.read(report))
        origin = {"repository_id": 1, "head_repository_id": 1, "head_branch": "edit"}
        artifact = {"id": number, "name": "snapgold", "expired": False, "created_at": self.github.now()}
        self.github.artifacts[number] = artifact | {"workflow_run": origin}, content.getvalue()
        return code

    def write(self, text, user=MAINTAINER):
        """The event of a new comment."""
        comment = self.github.add_comment(1, body=text, user=user, author_association="NONE")
        return {"action": "created", "issue": self._issue, "comment": comment, "sender": user}

    def tick(self, box, user=MAINTAINER):
        """The event of a click on the box whose text starts so."""
        before = self.comment
        comment = next(each for each in self.github.comments if each["body"] == before)
        start, found, end = before.rpartition(f"- [ ] {box}")
        assert found, before
        comment["body"] = f"{start}- [x] {box}{end}"
        changes = {"body": {"from": before}}
        return {"action": "edited", "issue": self._issue, "comment": {**comment}, "sender": user, "changes": changes}

    def answer(self, event, code=0, by_action=False):
        """The job of snapgold-approve.yml. Gives the last comment."""
        _, job = self._job(event)
        job.env |= {"ANTHROPIC_API_KEY": "", "OPENAI_API_KEY": ""}
        if by_action:
            ended, log = run_action(job, REPOSITORY / "approve")
            assert ended == code, log
        else:
            job.run("notify", "approve", cwd="..", code=code)
        return self.github.comments[-1]["body"]
