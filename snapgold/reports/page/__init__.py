"""A run as one HTML file that loads nothing. The script builds it from JSON, and sets texts only as text."""

import base64
import hashlib
import html
from collections.abc import Iterable, Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

import msgspec

from snapgold.engine.approval.review import Review
from snapgold.reports.github.actions_log import defuse_json
from snapgold.reports.page.data import page_data
from snapgold.run import Run

_FOLDER = files(__name__)
# They are joined into one script, so each sees the names of the others. The last one starts the page.
_SCRIPTS = ("dom", "plot", "overview", "diff", "case", "search", "list", "place", "approval", "live", "page")


def html_page(run: Run, root: Path | None = None) -> str:
    """`root` is the project's, for thumbnails of its attachments."""
    return _page(page_data(run, root))


def review_page(review: Review, root: Path) -> str:
    """The same page, with buttons that ask the server which it came from."""
    return _page(page_data(review.run, root, review.changes), may_connect=True)


def _page(data: Mapping[str, Any], may_connect: bool = False) -> str:
    scripts = [_FOLDER / f"{name}.js" for name in _SCRIPTS]
    texts = {name: data[name] for name in ("command", "verdict", "verdictWord", "summary", "details")}
    return assembled(_FOLDER / "page.html", scripts, [_FOLDER / "page.css"], data, texts, may_connect)


def assembled(
    template: Traversable,
    scripts: Iterable[Traversable],
    styles: Iterable[Traversable],
    data: Mapping[str, Any],
    texts: Mapping[str, str],
    may_connect: bool = False,
) -> str:
    """The template with all that it needs inside it, and with `texts` in the fields of their names."""
    encoded = defuse_json(msgspec.json.encode(data))
    script, css = ("\n".join(each.read_text(encoding="utf-8") for each in parts) for parts in (scripts, styles))
    policy = f"default-src 'none'; img-src data:; script-src {_allowed(script)}; style-src {_allowed(css)}"
    return template.read_text(encoding="utf-8").format(
        policy=f"{policy}; connect-src 'self'" if may_connect else policy,
        css=css,
        script=script,
        data=encoded.decode().replace("<", "\\u003c"),
        digest=hashlib.sha256(encoded).hexdigest(),
        **{name: html.escape(text) for name, text in texts.items()},
    )


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
