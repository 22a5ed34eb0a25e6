"""Importing promptfoo configs. With `echo`, a test's variable is its reply."""

import json

import pytest

SCHEMA = {"type": "object", "required": ["a"]}
# An assertion, a reply that promptfoo passes, and one that it fails.
ASSERTIONS = [
    ({"type": "equals", "value": "yes"}, "yes", "yes "),
    ({"type": "equals", "value": 5.0}, "5", "5.0"),
    ({"type": "equals", "value": {"a": "{{ x }}"}}, '{ "a": "{{ x }}" }', '{"a": ""}'),
    ({"type": "equals", "value": "{{ n }}"}, "7", "7.0"),
    ({"type": "contains", "value": "a, b"}, "a, b", "A, b"),
    ({"type": "icontains", "value": "{{ city }}"}, "in OSLO", "in Bergen"),
    ({"type": "contains-any", "value": "a, b"}, "b", "c"),
    ({"type": "contains-all", "value": ["a", 2]}, "2a", "a"),
    ({"type": "icontains-any", "value": ["a", "b"]}, "B", "c"),
    ({"type": "icontains-all", "value": ["a", "{{ city }}"]}, "A oslo", "oslo"),
    ({"type": "starts-with", "value": "Hi"}, "Hi you", " Hi"),
    ({"type": "regex", "value": "^ok$"}, "ok", "no\nok"),
    ({"type": "regex", "value": "ok$"}, "so ok", "ok "),
    ({"type": "regex", "value": r"^\d\s\w$"}, "1\xa0a", "1 é"),
    ({"type": "regex", "value": r"\bx[^$\d]{e}"}, "éxy{e}", "xy"),
    ({"type": "regex", "value": r"(?<c>[\w-.])[^]\k<c>"}, "-\n-", "a.b"),
    ({"type": "is-json"}, "[1]", "```json\n[1]\n```"),
    ({"type": "is-json", "value": SCHEMA}, '{"a": 1}', 'So: {"a": 1}'),
    ({"type": "is-json", "value": "file://schema.json"}, '{"a": 1}', "{}"),
    ({"type": "contains-json"}, 'so {"a": 1} it is', "so [1]"),
    ({"type": "contains-json", "value": SCHEMA}, '{} or {"a": 1}', "so {}"),
    ({"type": "word-count", "value": 2}, "a -", "a - b"),
    ({"type": "word-count", "value": {"min": 2, "max": 3}}, "a b c", "a"),
    ({"type": "levenshtein", "value": "a"}, "a12345", "a12345 "),
    ({"type": "levenshtein", "value": "a", "threshold": 0}, "a", "b"),
]


def configure(project, **config):
    defaults = {"prompts": ["{{ reply }}"], "providers": ["echo"]}
    project.write("promptfooconfig.yaml", json.dumps(defaults | config, indent=1))


def test_each_assertion_and_its_negation_judge_as_in_promptfoo(project):
    tests, expected = [], {}
    for number, (assertion, good, bad) in enumerate(ASSERTIONS):
        for prefix, passing in (("", good), ("not-", bad)):
            for reply in (good, bad):
                name = f"{prefix}{assertion['type']}-{number}-{'good' if reply == good else 'bad'}"
                negated = {**assertion, "type": prefix + assertion["type"]}
                tests.append({"description": name, "vars": {"reply": reply}, "assert": [negated]})
                expected[name] = "pass" if reply == passing else "fail"
    project.write("schema.json", json.dumps(SCHEMA))
    configure(project, tests=tests, defaultTest={"vars": {"city": "Oslo", "n": 7}})
    project.run("import", "promptfooconfig.yaml")
    assert project.check(code=1).statuses == expected


