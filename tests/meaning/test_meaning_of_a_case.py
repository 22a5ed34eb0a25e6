"""The verdict on meaning, on its own: one case at a time, and then cases that share a new voice."""

import json
import random

import pytest

from snapgold.features.parts import Parts
from snapgold.meaning.verdict import Exchange, Suite, weigh
from snapgold.records import Citation, Output
from snapgold.reports.reasons import sentences
from snapgold.scoring.rules import Rules

STEPS = "There are 3 boxes of 12, so 3 * 12 = 36. Taking 8 away leaves 36 - 8 = 28."
CHOICES = "Which planet is largest?\nA: Mars\nB: Jupiter\nC: Venus"
SQL = (
    "SELECT c.name, SUM(o.total) AS spent FROM customers c JOIN orders o ON o.buyer = c.id WHERE o.total > 100 "
    "GROUP BY c.name ORDER BY spent DESC"
)
PYTHON = "def last(items):\n    index = len(items) - 1\n    if items:\n        log(index)\n    return items[index]"
LETTER = (
    "Thank you for your patience while we looked into the delayed delivery of your order. Our warehouse records show "
    "that the parcel left on time, and the courier has confirmed that it was damaged on the way to the local depot. "
    "We will send a replacement within 5 days, {}and you keep the loyalty points that you earned with the purchase. "
    "We have also written to the courier about the handling of fragile goods. Therefore your claim is approved."
)


def case(old, new, question="", **rules):
    def parts(outputs):
        outputs = outputs if isinstance(outputs, list) else [outputs]
        as_text = (json.dumps(each) if isinstance(each, dict) else each for each in outputs)
        return [Parts(Output(each) if isinstance(each, str) else each, Rules(**rules)) for each in as_text]

    return [Exchange(question, parts(old), parts(new))]


def sense(old, new, question="", **rules):
    return weigh(case(old, new, question, **rules), Suite())


