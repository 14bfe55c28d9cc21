"""Phutball for Stable-Baselines3, in the `sb3` extra. `PPO` and `MaskablePPO` take it as it is."""

import time
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from phutball._support.extras import needs
from phutball._support.pickles import Versioned
from phutball.envs._core import FIXED, METADATA, FixedOptions, core_of, start_option
from phutball.envs._league import Opponents
from phutball.envs._sb3_model import BestAction
from phutball.envs.vector import PhutballVectorEnv
from phutball.players import Policy

with needs("sb3"):
    from stable_baselines3.common.callbacks import BaseCallback
    from stable_baselines3.common.vec_env import VecEnv as _VecEnv

__all__ = ["LevelLogger", "VecEnv", "player"]

_Indices = int | Sequence[int] | None


class VecEnv(FixedOptions, Versioned, _VecEnv):  # type: ignore[misc]
    """`num_envs` games against an opponent, stepped in one native call.

    It resets in the same step, and reports each episode's reward and length to the logger, so it
    needs no `VecMonitor`.

    Args:
        id: The environment whose defaults it takes, such as "phutball/Ladder-v0".
        options: Those of `PhutballVectorEnv`, except `autoreset_mode`, `copy=False` and
            `opponent=None`.
    """

    def __init__(
        self, num_envs: int = 1, *, id: str = "phutball/Phutball-v0", **options: Any
    ) -> None:
        options = _defaults(id) | options
        if options.get("opponent", "greedy") is None:
            raise ValueError(
                "opponent=None cannot work with Stable-Baselines3: the sides would alternate, and "
                "its advantage estimate never changes sign. Give an opponent, such as 'greedy'."
            )
        if "autoreset_mode" in options:
            raise TypeError("autoreset_mode cannot be chosen: a VecEnv resets in the same step")
        if not options.get("copy", True):
            raise ValueError(
                "copy=False cannot work with Stable-Baselines3, which reads each observation "
                "again after the next step"
            )
        self._games = games = PhutballVectorEnv(num_envs, autoreset_mode="SameStep", **options)
        self._attributes: list[dict[str, Any]] = [{} for _ in range(num_envs)]
        super().__init__(num_envs, games.single_observation_space, games.single_action_space)
        self.metadata: dict[str, Any] = {**METADATA, **self.metadata}
        self._began, self._returns = time.time(), np.zeros(num_envs)

    def reset(self) -> NDArray[np.int8]:
        self._games.reset(seed=self._seeds)
        for index, options in enumerate(self._options):
            if (start := start_option(options, ["start"])) is not None:
                core_of(self._games).reset([(index, self._seeds[index])], start)
        self._returns[:] = 0
        self._reset_seeds()
        self._reset_options()
        observations, infos = core_of(self._games).observe(True)
        self.reset_infos = _rows(infos)
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(
        self,
    ) -> tuple[NDArray[np.int8], NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        step, ended = core_of(self._games).step(self._actions, True)
        observations, rewards, terminated, truncated, columns = step
        infos: list[dict[str, Any]] = [
            info | {"TimeLimit.truncated": False} for info in _rows(columns)
        ]
        self._returns += rewards
        if ended is not None:
            episodes = ended.indices, ended.lengths, ended.observation, _rows(ended.info)
            seconds = round(time.time() - self._began, 6)
            for index, length, board, info in zip(*episodes, strict=True):
                cut_off = bool(truncated[index] and not terminated[index])
                self.reset_infos[index] = infos[index]
                infos[index] = info | {
                    "terminal_observation": board,
                    "TimeLimit.truncated": cut_off,
                    # What a Monitor would add, and the logger reads.
                    "episode": {
                        "r": round(float(self._returns[index]), 6),
                        "l": length,
                        "t": seconds,
                    },
                }
                self._returns[index] = 0
        if self.render_mode == "human":
            self._games.render()
        done = terminated | truncated
        return observations, rewards.astype(np.float32), done, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """`bool (num_envs, num_actions)`: true for each legal action."""
        return self._games.action_masks()

    def set_opponent(self, opponent: Opponents, *, weights: ArrayLike | None = None) -> None:
        """Play the games that begin from now on against `opponent`, or a list with `weights`."""
        self._games.set_opponent(opponent, weights=weights)

    def env_method(
        self, method_name: str, *args: Any, indices: _Indices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "set_opponent":
            if indices is not None:
                raise ValueError("set_opponent holds for all the games, so it takes no indices")
            self.set_opponent(*args, **kwargs)
            return [None] * self.num_envs
        if method_name not in ("action_masks", "render"):
            raise AttributeError(
                f"the methods are action_masks, render and set_opponent, not {method_name!r}"
            )
        results = getattr(self._games, method_name)(*args, **kwargs)
        return [results[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: _Indices = None) -> list[Any]:
        games, chosen = self._games, list(self._get_indices(indices))
        if attr_name == "position":
            positions = games.positions
            return [positions[index] for index in chosen]
        if attr_name == "action_masks":
            return [lambda index=index: games.action_masks()[index] for index in chosen]
        shared = {
            "render_mode": games.render_mode,
            "metadata": games.metadata,
            "spec": None,
            "encoding": games.encoding,
            "observation_space": games.single_observation_space,
            "action_space": games.single_action_space,
        }
        try:
            return [(shared | self._attributes[index])[attr_name] for index in chosen]
        except KeyError:
            raise AttributeError(f"the environments have no attribute {attr_name!r}") from None

    def set_attr(self, attr_name: str, value: Any, indices: _Indices = None) -> None:
        if attr_name == "opponent":
            raise AttributeError("opponent cannot be changed this way; call set_opponent")
        if attr_name in (*FIXED, "encoding", "num_envs", "position", "render_mode"):
            raise AttributeError(f"{attr_name} cannot be changed; make a new VecEnv")
        for index in self._get_indices(indices):
            self._attributes[index][attr_name] = value

    def env_is_wrapped(self, wrapper_class: type, indices: _Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def get_images(self) -> Sequence[Any]:
        return self._games.render()

    def close(self) -> None:
        self._games.close()


class LevelLogger(BaseCallback):  # type: ignore[misc]
    """A callback for `learn`. It logs the ladder's recent level as `rollout/level_mean`."""

    def __init__(self) -> None:
        super().__init__()

    def _on_step(self) -> bool:
        if levels := [info["level"] for info in self.locals["infos"] if info.get("level")]:
            self.logger.record_mean("rollout/level_mean", sum(levels) / len(levels))
        return True


def player(model: Any, *, name: str | None = None) -> Policy:
    """A `Policy` that plays the legal action which `model` likes best, even if it learned unmasked.

    It holds a copy of the network, so further training does not change it. `Model.export` writes
    it as a file.

    Args:
        model: Such as a `MaskablePPO`, `PPO`, `A2C` or `DQN`. Its environment tells the `features`
            and the `frame`, so give `load` the one that it was trained in. Of the wrappers that
            change observations, only `VecNormalize` is followed.
        name: What ratings, records and datasets call it.
    """
    if not hasattr(model, "get_env"):
        raise TypeError(f"model must be one of Stable-Baselines3's, not {type(model).__name__}")
    if (envs := model.get_env()) is None or not envs.has_attr("encoding"):
        raise ValueError(
            "the model has no phutball environment to tell its features and its frame. Load it "
            'with the one that it learned in, as in load(path, VecEnv(id="phutball/Ladder-v0")).'
        )
    return Policy(BestAction(model), name=name, **envs.get_attr("encoding", 0)[0])


def _defaults(id: str) -> dict[str, Any]:
    """The options that one of our environments is registered with."""
    entry = "phutball.envs:PhutballVectorEnv"
    ours = {
        name: spec for name, spec in gymnasium.registry.items() if spec.vector_entry_point == entry
    }
    if id not in ours:
        raise ValueError(f"id must be one of {list(ours)}, not {id!r}")
    limit = ours[id].max_episode_steps
    return {"max_episode_steps": limit, **ours[id].kwargs}


def _rows(infos: dict[str, Any]) -> list[dict[str, Any]]:
    """A vector `info` as one dict for each game."""
    numbers = (infos[key].tolist() for key in ("to_move", "ball_row", "illegal"))
    rows = [
        {"action_mask": mask, "to_move": to_move, "ball_row": ball_row, "illegal": illegal}
        for mask, to_move, ball_row, illegal in zip(infos["action_mask"], *numbers, strict=True)
    ]
    for key in infos.keys() & {"opponent", "level"}:
        for row, number in zip(rows, infos[key].tolist(), strict=True):
            row[key] = number
    return rows
