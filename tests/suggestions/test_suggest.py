"""`suggest`, through the command: what it proposes, what it holds back, and what `--apply` writes."""

import json
import random
import time
import uuid

import pytest
import yaml

PRIORITIES = ["high", "low", "low", "high", "critical", "low"]
SUITE = """\
# Sorts tickets.
system_text: >
  Reply as JSON. The priority is critical, high, medium or low.
provider:   replay:replies.jsonl   # recorded
samples: 5

# The tickets.
cases: cases.csv
"""


def an_id(*seed):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(seed)))


def ticket(case, sample, **changes):
    fields = {"id": an_id(case, sample), "priority": PRIORITIES[case], "confidence": 0.5 + case / 20}
    return json.dumps(fields | changes)


def store(project, make, cases=6, samples=5, **settings):
    """`make` gives an output from the numbers of its case and its sample."""
    project.suite([f"c{case}" for case in range(cases)], samples=samples, **settings)
    project.replies({f"c{case}": [make(case, sample) for sample in range(samples)] for case in range(cases)})
    project.run("update", "--fresh")


def proposed(project, *arguments):
    """What is printed under the heading is YAML."""
    block = project.run("suggest", *arguments).out.split("\n\n")[0]
    return yaml.safe_load(block.partition("\n")[2]) or {}


def checks(project, *keys):
    return [check for check in proposed(project).get("checks", []) if any(key in check for key in keys)]


@pytest.fixture
def triage(project):
    project.write("fixtures/s.yaml", SUITE)
    project.write("cases.csv", "id,input\n" + "".join(f"c{case},Ticket {case}\n" for case in range(6)))
    project.replies({f"c{case}": [ticket(case, sample) for sample in range(5)] for case in range(6)})
    project.run("update")
    (project.root / "replies.jsonl").unlink()
    return project


def test_it_shows_each_proposal_under_its_evidence_and_writes_nothing(triage):
    out = triage.run("suggest").out
    assert "fixtures/s.yaml  30 stored outputs of 6 cases" in out
    assert "  # The prompt lists these. Seen: low (15), high (10), critical (5)\n  - field: $.priority\n" in out
    types = {"id": {"type": "string"}, "priority": {"type": "string"}, "confidence": {"type": "number"}}
    assert proposed(triage) == {
        "checks": [
            {"json": True},
            {"name": "keys and types", "json_schema": {"type": "object", "required": list(types), "properties": types}},
            {"field": "$.priority", "one_of": ["critical", "high", "medium", "low"]},
            {"field": "$.confidence", "min": 0, "max": 1},
        ],
        "ignore": ["$.id"],
    }
    assert triage.read("fixtures/s.yaml") == SUITE


def test_apply_only_adds_lines_and_a_second_time_adds_none(triage):
    goldens, shown = triage.goldens(), proposed(triage)
    assert "Wrote 5 proposals into fixtures/s.yaml" in triage.run("suggest", "--apply").out
    start, end = SUITE.split("\n# The tickets")
    text = triage.read("fixtures/s.yaml")
    assert yaml.safe_load(text.removeprefix(start).removesuffix(f"\n# The tickets{end}")) == shown
    assert "Nothing to propose" in triage.run("suggest", "--apply").out
    assert (triage.read("fixtures/s.yaml"), triage.goldens()) == (text, goldens)


def test_the_applied_checks_pass_good_outputs_and_fail_broken_ones(triage):
    triage.run("suggest", "--apply")
    outputs = [
        ticket(0, 9),
        f"```json\n{ticket(1, 9)}\n```",
        ticket(2, 9, priority="P3"),
        ticket(3, 9, confidence=65),
        json.dumps({"priority": "critical", "confidence": 0.7}),
        ticket(5, 9),
    ]
    triage.replies({f"c{case}": [output] * 5 for case, output in enumerate(outputs)})
    assert list(triage.check(code=1).statuses.values()) == ["pass", "fail", "fail", "fail", "fail", "pass"]


def test_one_odd_sample_of_a_case_that_was_not_selected_holds_a_proposal_back(project):
    store(project, lambda case, sample: f"```json\n{ticket(5, 4)}\n```" if (case, sample) == (5, 4) else ticket(0, 0))
    assert [list(check)[-1] for check in proposed(project, "s/c0")["checks"]] == ["json_schema", "max"]


