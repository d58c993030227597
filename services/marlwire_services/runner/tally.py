"""What an evaluation reports beside the returns."""

from collections import defaultdict

import numpy as np

from marlwire import codec
from marlwire.data import Array, Frame
from marlwire.v1 import runner_pb2 as pb


class Tally:
    def __init__(self) -> None:
        self.totals: defaultdict[str, Array] = defaultdict(lambda: np.zeros(2))
        self.pictures: list[Array] = []

    def add(self, frame: Frame) -> None:
        for name, values in frame.metrics.items():
            self.totals[name] += np.nansum(values, dtype=float), np.isfinite(values).sum()
        if frame.pictures is not None:
            self.pictures.append(frame.pictures[0])

    def report(self, response: pb.PlayResponse) -> None:
        response.metrics.update(
            {name: total / n if n else np.nan for name, (total, n) in self.totals.items()}
        )
        codec.put(response, pictures=np.stack(self.pictures) if self.pictures else None)
