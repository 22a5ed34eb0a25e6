"""`coverage` marks the sentences that some case would miss."""


def states(report):
    return {each["text"]: each["state"] for each in report["sentences"]}


def test_it_marks_each_sentence_with_the_cases_that_notice(project, desk):
    report, _ = desk.calls_of("coverage", "--markdown", "c.md")
    noticed = [(each["line"], each["text"], each["noticed_by"]) for each in report["sentences"] if each["noticed_by"]]
    assert noticed == [(2, "Returns take 30 days.", ["s/returns"]), (4, "Delivery costs 5 euros.", ["s/delivery"])]
    assert report["summary"]["unnoticed"] == 5
    assert report["summary"]["unnoticed_tokens"] > 10
    for text in (report.text, project.read("c.md")):
        assert "2 of 7 sentences noticed" in text
        assert "either dead weight, or a rule that lacks a case" in text


def test_two_sentences_that_say_the_same_are_redundant_and_not_dead_weight(project, desk):
    desk.edit("Use plain words.", "Returns take 30 days at most.")
    project.run("update")
    found = states(desk.calls_of("coverage")[0])
    assert found["Returns take 30 days."] == found["Returns take 30 days at most."] == "redundant"


def test_no_deletion_cuts_through_a_tag_or_a_code_block(project, desk):
    block = "```\nFirst line. Second line.\n```"
    desk.edit("Use plain words.", f'{{% if input == "never" %}}Say no. Then stop.{{% endif %}}\n\n{block}')
    project.run("update")
    report, requests = desk.calls_of("coverage")
    assert states(report)["Then stop."] == "unsent"
    for prompt in (seen.body["messages"][0]["content"] for seen in requests):
        assert "{%" not in prompt
        assert block in prompt or "line." not in prompt


def test_a_case_that_differs_anyway_is_left_out(desk):
    desk.hour = lambda prompt, body: 11
    report, _ = desk.calls_of("coverage")
    assert [(each["case"], each["obstacle"]) for each in report["left_out"]] == [("s/hours", "not passing")]
    assert not any("s/hours" in each["noticed_by"] for each in report["sentences"])


def test_it_says_where_the_cases_are_too_noisy_to_tell(project, server):
    project.suite(provider="openai:m", system_text="Tell a joke. Be brief.", samples=5)
    server.answer = lambda seen: " ".join(
        "".join(chr(97 + int(d)) for d in f"{seen.number}{n}") + "x" for n in range(9)
    )
    project.run("update")
    report = project.report("coverage")
    assert set(states(report).values()) == {"unclear"}
    assert "Too noisy to tell" in report.text
