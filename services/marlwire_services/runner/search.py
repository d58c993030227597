"""Decision-time planning: one step of search in the world model, as a wrapper around a seat's policy."""

from collections import deque

import numpy as np

from marlwire import spaces
from marlwire.agent import Query
from marlwire.calls import together
from marlwire.data import Array, Frame
from marlwire.seeds import derive
from marlwire.spec import GameSpec
from marlwire_services.runner.experience import columns, from_columns, record
from marlwire_services.runner.lineup import Lineup
from marlwire_services.runner.planner import Planner


class Search:
    """Draws different actions from the policy, and takes the one with the best reward plus discounted value.

    Each coplayer is asked once a step for a guess at its action, apart from the one that it really takes.
    """

    def __init__(
        self, game: GameSpec, ego: int, lineups: list[Lineup], planner: Planner, width: int, seed: int
    ) -> None:
        self.game, self.ego, self.lineups, self.planner, self.seed = game, ego, lineups, planner, seed
        self.width = min(width, sum(spaces.choices(game.seats[ego].action_space)))
        self.past: deque[tuple[list[Array], Frame]] = deque(maxlen=planner.planning.history + 1)
        """The latest frames, each with the actions that led to it. Whoever plays appends to it."""

    async def act(self, step: int, frame: Frame) -> Array:
        # Copied before anything is awaited, since the coplayers' real answers will change them.
        memories = [lineup.memory.copy() for lineup in self.lineups]
        ego, rows, seed = self.ego, np.flatnonzero(frame.active[:, self.ego]), derive(self.seed, step)
        space, own = self.game.seats[ego].action_space, self.lineups[ego]
        actions = spaces.blank(space, len(frame.active))
        if not len(rows):
            return actions
        answer = await own.advance(Query(frame.views[ego][rows], seed, details=True), rows, "rollout")
        if answer.probabilities is None or answer.values is None:
            raise own.members[int(own.picks[0])].client.wrong("Act", "search needs probabilities and values")
        with np.errstate(divide="ignore"):
            keys = np.log(answer.probabilities) + np.random.default_rng(seed).gumbel(
                size=answer.probabilities.shape
            )
        options = np.argsort(-keys, axis=1)[:, : self.width]
        options = np.where(np.isfinite(np.take_along_axis(keys, options, 1)), options, options[:, :1])
        candidates = spaces.from_indices(space, options.ravel())
        guesses = (self._guess(j, frame, rows, memories[j], derive(seed, j)) for j in range(len(memories)))
        joint = [guess.repeat(self.width, axis=0) for guess in await together(guesses)]
        joint[ego] = candidates
        scores = await self._scores(rows, joint, seed)
        best = scores.reshape(options.shape).argmax(1)
        actions[rows] = candidates[np.arange(len(rows)) * self.width + best]
        return actions

    async def _guess(self, j: int, frame: Frame, rows: Array, memory: Array, seed: int) -> Array:
        guess, there = spaces.blank(self.game.seats[j].action_space, len(rows)), frame.active[rows, j]
        if j != self.ego and there.any():
            asked = rows[there]
            query = Query(frame.views[j][asked], seed)
            guess[there] = (await self.lineups[j].ask(query, asked, memory[asked], "plan")).actions
        return guess

    async def _scores(self, rows: Array, joint: list[Array], seed: int) -> Array:
        (_, first), *steps = self.past
        history, model, own = record(first, steps), self.planner.client, self.lineups[self.ego]
        if not steps:
            history.actions = [spaces.blank(s.action_space, 0, len(first.active)) for s in self.game.seats]
        await model.imagine(
            "search", from_columns(history, [a[:, rows] for a in columns(history)]), seed, "plan"
        )
        await model.fork("search", "branches", np.arange(len(rows)).repeat(self.width).tolist(), "plan")
        then, branches = await model.step("branches", joint, "plan"), rows.repeat(self.width)
        query = Query(then.views[self.ego], seed, details=True)
        values = (await own.ask(query, branches, own.memory[branches], "plan")).values
        assert values is not None
        scores: Array = (
            then.rewards[:, self.ego] + self.planner.discount * values * ~then.terminated[:, self.ego]
        )
        return scores
