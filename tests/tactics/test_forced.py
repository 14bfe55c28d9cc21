"""Forced wins, and the puzzles made of them. tests/proofs compares them with plain searches."""

import gymnasium as gym
import phutball as pb
import pytest
from helpers import ID, assert_ctrl_c_stops, cases
from phutball import tactics


def leaves_a_win(after, side, turns):
    """Whether `side` wins in `turns` more of their own, whatever the other plays now."""
    replies = [after] if after.winner else map(after.play, after.moves())
    return all(
        reply.winner == side if reply.winner else turns and tactics.forced_win(reply, turns=turns)
        for reply in replies
    )


@pytest.mark.parametrize("case", cases("forced.jsonl"), ids=lambda case: case["position"])
def test_cases(case):
    position, turns = pb.Position.parse(case["position"]), case["turns"]
    move = tactics.forced_win(position, turns=case["searched"])
    assert (move is None) == (turns is None)
    if turns:
        good = set(map(position.play, case["moves"]))
        assert position.play(move) in good
        assert tactics.forced_win(position, turns=turns) == move
        assert turns == 1 or tactics.forced_win(position, turns=turns - 1) is None
        afters = set(map(position.play, position.moves()))
        assert {after for after in afters if leaves_a_win(after, position.turn, turns - 1)} == good
        proof = tactics.solve(position, threads=1)
        assert (proof.winner, proof.turns >= turns) == (position.turn, True)


def test_a_finished_game_has_no_win():
    assert tactics.forced_win("h19") is None


def test_a_small_budget_gives_the_same_answer_or_an_error():
    answers = set()
    for nodes in (1, 10, 100, 1000, 10**4, 10**5, 10**6):
        try:
            answers.add(str(tactics.forced_win("9x7 red d6", turns=4, max_nodes=nodes)))
        except pb.BudgetError:
            answers.add("undecided")
    assert answers == {"d7", "undecided"}


@pytest.mark.parametrize(
    ("turns", "rules"),
    [(2, "19x15"), (3, "13x11,must-continue"), (4, "9x5"), (5, "9x5,must-continue"), (None, "9x7")],
)
def test_puzzles_list_every_quickest_win(turns, rules):
    puzzles = tactics.puzzles("forced", count=8, turns=turns, rules=rules)
    assert len({puzzle.position for puzzle in puzzles}) == 8
    assert {puzzle.turns for puzzle in puzzles} == ({turns} if turns else {2, 3, 4})
    assert tactics.puzzles("forced", count=3, turns=turns, rules=rules) == puzzles[:3]
    assert tactics.puzzles("forced", count=3, turns=turns, rules=rules, seed=1) != puzzles[:3]
    for puzzle in puzzles:
        position, left = puzzle.position, puzzle.turns - 1
        assert tactics.forced_win(position, turns=left) is None
        afters = set(map(position.play, position.moves()))
        good = {after for after in afters if leaves_a_win(after, position.turn, left)}
        assert set(map(position.play, puzzle.solutions)) == good
        assert len(puzzle.solutions) == len(good) > 0


def test_puzzles_are_starts():
    puzzles = tactics.puzzles("forced", count=4, turns=2, rules="9x7")
    env = gym.make(ID, start=puzzles)
    env.reset(seed=0)
    assert env.unwrapped.position in [puzzle.position for puzzle in puzzles]
    assert tactics.puzzles("win", count=1)[0].turns is None


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tactics.forced_win("h10", turns=0), ValueError, "turns must be from 1 to 25"),
        (lambda: tactics.forced_win("h10", turns=2.5), TypeError, "turns must be"),
        (lambda: tactics.forced_win("h10", max_nodes=0), ValueError, "max_nodes must be"),
        (lambda: tactics.puzzles("forced", turns=6), ValueError, "turns must be from 2 to 5"),
        (lambda: tactics.puzzles("forced", hops=2), ValueError, "take turns, not hops"),
        (lambda: tactics.puzzles("force", turns=2), ValueError, "the others take hops"),
        (lambda: tactics.puzzles("forced", turns=5, rules="3x3"), pb.BudgetError, "only 0 of 100"),
    ],
)
def test_mistakes(call, error, words):
    with pytest.raises(error, match=words):
        call()


@pytest.mark.parametrize(
    "call", ["forced_win('h10', turns=20, max_nodes=10**15)", "puzzles('forced', turns=5)"]
)
def test_ctrl_c(call):
    assert_ctrl_c_stops("", f"pb.tactics.{call}")
