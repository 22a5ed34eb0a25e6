"""Limits, the project's edge, and what --offline never runs."""

import json
import os
import sys

import pytest
from loading import PLUGIN, load, loaded_prompts, mistakes, write_suite
from model_server import Raw

from snapgold import limits


def test_file_size(project):
    with project.write("big.csv", "id,input\n").open("r+b") as file:
        file.truncate(limits.FILE_BYTES + 1)
    write_suite(project, "depends_on: [big.csv]\ncases: big.csv")
    assert "big.csv is past the file size limit of 512 MB. Split it. (also on line 2)" in project.refused()


DEEP = "[" * 5000 + "]" * 5000


def test_nesting(project):
    project.write("c.json", f'{{"input": {DEEP}}}')
    project.write("c.csv", f"id,vars\na,{DEEP}")
    project.write("c.yaml", f"input: {DEEP}")
    project.write("d.yaml", "- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(200)))
    write_suite(project, "cases: [c.json, c.csv, c.yaml, d.yaml]")
    assert project.refused().count("past the nesting limit of 100 levels") == 4
    for deep in (f"params = {DEEP}", "[params" + ".a" * 500 + "]"):
        project.write("snapgold.toml", deep)
        assert "nesting limit" in mistakes(project)


def test_data_just_within_the_nesting_limit_loads(project):
    nested = "[" * (limits.NESTING - 1) + "]" * (limits.NESTING - 1)
    project.write("c.json", f'{{"input": {nested}}}')
    project.suite("c.json")
    assert loaded_prompts(project) == {"c": nested}


def test_alias_expansion(project):
    laughs = "".join(f"x-{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]\n" for n in range(9))
    write_suite(project, f"x-0: &a0 lol\n{laughs}cases: [{{id: a, input: *a9}}]")
    assert "fixtures/s.yaml:8: aliases expand past the alias expansion limit" in project.refused()
    write_suite(project, "cases: &self [*self]")
    assert "names no finished anchor" in mistakes(project)


@pytest.mark.parametrize(
    ("template", "limit"),
    [
        ("{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}{{ input }}", "template work"),
        (
            "{% set n = namespace(s=input) %}{% for _ in range(60) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            "template work",
        ),
        ("{{ (input * 1000) * 40000 }}", "rendered size"),
    ],
)
def test_template_work_and_rendered_size_are_refused_once_for_all_cases(project, template, limit):
    project.suite([{"id": n, "input": "x"} for n in range(2000)], prompt_text=template)
    (told,) = project.refused().splitlines()
    assert f"past the {limit} limit" in told
    assert "1,999 more" in told


def test_a_long_document_is_well_within_the_limits(project):
    project.write("c.json", json.dumps({"input": "word " * 1_000_000}))
    project.suite("c.json", prompt_text="<doc>{{ input | xml }}</doc>")
    assert len(loaded_prompts(project)["c"]) == 5_000_011


def test_regex_time(project):
    project.suite([str(n) for n in range(100)], checks=[{"regex": "(a|aa)+$"}])
    project.replies({str(n): "a" * 60 + "!" for n in range(100)})
    cases = project.check("--concurrency", "1", code=1)["cases"]
    assert {"regex time limit of 2 s" in " ".join(case["reasons"]) for case in cases} == {True}


def test_reply_size(project, server):
    project.suite(["replayed", {"id": "served", "input": "x", "options": {"provider": "openai:m"}}])
    project.replies(replayed="x" * (limits.REPLY_BYTES + 1))
    server.always(Raw(200, "x" * (limits.REPLY_BYTES + 1)))
    for case in project.check(code=1)["cases"]:
        assert "reply size limit of 16 MB" in " ".join(case["reasons"])


def test_a_schemas_reference_is_never_fetched(project, server):
    project.suite(checks=[{"json_schema": {"$ref": f"{server.url}/schema.json"}}])
    assert "never fetched" in project.refused()
    assert server.requests == []


@pytest.fixture(params=["dots", "absolute", "link"])
def outside(request, project, tmp_path):
    """A way to name a folder beside the project."""
    folder = tmp_path / "outside"
    folder.mkdir()
    (folder / "f.json").write_text('{"id": "a", "input": "private", "output": "private"}')
    if request.param == "link":
        link(project.root / "link", folder)
    return {"dots": "fixtures/../../outside", "absolute": folder.as_posix(), "link": "link"}[request.param]


def link(path, target):
    try:
        os.symlink(target, path, target.is_dir())
    except OSError:
        pytest.skip("this system makes no symbolic links")


def test_a_suites_paths_stay_inside_the_project(project, outside):
    file = f"{outside}/f.json"
    suites = [
        *({key: file} for key in ("system", "prompt", "tools", "output_schema", "depends_on", "cases")),
        {"cases": f"{outside}/*.json"},
        {"provider": f"replay:{file}"},
        {"checks": [{"json_schema": file}]},
        {"system_text": f'{{% include "{file}" %}}'},
        {"system_text": "{% include input %}", "cases": [{"id": "a", "input": file}]},
    ]
    for number, settings in enumerate(suites):
        project.suite(name=f"s{number}", **settings)
    told = project.refused()
    assert told.count("is outside the project") == len(suites), told
    assert "private" not in told
    project.write("snapgold.toml", f"goldens_dir = '{outside}'")
    assert "is outside the project" in mistakes(project)


def test_links_may_point_inside_the_project_only(project, tmp_path):
    project.suite(system="prompts/current.md")
    link(project.root / "prompts", project.write("versions/current.md", "v2").parent)
    assert load(project)[0].request.system == "v2"
    (tmp_path / "other.yaml").write_text("private: 1")
    link(project.root / "fixtures/t.yaml", tmp_path / "other.yaml")
    project.suite("**/other.*")
    link(project.root / "versions/other.csv", tmp_path / "other.yaml")
    assert mistakes(project).count("is outside the project") == 2


def test_offline_runs_none_of_a_suites_code(project):
    def module(name, body):
        project.write(f"{name}.py", f"open('ran-{name}', 'w').close()\n{body}")

    module("plugin", PLUGIN)
    module("bot", "def ask(request): return 'hi'")
    module("program", "print('hi')")
    module("checker", "def ok(output): return True")
    module("extractor", "def word(output): return output")
    project.write("snapgold.toml", 'plugins = ["plugin"]')
    program = {"id": "b", "input": "x", "options": {"provider": f'exec:"{sys.executable}" program.py'}}
    project.suite(
        ["a", program],
        provider="python:bot:ask",
        compare="fields",
        extract={"word": {"python": "extractor:word"}},
        checks=[{"python": "checker:ok"}, {"field": "word", "equals": "hi"}, {"polite": True}, {"contains": "hi"}],
    )
    project.run("update")
    marks = list(project.root.glob("ran-*"))
    assert len(marks) == 5
    for mark in marks:
        mark.unlink()
    report = project.check("--offline")
    project.run("check", "--offline", "--max-drop", "0", "--changed")
    project.run("check", "--offline", "--dry-run")
    project.run(env={"_SNAPGOLD_COMPLETE": "bash_complete", "COMP_WORDS": "snapgold check s/", "COMP_CWORD": "2"})
    assert list(project.root.glob("ran-*")) == []
    assert [len(case["unchecked"]) for case in report["cases"]] == [3, 3]
