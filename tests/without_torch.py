"""Lets `phutball.envs.sb3` be imported, though not used, where PyTorch is not installed."""

import contextlib
import sys
import types
from unittest import mock


@contextlib.contextmanager
def stable_baselines3():
    import phutball.envs

    names = [f"stable_baselines3.common.{module}" for module in ("vec_env", "callbacks")]
    bases = types.SimpleNamespace(
        **{name: type(name, (), {}) for name in ("VecEnv", "BaseCallback")}
    )
    # The module that is built on this stand-in must not outlive it.
    with mock.patch.dict(vars(phutball.envs)):
        sys.modules.update(dict.fromkeys(names, bases))
        try:
            yield
        finally:
            for name in names:
                del sys.modules[name]
            sys.modules.pop("phutball.envs.sb3", None)
