"""Both vendors' batch APIs, as an `answer` for the model server. Results come back in reverse order."""

import json
import re
from datetime import UTC, datetime

from anthropic.types.messages import MessageBatch
from model_server import Raw, Says, api_of, last_prompt, refused
from openai.types import Batch, FileObject
from openai.types.batch_create_params import BatchCreateParams
from sdk_types import mismatches
from vendor_rules import refusal

_CUSTOM_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class BatchApi:
    def __init__(self, server):
        self.url = server.url
        self.batches = []
        self.files = {}
        self.ended = True
        # By prompt: "errored" or "expired".
        self.fates = {}
        self.after_create = lambda: None
        self.reply = lambda prompt: f"You said: {prompt}"
        server.answer = self

    def __call__(self, seen):
        path = seen.path.partition("?")[0].split("/")[2:]
        view = self._anthropic if path[0] == "messages" else self._openai
        match seen.method, path[1:] if path[0] == "messages" else path:
            case "POST", ["files"]:
                return self._upload(seen.content)
            case "POST", ["batches"] if path[0] == "messages":
                rows = [{"custom_id": row["custom_id"], "body": row["params"]} for row in seen.body["requests"]]
                return self._create("/v1/messages", rows, None, view)
            case "POST", ["batches"]:
                body, rows = seen.body, self.files[seen.body["input_file_id"]]
                problems = mismatches(body, BatchCreateParams)
                problems += [f"{row['url']} is not the endpoint" for row in rows if row["url"] != body["endpoint"]]
                return (
                    refused(problems[0]) if problems else self._create(body["endpoint"], rows, body["metadata"], view)
                )
            case "GET", ["batches"]:
                return Raw(200, {"data": [view(number) for number in range(len(self.batches))], "has_more": False})
            case "GET", ["batches", name]:
                return Raw(200, view(int(name.removeprefix("batch_"))))
            case "GET", ["batches", name, "results"]:
                return self._lines(name, self._anthropic_result)
            case "GET", ["files", name, "content"]:
                kind, _, batch = name.partition("-")
                return self._lines(batch, self._openai_result, lambda row: (kind == "out") == (row["error"] is None))
        return Raw(404, {"error": {"message": f"no route for {seen.path}"}})

    def _upload(self, form):
        name = f"file-{len(self.files)}"
        self.files[name] = [json.loads(line) for line in form.splitlines() if line.startswith(b'{"custom_id"')]
        file = FileObject(
            id=name, object="file", bytes=len(form), created_at=0, filename=name, purpose="batch", status="processed"
        )
        return Raw(200, file.to_dict())

    def _create(self, endpoint, rows, metadata, view):
        requests = {row["custom_id"]: row["body"] for row in rows}
        if len(requests) != len(rows) or not all(map(_CUSTOM_ID.fullmatch, requests)):
            return refused(f"each custom_id must be unique and match {_CUSTOM_ID.pattern}")
        self.batches.append({"requests": requests, "metadata": metadata, "endpoint": endpoint})
        self.after_create()
        return Raw(200, view(len(self.batches) - 1))

    def _anthropic(self, number):
        counts = dict.fromkeys(["succeeded", "errored", "canceled", "expired"], 0)
        return MessageBatch(
            id=f"batch_{number}",
            type="message_batch",
            created_at=datetime.now(UTC),
            expires_at=datetime.now(UTC),
            processing_status="ended" if self.ended else "in_progress",
            request_counts={"processing": len(self.batches[number]["requests"]), **counts},
            results_url=f"{self.url}/v1/messages/batches/batch_{number}/results" if self.ended else None,
        ).to_dict(mode="json")

    def _openai(self, number):
        files = {"output_file_id": f"out-batch_{number}", "error_file_id": f"err-batch_{number}"} if self.ended else {}
        return Batch(
            id=f"batch_{number}",
            object="batch",
            completion_window="24h",
            created_at=0,
            endpoint=self.batches[number]["endpoint"],
            input_file_id=f"file-{number}",
            status="completed" if self.ended else "in_progress",
            metadata=self.batches[number]["metadata"],
            **files,
        ).to_dict()

    def _lines(self, name, result, keep=bool):
        batch = self.batches[int(name.removeprefix("batch_"))]
        api = api_of(batch["endpoint"])
        rows = [{"custom_id": key, **result(api, body)} for key, body in reversed(batch["requests"].items())]
        lines = "".join(json.dumps(row) + "\n" for row in rows if keep(row))
        return Raw(200, lines, {"content-type": "application/x-jsonl"})

    def _says(self, body):
        reply = self.reply(last_prompt(body))
        return reply if isinstance(reply, Says) else Says(reply)

    def _anthropic_result(self, api, body):
        if message := refusal(api, body):
            return {"result": {"type": "errored", "error": refused(message).body}}
        if fate := self.fates.get(last_prompt(body)):
            return {"result": {"type": fate}}
        return {"result": {"type": "succeeded", "message": self._says(body).anthropic(0)}}

    def _openai_result(self, api, body):
        if message := refusal(api, body):
            return {"response": {"status_code": 400, "body": refused(message).body}, "error": None}
        if fate := self.fates.get(last_prompt(body)):
            return {"response": None, "error": {"code": fate}}
        return {"response": {"status_code": 200, "body": getattr(self._says(body), api)(0)}, "error": None}