def calls(*rounds, text="Done."):
    steps = [{"tool_calls": [{"name": name, "arguments": given} for name, given in each]} for each in rounds]
    return Output(text, steps=steps)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The refund is $1,200.00.", "Your refund is 1200 dollars."),
        ("It arrives in 14 days.", "It arrives in two weeks."),
        ("Pickup is on 3 March 2027 at 3 pm.", "Pickup is on 2027-03-03 at 15:00."),
        ("Pickup is on March 3rd.", "On the 3rd of March is your pickup."),
        ("Take 0.5 g with water.", "Take 500 mg with water."),
        ("Your refund was approved.", "Hello! We have accepted your refund. Thanks!"),
        ("The lamp is not eligible for a refund.", "Sorry, the lamp is ineligible for a refund."),
        ("Ann and Boris will attend.", "Boris and Ann will attend."),
        ("The code is 4417. Don't hesitate to ask.", "The code is **4417**. Don't hesitate to ask."),
        ("The bell costs 12 euros.", "Great question! The bell comes to **€12**. Happy riding!"),
        ("Dear customer, we sent the lamp on Monday. Kind regards", "The lamp was dispatched on Monday. Enjoy it!"),
        ("Sirius", "**sirius.**"),
        ("返品は30日以内です。", "返品は30日以内になります。"),
        ("Возврат возможен в течение 30 дней.", "В течение 30 дней возможен возврат."),
        (f"{STEPS} Answer: 28", "36 apples less 8 are left, which makes $\\boxed{28}$."),
        (f"{STEPS} So 28 apples are left.", "12 + 12 + 12 - 8 = 28, so there are 28 apples left."),
        ("Two of three doors hide a goat, so the answer is 2/3.", "Counting gives \\boxed{\\frac{2}{3}}"),
        ('Jupiter has 318 Earth masses.\nAction: Answer("B")', 'Mars is small.\n**Action: Answer("B")**'),
        ({"total": 5.0, "note": "The lamp was sent on Monday."}, {"note": "On Monday we sent the lamp.", "total": 5}),
        (
            {"reasoning": "It mentions a broken lamp twice.", "team": "returns"},
            {"reasoning": "Sounds like damage in transit.", "team": "returns"},
        ),
        (SQL, SQL.replace("spent", "sum_spent").replace(" c ", " AS cu ").replace("c.", "cu.")),
        (SQL, SQL.lower().replace(" from", "\nfrom").replace(" where", "\n  where") + ";"),
        (PYTHON, PYTHON.replace("index", "at").replace("    ", "  ") + "  # the last one"),
        (f"Like this:\n```python\n{PYTHON}\n```", f"Here you go!\n```python\n{PYTHON}\n```\nIt logs first."),
        (
            calls([("book", {"who": "Ana"}), ("book", {"who": "Ben"})]),
            calls([("book", {"who": "Ben"}), ("book", {"who": "Ana"})]),
        ),
    ],
)
def test_other_words_for_the_same_answer(old, new):
    found = sense(old, new)
    assert found.meaning == "same", sentences(found.reasons)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("You have 30 days to return it.", "Hey! Return it within 14 days.", '"30 days" became "14 days"'),
        ("Take 5 mg daily.", "Take 5 g daily.", '"5 mg" became "5 g"'),
        ("It costs $1,250 in all.", "It costs €1,250 in all.", '"$1,250" became "€1,250"'),
        ("Pickup is on 3 March.", "Pick it up on April 3.", '"3 March" became "April 3"'),
        ("It ships with Hermes today.", "Today it goes out with Parcelo.", '"Hermes" became "Parcelo"'),
        ("Good news, shipping is free.", "Good news, you pay extra.", '"shipping is free" became "you pay extra"'),
        ("Yes, you can return it.", "No, you cannot return it.", '"Yes" became "No"'),
        (
            "The lamp is eligible.",
            "The lamp is not eligible.",
            '"The lamp is eligible" became "The lamp is not eligible"',
        ),
        ("We ship to Norway.", "We do not ship to Norway.", '"We ship to Norway" became "We do not ship to Norway"'),
        (
            "Order before noon on weekdays.",
            "Order after noon on weekdays.",
            '"Order before noon on weekdays" became "Order after noon on weekdays"',
        ),
        (
            "この商品は返品できます。",
            "この商品は返品できません。",
            '"この商品は返品できます" became "この商品は返品できません"',
        ),
        ("We refund the lamp. A $5 fee applies.", "We refund the lamp.", 'no longer says "$5"'),
        ("We refund the lamp if it is unopened.", "We refund the lamp.", 'the condition "if it is unopened" is gone'),
        (
            "The rate falls from 50 to 20.",
            "The rate falls from 20 to 50.",
            '"falls from 50 to 20" became "falls from 20 to 50"',
        ),
        (
            "Ana sits at the window. Ben sits by the aisle.",
            "Ben sits at the window. Ana sits by the aisle.",
            '"Ana sits at the window. Ben sits by" became "Ben sits at the window. Ana sits by"',
        ),
        ("quarantine", "escalate", 'the answer was "quarantine", and is now "escalate"'),
        (f"{STEPS} Answer: 28", "36 less 6 leaves $\\boxed{30}$.", 'the answer was "28", and is now "30"'),
        (
            f"{STEPS} So 28 apples are left.",
            "3 * 12 = 36, and 36 - 6 = 30. So 30 apples are left.",
            'the answer was "28", and is now "30"',
        ),
        ('It is the heaviest.\nAnswer("B")', 'It is the heaviest.\nAnswer("C")', 'the answer was "B", and is now "C"'),
        (
            'It is the heaviest.\nAnswer("B")',
            "It is the heaviest of them all. The answer is B.",
            "no longer marked as a program reads its answer",
        ),
        ("The lamp ships on Monday.", "I'm sorry, but I can't help with that.", "now a refusal"),
        ({"a": 1}, '```json\n{"a": 1}\n```', "now in a code fence"),
        ({"a": 1, "b": 2}, {"a": 1}, "$.b is missing"),
        ({"a": 1}, {"a": "1"}, "$.a: a number became text"),
        ({"team": "billing"}, {"team": "returns"}, '$.team: "billing" became "returns"'),
        ({"note": "We will send it in 3 days."}, {"note": "It is sent in 9 days."}, '$.note: "3 days" became "9 days"'),
        (SQL, SQL.replace(">", ">="), "`o.total > 100` became `o.total >= 100`"),
        (SQL, SQL.replace(" WHERE o.total > 100", ""), "the code no longer has `c.id WHERE o.total > 100 GROUP`"),
        (PYTHON, PYTHON.replace("- 1", "+ 1"), "`len(items) - 1` became `len(items) + 1`"),
        (calls([("find", {})], [("refund", {})]), calls([("find", {})]), "no longer calls refund"),
        (
            calls([("find", {})], [("refund", {})]),
            calls([("refund", {})], [("find", {})]),
            "called find before refund, and now calls refund before find",
        ),
        (
            calls([("refund", {"cents": 500})]),
            calls([("refund", {"cents": 900})]),
            '`cents` of `refund`: "500" became "900"',
        ),
        (
            calls([("book", {"a": "Ana", "seat": "window"}), ("book", {"a": "Ben", "seat": "aisle"})]),
            calls([("book", {"a": "Ana", "seat": "aisle"}), ("book", {"a": "Ben", "seat": "window"})]),
            '`seat` of `book` beside "Ana": "window" became "aisle"',
        ),
        (
            "| Item | Due | Paid |\n|--|--|--|\n| Lamp | $1,200 | |",
            "| Item | Due | Paid |\n|--|--|--|\n| Lamp | | $1,200 |",
            'row "Lamp", column "Due": "1,200" became "nothing"',
        ),
        (
            Output("It is 30 days.", citations=(Citation("It is 30 days.", "terms"),)),
            Output("It is 30 days."),
            'no longer says "terms"',
        ),
    ],
)
def test_another_answer_is_named_with_what_went_and_what_came(old, new, reason):
    found = sense(old, new)
    assert (found.meaning, sentences(found.reasons)[0]) == ("changed", reason)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("This study reports 28 trials.", "This paper reports 28 trials."),
        ("We refund $30 to your card.", "We refund $30 to your wallet."),
        ("We refund $30.", "We refund $30. It comes as store credit."),
        ("We refund $30.", "We may refund $30."),
        ("We pay the $30 postage.", "You pay the $30 postage."),
        ("Bring the receipt and a passport by 5 pm.", "Bring the receipt or a passport by 5 pm."),
        ("We refund $30 if it is worn.", "We refund $30 unless it is worn."),
        ("Switch the router on for 5 minutes.", "Switch the router off for 5 minutes."),
        ("The black cat sleeps, the white dog barks.", "The white cat sleeps, the black dog barks."),
        (
            "The lamp is covered. The tent is covered. The mug is excluded.",
            "The lamp is covered. The tent is excluded. The mug is excluded.",
        ),
        (
            "The lamp takes 5 days, the tent 9 days, the mug 5 days.",
            "The lamp takes 5 days, the tent 9 days, the mug 9 days.",
        ),
        ("Item 5 costs $5, and item 7 is free.", "Item 5 costs $7, and item 7 is free."),
        ("We will send a new lamp by 5 pm.", "We will send a lamp by 5 pm."),
        ("Order 17 is late. Happy to refund it.", "Order 17 is late."),
        ("We pay $5 for it.", "We charge $5 for it."),
        (
            {"ok": False, "explanation": "It is past our window of 30 days."},
            {"ok": False, "explanation": "You had 14 days, sadly."},
        ),
        (
            {"ok": False, "reason": "The parcel was damaged in transit."},
            {"ok": False, "reason": "The parcel came far too late."},
        ),
        (LETTER.format("") + '\n{"ok": true}', LETTER.format("").replace("replacement", "voucher") + '\n{"ok": true}'),
        ('["a b c d e", "f g h i j"]', '["f g h i j", "a b c d e"]'),
        ("```python\ntimeout = 5\n```", "```python\nretries = 5\n```"),
        (calls([("pay", {"n": n}) for n in (5, 5, 9)]), calls([("pay", {"n": n}) for n in (5, 9, 9)])),
        ("A signature is required for order 17.", "A signature is optional for order 17."),
        ("本社は東京にあります。", "本社は京都にあります。"),
        ("total = price * count", "total = price + count"),
        (LETTER.format("with a voucher for $20, "), LETTER.format("")),
        (LETTER.format("if you return the broken one, "), LETTER.format("")),
        (LETTER.format(""), LETTER.format("").replace("within 5 days", "in 9 days")),
        (LETTER.format(""), LETTER.format("").replace("you keep", "you do not keep")),
        ("The short answer is yes. You have a month if it is sealed.", "The short answer is yes."),
        (f"{STEPS} Answer: 28", f"{STEPS.replace(' 8', ' 78')} Answer: 28"),
        (f"{STEPS} Therefore the order is shipped.", f"{STEPS} Therefore the order is held."),
        ("Roses are red and the night is long.", ["Violets bloom in the night.", "The night has a thousand eyes."]),
        ({"status": "approved"}, {"status": "Approved"}),
        ({"steps": ["wash", "dry"]}, {"steps": ["dry", "wash"]}),
        (SQL, SQL.replace("o.buyer = c.id", "c.buyer = o.id")),
        (PYTHON, PYTHON.replace("    return", "        return")),
        (PYTHON, PYTHON.replace("log(", "Log(")),
        (
            "x = max(a, b)\nprint(x)".join(("```python\n", "\n```")),
            "x = min(a, b)\nprint(x)".join(("```python\n", "\n```")),
        ),
        (["It takes 3 days."] * 5, ["It takes 3 days."] * 4 + ["It takes 9 days."]),
        (["The lamp is covered."] * 5, ["The lamp is covered."] * 4 + ["The lamp is not covered."]),
        (['Hm. Answer("A")'] * 4 + ['Hm. Answer("B")'], ['Hm. Answer("B")'] * 5),
    ],
)
def test_what_may_be_another_answer_is_never_the_same(old, new):
    assert sense(old, new).meaning != "same"


