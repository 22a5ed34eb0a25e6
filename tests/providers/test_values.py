"""What users' code returns, as JSON data."""

import dataclasses
import enum
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy
import pydantic
import pytest

from snapgold.errors import ProviderError
from snapgold.providers.responses import as_reply
from snapgold.providers.values import as_data

WORDS = ["ant", "bee", "cat", "dog", "eel", "fox"]
GROUPS = {frozenset(WORDS[at : at + 2]) for at in range(5)}
SORTED_GROUPS = [WORDS[at : at + 2] for at in range(5)]
Colour = enum.Enum("Colour", {word: word for word in WORDS})


class Tag(pydantic.BaseModel, frozen=True):
    name: str


class Ticket(pydantic.BaseModel, serialize_by_alias=True):
    labels: set[str] = pydantic.Field(serialization_alias="Labels")
    tags: frozenset[Tag]
    by_team: dict[int, list[set[frozenset[str]]]]
    steps: list[str]


@dataclasses.dataclass(frozen=True, slots=True)
class Record:
    groups: set
    author: str = "me"


class Frozen(msgspec.Struct, frozen=True):
    groups: set


TICKET = Ticket(labels=WORDS, tags=[Tag(name=word) for word in WORDS], by_team={1: [GROUPS]}, steps=WORDS[::-1])
TICKET_DATA = {
    "Labels": WORDS,
    "by_team": {"1": [SORTED_GROUPS]},
    "steps": WORDS[::-1],
    "tags": [{"name": word} for word in WORDS],
}
SETS = [
    (TICKET, TICKET_DATA),
    (pydantic.RootModel[set[str]](WORDS), WORDS),
    ({"in": [GROUPS]}, {"in": [SORTED_GROUPS]}),
    (Record(GROUPS), {"groups": SORTED_GROUPS, "author": "me"}),
    (Frozen(GROUPS), {"groups": SORTED_GROUPS}),
    (set(Colour), WORDS),
    ({10, 9, 100}, [9, 10, 100]),
    ({"a", 1, None}, ["a", 1, None]),
]


@pytest.mark.parametrize("seed", ["1", "2"])
def test_sets_come_out_in_one_order_under_any_hash_seed(seed):
    script = "from test_values import *\nfor value, data in SETS: assert as_data(value) == data, as_data(value)"
    env = os.environ | {"PYTHONHASHSEED": seed}
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parent, env=env, check=True)


def test_the_value_itself_is_left_alone_and_a_dataclass_keeps_the_order_of_its_fields():
    record = Record(GROUPS)
    assert list(as_data(record)) == ["groups", "author"]
    assert record.groups is GROUPS


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (numpy.float64(0.25), "0.25"),
        ({"n": numpy.int64(3), "ok": numpy.bool_(True)}, '{"n": 3, "ok": true}'),
        (numpy.array([[1, 2], [3, 4]]), "[[1, 2], [3, 4]]"),
        (numpy.array(["low", "high"])[0], "low"),
    ],
)
def test_numpys_values_are_plain_ones(value, text):
    said = as_reply(value).output.text
    assert (said, type(said)) == (text, str)


def test_a_table_is_refused_rather_than_stored_without_its_labels():
    series = type("Series", (), {"tolist": lambda _: [1], "to_dict": lambda _: {"a": 1}})()
    with pytest.raises(ProviderError, match=r"cannot store a Series. Convert it first, as with \.to_dict"):
        as_reply(series)
