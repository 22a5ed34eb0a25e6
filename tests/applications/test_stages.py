"""What is a stage, what is fixed in it, and what is no edit: on small programs in many styles."""

import json
import random
import shutil
import sys
import textwrap
import threading
import time

import pytest
from model_server import Raw, refused
from places import FROZEN
from pytest_workspace import PytestWorkspace
from repository import commit, git
from shop_model import edit, stored_bytes
from vendor_replies import Says
from websockets.sync.server import serve
from workspace import Workspace

ASK = """
import itertools, json, os, random, sys, time, uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2

CLIENT, RUNS = httpx2.Client(verify=False), itertools.count()

def post(path, **body):
    return CLIENT.post(os.environ["OPENAI_BASE_URL"] + path, json={"model": "m", **body}).json()

def ask(system, user, **more):
    messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": user}]
    return post("/chat/completions", messages=messages, **more)["choices"][0]["message"]["content"]

def search(question):
    return [path.read_text() for path in sorted(Path("kb").glob("*")) if path.stem in question]
"""
DOCUMENTS = {
    "returns": "Items can be returned within 30 days. Keep the receipt.",
    "shipping": "Parcels arrive after 3 days.\n\nWe ship on weekdays only.",
    "gifts": "Gift cards never expire.",
}
CASES = [{"id": "returns", "input": "Tell me about returns and gifts?"}, {"id": "shipping", "input": "And shipping?"}]


def application(project, source, cases=CASES[:1], **settings):
    project.env["PYTHONDONTWRITEBYTECODE"] = "1"
    project.write("app.py", ASK + textwrap.dedent(source))
    for name, text in DOCUMENTS.items():
        project.write(f"kb/{name}.txt", text)
    project.suite(cases, **{"provider": "python:app:answer", "capture": True, **settings})


def reading_the_policy(seen):
    return f"You have {14 if b'14 days' in seen.content else 30} days for that."


RETRIEVAL = {
    "an f-string": 'ask("Answer from the policy.", f"Context:\\n{text}\\n\\nQuestion: {q}")',
    "in the system prompt": 'ask(f"Answer from the policy. Use this:\\n{docs}", q)',
    "at the start": 'ask("Answer from the policy.", f"{docs}\\n\\nQuestion: {q}")',
    "added up": 'ask("", "Answer from the policy.\\nSources:\\n" + "\\n".join(found) + "\\nQuestion: " + q)',
    "format": 'ask("Answer from the policy.", "{0}\\n<documents>{1}</documents>".format(q, text))',
    "a tag each": 'ask("Answer from the policy.", "".join(f"<doc>{x}</doc>\\n" for x in found) + "Question: " + q)',
    "bare": 'ask("Answer from the policy.", f"{text}\\n\\n{q}")',
    "as JSON": 'ask("Answer from the policy.", f"Search results: {json.dumps(found)}\\nQuestion: {q}")',
}
WITH_DOCUMENTS = (
    'def answer(r):\n    q = r["prompt"]\n    found = search(q)\n    docs = text = "\\n\\n".join(found)\n    return '
)


@pytest.mark.parametrize("cases", [1, 2])
@pytest.mark.parametrize("call", RETRIEVAL.values(), ids=RETRIEVAL)
def test_a_document_is_given_and_an_instruction_is_fixed(project, server, call, cases):
    application(project, WITH_DOCUMENTS + call, CASES[:cases], samples=1)
    server.answer = reading_the_policy
    project.run("update")
    edit(project, "kb/returns.txt", "30 days", "14 days")
    case = project.check("s/returns", code=1).case()
    assert (case["status"], case["reasons"][-1].split(": ")[1][:25]) == ("drift", "what it was given changed")
    assert "returned within [-30-]{+14+} days" in project.run("diff").out

    edit(project, "kb/returns.txt", "14 days", "30 days")
    project.write("kb/about.txt", "We have been here since 1990.")
    project.check()
    edit(project, "app.py", "from the policy.", "from the policy alone.")
    assert set(project.check(code=1).statuses.values()) == {"stale"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{text}\\n\\n", "{text}\\n\\nBe brief. Be kind.\\n\\n"),
        ("Context:\\n", "Context:\\nRead it all first.\\n"),
        ("{q}", "{q} Be brief."),
        ("Question:", "Query:"),
    ],
)
def test_an_edit_right_beside_a_document_is_still_an_edit(project, server, old, new):
    application(project, WITH_DOCUMENTS + RETRIEVAL["an f-string"], samples=1)
    server.answer = reading_the_policy
    project.run("update")
    edit(project, "app.py", old, new)
    assert project.check(code=1).case()["reasons"] == ["the user prompt changed"]
    assert "receipt" not in project.run("diff").out


