"""Query rules: how many probes a pair gets, and its horizon n_j."""

import math

from marlwire import plugins
from marlwire.errors import BadInput, unknown
from marlwire.query_rule import Pair, QueryRule
from marlwire_services.experiment import settings


def horizon(k: int, tolerance: float, error: float) -> int:
    """n_j = min(k, floor(k * tolerance / error_j)), and 0 for a model that was never measured."""
    if math.isinf(error):
        return 0
    return k if error <= tolerance else math.floor(k * tolerance / error + 1e-9)


class Adaptive(QueryRule):
    """Probes cost far less than overruling, so the horizon shortens only where they fall short."""

    def __init__(self, config: settings.QueryRule) -> None:
        self.config = config

    def probes(self, pair: Pair) -> int:
        config = self.config
        if not pair.probes:
            nearness = 1 if math.isinf(pair.error) else pair.error / config.tolerance
            return min(max(round(config.probes * nearness**2), config.min_probes), config.max_probes)
        more = min(2 * pair.probes[-1], config.max_probes - sum(pair.probes))
        return more if pair.error > config.tolerance and more >= pair.probes[-1] else 0

    def horizon(self, k: int, pair: Pair, pairs: list[Pair]) -> int:
        return horizon(k, self.config.tolerance, pair.error)


class Relative(Adaptive):
    """The paper's rule: the tolerance is the least error among the site's models."""

    def horizon(self, k: int, pair: Pair, pairs: list[Pair]) -> int:
        return horizon(k, min(other.error for other in pairs), pair.error)


class Trust(Adaptive):
    def horizon(self, k: int, pair: Pair, pairs: list[Pair]) -> int:
        return k


BUILT_IN = {"adaptive": Adaptive, "relative": Relative, "trust": Trust}


def build(config: settings.QueryRule) -> QueryRule:
    if config.kind in BUILT_IN:
        return BUILT_IN[config.kind](config)
    if ":" not in config.kind:
        raise unknown("query rule", config.kind, BUILT_IN)
    kind = plugins.subclass(config.kind, QueryRule)
    try:
        rule: QueryRule = kind(**config.options)
    except Exception as error:
        raise BadInput(f"cannot make the query rule {config.kind}: {plugins.describe(error)}") from error
    return rule
