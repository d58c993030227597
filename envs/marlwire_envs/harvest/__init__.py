"""Harvest with a categorical view: two players gather apples, and may tag each other out."""

from marlwire_envs.harvest.game import Harvest, Options, TimerOptions

__all__ = ["Harvest", "Options", "TimerOptions"]
