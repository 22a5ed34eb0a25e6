"""`--record`: a run's replies as a file that `replay:` reads."""

from collections.abc import Iterable
from pathlib import Path

import msgspec

from snapgold.providers.replay import ReplayRow, read_rows
from snapgold.run import CaseResult
from snapgold.store.files import write_atomically
from snapgold.text import to_json
from snapgold.typed import plain


class Recording:
    """Replaces the rows of the cases and prompts that were answered, and keeps all others."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # Read now, so that a file that is no recording is refused before any call and never overwritten.
        self._earlier = list(read_rows(path, Path.cwd())) if path.exists() else []

    def write(self, results: Iterable[CaseResult]) -> None:
        rows = [
            ReplayRow(
                id=result.id,
                output=reply.output.text,
                suite=result.suite,
                model=reply.model or (result.source.provider if result.source else None),
                # A captured prompt is not known when a row is looked up, so the row brings it along.
                prompt_hash=None if reply.request else result.prompt_hash,
                captured_request=reply.request,
                tool_calls=reply.output.tool_calls,
                refusal=reply.output.refusal,
                cut_off=reply.cut_off,
                latency=reply.latency,
                cost=reply.cost,
                steps=reply.output.steps,
                citations=reply.output.citations,
                turns=reply.output.turns,
                captured_prompts=reply.prompts,
                keep_reasoning="think>" in reply.output.text,
            )
            for result in results
            for reply in result.replies
        ]
        answered = {
            (row.id, suite, prompt) for row in rows for suite in (row.suite, None) for prompt in (row.prompt_hash, None)
        }
        kept = [plain(item) for row, item in self._earlier if (row.id, row.suite, row.prompt_hash) not in answered]
        write_atomically(self._path, ((to_json(item) + "\n").encode() for item in [*kept, *msgspec.to_builtins(rows)]))
