"""`import LOGS`, through the command: the suite that it makes, and the calls that this suite then makes."""

import csv
import gzip
import io
import json
import random
import re
import shutil

import log_rows
import pytest
from loading import load
from log_rows import FIND_ORDER, SYSTEM, WRITERS, Logged, agent_trace, lines, litellm, said, write_log
from places import FROZEN

from snapgold import limits

QUESTIONS = [
    "Can I return worn shoes?",
    "Do you ship to Peru?",
    "My parcel arrived broken.",
    "How long does a refund take?",
    "Is the blue jacket waterproof?",
    "Please cancel my newsletter.",
    "Which sizes fit a toddler?",
    "The discount code was rejected.",
]
CALLS = [
    Logged("Can I return shoes to Café Noir?", "Yes.", trace="1"),
    Logged(["Hi", said("Hello {{ 7 * 7 }}"), "Do you ship to {{ place }}?"], trace="2", params={"top_p": 0.25}),
    *agent_trace("Where is order 41?", "shipped", "It has shipped."),
]
OTHER_FILES = ("fixtures", "prompts", "recordings")


def written(project, folders=("fixtures", "prompts")):
    files = (path for folder in folders for path in (project.root / folder).rglob("*") if path.is_file())
    return {path.relative_to(project.root).as_posix(): path.read_bytes() for path in files}


def inputs(project):
    return sorted(case.request.messages[-1].content for case in load(project))


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
def test_a_log_becomes_a_suite_that_makes_the_logged_calls(project, server, writer):
    project.run("import", write_log(project, CALLS, writer=writer), "--sample", 10)
    assert project.read("prompts/support-agent-for-acme-system.md") == f"{SYSTEM}\n"
    assert b"secret-header" not in b"".join(written(project).values())
    assert set(project.check(code=1).statuses.values()) == {"new"}
    sent = {seen.body["messages"][-1]["content"]: seen.body for seen in server.requests}
    assert sent == {call.turns[-1]["content"]: call.request for call in CALLS[:3]}
    project.run("update")
    assert list(project.check().statuses.values()) == ["pass"] * 3
    (agent,) = [case for case in load(project) if case.request.tools]
    assert agent.setup.options.tool_results == {"find_order": "shipped"}


@pytest.mark.parametrize("writer", [each for each in WRITERS if each is not log_rows.batch])
def test_a_logged_output_is_a_golden_only_once_it_is_approved(project, writer):
    project.write("snapgold.toml", "samples = 1")
    project.run("import", write_log(project, CALLS, writer=writer))
    assert project.goldens() == {}
    logged = ("--provider", "replay:recordings/logged.jsonl")
    report = project.check(*logged, code=1)
    assert sorted(case["output"] for case in report["cases"]) == ["Done.", "It has shipped.", "Yes."]
    project.run("update", *logged)
    assert any(b"find_order" in content and b"It has shipped." in content for content in project.goldens().values())


def test_a_batchs_output_file_gives_the_outputs(project):
    write_log(project, CALLS[:2], "in.jsonl", log_rows.batch)
    answers = [{"custom_id": call.trace, "response": {"body": call.completion}, "error": None} for call in CALLS[1::-1]]
    project.write("out.jsonl", lines(answers))
    assert "import its input file with it" in project.refused("import", "out.jsonl")
    project.run("import", "out.jsonl", "in.jsonl")
    rows = map(json.loads, project.read("recordings/logged.jsonl").splitlines())
    assert {row["id"][:6]: row["output"] for row in rows} == {"can-i-": "Yes.", "do-you": "Done."}


def as_csv(rows, separator):
    writer = csv.DictWriter(file := io.StringIO(), list(rows[0]), delimiter=separator)
    writer.writeheader()
    writer.writerows({**row, "modelParameters": json.dumps(row["modelParameters"])} for row in rows)
    return file.getvalue()