def test_the_codes_own_words_stay_fixed_where_a_document_begins_in_mid_sentence(project, server):
    application(project, WITH_DOCUMENTS + 'ask("Be kind.", f"Going only by {text} please answer this. {q}")', CASES)
    server.answer = reading_the_policy
    project.run("update")
    for old, new in (("Going only by", "Going mostly by"), ("please answer", "kindly answer")):
        edit(project, "app.py", old, new)
        assert set(project.check(code=1).statuses.values()) == {"stale"}
        edit(project, "app.py", new, old)


def test_where_the_code_shows_no_hole_the_cases_show_what_is_retrieved(project, server):
    project.write("vault/p.bin", "Answer from the policy.\nMaterial:\n@\nThe question follows.\n")
    source = 'ask("", Path("vault/p.bin").read_text().replace("@", text) + q)'
    application(project, WITH_DOCUMENTS + source, CASES, samples=1)
    server.answer = reading_the_policy
    project.run("update")
    edit(project, "kb/returns.txt", "30 days", "14 days")
    assert project.check(code=1).statuses == {"returns": "drift", "shipping": "pass"}
    edit(project, "kb/returns.txt", "14 days", "30 days")
    edit(project, "vault/p.bin", "@\n", "@\nBe brief.\n")
    assert set(project.check(code=1).statuses.values()) == {"stale"}


@pytest.mark.parametrize(
    "source",
    [
        'ask("You work for a shop. Be kind. " + RULES[topic], q)',
        'ask("You work for a shop.", RULES[topic] + "\\n" + q)',
        'ask("Context: You work for a shop. Never refund gifts.", q)',
    ],
)
def test_instructions_that_differ_by_case_or_look_like_material_are_fixed(project, server, source):
    rules = 'RULES = {"returns": "Never refund gifts.", "shipping": "Name no carrier."}\n'
    application(project, f'{rules}def answer(r):\n    q, topic = r["prompt"], r["id"]\n    return {source}', CASES)
    project.run("update")
    edit(project, "app.py", "Never refund gifts", "Always refund gifts")
    assert project.check(code=1).statuses["returns"] == "stale"


PASSED_ON = {
    "to a search": 'f"What we know:\\n{chr(10).join(search(said))}\\n\\nQ: {q}"',
    "cut short": 'f"Hint: {said[:15].upper()}\\nQ: {q}"',
    "as fields": "f\"Search for {json.loads(said)['query']} at rank {json.loads(said)['rank']}. {q}\"",
    "with the time": 'f"It is {time.time()} in request {uuid.uuid4()}. {said}"',
}


@pytest.mark.parametrize("text", PASSED_ON.values(), ids=PASSED_ON)
def test_whatever_the_code_makes_of_a_varying_reply_is_no_edit(project, server, text):
    chance, queries = random.Random(1), ["returns policy now", "rules on gifts and returns", "shipping of returns"]

    def model(seen):
        plan = json.dumps({"query": chance.choice(queries), "rank": chance.randint(1, 9)})
        return plan if b"Plan a search" in seen.content else "You have 30 days."

    source = (
        f'def answer(r):\n    q = r["prompt"]\n    said = ask("Plan a search.", q)\n    return ask("Be kind.", {text})'
    )
    application(project, source)
    server.answer = model
    project.run("update", "--concurrency", 1)
    for _ in range(4):
        project.check()


