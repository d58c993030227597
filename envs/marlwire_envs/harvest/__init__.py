"""Harvest with a categorical view: two players gather apples, and may tag each other out."""

from marlwire_envs.harvest.game import ACTIONS, VIEW, Harvest, Options, TimerOptions

__all__ = ["ACTIONS", "VIEW", "Harvest", "Options", "TimerOptions"]
