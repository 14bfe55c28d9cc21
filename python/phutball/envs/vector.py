"""Many games as a Gymnasium vector environment."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Literal

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from phutball._native import Position, Rules
from phutball._support.docstrings import with_args
from phutball._support.encoding import Frame
from phutball.envs._core import METADATA, NativeBacked, start_option
from phutball.envs._league import Opponents
from phutball.envs.single import PhutballEnv
from phutball.tactics.puzzle import Starts

_Infos = dict[str, Any]


@with_args(PhutballEnv.__doc__)
class PhutballVectorEnv(NativeBacked, VectorEnv[NDArray[np.int8], Any, NDArray[Any]]):
    """What `gymnasium.make_vec` builds, for either id: one native call a step.

    It equals `SyncVectorEnv` of `PhutballEnv`, step for step. Observations are `int8 (num_envs,
    planes, rows, cols)`, each as its mover sees it.

    Args:
        num_envs: How many games it holds, up to 1,048,576.
        autoreset_mode: Any `AutoresetMode`, or its name.
        max_episode_steps: The agent's actions after which an episode is truncated, as in
            `TimeLimit`. -1 also means no limit.
        threads: The most threads to use; by default, one for each core. Up to 2,048 games use one
            without an opponent, 512 against Random or Greedy, and 256 with `features`.
        copy: With False, every `reset` and `step` returns the same two arrays of observations and
            masks, and the next one overwrites them whole. All other arrays are new, as are
            `final_obs` and the mask of a partial reset.
        disable_env_checker: Taken as `gymnasium.make` takes it. There is no checker to disable.
    """

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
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
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int | None = None,
        copy: bool = True,
        disable_env_checker: bool | None = None,
    ) -> None:
        if isinstance(max_episode_steps, Integral) and int(max_episode_steps) == -1:
            max_episode_steps = None
        if not isinstance(copy, bool | np.bool_):
            raise TypeError(f"copy must be True or False, not {type(copy).__name__}")
        self.copy = bool(copy)
        self.autoreset_mode = _autoreset_mode(autoreset_mode)
        self._open(locals() | {"autoreset": self.autoreset_mode.value})
        self.num_envs = int(num_envs)
        self.metadata = {**METADATA, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = self._spaces()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[NDArray[np.int8], _Infos]:
        """Begin episodes: everywhere, or where `options["reset_mask"]` is true.

        An integer seed gives environment `i` the seed `seed + i`. `options["start"]` replaces
        `start` for these episodes.
        """
        start, seeds = start_option(options, ["start", "reset_mask"]), self._seeds(seed)
        mask = self._reset_mask(options)
        self._envs.reset([(int(index), seeds[index]) for index in np.flatnonzero(mask)], start)
        if isinstance(seed, Integral):
            super().reset(seed=int(seed))
        if self.render_mode == "human":
            self.render()
        observations, infos = self._envs.observe(self.copy)
        if not mask.all():
            infos = self._scatter({key: values[mask] for key, values in infos.items()}, mask)
        return observations, infos

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[np.int8], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], _Infos]:
        """Play `actions`, which are integers `(num_envs,)`. A refused step changes no game."""
        step, ended = self._envs.step(actions, self.copy)
        if ended is not None:
            (_, _, terminated, truncated, infos), indices = step, ended.indices
            infos["final_obs"] = np.full(self.num_envs, None)
            for index, observation in zip(indices, ended.observation, strict=True):
                infos["final_obs"][index] = observation
            infos["final_info"] = self._scatter(ended.info, indices)
            infos["_final_obs"] = terminated | truncated
            infos["_final_info"] = terminated | truncated
        if self.render_mode == "human":
            self.render()
        return step

    def action_masks(self) -> NDArray[np.bool_]:
        """A new `bool (num_envs, num_actions)` array, the same as `infos["action_mask"]`."""
        masks: NDArray[np.int8] = self._envs.observe(True)[1]["action_mask"]
        return masks.view(np.bool_)

    def sample_actions(self) -> NDArray[np.int64]:
        """`int64 (num_envs,)`: a uniform draw from each game's legal actions, seeded by `reset`."""
        return self._envs.sample_actions()

    @property
    def positions(self) -> tuple[Position, ...]:
        """The positions now, which are never flipped."""
        return self._envs.positions

    def render(self) -> tuple[Any, ...]:
        """Each position, as `render_mode` asks."""
        return tuple(self._draw(position) for position in self.positions)

    def _seeds(self, seed: Any) -> list[int | None]:
        if isinstance(seed, Integral) and not isinstance(seed, bool):
            return [int(seed) + index for index in range(self.num_envs)]
        if not isinstance(seed, Sequence | np.ndarray):
            return [seed] * self.num_envs  # None, or a mistake that the core names.
        if len(seed) != self.num_envs:
            raise ValueError(f"a list of seeds must have {self.num_envs} entries, not {len(seed)}")
        return list(seed)

    def _reset_mask(self, options: dict[str, Any] | None) -> NDArray[np.bool_]:
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if mask.dtype != np.bool_:
            raise TypeError(f"reset_mask must have dtype bool, not {mask.dtype}")
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have shape ({self.num_envs},), not {mask.shape}")
        return mask

    def _scatter(self, infos: _Infos, rows: Any) -> _Infos:
        """Infos about some of the environments as full-length arrays, zero elsewhere."""
        full = {}
        for key, values in infos.items():
            full[key] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            full[key][rows] = values
        return full


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    for known in AutoresetMode:
        if mode in (known, known.value, known.name, known.name.lower()):
            return known
    names = ", ".join(repr(known.value) for known in AutoresetMode)
    raise ValueError(f"autoreset_mode must be an AutoresetMode or one of {names}, not {mode!r}")
