"""What all the environments share: the native batch, its options, spaces and rendering."""

import secrets
from typing import Any

import numpy as np
from gymnasium import spaces

from phutball import _native, players
from phutball._native import Position
from phutball._pickles import Versioned

RENDER_MODES = ["ansi", "human", "rgb_array"]
METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}


class NativeBacked(Versioned):
    """Owns a native batch, and pickles it with everything else."""

    render_mode: str | None

    def _open(self, *, render_mode: str | None, **options: Any) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(
                f"render_mode must be None or one of {RENDER_MODES}, not {render_mode!r}"
            )
        self.render_mode = render_mode
        self._build(**options)

    def _build(
        self,
        *,
        rules: Any,
        start: Any,
        opening: int,
        max_turns: int,
        opponent: players.Player | str | None,
        plays: str,
        on_illegal: str,
        num_envs: int = 1,
        autoreset: str = "Disabled",
        max_episode_steps: int | None = None,
        threads: int | None = 1,
    ) -> None:
        setup = _native.Setup(rules, start, opening, max_turns)
        opponent = None if opponent is None else players.parse(opponent)
        batch: dict[str, Any] = {
            "plays": plays,
            "on_illegal": on_illegal,
            "num_envs": num_envs,
            "autoreset": autoreset,
            "max_episode_steps": max_episode_steps,
            "threads": threads,
        }
        self._envs = _native.Envs(
            setup=setup,
            opponent=None if opponent is None else opponent._core(),
            seed=secrets.randbits(64),
            **batch,
        )
        self._options: dict[str, Any] = {
            "rules": setup.rules,
            "start": setup.starts,
            "opening": opening,
            "max_turns": max_turns,
            "opponent": opponent,
            **batch,
        }

    def _spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """One game's observation space and action space."""
        rules = self._options["rules"]
        return spaces.Box(0, 1, rules.observation_shape, np.int8), spaces.Discrete(
            rules.num_actions
        )

    def _draw(self, position: Position) -> Any:
        if self.render_mode == "rgb_array":
            from phutball.display import board

            return board(position).to_array()
        if self.render_mode == "human":
            print(position, end="\n\n")
        return str(position) if self.render_mode == "ansi" else None

    def _state(self) -> dict[str, Any]:
        return {**vars(self), "_envs": self._envs.save()}

    def _restore(self, state: dict[str, Any]) -> None:
        super()._restore(state)
        self._build(**state["_options"])
        self._envs.load(state["_envs"])


def start_option(options: dict[str, Any] | None) -> Any:
    """The `start` among reset's options. Wrappers add keys of their own, so others are ignored."""
    if options is not None and not hasattr(options, "get"):
        raise TypeError(f"options must be a dict or None, not {type(options).__name__}")
    return None if options is None else options.get("start")
