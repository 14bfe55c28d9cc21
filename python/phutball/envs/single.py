"""One game as a Gymnasium environment."""

from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from phutball._native import Position, Rules
from phutball.envs._core import METADATA, NativeBacked, start_option
from phutball.envs._league import Opponents
from phutball.tactics import Starts


class PhutballEnv(NativeBacked, gymnasium.Env[NDArray[np.int8], Any]):
    """What `gymnasium.make("phutball/Phutball-v0")` builds.

    Observations and actions are in the mover's frame. The reward goes to whoever acted: 1 for
    a win, -1 for a loss, else 0. `info` holds `action_mask`, `to_move`, `ball_row` and `illegal`.

    Args:
        rules: By default those of `start`, or 19x15.
        start: A position, or a list to draw from at each reset. By default the empty board.
        opening: How many men are placed at random before play.
        opponent: Replies inside `step`. With None, the caller acts for both sides. From a list,
            one is drawn at each reset, and `info["opponent"]` is its index.
        plays: The agent's place against an opponent.
        max_turns: Both sides' turns counted; then the game is truncated.
        on_illegal: Whether an illegal action loses the game or raises `IllegalMoveError`.
        features: With "jumps", observations also show where jumps lead.
        render_mode: One of `metadata["render_modes"]`, or None.
    """

    metadata = METADATA

    def __init__(
        self,
        *,
        rules: Rules | str | None = None,
        start: Starts = None,
        opening: int = 0,
        opponent: Opponents | None = "greedy",
        plays: Literal["first", "second", "either"] = "first",
        max_turns: int = 1000,
        on_illegal: Literal["forfeit", "raise"] = "forfeit",
        features: Literal["jumps"] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._open(locals())
        self.metadata = dict(METADATA)
        self.observation_space, self.action_space = self._spaces()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int8], dict[str, Any]]:
        """Begin an episode. `options["start"]` replaces `start` for this one."""
        self._envs.reset([(0, seed)], start_option(options, ["start"]))
        super().reset(seed=None if seed is None else int(seed))
        if self.render_mode == "human":
            self.render()
        return self._envs.observe_one()

    def step(
        self, action: SupportsIndex
    ) -> tuple[NDArray[np.int8], float, bool, bool, dict[str, Any]]:
        """Play one action, and the opponent's reply if that ends the turn."""
        step = self._envs.step_one(action)
        if self.render_mode == "human":
            self.render()
        return step

    def action_masks(self) -> NDArray[np.bool_]:
        """`info["action_mask"]` as `bool`."""
        mask: NDArray[np.int8] = self._envs.observe_one()[1]["action_mask"]
        return mask.view(np.bool_)

    @property
    def position(self) -> Position:
        """The position now, which is never flipped."""
        return self._envs.positions[0]

    def render(self) -> Any:
        """The position, as `render_mode` asks."""
        return self._draw(self.position)
