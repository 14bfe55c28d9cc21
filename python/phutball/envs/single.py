"""One game as a Gymnasium environment."""

from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from phutball._native import Position, Rules
from phutball._support.encoding import Frame
from phutball.envs._core import METADATA, NativeBacked, start_option
from phutball.envs._league import Opponents
from phutball.tactics.puzzle import Starts


class PhutballEnv(NativeBacked, gymnasium.Env[NDArray[np.int8], Any]):
    """What `gymnasium.make` builds. The defaults are those of "phutball/Phutball-v0".

    "phutball/Ladder-v0" has others: `frame="ball"`, `shaping=1.0`, `opponent="ladder"`,
    `on_illegal="replace"`, `plays="either"` and `opening=4`.

    An observation is `int8 (planes, rows, cols)`, and an action one of `rows * cols + 9`. Both are
    as the mover sees them. The reward goes to whoever acted: 1 for a win, -1 for a loss, and
    otherwise 0. `info` holds these:

    - `action_mask` is `int8 (num_actions,)`, with 1 for each legal action, as `Discrete.sample`
      takes it. In a terminated game it allows only stop, so that a masked softmax stays finite.
    - `to_move` is 0 for Red and 1 for Blue.
    - `ball_row` is counted from the line that the agent defends. On 19x15 it starts at 10 and runs
      from 0 to 20. In self-play it is counted for the side to move.
    - `illegal` says whether the step's action was illegal.
    - `opponent` is the opponent's index in its list. It is there once a list has been given.
    - `level` is the level being played, or 0 in a game off the ladder. It is there once the ladder
      has been given.

    Options are fixed when the environment is made, and assigning to one later only warns.

    Args:
        rules: By default those of `start`, or 19x15.
        start: A position, or a list of positions or puzzles to draw from at each reset. By default,
            the empty board.
        opening: How many men are placed at random before play. They use up no turns. With a pair
            such as `(0, 8)`, each game draws a number from 0 to 8.
        opponent: Any player, which replies inside `step`. From a list of up to 1,024, one is drawn
            for each episode. With None, the caller acts for both sides. "ladder" begins at level 1,
            and goes up one after a win and down one after a loss, as far as level 17. A reset with
            a seed begins again.
        plays: Whether the agent moves "first" or "second" against an opponent, or "either" at
            random.
        max_turns: The turns of both sides together after which the game is truncated. A goal on the
            last turn is a goal.
        on_illegal: An illegal action loses the game, or with "raise" is an `IllegalMoveError`. With
            "replace", it becomes stop if that is legal, and otherwise a random legal action. An
            action outside the space is always an error.
        features: With "jumps", the agent's observations also show where jumps lead. An opponent has
            its own option.
        frame: With "ball", observations, masks and actions are rolled so that the ball lies in the
            centre. An opponent has its own option.
        shaping: From 0 to a million. A reward gains this much of the step's change in a potential:
            the ball's row for whoever acted, from -1 on their own goal line to 1 on the other. The
            potential is 0 once the game has a winner, and stays as it is in a truncated game.
        render_mode: "ansi" returns a diagram, "human" prints it, and "rgb_array" returns a picture.
    """

    metadata = METADATA

    def __init__(
        self,
        *,
        rules: Rules | str | None = None,
        start: Starts = None,
        opening: int | tuple[int, int] = 0,
        opponent: Opponents | None = "greedy",
        plays: Literal["first", "second", "either"] = "first",
        max_turns: int = 1000,
        on_illegal: Literal["forfeit", "raise", "replace"] = "forfeit",
        features: Literal["jumps"] | None = None,
        frame: Frame = "mover",
        shaping: float = 0.0,
        render_mode: str | None = None,
    ) -> None:
        self._open(locals())
        self.metadata = dict(METADATA)
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        """Begin an episode. `options["start"]` replaces `start` for this one, and others warn.

        If the first reset had no `seed`, `np_random_seed` is the one that repeats it.
        """
        self._envs.reset([(0, seed)], start_option(options, ["start"]))
        super().reset(seed=None if seed is None else int(seed))
        if self.render_mode == "human":
            self.render()
        return self._envs.observe_one()

    def step(
        self, action: SupportsIndex
    ) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        """Play one `action`, and the opponent's reply if that ends the turn."""
        step = self._envs.step_one(action)
        if self.render_mode == "human":
            self.render()
        return step

    def action_masks(self) -> NDArray[np.bool_]:
        """`bool (num_actions,)`: the same as `info["action_mask"]`."""
        mask: NDArray[np.int8] = self._envs.observe_one()[1]["action_mask"]
        return mask.view(np.bool_)

    @property
    def position(self) -> Position:
        """The position now, which is never flipped."""
        return self._envs.positions[0]

    def render(self) -> Any:
        """The position, as `render_mode` asks."""
        return self._draw(self.position)
