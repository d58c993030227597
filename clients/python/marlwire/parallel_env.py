"""An environment service as a PettingZoo `ParallelEnv`."""

import asyncio
import copy
import functools
import secrets
import threading
import weakref
from collections.abc import Coroutine
from typing import Any, TypeVar

import grpc
import numpy as np
from gymnasium import Space
from gymnasium.spaces import MultiBinary, MultiDiscrete
from pettingzoo import ParallelEnv

from marlwire import checks, spaces
from marlwire.calls import Caller
from marlwire.data import Array, Frame
from marlwire.environment_client import EnvironmentClient
from marlwire.errors import BadInput, CallFailed, Refused
from marlwire.spec import Seat
from marlwire.tls import Tls
from marlwire.v1.meter_pb2 import Endpoint

PURPOSE = "play"
PerAgent = dict[str, Any]
T = TypeVar("T")
_open: "weakref.WeakSet[RemoteEnv]" = weakref.WeakSet()
_opening = threading.Lock()


class RemoteEnv(ParallelEnv):  # type: ignore[misc]
    """`env` is a built-in game, or empty for the one that the service was started with.

    A service holds one game for one run, so opening it takes it from any other process. Those of one process
    share it, with a batch each, and must all name the same game. A masked seat's info has `action_mask`.
    """

    def __init__(
        self, address: str, env: str = "", env_args: dict[str, Any] | None = None, tls: Tls | None = None
    ) -> None:
        self.metadata = {"name": env or "remote", "render_modes": []}
        self.render_mode = None
        self.agents: list[str] = []
        self._address, self._choice = address, (env, dict(env_args or {}))
        self._batch, self._rng = secrets.token_hex(8), np.random.default_rng()
        with _opening:
            self._client = _wait(self._connect(tls))
            _open.add(self)
        self._seats = {seat.name: seat for seat in self._client.game.seats}
        self.possible_agents = list(self._seats)

    def observation_space(self, agent: str) -> Space[Any]:
        return self._seats[agent].observation_space

    def action_space(self, agent: str) -> Space[Any]:
        return self._seats[agent].action_space

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[PerAgent, PerAgent]:
        """Without a seed, the episode's is drawn from the last one given. `options` are not sent."""
        if self not in _open:
            raise Refused("this environment is closed")
        if seed is None:
            seed = int(self._rng.integers(2**63))
        elif 0 <= seed < 2**64:
            self._rng = np.random.default_rng(seed)
        else:
            raise BadInput(f"a seed is between 0 and 2^64 - 1, not {seed}")
        frame = _wait(self._client.reset(self._batch, np.array([seed], np.uint64), PURPOSE))
        self.agents = []
        observations, *_, infos = self._enter(frame)
        return observations, infos

    def step(self, actions: PerAgent) -> tuple[PerAgent, ...]:
        if not self.agents:
            raise Refused("no episode is under way; call reset")
        if absent := [name for name in self.agents if name not in actions]:
            raise BadInput(f"there is no action for {absent[0]}")
        chosen = [
            np.asarray(actions[name])[None] if name in self.agents else spaces.blank(seat.action_space, 1)
            for name, seat in self._seats.items()
        ]
        checked = checks.actions(self._client.game.seats, chosen, (1,))
        return self._enter(_wait(self._client.step(self._batch, checked, PURPOSE)))

    def close(self) -> None:
        if self in _open:
            _open.remove(self)
            self.agents = []
            _wait(self._release(self._batch))
            _wait(self._client.close())

    async def _connect(self, tls: Tls | None) -> EnvironmentClient:
        endpoint = Endpoint(name="the environment", address=self._address, outside=True, tls=bool(tls))
        for other in list(_open):
            if other._address == self._address and await other._release(self._batch):
                if other._choice != self._choice:
                    raise BadInput(
                        f"{other._client} serves one game at a time, and another RemoteEnv has it open with "
                        "another env or env_args; close that one first"
                    )
                caller = Caller(run_id=other._client.caller.run_id, tls=tls)
                # A space holds a random generator, so each environment needs its own.
                return EnvironmentClient(caller, endpoint, copy.deepcopy(other._client.game))
        client = EnvironmentClient(Caller(tls=tls), endpoint)
        try:
            await client.open(*self._choice)
        except BaseException:
            await client.close()
            raise
        return client

    async def _release(self, batch: str) -> bool:
        """Closes the batch if there is one. False if the service has died, restarted or been taken."""
        try:
            await self._client.close_batch(batch, PURPOSE)
        except CallFailed as error:
            cause = error.__cause__
            return isinstance(cause, grpc.aio.AioRpcError) and cause.code() == grpc.StatusCode.NOT_FOUND
        return True

    def _enter(self, frame: Frame) -> tuple[PerAgent, ...]:
        """The five results of a step, for the seats that acted or act next."""
        observations, rewards, terminations, truncations, infos = results = [PerAgent() for _ in range(5)]
        for index, (name, seat) in enumerate(self._seats.items()):
            active, view = frame.active[0, index], frame.views[index]
            if active or name in self.agents:
                leaves = (leaf.copy()[0] for leaf in view.leaves)
                observations[name] = spaces.nest(seat.observation_space, leaves)
                rewards[name] = float(frame.rewards[0, index])
                terminations[name] = bool(frame.terminated[0, index])
                truncations[name] = not (active or terminations[name])
                infos[name] = {} if view.mask is None else {"action_mask": _mask(seat, view.mask[0])}
        self.agents = [name for name, active in zip(self._seats, frame.active[0], strict=True) if active]
        return tuple(results)


def _mask(seat: Seat, flat: Array) -> Any:
    """In the form that the action space's `sample` takes."""
    space, allowed = seat.action_space, flat.astype(np.int8)
    if isinstance(space, MultiDiscrete):
        return tuple(np.split(allowed, spaces.starts(spaces.choices(space))[1:]))
    if isinstance(space, MultiBinary):
        zero, one = allowed.reshape(-1, 2).T
        return (one + one * zero).reshape(space.shape)
    return allowed


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """On a thread of its own, because the caller's may be running a loop already, as in a notebook."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="marlwire.RemoteEnv", daemon=True).start()
    return loop


def _wait(call: Coroutine[Any, Any, T]) -> T:
    return asyncio.run_coroutine_threadsafe(call, _loop()).result()