ROWS = list(map(log_rows.langfuse, CALLS))
SAVED = {
    "zipped.jsonl.gz": gzip.compress(lines(ROWS).encode()),
    "zipped-unnamed.jsonl": gzip.compress(lines(ROWS[:2]).encode()) + gzip.compress(lines(ROWS[2:]).encode()),
    "windows.jsonl": "\ufeff" + lines(ROWS).replace("\n", "\r\n\r\n"),
    "old-mac.jsonl": lines(ROWS).replace("\n", "\r"),
    "reversed.ndjson": lines(ROWS[::-1]),
    "list.json": json.dumps(ROWS),
    "pretty.json": json.dumps(ROWS, indent=2),
    "a-row-a-line.json": "[" + ",\n".join(map(json.dumps, ROWS)) + "]",
    "jq.json": "\n".join(json.dumps(row, indent=1) for row in ROWS),
    "api-page.json": json.dumps({"data": ROWS, "meta": {"page": 1}}),
    "trace.json": json.dumps({"trace": {"input": "x"}, "observations": ROWS}, indent=2),
    "nan.jsonl": lines({**row, "cost": float("nan")} for row in ROWS),
    "floats.jsonl": lines(ROWS).replace('"40"', "40.0"),
    "table.csv": as_csv(ROWS, ","),
    "excel.csv": "\ufeff" + as_csv(ROWS, ";"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_saved_another_way_gives_the_same_suite(project, name):
    project.write(f"other/{name}", SAVED[name])
    project.write("other/snapgold.toml", "")
    assert "skipped" not in project.run("import", name, cwd="other").out
    project.run("import", write_log(project, CALLS, writer=log_rows.langfuse))
    other = written(project, [f"other/{folder}" for folder in OTHER_FILES])
    assert {path.removeprefix("other/"): content for path, content in other.items()} == written(project, OTHER_FILES)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("utf16.jsonl", lines(ROWS).encode("utf-16"), "utf16.jsonl:1: this file is not UTF-8"),
        ("runs.parquet", b"PAR1\0\0", "is a Parquet file. Save the log as JSON Lines"),
        ("cut.jsonl.gz", gzip.compress(lines(ROWS).encode())[:-20], "is not a whole gzip file"),
        ("cut.json", json.dumps(ROWS, indent=1)[:-30], "not valid JSON"),
        ("empty.jsonl", "", "holds no call to import"),
        ("other.jsonl", '{"level": "info"}\n', "skipped 1 row: in no format that is known"),
        ("bare.jsonl", '{"attributes": {"gen_ai.request.model": "m"}}', "skipped 1 row: the prompt was not logged"),
    ],
)
def test_a_log_that_cannot_be_read_gets_a_message_that_names_the_cause(project, name, content, message):
    project.write(name, content)
    assert message in project.refused("import", name, "--sample", 5)
    assert written(project) == {}


def test_skipped_rows_are_counted_by_reason(project):
    good = litellm(CALLS[0])
    image = {"role": "user", "content": [{"type": "image_url", "image_url": {"url": "http://127.0.0.1:9/a.png"}}]}
    odd = [
        *[{**good, "status": "failure"}] * 2,
        {**good, "call_type": "aembedding"},
        {**good, "messages": [{"role": "user", "content": "redacted-by-litellm"}]},
        {**good, "messages": [image]},
        {**good, "messages": [{"role": "assistant", "tool_calls": 5}]},
    ]
    project.write("log.jsonl", b'al": 1}\n' + lines([good, *odd]).encode() + b'{"a": "caf\xe9"}\n')
    assert project.run("import", "log.jsonl").out.split("\n\n")[0].splitlines() == [
        "read 1 LiteLLM call",
        "skipped 2 rows: the call failed (first at log.jsonl:3)",
        "skipped 1 row: not valid JSON (at log.jsonl:1)",
        "skipped 1 row: not a call of a chat model (at log.jsonl:5)",
        "skipped 1 row: the prompt was not logged (at log.jsonl:6)",
        "skipped 1 row: it holds an image, a file or another part that is not text (at log.jsonl:7)",
        "skipped 1 row: a field has an unexpected type (at log.jsonl:8)",
        "skipped 1 row: not UTF-8 (at log.jsonl:9)",
    ]


def test_format_reads_one_kind_of_row(project):
    project.write("log.jsonl", lines([litellm(Logged(QUESTIONS[0])), log_rows.otel(Logged(QUESTIONS[1]))]))
    assert "Did you mean `litellm`?" in project.refused("import", "log.jsonl", "--format", "litelm")
    project.run("import", "log.jsonl", "--format", "litellm")
    assert inputs(project) == QUESTIONS[:1]


def test_a_log_past_a_limit_is_refused(project):
    with project.write("huge.jsonl", lines(ROWS)).open("r+b") as file:
        file.truncate(limits.LOG_BYTES + 1)
    assert "past the log size limit of 4 GB" in project.refused("import", "huge.jsonl")
    project.write("row.jsonl.gz", gzip.compress(b" " * (limits.LOG_ROW_BYTES + 1), 1))
    assert "past the limit of 64 MB for one row" in project.refused("import", "row.jsonl.gz")


