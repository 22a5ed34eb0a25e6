"""Posts a run as a Slack message, a Teams card or plain JSON. The address is a secret, and is never shown."""

import html
import os
import re
from typing import Any

from snapgold.errors import SnapgoldError
from snapgold.notify.news import TITLES, job_url, kind_of, outage_words
from snapgold.notify.sending import Sender, checked_url, persistently
from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_line, fold_title, lead_lines, meaning_line, set_apart
from snapgold.reports.tally import standing
from snapgold.run import Run
from snapgold.text import and_more, one_line, shorten, to_json

_VARIABLE = "SNAPGOLD_WEBHOOK_URL"
_PAYLOAD_VERSION = 1
_MOST_CASES = 100
_MOST_LINES = 10
_MOST_REASONS = 3


class Webhook:
    def __init__(self, run: Run, shape: str, always: bool) -> None:
        self._payload = {"slack": _slack, "teams": _teams, "json": _plain}[shape](run)
        quiet = run.verdict == "pass" and not always
        self._nothing_to_do = "The run passes, so nothing is sent. --always sends it anyway." if quiet else ""

    def preview(self) -> str:
        return self._nothing_to_do or f"Would post:\n\n{to_json(self._payload, indent=2)}"

    def deliver(self) -> str:
        # The address is checked even when there is nothing to send, so that a missing secret is noticed before the
        # first real alert.
        if not (address := os.environ.get(_VARIABLE, "").strip()):
            raise SnapgoldError(f"{_VARIABLE} is not set. Put the webhook's address in it.")
        url, sender = checked_url(address, _VARIABLE), Sender("the webhook")
        if self._nothing_to_do:
            return self._nothing_to_do
        response = persistently(lambda: sender.send("POST", url, self._payload))
        if response.is_success:
            return "Posted to the webhook."
        # Show the response only if it is a short code, such as Slack's `no_service`. Other text might contain the
        # secret address.
        is_code = re.fullmatch("[a-z_]{1,40}", response.text) and response.text not in address
        said = f" ({response.text})" if is_code else ""
        raise SnapgoldError(f"the webhook answered HTTP {response.status_code}{said}. Check {_VARIABLE} and --format.")


def _plain(run: Run) -> dict[str, Any]:
    cases = [
        {
            "suite": case.suite,
            "id": case.id,
            "status": case.status,
            "behaviour": case.behaviour,
            "meaning": case.meaning,
            "similarity": case.similarity,
            "reasons": [shorten(reason, 300) for reason in case.reasons[:_MOST_REASONS]],
        }
        for case in wording.notable(run)[:_MOST_CASES]
    ]
    rate = run.pass_rate
    return {
        "version": _PAYLOAD_VERSION,
        "kind": kind_of(run),
        "title": TITLES[kind_of(run)],
        "verdict": run.verdict,
        "run": run.id,
        "started": run.started,
        "url": job_url() or None,
        "summary": run.summary,
        "meaning": meaning_line(run.cases) or None,
        "behaviour": behaviour_line(run) or None,
        "pass_rate": rate and {"before": rate.before, "now": rate.now},
        "reasons": run.reasons,
        "cases": cases,
    }


def _details(run: Run) -> list[str]:
    """A line for each of the first reasons and cases."""
    cases, folded = set_apart(wording.notable(run))
    of_cases = (f"{standing(run, case)} {case.name}: {'; '.join(wording.why(case))}" for case in cases[:_MOST_LINES])
    listed = [*run.reasons, *of_cases][:_MOST_LINES]
    listed += and_more(len(run.reasons) + len(cases) - len(listed))
    return [*listed, f"{fold_title(folded)}: {wording.some_names(folded)}"] if folded else listed


def _repository() -> str:
    return os.environ.get("GITHUB_REPOSITORY") or os.environ.get("CI_PROJECT_PATH", "")


def _teams(run: Run) -> dict[str, Any]:
    """An Adaptive Card, which a Teams workflow requires. Unlike a TextBlock, a TextRun is never read as Markdown."""

    def paragraph(text: str, **style: str) -> dict[str, Any]:
        return {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": text, **style}]}

    summary = [
        _repository(),
        *lead_lines(run),
        wording.summary_line(run),
        outage_words(run),
        wording.pass_rate_line(run),
    ]
    card = {
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [
            paragraph(TITLES[kind_of(run)], weight="Bolder"),
            *map(paragraph, filter(None, summary)),
            *(paragraph(one_line(shorten(line, 160)), fontType="Monospace") for line in _details(run)),
        ],
        "actions": [{"type": "Action.OpenUrl", "title": "The job that ran it", "url": url}]
        if (url := job_url())
        else [],
    }
    return {
        "type": "message",
        "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": card}],
    }


def _slack(run: Run) -> dict[str, Any]:
    listed = [_inert(line) for line in _details(run)]
    lines = [
        f"*{TITLES[kind_of(run)]}*",
        _inert(_repository()),
        *lead_lines(run),
        wording.summary_line(run),
        outage_words(run),
        _inert(wording.pass_rate_line(run)),
        *(["```", *listed, "```"] if listed else []),
        f"<{url}|The job that ran it>" if (url := job_url()) else "",
    ]
    return {"text": "\n".join(filter(None, lines)), "unfurl_links": False, "unfurl_media": False}


def _inert(text: str) -> str:
    """Makes text safe to put in a chat message.

    Slack reads <...> as a link or a mention, compatible services read a bare @name as a mention, and a backtick would
    end the code block.
    """
    line = one_line(shorten(text, 160)).replace("`", "'").replace("@", "@\N{ZERO WIDTH SPACE}")
    return html.escape(line, quote=False)
