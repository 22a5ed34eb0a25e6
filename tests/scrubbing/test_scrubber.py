"""What the scrubber takes out of a text or a record, and what it leaves."""

import json
import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from snapgold.records import Message, Output, Reply, Request, Source, Tool, ToolCall
from snapgold.scrubbing.known import Known
from snapgold.scrubbing.names import names_a_secret
from snapgold.scrubbing.scrubber import PLACEHOLDER, REDACTED, Scrubber
from snapgold.scrubbing.secrets import luhn_sum
from snapgold.suites.options import read_masks

# The keys are put together here, so that no scanner takes this file for a leak.
TAIL = "A1b2C3d4" * 4
CARD = "4111111111111111"
SECRETS = [
    *(f"{start}{TAIL}" for start in ("sk-ant-api03-", "sk_live_", "ghp_", "AIza", "xoxb-", "ya29.", "hf_")),
    *("AKIA" + "A1B2" * 4, f"eyJ{TAIL}.{TAIL}.{TAIL}", f"sk-{TAIL.lower()}"),
    f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{TAIL}\n-----END RSA PRIVATE KEY-----",
    f"-----BEGIN PRIVATE {'KEY'}-----\n{TAIL}\n{TAIL}",
    *(CARD, "5500-0000-0000-0004", "3782 822463 10005", "4242\xa04242\xa04242\xa04242", "2223003122003222"),
]


def scrubber(*rules, masks=(), **environment):
    return Scrubber(read_masks(rules, REDACTED), read_masks(masks), Known(environment, ()))


def bare(text):
    return PLACEHOLDER.sub("#", text)


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize(("before", "after"), [("It is ", ", thanks."), ("", "."), ('"a\\n', '"'), ("是：", "。")])
def test_a_secret_of_a_known_form_goes_whole_and_nothing_around_it(secret, before, after):
    assert bare(scrubber()(before + secret + after)) == f"{before}#{after}"


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:{}@db/main",
        "GET https://api.example/v1?alt=json&key={}&page=2 failed",
        "https://files.example/a.pdf?X-Amz-Signature={}.",
        "Authorization: Bearer {}",
        'DEBUG=1\nexport SHOP_API_TOKEN="{}"\nMAX_TOKENS=100000000',
        "AccountName=shop;AccountKey={};EndpointSuffix=core.example",
        '{{"user": "ann", "password": "{}"}}',
        '"{{\\"client_secret\\": \\"{}\\"}}"',
    ],
)
def test_a_credential_is_found_by_what_stands_before_it(text):
    assert bare(scrubber()(text.format("zq81hs72kd93jf75"))) == text.format("#")


@pytest.mark.parametrize(
    "text",
    [
        "Tracking 4111111111111112, ISBN 978-3-16-148410-0, at 1766316000000 or 20261231072043",
        "The ratio is 0.4111111111111111, and the id 550e8400-e29b-41d4-a716-446655440000.",
        "A key's file starts with -----BEGIN PRIVATE KEY----- and is kept safe.",
        "Install sk-learn-is-a-library-name, or hf-hub-download-v2-helper.",
        'password = form["password"]; token=tokens.next(); url = f"?key={api_key}&token=YOUR_TOKEN"',
        '{"key": "reports/2026/q1.pdf", "next_page_token": "c2Vjb25kLXBhZ2U1", "api_key": "your-api-key"}',
        "https://shop.example/find?sort_key=created_at&page_token=abc123def, ann@shop.example, 415-555-2671",
    ],
)
def test_other_text_stays(text):
    assert scrubber()(text) == text


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("STRIPE_SECRET_KEY GH_TOKEN PGPASSWORD DB_PASS SECRET_KEY_BASE SLACK_WEBHOOK_URL apiKey X-Api-Key", True),
        ("PWD PATH MAX_TOKENS TOKEN_FILE SSH_AUTH_SOCK SORT_KEY KEYBOARD GIT_AUTHOR_NAME eos_token TOKEN_URL", False),
    ],
)
def test_which_names_are_of_secrets(names, expected):
    assert {name: names_a_secret(name) for name in names.split()} == dict.fromkeys(names.split(), expected)