ROUTER = """
    DESKS = {
        "billing": "You work for a shop. Be kind. Handle invoices.",
        "tech": "You work for a shop. Be kind. Handle faults.",
    }
    def answer(r):
        desk = ask("Name the desk.", r["prompt"])
        return ask(DESKS[desk], f"The desk is {desk} today. {r['prompt']}")
"""


def test_another_route_is_no_edit_and_the_router_is_where_it_began(project, server):
    application(project, ROUTER)

    def routing(desk):
        return lambda seen: (
            desk if b"Name the" in seen.content else f"Ask about {'faults' * (b'faults' in seen.content)} 1."
        )

    server.answer = routing("billing")
    project.run("update")
    server.answer = routing("tech")
    case = project.check(code=1).case()
    assert (case["status"], case["reasons"][-1]) == (
        "drift",
        "it began at the stage `name-the-desk`: only its reply changed",
    )


SOMETIMES = """
    def answer(r):
        if {when}:
            ask("Check the facts once more, and with care.", r["prompt"])
        return ask("Answer for the shop.", r["prompt"])
"""


@pytest.mark.parametrize("samples", [1, 5])
def test_a_stage_that_runs_only_sometimes_is_no_edit(project, server, samples):
    application(project, SOMETIMES.format(when="next(RUNS) % 2 == int(os.environ['ODD'])"), samples=samples)
    for first, then in ("01", "10"):
        shutil.rmtree(project.root / "goldens", ignore_errors=True)
        shutil.rmtree(project.root / ".snapgold", ignore_errors=True)
        project.run("update", env={"ODD": first})
        assert project.check(env={"ODD": then}).statuses == {"returns": "pass"}


def test_an_edit_to_such_a_stage_is_found_when_it_runs(project, server):
    application(project, SOMETIMES.format(when="next(RUNS) % 2 == 0"))
    project.run("update")
    edit(project, "app.py", "Check the facts once more, and with care.", "Look for mistakes in it.")
    assert project.check(code=1).case()["reasons"] == ["the system prompt of the stage `check-the-facts-once` changed"]


@pytest.mark.parametrize(("before", "now", "said"), [(False, True, "is new"), (True, False, "no longer runs")])
def test_a_stage_that_comes_or_goes_for_good_is_stale(project, server, before, now, said):
    application(project, SOMETIMES.format(when=before))
    project.run("update")
    application(project, SOMETIMES.format(when=now))
    assert project.check(code=1).case()["reasons"] == [f"the stage `check-the-facts-once` {said}"]
    assert "Check the facts once more" in project.run("diff").out
    project.run("update", "--unchanged")
    project.check()


def test_an_edit_is_not_excused_by_an_older_approval_that_never_knew_the_stage(project, server):
    application(project, SOMETIMES.format(when=False))
    project.run("update")
    application(project, SOMETIMES.format(when=True))
    project.run("update", "--unchanged")
    application(project, SOMETIMES.format(when="next(RUNS) % 2 == 0").replace("with care", "with great care"))
    assert project.check(code=1).statuses == {"returns": "stale"}


def test_a_prompt_that_goes_on_with_a_conversation_is_a_stage_too(project, server):
    source = """
        def answer(r):
            turns = [{"role": "user", "content": r["prompt"]}]
            turns.append(post("/chat/completions", messages=turns)["choices"][0]["message"])
            turns.append({"role": "user", "content": "Now make that shorter."})
            return post("/chat/completions", messages=turns)["choices"][0]["message"]["content"]
    """
    application(project, source)
    server.answer = lambda seen: "Short." if b"Now make" in seen.content else f"A long answer, number {seen.number}."
    project.run("update")
    project.check()
    edit(project, "app.py", "that shorter", "that much shorter")
    assert project.check(code=1).case()["reasons"] == ["the user prompt of the stage `now-make-that-shorter` changed"]


def test_one_prompt_for_each_document_is_one_stage(project, server):
    source = """
        def answer(r):
            grades = [ask("Grade the document.", f"Document: {doc}") for doc in search(r["prompt"])]
            return ask("Answer for the shop.", r["prompt"])
    """
    application(project, source)
    project.run("update")
    assert project.read("goldens/s/returns.golden").count('stage: "grade-the-document"') == 2
    project.write("kb/about.txt", "We have been here since 1990.")
    project.check()


