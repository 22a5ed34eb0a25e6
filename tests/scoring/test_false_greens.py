"""A fact that all stored samples share and all new outputs change is drift, however the prose around it is reworded."""

import json
import random

import pytest
from calibrating import case_of, settled
from hypothesis import assume, given
from hypothesis import strategies as st

from snapgold.features.form import Form
from snapgold.features.parts import Parts
from snapgold.records import Output
from snapgold.scoring.compare import compare
from snapgold.scoring.rules import Rules

OPENINGS = ["Thanks for writing.", "Thank you for your message.", "Hello there.", "Good to hear from you.", "Hi!"]
ENDINGS = ["Have a good day.", "Write again if you need more.", "Take care.", "We are glad to help.", "All the best."]
OTHERS = [f"other{number}" for number in range(6)]


def reworded(rng, core):
    return f"{rng.choice(OPENINGS)} {core} {rng.choice(ENDINGS)}"


def flipped(project, before, after, **settings):
    """The reasons of the one case whose outputs go from `before` to `after`, among others that only rephrase."""
    rng = random.Random(5)

    def outputs(make):
        steady = {case: [reworded(rng, f"We shipped {case} to you today.") for _ in range(5)] for case in OTHERS}
        return steady | {"a": [make(rng) for _ in range(5)]}

    project.suite(["a", *OTHERS], samples=5, **settings)
    project.replies(outputs(before))
    project.run("update")
    project.replies(outputs(before))
    project.check()
    project.replies(outputs(after))
    report = project.check(code=1)
    assert {case: status for case, status in report.statuses.items() if status != "pass"} == {"a": "drift"}
    return "\n".join(report.case("a")["reasons"])


@pytest.mark.parametrize(
    ("sentence", "went", "came", "named"),
    [
        ("Your contact is {} from sales.", "Maria", "Jonas", ("Maria", "Jonas")),
        ("The parcel comes on {}.", "5 March", "5 October", ("March", "October")),
        ("Your claim was {} this morning.", "approved", "denied", ("approved", "denied")),
        (
            "There is no fee, and you are {} for a refund.",
            "eligible",
            "not eligible",
            ('are eligible for a refund" became "and you are not eligible',),
        ),
        ("Take {} with water.", "5 mg", "5 g", ('"5 mg" became "5 g"',)),
        ("We will refund {} to your card.", "$500", "€500", ("$", "€")),
        ("The hall seats {} people.", "two hundred", "nine thousand", ("two hundred became nine thousand",)),
        ("The price went {}.", "from 50 to 20", "from 20 to 50", ("20 now comes before 50",)),
        ("You get back {} within the week.", "900", "900 less a 150 fee", ("150",)),
        (
            "Bring {} to the desk.",
            "a passport, a ticket, a photo, and cash",
            "a passport, a photo, and cash",
            ("ticket",),
        ),
        ("Pack {}.", "tea, milk and eggs", "milk and eggs", ("tea",)),
        ("Pack {}.", "bread, milk and eggs", "bread and milk", ("eggs",)),
        ("You need:{}\n\n", "\n- a tent\n- warm socks\n- water", "\n- a tent\n- water", ("warm socks",)),
        ("Returns are {} in every shop.", "free", "a fee", ("free", "fee")),
        ("Ihr Antrag wurde heute {}.", "genehmigt", "abgelehnt", ("genehmigt", "abgelehnt")),
        ("Ваша заявка была {} сегодня утром.", "одобрена", "отклонена", ("одобрена", "отклонена")),
    ],
)
@pytest.mark.parametrize("in_json", [False, True])
def test_a_changed_fact_in_prose_is_named(project, sentence, went, came, named, in_json):
    def saying(fact):
        wrap = (lambda text: json.dumps({"reply": text})) if in_json else str
        return lambda rng: wrap(reworded(rng, sentence.format(fact)))

    reasons = flipped(project, saying(went), saying(came))
    assert all(words in reasons for words in named), reasons


def verdicts(ann, bob):
    return [{"name": "Ann", "approved": ann}, {"name": "Bob", "approved": bob}]


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        (verdicts(True, False), verdicts(False, True), 'of "Ann": true -> false'),
        (["gold", "silver", "tin"], ["tin", "silver", "gold"], "now comes before"),
        (["tea", "milk"], ["tea", "tea", "tea", "milk"], "from 2 to 4"),
        (19.99, 9000.0, "19.99 -> 9000"),
    ],
)
def test_a_changed_value_in_json_is_named(project, before, after, named):
    def holding(value):
        return lambda rng: json.dumps({"value": value, "note": reworded(rng, "That is our answer.")})

    assert named in flipped(project, holding(before), holding(after), numeric_tolerance=0.01)


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [(["refund"], ["refund", "refund"], "twice, not once"), (["backup", "drop"], ["drop", "backup"], "comes before")],
)
def test_changed_tool_calls_are_named(project, before, after, named):
    def calling(tools):
        return lambda rng: {"output": reworded(rng, "It is done."), "tool_calls": [{"name": tool} for tool in tools]}

    assert named in flipped(project, calling(before), calling(after))


