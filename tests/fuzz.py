"""Feeds mangled text to every parser. `python tests/fuzz.py 300` runs for five minutes.

A parser must refuse with a ValueError, or give something that it can write and read back.
"""

import contextlib
import random
import sys
import time

import phutball as pb
from phutball import players

POSITION = pb.Position.parse("5x4,must-continue blue jumping ball b3 men a1 c4")
SEEDS = [
    'Title\n[Format "phutball 1"]\n[Start "9x7 blue d4 men d3"]\n[A "b\\"\\u{41}"]\n1... a1',
    "Red: Ada\n1. h11 g9 {x} 2. h10-h12 (y) h11 ; z\n3. *h10 # w\n*",
    "1) h11 $1 (1. j9 {poor :(} ; a)\n) g9 2) h12 {a {b} c}",
    "Game 1\n1. h11 g9 (a\n1. b)\n---\nh9 *h8 *\n\nGame 3\n[Red A]\n[Red B]\n1. a1\n[Result *]",
    "[Rules 5x3]\nb4 a1 jump b5 1-0",
    "h11!? g9 {Red resigns.}\nj11 Blue resigns 1-0\n[Result blue]\na1 resigns",
    '[Format "phutball 2"]\n[Result "red"]\n\n1. h11 {Red resigns.}\nBlue resigns\n',
    str(POSITION),
    str(pb.Position("a0", rules="3x1")),
    str(pb.Position("c6", ["a5"], rules="5x3")),
    POSITION.text,
    "k6-g9–g11",
    "9x7,must-continue",
    "alphabeta:depth=2,noise=0.5",
    "level:3",
]
PIECES = [
    *'\n\r\t -–*@.o,;:#{}()[]"“\\=xihaz0129é\u00a0\ufeff\u2028\ud800\x00İ²',
    *["99999999999999999999", "26", "25x25", "stop", "jumping", "men", "red", "1e999", "\\u{"],
]
FORMS = [
    (pb.Game.parse, lambda game: game.text),
    (pb.Game.parse_all, lambda games: "".join(game.text for game in games)),
    (pb.Position.parse, str),
    (pb.Position.parse, lambda position: position.text),
    (pb.Move, str),
    (pb.Rules.parse, str),
    (players.parse, str),
]


def mangled(rng):
    text = rng.choice(SEEDS)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        at, other = rng.randint(0, len(text)), rng.choice(SEEDS)
        piece = rng.choice(["", rng.choice(PIECES), other[rng.randrange(len(other)) :][:20]])
        text = text[:at] + piece * rng.choice([1, 1, 1, 30]) + text[at + rng.choice([0, 1, 5]) :]
    return text


def check(text):
    """How many of the parsers take the text."""
    taken = 0
    for read, write in FORMS:
        value = None
        with contextlib.suppress(ValueError):
            value = read(text)
        if value is not None:
            assert read(write(value)) == value
            assert write(read(write(value))) == write(value)  # Comments too.
            taken += 1
    return taken


if __name__ == "__main__":
    rng, end, count = random.Random(), time.monotonic() + float(sys.argv[1]), 0
    while time.monotonic() < end:
        text, count = mangled(rng), count + 1
        try:
            check(text)
        except BaseException as error:
            sys.exit(f"{text!r} gave {error!r}")
    print(f"{count:,} texts, no fault")
