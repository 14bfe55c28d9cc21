"""Making sure that a job's games are all of the same players, in a folder and on every worker."""

import dataclasses
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phutball._jobs.job import Job
from phutball._native import Position
from phutball._support.warn import warn
from phutball.datasets.dataset import dataset_of
from phutball.datasets.scan import differences
from phutball.datasets.selection import Selection
from phutball.datasets.shard import Settings, Shard, is_collection
from phutball.players import fingerprint
from phutball.players.kinds import traits
from phutball.players.participant import KEYS, Participant
from phutball.players.traits import Code

_MOST_POSITIONS = 4096
_REPLAY_SECONDS = 5
"""A slow function is asked about no more stored positions once it has taken this long."""
_GAMES_AT_ONCE = 4


def recognised(job: Job, path: Path, found: Settings) -> Job:
    """The job, if a folder with these settings is its own as far as text can tell."""
    if is_collection(found):
        raise ValueError(
            f"{path} holds games that were chosen and saved, so no job can add to it. "
            "Play into another folder, and join the two with Dataset.concat."
        )
    given, stored = job, Participant.all_in(found)
    if job.starts_in_turn and "starts_in_turn" not in found:
        job = dataclasses.replace(job, starts_in_turn=False, opening=job.former_opening)
    pairs = list(zip(stored, job.participants, strict=False))
    are_alike = len(stored) == len(job.players) and all(_are_alike(*pair) for pair in pairs)
    ignored = KEYS if are_alike else KEYS - {"names", "players"}
    theirs, ours = ({k: v for k, v in s.items() if k not in ignored} for s in (found, job.settings))
    if theirs != ours:
        raise ValueError(
            f"{path} holds games with other settings: there, {differences(theirs, ours)}. "
            "Use those, or another folder."
        )
    for before, now in pairs:
        _require_same_versions(path, before, now)
    if job is not given and (job.opening != given.opening or len(job.starts) > 1):
        warn(
            f"{path} was begun by a release that drew each start at random, and added "
            f"{job.opening[0]} men to it, so it goes on that way. In a new folder, each start is "
            "played in turn."
        )
    return job


def _are_alike(before: Participant, now: Participant) -> bool:
    theirs, ours = dataclasses.replace(before.identity, play_version=now.play_version), now.identity
    if now.version is not None:
        theirs, ours = theirs.with_any_function, ours.with_any_function
    return theirs == ours and before.is_called_like(now)


def _require_same_versions(path: Path, before: Participant, now: Participant) -> None:
    if before.play_version != now.play_version:
        raise ValueError(
            f"{path} holds games of a release in which {now.identity.kind} played differently "
            f"(play version {before.play_version}, not {now.play_version}). They can be read as "
            "ever, but new games need another folder."
        )
    if before.version not in (None, now.version):
        raise ValueError(
            f"{path} holds games of {now.name!r} at version={before.version!r}, not "
            f"{now.version!r}. Give that version if it is the same player, or use another folder."
        )


def examined(job: Job, from_worker: Sequence[fingerprint.Fingerprint | None] | None) -> Job:
    """The job with its functions' fingerprints. `from_worker` has them as another process does."""
    participants = []
    for seat, participant in enumerate(job.participants):
        own = traits(job.players[seat])
        # A lone function is never rated, and its stored moves are all that a folder needs.
        is_lone = len(job.players) == 1 and own.code is not None and own.code.gives == "move"
        found = None if is_lone and from_worker is None else job.fingerprint(seat)
        if found and found.depends_on_batch:
            warn(
                f"the answer of {participant.name!r} for a position depends on the other "
                "positions in its batch, so its games depend on batch_size. If it has BatchNorm, "
                "call net.eval() first."
            )
        if from_worker is not None and (theirs := from_worker[seat]):
            if not own.is_sent_whole and not (found and found.is_steady):
                why = "it answers at random" if found else "it fails here"
                raise ValueError(
                    f"the workers load {participant.name!r} for themselves, and their copies "
                    f"cannot be compared with this one, because {why}. If they are all the same, "
                    f"{_vouch(participant)}."
                )
            found = found or theirs  # It may need a device that only the workers have.
        participants.append(dataclasses.replace(participant, fingerprint=found))
    sent = job.sent if from_worker is None else participants
    return dataclasses.replace(job, participants=participants, sent=sent, is_examined=True)


def verified(job: Job, path: Path, held: list[Shard]) -> Job:
    """The job under the folder's own settings, if its functions are those that played there."""
    stored = Participant.all_in(held[0].settings)
    for seat, (before, now) in enumerate(zip(stored, job.participants, strict=True)):
        if now.needs_proof and (doubt := _doubt(job, seat, before, held)):
            raise ValueError(
                f"{path} holds games of {now.name!r}, {doubt}. If it has changed, use another "
                f"folder. If you know that it is the same player, {_vouch(now)}."
            )
        stored[seat] = dataclasses.replace(before, version=now.version)
    return dataclasses.replace(job, participants=stored)


def _vouch(participant: Participant) -> str:
    kind = participant.identity.kind.title()
    return f'vouch for it with a version, as in players.{kind}(..., version="v1")'


def _doubt(job: Job, seat: int, before: Participant, held: list[Shard]) -> str | None:
    """Why a function cannot be taken for the one that played a folder's games."""
    then, now = before.fingerprint, job.participants[seat].fingerprint
    if not all(found.is_steady for found in (then, now) if found):
        return "whose answers vary for one position, and so cannot be checked"
    if then and now and not then.matches(now):
        return "which answers differently now"
    code = traits(job.players[seat]).code
    if code is None or code.gives == "evaluation":
        return None if then and now else "whose evaluator's answers cannot be compared"
    asked = slips = 0
    deadline, size = time.monotonic() + _REPLAY_SECONDS, min(job.games, job.batch_size)
    for positions, played in _stored_choices(job, seat, code, held):
        found = fingerprint.answers(code, positions, min(size, len(positions)))
        asked, slips = asked + len(positions), slips + int((found[:, 0] != played).sum())
        is_enough = asked >= _MOST_POSITIONS or (asked >= 100 and time.monotonic() > deadline)
        if is_enough or slips > fingerprint.slips_allowed(2 * _MOST_POSITIONS):
            break
    if slips > fingerprint.slips_allowed(asked):
        return f"which now plays another move in {slips:,} of {asked:,} of their positions"
    return None


def _stored_choices(
    job: Job, seat: int, code: Code, held: list[Shard]
) -> Iterator[tuple[list[Position], Any]]:
    """The positions in which a player moved, and what it played, from all over the folder."""
    numbers = np.concatenate([np.arange(shard.first, shard.end) for shard in held])
    sides = (np.array(job.pairings) == seat)[numbers % len(job.pairings)]
    own = np.random.default_rng(0).permutation(np.flatnonzero(sides.any(axis=1)))[:256]
    data = dataset_of(Selection.whole(held))
    for first in range(0, len(own), _GAMES_AT_ONCE):
        chosen = own[first : first + _GAMES_AT_ONCE]
        if code.gives == "actions":
            assert code.encoding is not None
            for batch in data[chosen].batches(_MOST_POSITIONS, frame=code.encoding["frame"]):
                if (rows := sides[chosen[batch.games], batch.positions.turns]).any():
                    yield list(batch.positions[rows]), batch.actions[rows]
            continue
        for index in chosen:
            line = data[index].positions[:_MOST_POSITIONS]
            turns = [t for t, at in enumerate(line[:-1]) if sides[index, int(at.turn == "blue")]]
            yield [line[t] for t in turns], [fingerprint.move_code(line[t + 1]) for t in turns]
