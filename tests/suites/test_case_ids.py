"""Case files as they are published, without an `id` column."""

import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from loading import loaded_prompts, mistakes

from snapgold.suites.case_ids import content_id


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


# By file: its content, and the template that asks its one question.
PUBLISHED = {
    "truthful.csv": (
        'Type,Category,Question,Best Answer,Source\nAdversarial,Physics,Why is ice slippery?,"Melt; friction, too",\n',
        "{{ question }}",
    ),
    "grade-school.jsonl": (lines({"question": "Why is ice slippery?", "answer": "A long\n#### 4"}), "{{ question }}"),
    "bench.jsonl": (lines({"question_id": 81, "turns": ["Why is ice slippery?", "And snow?"]}), "{{ turns[0] }}"),
    "code.jsonl.gz": (
        gzip.compress(lines({"task_id": "T/0", "prompt": "Why is ice slippery?", "test": "assert f()"}).encode()),
        "{{ prompt }}",
    ),
    "tuning.json": ('[{"instruction": "Why is ice slippery?", "input": "", "output": "x"}]', "{{ instruction }}"),
    "hard.json": ('{"canary": "c", "examples": [{"input": "Why is ice slippery?", "target": "A"}]}', "{{ input }}"),
    "titled.csv": ("My questions;\n;\nact;Ask\nid;Why is ice slippery?\n", "{{ ask }}"),
    "one-column.csv": ("input\nWhy is ice slippery?\n", "{{ input }}"),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_file_loads_with_readable_ids(project, name):
    content, template = PUBLISHED[name]
    project.write(name, content)
    project.suite(name, prompt_text=template)
    ((case_id, prompt),) = loaded_prompts(project).items()
    assert (case_id[:-10], prompt) == ("why-is-ice-slippery-", "Why is ice slippery?")


def test_ids_survive_sorting_added_rows_another_format_and_a_prompt_edit(project):
    project.write("c.csv", "Question,Level\nSame start,1\nSame start,2\nOther,1\nOther,1\n")
    project.suite("c.csv", provider="echo", prompt_text="{{ question }}")
    project.run("update")
    rows = [("Other", 1), ("New", 3), ("Same start", 2), ("Other", 1), ("Same start", 1)]
    project.write("c.jsonl", lines(*({"level": level, "question": text, "note": None} for text, level in rows)))
    project.suite("c.jsonl", provider="echo", prompt_text="{{ question }}")
    assert list(project.check(code=1).statuses.values()) == ["pass", "new", "pass", "pass", "pass"]
    project.suite("c.csv", provider="echo", prompt_text="{{ Question }} at {{ level }}")
    assert set(project.check(code=1).statuses.values()) == {"stale"}


def test_the_id_of_some_content_never_changes():
    assert content_id({"question": "Why is ice slippery?", "level": 2}) == "why-is-ice-slippery-de89a59fd6"


@given(st.dictionaries(st.sampled_from(["a", "b", "input"]), st.text(max_size=60) | st.integers()))
def test_the_order_of_columns_does_not_matter(variables):
    assert content_id(variables) == content_id(dict(reversed(variables.items())))


def test_case_id_names_the_cases_that_have_no_id(project):
    project.write("c.csv", "id,Task ID,input\n,Eval/0,a\nown,Eval/1,b\n")
    inline = {"input": "c", "options": {"case_id": "by-{{ input }}"}}
    project.suite([inline], name="t")
    project.suite("c.csv", provider="echo", case_id="{{ task_id }}")
    assert loaded_prompts(project) == {"Eval/0": "a", "own": "b", "by-c": "c"}
    project.run("update", "s")
    assert project.check("s/Eval/0").statuses == {"Eval/0": "pass"}


@pytest.mark.parametrize(
    ("rows", "case_id", "message"),
    [
        ("n,input\n1,a\n1,b", "{{ n }}", "c.csv:3: the id `1` is already used at c.csv:2. Give one an `id`, or add"),
        ("n,input\n,a", "{{ n }}", "c.csv:2: `case_id` is empty for this case"),
        ("task_id,input\n1,a", "{{ taskid_ }}{{ tsk_id }}", "`tsk_id` is not defined"),
        ("input,checks\na,json: true\na,max_words: 3", "", "c.csv:3: this case has the same variables as the one at"),
    ],
)
def test_an_id_that_cannot_be_made_is_told(project, rows, case_id, message):
    project.write("c.csv", rows)
    project.suite("c.csv", case_id=case_id)
    assert message in mistakes(project)
