"""An actor network as an agent, and what the learners and the partner model add to it."""

import copy

import torch
from torch import Tensor, nn

from marlwire.agent import Agent, Query, Setup
from marlwire.data import Answer, Array
from marlwire_services.learning import weights
from marlwire_services.learning.actions import Actions, Categorical
from marlwire_services.learning.features import Features
from marlwire_services.learning.networks import Network, ValuedNetwork
from marlwire_services.learning.settings import NetworkSettings
from marlwire_services.learning.weights import State, under


class Policy(Agent):
    """Saves as a safetensors file whose keys begin with `actor.`."""

    def __init__(self, features: Features, actions: Actions, actor: Network) -> None:
        self.features, self.actions, self.actor = features, actions, actor
        self.memory_size = actor.memory_size if isinstance(actor, ValuedNetwork) else 0

    def act(self, query: Query) -> Answer:
        with torch.inference_mode():
            actor, values, memory = self.actor, None, None
            seen = actor.scale(torch.from_numpy(self.features(query.view)[0]))
            if isinstance(actor, ValuedNetwork):
                steps, memory = actor.unroll(seen[None], tensor(query.memory))
                outputs, values = steps[0, :, :-1], steps[0, :, -1]
            else:
                outputs = actor(seen)
            distribution = self.actions.distribution(outputs, tensor(query.mask))
            if query.greedy:
                chosen = distribution.mode()
            else:
                chosen = distribution.sample(torch.Generator().manual_seed(query.seed))
            answer = Answer(self.actions.to_game(chosen))
            if query.details and isinstance(distribution, Categorical):
                answer.probabilities = distribution.probabilities.numpy()
            if query.details and isinstance(actor, ValuedNetwork) and values is not None:
                answer.values = actor.returns.undo(values).numpy()
            answer.memory = None if memory is None else memory.numpy()
        return answer

    def snapshot(self) -> "Policy":
        return Policy(self.features, self.actions, copy.deepcopy(self.actor))

    def save(self) -> bytes:
        return weights.save(self._state())

    def restore(self, data: bytes) -> None:
        weights.load(data, self._load)

    def _state(self) -> State:
        return self.actor.state_dict(prefix="actor.")

    def _load(self, state: State) -> None:
        self.actor.load_state_dict(under("actor.", state))


class Trainable(Policy):
    """A policy with the state of its training. Restoring a bare policy sets the actor and leaves the rest."""

    def __init__(
        self,
        setup: Setup,
        settings: NetworkSettings,
        clipped: bool = False,
        valued: bool = False,
        recurrent: bool = False,
    ) -> None:
        self.generator = torch.Generator().manual_seed(setup.seed)
        features, actions = (
            Features(setup.seat),
            Actions(setup.seat.action_space, settings.initial_std, clipped),
        )
        shape = features.size, features.images, settings, actions.outputs + valued
        if valued:
            actor: Network = ValuedNetwork(*shape, generator=self.generator, recurrent=recurrent)
        else:
            actor = Network(*shape, self.generator)
        super().__init__(features, actions, actor)
        self.aids = nn.ModuleDict()

    def _state(self) -> State:
        aids = self.aids.state_dict(prefix="aids.")
        return {**super()._state(), **aids, "generator": self.generator.get_state()}

    def _load(self, state: State) -> None:
        super()._load(state)
        if "generator" in state:
            self.generator.set_state(state["generator"])
            self.aids.load_state_dict(under("aids.", state))


def tensor(array: Array | None) -> Tensor | None:
    return None if array is None else torch.tensor(array)
