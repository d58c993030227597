"""The game that the options describe."""

import numpy as np
from gymnasium.spaces import Box

from marlwire.spec import GameSpec, Seat
from marlwire_envs.game import Batch, Game
from marlwire_envs.voltage.episodes import ACTION_LIMIT, Layout, VoltageBatch
from marlwire_envs.voltage.feeder import Feeder, mapdn_feeder
from marlwire_envs.voltage.grid import Grid
from marlwire_envs.voltage.netfile import read_net
from marlwire_envs.voltage.options import Options
from marlwire_envs.voltage.profile_files import read_mapdn, read_profiles
from marlwire_envs.voltage.profiles import simbench


class Voltage(Game):
    def __init__(self, options: Options) -> None:
        self.options = options
        feeder = Feeder(read_net(options.net), str(options.net)) if options.net else mapdn_feeder()
        if options.profiles:
            profiles = read_profiles(options.profiles, feeder)
        elif options.mapdn_dir:
            profiles = read_mapdn(options.mapdn_dir, feeder)
        else:
            profiles = simbench(feeder)
        self.grid = Grid(feeder, profiles, summer_only=options.windows == "summer-daytime")
        self.layout = Layout(self.grid)
        action = Box(-ACTION_LIMIT, ACTION_LIMIT, (1,), np.float32)
        seats = tuple(
            Seat(f"pv_{pv}", Box(-np.inf, np.inf, columns.shape, np.float32), action, features=features)
            for pv, columns, features in zip(
                feeder.pvs, self.layout.observed, self.layout.features, strict=True
            )
        )
        self.spec = GameSpec(seats, saves_state=True, reference=self.grid.reference())

    def batch(self, size: int, held_out: bool) -> Batch:
        return VoltageBatch(self.grid, self.layout, self.options, size, held_out)
