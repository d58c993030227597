import numpy as np
import pytest

from marlwire.agent import Query, Setup
from marlwire.errors import BadInput
from marlwire_envs.catalogue import open_built_in
from marlwire_envs.meltingpot import install
from marlwire_services.agent.scripts import named

pytestmark = pytest.mark.skipif(not install.supported(), reason=install.UNSUPPORTED)


@pytest.mark.parametrize(
    ("scripts", "winner"), [(("paper", "rock"), 0), (("paper", "scissors"), 1), (("scissors", "rock"), 1)]
)
def test_the_pure_strategies_beat_each_other_in_a_circle(scripts, winner):
    game, rows, total = open_built_in("scissors", {}), np.arange(4), np.zeros((4, 2))
    agents, batch = list(map(named, scripts)), game.batch(4, False)
    for index, agent in enumerate(agents):
        agent.configure(Setup(game.spec.seats, index))
    frame = batch.reset(rows, rows.astype(np.uint64))
    for step in range(1000):
        if not len(rows := rows[live := frame.active.any(1)]):
            break
        each = enumerate(zip(agents, frame.views, game.spec.seats, strict=True))
        actions = [a.act(Query(view[live], 2 * step + i, seat=seat)).actions for i, (a, view, seat) in each]
        frame = batch.step(rows, actions)
        total[rows] += frame.rewards
    assert total[:, winner].mean() > 2


def test_another_view_is_refused():
    with pytest.raises(BadInput, match="'rock' needs scissors, with its default options"):
        named("rock").configure(Setup(open_built_in("scissors", {"sprite_size": 8}).spec.seats, 0))
