"""An application behind an HTTP endpoint, as a provider."""

import os
import re
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx2

from snapgold.errors import Place, PlacedError, ProviderError, SnapgoldError
from snapgold.providers import headers, http
from snapgold.providers.base import Call, Provider, Target
from snapgold.providers.endpoint import Endpoint, valid_url
from snapgold.records import Output, Reply, VerbatimTurn
from snapgold.scoring.paths import find
from snapgold.scoring.shape import parse_json
from snapgold.scrubbing.known import remember
from snapgold.scrubbing.scrubber import scrub
from snapgold.suites.options import EndpointSettings
from snapgold.suites.templates.rendering import Renderer
from snapgold.text import shorten, to_json

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_FORMAT = "application"
_NOT_REPEATED = "It was not sent again, since the application may have acted on it."


class _Application(Endpoint):
    def url(self, path: str) -> httpx2.URL:
        return self._base

    def failure(self, status: int, response_headers: Mapping[str, str], body: bytes) -> ProviderError:
        """Only a refusal that says that nothing was done is tried again. A 403 or a 404 may be about one case."""
        message, wait = http.failure(status, {}, body).message, http.retry_after(response_headers)
        if status == 429 or (status == 503 and wait is not None):
            return ProviderError(message, retry=True, retry_after=wait, throttled=True)
        if status == 401:
            return ProviderError(message, advice="Check `headers` under `endpoint`.", fatal=True, rejected=True)
        if 300 <= status < 400:
            advice = "The server redirects. Set `provider` to where it leads."
            return ProviderError(message, advice=advice, fatal=True, rejected=True)
        return ProviderError(message, advice=_NOT_REPEATED if status >= 500 else "", rejected=status < 500)


class ApplicationProvider(Provider):
    runs_code = is_endpoint = True

    def __init__(self, target: Target) -> None:
        super().__init__(target)
        if (url := valid_url(target.argument)) is None:
            raise SnapgoldError("this is not the address of a server. Write it like http://localhost:8000/chat.")
        self.secrets += [url.password, *headers.values_of(url.params, secrets_only=True)]
        # A kept connection that the server has closed fails in a way that cannot be told from a lost reply.
        self._server = _Application(url, {"accept": "*/*", "connection": "close"})
        self._renderer, self._rendering = Renderer(target.root, "."), threading.Lock()

    def check_call(self, call: Call) -> None:
        _headers(call.endpoint)
        self._body(call)

    def reply(self, call: Call) -> Reply:
        try:
            content = self._server.send("POST", "", call.timeout, _headers(call.endpoint), json=self._body(call))
        except ProviderError as error:
            if error.may_be_charged:
                raise ProviderError(error.message, advice=_NOT_REPEATED, may_be_charged=True) from None
            raise
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ProviderError("the endpoint's reply is not UTF-8. Make it send UTF-8.") from None
        documents, path = _documents(text), call.endpoint.answer
        turn = VerbatimTurn(_FORMAT, documents, ()) if call.keep_turn else None
        return Reply(Output(_answer(path, documents, text) if path else text), verbatim=turn)

    def _body(self, call: Call) -> Any:
        data = call.as_data()
        if call.endpoint.body is None:
            return data
        replies = [turn.verbatim.items for turn in call.request.messages if turn.verbatim]
        previous = replies[-1][-1] if replies and replies[-1] else {}
        values = {**data, "conversation": call.conversation or os.urandom(8).hex(), "previous": previous, **call.vars}
        try:
            with self._rendering:
                return self._renderer.render_data(call.endpoint.body, values, Place("endpoint"))
        except PlacedError as error:
            raise SnapgoldError(f"in the `body` of `endpoint`: {error.message}") from None

    def close(self) -> None:
        self._server.close()


def _headers(settings: EndpointSettings) -> dict[str, str]:
    def value_of(variable: re.Match[str]) -> str:
        if not (value := os.environ.get(variable[1], "").strip()):
            raise SnapgoldError(f"{variable[1]} is not set, and a header of `endpoint` needs it. Set it.")
        remember(value)
        return value

    filled = {name: _VARIABLE.sub(value_of, value) for name, value in settings.headers.items()}
    remember(*headers.values_of(filled, secrets_only=True))
    return headers.checked(filled, "`endpoint`")


def _documents(text: str) -> list[Any]:
    """The reply as JSON: one value, or one for each line or event of a stream. Empty if it is other text."""
    with suppress(ValueError):
        return [parse_json(text)]
    lines = [line for line in text.split("\n") if line.strip()]
    if events := [line.removeprefix("data:") for line in lines if line.startswith("data:")]:
        lines = [event for event in events if event.strip() != "[DONE]"]
    try:
        return [parse_json(line) for line in lines]
    except ValueError:
        return []


def _answer(path: str, documents: list[Any], text: str) -> str:
    found = [value for document in documents for _, value in find(path, document) if value is not None]
    if not found:
        what = f"`{path}` matches nothing in the endpoint's reply" if documents else "the endpoint's reply is not JSON"
        raise ProviderError(
            f"{what}: {shorten(scrub(text), 200) or '(empty)'}.", advice="Check `answer` under `endpoint`."
        )
    if len(documents) > 1 and all(isinstance(value, str) for value in found):
        return "".join(found)
    value = found[0] if len(found) == 1 else found
    return value if isinstance(value, str) else to_json(value)
