"""`tactics.solve`, its proofs and its command. tests/proofs tests the checker."""

import functools
import json
import pickle
import random
import sys

import phutball as pb
import pytest
from helpers import HERE, assert_ctrl_c_stops, cli, megabytes_taken
from phutball import players, tactics
from reference import random_position, random_walk


@functools.cache
def solved(text):
    return tactics.solve(text, threads=1)


@pytest.mark.parametrize("opponent", ["random", "greedy", "engine:nodes=300,noise=0.1"])
@pytest.mark.parametrize("rules", ["11x11", "11x9,must-continue"])
def test_it_beats_every_player_in_time(rules, opponent):
    proof = solved(rules)
    games = pb.selfplay(games=30, red=players.Function(proof.choose), blue=opponent, rules=rules)
    assert {game.winner for game in games} == {proof.winner} == {"red"}
    assert max(len(game.moves) for game in games) <= 2 * proof.turns


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("9x9", "red"),
        ("11x7,must-continue blue d6", "blue"),
        ("9x7 red d3", "blue"),
        ("9x7 blue jumping d5 men d4", "blue"),
        ("7x5,must-continue blue jumping c6 men c7", "red"),
    ],
)
def test_the_main_line_is_a_game_that_it_wins(text, winner, threads):
    proof = tactics.solve(text, threads=threads)
    proof.check()
    end = functools.reduce(pb.Position.play, proof.line, proof.position)
    assert (proof.position, proof.winner, end.winner) == (pb.Position.parse(text), winner, winner)
    assert len(proof.line) <= 2 * proof.turns + (proof.position.turn != winner)


def test_it_can_be_played_an_action_at_a_time():
    proof, rng, resumed = solved("11x9"), random.Random(0), 0
    for game in range(30):
        position = proof.position
        while not position.winner:
            if position.turn == proof.winner:
                resumed += position.is_jumping
                position = position.step(position.actions(proof.choose(position))[0])
            else:
                defender = players.Engine(nodes=50, noise=0.1)
                position = position.play(defender.choose(position, seed=rng.randrange(1000) + game))
        assert position.winner == proof.winner
    assert resumed > 30


def test_one_thread_always_finds_the_same_proof():
    first, second = (tactics.solve("11x9", threads=1) for _ in range(2))
    assert pickle.dumps(first) == pickle.dumps(second)


def test_the_quick_rows_of_the_manuals_tables():
    lines = (HERE.parent / "docs" / "guides" / "proofs.md").read_text("utf-8").splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines]
    quick = [row for row in rows if len(row) == 11 and row[5] in ("0.0", "0.1")]
    assert len(quick) > 10
    for name, *cells in quick:
        board, ball = (name, "") if "x" in name else ("13x13", name)
        for option, (winner, first, turns, size, _) in (
            ("", cells[:5]),
            (",must-continue", cells[5:]),
        ):
            proof = solved(f"{board}{option} {ball}")
            assert (winner, turns, size) == (
                proof.winner.title(),
                str(proof.turns),
                f"{proof.size:,}",
            )
            assert first == (str(proof.line[0]) if winner == "Red" else "any")


def test_it_pickles():
    proof = solved("11x11")
    copy = pickle.loads(pickle.dumps(proof))
    copy.check()
    assert (repr(copy), copy.size, copy.line) == (repr(proof), proof.size, proof.line)


def test_a_spoiled_pickle_is_refused_or_fails_the_check():
    file = solved("7x5")._state()["file"]
    for spoiled, words in [(file[:-1], "damaged"), (b"\x02" + file[1:], "upgrade")]:
        with pytest.raises(ValueError, match=words):
            pb._native.Proof(spoiled)
    moved = pickle.loads(pickle.dumps(solved("7x5")).replace(b"ball c4", b"ball c3"))
    with pytest.raises(ValueError, match="the proof is wrong: it does not begin at"):
        moved.check()


