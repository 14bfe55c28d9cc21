"""What all the environments share: the native batch, its options, spaces and rendering."""

import secrets
from collections.abc import Collection
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import ArrayLike

from phutball import _native
from phutball._drawing.boards import draw
from phutball._native import Position
from phutball._support.encoding import Encoding
from phutball._support.pickles import Versioned
from phutball._support.warn import warn
from phutball.envs._league import League, Opponents, installed, succeeding
from phutball.players.boards import require_board, rules_for

RENDER_MODES = ["ansi", "human", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}
FIXED = {"rules", "start", "opening", "opponent", "plays", "max_turns", "on_illegal"}
FIXED |= {"features", "frame", "shaping", "max_episode_steps", "threads"}
_DEFAULTS = {"num_envs": 1, "autoreset": "Disabled", "max_episode_steps": None, "threads": 1}
"""The options that a single environment does not take."""


class FixedOptions:
    """Warns of an assignment to an option, since the games would take no notice of it."""

    def __setattr__(self, name: str, value: Any) -> None:
        # A user's subclass may have attributes of its own under these names.
        if name in FIXED and type(self).__module__.startswith("phutball."):
            ways = {"start": 'reset(options={"start": ...})', "opponent": "set_opponent(...)"}
            other = f", or {ways[name]}" if name in ways else ""
            warn(
                f"setting {name} has no effect on an environment; make a new one with "
                f"{name}=...{other}",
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
        self._league = self._installed(succeeding(self._league, opponent, weights))

    @property
    def encoding(self) -> Encoding:
        """Its `features` and `frame`, so that `Policy(fn, **encoding)` sees as the agent does."""
        return Encoding(features=self._options["features"], frame=self._options["frame"])

    def _open(self, given: dict[str, Any]) -> None:
        """`given` has the constructor's arguments."""
        options = {name: value for name, value in given.items() if name in (*FIXED, *_DEFAULTS)}
        render_mode, opponent = given["render_mode"], options.pop("opponent")
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(
                f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}"
            )
        self.render_mode = render_mode
        # Until a reset gives another, this is the games' seed and Gymnasium's `np_random_seed`.
        seed = secrets.randbits(63)
        self._np_random, self._np_random_seed = seeding.np_random(seed)
        league = None if opponent is None else succeeding(None, opponent, None)
        rivals = league["players"].values() if league else ()
        options["rules"] = rules_for(rivals, options["rules"], options["start"])
        self._build(seed, **_DEFAULTS | options)
        self._league = league and self._installed(league)

    def _installed(self, league: League) -> League:
        require_board(league["players"].values(), self._options["rules"])
        return installed(league, self._envs)

    def _build(self, seed: int, **options: Any) -> None:
        others = dict(options)
        setup = _native.Setup(*map(others.pop, ("rules", "start", "opening", "max_turns")))
        encoding = Encoding(features=others.pop("features"), frame=others.pop("frame"))
        self._envs = _native.Envs(setup=setup, encoding=encoding, seed=seed, **others)
        self._options: dict[str, Any] = options | {
            "rules": setup.starts[0].rules,
            "start": setup.starts,
        }

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """One game's observation space and action space."""
        rules = self._options["rules"]
        shape = Position(rules=rules).observation(**self.encoding).shape
        return spaces.Box(0, 1, shape, np.int8), spaces.Discrete(rules.num_actions)

    def _draw(self, position: Position) -> Any:
        if self.render_mode == "rgb_array":
            from phutball._drawing.raster import to_array  # It loads Pillow.

            return to_array(draw(position, position, ()))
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


def core_of(env: NativeBacked) -> _native.Envs:
    """For the adapters to other libraries, which step it without Gymnasium's wrapping."""
    return env._envs


def start_option(options: dict[str, Any] | None, known: Collection[str] | None) -> Any:
    """The `start` among reset's options, with a warning of any that are not `known`.

    They are no error, because wrappers add options of their own. With None, all are passed over.
    """
    if options is None:
        return None
    if not hasattr(options, "get"):
        raise TypeError(f"options must be a dict or None, not {type(options).__name__}")
    if known is not None and (unknown := [name for name in options if name not in known]):
        warn(
            f"reset ignores the options {unknown}. It takes {list(known)}; "
            "all others are given when the environment is made.",
        )
    return options.get("start")
