"""A run as one HTML file that loads nothing. The script builds it from JSON, and sets texts only as text."""

import base64
import hashlib
import html
from importlib.resources import files
from pathlib import Path

import msgspec

from snapgold.reports.github.actions_log import defuse_json
from snapgold.reports.page.data import page_data
from snapgold.run import Run

# They are joined into one script, so each sees the names of the others. The last one starts the page.
_SCRIPTS = ("dom", "plot", "overview", "diff", "case", "search", "list", "place", "approval", "page")


def html_page(run: Run, root: Path | None = None) -> str:
    """`root` is the project's, for thumbnails of its attachments."""

    def read(name: str) -> str:
        return (files(__name__) / name).read_text(encoding="utf-8")

    data = page_data(run, root)
    encoded = defuse_json(msgspec.json.encode(data))
    script, css = "\n".join(read(f"{name}.js") for name in _SCRIPTS), read("page.css")
    return read("page.html").format(
        policy=f"default-src 'none'; img-src data:; script-src {_allowed(script)}; style-src {_allowed(css)}",
        css=css,
        script=script,
        data=encoded.decode().replace("<", "\\u003c"),
        digest=hashlib.sha256(encoded).hexdigest(),
        **{name: html.escape(data[name]) for name in ("command", "verdict", "summary", "details")},
    )


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
