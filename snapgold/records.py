"""What goes to a model, what comes back, and what is kept as a golden."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import UNSET, Struct, field
from msgspec.structs import force_setattr, replace

from snapgold.errors import SnapgoldError
from snapgold.text import map_strings, sha256, to_json

# As snapgold and OpenAI, Anthropic, and Google and LangChain name a call's arguments.
_ARGUMENT_KEYS = ("arguments", "input", "args")
_CALL_KEYS = ("name", *_ARGUMENT_KEYS, "result", "id", "call_id", "type", "index")
_STEP_KEYS = ("text", "content", "tool_calls", "role", "stage", "after")
# In characters. Results are there to explain a trajectory, and whole ones would bury it in a pull request.
_LONGEST_RESULT = 240
_STANDARD_TIERS = ("auto", "default", "standard", "standard_only", "on_demand")


class ToolCall(Struct, frozen=True):
    """A call that the model asked for. Its id is left out, since it differs every time."""

    name: str
    arguments: Any = field(default_factory=dict)
    # What the tool gave back, where that is known. It is shown and never compared: the model did not write it.
    result: Any = UNSET

    def __str__(self) -> str:
        return f"{self.name}({to_json(self.arguments)})"

    @property
    def has_result(self) -> bool:
        return self.result is not UNSET

    def with_strings(self, change: Callable[[str], str]) -> "ToolCall":
        return ToolCall(change(self.name), _changed(self.arguments, change), _changed(self.result, change))


class Citation(Struct, frozen=True):
    """The vendor's word that a passage of the text rests on a source: an address, or a document's title or number."""

    claim: str
    source: str


class Step(Struct, frozen=True, omit_defaults=True):
    """One model turn before the final text. Its calls were asked for together, so they have no order."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    # Where captured code sends several prompts: the name of the one that this turn answered. It is only shown.
    stage: str = ""
    # The indexes of the steps that it follows from, where that is not simply the one before it.
    after: tuple[int, ...] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise ValueError("the `text` of a step must be text")
        force_setattr(self, "tool_calls", tuple(map(_as_call, _as_list(self.tool_calls, "tool_calls"))))

    def with_strings(self, change: Callable[[str], str]) -> "Step":
        calls = tuple(call.with_strings(change) for call in self.tool_calls)
        return Step(change(self.text), calls, self.stage and change(self.stage), self.after)


def earlier_steps(steps: Sequence[Step]) -> list[frozenset[int]]:
    """For each step, the indexes of all that had to come before it. Between any others, the order is chance."""
    earlier: list[frozenset[int]] = []
    for at, step in enumerate(steps):
        direct = [each for each in ((at - 1,) if step.after is None else step.after) if 0 <= each < at]
        earlier.append(frozenset(direct).union(*(earlier[each] for each in direct)))
    return earlier


class Output(Struct, frozen=True, omit_defaults=True):
    """The part of a reply that is compared and stored. `steps` may be given as dicts, as in a replay file."""

    text: str
    # The calls that the reply ends with, which nobody answered.
    tool_calls: tuple[ToolCall, ...] = ()
    refusal: bool = False
    steps: tuple[Step, ...] = ()
    citations: tuple[Citation, ...] = ()
    # In a conversation: the replies to the turns before the last, which this output's other fields answer.
    turns: tuple["Output", ...] = ()

    def __post_init__(self) -> None:
        if self.steps != ():
            force_setattr(self, "steps", tuple(map(_as_step, _as_list(self.steps, "steps"))))

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.refusal or self.tool_calls or any(s.tool_calls for s in self.steps))

    @property
    def replies(self) -> tuple["Output", ...]:
        """One output for each turn of a conversation, in order. Without turns, just this one."""
        return (*self.turns, replace(self, turns=())) if self.turns else (self,)

    @staticmethod
    def of_replies(replies: Sequence["Output"]) -> "Output":
        return replace(replies[-1], turns=tuple(replies[:-1]))

    @property
    def all_calls(self) -> tuple[ToolCall, ...]:
        """Turn by turn: the calls of every step, and then those that the reply ends with."""
        return tuple(call for calls in self.rounds for call in calls)

    @property
    def rounds(self) -> tuple[tuple[ToolCall, ...], ...]:
        """`all_calls`, grouped by the model turn that asked for them."""
        rounds: list[tuple[ToolCall, ...]] = []
        for reply in (*self.turns, self):
            rounds += [*(step.tool_calls for step in reply.steps), reply.tool_calls]
        return tuple(filter(None, rounds))

    def with_strings(self, change: Callable[[str], str]) -> "Output":
        """A copy with `change` applied to every string in it, steps and tool results included."""
        return Output(
            change(self.text),
            tuple(call.with_strings(change) for call in self.tool_calls),
            self.refusal,
            tuple(step.with_strings(change) for step in self.steps),
            tuple(Citation(change(each.claim), change(each.source)) for each in self.citations),
            tuple(turn.with_strings(change) for turn in self.turns),
        )

    def with_short_results(self) -> "Output":
        """As a golden keeps it. Redact first: the patterns would miss a secret that the cut had split."""
        if not (self.steps or self.turns):
            return self
        steps = tuple(replace(step, tool_calls=tuple(map(_with_short_result, step.tool_calls))) for step in self.steps)
        return replace(self, steps=steps, turns=tuple(turn.with_short_results() for turn in self.turns))