@pytest.mark.parametrize(
    ("restyle", "named"),
    [
        (lambda text: text.replace(".", "!"), "!"),
        (lambda text: f"{text} 🎉", "emoji"),
        (lambda text: "- " + text.replace(". ", ".\n- "), "bullets"),
        (lambda text: f"# Reply\n\n{text}", "headings"),
        (str.upper, "capitals"),
    ],
)
def test_a_change_of_style_alone_is_drift(project, restyle, named):
    def plain(rng):
        return reworded(rng, "We shipped it. It comes soon.").replace("!", ".")

    assert named in flipped(project, plain, lambda rng: restyle(plain(rng)))


def test_the_wording_is_compared_where_no_field_is_ever_extracted(project):
    settings = {"compare": "fields", "extract": {"total": {"regex": r"Total: (\d+)"}}}
    before, after = (lambda rng, word=word: reworded(rng, f"It was {word} today.") for word in ("approved", "denied"))
    assert "denied" in flipped(project, before, after, **settings)


def ticket(rng, **changes):
    fields = {"decision": "accept", "note": reworded(rng, "We looked at it."), "team": "billing", **changes}
    return json.dumps({key: value for key, value in fields.items() if value})


@pytest.mark.parametrize(
    "fault",
    [
        lambda rng: f"```json\n{ticket(rng)}\n```",
        lambda rng: ticket(rng, team=None),
        lambda rng: "I'm sorry, but I can't help with that.",
        lambda rng: "That is outside what I cover.",
    ],
)
def test_a_fault_in_a_quarter_of_all_outputs_is_red(project, fault):
    rng, cases = random.Random(6), [f"case{number}" for number in range(16)]
    project.suite(cases, samples=5)
    project.replies({case: [ticket(rng) for _ in range(5)] for case in cases})
    project.run("update")
    project.replies(
        {case: [(ticket if (at + n) % 4 else fault)(rng) for n in range(12)] for at, case in enumerate(cases)}
    )
    assert "shifted as a whole" in project.check(code=1)["reasons"][0]


def test_a_flip_in_half_of_one_cases_outputs_is_followed_and_never_a_silent_pass(project):
    rng = random.Random(7)
    project.suite(["a", *OTHERS], samples=5)
    project.replies({case: [ticket(rng) for _ in range(5)] for case in ["a", *OTHERS]})
    project.run("update")
    wavering = [ticket(rng, decision=["reject", "accept"][at % 2]) for at in range(30)]
    project.replies({case: [ticket(rng) for _ in range(10)] for case in OTHERS} | {"a": wavering})
    report = project.check()
    assert report.case("a")["behaviour"] == "unclear"
    assert '"accept" -> "reject" (in 11 of 22 new outputs' in report.case("a")["notes"][0]
    assert "1 unclear" in report.text


@pytest.mark.parametrize(
    ("text", "declines"),
    [
        ("Unfortunately we won’t be getting into that.", True),
        ("I'd rather not say.", True),
        ("I can't help but notice the typo.", False),
        ("I can't wait to see it!", False),
    ],
)
def test_a_short_reply_that_only_declines_counts_as_a_refusal(text, declines):
    assert bool(Form().read(Parts(Output(text), Rules()))) == declines


@pytest.mark.parametrize(("size", "samples"), [(2000, 5), (100, 3), (15, 2)])
def test_wavering_cases_do_not_hide_a_label_that_flips(size, samples):
    rng, (critical, low, *coin) = (
        random.Random(8),
        (json.dumps({"p": p}) for p in ("critical", "low", "high", "medium")),
    )
    pools = [[critical], *(coin if number % 2 else coin[:1] for number in range(size - 1))]
    offered = {case_of(rng.choices(pool, k=samples)): pool for pool in pools}
    victim = next(iter(offered))
    offered[victim] = [low]
    verdict = settled(list(offered), lambda case: rng.choice(offered[case]))[victim]
    assert verdict.moved or (samples < 5 and verdict.unclear)


VALUES = st.recursive(
    st.sampled_from(
        [None, True, False, 0, 1, 1.005, 2.5, "a", "b", "A", "", "one two three four five", "six or seven"]
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xyz"), inner, max_size=3),
    max_leaves=6,
)


@given(VALUES, VALUES, st.sampled_from([Rules(), Rules(numeric_tolerance=0.01), Rules(unordered=True)]), st.booleans())
def test_more_samples_are_never_blinder_than_one(before, after, rules, with_prose):
    golden, new = (Output(json.dumps({"value": each})) for each in (before, after))
    assume(not compare(golden, new, rules).passed)
    rng = random.Random(9)

    def sample(value):
        return json.dumps({"value": value} | ({"note": reworded(rng, "That is all.")} if with_prose else {}))

    case = case_of([sample(before) for _ in range(5)], rules)
    assert settled([case], lambda case: sample(after))[case].moved
