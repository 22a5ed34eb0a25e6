"""Small copies of the images that cases sent. They are made from the project's files, since a run holds no bytes."""

import base64
import io
from collections.abc import Iterable
from pathlib import Path

from snapgold.records import Attachment
from snapgold.reports.diff.changes import attachments_of
from snapgold.run import CaseResult

# In pixels. A thumbnail is shown at a quarter of this until it is clicked.
_LONGEST_SIDE = 640
# Each costs time to make, and some tens of kilobytes.
_MOST_THUMBNAILS = 200


def thumbnails(cases: Iterable[CaseResult], root: Path) -> dict[str, str]:
    """Data URLs, by the hash of the file. An image that has changed since the run, or is damaged, gets none."""
    images = {
        each.sha256: each for case in cases for each in attachments_of(case) if each.media_type.startswith("image/")
    }
    made = {digest: _thumbnail(image, root) for digest, image in list(images.items())[:_MOST_THUMBNAILS]}
    return {digest: url for digest, url in made.items() if url}


def _thumbnail(attachment: Attachment, root: Path) -> str:
    from PIL import Image, ImageOps

    from snapgold.suites.attachments import bytes_of

    if not (content := bytes_of(attachment, root)):
        return ""
    small = io.BytesIO()
    try:
        with Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
            # A phone stores a photo on its side and notes that in the metadata, which the copy leaves out.
            ImageOps.exif_transpose(image).convert("RGBA").save(small, "WEBP", quality=60, method=2)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return ""
    return f"data:image/webp;base64,{base64.b64encode(small.getvalue()).decode()}"
