"""PPO with a central critic (MAPPO, Yu et al., 2022), one actor and one critic per seat."""

import numpy as np
import torch
from torch import Tensor

from marlwire.agent import Setup
from marlwire.data import Experience, View
from marlwire_services.learning.features import JointFeatures
from marlwire_services.learning.networks import Network, Scale
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.policy import Trainable, tensor
from marlwire_services.learning.returns import advantages
from marlwire_services.learning.settings import LearnerSettings


class PPO(Trainable):
    def __init__(self, setup: Setup, settings: LearnerSettings) -> None:
        super().__init__(setup, settings, clipped=True)
        self.settings, self.index = settings, setup.index
        self.joint = JointFeatures(setup.seats, setup.index)
        self.critic = Network(self.joint.size, self.joint.images, settings.hidden, 1, self.generator)
        self.returns = Scale(1)
        self.optimizer = Optimizer([*self.actor.parameters(), *self.critic.parameters()], settings)
        self.aids.update({"critic": self.critic, "returns": self.returns, "optimizer": self.optimizer})

    def values(self, joint: Tensor) -> Tensor:
        values: Tensor = self.critic(self.critic.scale(joint))[:, 0] * self.returns.std + self.returns.mean
        return values

    def learn(self, experience: Experience, progress: float) -> dict[str, float]:
        """The experience must come from this learner's latest snapshot."""
        settings = self.settings
        if not experience.active[:-1, :, self.index].any():
            return {}
        step_size = settings.step_size(progress)
        columns = self._samples(experience)
        count = len(columns[0])
        for _ in range(settings.epochs):
            order = torch.randperm(count, generator=self.generator)
            for rows in order.tensor_split(min(settings.minibatches, count)):
                own, joint, actions, old, advantage, target, *mask = (
                    c.index_select(0, rows) for c in columns
                )
                distribution = self.actions.distribution(self.actor(own), mask[0] if mask else None)
                ratio = (distribution.log_prob(actions) - old).clamp_max(10).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                entropy = distribution.entropy().mean()
                gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
                value_loss = torch.nn.functional.mse_loss(self.critic(joint), target)
                self.optimizer.descend(value_loss - gain - settings.entropy * entropy, step_size)
        return {"entropy": entropy.item(), "value_loss": value_loss.item()}

    @torch.no_grad()
    def _samples(self, experience: Experience) -> list[Tensor]:
        """A row per action that the seat took."""
        settings, active = self.settings, experience.active[..., self.index]
        views = [_merge_time(view) for view in experience.views]
        joint = torch.from_numpy(self.joint(views))
        values = self.values(joint).numpy().reshape(active.shape)
        estimates = advantages(
            experience.rewards, values, experience.terminated, active, settings.discount, settings.gae_lambda
        )
        acted = active[:-1]
        rows = np.flatnonzero(acted)
        joint = joint.index_select(0, torch.from_numpy(rows))
        own, mask = joint[:, : self.features.size], tensor(views[self.index][rows].mask)
        actions = self.actions.from_game(experience.actions[self.index][acted])
        old = self.actions.distribution(self.actor(self.actor.scale(own)), mask).log_prob(actions)
        advantage = torch.from_numpy(estimates[acted])
        target = (advantage + torch.from_numpy(values[:-1][acted]))[:, None]
        advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
        for scale, seen in ((self.actor.scale, own), (self.critic.scale, joint), (self.returns, target)):
            scale.update(seen)
        columns = [self.actor.scale(own), self.critic.scale(joint), actions, old, advantage]
        return [*columns, self.returns(target), *([] if mask is None else [mask])]


def _merge_time(view: View) -> View:
    return view.like([array.reshape(-1, *array.shape[2:]) for array in view.arrays])
