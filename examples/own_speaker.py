"""A fixed speaker for `mpe2.simple_speaker_listener_v4`, with a code of its own for the landmarks."""

import numpy as np

import marlwire

WORD_FOR_LANDMARK = np.array([2, 0, 1])


class Speaker(marlwire.Agent):
    def act(self, query):
        return WORD_FOR_LANDMARK[query.observations.argmax(1)]
