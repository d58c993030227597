"""Active voltage control: MAPDN's 33-bus task (Wang et al., 2021), on that feeder or the user's own."""

from marlwire_envs.voltage.game import Voltage
from marlwire_envs.voltage.options import Options

__all__ = ["Options", "Voltage"]
