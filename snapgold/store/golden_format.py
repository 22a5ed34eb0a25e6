"""The text of a golden file. docs/goldens.md describes it; released versions must stay readable."""

import json
import re
from typing import Any, Literal

import msgspec

from snapgold.errors import LimitError, Place, PlacedError
from snapgold.records import Conditions, Fingerprint, Golden, Output, Source, ToolCall
from snapgold.scoring.normalise import unify_line_ends
from snapgold.scoring.shape import parse_json
from snapgold.store import steps_format
from snapgold.text import digest, map_strings, to_json, well_formed

# Version 2 only added keys to the header, so one reader serves both.
FORMAT_VERSION = 2
_FIRST_LINES = ("snapgold: 1\n", "snapgold: 2\n")

_DIVIDER = "\n---\n"
_TOOL_CALLS_DIVIDER = "--- tool calls ---\n"
# Git writes eight marks where it also took the file for a renamed one.
_CONFLICT_MARKER = re.compile(r"^(?:<{7,8}|>{7,8})(?: |$)", re.MULTILINE)
# What git, an editor or a reviewer's eye would not leave alone, and the start of an escape itself.
_NEEDS_ESCAPE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]|^(?=<{7}|>{7}).", re.MULTILINE
)
_ESCAPE = re.compile(r"\\u\{([0-9a-f]{1,4})\}")
_DATA_FILE = re.compile(rb'^(templates|other_samples|stages): "([0-9a-f]{16})"', re.MULTILINE)
_SEPARATORS = {"compact": (",", ":"), "spaced": (", ", ": ")}
_NOTHING = Output("")
_RESTORE = "Restore it from git, or delete it and run: snapgold update"


class Header(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    snapgold: int
    id: str
    prompt_hash: str
    parts: dict[str, str]
    provider: str
    model: str
    params: dict[str, Any]
    vars: str = ""
    checked: Conditions | None = None
    # Digests of files in the suite's data folder.
    templates: str = ""
    other_samples: str = ""
    stages: str = ""
    known_failures: tuple[str, ...] = ()
    refusal: bool = False
    redacted: bool = False
    tool_calls: bool = False
    steps: bool = False
    # How to get the reply back from the body.
    escaped: bool = False
    one_line_json: Literal["", "compact", "spaced", "compact-ascii", "spaced-ascii"] = ""
    crlf: bool = False
    trailing: str = ""
    # A hash of all the other lines. Any two recordings differ here, so git can never blend them without a conflict.
    seal: str = ""


_HEADER_DECODER = msgspec.json.Decoder(Header)


def render(golden: Golden, samples_digest: str = "", stages_digest: str = "") -> str:
    output = golden.output.with_short_results()
    text = output.text.rstrip()
    crlf = "\r\n" in text and text.count("\r\n") == text.count("\n")
    body, layout = _laid_out(text.replace("\r\n", "\n") if crlf else text)
    if output.tool_calls:
        calls = to_json(msgspec.to_builtins(output.tool_calls), indent=2)
        body = f"{body}\n{_TOOL_CALLS_DIVIDER}{calls}" if body else f"{_TOOL_CALLS_DIVIDER}{calls}"
    if steps_format.is_needed(output):
        body = steps_format.render(output) + (body and "\n" + body)
    escaped = bool(_NEEDS_ESCAPE.search(body))
    if escaped:
        body = _NEEDS_ESCAPE.sub(lambda match: f"\\u{{{ord(match[0]):x}}}", body.replace("\\u{", "\\u{5c}u{"))
    header = Header(
        snapgold=FORMAT_VERSION,
        id=golden.id,
        prompt_hash=golden.fingerprint.prompt_hash,
        parts=golden.fingerprint.parts,
        provider=golden.source.provider,
        model=golden.model,
        params=golden.source.params,
        vars=golden.source.vars_digest,
        checked=golden.conditions,
        templates=golden.templates_digest,
        other_samples=samples_digest,
        stages=stages_digest,
        known_failures=golden.known_failures,
        refusal=output.refusal,
        redacted=golden.redacted,
        tool_calls=bool(output.tool_calls),
        steps=steps_format.is_needed(output),
        escaped=escaped,
        one_line_json=layout,
        crlf=crlf,
        trailing=output.text[len(text) :],
    )
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False, sort_keys=True)}"
        for key, value in msgspec.to_builtins(header).items()
    ]
    head, rest = "\n".join(lines), _DIVIDER + (body and body + "\n")
    return head + _seal_line(head + rest) + rest


def _seal_line(unsealed: str) -> str:
    return f'\nseal: "{digest(unsealed)}"'


