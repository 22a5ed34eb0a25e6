"""How large an image or a PDF is to a model: whether a vendor takes it, and about how many tokens it makes."""

import io
import warnings
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from snapgold.errors import SnapgoldError
from snapgold.records import Attachment, Request
from snapgold.wire.media import PDF

_MB = 2**20
_PIXELS_A_TOKEN = 750
# The vendors shrink a large image to about this many tokens.
_USUAL_IMAGE_TOKENS = 1600
# Newer models keep more of it, and OpenAI's small ones count each patch more than twice.
_MOST_IMAGE_TOKENS, _MOST_PIXEL_FACTOR, _IMAGE_OVERHEAD_TOKENS = 10_000, 2, 300
# A page is sent both as its text and as an image.
_USUAL_PAGE_TOKENS, _MOST_PAGE_TOKENS = 2000, 6000
# A link can be measured only by the server that fetches it.
_LINKED_PIXELS, _LINKED_PAGES = 4000, 20


class Size(NamedTuple):
    """An image has no pages, and a PDF no width or height."""

    width: int = 0
    height: int = 0
    pages: int = 0
    is_animated: bool = False


class Limits(NamedTuple):
    """What one vendor takes in a request. A size in bytes is that of the files before they are encoded."""

    vendor: str
    image_bytes: int
    all_bytes: int
    images: int
    side: int | None = None
    pages: int | None = None
    takes_animation: bool = True
    takes_links: bool = True
    pdf_bytes: int | None = None
    pdfs: int | None = None


# Anthropic counts 10 MB an image and 32 MB a request in base64, which is a third larger.
ANTHROPIC = Limits("Anthropic", 10 * _MB * 3 // 4, 32 * _MB * 3 // 4, images=600, side=8000, pages=600)
OPENAI = Limits("OpenAI", 50 * _MB, 512 * _MB * 3 // 4, images=1500, takes_animation=False)
GEMINI = Limits("Gemini", 75 * _MB, 100 * _MB * 3 // 4, images=3600, pdf_bytes=50 * _MB)
CLAUDE_ON_CLOUDS = ANTHROPIC._replace(vendor="Claude on a cloud", image_bytes=5 * _MB * 3 // 4, takes_links=False)
# Converse states these for one message, and a case's files go in one.
CONVERSE = Limits("Bedrock", 15 * _MB // 4, 100 * _MB, 20, side=8000, takes_links=False, pdf_bytes=9 * _MB // 2, pdfs=5)


def attachments_of(request: Request) -> list[Attachment]:
    return [attachment for turn in request.messages for attachment in turn.attachments]


@cache
def size_of(attachment: Attachment) -> Size:
    """Raises `SnapgoldError` for a file that is damaged or locked."""
    is_pdf = attachment.media_type == PDF
    if attachment.url:
        return Size(pages=_LINKED_PAGES) if is_pdf else Size(_LINKED_PIXELS, _LINKED_PIXELS)
    content = io.BytesIO(attachment.read())
    try:
        # Closing frees the bytes now. A PDF's reader would hold them until the next garbage collection.
        with content:
            return _of_pdf(content) if is_pdf else _of_image(content)
    # Both libraries raise errors of many kinds on a damaged file.
    except Exception as error:
        raise SnapgoldError(
            f"{_name(attachment)} is damaged, or locked by a password ({type(error).__name__}). Export it again."
        ) from None


def _of_pdf(content: io.BytesIO) -> Size:
    import logging

    import pypdf

    # It logs every flaw that it works around.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    return Size(pages=len(pypdf.PdfReader(content).pages))


def _of_image(content: io.BytesIO) -> Size:
    from PIL import Image

    with warnings.catch_warnings(action="ignore"), Image.open(content) as image:
        size = Size(*image.size, is_animated=image.format == "GIF" and getattr(image, "is_animated", False))
        if image.format == "PNG":
            image.verify()
    return size


def _name(attachment: Attachment) -> str:
    return attachment.path or "a file in `messages`"


def check_limits(request: Request, limits: Limits) -> None:
    files = [attachment for attachment in attachments_of(request) if not attachment.url]
    if not limits.takes_links and len(files) < len(attachments_of(request)):
        raise SnapgoldError(f"{limits.vendor} fetches no links. Save the file in the project, and use `attachments`.")
    images = [file for file in files if file.media_type != PDF]
    pdfs = [file for file in files if file.media_type == PDF]
    for pdf in pdfs:
        if limits.pdf_bytes and pdf.size > limits.pdf_bytes:
            raise _past(limits, f"{_name(pdf)} has {pdf.size / _MB:.1f} MB", f"{limits.pdf_bytes / _MB:g} MB a PDF")
    if limits.pdfs and len(pdfs) > limits.pdfs:
        raise _past(limits, f"the case has {len(pdfs):,} PDFs", str(limits.pdfs))
    pages = sum(size_of(file).pages for file in files)
    for image in images:
        size, name = size_of(image), _name(image)
        if image.size > limits.image_bytes:
            raise _past(limits, f"{name} has {image.size / _MB:.1f} MB", f"{limits.image_bytes / _MB:g} MB an image")
        if limits.side and max(size.width, size.height) > limits.side:
            raise _past(limits, f"{name} is {size.width} by {size.height} pixels", f"{limits.side} a side")
        if size.is_animated and not limits.takes_animation:
            raise SnapgoldError(f"{name} is animated, which {limits.vendor} refuses. Save one frame as a PNG.")
    if (total := sum(file.size for file in files)) > limits.all_bytes:
        raise _past(limits, f"{_names(files)} {total / _MB:.1f} MB", f"{limits.all_bytes / _MB:g} MB a request")
    if len(images) > limits.images:
        raise _past(limits, f"the case has {len(images):,} images", f"{limits.images:,}")
    if limits.pages and pages > limits.pages:
        raise _past(limits, f"{_names(files)} {pages:,} pages", str(limits.pages))


def _names(files: list[Attachment]) -> str:
    return f"{_name(files[0])} has" if len(files) == 1 else f"{_name(files[0])} and the case's other files have"


def _past(limits: Limits, found: str, allowed: str) -> SnapgoldError:
    return SnapgoldError(f"{found}, and {limits.vendor} takes at most {allowed}. Send less.")


def usual_tokens(attachments: Iterable[Attachment]) -> int:
    return sum(
        size.pages * _USUAL_PAGE_TOKENS or min(_pixel_tokens(size), _USUAL_IMAGE_TOKENS)
        for size in map(size_of, attachments)
    )


def most_tokens(attachments: Iterable[Attachment]) -> int:
    """A generous estimate and no guarantee, since every model has a formula of its own."""
    return sum(
        size.pages * _MOST_PAGE_TOKENS
        or min(_pixel_tokens(size) * _MOST_PIXEL_FACTOR + _IMAGE_OVERHEAD_TOKENS, _MOST_IMAGE_TOKENS)
        for size in map(size_of, attachments)
    )


def _pixel_tokens(size: Size) -> int:
    return size.width * size.height // _PIXELS_A_TOKEN + 1
