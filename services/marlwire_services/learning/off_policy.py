"""SAC (Haarnoja et al., 2018) and TD3 (Fujimoto et al., 2018) with a central critic.

As in MADDPG (Lowe et al., 2017), the critic sees every seat's observation and action, and the actor's
loss uses the partners' replayed actions. Partners' next actions arrive with the batch.
"""

import copy
import math
from typing import NamedTuple

import torch
from torch import Generator, Tensor, nn

from marlwire.agent import Setup
from marlwire.data import Array, Experience
from marlwire.errors import BadInput
from marlwire_services.learning.actions import Actions
from marlwire_services.learning.features import JointFeatures
from marlwire_services.learning.networks import Network, Scale
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.policy import Trainable, tensor
from marlwire_services.learning.settings import LearnerSettings

OUTPUT_PENALTY = 1e-3
"""On the actor's squared outputs, so that softmax and tanh do not saturate."""


class Situation(NamedTuple):
    """What the actor and the critic see at one time, standardised."""

    own: Tensor
    joint: Tensor
    mask: Tensor | None

    def at(self, rows: slice) -> "Situation":
        return Situation(self.own[rows], self.joint[rows], None if self.mask is None else self.mask[rows])


class Critics(nn.Module):
    """Q is linear in a one-hot action, so its expectation over a discrete policy is exact."""

    def __init__(
        self, joint: JointFeatures, actions: Actions, settings: LearnerSettings, generator: Generator
    ) -> None:
        super().__init__()
        self.discrete = bool(actions.counts)
        inputs, outputs = (joint.size, 1 + actions.size) if self.discrete else (joint.size + actions.size, 1)
        self.members = nn.ModuleList(
            Network(inputs, joint.images, settings, outputs, generator) for _ in range(settings.critics)
        )

    def forward(self, joint: Tensor, action: Tensor) -> Tensor:
        """[critics, rows]"""
        inputs = joint if self.discrete else torch.cat([joint, action], 1)
        outputs = torch.stack([member(inputs) for member in self.members])
        return outputs[..., 0] + (outputs[..., 1:] * action).sum(2) if self.discrete else outputs[..., 0]


class OffPolicy(Trainable):
    """The critics give values in units of the rewards' deviation, measured from `typical_value`."""

    def __init__(self, setup: Setup, settings: LearnerSettings) -> None:
        super().__init__(setup, settings)
        self.settings, self.index, self.soft = settings, setup.index, settings.algorithm == "sac"
        self.partners = {j: Actions(s.action_space) for j, s in enumerate(setup.seats) if j != setup.index}
        self.joint = JointFeatures(setup.seats, setup.index, [a.size for a in self.partners.values()])
        self.critics = Critics(self.joint, self.actions, settings, self.generator)
        self.online = nn.ModuleList([self.critics, self.actor])
        self.targets = copy.deepcopy(self.online).requires_grad_(False)
        self.joint_scale, self.outcomes = Scale(self.joint.size), Scale(2)
        self.log_alpha = nn.Parameter(torch.tensor(math.log(max(settings.entropy, 1e-8))))
        self.updates = torch.zeros((), dtype=torch.int64)
        self.aids.update({"critics": self.critics, "targets": self.targets})
        self.aids.update({"joint_scale": self.joint_scale, "outcomes": self.outcomes})
        self.aids.register_parameter("log_alpha", self.log_alpha)
        self.aids.register_buffer("updates", self.updates)
        actor = [*self.actor.parameters(), *([self.log_alpha] if self.soft else [])]
        self.critic_optimizer = Optimizer(list(self.critics.parameters()), settings)
        self.actor_optimizer = Optimizer(actor, settings)
        self.aids.update({"critic_optimizer": self.critic_optimizer, "actor_optimizer": self.actor_optimizer})
        most = sum(map(math.log, self.actions.counts))
        self.target_entropy = settings.target_entropy * most if self.actions.counts else -self.actions.size

    @property
    def typical_value(self) -> Tensor:
        """Of the mean reward, with terminations at their mean rate."""
        reward, termination = self.outcomes.mean
        value: Tensor = reward / (1 - self.settings.discount * (1 - termination))
        return value

    def learn(self, experience: Experience, progress: float) -> dict[str, float]:
        """One update per `batch` replayed transitions, in order."""
        if len(experience.rewards) != 1 or len(experience.next_actions) != len(self.partners):
            raise BadInput("SAC and TD3 learn from single transitions with the partners' next actions")
        settings = self.settings
        step_size = settings.step_size(progress)
        now = self._situation(experience, 0, [experience.actions[j][0] for j in self.partners])
        then = self._situation(experience, 1, experience.next_actions)
        action = self.actions.features(experience.actions[self.index][0])
        rewards, ended = torch.tensor(experience.rewards[0]), torch.tensor(experience.terminated[0])
        self.outcomes.update(torch.stack([rewards, ended.float()], 1))
        discounts = settings.discount * ~ended
        rewards = (rewards - (1 - discounts) * self.typical_value) / self.outcomes.std[0]
        figures = {}
        for start in range(0, len(rewards), settings.batch):
            rows = slice(start, start + settings.batch)
            target = rewards[rows] + discounts[rows] * self._next_value(then.at(rows))
            loss = (self.critics(now.joint[rows], action[rows]) - target).square().mean()
            self.critic_optimizer.descend(loss, step_size)
            figures["value_loss"] = loss.item()
            self.updates += 1
            if self.updates % settings.policy_delay == 0:
                figures["entropy"] = self._improve(now.at(rows), step_size)
        return figures

    def _situation(self, experience: Experience, time: int, partner_actions: list[Array]) -> Situation:
        views = [view[time] for view in experience.views]
        pairs = zip(self.partners.values(), partner_actions, strict=True)
        encoded = [codec.features(actions).numpy() for codec, actions in pairs]
        joint = torch.from_numpy(self.joint(views, encoded))
        own = joint[:, : self.features.size]
        if time == 0:
            self.actor.scale.update(own)
            self.joint_scale.update(joint)
        return Situation(self.actor.scale(own), self.joint_scale(joint), tensor(views[self.index].mask))

    @torch.no_grad()
    def _next_value(self, then: Situation) -> Tensor:
        critics, actor = self.targets
        distribution = self.actions.distribution((self.actor if self.soft else actor)(then.own), then.mask)
        action, entropy = distribution.relaxed(self.generator if self.soft else None)
        if not self.soft and not self.actions.counts:
            noise = self.settings.target_noise * torch.randn(action.shape, generator=self.generator)
            action = action + noise.clamp(-0.5, 0.5)
            action = torch.where(self.actions.bounded, action.clamp(-1, 1), action)
        value: Tensor = critics(then.joint, action).amin(0)
        return value + self.log_alpha.exp() * entropy if self.soft else value

    def _improve(self, now: Situation, step_size: float) -> float:
        outputs = self.actor(now.own)
        distribution = self.actions.distribution(outputs, now.mask)
        action, entropy = distribution.relaxed(self.generator if self.soft else None)
        gain = self.critics(now.joint, action).amin(0) + self.log_alpha.detach().exp() * entropy
        loss = OUTPUT_PENALTY * outputs.square().mean() - gain.mean()
        if self.soft:
            loss = loss + self.log_alpha * (entropy.detach().mean() - self.target_entropy)
        self.actor_optimizer.descend(loss, step_size)
        with torch.no_grad():
            for target, online in zip(self.targets.parameters(), self.online.parameters(), strict=True):
                target.lerp_(online, self.settings.target_rate)
        return entropy.mean().item()
