"""At a fixed tolerance, a fact that changes in an otherwise matching passage is drift, and other words are not."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.scoring.swaps.finding import swaps

AROUND = "Thanks for getting in touch with us about your order. {} Let us know if we can help with anything else."


@pytest.mark.parametrize(
    ("sentence", "old", "new"),
    [
        ("You can return it within {} of delivery.", "30 days", "14 days"),
        ("You can return it within {} of delivery.", "30 days", "30 weeks"),
        ("You can return it within {} of delivery.", "thirty days", "fourteen days"),
        ("You can return it within {} of delivery.", "30 days", "30 business days"),
        ("You can return it within {} of delivery.", "one day", "two days"),
        ("Take {} with water.", "5 mg", "50 mg"),
        ("Take {} with water.", "5mg", "5g"),
        ("Take {} with water.", "2 tablets", "2 sachets"),
        ("The fee is {} in all.", "$1,250", "$1,520"),
        ("The fee is {} in all.", "$20", "€20"),
        ("It was {} outside.", "-5 °C", "5 °C"),
        ("It ships on {} at the latest.", "March 5", "May 5"),
        ("It ships on {} at the latest.", "2026-03-05", "2026-05-03"),
        ("It ships on {} at the latest.", "Monday", "Friday"),
        ("It ships {} at the latest.", "today", "tomorrow"),
        ("You are billed {} for this.", "monthly", "yearly"),
        ("It ships from {} by air.", "New York", "Los Angeles"),
        ("{} will call you.", "Alice", "Bob"),
        ("Write to {} for more.", "help@shop.example", "billing@shop.example"),
        ("We charged {} for it.", "[REDACTED:417]", "[REDACTED:802]"),
        ("Your item {} for a refund.", "is eligible", "is not eligible"),
        ("Your item {} a refund.", "is eligible for", "is ineligible for"),
        ("You {} this.", "can change", "cannot change"),
        ("We {} this.", "don't store", "do store"),
        ("It applies if the {} points.", "total > 100", "total < 100"),
        ("It applies if the {} points.", "total > 100", "total >= 100"),
        ("It applies to {}.", "orders over $50", "orders under $50"),
        ("Send {} here.", "photos and receipts", "photos or receipts"),
    ],
)
def test_a_swapped_fact_is_quoted_as_the_text_spells_it(sentence, old, new):
    before, after = (AROUND.format(sentence.format(each)) for each in (old, new))
    assert swaps(before, after) == [(old, new)]
    assert swaps(after, before) == [(new, old)]


@pytest.mark.parametrize(
    ("old", "new", "quoted"),
    [
        ("It is free.", "It is free. A fee of $25 applies to large parcels.", "$25"),
        ("It comes by post.", "It comes by post on Monday.", "Monday"),
        ("Keep the code.", "Keep the code. Never share it with a caller.", "Never share"),
        ("Raise it from 10 to 20.", "Raise it from 20 to 10.", "20"),
        ("Ann pays Bob today.", "Bob pays Ann today.", "Ann"),
        ("It ships on 05/03/2026.", "It ships on 03/05/2026.", "03"),
        ("Shoes are not covered, hats are covered.", "Shoes are covered, hats are not covered.", "not covered"),
        ("Basic:\n- costs $10\nPro:\n- costs $20", "Basic:\n- costs $20\nPro:\n- costs $10", "$20"),
        ("It takes 3 days by road. It costs $5 by road.", "It costs $5 by road. It takes 4 days by road.", "4 days"),
        ("この商品は30日以内に返品できます。", "この商品は30日以内に返品できません。", "できません"),
        ("この商品は30日以内に返品できます。", "この商品は14日以内に返品できます。", "14日"),
        ("荷物は東京の倉庫から届きます。", "荷物は京都の倉庫から届きます。", "京都"),
        ("包裹将从上海发出，三天后到达。", "包裹将从海口发出，三天后到达。", "海口"),
        ("包裹将从上海发出，三天后到达。", "包裹将从上海发出，五天后到达。", "五天"),
        ("这件商品可以退货。", "这件商品不可以退货。", "不可以"),
    ],
)
def test_a_fact_that_comes_goes_or_trades_places_is_found(old, new, quoted):
    before, after = AROUND.format(old), AROUND.format(new)
    assert any(quoted in swap.new for swap in swaps(before, after))
    assert any(quoted in swap.old for swap in swaps(after, before))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("You can return it within 30 days.", "You may send it back within thirty days."),
        ("It costs $1,000.00 in all.", "It costs 1000 dollars in total."),
        ("Take 5 mg daily, which is 10% of it.", "Take 5 milligrams daily, which is 10 percent of it."),
        ("It ships on March 5th, 2026.", "It ships on 5 March 2026."),
        ("It isn't covered and you can't claim.", "It is not covered and you cannot claim."),
        ("Your item is not eligible.", "Your item is ineligible."),
        ("Sadly no refunds are given.", "Sadly refunds are not given."),
        ("Do not hesitate to ask.", "Feel free to ask."),
        ("However, it is late.", "Unfortunately, it is late."),
        ("Shipping takes a while.", "Delivery takes a while."),
        ("We told Ann, and Ann agreed.", "We told Ann, and she agreed."),
        ("We ship to Paris, Oslo and Rome.", "We ship to Rome, Oslo and Paris."),
        ("It goes from Paris by train to Rome.", "It goes to Rome by train from Paris."),
        ("It takes 3 days by road. It costs $5 by air.", "It costs $5 by air. It takes 3 days by road."),
        ("\n## Key Points\n1. Pack it\n2. Post it\n", "\n## Main Steps\n- Pack it\n- Post it\n"),
        ("It is **late** - sorry.", "It is late, sorry."),
        ("In 2019 scientists found it.", "In 2019 researchers found it."),
        ("荷物は明日に届きます。", "荷物が明日には届きます。"),
    ],
)
def test_other_words_for_the_same_facts_are_no_swap(old, new):
    before, after = AROUND.format(old), AROUND.format(new)
    assert swaps(before, after) == swaps(after, before) == []


def test_a_text_in_wholly_other_words_is_left_to_its_similarity():
    assert swaps("Refunds reach your card after 5 days.", "We never keep money from Ann for long, so relax!") == []


PROGRAM = """```python
def late(orders, days):
    found = [o for o in orders if o.age > days]
    return max(found) + 1
```"""
QUERY = "SELECT o.id FROM orders o WHERE o.total > 100 AND o.state = 'paid' ORDER BY o.id"


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        *((PROGRAM, *edit) for edit in [("> days", ">= days"), ("+ 1", "- 1"), ("+ 1", "+ 2"), ("max", "min")]),
        *((PROGRAM, *edit) for edit in [("if o", "if not o"), (" + 1", ""), (".age", ".size")]),
        *((QUERY, *edit) for edit in [("> 100", "< 100"), ("= 'paid'", "!= 'paid'"), ("'paid'", "'open'")]),
        *((QUERY, *edit) for edit in [("AND", "OR"), ("orders", "invoices"), ("BY o.id", "BY o.id DESC")]),
    ],
)
def test_a_changed_operator_number_or_name_in_code_is_found(code, old, new):
    ((was, now),) = swaps(code, code.replace(old, new))
    assert was != now
    assert was in code
    assert now in code.replace(old, new)


def test_a_message_in_code_is_read_as_prose():
    code = '```python\nprint("You can return it within 30 days")\n```'
    assert swaps(code, code.replace("30", "14")) == [("within 30 days", "within 14 days")]
    assert swaps(code, code.replace("can", "may")) == []


def test_code_may_have_other_variables_aliases_comments_and_layout():
    assert swaps(PROGRAM, PROGRAM.replace("found", "result").replace(":\n", ":\n    # After 3 days\n")) == []
    assert swaps(QUERY, QUERY.replace("o.", "t.").replace(" o ", " AS t\n").replace("AND", "and")) == []


PIECES = [
    "Ann",
    "not",
    "5",
    " mg",
    ">",
    "a",
    "the",
    "東京",
    "ない",
    "\n",
    ". ",
    ", ",
    " ",
    "$",
    "-",
    "```\n",
    "May",
    "a@b.co",
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12)


@given(texts, texts, texts, texts)
def test_any_two_texts_can_be_compared_and_a_swap_names_something(start, old, new, end):
    assert swaps(start + old + end, start + old + end) == []
    assert all(swap.old or swap.new for swap in swaps(start + old + end, start + new + end))


def in_json(text):
    return json.dumps({"items": [{"answer": text}]})


def in_a_call(text):
    return {"tool_calls": [{"name": "send", "arguments": {"body": text}}]}


def in_a_step(text):
    return {"output": "Sent.", "steps": [in_a_call(text)]}


@pytest.mark.parametrize(
    ("wrap", "lead"),
    [
        (str, ""),
        (in_json, "$.items[0].answer: "),
        (in_a_call, "$.tool_calls[0].arguments.body: "),
        (in_a_step, "step 1, send: body: "),
    ],
)
def test_a_golden_of_one_sample_sees_a_swap_wherever_its_prose_is(project, wrap, lead):
    project.suite(samples=1)
    project.replies(a=wrap(AROUND.format("You can return it within 30 days.")))
    project.run("update")
    project.replies(a=wrap(AROUND.format("You may return it within thirty days.")))
    project.run("check")
    project.replies(a=wrap(AROUND.format("You can return it within 14 days.")))
    assert project.check(code=1).case()["reasons"] == [f'{lead}"30 days" became "14 days"']
    project.suite(samples=1, compare="jaccard")
    project.run("check")


def test_a_swap_after_a_prompt_edit_is_not_approved_as_unchanged(project):
    project.suite(samples=1)
    project.replies(a=AROUND.format("It is eligible."))
    project.run("update")
    stored = project.goldens()
    project.suite(samples=1, system_text="Be brief.")
    project.replies(a=AROUND.format("It is not eligible."))
    project.run("update", "--unchanged", code=None)
    assert project.goldens() == stored