def test_a_variables_value_stands_under_its_name_in_every_spelling():
    scrub = scrubber(DB_PASSWORD='p@ss "word" 1', CACHE_URL="redis://:t0ps3cret@cache", API_KEY="anything")
    text = 'p@ss "word" 1, p@ss \\"word\\" 1, p%40ss%20%22word%22%201, t0ps3cret, anything'
    assert scrub(text) == "[REDACTED:DB_PASSWORD], " * 3 + "[REDACTED:CACHE_URL], anything"


def test_json_stays_json():
    scrubbed = scrubber()(json.dumps({"card": int(CARD), "cards": [int(CARD)], "note": f"See [{CARD}]"}))
    assert json.loads(bare(scrubbed)) == {"card": "#", "cards": ["#"], "note": "See [#]"}


def test_a_placeholder_changes_with_its_value_but_not_with_its_spelling_or_a_masked_part():
    scrub = scrubber("email", r"ticket-\S+", masks=("date",))
    assert scrub("ann@shop.example") == scrub("Ann@Shop.example") != scrub("bob@shop.example")
    assert scrub(CARD) == scrub("4111 1111 1111 1111") != scrub("4242424242424242")
    assert scrub("ticket-a-2026-01-05") == scrub("ticket-a-2026-01-06") != scrub("ticket-b-2026-01-05")


def test_a_placeholder_fits_too_many_values_to_give_one_away():
    scrub = scrubber(r"\b\d{4}\b")
    assert sum(scrub(f"{pin:04}") == scrub("1234") for pin in range(10_000)) > 900
    cards = [card for middle in range(0, 10**6, 997) if not luhn_sum(card := f"411111{middle:06}1111")]
    assert len(cards) > 50
    assert {scrubber()(card) for card in cards} == {scrubber()(CARD)}


def test_a_rule_that_matches_a_piece_of_a_key_leaves_none_of_it():
    assert bare(scrubber(r"\d")(f"ghp_{TAIL} 7")) == "# #"


def test_a_value_takes_the_placeholder_that_the_golden_has_for_it():
    key = f"sk_live_{TAIL}"
    with_variable, without = scrubber(SHOP_TEST_KEY=key), scrubber()
    assert with_variable(key) != without(key)
    assert with_variable.like(without(key))(key) == without(key)
    assert without.like(with_variable(key))(key) == with_variable(key)
    assert without.like(without(key))(f"{key}x") != without(key)


class Later(msgspec.Struct):
    """A record that the scrubber has never heard of."""

    replies: list[Reply]
    retrieved: dict[str, frozenset[str]]
    text_digest: str


def test_every_field_of_any_record_is_scrubbed_but_for_hashes():
    mail = "ann@shop.example"
    request = Request((Message("user", mail),), mail, (Tool("t", {"default": mail}, mail),), {"title": mail})
    reply = Reply(Output(mail, (ToolCall("pay", {"card": int(CARD), "password": "hunter2hunter2"}),)), request=request)
    record = Later([reply], {mail: frozenset([CARD])}, CARD)
    encoded = msgspec.json.encode(scrubber("email").record(record)).decode()
    assert re.findall(f"{mail}|{CARD}|hunter2", encoded) == [CARD]
    assert scrubber().record(request) is request


def test_a_new_credential_in_params_is_no_change_and_other_params_stay():
    def scrubbed(token):
        params = {"mcp_servers": [{"authorization_token": token}], "max_tokens": 100, "prompt_cache_key": "shop-2026"}
        return scrubber(r"\d{3}\b").record(Source("openai:gpt-100", params))

    assert scrubbed("first-1") == scrubbed("second-2")
    assert (scrubbed("x").provider, scrubbed("x").params["max_tokens"]) == ("openai:gpt-100", 100)


@given(st.lists(st.sampled_from([*SECRETS, "ann@shop.example", "12", "t0ps3cret", "a://b:c1@d", "[", '"'])))
def test_scrubbing_twice_changes_nothing_more(pieces):
    scrub = scrubber("email", r"\b\d\d\b", A_TOKEN="t0ps3cret")
    once = scrub(" ".join(pieces))
    assert scrub(once) == once
    assert not [secret for secret in (*SECRETS, "t0ps3cret") if secret in once]
