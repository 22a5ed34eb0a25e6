"""Thumbnails of attachments on the page, and nowhere else."""

import io
import json
import re

from browser import PHONE
from changed import changed
from PIL import ExifTags, Image


def photo(colour, size=(1600, 800)):
    """A JPEG that is stored on its side, with a place in its metadata."""
    metadata, content = Image.Exif(), io.BytesIO()
    metadata[ExifTags.Base.Orientation], metadata[ExifTags.Base.ImageDescription] = 6, "at my home"
    Image.new("RGB", size, colour).save(content, "JPEG", exif=metadata)
    return content.getvalue()


def receipts(project, **files):
    for name, content in files.items():
        project.write(f"receipts/{name}", content)
    before, after = (dict.fromkeys(files, total) for total in ("total 5", "total 9"))
    return changed(project, before, after, attachments=["receipts/{{ id }}"])


def test_a_thumbnail_stands_beside_the_diff_upright_and_can_be_enlarged(project, open_page):
    receipts(project, photo=photo("red"), paper=b"%PDF-1.4\n%%EOF\n")
    page = open_page()
    assert sorted(page.texts("figure")) == ["PDFreceipts/paper", "receipts/photo"]
    image, diff = page.find("img"), page.find(".beside:has(img) .diff")
    assert (image.get_property("naturalWidth"), image.get_property("naturalHeight")) == (320, 640)
    assert image.rect["x"] + image.rect["width"] < diff.rect["x"]
    page.click("figure button")
    assert image.rect["height"] == 640
    page = open_page(size=PHONE)
    page.click("figure button")
    page.assert_fits()


def test_only_the_very_file_that_was_sent_is_shown_and_only_on_the_page(project, tmp_path):
    report = receipts(project, kept=photo("red"), edited=photo("green"), damaged=photo("blue")[:900])
    project.write("receipts/edited", photo("black"))
    project.write("run.json", json.dumps(report))

    def thumbnails(*arguments, **options):
        return re.findall("data:image/webp", project.run("report", *arguments, "--html", "-", code=1, **options).out)

    assert len(thumbnails()) == len(thumbnails("run.json")) == 1
    assert thumbnails(project.root / "run.json", cwd=tmp_path) == []
    assert "receipts/kept" in project.run("diff").out
    stored = [path for folder in (".snapgold", "goldens") for path in (project.root / folder).rglob("*")]
    assert not [path for path in stored if path.is_file() and re.search(b"base64|JFIF|/9j/", path.read_bytes())]
