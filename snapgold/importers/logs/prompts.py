"""The prompts that a log was made with, and the calls of each that become cases."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from snapgold.importers.logs import grouping
from snapgold.importers.logs.examples import Example
from snapgold.importers.logs.memory import Memory
from snapgold.importers.logs.shared_text import JUST_THE_INPUT, system_pattern, user_pattern
from snapgold.importers.logs.variety import Picker, sketch
from snapgold.text import sha256


@dataclass
class LoggedPrompt:
    memory: Memory
    examples: list[Example]
    # The suite that an earlier import made of it.
    suite: str | None = None
    picked: list[Example] = field(default_factory=list)

    def variables(self, example: Example) -> tuple[dict[str, str], dict[str, str] | None]:
        """The values of the system prompt's slots, and those of the user turn's if that fits its pattern."""
        last = example.request.messages[-1]
        own = self.memory.user.values(last.content) if last.role == "user" else None
        return self.memory.system.values(example.request.system) or {}, own if own and own["input"] else None

    def wording(self, example: Example) -> str:
        """What sets a call apart from the others of its prompt."""
        of_system, of_user = self.variables(example)
        *earlier, last = (message.content for message in example.request.messages)
        tools = (call.name for step in example.steps for call in step.tool_calls)
        return "\n".join([*of_system.values(), *earlier, *(of_user.values() if of_user else [last]), *tools])


def find_prompts(examples: list[Example], memories: dict[str, Memory]) -> list[LoggedPrompt]:
    known = [LoggedPrompt(memory, [], suite) for suite, memory in memories.items()]
    # A call goes to the prompt that explains the most of it.
    known.sort(key=lambda prompt: -len("".join((*prompt.memory.system.pieces, *prompt.memory.user.pieces))))
    others: list[Example] = []
    for example in examples:
        next((prompt.examples for prompt in known if _belongs(example, prompt)), others).append(example)
    prompts = [*(prompt for prompt in known if prompt.examples), *map(_new_prompt, grouping.by_prompt(others))]
    for prompt in prompts:
        prompt.examples = grouping.one_for_each_trace(prompt.examples)
    return prompts


def _belongs(example: Example, prompt: LoggedPrompt) -> bool:
    system, pattern = example.request.system, prompt.memory.system
    if pattern.pieces == ("",):
        return not system and (prompt.memory.user == JUST_THE_INPUT or prompt.variables(example)[1] is not None)
    # The logs of one day cannot show that the date in a prompt varies.
    is_of_another_day = not pattern.slots and grouping.differ_only_in_digits(pattern.pieces[0], system)
    return is_of_another_day or pattern.values(system) is not None


def _new_prompt(group: list[Example]) -> LoggedPrompt:
    system = system_pattern(sorted({example.request.system for example in group}))
    user = user_pattern([example.request.messages[-1].content for example in group], system.slots)
    return LoggedPrompt(Memory(system=system, user=user), group)


def pick(prompts: list[LoggedPrompt], sample: int) -> None:
    """Picks at most `sample` calls, from each prompt in turn, and adds them to the prompts' memories.

    A call that an earlier import saw and passed over is picked only to bring the cases up to `sample` in all. So the
    same log adds nothing the second time, unless a larger sample is asked for.
    """
    earlier = sum(len(prompt.memory.picked) for prompt in prompts)
    new, passed_over = zip(*map(_picks, prompts), strict=True)
    taken = _take(new, sample)
    _take(passed_over, max(0, sample - earlier - taken))


def _take(picks: tuple[Iterator[Example], ...], most: int) -> int:
    waiting, taken = deque(picks), 0
    while waiting and taken < most:
        if next(waiting[0], None) is None:
            waiting.popleft()
        else:
            taken += 1
            waiting.rotate(-1)
    return taken


def _picks(prompt: LoggedPrompt) -> tuple[Iterator[Example], Iterator[Example]]:
    """Among the calls that are new, and among all. A call counts as picked once it is taken from these."""
    memory = prompt.memory
    sketches = [sketch(prompt.wording(example)) for example in prompt.examples]
    picker = Picker(sketches, [example.calls for example in prompt.examples], memory.picked)
    # By the sketch and not the text, so that a call is not new for a new order number alone.
    keys = [sha256(each.hashes.hex())[:8] for each in sketches]
    seen = set(memory.seen.split())
    memory.seen = " ".join(sorted(seen.union(keys)))

    def picks(among: list[bool]) -> Iterator[Example]:
        for at in picker.picks(among):
            memory.picked.append(sketches[at])
            prompt.picked.append(prompt.examples[at])
            yield prompt.examples[at]

    return picks([key not in seen for key in keys]), picks([True] * len(keys))
