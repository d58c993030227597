"""The partner-model service."""

from collections.abc import Callable

from marlwire import plugins
from marlwire.agent import Agent, Setup, overrides
from marlwire.errors import BadInput, validated
from marlwire_services.learning.imitation import PartnerModel
from marlwire_services.learning.settings import ModelSettings


def builder(own_class: str | None) -> Callable[[Setup], Agent]:
    """Makes our network, or the user's class."""
    if own_class is None:
        return lambda setup: PartnerModel(setup, validated(ModelSettings, setup.settings, "partner_model."))
    kind = plugins.subclass(own_class, Agent)

    def build(setup: Setup) -> Agent:
        model: Agent = kind()
        if not overrides(model, "fit") or model.memory_size:
            raise BadInput(f"a partner model needs a fit method and no memory, unlike {own_class}")
        return model

    return build
