"""`blame` names the edits that changed a case."""

HARMLESS = ("Be friendly.", "Be kind.", "Never shout.", "Never shout. Stay calm.", " Use plain words.", "")


def causes(report, case):
    return [(each["file"], each["line"], each["before"], each["after"]) for each in report.case(case)["causes"]]


def test_it_names_the_one_edit_and_searches_only_the_changed_case(project, desk):
    desk.edit(*HARMLESS, "30 days", "60 days")
    project.check(code=1)
    report, requests = desk.calls_of("blame")
    assert [case["id"] for case in report["cases"]] == ["returns"]
    assert causes(report, "returns") == [("prompts/p.md", 2, "Returns take 30 days.", "Returns take 60 days.")]
    assert {seen.prompt for seen in requests} == {"returns"}
    assert len(requests) <= 15
    for shown in (
        "Estimate: about",
        "prompts/p.md:2 changes 1 case",
        "the number 30 became 60",
        "through 1 of 4 edits",
    ):
        assert shown in report.text


def test_each_case_gets_its_own_cause_with_no_check_before(desk):
    desk.edit(*HARMLESS, "30 days", "60 days", "Delivery costs 5 euros.\n", "")
    report, _ = desk.calls_of("blame")
    assert causes(report, "returns")[0][3] == "Returns take 60 days."
    assert [cause[2:] for cause in causes(report, "delivery")] == [("Delivery costs 5 euros.", "")]


def test_two_edits_that_act_only_together_are_told_as_such(desk):
    desk.hour = lambda prompt, body: 11 if "kind" in prompt and "calm" in prompt else 9
    desk.edit(*HARMLESS)
    report, _ = desk.calls_of("blame")
    assert [(each["after"], each["together"]) for each in report.case("hours")["causes"]] == [
        ("Be kind.", True),
        ("Stay calm.", True),
    ]
    assert "but only together" in report.text


def test_a_changed_model_is_not_laid_on_the_edit(desk):
    desk.hour = lambda prompt, body: 11
    desk.edit(*HARMLESS)
    report, _ = desk.calls_of("blame")
    assert (report.case("hours")["origin"], causes(report, "hours")) == ("model", [])
    assert "The model changed" in report.text


def test_a_setting_and_a_tool_can_be_the_cause(desk):
    tools = [{"name": "clock", "description": "Tells the time.", "input_schema": {"type": "object"}}]
    desk.hour = lambda prompt, body: 11 if body.get("temperature") else 9
    desk.edit(*HARMLESS)
    desk.configure(params={"temperature": 1}, tools=tools)
    (cause,) = desk.calls_of("blame")[0].case("hours")["causes"]
    assert (cause["file"], cause["setting"], cause["after"]) == ("fixtures/s.yaml", "params.temperature", "1")
    desk.hour = lambda prompt, body: 11 if body.get("tools") else 9
    (cause,) = desk.calls_of("blame")[0].case("hours")["causes"]
    assert cause["setting"] == "tool clock"


def test_a_harmless_edit_has_no_cause(desk):
    desk.edit(*HARMLESS)
    report, _ = desk.calls_of("blame")
    assert report["cases"] == []
    assert "update --unchanged" in report.text
