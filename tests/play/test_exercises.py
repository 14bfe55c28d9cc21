"""Puzzles and proofs on the board."""

import json
import random

import phutball as pb
import pytest
from helpers import press
from phutball import display, tactics


def play(board, move):
    turns = len(board.game.moves)
    press(board, *move.points)
    if len(board.game.moves) == turns:
        press(board, "stop")
    return board.view["status"]


@pytest.mark.parametrize("kind", ["win", "defend", "force", "forced"])
def test_a_puzzle_judges_a_move_and_shows_its_answer_only_when_asked(kind):
    length = {"turns": 2} if kind == "forced" else {}
    (puzzle,) = tactics.puzzles(kind, count=1, rules="11x9", **length)
    board, answer = display.play(puzzle), puzzle.solutions[0]
    wrong = next(move for move in puzzle.position.moves() if move not in puzzle.solutions)
    assert play(board, wrong) == "Not solved"
    press(board, "go", "hint", "review")
    assert len(board.game.moves) == 2
    press(board, "undo")
    words = json.dumps([board.view["message"], board.view["heading"], board._sheet])
    assert "Your task" in words
    assert not any(str(move) in words for move in puzzle.solutions)
    for solution in puzzle.solutions[:20]:
        assert play(board, solution) == "Solved"
        press(board, "undo")
    play(board, wrong)
    assert press(board, "answer").startswith(f"Answer: {answer}.")
    assert (play(board, answer), len(board.games)) == ("Solved", 1)


def test_a_list_of_puzzles_keeps_each_verdict():
    puzzles = tactics.puzzles("win", count=3, rules="9x7")
    board = display.play(puzzles)
    play(board, puzzles[0].solutions[0])
    press(board, "skip")
    play(board, next(puzzles[1].position.moves()))
    press(board, "skip", "skip")
    labels = [game["label"] for game in board.view["games"]]
    assert labels == ["Puzzle 1: solved", "Puzzle 2: not solved", "Puzzle 3: not tried"]
    assert (board.game.position, board.view["keeps"]) == (puzzles[2].position, False)


def test_a_puzzle_that_was_built_wrongly_is_refused():
    wrong = tactics.Puzzle(pb.Position(), (pb.Move("h10"),), 0)
    with pytest.raises(ValueError, match="the ball is there"):
        display.play(wrong)
    board = display.play([*tactics.puzzles("win", count=1), wrong])
    assert "the ball is there" in press(board, "skip")


@pytest.mark.parametrize("text", ["7x5", "7x5 blue ball c6"])
def test_a_proof_steps_like_a_game_and_beats_any_defence(text):
    proof, rng = tactics.solve(text, threads=1), random.Random(0)
    board = display.replay(proof)
    assert board.game.moves == proof.line
    for turn in [*range(len(proof.line) + 1)] * 3:
        board.turn = turn
        press(board, "defend")
        assert board.view["status"] == "Your turn"
        assert board.game.moves == proof.line[: len(board.game.moves)]
        while not board.game.winner:
            play(board, rng.choice(list(board.game.position.moves())))
        assert board.game.winner == proof.winner
        press(board, "line")
        assert (board.view["turn"], board.game.moves) == (turn, proof.line)
    assert f"proved that {proof}" in display.play(proof).view["heading"][1]


def test_a_win_at_once_has_no_defence():
    board = display.replay(tactics.solve("ball h17 men h18"))
    assert not board.view["buttons"]["defend"]