@pytest.mark.parametrize(
    ("position", "words"),
    [
        ("9x7 red d2", "9x7 red ball d2 is outside the proof"),
        ("red d2", "9x7 red ball d2 is outside the proof"),
        ("9x7 blue d5", "has moves for red, and blue is to move"),
        ("9x7 d9", "the game is over"),
        (pb.Position(), "the proof is for 9x7"),
        ("9x7,must-continue d5", "must-continue"),
    ],
)
def test_a_position_outside_it(position, words):
    with pytest.raises(ValueError, match=words):
        solved("9x7").choose(position)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"max_nodes": 1000}, pb.BudgetError, "within 1000 nodes"),
        ({"seconds": 0.05}, pb.BudgetError, "within 0.05 seconds"),
        ({"max_megabytes": 1}, pb.BudgetError, "within 1 MB of memory"),
        ({"seconds": -1}, ValueError, "seconds must be"),
        ({"max_nodes": 0}, ValueError, "max_nodes must be"),
        ({"max_megabytes": 0}, ValueError, "max_megabytes must be"),
        ({"threads": "2"}, TypeError, "threads must be"),
    ],
)
def test_limits(options, error, words):
    with pytest.raises(error, match=words):
        tactics.solve("19x15", **options)


def test_what_cannot_be_solved():
    with pytest.raises(ValueError, match="the game is over"):
        tactics.solve("h19")
    with pytest.raises(TypeError, match=r"call tactics\.solve"):
        tactics.Proof()


@pytest.mark.parametrize("rules", ["19x15", "25x25,must-continue"])
def test_a_crowded_board_ends_in_an_answer_or_an_error(rules):
    rng, ends = random.Random(2), set()
    for density in (0.2, 0.25, 0.3, 0.4, 0.6, 1) * 3:
        for position in random_walk(rng, random_position(rng, pb.Rules.parse(rules), density), 2):
            if position.winner:
                continue
            try:
                win = tactics.forced_win(position, max_nodes=300_000)
                proof = tactics.solve(position, max_nodes=20_000)
            except pb.BudgetError:
                ends.add("undecided")
            else:
                proof.check()
                assert not win or proof.winner == position.turn
                ends.add("proved")
    assert ends == {"undecided", "proved"}


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_it_stays_in_its_memory():
    solve = "pb.tactics.solve('19x15', max_megabytes=10, threads=1)"
    assert 5 < megabytes_taken(f"with contextlib.suppress(pb.BudgetError): {solve}") < 10 + 40


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c(threads):
    assert_ctrl_c_stops("", f"pb.tactics.solve('19x15', seconds=600, threads={threads})")


def test_the_bar(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    for shown in (None, False):
        with pytest.raises(pb.BudgetError):
            tactics.solve("19x15", seconds=0.8, progress=shown)
        assert ("patterns" in capsys.readouterr().err) == (shown is None)


def solve(*arguments):
    return json.loads(cli("solve", *arguments, "--json").stdout)


def test_the_command_proves():
    proof = solved("9x7")
    line = list(map(str, proof.line))
    assert solve("9x7", "--threads", 1) == {
        "position": "9x7 red ball d5",
        "winner": "red",
        "turns": proof.turns,
        "move": line[0],
        "line": line,
        "size": proof.size,
    }
    assert solve("red d3", "--rules", "9x7")["move"] is None
    assert solve("h1")["winner"] == "blue"
    text = cli("solve", "9x7", "--threads", 1).stdout
    assert all(part in text for part in (str(proof), " ".join(line), "patterns, checked"))


def test_the_command_decides_a_length():
    position = {"position": "9x7 red ball d6"}
    assert solve("9x7 d6", "--turns", 9) == position | {"winner": "red", "turns": 4, "move": "d7"}
    assert solve("9x7 d6", "--turns", 3) == position | dict.fromkeys(["winner", "turns", "move"])
    assert "red cannot force a win within 3 turns" in cli("solve", "9x7 d6", "--turns", 3).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--max-nodes", 100], "no win was proved"),
        (["--turns", 9, "--seconds", 0.01], "still undecided"),
        (["--turns", 26], "turns must be from 1 to 25"),
        (["--threads", 0], "threads must be"),
    ],
)
def test_the_command_fails_clearly(arguments, words):
    result = cli("solve", "h10", *arguments)
    assert (result.exit_code, result.stdout, words in result.stderr) == (1, "", True)
