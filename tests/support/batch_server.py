"""Both vendors' batch APIs, as an `answer` for the model server. Results come back in reverse order."""

import json
from datetime import UTC, datetime

from model_server import Raw, Says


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
                rows = [json.loads(line) for line in seen.content.splitlines() if line.startswith(b'{"custom_id"')]
                self.files[name := f"file-{len(self.files)}"] = {row["custom_id"]: row["body"] for row in rows}
                return Raw(200, {"id": name})
            case "POST", ["batches"]:
                body = seen.body
                requests = self.files.get(body.get("input_file_id")) or {
                    r["custom_id"]: r["params"] for r in body["requests"]
                }
                self.batches.append({"requests": requests, "metadata": body.get("metadata")})
                self.after_create()
                return Raw(200, view(len(self.batches) - 1))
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

    def _anthropic(self, number):
        return {
            "id": f"batch_{number}",
            "type": "message_batch",
            "created_at": datetime.now(UTC).isoformat(),
            "processing_status": "ended" if self.ended else "in_progress",
            "request_counts": {"processing": len(self.batches[number]["requests"])}
            | dict.fromkeys(["succeeded", "errored", "canceled", "expired"], 0),
            "results_url": f"{self.url}/v1/messages/batches/batch_{number}/results" if self.ended else None,
        }

    def _openai(self, number):
        files = {"output_file_id": f"out-batch_{number}", "error_file_id": f"err-batch_{number}"} if self.ended else {}
        status = "completed" if self.ended else "in_progress"
        return {"id": f"batch_{number}", "status": status, "metadata": self.batches[number]["metadata"], **files}

    def _lines(self, name, result, keep=bool):
        requests = self.batches[int(name.removeprefix("batch_"))]["requests"]
        rows = [
            {"custom_id": key, **result(body["messages"][-1]["content"])} for key, body in reversed(requests.items())
        ]
        return Raw(
            200, "".join(json.dumps(row) + "\n" for row in rows if keep(row)), {"content-type": "application/x-jsonl"}
        )

    def _anthropic_result(self, prompt):
        if fate := self.fates.get(prompt):
            return {"result": {"type": fate}}
        return {"result": {"type": "succeeded", "message": Says(self.reply(prompt)).anthropic(0)}}

    def _openai_result(self, prompt):
        if fate := self.fates.get(prompt):
            return {"response": None, "error": {"code": fate}}
        return {"response": {"status_code": 200, "body": Says(self.reply(prompt)).openai(0)}, "error": None}