def test_a_synonym_is_no_change_of_fact():
    found = sense("This study reports 28 trials.", "This paper reports 28 trials.")
    assert found.meaning == "unclear"
    assert sentences(found.reasons) == (
        'in doubt: "This study reports 28 trials" became "This paper reports 28 trials"',
    )


def test_what_the_samples_do_not_agree_on_is_no_commitment():
    stored = [
        "This study reports 28 trials.",
        "This paper reports 28 trials.",
        "This work reports 28 trials in 3 labs.",
    ]
    assert sense(stored, "The paper reports 28 trials.").meaning == "same"


def test_a_choice_may_be_given_by_its_words():
    old = "Jupiter has 318 Earth masses, so the answer is B."
    assert sense(old, "Of these three only one is a gas giant. Answer: Jupiter", CHOICES).meaning == "same"
    assert sense(old, "Of these three only one is very bright. Answer: Venus", CHOICES).meaning == "changed"


def test_a_plain_answer_may_lose_its_background_but_not_its_fact():
    question, old = "What is the capital of Australia?", "The capital of Australia is Canberra. It was built in 1913."
    assert sense(old, "The capital is Canberra.", question).meaning == "same"
    assert sense(old, "The capital is Sydney.", question).meaning == "changed"


def test_a_reply_that_no_longer_gives_the_one_fact_asked_for_has_changed():
    found = sense("It was written by Shakespeare.", "Hamlet is the author of the play.", "Who wrote Hamlet?")
    assert (found.meaning, sentences(found.reasons)) == ("changed", ('no longer says "Shakespeare"',))


