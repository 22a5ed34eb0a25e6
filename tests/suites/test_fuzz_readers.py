"""Whatever a file holds, a reader gives a value or a `SnapgoldError`. Seeded, so each run tries the same inputs."""

import csv
import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
import yaml
from hypothesis import example, given
from hypothesis import strategies as st
from workspace import Workspace

from snapgold.checks.registry import CHECKS
from snapgold.engine.options import RunOptions
from snapgold.engine.plan import plan
from snapgold.errors import Place, Problems, SnapgoldError
from snapgold.providers.replay import read_rows
from snapgold.reading.code import fenced_blocks
from snapgold.records import Fingerprint, Golden, Output, Source, ToolCall
from snapgold.scoring.shape import shape_of
from snapgold.store import golden_format
from snapgold.suites.conversation import read_tools, read_turns
from snapgold.suites.options import Options, Settings
from snapgold.suites.project import open_project
from snapgold.suites.readers.json_file import json_items
from snapgold.suites.readers.table_file import table_rows
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.suites.templates.rendering import Renderer
from snapgold.suites.templates.tags import COMMENT_START
from snapgold.typed import plain, read_settings


def soup(*pieces):
    """Text made of a format's own marks, which gets much further into a parser than random characters."""
    common = ["\n", " ", "a", "é", "1", "1.10", "1e999", '"', "\\", "\0", "\u2028", "\ufeff", "9" * 5000]
    return st.lists(st.sampled_from([*pieces, *pieces, *common]), max_size=20).map("".join)


def data(*words, keys=()):
    scalars = st.sampled_from([None, True, False, 0, -1, 2, 0.5, 10**40, "", " ", "\0", "é", *words])
    return st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["", *keys]), inner, max_size=3),
        max_leaves=8,
    )


def storable(value):
    """What was read ends up in requests, hashes and reports."""
    json.dumps(msgspec.to_builtins(value), allow_nan=False, ensure_ascii=False).encode()


json_data = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
JSON_MARKS = (*"{}[],:", '"id"', '"a":', "null", "NaN", '"\\ud83d"', "[" * 200)


@given(
    soup(*"[]{},#|>'!?%", "- ", ": ", "k: ", "&a ", "*a", "<<: ", "---\n", "!!str ", "\t", "\n  ", '"\\ud83d"', "\x85")
)
@example("a: \udc80")
def test_yaml(text):
    with suppress(SnapgoldError):
        storable(plain(read_yaml(text, "f")))


@given(json_data.filter(lambda value: "e+" not in json.dumps(value) and "e-" not in json.dumps(value)), st.booleans())
@example({"\xa0": None}, False)
def test_yaml_with_quoted_text_reads_back(value, flow):
    class Quoting(yaml.SafeDumper):
        def represent_str(self, text):
            return self.represent_scalar("tag:yaml.org,2002:str", text, style='"')

    Quoting.add_representer(str, Quoting.represent_str)
    assert plain(read_yaml(yaml.dump(value, Dumper=Quoting, default_flow_style=flow), "f")) == value


@given(soup(*JSON_MARKS))
def test_json(text):
    with suppress(SnapgoldError):
        storable([plain(item) for _, item in json_items(text, "f")])


@given(st.lists(st.dictionaries(st.text(), json_data, max_size=3), max_size=3), st.booleans())
def test_json_lines_read_back_with_their_lines(rows, ascii_only):
    text = "\n".join(json.dumps(row, ensure_ascii=ascii_only) for row in rows)
    assert [(place.line, plain(item)) for place, item in json_items(text, "f")] == list(enumerate(rows, 1))


@given(soup(*",;\t|\r", "id", '"id"', "id,input\n", "Total", "---"))
def test_tables(text):
    with suppress(SnapgoldError):
        assert all("id" in row for _, row in table_rows(text, "f", Problems(), "id".__eq__, ["id"]))