RACE = """
    def branch(system, tool):
        time.sleep(random.uniform(0, 0.03))
        return ask(system, "Go on.", tools=[{"type": "function", "function": {"name": tool}}] if tool else None) or ""
    def answer(r):
        with ThreadPoolExecutor() as pool:
            return "Done. " + " ".join(pool.map(branch, ["Find the sources.", "Weigh the risks."], TOOLS))
"""


def test_racing_branches_are_recorded_as_the_same_bytes(project, server):
    application(project, "    TOOLS = ['', '']" + RACE, samples=1)
    server.strict, server.answer = (
        False,
        lambda seen: time.sleep(random.uniform(0, 0.03)) or seen.body["messages"][0]["content"][:4],
    )
    project.run("update")
    goldens = project.goldens()
    for _ in range(4):
        project.run("update", "--fresh")
        assert project.goldens() == goldens


AGENTS = """
    def agent(system, wait):
        time.sleep(wait)
        turns = [{"role": "system", "content": system}, {"role": "user", "content": "Go on."}]
        while calls := (said := post("/chat/completions", messages=turns)["choices"][0]["message"]).get("tool_calls"):
            turns += [said, {"role": "tool", "tool_call_id": calls[0]["id"], "content": "ok"}]
        return said["content"]
    def answer(r):
        with ThreadPoolExecutor() as pool:
            return " ".join(pool.map(agent, ["Book a flight.", "Book a hotel."], json.loads(os.environ["WAITS"])))
"""


@pytest.mark.parametrize("settings", [{}, {"tolerance": 0.8}], ids=["samples", "tolerance"])
def test_order_counts_within_one_conversation_and_not_between_two(project, server, settings):
    plans = {"Book a flight.": ["search", "reserve", "pay"], "Book a hotel.": ["search", "rooms", "confirm"]}

    def model(seen):
        plan, done = plans[seen.body["messages"][0]["content"]], seen.content.count(b"tool_call_id")
        return Says(calls=[(plan[done], {})]) if done < len(plan) else "It is booked."

    application(project, AGENTS, **settings)
    server.answer = model
    project.run("update", env={"WAITS": "[0, 0.15]"})
    assert project.check(env={"WAITS": "[0.15, 0]"})["spend"]["calls"] == 8
    plans["Book a flight."] = ["search", "pay", "reserve"]
    case = project.check(env={"WAITS": "[0.15, 0]"}, code=1).case()
    assert (case["status"], case["meaning"]) == ("drift", "changed")


SWALLOWING = """
    def answer(r):
        try:
            notes = ask("Take notes.", r["prompt"], max_tokens=LIMIT)
        except KeyError:
            notes = ""
        return ask("Answer for the shop.", r["prompt"])
"""


@pytest.mark.parametrize(("inner", "code"), [(Says("Half", stop="max_tokens"), 1), (refused("down", 500), 3)])
def test_an_inner_call_that_went_wrong_is_not_green_and_not_stored(project, server, inner, code):
    application(project, "    LIMIT = 50" + SWALLOWING, samples=1)
    project.run("update")
    goldens = project.goldens()
    server.answer = lambda seen: inner if b"Take notes" in seen.content else f"You said: {seen.prompt}"
    assert 'model call "Take notes."' in project.check(code=code).text
    project.run("update", "--fresh", code=code)
    assert project.goldens() == goldens


def test_a_classifier_that_asks_for_one_token_is_not_cut_off(project, server):
    application(project, "    LIMIT = 1" + SWALLOWING, samples=1)
    server.answer = lambda seen: Says("A", stop="max_tokens") if b"Take notes" in seen.content else "Fine."
    project.run("update")


@pytest.mark.parametrize(
    "tool",
    [
        {"type": "custom", "name": "sql", "description": "Runs a query."},
        {"type": "namespace", "name": "crm", "description": "Runs a query.", "tools": []},
    ],
)
def test_the_description_of_a_built_in_kind_of_tool_is_part_of_the_prompt(project, server, tool):
    application(
        project,
        f'def answer(r): return post("/responses", input="Hi", tools=[{tool}])["output"][0]["content"][0]["text"]',
    )
    project.run("update")
    edit(project, "app.py", "Runs a query.", "Runs any query.")
    assert project.check(code=1).case()["reasons"] == ["the tools changed"]


