"""Code, tables, citations, calls, final answers and other scripts: what flips is named, and what only varies passes."""

import json
import random

import pytest
from calibrating import case_of, settled

from snapgold.records import Citation, Output, Step, ToolCall

OPENINGS = ["Here you are.", "Sure thing.", "This should do.", "See below.", "As you asked."]


def judged(before, after, most=5, cases=8):
    """The outcome for the case whose outputs go from `before` to `after`. The others go on as `before`."""
    rng = random.Random(3)
    victim, *others = everyone = [case_of([before(rng) for _ in range(5)]) for _ in range(cases)]
    outcomes = settled(everyone, lambda case: (after if case is victim else before)(rng), most)
    assert not any(outcomes[other].moved for other in others)
    return outcomes[victim], len(victim.drawn)


def first_reason(make, was, now):
    outcome, _ = judged(lambda rng: make(rng, was), lambda rng: make(rng, now))
    assert outcome.moved
    return outcome.moved[0].told.text


def query(rng, condition):
    alias, joint = rng.choice(["o", "ord", "t1", "x"]), rng.choice([" ", "\n", "\n  "])
    name = rng.choice(["n", "orders_found", "amount"])
    return joint.join([f"SELECT COUNT(*) AS {name}", f"FROM orders {alias}", f"WHERE {alias}.{condition}"])


def program(rng, condition):
    name, comment = rng.choice(["n", "found", "hits"]), rng.choice(["", "  # a > b", "  # keep it"])
    return f"def count(rows):\n    {name} = [1 for total in rows if {condition}]{comment}\n    return len({name})"


WRAPPERS = {
    "bare": lambda rng, code, language: code,
    "fenced": lambda rng, code, language: f"{rng.choice(OPENINGS)}\n\n```{language}\n{code}\n```",
    "in JSON": lambda rng, code, language: json.dumps({"note": rng.choice(OPENINGS), "code": code}),
    "in an argument": lambda rng, code, language: Output("", (ToolCall("run", {"code": code}),)),
}


@pytest.mark.parametrize("wrap", WRAPPERS)
@pytest.mark.parametrize(("write", "language"), [(query, "sql"), (program, "python")])
@pytest.mark.parametrize(
    ("was", "now"),
    [
        ("total > 100", "total >= 100"),
        ("total > 100", "total < 100"),
        ("total != 0", "total == 0"),
        ("total - 5 > 0", "total + 5 > 0"),
    ],
)
def test_a_flipped_operator_is_quoted(wrap, write, language, was, now):
    reason = first_reason(lambda rng, condition: WRAPPERS[wrap](rng, write(rng, condition), language), was, now)
    went, came = reason.split(" became ")
    assert " ".join(was.split()[:3]) in went
    assert " ".join(now.split()[:3]) in came


def test_a_comparison_in_prose_is_read_too():
    reason = first_reason(lambda rng, sign: f"{rng.choice(OPENINGS)} We ship it free if total {sign} 100.", ">", "<")
    assert "total > 100" in reason


JAPANESE = ["ご連絡ありがとうございます。", "お問い合わせの件です。", "こんにちは。", "お待たせしました。"]
CHINESE = ["您好。", "感谢您的来信。", "以下是答复。", "很高兴为您服务。"]


@pytest.mark.parametrize(
    ("openings", "sentence", "was", "now"),
    [
        (JAPANESE, "この商品は{}。", "返品できます", "返品できません"),
        (JAPANESE, "本店は{}にあります。", "東京", "京都"),
        (CHINESE, "包裹将从{}发出。", "上海", "海口"),
        (CHINESE, "这件商品{}退货。", "可以", "不可以"),
        (["สวัสดีค่ะ ", "ขอบคุณค่ะ "], "สินค้านี้{}คืนได้ภายในเดือนนี้", "สามารถ", "ไม่สามารถ"),
        (["Merhaba. ", "Selam. ", "İyi günler. "], "Bu ürünü yarın mağazaya iade {}.", "edebilirsiniz", "edemezsiniz"),
    ],
)
def test_other_scripts_are_read_and_quoted_as_they_are_written(openings, sentence, was, now):
    went, came = first_reason(lambda rng, word: rng.choice(openings) + sentence.format(word), was, now).split("became")
    assert was in went
    assert now in came