def test_every_prompt_runs_with_every_provider(project, server):
    (project.root / "snapgold.toml").unlink()
    project.write("evals/p.txt", "\ufeffOne {{ q }}{{ extra }}\r\n---\r\nTwo {#note#}{{q}}\r\n")
    turns = '{"role": "system", "content": "S {{ tone }}"}, {"role": "user", "content": "U"}'
    project.write(
        "evals/chat.json",
        f'[{turns}, {{"role": "assistant", "content": "A"}}, {{"role": "user", "content": {{{{ q | dump }}}}}}]',
    )
    project.write("evals/tests.jsonl", '{"vars": {"q": ["x \\"y\\"", "{{ tone }} z"]}}\n')
    config = {
        "prompts": ["file://p.txt", "file://chat.json"],
        "providers": ["openai:a", {"id": "openai:chat:b", "config": {"temperature": 0}}],
        "defaultTest": {"vars": {"tone": "dry"}, "assert": [{"type": "latency", "threshold": 90000}]},
        "tests": "file://tests.jsonl",
    }
    project.write("evals/promptfooconfig.json", json.dumps(config))
    assert "12 cases into 6 suites" in project.run("import", "evals").out
    assert "max_latency: 90\n" in project.read("fixtures/promptfoo-p-2-b.yaml")
    project.check()
    sent = [
        (seen.body["model"], seen.body.get("temperature"), "|".join(turn["content"] for turn in seen.body["messages"]))
        for seen in server.requests
    ]
    prompts = [start + q for start in ("One ", "Two ", "S dry|U|A|") for q in ('x "y"', "dry z")]
    assert sorted(sent) == sorted((*model, prompt) for model in (("a", None), ("b", 0)) for prompt in prompts)


ROWS = [
    ["reply", "__expected1", "__expected2"],
    ["Note: hi", "Note: hi", ""],
    ["red", "contains-any: blue,red", "not-icontains:RED"],
    ["kitten", "levenshtein(3):sitting", "starts-with:kit"],
    ["007", "is-json", ""],
]


@pytest.mark.parametrize(("start", "separator", "end"), [("", ",", "\n"), ("\ufeffMy tests;;\r\n;;\r\n", ";", "\r\n")])
def test_csv_tests(project, start, separator, end):
    project.write("t.csv", start + "".join(separator.join(f'"{cell}"' for cell in row) + end for row in ROWS))
    configure(project, tests="file://t.csv")
    project.run("import", "promptfooconfig.yaml")
    assert project.check(code=1).statuses == {"note-hi": "pass", "red": "fail", "kitten": "pass", "007": "fail"}


def test_a_misnamed_column_of_assertions_is_pointed_out(project):
    project.write("t.csv", "reply,Expected\na,contains:a\n")
    configure(project, tests="file://t.csv")
    assert "`Expected` is a variable and checks nothing" in project.run("import", "promptfooconfig.yaml").out


def test_a_rubric_is_graded_by_the_configs_grader(project, server):
    rubric = {"type": "llm-rubric", "value": "Mentions {{ reply }}"}
    configure(
        project,
        defaultTest={"options": {"provider": "openai:chat:g"}},
        tests=[{"vars": {"reply": "tea"}, "assert": [rubric]}],
    )
    project.run("import", "promptfooconfig.yaml")
    server.always('{"pass": false}')
    assert project.check(code=1).statuses == {"tea": "fail"}
    assert (server.requests[0].body["model"], "Mentions tea" in server.requests[0].prompt) == ("g", True)


def test_all_that_is_left_out_is_listed_and_no_code_runs(project):
    project.write("code.py", "open('ran', 'w')")
    project.write("t.csv", "reply,__expected,__prefix\nx,similar(0.8):y,Hi\n")
    assertions = [
        {"type": "javascript", "value": "true"},
        {"type": "python", "value": "file://code.py"},
        {"type": "contains", "value": "a", "weight": 2},
        {"type": "equals", "value": "b", "transform": "output.trim()"},
        {"type": "regex", "value": r"\p{L}"},
        {"type": "icontains", "value": "{{ typo }}"},
        {"type": "cost"},
    ]
    configure(
        project,
        prompts=["{{ reply }}", "file://code.py:make"],
        providers=["ollama:x", {"id": "anthropic:messages:m", "config": {"temperature": 0, "apiKey": "dummy-secret"}}],
        extensions=["file://code.py:hook"],
        tests=[
            {"vars": {"reply": "a"}, "assert": assertions, "threshold": 0.5, "options": {"transform": "x"}},
            {"vars": {"reply": "file://code.py"}},
            "file://t.csv",
        ],
    )
    out = project.run("import", "promptfooconfig.yaml", code=1).out
    dropped = [line for line in out.splitlines() if line.startswith("dropped:")]
    words = (
        "javascript python weight equals regex icontains cost ollama temperature apiKey extensions threshold similar"
    )
    for word in [*(f"`{word}`" for word in words.split()), "`prefix`", "a prompt", "this test", "`transform` is left"]:
        assert sum(word in line for line in dropped) == 1, (word, dropped)
    assert "dummy-secret" not in out + project.read("fixtures/promptfoo.yaml")
    assert not (project.root / "ran").exists()


