"""The two vendors' batch APIs behind one shape."""

import json
from collections.abc import Iterator, Mapping
from typing import Any, Protocol

from snapgold import limits
from snapgold.errors import ProviderError, SnapgoldError
from snapgold.providers import http
from snapgold.providers.anthropic import AnthropicProvider, sdk_failures
from snapgold.providers.base import Call, Provider
from snapgold.providers.hosted import HostedProvider
from snapgold.providers.openai import OpenAIServer
from snapgold.records import Reply
from snapgold.text import to_json
from snapgold.wire.replies import parse_body

_TIMEOUT = 600.0
BatchResult = tuple[str, Reply | ProviderError]


class Batches(Protocol):
    """`bodies` are request bodies by custom id. `tag` is a name of snapgold's for the batch."""

    most_requests: int
    most_bytes: int

    def body(self, call: Call) -> dict[str, Any]: ...

    def create(self, bodies: Mapping[str, Any], tag: str) -> str: ...

    def find(self, tag: str, size: int, since: float) -> list[str]:
        """Batches that could be one whose creation was never confirmed."""

    def has_ended(self, batch_id: str) -> bool: ...

    def outcomes(self, batch_id: str) -> Iterator[BatchResult]: ...


def batches_of(provider: Provider, spec: str, headers: Mapping[str, str]) -> Batches:
    """`headers` go with every request about the batch, since the requests inside it can have none of their own."""
    if isinstance(provider, AnthropicProvider):
        return AnthropicBatches(provider, headers)
    if isinstance(provider, OpenAIServer):
        return OpenAIBatches(provider, headers)
    raise SnapgoldError(
        f"--batch works with anthropic:, openai: and openai-responses:, and `{spec}` is none of them. Leave it out."
    )


def _decoded(provider: HostedProvider, body: Any) -> Reply | ProviderError:
    try:
        return provider.decode(body)
    except ProviderError as error:
        return error


class AnthropicBatches:
    most_requests, most_bytes = 100_000, 256_000_000

    def __init__(self, provider: AnthropicProvider, headers: Mapping[str, str]) -> None:
        self._provider = provider
        client = provider.sdk_client(headers)
        # Batches were in beta until release 0.41.
        self._api = getattr(client.messages, "batches", None) or client.beta.messages.batches

    def body(self, call: Call) -> dict[str, Any]:
        return self._provider.body(call)

    def create(self, bodies: Mapping[str, Any], tag: str) -> str:
        requests = [{"custom_id": name, "params": body} for name, body in bodies.items()]
        with sdk_failures(_TIMEOUT):
            # Through extra_body, the SDK does not walk every request to transform it.
            batch = self._api.create(requests=[], extra_body={"requests": requests}, timeout=_TIMEOUT)
        return str(batch.to_dict(warnings=False)["id"])

    def find(self, tag: str, size: int, since: float) -> list[str]:
        # These batches carry no tag, so size and age must do. Custom ids keep a stranger's results out.
        with sdk_failures(_TIMEOUT):
            recent = self._api.list(limit=100, timeout=_TIMEOUT).data
        sized = [batch for batch in recent if sum(batch.request_counts.to_dict().values()) == size]
        return [batch.id for batch in sized if batch.created_at.timestamp() >= since]

    def has_ended(self, batch_id: str) -> bool:
        with sdk_failures(_TIMEOUT):
            batch = self._api.retrieve(batch_id, timeout=_TIMEOUT)
        # As an attribute, a missing status would be None, and the batch would be awaited for ever.
        return bool(batch.to_dict(warnings=False)["processing_status"] == "ended")

    def outcomes(self, batch_id: str) -> Iterator[BatchResult]:
        with sdk_failures(_TIMEOUT):
            entries = [entry.to_dict(warnings=False) for entry in self._api.results(batch_id, timeout=_TIMEOUT)]
        for entry in entries:
            result = entry["result"]
            if result["type"] == "succeeded":
                yield entry["custom_id"], _decoded(self._provider, result["message"])
            else:
                detail = f": {to_json(result['error'])}" if "error" in result else ""
                message = f"its request in the batch is {result['type']}{detail}"
                yield entry["custom_id"], ProviderError(message, rejected="invalid_request_error" in detail)


class OpenAIBatches:
    most_requests, most_bytes = 50_000, 200_000_000

    def __init__(self, provider: OpenAIServer, headers: Mapping[str, str]) -> None:
        self._provider, self._headers = provider, headers
        self._path = f"/v1/{provider.path}"

    def body(self, call: Call) -> dict[str, Any]:
        return self._provider.body(call)

    def _send(self, method: str, path: str, **content: Any) -> bytes:
        return self._provider.endpoint.send(method, path, _TIMEOUT, self._headers, limits.FILE_BYTES, **content)

    def create(self, bodies: Mapping[str, Any], tag: str) -> str:
        rows = ({"custom_id": name, "method": "POST", "url": self._path, "body": body} for name, body in bodies.items())
        upload = {"file": ("snapgold.jsonl", "".join(json.dumps(row) + "\n" for row in rows).encode())}
        file = parse_body(self._send("POST", "files", data={"purpose": "batch"}, files=upload))
        batch = {"input_file_id": file["id"], "endpoint": self._path, "completion_window": "24h"}
        return str(parse_body(self._send("POST", "batches", json={**batch, "metadata": {"snapgold": tag}}))["id"])

    def find(self, tag: str, size: int, since: float) -> list[str]:
        recent = parse_body(self._send("GET", "batches?limit=100"))["data"]
        return [batch["id"] for batch in recent if (batch.get("metadata") or {}).get("snapgold") == tag]

    def _batch(self, batch_id: str) -> Any:
        return parse_body(self._send("GET", f"batches/{batch_id}"))

    def has_ended(self, batch_id: str) -> bool:
        return self._batch(batch_id)["status"] in ("completed", "failed", "expired", "cancelled")

    def outcomes(self, batch_id: str) -> Iterator[BatchResult]:
        batch = self._batch(batch_id)
        if batch["status"] == "failed":
            raise ProviderError(f"the batch failed: {to_json(batch.get('errors'))}", gone=True)
        for file in filter(None, (batch.get("output_file_id"), batch.get("error_file_id"))):
            lines = self._send("GET", f"files/{file}/content").split(b"\n")
            for row in map(parse_body, filter(bytes.strip, lines)):
                yield row["custom_id"], self._outcome(row)

    def _outcome(self, row: dict[str, Any]) -> Reply | ProviderError:
        answer = row.get("response")
        if not answer:
            return ProviderError(f"its request in the batch failed: {to_json(row.get('error'))}")
        if answer["status_code"] == 200:
            return _decoded(self._provider, answer.get("body"))
        error = http.failure(answer["status_code"], {}, to_json(row.get("error") or answer.get("body")).encode())
        if isinstance(error, http.Filtered):
            return http.Filtered.reply()
        return ProviderError(
            f"its request in the batch failed: {error.message}", advice=error.advice, rejected=error.rejected
        )