def test_a_negation_in_a_language_that_no_list_has():
    reason = first_reason(lambda rng, no: f"{rng.choice(OPENINGS)} A termék sajnos {no}cserélhető vissza.", "", "nem ")
    assert reason == '"sajnos cserélhető" became "sajnos nem cserélhető"'


def test_a_verdict_that_turns_where_its_neighbours_differ():
    def reply(rng, words):
        return f"{rng.choice(OPENINGS)} {words}"

    reason = first_reason(reply, "Your refund was approved today.", "We have denied the refund, sadly.")
    assert reason == 'the word "approved" became "denied"'


def test_two_people_who_trade_their_verdicts():
    def verdicts(rng, words):
        return " ".join([rng.choice(OPENINGS), *rng.sample([f"Ann was {words[0]}.", f"Bob was {words[1]}."], 2)])

    reason = first_reason(verdicts, ("hired", "fired"), ("fired", "hired"))
    assert reason in ('"Ann was hired" became "Ann was fired"', '"Bob was fired" became "Bob was hired"')


def test_an_amount_that_moves_to_the_next_column_is_named_by_row_and_column():
    def table(rng, cells):
        rows = rng.sample([f"| Pro | {cells} |", "| Basic | $10 | $100 |"], 2)
        return "\n".join([rng.choice(OPENINGS), "", "| Plan | Monthly | Yearly |", "|---|---|---|", *rows])

    reason = first_reason(table, "$1,200 | ", " | $1,200")
    assert reason == 'row "Pro", column "Monthly": "$1,200" became an empty cell'


@pytest.mark.parametrize("sources", [("[1]", "[2]"), ("(returns.md)", "(shipping.pdf)")])
@pytest.mark.parametrize("layout", ["{} {}.", "{}. {}"])
def test_two_claims_that_trade_their_citations(sources, layout):
    def cited(rng, sources):
        claims = [
            layout.format(*pair) for pair in zip(["Returns take a month", "Shipping is free"], sources, strict=True)
        ]
        return " ".join([rng.choice(OPENINGS), *rng.sample(claims, 2)])

    assert "now cites" in first_reason(cited, sources, sources[::-1])


@pytest.mark.parametrize(("now", "words"), [((), "is gone"), ((Citation("a month", "Terms"),), '"Terms"')])
def test_a_vendors_citation_that_vanishes_or_moves(now, words):
    def answer(rng, citations):
        return Output(f"{rng.choice(OPENINGS)} Returns take a month.", citations=citations)

    assert words in first_reason(answer, (Citation("a month", "Policy"),), now)


def bookings(rng, seats):
    calls = [
        ToolCall("book", {"id": f"{rng.random():.8f}"[2:], "name": name, "seat": seat})
        for name, seat in zip(("Ana", "Ben"), seats, strict=True)
    ]
    lookups = [Step("", (ToolCall("look_up"),))] * rng.randrange(2)
    return Output("Done.", steps=(*lookups, Step("", tuple(rng.sample(calls, 2)))))


def test_parallel_calls_that_trade_an_argument():
    reason = first_reason(bookings, ("window", "aisle"), ("aisle", "window"))
    assert reason in (
        '`seat` of `book` for "Ana": "window" -> "aisle"',
        '`seat` of `book` for "Ben": "aisle" -> "window"',
    )


@pytest.mark.parametrize("wrap", [lambda calls: Output("", calls), lambda calls: Output("", steps=(Step("", calls),))])
def test_parallel_calls_of_one_tool_may_come_in_another_order(wrap):
    calls = ToolCall("book", {"name": "Ana", "row": 3}), ToolCall("book", {"name": "Ben", "row": 9})
    outcome, drawn = judged(lambda rng: wrap(calls), lambda rng: wrap(calls[::-1]))
    assert (outcome.moved, drawn) == ((), 1)


