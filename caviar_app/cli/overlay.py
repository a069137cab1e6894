"""A picture with its model and leading candidates drawn on."""

import io
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from caviar_app.domains import Model
from caviar_app.domains.drawing import drawn_on
from caviar_app.files import save_as, unused_path
from caviar_app.pictures import Picture


def save_overlay(picture: Picture, model: Model, lines: list[str], folder: Path) -> None:
    """Never replaces a file, and carries none of the original's metadata."""
    image, file = Image.fromarray(drawn_on(picture, model)), io.BytesIO()
    if lines:
        _caption(image, "\n".join(lines))
    image.save(file, "JPEG", quality=92)
    name, _, page = picture.name.partition(", page ")
    stem = Path(name).stem[:100] + f"-{page}" * page.isdigit()
    save_as(unused_path(folder / f"{stem}-identified.jpg"), file.getvalue())


def _caption(image: Image.Image, text: str) -> None:
    size = max(11, min(image.size) // 32)
    font = ImageFont.load_default(size)
    pen, corner = ImageDraw.Draw(image, "RGBA"), (size, size * 0.8)
    left, upper, right, lower = pen.multiline_textbbox(corner, text, font, spacing=size / 3)
    margin = size / 2
    pen.rounded_rectangle((left - margin, upper - margin, right + margin, lower + margin), margin, (15, 20, 18, 190))
    pen.multiline_text(corner, text, "white", font, spacing=size / 3)