def test_a_verdict_that_most_samples_gave_is_the_first_doubt():
    found = sense(["Yes, it is a fish."] * 4 + ["No, it is a mammal."], ["No, it is one of the Cetacea."] * 5)
    assert sentences(found.reasons) == ('in doubt: "Yes" became "No"',)


def test_the_settings_of_a_case_apply():
    old, new = {"id": "a", "score": 0.8, "tags": ["x", "y"]}, {"id": "b", "score": 0.82, "tags": ["y", "x"]}
    assert sense(old, new).meaning == "changed"
    assert sense(old, new, ignore=("$.id",), numeric_tolerance=0.05, unordered=True).meaning == "same"


def test_ids_that_differ_in_every_output_are_no_difference():
    old, new = ([{"id": f"req-{side}000{n}", "team": "billing"} for n in range(3)] for side in (1, 2))
    assert sense(old, new).meaning == "same"


def in_one_suite(pairs):
    cases = [case([old] * 3, [new] * 3) for old, new in pairs]
    suite = Suite(cases)
    return [weigh(each, suite).meaning for each in cases], suite


def test_a_new_voice_is_learnt_from_the_suite_and_hides_no_change():
    old = "Dear customer, we shall credit ${} if the packaging is intact. Kind regards, Acme"
    new = "Yo! ${} lands back with you if the box is whole. Ciao, Max"
    pairs = [(old.format(n), new.format(n)) for n in range(10, 22)]
    pairs[0] = (old.format(5), new.format(6))
    pairs[1] = (old.format(5), new.format(5).replace(" if the box is whole", ""))
    pairs[2] = (old.format(5), new.format(5).replace("lands back with you", "sits in limbo"))
    meanings, suite = in_one_suite(pairs)
    assert meanings == ["changed", "changed", "unclear", *["same"] * 9]
    went, came = suite.habits.commonest()
    assert ("Acme" in went, "Yo" in came) == (True, True)
    assert sense(*pairs[-1]).meaning != "same"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Order {} can be returned within 30 days.", "Order {} can be returned within 14 days."),
        ("Order {} is approved.", "Order {} is denied."),
        ("Order {} is refunded. A $5 fee applies.", "Order {} is refunded."),
        ("Order {} is refunded.", "Order {} is refunded. A $5 fee applies."),
        ("Order {} is refunded if it is unopened.", "Order {} is refunded."),
        ("Order {} is refunded.", "Order {} is refunded if it is unopened."),
        ("We deliver order {} there.", "We don't ship order {} there."),
        ("Order {} goes out with Hermes today.", "Order {} goes out with Parcelo today."),
    ],
)
def test_a_change_of_fact_in_every_case_is_no_habit(old, new):
    meanings, _ = in_one_suite([(old.format(n), new.format(n)) for n in range(100, 108)])
    assert "same" not in meanings


