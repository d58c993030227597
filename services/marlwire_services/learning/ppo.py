"""PPO, with a central critic (MAPPO, Yu et al., 2022) or with a value head on the actor."""

import numpy as np
import torch
from torch import Tensor

from marlwire.agent import Setup
from marlwire.data import Experience
from marlwire_services.learning.features import JointFeatures
from marlwire_services.learning.networks import Network, Scale, ValuedNetwork
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.policy import Trainable, tensor
from marlwire_services.learning.returns import advantages
from marlwire_services.learning.settings import LearnerSettings


class PPO(Trainable):
    def __init__(self, setup: Setup, settings: LearnerSettings) -> None:
        super().__init__(setup, settings, clipped=True, valued=settings.critic == "own")
        self.settings, self.index = settings, setup.index
        self.critic: Network | None = None
        if isinstance(self.actor, ValuedNetwork):
            self.returns = self.actor.returns
        else:
            self.joint, self.returns = JointFeatures(setup.seats, setup.index), Scale(1)
            self.critic = Network(self.joint.size, self.joint.images, settings, 1, self.generator)
            self.aids.update({"critic": self.critic, "returns": self.returns})
        self.optimizer = Optimizer([*self.actor.parameters(), *self.aids.parameters()], settings)
        self.aids["optimizer"] = self.optimizer

    def values(self, seen: Tensor) -> Tensor:
        """`seen` is every seat's features for a central critic, and otherwise the seat's own."""
        network = self.critic or self.actor
        return self.returns.undo(network(network.scale(seen))[:, -1])

    def learn(self, experience: Experience, progress: float) -> dict[str, float]:
        """The experience must come from this learner's latest snapshot."""
        settings = self.settings
        if not experience.active[:-1, :, self.index].any():
            return {}
        step_size = settings.step_size(progress)
        columns = self._samples(experience)
        count, logits = len(columns[0]), self.actions.outputs
        for _ in range(settings.epochs):
            order = torch.randperm(count, generator=self.generator)
            for rows in order.tensor_split(min(settings.minibatches, count)):
                own, joint, actions, old, advantage, target, *mask = (
                    c.index_select(0, rows) for c in columns
                )
                outputs = self.actor(own)
                distribution = self.actions.distribution(outputs[:, :logits], mask[0] if mask else None)
                ratio = (distribution.log_prob(actions) - old).clamp_max(10).exp()
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                entropy = distribution.entropy().mean()
                gain = torch.minimum(ratio * advantage, clipped * advantage).mean()
                value = self.critic(joint) if self.critic else outputs[:, logits:]
                value_loss = torch.nn.functional.mse_loss(value, target)
                loss = settings.value_weight * value_loss - gain - settings.entropy * entropy
                self.optimizer.descend(loss, step_size)
        return {"entropy": entropy.item(), "value_loss": value_loss.item()}

    @torch.no_grad()
    def _samples(self, experience: Experience) -> list[Tensor]:
        """A row per action that the seat took."""
        settings, active = self.settings, experience.active[..., self.index]
        views = [view.flat() for view in experience.views]
        joint = torch.from_numpy(self.joint(views) if self.critic else self.features(views[self.index])[0])
        values = self.values(joint).numpy().reshape(active.shape)
        estimates = advantages(
            experience.rewards, values, experience.terminated, active, settings.discount, settings.gae_lambda
        )
        acted = active[:-1]
        rows = np.flatnonzero(acted)
        joint = joint.index_select(0, torch.from_numpy(rows))
        own, mask = joint[:, : self.features.size], tensor(views[self.index][rows].mask)
        actions = self.actions.from_game(experience.actions[self.index][acted])
        outputs = self.actor(self.actor.scale(own))[:, : self.actions.outputs]
        old = self.actions.distribution(outputs, mask).log_prob(actions)
        advantage = torch.from_numpy(estimates[acted])
        target = (advantage + torch.from_numpy(values[:-1][acted]))[:, None]
        advantage = (advantage - advantage.mean()) / (advantage.std(correction=0) + 1e-8)
        self.actor.scale.update(own)
        self.returns.update(target)
        if self.critic:
            self.critic.scale.update(joint)
        central = self.critic.scale(joint) if self.critic else joint[:, :0]
        columns = [self.actor.scale(own), central, actions, old, advantage]
        return [*columns, self.returns(target), *([] if mask is None else [mask])]
