"""Settings: where they come from, which one wins, and how mistakes are told."""

import shutil

import pytest
from loading import load, mistakes, write_suite
from workspace import Workspace


def test_a_setting_comes_from_the_case_then_the_flag_then_the_suite_then_the_settings_file(project):
    for source in ("case", "flag", "suite", "file"):
        project.replies(dict.fromkeys("abc", source), file=f"{source}.jsonl")
    project.write("snapgold.toml", 'provider = "replay:file.jsonl"')
    own = {"id": "a", "input": "x", "options": {"provider": "replay:case.jsonl"}}
    project.suite([own, "b"], provider="replay:suite.jsonl")
    project.suite(["c"], name="t", provider=None)
    assert [case["output"] for case in project.check(code=1)["cases"]] == ["case", "suite", "file"]
    flagged = project.check("--provider", "replay:flag.jsonl", code=1)
    assert [case["output"] for case in flagged["cases"]] == ["case", "flag", "flag"]


def test_a_zero_wins_like_any_other_value(project):
    project.write("snapgold.toml", "tolerance = 0.8")
    project.suite(["a", {"id": "strict", "input": "x", "options": {"tolerance": 1}}])
    project.replies(a="one two", strict="one two")
    project.run("update")
    project.replies(a="three", strict="one two three")
    assert project.check("--tolerance", "0", code=1).statuses == {"a": "pass", "strict": "drift"}


def test_params_merge_by_key_redactions_add_up_and_the_rest_is_replaced(project, server):
    project.write("prompts/p.md", "From the file")
    project.write("snapgold.toml", 'redact = ["email"]\nmasks = ["date"]\n[params]\nseed = 1\ntop_p = 0.5')
    project.write(
        "fixtures/s.yaml",
        "provider: openai:m\nsystem: prompts/p.md\nparams: {seed: 2, temperature: .5}\nredact: uuid\nmasks: time\n"
        "cases:\n- {id: a, input: x, options: {system_text: Inline, params: {seed: 3}}}",
    )
    project.run("update")
    body = server.requests[0].body
    assert (body["seed"], body["top_p"], body["temperature"], body["messages"][0]["content"]) == (3, 0.5, 0.5, "Inline")
    setup = load(project)[0].setup
    assert (setup.options.redact, setup.options.masks) == (("email", "uuid"), ("time",))


def test_pyproject_marks_the_root_and_folders_can_be_renamed(tmp_path):
    project = Workspace(tmp_path / "app")
    project.write(
        "pyproject.toml",
        '[project]\nname = "app"\n\n[tool.snapgold]\nprovider = "replay:replies.jsonl"\n'
        "fixtures_dir = 'evals\\suites'\ngoldens_dir = 'evals/approved'\nprompts_dir = 'text'\n",
    )
    project.write("src/inner/pyproject.toml", "[tool.ruff]\n")
    project.write("text/part.md", "Hello")
    project.write("evals/suites/s.yml", "system_text: '{% include \"part.md\" %}'\ncases: [{id: a, input: x}]")
    project.replies(a="ok")
    project.run("update", cwd="src/inner")
    assert project.read("evals/approved/s/a.golden").endswith("\nok\n")
    shutil.copytree(project.root, tmp_path / "a copy [2]")
    assert Workspace(tmp_path / "a copy [2]").check(cwd="text")["cases"] == project.check()["cases"]


