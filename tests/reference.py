"""The rules written slowly and obviously, sharing no code with the package."""

from dataclasses import dataclass, replace

import numpy as np
import phutball as pb

LETTERS = "abcdefghjklmnopqrstuvwxyz"
COMPASS = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]
OTHER = {"red": "blue", "blue": "red"}


def point(name):
    return int(name[1:]), LETTERS.index(name[0])


def name(point):
    return f"{LETTERS[point[1]]}{point[0]}"


@dataclass(frozen=True)
class State:
    rows: int
    cols: int
    must_continue: bool
    ball: tuple
    men: frozenset
    turn: str
    jumping: bool = False

    @classmethod
    def of(cls, position):
        rules, men = position.rules, frozenset(map(point, position.men))
        size = rules.rows, rules.cols, rules.must_continue
        return cls(*size, point(position.ball), men, str(position.turn), position.is_jumping)

    @property
    def winner(self):
        if self.jumping or 1 < self.ball[0] < self.rows:
            return None
        return "blue" if self.ball[0] <= 1 else "red"

    def hop(self, up, right):
        """The state in mid-jump after a hop, or None."""
        if self.winner or not 1 <= self.ball[0] <= self.rows:
            return None
        row, col, over = self.ball[0] + up, self.ball[1] + right, set()
        while (row, col) in self.men:
            over.add((row, col))
            row, col = row + up, col + right
        if not over or (1 <= row <= self.rows and not 0 <= col < self.cols):
            return None
        ball = row, min(max(col, 0), self.cols - 1)
        return replace(self, ball=ball, men=self.men - over, jumping=True)

    def hops(self):
        return [after for step in COMPASS if (after := self.hop(*step))]

    def ended(self):
        return replace(self, turn=OTHER[self.turn], jumping=False)

    def jumps(self, path=None):
        """Each jump's text and the state after it."""
        path, hops = path or [name(self.ball)], self.hops()
        if self.jumping and not (self.must_continue and hops):
            yield "-".join(path) if len(path) > 1 else "stop", self.ended()
        for after in hops:
            yield from after.jumps([*path, name(after.ball)])

    def placements(self):
        for row, col in np.ndindex(self.rows, self.cols):
            at = row + 1, col
            if not (self.winner or self.jumping or at in self.men or at == self.ball):
                yield name(at), replace(self, men=self.men | {at}).ended()

    def turns(self):
        return [*self.placements(), *self.jumps()]

    def seen(self, at):
        """Where a point lies in the mover's arrays."""
        row = min(max(at[0], 1), self.rows)
        return row - 1 if self.turn == "red" else self.rows - row, at[1]

    def actions(self):
        """The state after each legal action."""
        found, area = {}, self.rows * self.cols
        for text, after in self.placements():
            row, col = self.seen(point(text))
            found[row * self.cols + col] = after
        for index, (up, right) in enumerate(COMPASS):
            if after := self.hop(up if self.turn == "red" else -up, right):
                found[area + index] = after if after.hops() else after.ended()
        if self.jumping and not self.must_continue:
            found[area + 8] = self.ended()
        return found

    def observation(self):
        planes = np.zeros((3, self.rows, self.cols), np.int8)
        for man in self.men:
            planes[0][self.seen(man)] = 1
        planes[1][self.seen(self.ball)] = 1
        planes[2] = self.jumping
        return planes

    def jump_planes(self):
        """What `features="jumps"` adds, where no cap is hit."""
        planes = np.zeros((6, self.rows, self.cols), np.int8)
        jumps = [(text, after) for text, after in self.jumps() if text != "stop"]
        for text, _ in jumps:
            for landing in text.split("-")[1:]:
                planes[0][self.seen(point(landing))] = 1
        for plane, side in ((1, self.turn), (3, OTHER[self.turn])):
            rows = [after.ball[0] for _, after in jumps]
            reaches = [
                min(row if side == "red" else self.rows + 1 - row, self.rows) for row in rows
            ]
            for (_, after), reach in zip(jumps, reaches, strict=True):
                if reach == max(reaches):
                    planes[plane + 1][self.seen(after.ball)] = 1
                    for man in self.men - after.men:
                        planes[plane][self.seen(man)] = 1
        return planes

    def paths(self):
        """The state after each way to make one hop or more."""
        for after in self.hops():
            yield after
            yield from after.paths()


def random_rules(rng, largest=9):
    rows, cols = rng.randint(3, largest), rng.randint(1, largest)
    return pb.Rules(rows, cols, must_continue=rng.random() < 0.5)


def random_position(rng, rules, density):
    ball = rng.randint(2, rules.rows - 1), rng.randrange(rules.cols)
    points = [(row + 1, col) for row, col in np.ndindex(rules.rows, rules.cols)]
    men = [name(at) for at in points if at != ball and rng.random() < density]
    return pb.Position(name(ball), men, turn=rng.choice(["red", "blue"]), rules=rules)


def random_walk(rng, position, limit=60):
    """The positions of a game that hops often, to its end or to the limit."""
    for _ in range(limit):
        yield position
        legal = np.flatnonzero(position.action_mask()).tolist()
        hops = [action for action in legal if action >= position.rules.num_actions - 9]
        if not legal:
            return
        position = position.step(rng.choice(hops if hops and rng.random() < 0.5 else legal))


def mirrored(position):
    state = State.of(position)
    ball, *men = (name((r, state.cols - 1 - c)) for r, c in [state.ball, *state.men])
    words = [position.rules, state.turn, "jumping" * state.jumping, ball, "men", *men]
    return pb.Position.parse(" ".join(map(str, words)))


def flipped(position):
    """The position upside down, with the colours swapped."""
    state = State.of(position)
    ball, *men = (name((state.rows + 1 - row, col)) for row, col in [state.ball, *state.men])
    words = [position.rules, OTHER[state.turn], "jumping" * state.jumping, ball, "men", *men]
    return pb.Position.parse(" ".join(map(str, words)))