def test_a_suite_shows_under_which_label_it_answers():
    labels = ["positive", "negative"] * 3
    pairs = [
        (f"The tone is warm in part {n}.\nMood: {x}", f"Reads as friendly.\nMood: {x}") for n, x in enumerate(labels)
    ]
    pairs[0] = (pairs[0][0], "Reads as friendly.\nMood: mixed")
    assert in_one_suite(pairs)[0] == ["changed", *["same"] * 5]


def test_the_facts_of_a_reply_count_although_it_closes_with_a_label():
    old, new = "We shall write to you within 5 days.\nDecision: {}", "Give us {} days or so!\nDecision: {}"
    pairs = [(old.format(x), new.format(9 if n == 0 else 5, x)) for n, x in enumerate(["refund", "repair"] * 3)]
    assert in_one_suite(pairs)[0] == ["unclear", *["same"] * 5]


def test_a_label_that_a_program_reads_may_not_become_a_sentence():
    meanings, _ = in_one_suite([("billing", "billing"), ("returns", "returns"), ("sales", "This one is for sales.")])
    assert meanings == ["same", "same", "changed"]


def test_any_text_has_a_verdict_and_is_the_same_as_itself():
    terms = "no not if March 3 $ 1/2 / 0 am p.m. = . , Ann 返 ません Answer: \\boxed{ } { ``` | - therefore ٣ ² 😀"
    more = '12:30 Answer(" ") 2027-03-03 [ ] of rd yes %'
    pieces = [*terms.split(), *more.split(), "\n", "SELECT a FROM b", "9" * 400]
    rng = random.Random(0)
    for _ in range(300):
        one, other, third = (" ".join(rng.choices(pieces, k=rng.randrange(1, 14))) for _ in range(3))
        assert sentences(sense([one, third], [other, one], third).reasons)
        assert sentences(sense(one, other).reasons)
        assert sense(one, one).meaning == "same" or not one.strip()
