"""The two vendors' batch APIs behind one shape."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Protocol

from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import http
from snapgold.providers.anthropic import AnthropicProvider
from snapgold.providers.base import Call, Provider
from snapgold.providers.openai import OpenAIProvider
from snapgold.records import Reply
from snapgold.text import to_json
from snapgold.wire import anthropic, openai_chat

_TIMEOUT = 600.0
_OPENAI_ENDPOINT = "/v1/chat/completions"
Outcome = tuple[str, Reply | ProviderError]


class Batches(Protocol):
    """`bodies` are request bodies by custom id. `tag` is a name of snapgold's for the batch."""

    most_requests: int
    most_bytes: int

    body: Callable[[Call], dict[str, Any]]

    def create(self, bodies: Mapping[str, Any], tag: str) -> str: ...

    def find(self, tag: str, size: int, since: float) -> list[str]:
        """Batches that could be one whose creation was never confirmed."""

    def has_ended(self, batch_id: str) -> bool: ...

    def outcomes(self, batch_id: str) -> Iterator[Outcome]: ...


def batches_of(provider: Provider, spec: str) -> Batches:
    if isinstance(provider, AnthropicProvider):
        return AnthropicBatches(provider)
    if isinstance(provider, OpenAIProvider):
        return OpenAIBatches(provider)
    raise SnapgoldError(f"--batch works with anthropic: and openai: providers, and `{spec}` is neither. Leave it out.")


def _attempt(read: Callable[[Any], Reply], body: Any) -> Reply | ProviderError:
    try:
        return read(body)
    except ProviderError as error:
        return error


class AnthropicBatches:
    most_requests, most_bytes = 100_000, 256_000_000

    def __init__(self, provider: AnthropicProvider) -> None:
        self._provider = provider
        self.body: Callable[[Call], dict[str, Any]] = provider.body
        self._api = provider.client.messages.batches

    def create(self, bodies: Mapping[str, Any], tag: str) -> str:
        requests: Any = [{"custom_id": name, "params": body} for name, body in bodies.items()]
        with self._provider.failures(_TIMEOUT):
            # Through extra_body, the SDK does not walk every request to transform it.
            return str(self._api.create(requests=[], extra_body={"requests": requests}, timeout=_TIMEOUT).id)

    def find(self, tag: str, size: int, since: float) -> list[str]:
        # These batches carry no tag, so size and age must do. Custom ids keep a stranger's results out.
        with self._provider.failures(_TIMEOUT):
            recent = self._api.list(limit=100, timeout=_TIMEOUT).data
        sized = [batch for batch in recent if sum(batch.request_counts.model_dump().values()) == size]
        return [batch.id for batch in sized if batch.created_at.timestamp() >= since]

    def has_ended(self, batch_id: str) -> bool:
        with self._provider.failures(_TIMEOUT):
            return self._api.retrieve(batch_id, timeout=_TIMEOUT).processing_status == "ended"

    def outcomes(self, batch_id: str) -> Iterator[Outcome]:
        with self._provider.failures(_TIMEOUT):
            for entry in self._api.results(batch_id, timeout=_TIMEOUT):
                result: Any = entry.result.to_dict(warnings=False)
                if result["type"] == "succeeded":
                    yield entry.custom_id, _attempt(anthropic.decode_response, result["message"])
                else:
                    detail = f": {to_json(result['error'])}" if "error" in result else ""
                    yield entry.custom_id, ProviderError(f"its request in the batch is {result['type']}{detail}")


class OpenAIBatches:
    most_requests, most_bytes = 50_000, 200_000_000

    def __init__(self, provider: OpenAIProvider) -> None:
        self._provider = provider
        self.body: Callable[[Call], dict[str, Any]] = provider.body

    def create(self, bodies: Mapping[str, Any], tag: str) -> str:
        rows = ({"custom_id": name, "method": "POST", "url": _OPENAI_ENDPOINT, "body": b} for name, b in bodies.items())
        upload = {"file": ("snapgold.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())}
        file = self._provider.send("POST", "files", _TIMEOUT, data={"purpose": "batch"}, files=upload)
        batch = {"input_file_id": file["id"], "endpoint": _OPENAI_ENDPOINT, "completion_window": "24h"}
        return str(
            self._provider.send("POST", "batches", _TIMEOUT, json={**batch, "metadata": {"snapgold": tag}})["id"]
        )

    def find(self, tag: str, size: int, since: float) -> list[str]:
        recent = self._provider.send("GET", "batches", _TIMEOUT, params={"limit": 100})["data"]
        return [batch["id"] for batch in recent if (batch.get("metadata") or {}).get("snapgold") == tag]

    def _batch(self, batch_id: str) -> Any:
        return self._provider.send("GET", f"batches/{batch_id}", _TIMEOUT)

    def has_ended(self, batch_id: str) -> bool:
        return self._batch(batch_id)["status"] in ("completed", "failed", "expired", "cancelled")

    def outcomes(self, batch_id: str) -> Iterator[Outcome]:
        batch = self._batch(batch_id)
        if batch["status"] == "failed":
            raise ProviderError(f"the batch failed: {to_json(batch.get('errors'))}", gone=True)
        for file in filter(None, (batch.get("output_file_id"), batch.get("error_file_id"))):
            with self._provider.failures(_TIMEOUT):
                response = self._provider.client.get(f"files/{file}/content", timeout=_TIMEOUT)
            if not response.is_success:
                raise http.failure(response.status_code, response.headers, response.content)
            for row in map(http.parse_body, filter(bytes.strip, response.content.split(b"\n"))):
                answer = row.get("response") or {}
                if answer.get("status_code") == 200:
                    yield row["custom_id"], _attempt(openai_chat.decode_response, answer.get("body"))
                else:
                    detail = to_json(row.get("error") or answer.get("body"))
                    yield row["custom_id"], ProviderError(f"its request in the batch failed: {detail}")
