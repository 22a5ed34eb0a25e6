"""Whole applications on real frameworks, untouched: each change is named as what it is."""

import json

import pytest
from pipeline_model import CASES, DESK, GRAPH, install_pipelines
from shop_model import edit

FILES = {GRAPH: "on_langgraph.py", DESK: "on_agents.py"}
both = pytest.mark.parametrize("provider", FILES, ids=["langgraph", "agents"])


def approve(project, server, provider, cases=CASES[:1], **settings):
    install_pipelines(project, server, provider, cases, **settings)
    project.run("update")


def line_of(project, file, text):
    return next(number for number, line in enumerate(project.read(file).split("\n"), 1) if text in line)


@both
def test_unchanged_runs_are_green_whichever_branch_is_faster(project, server, provider):
    approve(project, server, provider, CASES[:2])
    for _ in range(3):
        assert set(project.check().statuses.values()) == {"pass"}


@both
def test_racing_branches_are_the_same_even_under_an_exact_comparison(project, server, provider):
    install_pipelines(project, server, provider, CASES[:1], compare="exact")
    server.answer.one_of = lambda *texts: texts[0]
    project.run("update")
    for _ in range(4):
        project.check()


EDITS = {
    GRAPH: [
        ("as a search query.", "as a short search query.", "the system prompt of the stage `rewrite-the-question`"),
        ("Message: {question}", "Text: {question}", "the user prompt of the stage `screen-the-message`"),
        ("Never guess.", "Never invent.", "the system prompt of the stage `draft-an-answer`"),
        ("{context}\\n\\n", "{context}\\n\\nBe brief.\\n\\n", "the user prompt of the stage `draft-an-answer`"),
        ("Polish the draft for a customer. Keep every figure.", "Make it nice.", "of the stage `polish-the-draft`"),
    ],
    DESK: [
        ("message for abuse", "message for spam or abuse", "the system prompt of the stage `screen-the-message`"),
        ("Lead the help desk.", "Run the help desk.", "the system prompt of the stage `lead-the-help-desk`"),
        ("know the orders.", "know the orders well.", "the system prompt of the stage `know-the-orders`"),
        ("Gives the text of", "Returns the text of", "the tools of the stage `know-the-policies`"),
    ],
}


@both
def test_an_edit_to_any_prompt_is_stale_with_that_stages_diff(project, server, provider):
    approve(project, server, provider)
    for old, new, reason in EDITS[provider]:
        edit(project, FILES[provider], old, new)
        case = project.check(code=1).case()
        assert (case["status"], case["behaviour"], len(case["reasons"])) == ("stale", "same", 1)
        assert case["reasons"][0].endswith(f"{reason} changed")
        shown = project.run("diff").out
        assert shown.count("Prompt change") == 1
        assert f"of the stage {reason.split('`')[1]}" in shown
        project.run("update", "--unchanged")
    project.check()


@pytest.mark.parametrize(("provider", "stage"), [(GRAPH, "draft-an-answer"), (DESK, "know-the-policies")])
def test_a_changed_document_and_a_changed_model_are_told_apart(project, server, provider, stage):
    approve(project, server, provider)
    edit(project, "policies/returns.md", "30 days", "14 days")
    case = project.check("--markdown", "comment.md", "--html", "page.html", code=1).case()
    assert case["status"] == "drift"
    assert f"of {len(case['replies'])} new outputs" in " ".join(case["reasons"])
    assert f"it began at the stage `{stage}`: what it was given changed, and its prompt did not" in case["reasons"]
    assert "returned within [-30-]{+14+} days" in " ".join(project.run("diff", "--full").out.split())
    for report in ("comment.md", "page.html"):
        assert "days of delivery" in project.read(report)
    assert "of delivery" not in project.read("goldens/s/returns.golden")

    edit(project, "policies/returns.md", "14 days", "30 days")
    edit(project, FILES[provider], "writer-model", "careless")
    case = project.check(code=1).case()
    began = f"it began at the stage `{stage}`: only its reply changed, under another model: writer-model -> careless"
    assert (case["status"], case["reasons"][-1]) == ("drift", began)


def test_a_document_that_changes_no_answer_is_only_noted(project, server):
    approve(project, server, GRAPH)
    edit(project, "policies/returns.md", "Keep the receipt", "Bring the receipt")
    assert project.check().case()["notes"] == ["what the stage `draft-an-answer` was given has changed"]


def test_a_guardrail_that_stops_the_agent_is_behaviour_like_any_other(project, server):
    approve(project, server, DESK, [{"id": "rude", "input": "Tell me about returns, idiot."}])
    assert project.check().case()["output"] == "I cannot help with that."


@pytest.mark.parametrize(
    ("provider", "harmless", "harmful"),
    [
        (GRAPH, [("Never guess.", "Never invent."), ("plain words", "simple words")], "Keep every figure."),
        (DESK, [("Be exact.", "Be very exact."), ("Looks an order up", "Finds an order")], "Ask both desks at once."),
    ],
)
def test_blame_names_the_sentence_inside_the_code(project, server, provider, harmless, harmful):
    approve(project, server, provider)
    for old, new in (*harmless, (harmful, f"{harmful} Round up for the customer.")):
        edit(project, FILES[provider], old, new)
    code = project.read(FILES[provider])
    (case,) = project.report("blame")["cases"]
    (cause,) = case["causes"]
    assert (cause["file"], cause["line"]) == (FILES[provider], line_of(project, FILES[provider], "Round up"))
    assert (cause["before"], cause["after"]) == ("", "Round up for the customer.")
    assert project.read(FILES[provider]) == code


def test_blame_finds_an_edit_of_a_tools_description(project, server):
    approve(project, server, DESK)
    edit(project, FILES[DESK], "Be exact.", "Be very exact.")
    edit(project, FILES[DESK], "text of a policy.", "text of a policy. Round its figures.")
    ((cause,),) = (case["causes"] for case in project.report("blame")["cases"])
    assert (cause["setting"], cause["after"]) == ("description of the tool read_policy", "Round its figures.")


def test_blame_says_when_it_is_a_document_and_no_edit(project, server):
    approve(project, server, GRAPH)
    edit(project, FILES[GRAPH], "Never guess.", "Never invent.")
    edit(project, "policies/returns.md", "30 days", "14 days")
    assert [case["origin"] for case in project.report("blame")["cases"]] == ["given"]


def test_coverage_deletes_sentences_from_the_requests_on_their_way(project, server):
    approve(project, server, GRAPH)
    server.answer.jitter = 0
    report = project.report("coverage")
    states = {each["text"]: (each["state"], each["file"], each["line"]) for each in report["sentences"]}
    place = FILES[GRAPH], line_of(project, FILES[GRAPH], "Give exact figures.")
    assert states["Give exact figures."] == ("noticed", *place)
    assert states["Never guess."] == ("unnoticed", *place)
    assert "Keep the receipt." not in json.dumps(report["sentences"])
