import math

import pytest

from marlwire import Pair
from marlwire_services.experiment.settings import QueryRule, Rollout
from marlwire_services.orchestrator import rules


def horizons(kind, *errors):
    pairs = [Pair("ego", str(j), error) for j, error in enumerate(errors)]
    return [rules.build(QueryRule(kind=kind, tolerance=0.3)).horizon(20, pair, pairs) for pair in pairs]


def test_horizons_by_hand():
    assert horizons("adaptive", 0, 0.3, 0.4, 0.9, math.inf) == [20, 20, 15, 6, 0]
    assert horizons("relative", 0.6, 0.9) == [20, 13]
    assert horizons("relative", 0, 0.1) == [20, 0]
    assert horizons("trust", 1, math.inf) == [20, 20]


@pytest.mark.parametrize(
    ("error", "passes"), [(0, [8]), (0.225, [18]), (0.3, [32]), (0.33, [39, 78, 139]), (1, [256])]
)
def test_probes_grow_with_the_error(error, passes):
    rule, pair = (
        rules.build(QueryRule(tolerance=0.3, probes=32, min_probes=8, max_probes=256)),
        Pair("a", "b", error),
    )
    while states := rule.probes(pair):
        pair.probes.append(states)
    assert pair.probes == passes


def test_k_grows_on_its_schedule():
    rollout = Rollout(steps=21, ramp=(0.25, 0.75))
    assert [rollout.length(progress) for progress in (0, 0.25, 0.5, 0.75, 1)] == [1, 1, 11, 21, 21]
