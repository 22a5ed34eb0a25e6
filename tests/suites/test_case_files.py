"""Case files and replay files, as programs, spreadsheets and people save them."""

import gzip
import json

import pytest
from loading import load, loaded_prompts, mistakes, prompts, write_suite

from snapgold.errors import SnapgoldError
from snapgold.providers.replay import ReplayRow, read_rows
from snapgold.records import ToolCall

TEMPLATE = "{{ input }}|{{ due_date }}"
EXPECTED = {"007": "Café, now|1.10", "b": "x|y"}
CSV = 'id,input,due_date\n007,"Café, now",1.10\nb,x,y\n'
ROWS = ['{"id": "007", "input": "Café, now", "due_date": 1.10}', '{"id": "b", "input": "x", "due_date": "y"}']
YAML = "- id: 007\n  input: Café, now\n  vars: {due_date: 1.10}\n- id: b\n  vars:\n    input: x\n    due_date: y\n"


def test_every_format_and_globs(project):
    files = {
        "cases/a.yaml": "- {id: yaml, input: one}",
        "cases/b.json": '[{"id": "json", "input": "two"}]',
        "cases/c.jsonl": '{"id": "jsonl", "input": "line\u2028break"}\n',
        "cases/deep/d.CSV": "id,input\ncsv,four",
        "cases/e.tsv": 'id\tinput\ntsv\t"five" inches',
        "cases/README.md": "Not cases.",
        "cases/~$d.csv": b"\x00\xff",
        "lone/named.json": '{"input": "six"}',
        "lone/also.yml": "input: seven",
        "UPPER.CSV": "id,input\nupper,eight",
    }
    for name, content in files.items():
        project.write(name, content)
    write_suite(project, "cases: [cases, 'lone\\*', '*.csv', {id: inline, input: nine}]")
    assert list(prompts(project).items()) == [
        *[("yaml", "one"), ("json", "two"), ("jsonl", "line\u2028break"), ("csv", "four"), ("tsv", '"five" inches')],
        *[("also", "seven"), ("named", "six"), ("upper", "eight"), ("inline", "nine")],
    ]


def test_a_spreadsheets_csv_reads_as_the_clean_file(project):
    big = "word; " * 34_000
    project.write("clean.csv", f"id,input\n007,Café\nbig,{big}\n")
    project.write("excel.csv", f'\ufeffTickets, March;\r\n;\r\n ID ;Input\r\n007;Café\r\n;\r\n\r\nbig;"{big}"\r\n;\r\n')
    project.replies({"007": "one", "big": "two"})
    project.suite("clean.csv")
    project.run("update")
    project.suite("excel.csv")
    assert project.check().statuses == {"007": "pass", "big": "pass"}
    project.write("excel.csv", 'id;input\r\n1;"two\r\nlines"\r\n2;a;b\r\n3\r\n')
    assert project.refused().splitlines() == [
        "error: excel.csv:4: this row has 3 cells and the header has 2. Quote a value that holds ';'.",
        "error: excel.csv:5: this row has 1 cell and the header has 2. Add the missing cells.",
    ]


SAME = {
    "sep-line.csv": "sep=;\n" + "id;input;due_date\n007;Café, now;1.10\nb;x;y",
    "old-mac.csv": CSV.replace("\n", "\r"),
    "doubled-returns.csv": CSV.replace("\n", "\r\r\n"),
    "header-case.csv": CSV.replace("id,input,due_date", "Id,INPUT,Due Date"),
    "header-camel.csv": CSV.replace("id,input,due_date", "id,ｉｎｐｕｔ,dueDate"),
    "spaces.csv": 'id, input, due_date\n007, "Café, now", 1.10\nb, x, y',
    "trailing-separators.csv": CSV.replace("\n", ",,\n"),
    "pandas-index.csv": ',id,input,due_date\n0,007,"Café, now",1.10\n1,b,x,y',
    "joined.csv": CSV.replace("b,x", "\ufeffid,input,due_date\nb,x"),
    "tabs.csv": "id\tinput\tdue_date\n007\tCafé, now\t1.10\nb\tx\ty",
    "markdown.csv": "| id  | input     | due_date |\n|-----|:--|---|\n| 007 | Café, now | 1.10 |\n| b   | x   | y |",
    "commas.tsv": CSV,
    "array.jsonl": f"[{','.join(ROWS)}]",
    "lines.json": "\n".join(ROWS),
    "commas.jsonl": ",\n".join(ROWS) + ",\n\n",
    "joined.ndjson": "".join(f"\ufeff{row}\r\n" for row in ROWS),
    "pretty.jsonl": "\n".join(ROWS).replace(', "', ',\n  "'),
    "key-case.json": f"[{','.join(ROWS)},]".replace('"id"', '"ID"').replace("due_date", "Due-Date"),
    "windows.yaml": "\ufeff---\r\n" + YAML.replace("\n", " \r\n") + "...\r\n",
    "comments.yml": "#cases\n" + YAML.replace("id: b", "id: b #second").replace("now", "now # see #12"),
}


