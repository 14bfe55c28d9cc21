"""Lets `phutball.envs.sb3` be imported, though not used, where PyTorch is not installed."""

import contextlib
import sys
import types
from unittest import mock


@contextlib.contextmanager
def stable_baselines3():
    import phutball.envs

    name = "stable_baselines3.common.vec_env"
    base = types.SimpleNamespace(VecEnv=type("VecEnv", (), {}))
    # The module that is built on this stand-in must not outlive it.
    with mock.patch.dict(vars(phutball.envs)):
        sys.modules[name] = base
        try:
            yield
        finally:
            del sys.modules[name]
            sys.modules.pop("phutball.envs.sb3", None)
