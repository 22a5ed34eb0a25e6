"""What a provider is: one method from a call to a reply."""

import os
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import msgspec

from snapgold.errors import SnapgoldError
from snapgold.providers.prices import Seller
from snapgold.records import Attachment, Message, Reply, Request
from snapgold.suites.options import EndpointSettings
from snapgold.wire.media import to_base64


class Call(NamedTuple):
    suite: str
    id: str
    request: Request
    params: dict[str, Any]
    vars: dict[str, Any]
    prompt_hash: str = ""
    # How many outputs this case has drawn before in this run.
    draw: int = 0
    timeout: float = 120.0
    cache_system: bool = False
    # The conversation may go on, so the reply should have `verbatim`.
    keep_turn: bool = False
    strict_schema: bool = False
    # More variables for a provider that runs a program.
    environment: dict[str, str] | None = None
    # What reports and `--record` call the case. It differs from `id` where that holds redacted text.
    scrubbed_id: str = ""
    # In a conversation: how many turns came before this one, and a name that all turns of one draw share.
    turn: int = 0
    conversation: str = ""
    endpoint: EndpointSettings = EndpointSettings()

    def as_data(self) -> dict[str, Any]:
        """What `python:` and `exec:` providers receive."""
        request = self.request
        messages = [_turn_data(turn) for turn in request.messages]
        data: dict[str, Any] = msgspec.json.decode(
            msgspec.json.encode(
                {
                    "suite": self.suite,
                    "id": self.id,
                    "system": request.system,
                    "prompt": request.messages[-1].content,
                    "messages": messages,
                    "attachments": [each for turn in messages for each in turn.get("attachments", ())],
                    "tools": request.tools,
                    "output_schema": request.output_schema,
                    "params": self.params,
                    "vars": self.vars,
                    **({"conversation": self.conversation} if self.conversation else {}),
                }
            )
        )
        return data


def _turn_data(turn: Message) -> dict[str, Any]:
    data: dict[str, Any] = {"role": turn.role, "content": turn.content}
    if turn.tool_calls:
        data["tool_calls"] = turn.tool_calls
    if turn.attachments:
        data["attachments"] = [_attachment_data(each) for each in turn.attachments]
    return data


def _attachment_data(attachment: Attachment) -> dict[str, Any]:
    if attachment.url:
        return {"media_type": attachment.media_type, "url": attachment.url}
    file = attachment.file
    return {"media_type": attachment.media_type, "path": file and str(file), "data": to_base64(attachment)}


def output_limit(params: dict[str, Any]) -> int | None:
    """The most tokens that `params` allow a reply, under whichever API's name."""
    for holder in (params.get("generation_config"), params.get("inferenceConfig"), params):
        for name in ("max_output_tokens", "max_completion_tokens", "max_tokens", "maxTokens"):
            if isinstance(holder, dict) and isinstance(limit := holder.get(name), int):
                return limit
    return None


def thinking_budget(params: dict[str, Any]) -> int:
    """The tokens that Anthropic's `thinking` takes out of the limit."""
    budget = thinking.get("budget_tokens") if isinstance(thinking := params.get("thinking"), dict) else 0
    return budget if isinstance(budget, int) else 0


class Target(NamedTuple):
    """`argument` is what follows the colon of a spec. The rest comes from a provider named in the settings."""

    argument: str
    root: Path
    base_url: str | None = None
    api_key_env: str | None = None
    api_key_header: str | None = None


class Provider:
    """Made once a run, before any call: raise `SnapgoldError` there for a missing key or file.

    `reply` is called from several threads, and raises `ProviderError` when there is none.
    """

    # False for recordings, which cost nothing and need no threads.
    live: ClassVar[bool] = True
    # Code can read a case's variables, and can change while the prompt hash does not.
    runs_code: ClassVar[bool] = False
    # The code runs in another process, so `capture` reaches it only through `Call.environment`.
    runs_program: ClassVar[bool] = False
    # The code runs on a server, so nothing of it is seen but its answer.
    is_endpoint: ClassVar[bool] = False

    def __init__(self, target: Target) -> None:
        self.target = target
        # Values to keep out of every message and file.
        self.secrets: list[str] = []

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        """Raises `SnapgoldError` for params that cannot work."""

    @classmethod
    def check_request(cls, request: Request) -> None:
        """Raises `SnapgoldError` for a request that the server would refuse. It is asked before any call."""

    def check_call(self, call: Call) -> None:
        """As `check_request`, for an endpoint, which needs a case's variables to tell."""

    @classmethod
    def seller(cls, target: Target) -> Seller:
        return Seller()

    def header_values(self, params: dict[str, Any], secrets_only: bool) -> list[str]:
        """What a call sends in headers of the user's own, which a server may echo."""
        return []

    def most_output_tokens(self, params: dict[str, Any]) -> int | None:
        """The bound that a budget relies on, if there is one."""
        return output_limit(params)

    def reply(self, call: Call) -> Reply:
        raise NotImplementedError

    def close(self) -> None:
        """Called when the run ends."""

    def read_key(self, default_variable: str, required: bool) -> str:
        """A provider with its own `base_url` is sent no key but the one that it names."""
        variable = self.target.api_key_env or (None if self.target.base_url else default_variable)
        if variable is None:
            return ""
        key = os.environ.get(variable, "").strip()
        if not key and (required or self.target.api_key_env):
            raise SnapgoldError(f"{variable} is not set. Set it, or check without calls: snapgold check --offline")
        if not (key.isascii() and key.isprintable()):
            raise SnapgoldError(f"{variable} holds characters that no key has. Copy the key again.")
        self.secrets.append(key)
        return key