def test_every_mistake_is_told_at_once_before_any_call(project, server):
    project.write("prompts/triage.md", "x")
    project.write("rows.jsonl", '{"id": "j", "input": "x", "cheks": []}\n' * 6)
    project.write(
        "fixtures/s.yaml",
        """\
provider: openai:m
tolerence: 0.5
compare: exactt
prompt: triage.md
concurrency: 4
checks:
  - contians: refund
cases:
  - id: a
    vars:
      checks:
        - contains: refund
  - id: b
    imput: x
  - id: a
  - rows.jsonl
  - row.jsonl
""",
    )
    project.write("fixtures/t.yaml", "provider: opnai:m\ncases: [{id: a, input: x}]")
    told = project.refused().splitlines()
    expected = {
        "fixtures/s.yaml:2": "Did you mean `tolerance`?",
        "fixtures/s.yaml:3": "Did you mean `exact`?",
        "fixtures/s.yaml:4": "Did you mean prompts/triage.md?",
        "fixtures/s.yaml:5": "Move it to snapgold.toml",
        "fixtures/s.yaml:7": "Did you mean `contains`?",
        "fixtures/s.yaml:11": "move it out of `vars`",
        "fixtures/s.yaml:14": "Did you mean `input`?",
        "fixtures/s.yaml:15": "already used at fixtures/s.yaml:9",
        "rows.jsonl:1": "Did you mean `checks`? If not, rename it. (also on line 2, 3, 4 and 2 more)",
        "fixtures/s.yaml:17": "Did you mean rows.jsonl?",
        "fixtures/t.yaml:1": "Did you mean `openai`?",
    }
    assert sorted(line.split(": ")[1] for line in told) == sorted(expected)
    assert [line for line in told if expected[line.split(": ")[1]] not in line] == []
    assert server.requests == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("# ours\nmax-attempts = 2", "snapgold.toml:2: unknown key `max-attempts`. Did you mean `max_attempts`?"),
        ("[tool.snapgold]\nsamples = 99", "snapgold.toml:2: `samples`: expected a whole number <= 15"),
        ("provider = openai:m", "Text needs quotes"),
        ("provider = “openai:m”", "curly quotes"),
        ("provider =\xa0'openai:m'", "no-break space"),
        ("```toml\nsamples = 2\n```", "Remove the ``` lines"),
        ("tool = 1", "under [tool.snapgold]"),
        ("timeout = inf", "finite"),
        ("params = {top_p = nan}", "finite"),
        ("[providers.local]\nprovider = 'openai:m'\nbase_ulr = 'x'", "Did you mean `base_url`?"),
    ],
)
def test_mistakes_in_the_settings_file(project, settings, message):
    project.write("snapgold.toml", settings)
    assert message in mistakes(project)


def test_settings_as_people_type_them(project):
    project.write("snapgold.toml", "\ufeffparams = {since = 2026-01-05}\r\nsamples = '3'\r\n")
    write_suite(
        project, "compare: Exact\ntolerance: .7\ncache_system: yes\nignore: $.id\njudge:\ncases: {id: 1, input: x}"
    )
    options = load(project)[0].setup.options
    assert (options.params, options.samples, options.compare) == ({"since": "2026-01-05"}, 3, "exact")
    assert (options.tolerance, options.cache_system, options.ignore) == (0.7, True, ("$.id",))


def test_anchors_share_checks_and_variables(project):
    write_suite(
        project,
        "x-polite: &polite [{contains: please}, {max_words: 9}]\nx-vars: &usual {plan: free, input: x}\n"
        "cases:\n- {id: a, vars: {<<: *usual, plan: pro}, checks: [*polite, {json: false}]}",
    )
    (case,) = load(project)
    assert (case.vars, len(case.contracts)) == ({"plan": "pro", "input": "x"}, 3)


def test_a_case_that_would_check_nothing_is_refused(project):
    write_suite(project, "compare: none\ncases: [{id: a, input: x}, {id: b, input: x, checks: {json: true}}]")
    assert mistakes(project).endswith("checks nothing. Add a check. (case `a` at fixtures/s.yaml:2)")


def test_a_folder_with_only_a_suite_is_a_project(project):
    (project.root / "snapgold.toml").unlink()
    assert "snapgold init" in project.refused()
    project.suite()
    project.replies(a="Hello")
    project.run("update")
    assert project.check().statuses == {"a": "pass"}
