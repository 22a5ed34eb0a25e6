"""The difference between two prompts, as edits that can be applied in any combination."""

from hypothesis import given
from hypothesis import strategies as st

from snapgold.questions.blame.edits import PromptDifference
from snapgold.suites.variants import PromptPart

SYSTEM = PromptPart("template", "system")


def difference(before, after, **options):
    return PromptDifference({SYSTEM: before}, {SYSTEM: after}, **options)


def edits(before, after, **options):
    return [edit[1:] for edit in difference(before, after, **options).edits]


def test_a_reworded_sentence_is_paired_with_its_old_self():
    before = "Be brief.\nRefunds take 5 days.\nSign as Ann.\nBye."
    after = "Be brief.\nUse no emoji.\nRefunds take 9 days.\nBye."
    assert edits(before, after) == [
        ("", "Use no emoji.", 1),
        ("Refunds take 5 days.", "Refunds take 9 days.", 2),
        ("Sign as Ann.", "", 3),
    ]


def test_each_edit_can_be_applied_alone():
    found = difference("Old one. Kept.", "Hello there. Welcome! Old one. Kept. Last.")
    alone = [found.applied({number})[SYSTEM].strip() for number in range(3)]
    assert alone == ["Hello there. Old one. Kept.", "Welcome! Old one. Kept.", "Old one. Kept. Last."]


def test_a_move_is_one_edit_and_so_is_new_spacing():
    assert edits("One.\nTwo.\nThree.", "Two.\nThree.\nOne.") == [("One.", "One.", 0)]
    assert edits("One. Two. Three.", "One.\nTwo.\nThree.") == [("Two.", "Two.", 1)]


def test_tags_that_belong_together_are_one_edit():
    found = edits("Bow.\nSmile.", "{% if vip %}\nBow.\nSmile.\n{% endif %}")
    assert found == [("", "{% if vip %} ... {% endif %}", 0)]


def test_what_was_only_redacted_is_no_edit():
    found = difference("Mail [X]. Be brief.", "Mail ann. Be long.", redact=lambda text: text.replace("ann", "[X]"))
    assert [edit.after for edit in found.edits] == ["Be long."]
    assert found.applied(())[SYSTEM] == "Mail ann. Be brief."


PROMPTS = st.lists(
    st.sampled_from(["Be brief.", "Be kind.", "Never guess.", "好。", " ", "\n", "\n\n", "{% if a %}", "{% endif %}"]),
    max_size=12,
).map("".join)


@given(PROMPTS, PROMPTS)
def test_no_edit_gives_the_approved_prompt_and_all_give_todays(before, after):
    found = difference(before, after)
    assert found.applied(()) == {SYSTEM: before}
    assert found.applied(range(len(found.edits))) == {SYSTEM: after}