@pytest.mark.parametrize("name", SAME)
def test_variants_give_the_same_cases(project, name):
    project.write(name, SAME[name])
    project.suite(name, prompt_text=TEMPLATE)
    assert loaded_prompts(project) == EXPECTED


REFUSED = {
    "latin.csv": (CSV.encode("cp1252"), ":2: this file is not UTF-8"),
    "utf16.csv": (CSV.encode("utf-16"), ":1: this file is not UTF-8"),
    "utf16-bare.jsonl": (ROWS[1].encode("utf-16-le"), ":1: this file is not UTF-8"),
    "book.xlsx": (b"PK", " is not a case file"),
    "no-header.csv": ("What is 2+2?,3,4,B", ":1: no header row has a column `due_date` or `input`. This row has `What"),
    "cut-off.jsonl.gz": (gzip.compress(ROWS[0].encode())[:-9], " is not a whole gzip file"),
    "twice.csv": ("id,input,Input\na,b,c", ":1: the column `input` is repeated"),
    "alike.csv": ("id,input,Due Date,due-date\na,b,c,d", ":2: `Due Date` and `due-date` are read as the same name"),
    "unclosed.csv": (CSV + 'c,"oops,1\nd,e,f', ":4: a quoted value is not closed"),
    "unnamed.csv": ("id,,input\na,lost,b", ":2: this row has a value in a column with no name"),
    "totals.csv": (CSV + "Total,,2.20", ":4: this looks like a row of totals"),
    "fenced.csv": (f"```csv\n{CSV}```", ":5: this row has 1 cell and the header has 3. Remove the ``` lines"),
    "header-only.csv": ("id,input\n", ":1: this file has no cases"),
    "bad-cell.csv": ("id,input,due_date,checks\na,b,c,\nd,e,f,contians: x", ":3: unknown check `contians`"),
    "empty.jsonl": ("", ":1: this file has no cases"),
    "comment.jsonl": ("// cases\n" + ROWS[0], ":1: not valid JSON: Expecting value at column 1. JSON has no comments"),
    "python.jsonl": ("{'id': 1}", "JSON needs double quotes"),
    "comma.json": ('{"id": 1,\n}', "Remove the comma"),
    "curly.json": ("{“id”: 1}", "curly quotes"),
    "path.json": ('{"input": "C:\\Users"}', "Write a backslash as \\\\"),
    "cut-off.jsonl": (ROWS[0][:-1] + "\n" + ROWS[1], "of the value that starts on line 1"),
    "nan.jsonl": (ROWS[0] + '\n{"id": NaN}', ":2: NaN is not JSON"),
    "huge.jsonl": ('{"id": 1e999}', ":1: 1e999 is too large"),
    "repeated.json": ('{"id": 1, "id": 2}', ":1: the key `id` is repeated"),
    "near-miss.json": ('{"input": "x", "cheks": []}', ":1: no template uses `cheks`. Did you mean `checks`?"),
    "wrapped.json": (f'{{"cases": [{ROWS[0]}]}}', "Remove `cases`"),
    "wrapped.yaml": ("cases:\n" + YAML, "Remove `cases`"),
    "lone.yaml": ("input: x\n\nplan: pro", ":3: a case has no key `plan`. Put variables under `vars`"),
    "hash.yaml": ("- id: a\n  input: Order #123 is late", ":2: YAML drops `#123`"),
    "channel.yaml": ("- id: é\n  input: Post in #general", ":2: YAML drops `#general`"),
    "colour.yaml": ("- id: a\n  input: #ff0000", ":2: YAML drops `#ff0000`"),
    "comma.yaml": ("- {id: a, vars: {input: Hello, world}}", ":1: `world` has no value"),
    "colon.yaml": (
        "- id: a\n  input: Error: disk full",
        ":2: mapping values are not allowed in this context. Put text",
    ),
    "bracket.yaml": ("- id: a\n  input: [URGENT] help", "quote text that starts with ["),
    "braces.yaml": ("- id: a\n  input: {{ name }}", ":2: a value that starts with {{ needs quotes"),
    "tab.yaml": ("- id: a\n\tinput: x", "spaces, not tabs"),
    "pasted.yaml": ("id: a\nvars:\n\xa0\xa0input: x", ":3: this line is indented with no-break spaces"),
    "path.yaml": ('- input: "C:\\Users"', "'single quotes'"),
    "escape.yaml": ("- id: é\n  input: \x1b[0m", ":2: YAML cannot hold the character U+001B"),
    "two.yaml": ("id: a\n---\nid: b", ":3: a second YAML document"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_ambiguous_or_broken_file_gets_a_message_that_names_the_cause(project, name):
    content, message = REFUSED[name]
    project.write(name, content)
    project.suite(name, prompt_text=TEMPLATE)
    told = mistakes(project)
    assert name in told
    assert message in told


def test_cells_hold_checks_tags_and_options(project):
    project.write(
        "c.csv",
        "id,input,checks,tags,options\n"
        'a,x,contains: 1.10,Smoke; slow,"{""compare"": ""exact""}"\nb,x,"- json: true\n- max_words: 5",,',
    )
    write_suite(project, "cases: c.csv")
    a, b = load(project)
    assert (a.contracts[0].check.phrases, a.tags, a.setup.rules.method) == ("1.10", ("Smoke", "slow"), "exact")
    assert (len(b.contracts), b.tags, b.setup.rules.method) == (2, (), "auto")
    assert list(prompts(project, "--tag", "smoke")) == ["a"]


def test_a_name_like_a_case_key_is_a_variable_where_a_template_uses_it(project):
    project.write("quiz.csv", "id,message,options\na,Pick,A: 1 B: 2")
    project.write("own.json", json.dumps({"tag": "t", "options": {"prompt_text": "{{ tag }}"}}))
    project.suite("quiz.csv", prompt_text="{{ message }} {{ options }}")
    project.write("fixtures/t.yaml", "cases: [own.json, {id: list, vars: {input: [1]}}]")
    assert loaded_prompts(project) == {"a": "Pick A: 1 B: 2", "own": "t", "list": "[1]"}


def test_a_duplicate_id_names_both_places(project):
    project.write("a.csv", "id,input\ncaf\u00e9,x")
    project.write("b.jsonl", '\n{"id": " cafe\\u0301 ", "input": "x"}')
    write_suite(project, "cases: [a.csv, b.jsonl]")
    assert mistakes(project) == "b.jsonl:2: the id `café` is already used at a.csv:2. Rename one."


def replayed(project, content, name="r.jsonl"):
    return [row for row, _ in read_rows(project.write(name, content), project.root)]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('\ufeff[{"ID": 7, " Output": "x", "notes": {}}]\r\n', ReplayRow("7", "x")),
        ('{"id": 1.10, "output": 2.50, "suite": 2026}', ReplayRow("1.10", "2.50", suite="2026")),
        ('{"id": "a", "output": {"ok": true}, "model": null}', ReplayRow("a", '{"ok": true}')),
        ('{"id": "a", "output": "x", "latency": "1.5", "cost": 0}', ReplayRow("a", "x", latency=1.5, cost=0)),
        ('{"id": "a", "output": null, "refusal": "I cannot"}', ReplayRow("a", "I cannot", refusal=True)),
        ('{"id": "a", "output": "\\ud83d"}', ReplayRow("a", "\\ud83d")),
        (
            '{"id": "a", "tool_calls": [{"id": "c", "function": {"name": "f", "arguments": "{\\"n\\": 1}"}}]}',
            ReplayRow("a", "", tool_calls=(ToolCall("f", {"n": 1}),)),
        ),
    ],
)
def test_replay_rows_as_other_programs_write_them(project, text, row):
    assert replayed(project, text) == [row]


def test_a_replayed_reply_that_was_cut_off_fails(project):
    project.suite()
    project.replies(a={"output": "half a", "finish_reason": "length"})
    assert project.check(code=1).statuses == {"a": "fail"}


def test_every_bad_replay_row_is_told(project):
    project.suite()
    project.write("replies.jsonl", '{"id": "a", "outputs": "x"}\n{"id": "a", "output": "x", "cost": "n/a"}\n{"id"')
    told = project.refused().splitlines()
    assert "replies.jsonl:1: this row has no `output`, but has `outputs`" in told[0]
    assert "replies.jsonl:2: `cost`: expected a number" in told[1]
    assert "replies.jsonl:3: not valid JSON" in told[2]
    with pytest.raises(SnapgoldError, match="not JSON Lines"):
        replayed(project, "id,output\na,x", "r.csv")
