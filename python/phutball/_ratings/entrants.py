"""Which of the players in stored games are one, and so share a row of the standings."""

import collections
import dataclasses
import itertools
from collections.abc import Hashable, Iterable, Iterator

import numpy as np

from phutball._native import Rules
from phutball._ratings import notes
from phutball._ratings.elo import elo_argument
from phutball._ratings.games import Games, Numbers, Seat
from phutball.players import Greedy, Player, parse
from phutball.players.fingerprint import Fingerprint
from phutball.players.identity import Identity, name_in
from phutball.players.kinds import traits
from phutball.players.participant import Participant, unnumbered
from phutball.players.text import parse_stored

_MAX_ANCHOR = 10_000


@dataclasses.dataclass
class Entrant:
    """One row of the standings."""

    name: str
    seats: list[Seat]

    @property
    def participants(self) -> list[Participant]:
        return [seat.participant for seat in self.seats if seat.participant]

    @property
    def is_named(self) -> bool:
        return all(participant.is_named for participant in self.participants)

    def is_only(self, identity: Identity) -> bool:
        return {participant.identity for participant in self.participants} == {identity}


def identify(seats: list[Seat], games: Games) -> tuple[list[Entrant], Numbers]:
    """The entrants in order of their first seats, and for each seat the number of its entrant."""
    seats, keys = _keyed(seats)
    codes = {key: code for code, key in enumerate(dict.fromkeys(keys))}
    player_of = np.array([codes[key] for key in keys])
    # Someone who set a player against itself wants to see both sides.
    split = set(player_of[games.red[player_of[games.red] == player_of[games.blue]]].tolist())
    rows: dict[Hashable, list[int]] = collections.defaultdict(list)
    for number, (player, seat) in enumerate(zip(player_of.tolist(), seats, strict=True)):
        rows[player, player in split and seat.name].append(number)
    entrants: list[Entrant] = []
    entrant_of = np.empty(len(seats), np.int64)
    for numbers in rows.values():
        own, entrant_of[numbers] = [seats[number] for number in numbers], len(entrants)
        entrants.append(Entrant(min((seat.name for seat in own), key=len), own))
    _tell_apart(entrants)
    return entrants, entrant_of


def _keyed(seats: list[Seat]) -> tuple[list[Seat], list[Hashable]]:
    """The seats with what their names imply, and a key that is the same for the same player."""
    versions = collections.defaultdict(set)
    for seat in seats:
        if seat.participant and seat.participant.version is not None:
            versions[seat.name].add(seat.participant.version)
    seen: dict[Identity, list[Fingerprint]] = collections.defaultdict(list)

    def key(seat: Seat) -> Hashable:
        if (stored := seat.participant) is None or stored.is_named:
            return seat.name, stored.version if stored and len(versions[seat.name]) > 1 else None
        if not stored.needs_proof:
            return stored.identity, stored.version
        if not (own := stored.fingerprint) or not own.is_steady:
            return seat.run, seat.name
        if not (known := next(filter(own.is_indistinguishable, seen[stored.identity]), None)):
            seen[stored.identity].append(known := own)
        return known

    # Games from records or tables have only a name, which means what it does in the jobs.
    keys, meanings = {}, collections.defaultdict(set)
    for number, seat in enumerate(seats):
        if seat.participant:
            keys[number] = key(seat)
            meanings[seat.name].add(keys[number])
    seats = list(seats)
    for number, seat in enumerate(seats):
        if number not in keys and len(meanings[seat.name]) == 1:
            (keys[number],) = meanings[seat.name]
        elif number not in keys:
            if player := parse_stored(seat.name):
                seats[number] = Seat(seat.name, Participant.of(seat.name, player), seat.run)
            keys[number] = key(seats[number])
    return seats, [keys[number] for number in range(len(seats))]


