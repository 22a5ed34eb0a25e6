"""The schema for editors, shell completion, and the pages that describe suites."""

import json
import re

import jsonschema_rs
import pytest
from loading import PLUGIN, load, loaded_prompts, mistakes, write_suite
from places import REPOSITORY

from snapgold import limits
from snapgold.suites.case_files import CASE_KEYS
from snapgold.suites.options import Settings
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.typed import plain

PUBLISHED = json.loads((REPOSITORY / "docs/suite.schema.json").read_text(encoding="utf-8"))
PAGE = (REPOSITORY / "docs/suites.md").read_text(encoding="utf-8")


def errors(suite, schema=PUBLISHED):
    validator = jsonschema_rs.validator_for(schema, offline=True)
    return [error.message for error in validator.iter_errors(plain(read_yaml(suite, "suite")))]


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def test_the_published_schema_is_current(project):
    printed = json.loads(project.run("schema", cwd="..").out)
    assert printed == PUBLISHED, "run: snapgold schema > docs/suite.schema.json"
    assert printed["definitions"]["case"]["properties"].keys() == set(CASE_KEYS)


def test_the_schema_has_a_projects_own_checks(project):
    project.write("plugin.py", PLUGIN)
    project.write("snapgold.toml", 'plugins = ["plugin"]')
    suite = "checks: [{polite: true}]\ncases: c.csv"
    assert errors(suite)
    assert not errors(suite, json.loads(project.run("schema").out))


def test_real_suites_are_valid():
    files = [*REPOSITORY.glob("fixtures/*.yaml"), *REPOSITORY.glob("snapgold/starter/fixtures/*.yaml")]
    assert files
    for suite in [*(file.read_text(encoding="utf-8") for file in files), *blocks("yaml")]:
        assert errors(suite) == []


CASE = "\ncases: [{id: 1, input: x, vars: {n: 3}}]"


@pytest.mark.parametrize(
    "suite",
    [
        "ignore: $.id\nmasks: [uuid, {regex: x}]\ntolerance: auto\nsamples: 3\njudge:" + CASE,
        "x-shared: &shared [{contains: 404}]\nchecks: [*shared, {max_words: '{{ n }}'}]" + CASE,
        "checks: [{count: x, max: 2}, {fenced_blocks: {language: python}}, {one_of: [a], ignore_case: true}]" + CASE,
        "extract: {a: {regex: x, pick: last}}\nchecks: {field: a, min: 1, max: 2, name: range}" + CASE,
        "cases: {id: a, tags: smoke, messages: [{user: hi}], options: {paths: {$.a: {tolerance: 0.5}}}}",
    ],
)
def test_the_schema_takes_what_snapgold_takes(project, suite):
    write_suite(project, suite)
    assert load(project)
    assert errors(suite) == []


@pytest.mark.parametrize(
    "suite",
    [
        "tolerence: 0.5" + CASE,
        "tolerance: 80" + CASE,
        "compare: exactt" + CASE,
        "concurrency: 2" + CASE,
        "checks: [{contians: x}]" + CASE,
        "checks: [{ignore_case: true}]" + CASE,
        "checks: [{max_words: many}]" + CASE,
        "extract: {a: {regx: x}}" + CASE,
        "cases: [{id: a, imput: x}]",
        "cases: [{id: a, input: x, options: {sample: 2}}]",
        "cases: [{id: a, messages: [{usr: x}]}]",
        "samples: 2",
    ],
)
def test_the_schema_refuses_what_snapgold_refuses(project, suite):
    write_suite(project, suite)
    assert mistakes(project)
    assert errors(suite)


def test_shell_completion(project):
    def offered(line):
        words = {"COMP_WORDS": f"snapgold {line}", "COMP_CWORD": str(line.count(" ") + 1)}
        done = project.run(env={"_SNAPGOLD_COMPLETE": "bash_complete", **words})
        assert done.err == ""
        return [item.removeprefix("plain,") for item in done.out.split()]

    project.suite([{"id": "outage", "input": "x", "tags": ["smoke"]}, "other", "refund"], name="triage")
    project.write("fixtures/broken.yaml", "cases: [")
    assert offered("sch") == ["schema"]
    assert offered("check ") == ["broken", "triage"]
    assert offered("update triage/o") == ["triage/other", "triage/outage"]
    assert offered("check --tag s") == ["smoke"]
    (project.root / "snapgold.toml").unlink()
    (project.root / "fixtures").rename(project.root / "elsewhere")
    assert offered("check t") == []


def test_the_pages_examples_load(project):
    project.write("snapgold.toml", *blocks("toml"))
    project.write("prompts/triage.md", *blocks("jinja"))
    project.write("prompts/parts/tone.md", "Be kind.")
    project.write("fixtures/triage/more.csv", *blocks("csv"))
    for number, suite in enumerate(blocks("yaml")):
        project.write(f"fixtures/s{number}.yaml", suite)
    assert project.check("--offline", code=1).statuses.keys() == {"outage", "007", "follow-up", "hello"}
    assert loaded_prompts(project)["007"] == "Plan: free\nTicket: Refund, please"


def test_the_page_lists_every_setting_with_its_default():
    rows = dict(re.findall(r"^\| `(\w+)` \| ?`?([^|`]*)`? \|", PAGE.partition("## Settings")[2], re.MULTILINE))
    assert list(rows) == list(Settings.__struct_fields__)
    for name, default in rows.items():
        actual = getattr(Settings(), name)
        assert read_yaml(default, name) == actual if default else not actual or actual == type(actual)(), name


def test_the_page_of_limits_gives_their_values():
    page = (REPOSITORY / "docs/limits.md").read_text(encoding="utf-8")
    values = [
        f"{value >> 20} MB" if "BYTES" in name else f"{value:,.0f} "
        for name, value in vars(limits).items()
        if name.isupper()
    ]
    assert [value for value in values if f"| {value}" not in page] == []
