"""The files that hold the learned engine's networks."""

import functools
import hashlib
import importlib.resources
import os
from typing import Self

from phutball._native import Network
from phutball._support.files import one_file


class Weights:
    """A network that has been read and checked."""

    def __init__(self, file: bytes, name: str) -> None:
        try:
            self.core = Network(file)
        except ValueError as error:
            raise ValueError(f"{name} {error}") from None
        self.file = file

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        file = one_file(path, "network")
        with file.open("rb") as opened:
            return cls(opened.read(Network.BYTES + 1), str(file))

    @functools.cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.file).hexdigest()[:16]


@functools.cache
def shipped() -> Weights:
    file = importlib.resources.files("phutball").joinpath("engine.network")
    return Weights(file.read_bytes(), str(file))