def _tell_apart(entrants: list[Entrant]) -> None:
    """Give each a name of its own. One that a user chose is the last to change."""
    counts = collections.Counter(entrant.name for entrant in entrants)
    taken = set()
    for entrant in sorted(entrants, key=lambda entrant: not entrant.is_named):
        if counts[entrant.name] > 1 and entrant.participants and entrant.participants[0].version:
            entrant.name = f"{entrant.name} ({entrant.participants[0].version})"
        if entrant.name in taken:
            stem = unnumbered(entrant.name)
            numbered = (f"{stem} #{number}" for number in itertools.count(2))
            entrant.name = next(n for n in numbered if n not in taken and n not in counts)
        taken.add(entrant.name)


def doubts(entrants: list[Entrant]) -> Iterator[str]:
    """Where a row may hold several players, or a player may have several rows."""
    unproved = collections.defaultdict(list)
    for entrant in filter(lambda entrant: entrant.participants, entrants):
        first, *others = stored = entrant.participants
        prints = [p.fingerprint for p in stored if p.fingerprint and p.fingerprint.is_steady]
        if not entrant.is_named:
            if first.needs_proof and not prints:
                unproved[first.identity].append(entrant)
        elif not all(prints[0].matches(other) for other in prints) or any(
            (p.identity, name_in(p.text)) != (first.identity, name_in(first.text)) for p in others
        ):
            texts = notes.listed(list(dict.fromkeys(p.text for p in stored)))
            yield (
                f"different players are stored under the name {entrant.name!r}, and are rated as "
                f"one: {texts}. Give each player a name of its own."
            )
    for alike in unproved.values():
        if len({entrant.seats[0].run for entrant in alike}) > 1:
            yield (
                f"nothing shows whether any of {notes.listed([e.name for e in alike])} are the "
                "same player, so each is rated apart. Give each function a name= when it plays."
            )


def first_greedy(entrants: list[Entrant], among: Iterable[int]) -> int | None:
    """Plain Greedy, under any name, if it is among these."""
    greedy = traits(Greedy()).identity
    return min((number for number in among if entrants[number].is_only(greedy)), default=None)


def anchored(
    entrants: list[Entrant], anchors: Iterable[tuple[object, object]], rules: Rules
) -> dict[int, float]:
    """The ratings that a user fixed, by entrant."""
    fixed: dict[int, float] = {}
    for key, rating in anchors:
        if not isinstance(key, Player | str):
            raise TypeError(f"an anchor must be a player or its name, not {type(key).__name__}")
        value = elo_argument(rating, f"the anchor {str(key)!r}", _MAX_ANCHOR)
        found = next(_candidates(entrants, key, rules), None)
        if found is None:
            names = ", ".join(repr(entrant.name) for entrant in entrants[:20])
            more = ", and others" if len(entrants) > 20 else ""
            raise ValueError(
                f"the anchor {str(key)!r} did not play. The players are {names}{more}."
            )
        if fixed.setdefault(entrants.index(found), value) != value:
            raise ValueError(f"the anchors give {found.name!r} two ratings")
    return fixed


def _candidates(entrants: list[Entrant], key: Player | str, rules: Rules) -> Iterator[Entrant]:
    """Those that an anchor's key may mean, the likeliest first."""
    if isinstance(key, str) or key.name is not None:
        yield from (entrant for entrant in entrants if entrant.name == str(key))
    try:
        player = traits(parse(key))
    except ValueError:
        yield from (e for e in entrants if any(seat.name == key for seat in e.seats))
        return
    alike = [entrant for entrant in entrants if entrant.is_only(player.identity)]
    alike.sort(key=lambda e: (e.is_named, all(seat.name != str(key) for seat in e.seats)))
    if player.code is None or len(alike) == 1:
        yield from alike
    elif player.version is not None:
        yield from (e for e in alike if any(p.version == player.version for p in e.participants))
    elif own := Fingerprint.take(player.code, rules, games=64, batch_size=64):
        for entrant in alike:
            prints = filter(None, (participant.fingerprint for participant in entrant.participants))
            if any(map(own.is_indistinguishable, prints)):
                yield entrant
