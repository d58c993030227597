"""The orchard from above."""

from PIL import Image

from marlwire.data import Array
from marlwire_envs import pictures
from marlwire_envs.harvest.orchard import BEAM, HEADINGS, HEIGHT, OUT, POINTS, TREES, WIDTH

CELL = 24
HIT = "#ffe97f"


def picture(poses: Array, apples: Array, hit: Array) -> Image.Image:
    """Players are arrowheads, and a beam is shown when it hits."""
    image, pen = pictures.canvas((WIDTH + 2) * CELL, (HEIGHT + 2) * CELL)
    pen.rectangle((0, 0, image.width - 1, image.height - 1), outline=pictures.GREY, width=CELL)
    centres = (POINTS + 1.5 + 1.5j) * CELL

    def polygon(centre: complex, corners: list[complex], colour: str) -> None:
        pen.polygon([((at := centre + CELL * corner).real, at.imag) for corner in corners], colour)

    square = [0.5 + 0.5j, 0.5 - 0.5j, -0.5 - 0.5j, -0.5 + 0.5j]
    for centre in centres[TREES]:
        polygon(centre, square, pictures.GREEN)
    for centre in centres[BEAM[poses[hit[::-1]]].any(0)]:
        polygon(centre, square, HIT)
    for centre in centres[TREES[apples > 0]]:
        pen.circle((centre.real, centre.imag), 0.3 * CELL, pictures.RED)
    for pose, colour in zip(poses, pictures.SEATS, strict=False):
        if pose // 4 != OUT:
            arrow = [HEADINGS[pose % 4] * corner for corner in (0.45, -0.4 + 0.4j, -0.2, -0.4 - 0.4j)]
            polygon(centres[pose // 4], arrow, colour)
    return image