def test_what_the_suite_already_checks_is_not_proposed(project):
    schema = {"properties": {"priority": {"enum": PRIORITIES}}}
    own = [{"json": True}, {"field": "$.confidence", "max": 1}]
    store(project, ticket, output_schema=schema, checks=own, masks=["uuid"])
    assert proposed(project) == {}


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        (["eu", "us", "eu", "us", "eu", "asia"], ["asia", "eu", "us"]),
        (["Oslo", "Rome", "Lima", "Bern", "Oslo", "Rome"], None),
        (["eu", "eu", "eu", "eu", "us", "asia"], None),
        (["eu"] * 6, None),
        (["{{ a }}", "us"] * 3, None),
        (["x{{a}}", "us"] * 3, None),
    ],
)
def test_labels_that_the_prompt_does_not_list_must_be_few_and_shared(project, values, labels):
    store(project, lambda case, sample: json.dumps({"region": values[case]}))
    assert checks(project, "one_of") == ([{"field": "$.region", "one_of": labels}] if labels else [])


def test_a_label_that_came_once_hints_at_others(project):
    store(project, lambda case, sample: "maybe" if (case, sample) == (0, 3) else ["yes", "no"][case % 2])
    assert checks(project, "one_of") == []


def test_labels_of_the_whole_text_of_an_extracted_field_and_of_a_list(project):
    store(project, lambda case, sample: PRIORITIES[case].title(), system_text="Say one of: low | high | critical.")
    assert checks(project, "one_of") == [{"one_of": ["low", "high", "critical"], "ignore_case": True}]
    extract = {"team": {"regex": r"Team: (\w+)"}}
    store(project, lambda case, sample: f"I think so. Team: {'ab'[case % 2]}", extract=extract)
    assert checks(project, "one_of") == [{"field": "team", "one_of": ["a", "b"]}]
    store(project, lambda case, sample: json.dumps([{"tag": "a"}, {"tag": "b"}][: case % 3]))
    assert checks(project, "field") == [{"field": "$[*].tag", "json_schema": {"items": {"enum": ["a", "b"]}}}]


@pytest.mark.parametrize(
    ("key", "values", "prompt", "bounds"),
    [
        ("stars", [2, 3, 4], "Give stars from 1 to 5.", (1, 5)),
        ("stars", [2, 3, 7], "Give stars from 1 to 5.", None),
        ("risk_score", [20, 55, 70], "", (0, 100)),
        ("risk_score", [2, 5, 12], "", None),
        ("amount", [0.2, 0.5, 0.9], "Write 1-3 sentences.", None),
    ],
)
def test_bounds_are_a_known_scale_and_never_the_values_so_far(project, key, values, prompt, bounds):
    store(project, lambda case, sample: json.dumps({key: values[case % 3]}), system_text=prompt)
    assert [(check["min"], check["max"]) for check in checks(project, "min")] == ([bounds] if bounds else [])


def test_prose_gets_wide_limits(project):
    store(project, lambda case, sample: "word " * (40 + case + sample))
    assert proposed(project) == {"checks": [{"refusal": False}, {"min_words": 20}, {"max_words": 100}]}


def test_a_suite_where_a_refusal_is_right_may_still_refuse(project):
    store(project, lambda case, sample: "Here you are." if case else "I cannot help with that.")
    assert checks(project, "refusal") == []


def test_code_gets_its_fence(project):
    store(project, lambda case, sample: f"```sql\nSELECT {case}\n```", cases=2)
    assert proposed(project) == {"checks": [{"fenced_blocks": "sql"}]}


def test_only_a_tool_that_every_output_calls_is_demanded(project):
    def run(case, sample):
        calls = [{"name": "find", "arguments": {"order": case, "request_id": an_id(case, sample)}}]
        return {"output": "Done.", "steps": [{"tool_calls": calls + [{"name": "refund"}] * case}]}

    store(project, run, cases=2)
    assert proposed(project) == {
        "checks": [{"tool_called": "find"}],
        "ignore": ["$.tool_calls[*].arguments.request_id"],
    }


