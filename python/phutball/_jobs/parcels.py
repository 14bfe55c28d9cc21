"""Tasks that leave out their models' files, which a worker is sent only when it lacks them."""

import contextlib
import dataclasses
import os
import socket
import sys
import threading
from typing import Any, Self

from phutball._jobs.job import Job
from phutball._onnx.network import Network, network_in_use, network_of
from phutball.players import Model, Player
from phutball.players.model import put_together, taken_apart

_MOST_SPARES, _MOST_SPARE_BYTES = 16, 256 << 20
"""What a worker keeps of earlier jobs' files, since `rate` and users' loops send many jobs."""

_kept: dict[str, Network] = {}
_keeping = threading.Lock()


@dataclasses.dataclass(frozen=True)
class Lacking:
    """A worker's answer to a task whose files it has not been sent."""

    worker: str
    """Under Dask, its address."""
    digests: list[str]


@dataclasses.dataclass(frozen=True)
class Parcel:
    """A job with its models taken out, and any of their files."""

    job: Job
    seats: list[Player | tuple[dict[str, Any], str]]
    """Each player, or a model's options and its file's digest."""
    files: tuple[bytes, ...] = ()

    @classmethod
    def of(cls, job: Job) -> tuple[Self, dict[str, bytes]]:
        """One with no files, and those by their digests."""
        seats: list[Player | tuple[dict[str, Any], str]] = list(job.players)
        files = {}
        for seat, player in enumerate(job.players):
            if type(player) is Model:
                options, network = taken_apart(player)
                seats[seat], files[network.digest] = (options, network.digest), network.data
        return cls(dataclasses.replace(job, players=[]), seats), files

    @property
    def digests(self) -> list[str]:
        return list({seat[1]: None for seat in self.seats if isinstance(seat, tuple)})

    def opened(self) -> Job | Lacking:
        """On a worker, the whole job."""
        held = _held(self.files, self.digests)
        if lacking := [digest for digest in self.digests if digest not in held]:
            return Lacking(_worker(), lacking)
        players = [
            put_together(seat[0], held[seat[1]]) if isinstance(seat, tuple) else seat
            for seat in self.seats
        ]
        return dataclasses.replace(self.job, players=players)


def keep(files: tuple[bytes, ...], digests: list[str]) -> None:
    """On a worker, takes files for a job that needs those with these digests."""
    _held(files, digests)


def _held(files: tuple[bytes, ...], digests: list[str]) -> dict[str, Network]:
    """The job's networks that this process has. They become the last that it would forget."""
    held = {network.digest: network for network in map(network_of, files)}
    held |= {digest: found for digest in digests if (found := network_in_use(digest))}
    with _keeping:
        spares = [network for digest, network in _kept.items() if digest not in held]
        while len(spares) > _MOST_SPARES or sum(len(s.data) for s in spares) > _MOST_SPARE_BYTES:
            del spares[0]
        _kept.clear()
        _kept.update({network.digest: network for network in spares} | held)
    return held


def _worker() -> str:
    with contextlib.suppress(KeyError, ValueError):
        return str(sys.modules["distributed"].get_worker().address)
    return f"{socket.gethostname()}:{os.getpid()}"
