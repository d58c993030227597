"""Our own agents, chosen by the settings that arrive with `Configure`."""

from marlwire.agent import Agent, Setup
from marlwire.errors import validated
from marlwire_services.agent import scripts
from marlwire_services.learning.impala import Impala
from marlwire_services.learning.off_policy import OffPolicy
from marlwire_services.learning.ppo import PPO
from marlwire_services.learning.settings import LearnerSettings

LEARNERS = {"ppo": PPO, "sac": OffPolicy, "td3": OffPolicy, "impala": Impala}


def build(setup: Setup) -> Agent:
    if "script" in setup.settings:
        return scripts.named(setup.settings["script"])
    settings = validated(LearnerSettings, setup.settings, "learner.")
    return LEARNERS[settings.algorithm](setup, settings)
