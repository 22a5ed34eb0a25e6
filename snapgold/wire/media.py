"""Images and PDFs as the vendors carry them: base64, data URLs and links."""

import base64
import re

from snapgold.records import Attachment

PDF = "application/pdf"
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# The type of a linked image, which only the server that fetches it knows exactly.
ANY_IMAGE = "image/*"
# OpenAI requires a file name and shows it to the model. The real one is no part of the prompt, so it is not sent.
PDF_NAME = "document.pdf"
_SIGNATURES = {
    "image/png": re.compile(rb"\x89PNG\r\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    # Some programs write a few bytes before a PDF's header, and readers allow it.
    PDF: re.compile(rb".{0,1024}?%PDF-\d", re.DOTALL),
}


def media_type_of(content: bytes) -> str | None:
    """None for a file that is none of the kinds which the vendors take."""
    return next((media_type for media_type, signature in _SIGNATURES.items() if signature.match(content)), None)


def to_base64(attachment: Attachment) -> str:
    return base64.b64encode(attachment.read()).decode()


def to_url(attachment: Attachment) -> str:
    return attachment.url or f"data:{attachment.media_type};base64,{to_base64(attachment)}"


def from_base64(media_type: str | None, data: str | None) -> Attachment | None:
    """None for anything but an image or a PDF in sound base64."""
    media_type = (media_type or "").lower().replace("image/jpg", "image/jpeg")
    if not data or media_type not in (*IMAGE_TYPES, PDF):
        return None
    try:
        # Google's SDK writes the URL-safe alphabet, and a YAML block may break the lines.
        content = base64.b64decode("".join(data.split()), altchars=b"-_", validate=True)
    except ValueError:
        return None
    return Attachment.of(content, media_type)


def from_url(url: str | None, media_type: str) -> Attachment | None:
    """`media_type` is for a link, or for bare base64. A data URL names its own."""
    if url and url.startswith(("http://", "https://")):
        return Attachment.linked(url, media_type)
    if url and url.startswith("data:"):
        head, _, data = url.removeprefix("data:").partition(",")
        return from_base64(head.partition(";")[0], data)
    return from_base64(media_type, url)