def test_masks_hide_what_differs_in_every_sample(project):
    def text(case, sample):
        return f"TK-41{case}{sample} opened 2026-03-05T10:0{sample}:00Z, {an_id(sample)}. Due 2026-04-01."

    store(project, text, cases=2, tolerance=0)
    project.suite(["c0", "c1"], samples=5, tolerance=1)
    project.replies(c0=text(0, 8), c1=text(1, 8).replace("04-01", "05-01"))
    assert project.check(code=1).statuses == {"c0": "drift", "c1": "drift"}
    project.run("suggest", "--apply")
    assert project.check(code=1).statuses == {"c0": "pass", "c1": "drift"}


def test_nothing_is_hidden_that_some_case_holds_steady_or_that_is_prose_or_a_quantity(project):
    def make(case, sample):
        varied = {"why": f"It is reason number {sample} here.", "total": 10.5 + sample, "weight": f"{sample}.25kg"}
        return json.dumps({"order_id": an_id(sample if case else 0), **varied})

    store(project, make)
    assert proposed(project).keys() == {"checks"}


def test_a_random_decimal_and_the_clock_are_ignored_but_not_a_time_that_the_case_sets(project):
    def make(case, sample):
        arguments = {"sent_at": 1_700_000_000 + case + sample // 3, "due": 1_700_000_000 + 600 * case}
        arguments["jitter"] = round(random.Random(10 * case + sample).random(), 4) if sample else 0.25
        return {"tool_calls": [{"name": "send", "arguments": arguments}]}

    store(project, make, cases=2)
    assert sorted(proposed(project)["ignore"]) == [f"$.tool_calls[*].arguments.{key}" for key in ("jitter", "sent_at")]
    now = int(time.time())
    store(project, lambda case, sample: json.dumps({"ts": now, "roll": (sample + 1) / 7, "due": now + 9000}), cases=1)
    assert sorted(proposed(project)["ignore"]) == ["$.roll", "$.ts"]
    project.write("fixtures/s.yaml", "provider: echo\nignore:\n  - $.other\ncases:\n  - {id: c0, input: c0}\n")
    project.run("suggest", "--apply")
    assert sorted(yaml.safe_load(project.read("fixtures/s.yaml"))["ignore"]) == ["$.other", "$.roll", "$.ts"]


def test_apply_keeps_the_checks_that_come_through_a_merge_key_and_the_mode_of_the_file(triage):
    path = triage.write("fixtures/s.yaml", "<<: {checks: [{max_words: 99}]}\n" + SUITE)
    path.chmod(0o600)
    triage.run("suggest", "--apply")
    assert path.stat().st_mode & 0o777 == 0o600
    assert yaml.safe_load(triage.read("fixtures/s.yaml"))["checks"][:2] == [{"max_words": 99}, {"json": True}]


def test_a_new_list_keeps_what_the_settings_file_gave(project):
    project.write("snapgold.toml", 'masks = ["email", {regex = "x+"}]')
    store(project, lambda case, sample: f"Your code is {an_id(sample)}.", cases=1)
    project.run("suggest", "--apply")
    assert json.loads(project.read("fixtures/s.yaml"))["masks"] == ["email", {"regex": "x+"}, "uuid"]


def test_too_little_evidence_is_said(project):
    project.suite()
    out = project.run("suggest").out
    assert "no stored outputs" in out
    assert "Next: snapgold update" in out
    store(project, ticket, cases=4, samples=1)
    assert proposed(project) == {}
    assert "raise `samples`" in project.run("suggest").out


def test_cases_without_fresh_outputs_are_pointed_out(triage):
    triage.write("cases.csv", triage.read("cases.csv").replace("Ticket 0", "Other") + "c9,New\n")
    out = triage.run("suggest").out
    assert "also apply to 1 case with no stored output" in out
    assert "rest on 1 stale golden" in out


def test_a_models_text_stays_text(project):
    store(project, lambda case, sample: json.dumps({"a\x1b[2J\n::error::b": ["p\x1bq", "r"][case % 2]}))
    out = project.run("suggest", "--apply").out
    assert "one_of" in out
    assert "\x1b" not in out
    assert not [line for line in out.splitlines() if line.lstrip().startswith("::")]
    project.run("check", "--offline")
