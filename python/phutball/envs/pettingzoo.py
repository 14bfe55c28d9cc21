"""Phutball for PettingZoo, in the `pettingzoo` extra.

>>> game = env(rules="9x7")
>>> game.reset(seed=0)
>>> game.agent_selection
'player_0'
"""

import copy
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from phutball import _native
from phutball._native import Position, Rules
from phutball._support.docstrings import with_args
from phutball._support.encoding import Frame
from phutball._support.extras import needs
from phutball._support.pickles import Versioned
from phutball.envs._core import METADATA, core_of, start_option
from phutball.envs.single import PhutballEnv
from phutball.side import Side
from phutball.tactics.puzzle import Starts

with needs("pettingzoo"):
    from pettingzoo import AECEnv

__all__ = ["env"]

_SIDES = {"player_0": Side.RED, "player_1": Side.BLUE}
_AGENTS = tuple(_SIDES)


@with_args(PhutballEnv.__doc__)
def env(
    *,
    rules: Rules | str | None = None,
    start: Starts = None,
    opening: int | tuple[int, int] = 0,
    max_turns: int = 1000,
    on_illegal: Literal["forfeit", "raise", "replace"] = "forfeit",
    features: Literal["jumps"] | None = None,
    frame: Frame = "mover",
    shaping: float = 0.0,
    render_mode: str | None = None,
) -> "_TwoPlayers":
    """A game between `player_0`, who is Red, and `player_1`.

    An agent stays selected for all the hops of a jump. The winner gets 1 and the loser -1, after
    a forfeit too, and what `shaping` gives to one side it takes from the other. Each agent sees the
    board in its own frame, and an empty mask while it waits.
    """
    return _TwoPlayers(PhutballEnv(opponent=None, **locals()))


class _TwoPlayers(Versioned, AECEnv):  # type: ignore[misc]
    metadata = {**METADATA, "name": "phutball_v0", "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, game: PhutballEnv) -> None:
        self._game, self.render_mode = game, game.render_mode
        self.possible_agents = list(_AGENTS)
        self.agents: list[str] = []
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in _AGENTS:
            board, self.action_spaces[agent] = copy.deepcopy(
                (game.observation_space, game.action_space)
            )
            mask = spaces.Box(0, 1, (game.position.rules.num_actions,), np.int8)
            self.observation_spaces[agent] = spaces.Dict(observation=board, action_mask=mask)

    def observation_space(self, agent: str) -> spaces.Space[dict[str, Any]]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        """The position now, which is never flipped."""
        return self._game.position

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        # PettingZoo's own tests pass unknown options, and they must be ignored.
        _, info = self._game.reset(seed=seed, options={"start": start_option(options, None)})
        self.agents = list(_AGENTS)
        self._cumulative_rewards = dict.fromkeys(_AGENTS, 0.0)
        self._record(_AGENTS[0], 0.0, False, False, info)

    def step(self, action: Any) -> None:
        if not self.agents:
            raise ValueError("no game is under way; call reset before the next step")
        actor = self.agent_selection
        if self.terminations[actor] or self.truncations[actor]:
            self._was_dead_step(action)
        else:
            outcome = self._game.step(action)[1:]
            self._cumulative_rewards[actor] = 0.0  # `last` has given it already.
            self._record(actor, *outcome)

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in _AGENTS:
            raise ValueError(f"agent must be one of {_AGENTS}, not {agent!r}")
        position, side = self.position, _SIDES[agent]
        if side == position.turn:
            board, info = core_of(self._game).observe_one()
            return {"observation": board, "action_mask": info["action_mask"]}
        mask = np.zeros(position.rules.num_actions, np.int8)
        board = _native.with_turn(position, side).observation(**self._game.encoding)
        return {"observation": board, "action_mask": mask}

    def render(self) -> Any:
        return self._game.render()

    def close(self) -> None:
        self._game.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return env, (), self.__getstate__()  # The class has no public name.

    def _record(
        self, actor: str, reward: float, terminated: bool, truncated: bool, info: dict[str, Any]
    ) -> None:
        self.agent_selection, position = _AGENTS[info["to_move"]], self.position
        self.rewards = {agent: reward if agent == actor else 0 - reward for agent in _AGENTS}
        self.terminations = dict.fromkeys(_AGENTS, terminated)
        self.truncations = dict.fromkeys(_AGENTS, truncated)
        self.infos = {
            agent: {
                "to_move": info["to_move"],
                "ball_row": _native.ball_row(position, _SIDES[agent]),
                "illegal": info["illegal"] and agent == actor,
            }
            for agent in _AGENTS
        }
        self._accumulate_rewards()
