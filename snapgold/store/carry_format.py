"""The text of a carry-over file, which says that some goldens also hold for a newer prompt or another model.

The file is named after its content and never edited, so two branches cannot conflict over one.
"""

from collections.abc import Mapping

import msgspec

from snapgold.errors import Place, PlacedError
from snapgold.records import ApprovedPrompt, Conditions, Fingerprint, Templates
from snapgold.text import to_json

# Version 2 only added `provider` and `checked`, so one reader serves both.
FORMAT_VERSION = 2


class CarriedGolden(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    # The digest of the golden's file, so that any change to the golden ends the carry-over.
    golden: str
    # 1 for the golden's first carry-over, 2 for the next, and so on.
    edit: int
    prompt_hash: str
    parts: dict[str, str]
    # A key of the file's `templates`.
    templates: str = ""
    # Who answered. It is for the reader of a pull request, since `checked` holds only hashes.
    provider: str = ""
    checked: Conditions | None = None

    @property
    def prompt(self) -> ApprovedPrompt:
        return ApprovedPrompt(Fingerprint(self.prompt_hash, self.parts), self.templates, self.edit, self.checked)


class CarryFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    snapgold: int
    # By SUITE/ID.
    goldens: dict[str, CarriedGolden]
    # The text of each new prompt, by its digest. A later edit is shown against it.
    templates: dict[str, Templates] = {}


class _Version(msgspec.Struct):
    snapgold: int


def render(entries: Mapping[str, CarriedGolden], templates: Mapping[str, Templates]) -> str:
    """One line for each golden, so that a pull request shows at a glance which ones were carried over."""
    lines = ",\n".join(f"  {to_json(name)}: {to_json(msgspec.to_builtins(entries[name]))}" for name in sorted(entries))
    texts = to_json(dict(sorted(templates.items())), indent=2)
    return f'{{\n"snapgold": {FORMAT_VERSION},\n"goldens": {{\n{lines}\n}},\n"templates": {texts}\n}}\n'


def parse(content: bytes, file: str) -> CarryFile:
    try:
        text = content.decode("utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Version).snapgold) not in (1, FORMAT_VERSION):
            message = f"this carry-over has format version {version}, not {FORMAT_VERSION}. Upgrade snapgold."
            raise PlacedError(Place(file), message)
        return msgspec.json.decode(text, type=CarryFile)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise PlacedError(
            Place(file),
            f"this carry-over is damaged ({error}). After a merge, run: snapgold resolve. Otherwise restore it from "
            "git, or delete it, which only makes its goldens stale again.",
        ) from None
