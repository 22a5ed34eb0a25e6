"""A temporary project, and the real command run inside it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import in_process

from snapgold.cli import main

DUMMY_KEY = "dummy-key-for-tests"
# Nothing listens on the discard port, so a test that forgets its server cannot reach a real one.
NOWHERE = "http://127.0.0.1:9"
# With these, the libraries of AWS and Google seek credentials neither at a metadata server nor in the home folder.
NO_CLOUD = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "NO_GCE_CHECK": "true",
    "GCE_METADATA_HOST": "127.0.0.1:9",
    "GCE_METADATA_IP": "127.0.0.1:9",
    "CLOUDSDK_CONFIG": os.devnull,
}
AWS_KEY_ID, AWS_SECRET, AWS_REGION = "DUMMYKEYID", "dummy-aws-secret-for-tests", "us-east-1"
# Prefixes of the variables that would make a test's result depend on where it runs.
_INHERITED_NOT = (
    "ANTHROPIC_",
    "OPENAI_",
    "AWS_",
    "GOOGLE_",
    "GEMINI_",
    "CLOUD_ML_",
    "GITHUB_",
    "SNAPGOLD_",
    "PYTEST_",
    "CI",
    "BUILD_NUMBER",
    "COLUMNS",
    "LINES",
    "PY_COLORS",
    "NO_COLOR",
    "FORCE_COLOR",
    "PYTHONDONTWRITEBYTECODE",
)


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err


class Report(dict):
    """A JSON report. `code` is the exit code and `text` what was printed for people."""

    def case(self, case_id=None):
        (found,) = [case for case in self["cases"] if case_id in (None, case["id"])]
        return found

    @property
    def statuses(self):
        return {case["id"]: case["status"] for case in self["cases"]}


def finish(process):
    """The exit code, standard output and standard error."""
    try:
        out, err = process.communicate(timeout=in_process.TIMEOUT_SECONDS)
    finally:
        process.kill()
    return process.returncode, out, err


class Workspace:
    def __init__(self, root):
        self.root = root
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(_INHERITED_NOT)}
        self.env |= {"ANTHROPIC_API_KEY": DUMMY_KEY, "OPENAI_API_KEY": DUMMY_KEY, "NO_PROXY": "127.0.0.1"}
        self.env |= {"AWS_ACCESS_KEY_ID": AWS_KEY_ID, "AWS_SECRET_ACCESS_KEY": AWS_SECRET, "AWS_REGION": AWS_REGION}
        self.env |= {"GEMINI_API_KEY": DUMMY_KEY, **NO_CLOUD}
        self.point_at(NOWHERE)
        root.mkdir(exist_ok=True)

    def point_at(self, url):
        self.env |= {"ANTHROPIC_BASE_URL": url, "OPENAI_BASE_URL": f"{url}/v1", "GITHUB_API_URL": url}
        self.env |= dict.fromkeys(("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_BEDROCK_RUNTIME_ENDPOINT"), url)
        self.env |= dict.fromkeys(("GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"), url)
        self.env |= {"ANTHROPIC_BEDROCK_BASE_URL": url, "ANTHROPIC_VERTEX_BASE_URL": f"{url}/v1"}

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def suite(self, cases=("a",), name="s", **settings):
        """A case given as text is an id, and also its own input. The provider defaults to `replies.jsonl`."""
        if not isinstance(cases, str):
            cases = [{"id": case, "input": case} if isinstance(case, str) else case for case in cases]
        suite = {"provider": "replay:replies.jsonl", **settings, "cases": cases}
        self.write(f"fixtures/{name}.yaml", json.dumps(suite, indent=1, ensure_ascii=False))

    def replies(self, outputs=None, file="replies.jsonl", **more):
        """By case id: an output, a row's keys, or a list of those for successive samples."""
        rows = [
            {"id": case_id, **(sample if isinstance(sample, dict) else {"output": sample})}
            for case_id, samples in {**(outputs or {}), **more}.items()
            for sample in (samples if isinstance(samples, list) else [samples])
        ]
        self.write(file, "".join(json.dumps(row) + "\n" for row in rows))

    def goldens(self):
        """Every file under goldens/, with its bytes."""
        files = sorted(path for path in (self.root / "goldens").rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def environment(self, changes=None):
        """A change to None removes the variable."""
        return {name: value for name, value in (self.env | (changes or {})).items() if value is not None}

    def start(self, *arguments, cwd=".", env=None, **popen):
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "snapgold", *map(str, arguments)],
            cwd=self.root / cwd,
            env=self.environment(env),
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen},
        )

    def run(self, *arguments, code=0, cwd=".", env=None, own_process=False, **popen):
        """Asserts the exit code, unless `code` is None, and that nothing crashed.

        The command runs in this process, unless `own_process` or an argument of `Popen` asks for a real one.
        """
        if own_process or popen or not in_process.is_possible(env or {}):
            ended, out, err = finish(self.start(*arguments, cwd=cwd, env=env, **popen))
        else:
            argv = ["snapgold", *map(str, arguments)]
            ended, out, err = in_process.run(main, argv, self.root / cwd, self.environment(env), self.root)
        done = Done(ended, out.decode(errors="replace"), err.decode(errors="replace"))
        assert "Traceback (most recent call last)" not in done.err, done.err
        assert code is None or done.code == code, f"exit {done.code}, not {code}:\n{done.text}"
        return done

    def report(self, *arguments, **options):
        done = self.run(*arguments, "--json", "-", **options)
        report = Report(json.loads(done.out))
        report.code, report.text = done.code, done.err
        return report

    def check(self, *arguments, **options):
        return self.report("check", *arguments, **options)

    def refused(self, *arguments, **options):
        """The message of a command that must exit 2."""
        return self.run(*(arguments or ["check"]), code=2, **options).err
