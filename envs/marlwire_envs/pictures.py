"""What the games' pictures share. A batch of them is uint8 [rows, height, width, 3]."""

from collections.abc import Iterable

import numpy as np
from PIL import Image, ImageDraw

from marlwire.data import Array

SIDE = 320
"""The most pixels that a picture has either way."""
PAPER, INK, GREY, GREEN, RED = "#fafafa", "#333333", "#b8b8b8", "#d8efd8", "#d62728"
SEATS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")


def canvas(width: int = SIDE, height: int = SIDE) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    image = Image.new("RGB", (width, height), PAPER)
    return image, ImageDraw.Draw(image)


def stacked(images: Iterable[Image.Image]) -> Array:
    return np.stack([np.asarray(image) for image in images])


def fitted(pictures: Array) -> Array:
    """Shrunk to fit, or enlarged by a whole factor so that cells stay sharp."""
    height, width = pictures.shape[1:3]
    scale = SIDE / max(height, width)
    if scale >= 1:
        return pictures.repeat(int(scale), axis=1).repeat(int(scale), axis=2)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    return stacked(Image.fromarray(picture).resize(size, Image.Resampling.BOX) for picture in pictures)