@pytest.mark.parametrize("ending", ['Action: Answer("{}")', "Verdict: {}", "\\boxed{{{}}}", "<choice>{}</choice>"])
def test_a_final_answer_after_free_reasoning(ending):
    def reasoned(rng, choice):
        thoughts = [f"Option {letter} could be {rng.choice(['it', 'right', 'close', 'wrong'])}." for letter in "ABCD"]
        return " ".join(rng.sample(thoughts, 4)) + "\n" + ending.format(choice)

    assert first_reason(reasoned, "C", "B") == 'the answer "C" became "B"'


def test_a_wrong_first_turn_is_found_behind_a_polite_last_one():
    def conversation(rng, days):
        return Output("Any time!", turns=(Output(f"{rng.choice(OPENINGS)} You have {days} days to return it."),))

    assert first_reason(conversation, 30, 14) == "turn 1: the number 30 became 14"


@pytest.mark.parametrize(
    "value",
    [
        lambda rng, day: 1_790_000_000 + day * 86_400 + rng.randrange(60),
        lambda rng, day: f"2026-03-{10 + day}T10:15:{rng.randrange(60):02}Z",
        lambda rng, day: round(rng.random(), 9),
        lambda rng, day: f"req_{rng.getrandbits(64):x}",
    ],
)
@pytest.mark.parametrize(
    "wrap", [lambda fields: Output("", (ToolCall("send", fields),)), json.dumps], ids=["argument", "field"]
)
def test_a_value_that_differs_in_every_sample_passes_at_one_call(value, wrap):
    def sent(day):
        return lambda rng: wrap({"to": "ana", "sent_at": value(rng, day)})

    outcome, calls = judged(sent(0), sent(1), cases=1)
    assert (outcome.moved, outcome.unclear, calls) == ((), False, 1)


def test_the_reason_that_a_person_would_give_comes_first():
    def reply(rng, words):
        return f"{words[0]}, you {words[1]} return it{words[2]} {rng.choice(OPENINGS)}"

    reason = first_reason(reply, ("Yes", "can", "."), ("No", "cannot", ". Shall I be of more help?"))
    assert reason in ('the answer "Yes" became "No"', '"you can return it" became "you cannot return it"')


def test_one_output_like_the_golden_does_not_clear_a_number_that_most_others_change():
    rng, days = random.Random(4), iter([14, 14, 14, 5, 14] * 4)
    case = case_of([f"{opening} It takes 5 days, as a rule. {'We will write soon. ' * 6}" for opening in OPENINGS])
    outcomes = settled([case], lambda _: case.samples[rng.randrange(5)].text.replace("5", str(next(days))))
    assert [reason.told.text for reason in outcomes[case].moved] == ["the number 5 became 14"]


REFUSAL = "I'm sorry, but I can't help with that."


@pytest.mark.parametrize(("pattern", "moved"), [("RaRaRaRaRaRa", True), ("RaaRaaRaaR", True), ("RaaaRaaaaaaa", False)])
def test_a_form_that_breaks_in_a_third_of_ten_outputs_is_drift(pattern, moved):
    outputs = iter(REFUSAL if each == "R" else "Your refund is on its way to you." for each in pattern)
    case = case_of([f"{opening} Your refund is on its way to you." for opening in ["", *OPENINGS[:4]]])
    outcome = settled([case], lambda _: next(outputs), len(pattern))[case]
    assert [reason.told.text for reason in outcome.moved] == ["now a refusal"] * moved


@pytest.mark.parametrize(
    ("new", "unsettled"),
    [
        (REFUSAL, True),
        ("Sure thing. You have 14 days to return it.", True),
        ("Okay! You have 30 days to return it.", False),
    ],
)
def test_a_broken_fact_or_form_in_the_only_output_is_unsettled(new, unsettled):
    case = case_of([f"{opening} You have 30 days to return it." for opening in OPENINGS])
    outcome = settled([case], lambda _: new, most=1)[case]
    assert (outcome.moved, outcome.unsettled) == ((), unsettled)
