"""What a provider is: one method from a call to a reply."""

import os
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import msgspec

from snapgold.errors import SnapgoldError
from snapgold.records import Reply, Request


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

    def as_data(self) -> dict[str, Any]:
        """What `python:` and `exec:` providers receive."""
        request = self.request
        data: dict[str, Any] = msgspec.json.decode(
            msgspec.json.encode(
                {
                    "suite": self.suite,
                    "id": self.id,
                    "system": request.system,
                    "prompt": request.messages[-1].content,
                    "messages": [
                        {"role": turn.role, "content": turn.content, **msgspec.to_builtins(turn)}
                        for turn in request.messages
                    ],
                    "tools": request.tools,
                    "output_schema": request.output_schema,
                    "params": self.params,
                    "vars": self.vars,
                }
            )
        )
        return data


class Target(NamedTuple):
    """`argument` is what follows the colon of a spec. The rest comes from a provider named in the settings."""

    argument: str
    root: Path
    base_url: str | None = None
    api_key_env: str | None = None


class Provider:
    """Made once a run, before any call: raise `SnapgoldError` there for a missing key or file.

    `reply` is called from several threads, and raises `ProviderError` when there is none.
    """

    # False for recordings, which cost nothing and need no threads.
    live: ClassVar[bool] = True
    # Code can read a case's variables, and can change while the prompt hash does not.
    runs_code: ClassVar[bool] = False

    def __init__(self, target: Target) -> None:
        self.target = target
        # Values to keep out of every message and file.
        self.secrets: list[str] = []

    @classmethod
    def check_params(cls, params: dict[str, Any]) -> None:
        """Raises `SnapgoldError` for params that cannot work."""

    def most_output_tokens(self, params: dict[str, Any]) -> int | None:
        """The bound that a budget relies on, if there is one."""
        limit = params.get("max_completion_tokens", params.get("max_tokens"))
        return limit if isinstance(limit, int) else None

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
