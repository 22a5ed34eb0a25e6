"""Small, real images and PDFs."""

import io

from PIL import Image
from pypdf import PdfWriter


def image(colour="red", kind="PNG", size=(40, 30), **options):
    content = io.BytesIO()
    Image.new("RGB", size, colour).save(content, kind, **options)
    return content.getvalue()


def pdf(pages=1, password=None):
    writer, content = PdfWriter(), io.BytesIO()
    for _ in range(pages):
        writer.add_blank_page(200, 200)
    if password:
        writer.encrypt(password)
    writer.write(content)
    return content.getvalue()
