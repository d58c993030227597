"""IMPALA (Espeholt et al., 2018): an actor with its own value head, trained with V-trace."""

import torch
from torch import Tensor

from marlwire.agent import Setup
from marlwire.data import Experience
from marlwire_services.learning.networks import ValuedNetwork
from marlwire_services.learning.optimizer import Optimizer
from marlwire_services.learning.policy import Trainable, tensor
from marlwire_services.learning.returns import vtrace
from marlwire_services.learning.settings import LearnerSettings


class Impala(Trainable):
    actor: ValuedNetwork

    def __init__(self, setup: Setup, settings: LearnerSettings) -> None:
        super().__init__(setup, settings, clipped=True, valued=True, recurrent=settings.recurrent)
        self.settings, self.index = settings, setup.index
        self.aids["optimizer"] = self.optimizer = Optimizer(list(self.actor.parameters()), settings)

    def learn(self, experience: Experience, progress: float) -> dict[str, float]:
        """The latest snapshot is taken for the behaviour policy, also where a search chose the actions."""
        settings, active = self.settings, experience.active[..., self.index]
        if not active[:-1].any():
            return {}
        view, episodes = experience.views[self.index], active.shape[1]
        features = torch.from_numpy(self.features(view.flat())[0]).unflatten(0, active.shape)
        taken = experience.actions[self.index]
        actions = self.actions.from_game(taken.reshape(-1, *taken.shape[2:])).unflatten(0, taken.shape[:2])
        masks, memory = tensor(view.mask), tensor(experience.memory)

        def unroll(seen: Tensor, columns: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """Log probabilities and entropies [T, B], and standardised values [T + 1, B]."""
            outputs, _ = self.actor.unroll(seen[:, columns], None if memory is None else memory[columns])
            mask = None if masks is None else masks[:-1, columns].flatten(0, 1)
            policy = self.actions.distribution(outputs[:-1, :, :-1].flatten(0, 1), mask)
            log_prob = policy.log_prob(actions[:, columns].flatten(0, 1))
            return log_prob.view(-1, len(columns)), policy.entropy().view(-1, len(columns)), outputs[..., -1]

        with torch.no_grad():
            behaviour = unroll(self.actor.scale(features), torch.arange(episodes))[0]
            self.actor.scale.update(features[torch.tensor(active)])
            features = self.actor.scale(features)
        returns, figures = self.actor.returns, {}
        for _ in range(settings.epochs):
            order = torch.randperm(episodes, generator=self.generator)
            for columns in order.tensor_split(min(settings.minibatches, episodes)):
                b = columns.numpy()
                if not (acted := torch.from_numpy(active[:-1, b])).any():
                    continue
                log_prob, entropy, values = unroll(features, columns)
                ratios = (log_prob.detach() - behaviour[:, columns]).exp().numpy()
                worth = returns.undo(values.detach()).numpy()
                endings = experience.terminated[:, b], active[:, b]
                estimates = vtrace(
                    experience.rewards[:, b], worth, ratios, *endings, settings.discount, settings.gae_lambda
                )
                target, advantage = (torch.from_numpy(estimate)[acted] for estimate in estimates)
                returns.update(target[:, None])
                gain = (log_prob[acted] * advantage / (advantage.square().mean().sqrt() + 1e-8)).mean()
                value_loss, spread = (
                    (values[:-1][acted] - returns(target)).square().mean(),
                    entropy[acted].mean(),
                )
                loss = settings.value_weight * value_loss - gain - settings.entropy * spread
                self.optimizer.descend(loss, settings.step_size(progress))
                figures = {"entropy": spread.item(), "value_loss": value_loss.item()}
        return figures
