import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.scrubbing.stand_ins import StandIns

# The keys are put together here, so that no scanner takes this file for a leak.
TAIL = "A1b2C3d4" * 4
REPLACED = {
    "e-mail address": [
        "ann.lee+shop@mail.example.co.uk",
        "o'brien@post.example",
        "JOSÉ@correo.example",
        "name%40mail.example",
    ],
    "social security number": ["078-05-1120", "078 05 1120"],
    "phone number": [
        *("+44 20 7946 0958", "+14155552671", "(415) 555-2671", "415.555.2671", "1-800-555-0199", "+1 (415) 555 2671"),
        *(
            "07911123456",
            "020 7946 0958",
            "06 12 34 56 78",
            "030/1234567",
            "+49 (0)30 123456",
            "415\u2011555\u20112671",
        ),
    ],
    "card number": ["4111111111111111", "5500-0000-0000-0004", "3782 822463 10005", "4242\xa04242\xa04242\xa04242"],
    "key": [
        *(f"sk-ant-api03-{TAIL}", f"ghp_{TAIL}", f"sk_live_{TAIL}", "AKIA" + "A1B2" * 4, f"AIza{TAIL}"),
        f"eyJ{TAIL}.{TAIL}.{TAIL}",
        f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{TAIL}\n-----END RSA PRIVATE KEY-----",
    ],
}


@pytest.mark.parametrize(("noun", "value"), [(noun, value) for noun, values in REPLACED.items() for value in values])
@pytest.mark.parametrize(("before", "after"), [("It is ", ", thanks."), ("", "."), ('"a\\n', '"'), ("是：", "。")])
def test_a_value_is_replaced_whole_and_nothing_around_it(noun, value, before, after):
    replacer = StandIns()
    stand_in = replacer(value)
    assert stand_in != value
    assert replacer(before + value + after) == before + stand_in + after
    assert replacer.found_in(stand_in) == {noun: 1}


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Call me on 4155552671 today", "4155552671"),
        ("my phone number is 555-2671", "555-2671"),
        ("Authorization: Bearer abcdef0123456789abcdef", "abcdef0123456789abcdef"),
        ('{"api_key": "zq81hs72kd"}', "zq81hs72kd"),
        ("my password is hunter22.", "hunter22"),
        ("my SSN is 078051120", "078051120"),
        ("AccountName=a;AccountKey=Zm9vYmFyMTIzNDU2Nzg5MA==;", "Zm9v"),
        *((f"ticket_{value}", value) for value in ("078-05-1120", "07911123456", "4111111111111111")),
        *((f"ticket-{value}", value) for value in ("078-05-1120", "07911123456", "4111111111111111")),
        ("postgres://app:s3cret@db/main", "s3cret"),
        ("4111 1111 1111 1111 12/28 123", "1111 1111"),
    ],
)
def test_a_value_is_found_by_what_stands_around_it(text, secret):
    assert secret not in StandIns()(text)


@pytest.mark.parametrize(
    "text",
    [
        "Order 4155552671, invoice #123-456-7890 and part AB-123-456-7890",
        "On 2026-03-05 10:30, 05.03.2026 10:30 or 05/03/2026, for $1,299.00 or 1 299 000 euros",
        "Tracking 4111111111111112, ISBN 978-3-16-148410-0, at 1766316000000",
        "From 192.168.100.200, version 1.20.300.4000, ratio 0.12345678, up +12.3456789",
        "id 550e8400-e29b-41d4-a716-446655440000 in sk-learn-is-a-library-name, with react@18.2.0",
        "The password is required. max_tokens: 1000000. We call it on 2026-03-05.",
    ],
)
def test_other_numbers_and_words_stay(text):
    assert StandIns()(text) == text


def test_a_value_in_data_is_known_by_its_key():
    given = {"phone": 4155552671, "card": 4111111111111111, "order": 4155552671, "paid": True}
    replaced = StandIns().record(given)
    assert [key for key in given if replaced[key] != given[key]] == ["phone", "card"]


def test_one_value_has_one_stand_in_however_it_is_written_and_in_every_import():
    assert StandIns()("Ann@Shop.example (415) 555-2671") == StandIns()("ann@shop.example +14155552671")
    assert StandIns()("ann@shop.example") != StandIns()("bob@shop.example")


@given(st.lists(st.sampled_from([value for values in REPLACED.values() for value in values]), max_size=4))
def test_a_stand_in_is_not_replaced_again(values):
    replacer = StandIns()
    once = replacer(", ".join(values))
    assert replacer(once) == once
