"""A linear world model, for games in which every seat sees a flat Box and has one unmasked discrete action.

marlwire check 127.0.0.1:7003 --env spread3 --role world-model
"""

import numpy as np
from gymnasium.spaces import Box, Discrete

import marlwire
from marlwire import checks, codec, spec_codec, tensors
from marlwire.data import Frame, View
from marlwire.errors import BadInput, NotFound
from marlwire.server import Servicer
from marlwire.v1 import environment_pb2 as pb
from marlwire.v1 import world_model_pb2


class Linear(Servicer):
    """A method per call. `Servicer` takes care of stamps, and turns errors into statuses.

    An episode is a row: which seats are active, then all their observations. It ends when the caller stops.
    """

    services = (
        pb.DESCRIPTOR.services_by_name["EnvironmentService"],
        world_model_pb2.DESCRIPTOR.services_by_name["WorldModelService"],
    )

    def Open(self, request):
        seats = spec_codec.decode_game(request.game).seats
        for seat in seats:
            flat = isinstance(seat.observation_space, Box) and len(seat.observation_space.shape) == 1
            if not flat or not isinstance(seat.action_space, Discrete) or seat.masked:
                raise BadInput(f"{seat.name} needs a flat Box to see and one unmasked discrete action")
        self.seats, self.batches = seats, {}
        self.edges = np.cumsum([len(seats), *(seat.observation_space.shape[0] for seat in seats)])
        inputs = self.edges[-1] + sum(seat.action_space.n for seat in seats)
        # Ridge regression from a row and its actions to the rewards and the change in the observations.
        self.gram, self.moments = np.eye(inputs), np.zeros((inputs, self.edges[-1]))
        self.weights = self.moments.copy()
        return pb.OpenResponse(game=request.game)

    def Observe(self, request):
        history = checks.history(self.seats, codec.history(request.history))
        rows, played = self.rows(history), history.active[:-1].any(2)
        inputs = self.inputs(rows[:-1], history.actions)[played]
        change = np.diff(rows, axis=0)[..., len(self.seats) :]
        targets = np.concatenate([history.rewards, change], axis=2)[played]
        if not request.held_out:
            self.gram += inputs.T @ inputs
            self.moments += inputs.T @ targets
            self.weights = np.linalg.solve(self.gram, self.moments)
        missed = ((inputs @ self.weights - targets) ** 2).sum() / ((targets**2).sum() + 1e-12)
        return world_model_pb2.ObserveResponse(figures={"error": min(missed, 1)})

    def Reset(self, request):
        rows = self.rows(checks.history(self.seats, codec.history(request.history)))[-1]
        if request.rows:
            self.batch(request.batch)[list(request.rows)] = rows
        else:
            self.batches[request.batch] = rows
        return self.answer(pb.ResetResponse(), rows, np.zeros((len(rows), len(self.seats))))

    def Step(self, request):
        rows, count = self.batch(request.batch), len(self.seats)
        actions = checks.actions(self.seats, [tensors.decode(a) for a in request.actions], (len(rows),))
        predicted = self.inputs(rows, actions) @ self.weights
        rows[:, count:] += predicted[:, count:]
        return self.answer(pb.StepResponse(), rows, predicted[:, :count] * rows[:, :count])

    def Fork(self, request):
        self.batches[request.new_batch] = self.batch(request.batch)[list(request.rows)]
        return pb.ForkResponse()

    def Close(self, request):
        self.batch(request.batch)
        del self.batches[request.batch]
        return pb.CloseResponse()

    def batch(self, name):
        if name not in self.batches:
            raise NotFound(f"there is no batch {name!r}")
        return self.batches[name]

    def rows(self, history):
        return np.concatenate([history.active, *(view.leaves[0] for view in history.views)], 2, dtype=float)

    def inputs(self, rows, actions):
        spaces = [seat.action_space for seat in self.seats]
        chosen = [np.eye(space.n)[a - space.start] for space, a in zip(spaces, actions, strict=True)]
        return np.concatenate([rows, *chosen], axis=-1)

    def answer(self, response, rows, rewards):
        active, *seen = np.split(rows.astype(np.float32), self.edges[:-1], axis=1)
        views, terminated = [View([part]) for part in seen], np.zeros(active.shape, bool)
        codec.put_frame(response.frame, Frame(views, active > 0, rewards.astype(np.float32), terminated))
        return response


if __name__ == "__main__":
    marlwire.serve(Linear(), port=7003)
