"""The images and PDFs of a project that a case sends with its prompt."""

import hashlib
import re
from pathlib import Path

from msgspec.structs import replace

from snapgold import limits
from snapgold.errors import LimitError, SnapgoldError
from snapgold.records import Attachment, Message, Request
from snapgold.suites.readers.text_file import inside, read_bytes, shown
from snapgold.wire.media import media_type_of

_FILE_ADDRESS = re.compile(r"file://.{1,300}\.(png|jpe?g|gif|webp|pdf)\b", re.IGNORECASE)
_LFS_POINTER = b"version https://git-lfs"


class AttachmentReader:
    """Reads each file once, and keeps its hash and not its bytes."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._read: dict[str, Attachment] = {}

    def read(self, name: str) -> Attachment:
        if name not in self._read:
            self._read[name] = self._from_file(name)
        return self._read[name]

    def _from_file(self, name: str) -> Attachment:
        if name.startswith(("http://", "https://")):
            raise SnapgoldError("an attachment is a file of the project, not a URL. Download it, and give its path.")
        file = inside(self._root, name.removeprefix("file://"))
        path = shown(file, self._root)
        content = read_bytes(file, self._root)
        if len(content) > limits.ATTACHMENT_BYTES:
            raise LimitError(f"{path} is past the attachment limit of {limits.ATTACHMENT_BYTES >> 20} MB. Shrink it.")
        if content.startswith(_LFS_POINTER):
            raise SnapgoldError(f"{path} is only a Git LFS pointer. Fetch the file with: git lfs pull")
        # By its content, since vendors refuse a JPEG that is called a PNG.
        if (media_type := media_type_of(content)) is None:
            raise SnapgoldError(
                f"{path} is not a PNG, JPEG, GIF, WebP or PDF file. Convert it, or put its text in the prompt."
            )
        return Attachment.of(content, media_type, path, file)


def attached(turns: list[Message], attachments: tuple[Attachment, ...]) -> list[Message]:
    """The turns, with the attachments added to the last one from the user."""
    last = max((at for at, turn in enumerate(turns) if turn.role == "user"), default=None)
    if last is None:
        raise SnapgoldError("`attachments` go with the last user turn, and this case has none. Add one.")
    turn = replace(turns[last], attachments=turns[last].attachments + attachments)
    return [*turns[:last], turn, *turns[last + 1 :]]


def names_a_file_as_text(request: Request) -> bool:
    """Other tools load `file://receipt.png`, so people who come from them write it and expect the same."""
    turn = request.messages[-1]
    return "file://" in turn.content and not turn.attachments and bool(_FILE_ADDRESS.search(turn.content))


def bytes_of(attachment: Attachment, root: Path) -> bytes | None:
    """For an attachment of a saved run. None unless the project still has the very file that was sent."""
    try:
        content = read_bytes(inside(root, attachment.path), root) if attachment.path else b""
    except SnapgoldError:
        return None
    is_same = hashlib.sha256(content).hexdigest() == attachment.sha256
    return content if is_same and media_type_of(content) == attachment.media_type else None