def test_a_config_cannot_copy_a_file_from_outside(project):
    project.write("../private.txt", "private")
    configure(project, tests=[{"vars": {"reply": "file://../private.txt"}}])
    assert "outside the project" in project.refused("import", "promptfooconfig.yaml")


def sent(project):
    cases = project.check(code=None)["cases"]
    return {f"{case['suite']}/{case['id']}": case["request"]["messages"][-1]["content"] for case in cases}


def test_a_test_gets_promptfoos_prompt_or_is_dropped(project):
    project.write("t.csv", "q,age\nchild,9\nadult,100\n")
    prompt = "{{ q }} {% if age > 17 %}old{% else %}young{% endif %}{% if docs %} with docs{% endif %}"
    configure(project, prompts=[prompt], tests=["file://t.csv", {"vars": {"q": "empty", "age": 1, "docs": []}}])
    out = project.run("import", "promptfooconfig.yaml", code=1).out
    assert 'this test is left out: promptfoo would send "mpty young with docs" where snapgold sends' in out
    assert sent(project) == {"promptfoo/child": "child young", "promptfoo/adult": "adult old"}


def test_each_prompt_is_imported_or_dropped_by_itself(project):
    prompts = ['{{ tone | default("calm") }}', "{{ q }}{{ tone }}", "{{ q | shout }}", "{{ 10 / 2 }}"]
    configure(project, prompts=prompts, tests=[{"vars": {"q": "a"}}])
    out = project.run("import", "promptfooconfig.yaml", code=1).out
    assert "a prompt is left out: the filter `shout`" in out
    assert 'a prompt is left out: promptfoo would send "5" where snapgold sends "5.0"' in out
    assert sent(project) == {"promptfoo-prompt/a": "calm", "promptfoo-prompt-2/a": "a"}


def test_files_of_variables_are_merged_and_found_from_the_file_that_names_them(project):
    project.write("vars/a.yaml", "first: one\nsecond: lost")
    project.write("vars/b.yaml", "second: two")
    project.write("tests/t.yaml", "- {description: beside, vars: ../vars/a.yaml}")
    tests = [{"description": "glob", "vars": "vars/*.yaml"}, "file://tests/t.yaml"]
    tests.append({"description": "list", "vars": ["vars/b.yaml", "file://vars/a.yaml"]})
    configure(project, prompts=["{{ first }} {{ second }}"], tests=tests)
    project.run("import", "promptfooconfig.yaml")
    assert sent(project) == {"promptfoo/glob": "one two", "promptfoo/beside": "one lost", "promptfoo/list": "one lost"}


def test_scenarios_pair_each_config_with_each_test(project):
    languages = [{"vars": {"language": "Dutch", "hello": "hoi"}}, {"vars": {"language": "Czech", "hello": "ahoj"}}]
    tests = [{"vars": {"word": "hoi"}, "assert": [{"type": "contains", "value": "{{ hello }}"}]}]
    configure(project, prompts=["{{ word }} in {{ language }}"], scenarios=[{"config": languages, "tests": tests}])
    project.run("import", "promptfooconfig.yaml")
    assert project.check(code=1).statuses == {"dutch-hoi": "pass", "czech-hoi": "fail"}


def test_a_providers_tools_are_sent(project, server):
    tool = {"type": "function", "function": {"name": "find", "parameters": {"type": "object", "properties": {}}}}
    project.write("tools.json", json.dumps([tool]))
    provider = {"id": "openai:m", "config": {"tools": "file://tools.json", "tool_choice": "auto"}}
    configure(project, providers=[provider], tests=[{"vars": {"reply": "a"}}])
    project.run("import", "promptfooconfig.yaml")
    project.run("update")
    body = server.requests[0].body
    assert (body["tools"][0]["function"]["name"], body["tool_choice"]) == ("find", "auto")


def test_a_case_that_keeps_only_a_limit_is_compared_with_a_golden(project):
    limit, code = {"type": "latency", "threshold": 90000}, {"type": "javascript", "value": "true"}
    tests = [{"vars": {"reply": "lost"}, "assert": [code]}, {"vars": {"reply": "also"}, "assert": [code]}]
    configure(project, defaultTest={"assert": [limit]}, tests=[*tests, {"vars": {"reply": "timed"}}])
    project.run("import", "promptfooconfig.yaml", code=1)
    assert project.check(code=1).statuses == {"lost": "new", "also": "new", "timed": "pass"}