def _is_edited(header: Header, text: str) -> bool:
    line = f'\nseal: "{header.seal}"'
    return header.snapgold > 1 and line != _seal_line(text.replace(line, "", 1))


def _laid_out(text: str) -> tuple[str, Any]:
    """One-line JSON over several lines, so that a pull request shows which field moved. Only if that can be undone."""
    if "\n" not in text and text.startswith(("{", "[")):
        try:
            value = parse_json(text)
            for layout in ("compact", "spaced", "compact-ascii", "spaced-ascii"):
                if (
                    value
                    and _one_line(value, layout) == text
                    and parse_json(laid_out := to_json(value, indent=2)) == value
                ):
                    return laid_out, layout
        except (ValueError, LimitError):
            pass
    return text, ""


def _one_line(value: Any, layout: str) -> str:
    spacing, _, charset = layout.partition("-")
    return json.dumps(value, separators=_SEPARATORS[spacing], ensure_ascii=bool(charset))


def parse(content: bytes, file: str) -> tuple[Golden, Header]:
    """The golden without what its data files hold, and the header that names those."""
    try:
        text = unify_line_ends(content.decode().removeprefix("\ufeff")).rstrip("\n") + "\n"
    except UnicodeDecodeError:
        raise PlacedError(Place(file), f"this golden is not UTF-8. {_RESTORE}") from None
    if ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _CONFLICT_MARKER.search(text)):
        place = Place(file, text.count("\n", 0, marker.start()) + 1)
        raise PlacedError(
            place, "this golden has merge conflict markers. To keep one side whole, run: snapgold resolve"
        )
    head, divider, body = text.partition(_DIVIDER)
    header = _read_header(head, bool(divider), file)
    try:
        output = _read_body(body.removesuffix("\n"), header)
    except steps_format.DamagedSteps as error:
        place = Place(file, head.count("\n") + 2 + error.line)
        raise PlacedError(place, f"the steps in this golden are damaged ({error}). {_RESTORE}") from None
    except (ValueError, LimitError) as error:
        raise PlacedError(Place(file), f"the JSON in this golden is damaged ({error}). {_RESTORE}") from None
    golden = Golden(
        id=header.id,
        output=output,
        fingerprint=Fingerprint(header.prompt_hash, header.parts),
        source=Source(header.provider, header.params, header.vars),
        model=header.model,
        known_failures=header.known_failures,
        redacted=header.redacted,
        templates_digest=header.templates,
        digest=digest(text),
        conditions=header.checked,
        edited=_is_edited(header, text),
    )
    return golden, header


def data_files(content: bytes) -> list[str]:
    """The digests that a golden names. It is searched, not parsed, so one with a merge conflict gives both sides'."""
    return [name.decode() for _, name in _DATA_FILE.findall(content)]


def has_conflict_markers(content: bytes) -> bool:
    return bool(_CONFLICT_MARKER.search(unify_line_ends(content.decode(errors="replace"))))


def has_samples(content: bytes) -> bool:
    return any(key == b"other_samples" for key, _ in _DATA_FILE.findall(content))


def _read_header(head: str, complete: bool, file: str) -> Header:
    if not head.startswith(_FIRST_LINES):
        if version := re.match(r"snapgold: (\d+)\n", head):
            message = f"this golden has format version {version[1]}, not {FORMAT_VERSION}. Upgrade snapgold."
            raise PlacedError(Place(file, 1), message)
        raise PlacedError(Place(file, 1), f"this file does not start with a golden's header. {_RESTORE}")
    if not complete:
        raise PlacedError(Place(file), f"this golden ends before the --- line under its header. {_RESTORE}")
    try:
        members = ",".join(['"' + line.replace(": ", '":', 1) for line in head.split("\n")])
        return _HEADER_DECODER.decode(f"{{{members}}}")
    except (msgspec.DecodeError, RecursionError) as error:
        raise PlacedError(Place(file), f"this golden's header is damaged ({error}). {_RESTORE}") from None


def _read_body(body: str, header: Header) -> Output:
    if header.escaped:
        body = well_formed(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), body))
    above, body = steps_format.parse(body) if header.steps else (_NOTHING, body)
    calls: tuple[ToolCall, ...] = ()
    if header.tool_calls:
        body, _, listed = body.rpartition(_TOOL_CALLS_DIVIDER)
        body, calls = (
            body.removesuffix("\n"),
            msgspec.convert(map_strings(parse_json(listed), well_formed), tuple[ToolCall, ...]),
        )
    if header.one_line_json:
        body = well_formed(_one_line(parse_json(body), header.one_line_json))
    text = (body.replace("\n", "\r\n") if header.crlf else body) + header.trailing
    return Output(text, calls, header.refusal, above.steps, above.citations, above.turns)
