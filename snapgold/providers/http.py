"""What a failed HTTP exchange means: whether to retry, whether to stop, and what the user can do."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from typing import Any

from snapgold import limits
from snapgold.errors import ProviderError
from snapgold.records import Output, Reply
from snapgold.text import to_json

_BILLING = "Check the account's billing."
# After one of these, no other call to that provider could succeed.
_FATAL = {
    401: "Check the API key.",
    402: _BILLING,
    403: "Check the credentials, and what they may use.",
    404: "Check the model's name and the base URL.",
}
# These come with a 400 or a 429, and every other call would get them too.
_LASTING = {
    r"insufficient_quota|spend.limit|credit balance|API usage limits|billing_hard_limit": _BILLING,
    r"API_KEY_INVALID": _FATAL[401],
    r"PerDay|Too many tokens per day": "The day's quota is used up. Raise it, or go on tomorrow with --resume.",
    r"model identifier is invalid": "Check the model's id and the region.",
    r"on-demand throughput": "Name an inference profile: put `global.` or a region such as `us.` before the id.",
}
# Gemini says in the body how long to wait.
_RETRY_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')
# OpenRouter's 403 for one input that its moderation or a guardrail flagged.
_FLAGGED = re.compile(r"flagged|moderation|guardrail|request blocked", re.IGNORECASE)
_ADVICE = {
    r"v1/responses|Responses API": "Use the provider openai-responses: in place of openai:.",
    r"\b(temperature|top_p|top_k)\b": "If this model does not take that setting, remove it from `params`.",
    r"Use 'max_completion_tokens'": "Rename `max_tokens` to `max_completion_tokens` in `params`.",
}


class Filtered(ProviderError):
    """Azure's content filter refused the prompt, which it tells with a 400."""

    @staticmethod
    def reply() -> Reply:
        return Reply(Output("", refusal=True), cost=0.0)


def timed_out(seconds: float) -> ProviderError:
    message = f"no reply within {seconds:g} s. If the model is just slow, raise `timeout`."
    return ProviderError(message, retry=True, may_be_charged=True)


def too_large() -> ProviderError:
    message = f"the reply is past the reply size limit of {limits.REPLY_BYTES >> 20} MB."
    return ProviderError(message, may_be_charged=True)


def unreachable(error: BaseException) -> ProviderError:
    return ProviderError(f"cannot reach the server ({error.__cause__ or error}). Check the base URL.", retry=True)


def broke_off(error: BaseException) -> ProviderError:
    message = f"the exchange with the server broke off ({str(error) or type(error).__name__})."
    return ProviderError(message, retry=True, may_be_charged=True)


def failure(status: int, headers: Mapping[str, str], body: bytes) -> ProviderError:
    text = body.decode(errors="replace")
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    # AWS has the message at the top, in either letter case.
    error = _error_in(data) or (data if isinstance(data, dict) else {})
    said = error.get("message") or error.get("Message") or text
    message = f"HTTP {status}: {str(said).strip().rstrip('.') or 'no details'}."
    if 300 <= status < 400:
        return ProviderError(
            message, advice="The server redirects. Set the base URL to where it leads.", fatal=True, rejected=True
        )
    if status == 400 and error.get("code") == "content_filter":
        return Filtered(message)
    if status in (400, 429) and (advice := _advice(_LASTING, text)):
        return ProviderError(message, advice=advice, fatal=True, rejected=True)
    advice = _advice(_ADVICE, message)
    if status in _FATAL and not (status == 403 and _FLAGGED.search(text)):
        return ProviderError(message, advice=advice or _FATAL[status], fatal=True, gone=status == 404, rejected=True)
    if status < 500 and status not in (408, 409, 429):
        return ProviderError(message, advice=advice, rejected=True)
    retry = headers.get("x-should-retry") != "false"
    wait = float(delay[1]) if (delay := _RETRY_DELAY.search(text)) else retry_after(headers)
    return ProviderError(message, retry=retry, retry_after=wait, throttled=status in (429, 529))


def _advice(by_sign: dict[str, str], text: str) -> str:
    return next((words for sign, words in by_sign.items() if re.search(sign, text)), "")


def _error_in(body: Any) -> dict[str, Any]:
    # Gemini wraps its error in a list.
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error") if isinstance(body, dict) else None
    return error if isinstance(error, dict) else {}


def failure_in_success(body: Any) -> ProviderError | None:
    """OpenRouter and the Responses API answer 200 before they know that the call fails, and name the status inside."""
    error = _error_in(body) or (_error_in(body.get("choices")) if isinstance(body, dict) else {})
    if not error:
        return None
    code = str(error.get("code"))
    status = {"rate_limit_exceeded": "429", "server_error": "500"}.get(code, code)
    if not re.fullmatch("[45][0-9][0-9]", status):
        return ProviderError(f"the server answered with an error: {to_json(error)}")
    return failure(int(status), {}, to_json({"error": error}).encode())


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from `retry-after-ms`, or from `Retry-After` as a number or a date."""
    from email.utils import parsedate_to_datetime

    value = headers.get("retry-after", "")
    readers: tuple[Callable[[], float], ...] = (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(value),
        lambda: parsedate_to_datetime(value).timestamp() - time.time(),
    )
    for read in readers:
        try:
            if math.isfinite(seconds := read()):
                return max(0.0, seconds)
        except (ValueError, OverflowError):
            continue
    return None