def near_identical(number):
    names = random.Random(0).choices(["Ann", "Bo", "Cy", "Dee", "Eli", "Flo", "Gus", "Hal"], k=number)
    return [f"Hello, where is my order A{1000 + at}? It is late again. Thanks, {name}" for at, name in enumerate(names)]


@pytest.mark.parametrize("common", [300, 5000])
def test_rare_calls_are_kept_and_near_duplicates_collapse(project, common):
    rare = ["My order caught fire", "注文をキャンセルしたいです"]
    texts = near_identical(common)
    texts[common // 2 : common // 2] = rare
    project.run("import", write_log(project, map(Logged, texts)), "--sample", 10)
    assert inputs(project)[1:] == rare


def test_a_small_sample_takes_from_each_prompt_and_from_each_common_kind(project):
    refunds = [f"I want my money back for invoice {number}" for number in range(40)]
    calls = [*map(Logged, [*near_identical(60), *refunds, *QUESTIONS]), Logged("Hund", system="Translate to French.")]
    project.run("import", write_log(project, calls), "--sample", 4)
    starts = [text[:5] for text in inputs(project)]
    assert len(starts) == 4
    assert {"Hello", "I wan", "Hund"} < set(starts)


def test_what_varies_in_a_prompt_becomes_variables(project):
    system = "You sort tickets for {{ shop }}.\nToday is 2026-12-0%d. Customer: %s. Reply with one word only.\n"
    calls = [
        Logged(f"Sort this.\n<ticket>{text}</ticket>", system=system % (day, name))
        for day, name, text in zip((1, 2, 3), ("Ann Lee", "Bo", "Cy de la Rue"), QUESTIONS, strict=False)
    ]
    project.run("import", write_log(project, calls), "--name", "sort")
    assert "Customer: {{ customer }}. Reply" in project.read("prompts/sort-system.md")
    assert project.read("prompts/sort.md") == "Sort this.\n<ticket>{{ input }}</ticket>\n"
    found = {(case.request.system, case.request.messages[0].content) for case in load(project)}
    assert found == {(call.system, call.turns[0]["content"]) for call in calls}


def test_prompts_that_are_merely_alike_stay_apart(project):
    systems = [f"You are the {job} bot of Acme. Be brief, and never promise a date." for job in ("sales", "help", "HR")]
    calls = [Logged(text, system=system) for system in systems for text in QUESTIONS[:3]]
    for start in ("Summarise this ticket: ", "Translate this into French: "):
        calls += [Logged(start + text, system="") for text in QUESTIONS[:3]]
    project.run("import", write_log(project, calls))
    suites = {"sales-bot-of-acme", "help-bot-of-acme", "hr-bot-of-acme", "summarise-this-ticket"}
    assert {case.suite for case in load(project)} == {*suites, "translate-this-into-french"}


def test_a_traces_conversation_is_one_case(project):
    turns = ["Hi", said("Hello."), "Do you ship to Peru?", said("Yes."), "How much is it?"]
    calls = [Logged(turns[:end], trace="one") for end in (1, 5, 3)]
    project.run("import", write_log(project, calls))
    (case,) = load(project)
    assert len(case.request.messages) == 5


def test_logged_text_is_never_run(project, server):
    project.write("boom.py", "open('ran', 'w')\ndef go(arguments): pass")
    text = "{% include 'snapgold.toml' %}{{ 7 * 7 }}{% endraw %}"
    calls = agent_trace(text, "python:boom:go", "Ok.", system=text)
    project.run("import", write_log(project, [*calls, Logged([text, said(text), QUESTIONS[0]], system=text)]))
    project.check(code=1)
    assert {turn["content"] for seen in server.requests for turn in seen.body["messages"]} == {text, QUESTIONS[0]}
    assert not any(case.setup.tool_results and case.setup.tool_results.references for case in load(project))
    assert not (project.root / "ran").exists()


def test_personal_data_gets_the_same_stand_in_everywhere(project):
    secrets = ["ann.lee@shop.example", "415-555-2671", "4111 1111 1111 1111", "sk-test" + "A1b2" * 6]
    question = f"I am {secrets[0]}, on {secrets[1]}. Card {secrets[2]}, key {secrets[3]}."
    calls = agent_trace(question, json.dumps({"note": f"To:\n{secrets[0]}"}), f"I wrote to {secrets[0]}.")
    out = project.run("import", write_log(project, calls)).out
    assert "replaced with stand-ins: 1 e-mail address, 1 phone number, 1 card number, 1 key" in out
    assert "names, street addresses and the like cannot be found" in out
    stored = b"".join(written(project, OTHER_FILES).values()).decode()
    assert not [word for word in (*secrets, "ann-lee", "2671") if word in stored + out]
    stand_in = inputs(project)[0].split()[2].rstrip(",")
    assert set(re.findall(r"user-\w+@[\w.]*\w", stored)) == {stand_in}
    project.run("import", "log.jsonl", "--keep-personal-data", "--name", "raw")
    assert question in inputs(project)


def test_newer_logs_add_only_what_is_new_and_keep_every_edit(project):
    old = list(map(Logged, QUESTIONS[:6]))
    project.run("import", write_log(project, old), "--sample", 3, "--name", "s")
    first = written(project)
    assert "Nothing is new" in project.run("import", "log.jsonl", "--sample", 3).out
    assert written(project) == first

    settings, deleted, reworded, kept = project.read("fixtures/s.yaml").split("  - id: ")
    reworded = reworded.replace("input: ", "input:   Edited. ")
    edited = f"{settings}  # Mine.\n  - id: renamed-{reworded}  - id: {kept}\n# Last.\nchecks: [ {{max_words: 50}} ]\n"
    project.write("fixtures/s.yaml", edited)
    project.write("prompts/s-system.md", "My own prompt.")
    before = inputs(project)
    newer = [*old, Logged(QUESTIONS[6], params={"max_tokens": 7}), Logged(QUESTIONS[0] + " 2")]
    assert "Added 1 case to s." in project.run("import", write_log(project, newer), "--sample", 3).out
    assert inputs(project) == sorted([*before, QUESTIONS[6]])
    start, end = edited.split("\n# Last.")
    assert project.read("fixtures/s.yaml").startswith(start)
    assert project.read("fixtures/s.yaml").endswith(f"\n# Last.{end}")
    assert {case.request.system for case in load(project)} == {"My own prompt."}

    project.run("import", "log.jsonl", "--sample", 20)
    assert len(inputs(project)) == 6
    assert deleted.split("input: ")[1].strip() not in inputs(project)


def test_the_first_format_of_an_imports_memory_is_still_read(project):
    shutil.copytree(FROZEN / "imported-1", project.root, dirs_exist_ok=True)
    assert "Nothing is new" in project.run("import", "log.jsonl").out
    newer = write_log(project, [Logged(f"{QUESTIONS[0]} 2"), Logged(QUESTIONS[2])], writer=log_rows.plain)
    assert "Added 1 case to s." in project.run("import", newer, "--sample", 3, "--provider", "echo").out


def test_a_suite_of_the_users_own_is_never_touched(project):
    project.suite(name="support-agent-for-acme", provider="echo")
    before = project.read("fixtures/support-agent-for-acme.yaml")
    write_log(project, CALLS)
    assert "choose another --name" in project.refused("import", "log.jsonl", "--name", "support-agent-for-acme")
    assert "into support-agent-for-acme-2" in project.run("import", "log.jsonl").out
    assert project.read("fixtures/support-agent-for-acme.yaml") == before


def test_params_follow_the_provider(project, server):
    schema = {"type": "object", "properties": {"a": {"type": "string"}}}
    reply_format = {"type": "json_schema", "json_schema": {"name": "r", "schema": schema}}
    params = {"max_completion_tokens": 7, "stop": "END", "seed": 1, "stream": True, "response_format": reply_format}
    write_log(project, [Logged("Hi", params=params, tools=[FIND_ORDER], model="mistral-large")], writer=log_rows.plain)
    assert "Answer with --provider" in project.refused("import", "log.jsonl")
    assert "`seed` is left out" in project.run("import", "log.jsonl", "--provider", "anthropic:m").out
    (case,) = load(project)
    assert (case.setup.source.params, case.request.output_schema) == (
        {"max_tokens": 7, "stop_sequences": ["END"]},
        schema,
    )


@pytest.mark.parametrize("flags", [(), ("--system", "s.md")])
def test_a_row_whose_input_is_a_list_of_messages_is_a_conversation(project, flags):
    turns = [{"role": "user", "content": "Hi"}, said("Hello."), {"role": "user", "content": "Bye"}]
    project.write("log.jsonl", lines([{"id": "a", "input": turns, "output": "Bye."}]))
    project.write("s.md", "Be kind.")
    project.run("import", "log.jsonl", "--provider", "echo", *flags)
    (case,) = load(project)
    assert [message.content for message in case.request.messages] == ["Hi", "Hello.", "Bye"]
