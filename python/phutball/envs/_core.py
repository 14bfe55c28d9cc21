"""What all the environments share: the native batch, its options, spaces and rendering."""

import secrets
import warnings
from collections.abc import Collection
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import ArrayLike

from phutball import _native
from phutball._native import Position
from phutball._support.pickles import Versioned
from phutball.envs._league import League, Opponents, installed, succeeding

RENDER_MODES = ["ansi", "human", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}
_FIXED = {"rules", "start", "opening", "opponent", "plays", "max_turns", "on_illegal"}
_FIXED |= {"features", "max_episode_steps", "threads"}


class FixedOptions:
    """Warns of an assignment to an option, since the games would take no notice of it."""

    def __setattr__(self, name: str, value: Any) -> None:
        # A user's subclass may have attributes of its own under these names.
        if name in _FIXED and type(self).__module__.startswith("phutball."):
            ways = {"start": 'reset(options={"start": ...})', "opponent": "set_opponent(...)"}
            other = f", or {ways[name]}" if name in ways else ""
            warnings.warn(
                f"setting {name} has no effect on an environment; make a new one with "
                f"{name}=...{other}",
                stacklevel=2,
            )
        super().__setattr__(name, value)


class NativeBacked(FixedOptions, Versioned):
    """Owns a native batch, and pickles it with everything else."""

    render_mode: str | None
    _np_random: np.random.Generator | None
    _np_random_seed: int | None
    _league: League | None

    def set_opponent(self, opponent: Opponents, *, weights: ArrayLike | None = None) -> None:
        """Play the games that begin from now on against `opponent`, or one drawn from a list.

        Games under way keep theirs. `weights` are in proportion to the chances; by default equal.
        """
        if self._league is None or opponent is None:
            raise ValueError(
                "an environment cannot change between self-play (opponent=None) and play against "
                "an opponent; make a new one"
            )
        self._league = installed(succeeding(self._league, opponent, weights), self._envs)

    def _open(self, *, render_mode: str | None, opponent: Opponents | None, **options: Any) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(
                f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}"
            )
        self.render_mode = render_mode
        # Until a reset gives another, this is the games' seed and Gymnasium's `np_random_seed`.
        seed = secrets.randbits(63)
        self._np_random, self._np_random_seed = seeding.np_random(seed)
        self._build(seed, **options)
        self._league = (
            None if opponent is None else installed(succeeding(None, opponent, None), self._envs)
        )

    def _build(
        self,
        seed: int,
        *,
        rules: Any,
        start: Any,
        opening: int,
        max_turns: int,
        plays: str,
        on_illegal: str,
        features: Any = None,
        num_envs: int = 1,
        autoreset: str = "Disabled",
        max_episode_steps: int | None = None,
        threads: int | None = 1,
    ) -> None:
        setup = _native.Setup(rules, start, opening, max_turns)
        batch: dict[str, Any] = {
            "plays": plays,
            "on_illegal": on_illegal,
            "num_envs": num_envs,
            "autoreset": autoreset,
            "max_episode_steps": max_episode_steps,
            "threads": threads,
        }
        self._envs = _native.Envs(setup=setup, seed=seed, encoding={"features": features}, **batch)
        self._options: dict[str, Any] = {
            "rules": setup.rules,
            "start": setup.starts,
            "opening": opening,
            "max_turns": max_turns,
            "features": features,
            **batch,
        }

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """One game's observation space and action space."""
        rules = self._options["rules"]
        shape = Position(rules=rules).observation(features=self._options["features"]).shape
        return spaces.Box(0, 1, shape, np.int8), spaces.Discrete(rules.num_actions)

    def _draw(self, position: Position) -> Any:
        if self.render_mode == "rgb_array":
            from phutball.display import board

            return board(position).to_array()
        if self.render_mode == "human":
            print(position, end="\n\n")
        return str(position) if self.render_mode == "ansi" else None

    def _state(self) -> dict[str, Any]:
        return {**vars(self), "_envs": self._envs.save(), "_opponents": self._envs.save_opponents()}

    def _restore(self, state: dict[str, Any]) -> None:
        opponents = state.pop("_opponents")
        super()._restore(state)
        self._build(0, **self._options)
        self._envs.load(state["_envs"], opponents)
        if self._league is not None:
            self._league = installed(self._league, self._envs)


def start_option(options: dict[str, Any] | None, known: Collection[str] | None) -> Any:
    """The `start` among reset's options, with a warning of any that are not `known`.

    They are no error, because wrappers add options of their own. With None, all are passed over.
    """
    if options is None:
        return None
    if not hasattr(options, "get"):
        raise TypeError(f"options must be a dict or None, not {type(options).__name__}")
    if known is not None and (unknown := [name for name in options if name not in known]):
        warnings.warn(
            f"reset ignores the options {unknown}. It takes {list(known)}; "
            "all others are given when the environment is made.",
            stacklevel=3,
        )
    return options.get("start")
