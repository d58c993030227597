"""An actor network as an agent, and what the learners and the partner model add to it."""

import copy

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from marlwire.agent import Agent, Query, Setup
from marlwire.data import Answer, Array
from marlwire.errors import BadInput
from marlwire_services.learning.actions import Actions, Categorical
from marlwire_services.learning.features import Features
from marlwire_services.learning.networks import Network
from marlwire_services.learning.settings import NetworkSettings

FORMAT = {"format_version": "1"}
State = dict[str, Tensor]


class Policy(Agent):
    """Saves as a safetensors file whose keys begin with `actor.`."""

    def __init__(self, features: Features, actions: Actions, actor: Network) -> None:
        self.features, self.actions, self.actor = features, actions, actor

    def act(self, query: Query) -> Answer:
        with torch.inference_mode():
            outputs = self.actor(self.actor.scale(torch.from_numpy(self.features(query.view)[0])))
            distribution = self.actions.distribution(outputs, tensor(query.mask))
            if query.greedy:
                chosen = distribution.mode()
            else:
                chosen = distribution.sample(torch.Generator().manual_seed(query.seed))
            answer = Answer(self.actions.to_game(chosen))
            if query.details and isinstance(distribution, Categorical):
                answer.probabilities = distribution.probabilities.numpy()
        return answer

    def snapshot(self) -> "Policy":
        return Policy(self.features, self.actions, copy.deepcopy(self.actor))

    def save(self) -> bytes:
        return safetensors.torch.save({k: v.contiguous() for k, v in self._state().items()}, FORMAT)

    def restore(self, data: bytes) -> None:
        try:
            self._load(safetensors.torch.load(data))
        except (SafetensorError, RuntimeError, KeyError) as error:
            raise BadInput(f"these weights do not fit this agent: {' '.join(str(error).split())}") from None

    def _state(self) -> State:
        return self.actor.state_dict(prefix="actor.")

    def _load(self, state: State) -> None:
        self.actor.load_state_dict(under("actor.", state))


class Trainable(Policy):
    """A policy with the state of its training. Restoring a bare policy sets the actor and leaves the rest."""

    def __init__(self, setup: Setup, settings: NetworkSettings, clipped: bool = False) -> None:
        self.generator = torch.Generator().manual_seed(setup.seed)
        features, actions = (
            Features(setup.seat),
            Actions(setup.seat.action_space, settings.initial_std, clipped),
        )
        actor = Network(features.size, features.images, settings.hidden, actions.outputs, self.generator)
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


def under(prefix: str, state: State) -> State:
    return {key.removeprefix(prefix): value for key, value in state.items() if key.startswith(prefix)}


def tensor(array: Array | None) -> Tensor | None:
    return None if array is None else torch.tensor(array)