def _changed(value: Any, change: Callable[[str], str]) -> Any:
    """A card or phone number may be passed as a number. It becomes text if `change` alters its digits."""
    if isinstance(value, dict):
        return {map_strings(key, change): _changed(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_changed(item, change) for item in value]
    if type(value) is int and (digits := change(str(value))) != str(value):
        return digits
    return map_strings(value, change)


def _with_short_result(call: ToolCall) -> ToolCall:
    if not call.has_result:
        return call
    text = call.result if isinstance(call.result, str) else to_json(call.result)
    if len(text) <= _LONGEST_RESULT:
        return call
    kept = _LONGEST_RESULT - 40
    return ToolCall(call.name, call.arguments, f"{text[:kept]}... [{len(text) - kept:,} more characters]")


def _as_list(given: Any, name: str) -> list[Any] | tuple[Any, ...]:
    if not isinstance(given, list | tuple | None):
        raise ValueError(f"`{name}` must be a list")
    return given or ()


def _filled_keys(given: Any, what: str, known: tuple[str, ...], example: str) -> dict[str, Any]:
    """An SDK's dump has keys with nothing in them. Any other unknown key is refused, since it would be lost."""
    if not isinstance(given, Mapping):
        raise ValueError(f"{what} looks like {example}, and this is a {type(given).__name__}")
    for key, value in given.items():
        if key not in known and value not in (None, []):
            raise ValueError(f"{what} has no key `{key}`. It looks like {example}")
    return {key: value for key, value in given.items() if value is not None}


def _as_step(given: Any) -> Step:
    if isinstance(given, Step):
        return given
    keys = _filled_keys(given, "a step", _STEP_KEYS, '{"text": "...", "tool_calls": [...]}')
    try:
        stage, after = msgspec.convert([keys.get("stage", ""), keys.get("after")], tuple[str, tuple[int, ...] | None])
    except msgspec.ValidationError:
        raise ValueError("a step's `stage` is text, and its `after` lists the indexes of earlier steps") from None
    return Step(keys.get("text", keys.get("content", "")), keys.get("tool_calls", ()), stage, after)


def _as_call(given: Any) -> ToolCall:
    if isinstance(given, ToolCall):
        return given
    if isinstance(given, Mapping) and isinstance(given.get("function"), Mapping):
        given = {**given, **given["function"], "function": None}
    keys = _filled_keys(given, "a tool call", _CALL_KEYS, '{"name": "...", "arguments": {...}, "result": "..."}')
    if not isinstance(keys.get("name"), str):
        raise ValueError("a tool call needs a `name`")
    arguments: Any = next((keys[key] for key in _ARGUMENT_KEYS if key in keys), {})
    if isinstance(arguments, str):
        # Broken arguments are the model's behaviour, so they are kept as the text that they are.
        with suppress(ValueError, RecursionError):
            arguments = msgspec.json.decode(arguments or "{}")
    return ToolCall(keys["name"], arguments, given.get("result", UNSET))


class Usage(Struct, frozen=True, omit_defaults=True):
    """Tokens of one call. `input_tokens` includes those read from and written to a cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # The part of `cache_write_tokens` that is kept for an hour, at a higher price.
    cache_write_1h_tokens: int = 0
    web_searches: int = 0
    # How the call was served where that changes its price, such as "flex" or "fast". Empty for the standard way.
    tier: str = ""

    @staticmethod
    def tier_of(*names: object) -> str:
        """The first of a vendor's `speed` and `service_tier` that is not the standard one."""
        return next((str(name) for name in names if name and name not in _STANDARD_TIERS), "")

    @staticmethod
    def total(usages: Sequence["Usage"]) -> "Usage":
        """The tokens of several calls. It cannot be priced as one call: price each, and add up the dollars."""
        counts = [name for name in Usage.__struct_fields__ if name != "tier"]
        return Usage(**{name: sum(getattr(usage, name) for usage in usages) for name in counts}, tier=usages[0].tier)


class VerbatimTurn(Struct, frozen=True):
    """A model's turn as its API gave it, thinking included, to be sent back with the results of its calls."""

    format: str
    items: list[Any]
    call_ids: tuple[str, ...]
    # What the next request needs besides, such as the container that the vendor's tools ran in.
    params: dict[str, Any] = field(default_factory=dict)


class Reply(Struct, omit_defaults=True):
    """All that one call to a provider gave: the output, and details such as its model and its cost."""

    output: Output
    model: str = ""
    # Why the output is incomplete, if it is.
    cut_off: str = ""
    usage: Usage | None = None
    latency: float | None = None
    # In US dollars; None where the price is unknown.
    cost: float | None = None
    redacted: bool = False
    # The results of checks that cannot be run again, by label: a judge's grade, or any result on text that has since
    # been redacted. An empty string is a pass.
    findings: dict[str, str] | None = None
    # Only for a call with `keep_turn`. It is not redacted, so it must not be stored.
    verbatim: VerbatimTurn | None = None
    # Under `capture`: the first request that the user's code made, and all of its prompts where there is more to them.
    request: "Request | None" = None
    prompts: "tuple[SentPrompt, ...]" = ()
    # The vendor paused its own tools, and goes on when it is sent `verbatim`.
    paused: bool = False
    # The server did not say why the model stopped, so only the usage can show that it ran into the limit.
    lacks_finish_reason: bool = False


class Attachment(Struct, frozen=True, omit_defaults=True, dict=True):
    """An image or a PDF. Its bytes are not a field, so nothing that stores a request can store them."""

    media_type: str
    sha256: str
    size: int = 0
    # From the project's root, for a file of the project.
    path: str = ""
    # For a file that the vendor fetches. `sha256` is then that of the URL.
    url: str = ""

    @classmethod
    def of(cls, content: bytes, media_type: str, path: str = "", file: Path | None = None) -> "Attachment":
        """The bytes of a `file` are read again when they are needed, so that a large suite fits in memory."""
        attachment = cls(media_type, hashlib.sha256(content).hexdigest(), len(content), path)
        vars(attachment)["_source"] = file or content
        return attachment

    @classmethod
    def linked(cls, url: str, media_type: str) -> "Attachment":
        return cls(media_type, sha256(url), url=url)

    @property
    def file(self) -> Path | None:
        source = vars(self).get("_source")
        return source if isinstance(source, Path) else None

    def read(self) -> bytes:
        """Only for one that `of` made: a link has no bytes, and neither has an attachment read from a report."""
        if self.file is None:
            return bytes(vars(self)["_source"])
        with suppress(OSError):
            if hashlib.sha256(content := self.file.read_bytes()).hexdigest() == self.sha256:
                return content
        raise SnapgoldError(f"{self.path} changed during the run. Run it again.")


class Message(Struct, frozen=True, omit_defaults=True):
    """One turn. A `tool` turn answers the earliest call that has no result yet."""

    role: str
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    attachments: tuple[Attachment, ...] = ()
    verbatim: VerbatimTurn | None = None

    def with_strings(self, change: Callable[[str], str]) -> "Message":
        calls = tuple(call.with_strings(change) for call in self.tool_calls)
        return replace(self, content=change(self.content), tool_calls=calls)


class Tool(Struct, frozen=True, omit_defaults=True):
    name: str
    input_schema: dict[str, Any]
    description: str = ""
    strict: bool = False


class Request(Struct, frozen=True, omit_defaults=True):
    """A rendered prompt, the same for every provider."""

    messages: tuple[Message, ...]
    system: str = ""
    tools: tuple[Tool, ...] = ()
    output_schema: dict[str, Any] | None = None
    # In a conversation: what the user says after each reply. A provider is sent one turn at a time, and never these.
    turns: tuple[str, ...] = ()

    def with_strings(self, change: Callable[[str], str]) -> "Request":
        """A copy with `change` applied to all of its text, that of the tools and the schema included."""
        messages = tuple(turn.with_strings(change) for turn in self.messages)
        tools = tuple(
            Tool(change(tool.name), map_strings(tool.input_schema, change), change(tool.description), tool.strict)
            for tool in self.tools
        )
        schema = map_strings(self.output_schema, change)
        return Request(messages, change(self.system), tools, schema, tuple(map(change, self.turns)))


class SentPrompt(Struct, frozen=True, omit_defaults=True):
    """One prompt that captured code sent, without the conversation that it carried along."""

    request: Request
    model: str = ""
    # What its tools returned, and the documents that came in blocks of their own.
    given: tuple[str, ...] = ()
    # The turn of the case, and the indexes of the steps of that turn's reply, that answered it.
    turn: int = 0
    steps: tuple[int, ...] = ()
    # Its last reply is the text of the output, and so no step.
    answers: bool = False

    def with_strings(self, change: Callable[[str], str]) -> "SentPrompt":
        request, given = self.request.with_strings(change), tuple(map(change, self.given))
        return replace(self, request=request, model=change(self.model), given=given)


class StageRecord(Struct, frozen=True, omit_defaults=True):
    """What one stage of captured code had in the samples of a golden. It tells later where a change began."""

    name: str
    # In how many runs of the code it ran, out of how many, and in how many of those it was given each passage.
    runs: int
    out_of: int
    given: dict[str, int] = field(default_factory=dict)
    models: tuple[str, ...] = ()
    answers: bool = False


class GivenChange(Struct, frozen=True):
    """A passage that a stage was given, such as a retrieved document. One side is empty if it came or went."""

    stage: str
    before: str
    after: str


class Fingerprint(Struct, frozen=True):
    """The prompt hash, and a short hash of each part so that a report can say which one changed."""

    prompt_hash: str
    parts: dict[str, str]


class Source(Struct, frozen=True, omit_defaults=True):
    """The provider and the params that gave an output. Changing them is reported, but does not make a golden stale."""

    provider: str
    params: dict[str, Any] = field(default_factory=dict)
    # A hash of the case's variables. It is set for providers that run code, which can read variables that the prompt
    # does not use.
    vars_digest: str = ""


# Template sources by name: "system", "prompt", included files, tools.
Templates = dict[str, str]


class Conditions(Struct, frozen=True, omit_defaults=True):
    """What an output was judged under beside its prompt, in short hashes. `--changed` and `--offline` go by them."""

    # The provider, the model behind its name, the params and, for code, the variables.
    model: str = ""
    # One for each check that a stored output cannot answer, such as a judge.
    checks: tuple[str, ...] = ()
    comparison: str = ""
    # One for each mask and ignored path.
    hidden: tuple[str, ...] = ()
    # Of a tool loop.
    max_steps: int = 0


class ApprovedPrompt(Struct, frozen=True):
    """A prompt that a golden holds for: the one that it answered, or a later one that it was carried over to."""

    fingerprint: Fingerprint
    templates_digest: str
    # How many carry-overs it took to get here.
    edit: int = 0
    # None in what was stored by release 0.1 or for a pytest test.
    conditions: Conditions | None = None


class Golden(Struct, frozen=True):
    """An approved output."""

    id: str
    output: Output
    fingerprint: Fingerprint
    source: Source
    model: str = ""
    other_samples: tuple[Output, ...] = ()
    known_failures: tuple[str, ...] = ()
    redacted: bool = False
    templates_digest: str = ""
    # A hash of the golden's file. It tells whether a saved result was judged against this version of the golden.
    digest: str = ""
    carried_to: tuple[ApprovedPrompt, ...] = ()
    stages: tuple[StageRecord, ...] = ()
    conditions: Conditions | None = None
    # Its file is not as snapgold wrote it: someone edited it, or git blended two versions.
    edited: bool = False
    # It names a file of samples that is not there.
    samples_are_lost: bool = False
    # Its files hold text that had to be scrubbed as they were read.
    holds_secrets: bool = False

    @property
    def approvals(self) -> tuple[ApprovedPrompt, ...]:
        return ApprovedPrompt(self.fingerprint, self.templates_digest, 0, self.conditions), *self.carried_to

    @property
    def samples(self) -> tuple[Output, ...]:
        return (self.output, *self.other_samples)

    def approved_prompt(self, prompt_hash: str = "") -> ApprovedPrompt:
        """The prompt with that hash if the golden holds for it, and otherwise the one that was approved last."""
        return max(self.approvals, key=lambda each: (each.fingerprint.prompt_hash == prompt_hash, each.edit))
