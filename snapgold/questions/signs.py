"""How outputs differ from their golden, in a form that lets a search know the same change when it sees it again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

# An output shows one side of a change if it has this share of its values. Noise takes a few away, and adds a few.
_SHARE_OF_VALUES = 0.75


class Topic(NamedTuple):
    """What differs, such as the label at `$.priority`, or how a check came out."""

    kind: str
    place: str = ""
    # It is a matter of fact or form, and not only of wording.
    of_substance: bool = True


class Value(NamedTuple):
    side: Literal["went", "came"]
    text: str


# Of one output. The most telling topic is first.
Signs = Mapping[Topic, frozenset[Value]]


class Lead(NamedTuple):
    """A change that a search follows. `rate` is the share of the outputs that it was seen in."""

    topic: Topic
    values: frozenset[Value] = frozenset()
    rate: float = 1.0

    def shows_in(self, signs: Signs) -> bool:
        """Either side is enough, since a reworded output often hides what took the place of a lost value."""
        if self.topic not in signs:
            return False
        wanted, found = (
            Counter(value.side for value in each) for each in (self.values, self.values & signs[self.topic])
        )
        return not wanted or any(found[side] >= _SHARE_OF_VALUES * wanted[side] for side in wanted)


def leads_in(outputs: Sequence[Signs]) -> list[Lead]:
    """What the outputs have in common on each topic. The commonest come first, and of those the weightiest."""
    leads = []
    for topic in {topic: None for signs in outputs for topic in signs}:
        having = [signs[topic] for signs in outputs if topic in signs]
        times = Counter(value for values in having for value in values)
        lead = Lead(topic, frozenset(value for value in times if times[value] > _SHARE_OF_VALUES * max(times.values())))
        if shown := sum(map(lead.shows_in, outputs)):
            leads.append(lead._replace(rate=shown / len(outputs)))
    return sorted(leads, key=lambda lead: (-lead.rate, not lead.topic.of_substance))


def shared_by_all(outputs: Sequence[Signs]) -> list[Lead]:
    """The changes that every one of the outputs shows, the weightiest first."""
    first, *others = outputs
    leads = []
    for topic, values in first.items():
        if all(topic in signs for signs in others):
            common = values.intersection(*(signs[topic] for signs in others))
            leads += [Lead(topic, common)] if common or not values else []
    return sorted(leads, key=lambda lead: not lead.topic.of_substance)
