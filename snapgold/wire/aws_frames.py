"""The binary frames in which Bedrock streams. botocore reads them too, but a captured program may not have it."""

import re
import struct
import zlib
from collections.abc import Iterator

# A frame's size, the size of its headers, and a checksum of those two. Another checksum ends the frame.
_PRELUDE = struct.Struct(">III")
_CHECKSUM_BYTES = 4
# A header's name, the mark of a text value, and the two bytes of its length.
_EVENT_NAME = re.compile(rb":(?:event|exception)-type\x07\x00(.)", re.DOTALL)


def is_framed(content: bytes) -> bool:
    return len(content) >= _PRELUDE.size and _PRELUDE.unpack_from(content)[2] == zlib.crc32(content[:8])


def frames(content: bytes) -> Iterator[tuple[str, bytes]]:
    """The name and the payload of each event. A last one that was cut short is left out."""
    start = 0
    while is_framed(prelude := content[start : start + _PRELUDE.size]):
        size, headers_size, _ = _PRELUDE.unpack(prelude)
        if not _PRELUDE.size <= size <= len(content) - start:
            return
        frame = content[start + _PRELUDE.size : start + size - _CHECKSUM_BYTES]
        named = _EVENT_NAME.search(frame, endpos=headers_size)
        name = frame[named.end() :][: ord(named[1])].decode(errors="replace") if named else "unnamedException"
        yield name, frame[headers_size:]
        start += size
