"""Turns captured calls into the steps of a reply, and into the prompts that the code sent.

Calls belong together by what they carry, and never by when they were made: threads and tasks race.
"""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from snapgold.capture.exchange import Exchange
from snapgold.capture.prompt import documents_in, prompt_of
from snapgold.capture.stages.text import is_long, pieces_of
from snapgold.records import Message, Output, SentPrompt, Step, ToolCall

_NO_REPLY = Output("")


def in_stable_order(exchanges: Iterable[Exchange]) -> list[Exchange]:
    """As they were made. Calls that were all waiting at once go by their content, since their order is chance."""
    waves: list[list[Exchange]] = []
    for exchange in exchanges:
        if waves and all(other.answered and other.answered > exchange.began for other in waves[-1]):
            waves[-1].append(exchange)
        else:
            waves.append([exchange])
    # By length first, which a changing id or date in a prompt leaves alone.
    return [each for wave in waves for each in sorted(wave, key=lambda each: (len(each.content), each.content))]


class _Call:
    """One model call, and its place among the calls before it."""

    def __init__(self, exchange: Exchange, before: Sequence["_Call"], has_history: bool) -> None:
        self.exchange, self.request = exchange, exchange.sent.request
        self.reply = exchange.reply
        self.output = self.reply.output if self.reply else _NO_REPLY
        self.is_continued = False
        self._pieces: list[str] | None = None
        messages = self.request.messages
        last_reply = next((at for at in reversed(range(len(messages))) if messages[at].role == "assistant"), -1)
        self._since_last_reply = messages[last_reply + 1 :]
        answered = [each for each in before if each.reply and (each.exchange.answered or 0) <= exchange.began]
        # The call whose conversation this one goes on with.
        self.parent = self._parent_among(answered) if answered else None
        self.results = [each.content for each in self._since_last_reply if each.role == "tool"]
        self.messages = self._own_messages(answered, has_history)
        self.follows = self._fed_by(answered) if answered else []
        self.depth: int = max([each.depth + 1 for each in self.follows], default=0)
        # Of prompts that need no other's reply, the longer is the more likely to hold what another led to.
        text = "".join([message.content for message in self.messages])
        self.rank = self.depth, len(text), self.request.system, text
        self.calls = self.output.tool_calls
        # It only hands results to the same prompt.
        self.is_a_further_step = False
        if parent := self.parent:
            was, now = ((each.system, each.tools, each.output_schema) for each in (parent.request, self.request))
            self.is_a_further_step = was == now and not self.messages
            parent.is_continued = True
            # A tool runs in the user's code, out of sight. Its result shows when a request hands it to the model.
            if len(self.results) == len(parent.calls):
                parent.calls = tuple(replace(c, result=got) for c, got in zip(parent.calls, self.results, strict=True))

    @property
    def pieces(self) -> list[str]:
        """What another prompt can have only from this reply."""
        if self._pieces is None:
            own = "\n".join([self.request.system, *(each.content for each in self.request.messages)])
            self._pieces = [piece for piece in pieces_of(self.output) if is_long(piece) and piece not in own]
        return self._pieces

    def _parent_among(self, earlier: Sequence["_Call"]) -> "_Call | None":
        messages, params = self.request.messages, self.exchange.sent.params
        if len(self._since_last_reply) < len(messages):
            said = messages[-len(self._since_last_reply) - 1]
            found = [each for each in earlier if each.said(said) or self._goes_on_from(each)]
        # Where the server keeps the conversation, a request has only what is new.
        elif previous := params.get("previous_response_id") or params.get("previous_interaction_id"):
            found = [each for each in earlier if each.exchange.response_id == previous]
        elif kept := params.get("conversation"):
            found = [each for each in earlier if each.exchange.sent.params.get("conversation") == kept]
        else:
            return None

        def fit(call: _Call) -> tuple[bool, ...]:
            return self._goes_on_from(call), call.request.system == self.request.system, not call.is_continued

        # Two agents may have said the very same. Of those that fit equally, it is the latest.
        return max(reversed(found), key=fit, default=None)

    def _goes_on_from(self, call: "_Call") -> bool:
        messages, known = self.request.messages, len(call.request.messages)
        is_one_reply_on = known + 1 + len(self._since_last_reply) == len(messages)
        return is_one_reply_on and messages[:known] == call.request.messages

    def said(self, message: Message) -> bool:
        same_text = message.content.strip() == self.output.text.strip()
        return _are_same(message.tool_calls, self.output.tool_calls) and (same_text or bool(message.tool_calls))

    def _own_messages(self, earlier: Sequence["_Call"], has_history: bool) -> tuple[Message, ...]:
        """Without what is carried along from earlier calls or from earlier turns of the case."""
        if self.parent and self._goes_on_from(self.parent):
            return tuple(each for each in self._since_last_reply if each.role != "tool")
        if len(self._since_last_reply) == len(self.request.messages) and not (self.parent or self.results):
            return self.request.messages
        # The code may have wrapped the earlier turns in its own words, which the first turn showed.
        messages = self._since_last_reply if has_history else self.request.messages
        carried = self.parent.request.messages if self.parent else ()
        return tuple(
            message
            for message in messages
            if not (message.role == "tool" or message.tool_calls or message in carried)
            and not (message.role == "assistant" and any(each.said(message) for each in earlier))
        )

    def _fed_by(self, earlier: Sequence["_Call"]) -> list["_Call"]:
        """Its parent, and the calls whose replies it quotes. A prompt that was sent before quotes nothing new."""
        others = [each for each in earlier if each is not self.parent and each.request != self.request]
        if others:
            replies = (each.content for each in self.request.messages if each.role == "assistant")
            text = "\n".join([self.request.system, *(each.content for each in self.messages), *self.results, *replies])
            # A tool's result may repeat what this conversation itself asked for.
            own = self.parent.pieces if self.parent else ()
            others = [each for each in others if any(piece in text and piece not in own for piece in each.pieces)]
        return [self.parent, *others] if self.parent else others