def test_a_document_block_is_given_text(project, server):
    source = """
        import anthropic
        def answer(r):
            sources = [{"type": "text", "media_type": "text/plain", "data": text} for text in search(r["prompt"])]
            blocks = [{"type": "document", "source": source} for source in sources]
            turn = {"role": "user", "content": [*blocks, {"type": "text", "text": r["prompt"]}]}
            return anthropic.Anthropic().messages.create(model="m", max_tokens=9, messages=[turn])
    """
    application(project, source, samples=1)
    server.answer = reading_the_policy
    project.run("update")
    edit(project, "kb/returns.txt", "30 days", "14 days")
    assert project.check(code=1).statuses == {"returns": "drift"}
    assert "returned within [-30-]{+14+} days" in project.run("diff").out


def test_a_branch_that_approved_a_changed_document_still_shows_it(project, server):
    application(project, WITH_DOCUMENTS + RETRIEVAL["an f-string"], samples=1)
    server.answer = reading_the_policy
    project.run("update")
    git(project.root, "init")
    commit(project.root)
    edit(project, "kb/returns.txt", "30 days", "14 days")
    project.check(code=1)
    project.run("update")
    assert "returned within [-30-]{+14+} days" in project.run("diff", "--base", "HEAD").out


def test_a_pipeline_in_a_pytest_test_has_its_stages_too(tmp_path, server):
    app = PytestWorkspace(tmp_path / "app")
    app.point_at(server.url)
    source = WITH_DOCUMENTS + 'ask("Answer now.", f"Context:\\n{text}\\nQuery: {ask(\'Rewrite it.\', q)}")'
    application(app, source)
    shutil.rmtree(app.root / "fixtures")
    app.tests("""
        from app import answer

        def test_returns(golden):
            assert (lambda: answer({"prompt": "On returns?"})) == golden(capture=True)
    """)
    server.answer = reading_the_policy
    app.record(passed=1)
    edit(app, "kb/returns.txt", "30 days", "14 days")
    assert "it began at the stage `answer-now`: what it was given changed" in app.pytest(failed=1).text
    edit(app, "kb/returns.txt", "14 days", "30 days")
    edit(app, "app.py", "Answer now.", "Answer at once.")
    assert "the system prompt of the stage `answer-now` changed" in app.pytest(failed=1).text


def test_a_secret_in_a_document_is_stored_nowhere(project, server):
    application(project, WITH_DOCUMENTS + RETRIEVAL["an f-string"], samples=1, depends_on=["kb/*"])
    project.write("kb/gifts.txt", "Pay with the card 4242 4242 4242 4242 please.")
    server.answer = reading_the_policy
    project.run("update")
    project.check()
    assert b"Pay with the card" in stored_bytes(project)
    assert b"4242 4242" not in stored_bytes(project)


def test_a_changed_input_is_stale_without_running_the_code(project, server):
    source = 'def answer(r): return ask("Answer for the shop.", r["prompt"])'
    application(project, source, [CASES[0] | {"vars": {"expected": "30 days"}}], samples=1)
    project.run("update")
    application(project, source, [CASES[0] | {"vars": {"expected": "a month"}}], samples=1)
    project.check()
    application(project, source, [CASES[0] | {"input": "Hello?"}], samples=1)
    assert project.check("--offline", code=1).case()["reasons"][0] == "the case's input changed"


@pytest.mark.parametrize("provider", ["python:app:answer", "echo"])
def test_a_changed_file_of_depends_on_is_shown_as_its_diff(project, server, provider):
    project.write(".env", "SHOP=open")
    settings = {"provider": provider, "capture": provider != "echo", "depends_on": ["kb/*.txt", ".env"], "samples": 1}
    application(project, 'def answer(r): return ask("", r["prompt"])', **settings)
    project.run("update")
    edit(project, "kb/returns.txt", "30 days", "14 days")
    project.write(".env", "SHOP=shut")
    assert project.check(code=1).case()["reasons"] == ["a file in `depends_on` changed"]
    shown = project.run("diff").out
    assert "kb/returns.txt" in shown
    assert "returned within [-30-]{+14+} days" in shown
    assert ".env" in shown
    assert "SHOP=" not in shown + stored_bytes(project).decode("latin-1")


