"""Environments for reinforcement learning.

>>> import gymnasium as gym
>>> import phutball
>>> envs = gym.make_vec("phutball/Phutball-v0", num_envs=8, opponent=None)
>>> observations, infos = envs.reset(seed=0)
>>> observations.shape, infos["action_mask"].shape
((8, 3, 19, 15), (8, 294))
"""

import importlib as _importlib

import gymnasium as _gymnasium

from phutball.envs.single import PhutballEnv
from phutball.envs.vector import PhutballVectorEnv

__all__ = ["PhutballEnv", "PhutballVectorEnv"]

_gymnasium.register(
    id="phutball/Phutball-v0",
    entry_point="phutball.envs:PhutballEnv",
    vector_entry_point="phutball.envs:PhutballVectorEnv",
)
_gymnasium.register(
    id="phutball/Ladder-v0",
    entry_point="phutball.envs:PhutballEnv",
    vector_entry_point="phutball.envs:PhutballVectorEnv",
    kwargs={
        "frame": "ball",
        "shaping": 1.0,
        "opponent": "ladder",
        "on_illegal": "replace",
        "plays": "either",
        "opening": 4,
    },
)


def __getattr__(name: str) -> object:
    # These need extras, so they load on first use.
    if name in ("pettingzoo", "sb3"):
        return _importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
