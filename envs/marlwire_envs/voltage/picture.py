"""Bus voltages against the band that they should keep to."""

import numpy as np
from PIL import Image

from marlwire.data import Array
from marlwire_envs import pictures
from marlwire_envs.voltage.reward import BAND

HEIGHT, LEFT, MARGIN = 200, 36, 18


def picture(vm_pu: Array, pv_buses: Array) -> Image.Image:
    """A dot per bus: red outside the band, and ringed at a PV. The axis ends at twice the band."""
    image, pen = pictures.canvas(height=HEIGHT)

    def level(voltage: float) -> float:
        return float(np.interp(voltage, [1 - 2 * BAND, 1 + 2 * BAND], [HEIGHT - MARGIN, MARGIN]))

    pen.rectangle((LEFT, level(1 + BAND), image.width, level(1 - BAND)), pictures.GREEN)
    pen.text((LEFT, 2), "voltage by bus, p.u.", pictures.INK)
    for tick in 1 + BAND * np.arange(-2, 3):
        pen.text((4, level(tick) - 6), f"{tick:.2f}", pictures.INK)
    for bus, x in enumerate(np.linspace(LEFT + 8, image.width - 8, len(vm_pu))):
        y, colour = level(vm_pu[bus]), pictures.RED if abs(vm_pu[bus] - 1) > BAND else pictures.SEATS[0]
        pen.line((x, level(1), x, y), pictures.GREY)
        pen.circle((x, y), 2, colour)
        if bus in pv_buses:
            pen.circle((x, y), 5, outline=pictures.INK)
    return image
