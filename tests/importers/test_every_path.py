"""What holds for every kind of source: it is scrubbed, and an import that goes wrong leaves one suite or none."""

import json
import os

import pytest
from loading import load
from log_rows import Logged, lines, write_log

from snapgold.importers import writing

MAIL = "ann.lee@shop.example"
VALUES = [MAIL, "078-05-1120", "07911123456", "name%40mail.example", "AccountKey=" + "Zm9v1" * 6, "4111111111111111"]
TRACES = ["ann.lee", "ann-lee", "1120", "07911123456", "name%40", "name-40", "zm9v", "4111111111111111", "swordfish"]
ROWS = [{"id": f"row-{value}", "input": f"{value} is mine, swordfish", "output": value} for value in VALUES]
CONFIG = {
    "prompts": ["Say {{text}}"],
    "providers": ["echo"],
    "tests": [
        {"vars": {"text": row["input"]}, "assert": [{"type": "contains", "value": row["output"]}]} for row in ROWS
    ]
    + [{"vars": {"text": MAIL}, "assert": [{"type": "regex", "value": r"ann\.lee@shop\.example$"}]}],
}
SOURCES = {
    "rows": ("rows.jsonl", lines(ROWS), "--provider", "echo", "--prompt", "ask.md"),
    "rows as a log": ("rows.jsonl", lines(ROWS), "--provider", "echo", "--sample", 10),
    "promptfoo": ("promptfooconfig.json", json.dumps(CONFIG)),
}


def imported_text(project):
    files = [path for name in ("fixtures", "prompts", "recordings") for path in (project.root / name).rglob("*.*")]
    return "".join(f"{path.name}\n{path.read_text()}" for path in files).lower()


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_is_scrubbed_also_in_its_ids_unless_it_is_to_be_kept(project, source):
    name, content, *flags = SOURCES[source]
    project.write(name, content)
    project.write("ask.md", "{{ input }}")
    project.write("snapgold.toml", "redact = [{regex = 'swordfish'}]")
    out = project.run("import", name, *flags).out
    assert "replaced with stand-ins: " in out
    assert [trace for trace in TRACES if trace in imported_text(project) + out] == []
    project.run("import", name, *flags, "--keep-personal-data", "--name", "kept")
    assert "name%40mail.example" in imported_text(project)


def test_checks_look_for_the_stand_ins(project):
    project.write("promptfooconfig.json", json.dumps(CONFIG))
    project.run("import", "promptfooconfig.json")
    assert list(project.check().statuses.values()) == ["pass"] * 7


def test_a_value_of_a_prompt_that_stays_in_place_is_kept_in_the_checks(project):
    project.write("ask.md", f"Write to {MAIL} about {{{{ input }}}}")
    project.write("cases.json", json.dumps([{"id": "a", "input": "bob@shop.example", "checks": {"mustInclude": MAIL}}]))
    project.run("import", "cases.json", "--provider", "echo", "--prompt", "ask.md")
    assert "bob@" not in project.check().case()["output"]


@pytest.mark.parametrize("files_written", range(1, 6))
@pytest.mark.parametrize("source", ["log.jsonl", "promptfooconfig.json"])
def test_an_import_that_is_killed_and_run_again_gives_one_suite(project, source, files_written):
    write_log(project, [Logged("Do you ship to Peru?"), Logged("Can I return shoes?")])
    project.write("promptfooconfig.json", json.dumps({**CONFIG, "tests": CONFIG["tests"][:2]}))
    # A forked child dies as a killed process does, with no chance to tidy up.
    if not (child := os.fork()):
        write, left = writing.write_atomically, iter(range(files_written - 1, -1, -1))
        writing.write_atomically = lambda *given: (write(*given), next(left) or os._exit(9))
        writing._load = lambda *_: os._exit(9)
        try:
            project.run("import", source, code=None)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    project.run("import", source)
    assert len({case.suite for case in load(project)}) == 1
    assert len(load(project)) == 2


def test_a_name_that_the_locale_cannot_spell_is_an_error_that_leaves_nothing(project):
    write_log(project, [Logged("Hi Zoë", system="You are Zoë.")])
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    before = set(project.root.rglob("*"))
    assert "Set PYTHONUTF8=1" in project.refused("import", "log.jsonl", env=ascii_only, own_process=True)
    assert set(project.root.rglob("*")) == before
    project.run("import", "log.jsonl", env={**ascii_only, "PYTHONUTF8": "1"}, own_process=True)
    assert load(project)[0].request.system == "You are Zoë."


@pytest.mark.parametrize(
    ("given", "config", "provider"),
    [
        ("openai:responses:gpt-6-luna", {"max_output_tokens": 50}, "openai-responses:gpt-6-luna"),
        ("google:gemini-3-flash", {"generationConfig": {"maxOutputTokens": 50}}, "gemini:gemini-3-flash"),
        ("bedrock:converse:amazon.nova-pro-v1:0", {"maxTokens": 50}, "bedrock:amazon.nova-pro-v1:0"),
        ("bedrock:us.anthropic.claude-haiku-5-5", {"max_tokens": 50}, "bedrock:us.anthropic.claude-haiku-5-5"),
    ],
)
def test_promptfoos_providers_of_each_vendor_are_called(project, server, given, config, provider):
    providers = [{"id": given, "config": config}]
    tests = [{"vars": {"text": "hi"}, "assert": [{"type": "contains", "value": "said"}]}]
    project.write("promptfooconfig.json", json.dumps({**CONFIG, "providers": providers, "tests": tests}))
    project.run("import", "promptfooconfig.json")
    assert project.check().case()["source"]["provider"] == provider
    assert ": 50" in json.dumps(server.requests[0].body)


def test_a_promptfoo_provider_with_a_server_of_its_own_is_asked_for(project):
    providers = [{"id": "openai:chat:llama3", "config": {"apiBaseUrl": "http://127.0.0.1:9/v1"}}]
    project.write("promptfooconfig.json", json.dumps({**CONFIG, "providers": providers}))
    assert "Answer with --provider" in project.refused("import", "promptfooconfig.json")