class Trajectory:
    """`has_history` says that this is a later turn of a conversation."""

    def __init__(self, exchanges: Sequence[Exchange], has_history: bool) -> None:
        self._calls: list[_Call] = []
        self._has_history = has_history
        for exchange in exchanges:
            self._calls.append(_Call(exchange, self._calls, has_history))

    def is_continued(self, exchange: Exchange) -> bool:
        """Whether the code sent the reply back as it was, for the model to go on."""
        return any(each.is_a_further_step and each.parent and each.parent.exchange is exchange for each in self._calls)

    def told(self, returned: Output) -> tuple[Output, tuple[SentPrompt, ...], Exchange | None]:
        """What the code returned with the steps that led to it, its prompts, and the call that gave the answer."""
        answer = self._answer(returned)
        # Only the order of tools is judged, so without any there is none to write down.
        has_tools = any(call.calls or call.output.steps for call in self._calls)
        steps: list[Step] = []
        indexes: dict[_Call, range] = {}
        # For each call, the steps that whatever follows it comes after.
        last: dict[_Call, tuple[int, ...]] = {}
        for call in self._in_order_of_steps():
            first, after = len(steps), tuple(sorted({at for each in call.follows for at in last[each]}))
            own = [] if call is answer else [Step(call.output.text, call.calls)]
            for step in (*call.output.steps, *own):
                is_usual = not has_tools or after == ((len(steps) - 1,) if steps else ())
                steps.append(step if is_usual else replace(step, after=after))
                after = (len(steps) - 1,)
            indexes[call], last[call] = range(first, len(steps)), after
        cited = (
            each
            for call in self._calls
            for each in call.output.citations
            if call is answer or each.claim in returned.text
        )
        output = replace(returned, steps=tuple(steps), citations=returned.citations or tuple(cited))
        return output, tuple(self._prompts(indexes, answer)), answer.exchange if answer else None

    def _answer(self, returned: Output) -> _Call | None:
        """The call whose reply the code returned. It is no step, unless it asks for tools that the output lacks."""
        endings = [
            call
            for call in self._calls
            if call.reply and (not call.calls or _are_same(call.calls, returned.tool_calls))
        ]
        text = returned.text.strip()
        if same := [call for call in endings if call.output.text.strip() == text]:
            return max(reversed(same), key=lambda call: call.depth)
        first, *others = self._calls
        # With one prompt, whatever the code made of the last reply stands for it.
        is_one_prompt = all(call.is_a_further_step or call.request == first.request for call in others)
        return self._calls[-1] if is_one_prompt and self._calls[-1] in endings else None

    def _in_order_of_steps(self) -> Iterator[_Call]:
        """By content, so that a golden is the same after any race. Tools keep their order in time, for the checks."""
        waiting = dict.fromkeys(call for call in self._calls if call.reply)
        while waiting:
            acting = set([call for call in waiting if call.calls or call.output.steps][1:])
            ready = (call for call in waiting if call not in acting and waiting.keys().isdisjoint(call.follows))
            call = min(ready, key=lambda call: call.rank)
            del waiting[call]
            yield call

    def _prompts(self, indexes: dict[_Call, range], answer: _Call | None) -> Iterator[SentPrompt]:
        openers: dict[_Call, _Call] = {}
        of_prompts: dict[_Call, list[_Call]] = {}
        for call in self._calls:
            openers[call] = openers[call.parent] if call.parent and call.is_a_further_step else call
            of_prompts.setdefault(openers[call], []).append(call)
        for opener, calls in of_prompts.items():
            sent, reply = opener.exchange.sent, opener.reply
            of_vendor = (each.result for call in calls for step in call.output.steps for each in step.tool_calls)
            results = (*(result for call in calls for result in call.results), *of_vendor)
            yield SentPrompt(
                prompt_of(sent, opener.messages, is_first=not (opener.parent or self._has_history)),
                (reply and reply.model) or opener.exchange.model,
                (*documents_in(sent), *(result for result in results if isinstance(result, str))),
                steps=tuple(at for call in calls for at in indexes.get(call, ())),
                answers=answer in calls,
            )


def _are_same(first: Sequence[ToolCall], second: Sequence[ToolCall]) -> bool:
    return [(call.name, call.arguments) for call in first] == [(call.name, call.arguments) for call in second]