@given(st.lists(st.text(st.sampled_from(list(',;\t|" \naé-\u2028'))), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_a_table_reads_back(cells, separator):
    rows = [{"id": f"r{number}", "input": cell} for number, cell in enumerate(cells)]
    writer = csv.DictWriter(file := io.StringIO(), ["id", "input"], delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    assert [row for _, row in table_rows(file.getvalue(), "f", Problems(), "id".__eq__)] == rows


INNER_KEYS = ("regex", "json", "pick", "fenced", "python", "provider", "input", "output", "compare", "tolerance", "$.a")
WORDS = ("auto", "Exact", "yes", "nan", "inf", "1e999", "$.a", "$[", "(", "uuid", "2 of 3", "a:b", "..", "*", "x" * 300)


@given(st.dictionaries(st.sampled_from(Settings.__struct_fields__), data(*WORDS, keys=INNER_KEYS), max_size=4))
def test_typed_conversion(given):
    storable(Settings(**read_settings(given, Settings, Place("f"), Problems())))


TURN_WORDS = ("user", "assistant", "tool", "system", "text", "tool_use", "tool_result", '{"a": 1e999}', '"\\ud83d"')
TURN_KEYS = ("role", "content", "type", "text", "id", "name", "input", "arguments", "function", "tool_use_id", "user")
loose = data(*TURN_WORDS, keys=(*TURN_KEYS, "parameters", "input_schema", "strict"))
blocks = st.lists(
    st.fixed_dictionaries(
        {"type": st.sampled_from(TURN_WORDS[4:7]), "name": st.just("f") | loose},
        optional=dict.fromkeys(("id", "text", "input", "content", "tool_use_id"), loose),
    ),
    max_size=2,
)
turns = st.lists(
    st.fixed_dictionaries(
        {"role": st.sampled_from(TURN_WORDS[:4])},
        optional={"content": loose | blocks, "tool_calls": loose | blocks, "tool_call_id": loose},
    )
    | loose,
    max_size=3,
)


@given(turns | blocks | loose)
def test_turns_and_tools(entries):
    for reader in (read_turns, read_tools):
        with suppress(SnapgoldError):
            storable(reader(entries))


TEMPLATE_MARKS = ("{{ ", " }}", "{% ", " %}", COMMENT_START, "#}", "if ", "endif", "raw", "endraw", "include ", "'p'")
EXPRESSION_MARKS = (
    *"()[]{}.,:~+*/%'",
    "o",
    "o.k",
    "l",
    "nope",
    "|xml",
    "|tojson",
    "|items",
    "|first",
    ".get(",
    "range",
)


@given(
    soup(*TEMPLATE_MARKS)
    | soup(*EXPRESSION_MARKS).map("{{{{ {} }}}}".format)
    | soup("'p'", "o", "[", "]").map("{{% include {} %}}".format)
)
@example("{{ l.index(9) }}{{ o.get([]) }}")
def test_templates(source):
    renderer = Renderer(Path(__file__).parent.resolve(), "prompts")
    with suppress(SnapgoldError):
        storable(renderer.render(renderer.from_text(source, Place("f", 1)), {"a": "x", "o": {"k": 1}, "l": [1]}))


anything = data(*WORDS, "{{ input }}", "{{ no }}", "{%", "replay:r", "openai:m", keys=(*INNER_KEYS, "type", "$ref"))
options = st.dictionaries(st.sampled_from(Options.__struct_fields__), anything, max_size=2)
checks = st.lists(
    st.dictionaries(st.sampled_from([*CHECKS, "field", "name", "ignore_case"]), anything, max_size=2), max_size=2
)
cases = st.fixed_dictionaries(
    {"id": st.just("a") | anything, "input": anything},
    optional={"vars": anything, "tags": anything, "messages": turns, "checks": checks | anything, "options": options},
)


@given(options, checks, st.lists(cases, max_size=2) | anything, st.booleans())
def test_whole_suites(settings, shared_checks, listed, in_a_file):
    with tempfile.TemporaryDirectory() as folder, suppress(SnapgoldError):
        project = Workspace(Path(folder))
        project.write("snapgold.toml", "provider = 'openai:m'")
        project.write("c.json", json.dumps(listed))
        suite = {**settings, "checks": shared_checks, "cases": "c.json" if in_a_file else listed}
        project.write("fixtures/s.yaml", json.dumps(suite))
        for trial in plan(open_project(project.root), RunOptions()):
            storable([trial.case.request, trial.case.vars, trial.source, trial.case.setup.templates])


ROW_KEYS = ("suite", "model", "tool_calls", "refusal", "cut_off", "latency", "cost", "finish_reason")


@given(
    st.fixed_dictionaries({"id": loose, "output": loose}, optional=dict.fromkeys(ROW_KEYS, loose | blocks | anything))
)
def test_replay_rows(item):
    with tempfile.TemporaryDirectory() as folder, suppress(SnapgoldError):
        path = Workspace(Path(folder)).write("r.jsonl", json.dumps(item))
        storable([row.reply() for row, _ in read_rows(path, path.parent)])


GOLDENS = [
    golden_format.render(Golden("a", output, Fingerprint("0" * 64, {"messages": "1"}), Source("p:m", {"seed": 1})))
    for output in (Output('{"a":1}'), Output("\x1b\r\nb\r\n", (ToolCall("f", {"n": 1}),)))
]


@given(
    st.sampled_from(GOLDENS), st.integers(0, 330), st.integers(0, 6), soup(*JSON_MARKS, "\\u{d800}", "\\ud83d", "---\n")
)
def test_damaged_goldens(text, at, cut, inserted):
    with suppress(SnapgoldError):
        golden, _ = golden_format.parse((text[:at] + inserted + text[at + cut :]).encode(), "f")
        storable(golden)


@given(soup(*JSON_MARKS, "```", "```json\n", "~~~", "\n```\n", "Here: "))
def test_the_shape_of_a_reply(text):
    with suppress(SnapgoldError):
        shape = shape_of(text)
        assert shape.is_json == isinstance(shape.value, dict | list)
    assert all(block.code in text[block.start : block.end] for block in fenced_blocks(text))