@pytest.mark.parametrize(
    "provider", ["python:app:answer", f"exec:{sys.executable} app.py"], ids=["function", "program"]
)
def test_a_call_in_the_background_is_captured_when_it_is_polled(project, server, provider):
    source = """
        def answer(r):
            response = post("/responses", input=r["prompt"], background=True)
            while response["status"] != "completed":
                response = CLIENT.get(f"{os.environ['OPENAI_BASE_URL']}/responses/{response['id']}").json()
            return response["output"][0]["content"][0]["text"]
        if __name__ == "__main__":
            print(answer(json.load(sys.stdin)))
    """
    application(project, source, provider=provider, samples=1)
    done = Says("It is done.", tokens=(70, 7)).responses(0)
    server.in_turn(
        *[Raw(200, done | {"status": status, "output": []}) for status in ("queued", "in_progress")], Raw(200, done)
    )
    report = project.check(code=1)
    assert (report.case()["status"], report["spend"]["calls"], report["spend"]["input_tokens"]) == ("new", 1, 70)


def test_a_program_whose_client_adds_no_v1_reaches_anthropic(project, server):
    source = """
        body = {"model": "m", "max_tokens": 9, "system": "Be kind.", "messages": [{"role": "user", "content": "Hi"}]}
        url = os.environ["ANTHROPIC_BASE_URL"] + "/messages"
        print(CLIENT.post(url, json=body, headers={"anthropic-version": "2023-06-01"}).json()["content"][0]["text"])
    """
    application(project, source, provider=f"exec:{sys.executable} app.py", samples=1)
    project.run("update")
    assert [seen.path for seen in server.requests] == ["/v1/messages"]


def test_a_programs_websocket_is_passed_through(project, server):
    source = """
        from websockets.sync.client import connect
        with connect(os.environ["ANTHROPIC_BASE_URL"].replace("http", "ws") + "/live") as socket:
            socket.send("hello")
            print(ask("", socket.recv()))
    """
    application(project, source, provider=f"exec:{sys.executable} app.py", samples=1)
    with serve(lambda socket: socket.send(socket.recv().upper()), "127.0.0.1", 0) as live:
        threading.Thread(target=live.serve_forever, daemon=True).start()
        env = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{live.socket.getsockname()[1]}"}
        assert project.check(code=1, env=env).case()["output"] == "You said: HELLO\n"


def frozen(name, tmp_path, server):
    shutil.copytree(FROZEN / name, tmp_path / "old")
    old = Workspace(tmp_path / "old")
    old.point_at(server.url)
    old.env["PYTHONDONTWRITEBYTECODE"] = "1"
    server.answer = lambda seen: "returns policy" if b"Rewrite" in seen.content else reading_the_policy(seen)
    return old


def test_a_golden_of_one_request_gains_its_stages_by_one_approval(tmp_path, server):
    old = frozen("pipeline-1", tmp_path, server)
    report = old.check(code=1)
    assert report.statuses == {"one": "pass", "two": "stale"}
    assert "knows only the first of the code's 2 prompts" in report.case("two")["reasons"][0]
    assert report.case("two")["behaviour"] == "same"
    old.run("update", "--unchanged")
    old.check()
    edit(old, "app.py", "from the policy.", "from the policy alone.")
    assert set(old.check(code=1).statuses.values()) == {"stale"}


def test_the_first_format_of_stages_turns_and_citations_still_opens(tmp_path, server):
    old = frozen("stages-1", tmp_path, server)
    old.run("check", "--provider", "replay:replies.jsonl")
    old.run("check", "s")
    edit(old, "policy.txt", "30 days", "14 days")
    old.check("s", code=1)
    assert "returned within [-30-]{+14+} days" in old.run("diff").out
