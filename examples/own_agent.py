import marlwire


class Nearest(marlwire.Agent):
    def act(self, query):
        seen = query.observations  # in `spread`: velocity, position, then the way to each landmark
        landmarks = seen[:, 4 : 4 + seen.shape[1] // 3].reshape(len(seen), -1, 2)
        aim = landmarks[range(len(seen)), (landmarks**2).sum(2).argmin(1)] - 0.4 * seen[:, :2]
        # Wait, left, right, down or up: whichever goes most that way.
        return (aim @ [[0, -1, 1, 0, 0], [0, 0, 0, -1, 1]] + [0.05, 0, 0, 0, 0]).argmax(1)


if __name__ == "__main__":
    marlwire.serve(Nearest(), port=7001)
