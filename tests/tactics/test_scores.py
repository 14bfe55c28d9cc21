"""The frozen suite, and scoring players. `tests/suite` checks the suite's answers."""

import collections
import json
import pickle
import shutil

import numpy as np
import phutball as pb
import pytest
from helpers import assert_ctrl_c_stops, cli, last_legal
from phutball import players, tactics
from phutball.tactics import Puzzle, score, suites


@pytest.fixture(scope="module")
def suite():
    return tactics.suite("19x15-v1")


def test_the_suite_never_changes(suite):
    assert (
        suites.CHECKSUMS["19x15-v1"]
        == "fe6f67560e91953435357ca9c55e7f5005548d2d58142a41f9ceb387b3809732"
    )
    assert collections.Counter((puzzle.kind, puzzle.turns) for puzzle in suite) == {
        ("win", 1): 150,
        ("defend", 1): 250,
        ("forced", 2): 250,
        ("forced", 3): 250,
        ("forced", 4): 200,
        ("forced", 5): 100,
    }
    assert len({puzzle.position.observation().tobytes() for puzzle in suite}) == 1200
    assert 500 < sum(puzzle.position.turn == "red" for puzzle in suite) < 700
    assert suites.parse(suites.written(suite)) == suite


def test_an_altered_or_unknown_suite_is_refused(monkeypatch, tmp_path):
    folder = suites.importlib.resources.files("phutball.tactics")
    with open(shutil.copy(folder / "19x15-v1.tsv", tmp_path), "a") as file:  # noqa: PTH123
        file.write("\n")
    monkeypatch.setattr(suites.importlib.resources, "files", lambda _: tmp_path)
    with pytest.raises(ValueError, match=r"19x15-v1.tsv has been altered"):
        tactics.suite("19x15-v1")
    with pytest.raises(ValueError, match=r"no suite '../v2'; the suites are \['19x15-v1'\]"):
        tactics.suite("../v2")


def test_simple_habits_do_not_solve_it(suite):
    assert (
        max(score(habit, suite).solved for habit in ("greedy", players.Policy(last_legal))) < 0.35
    )
    # No one action, taken beside the ball wherever that is, solves a tenth.
    counts = collections.Counter(
        action
        for puzzle in suite
        for action in {puzzle.position.actions(m, frame="ball")[0] for m in puzzle.solutions}
        if action < 285
    )
    assert max(counts.values()) < 120


def test_each_rung_beats_the_one_four_below(suite):
    solved = [score(f"level:{level}", suite).solved for level in range(1, 23)]
    for family in (solved[:17], solved[17:]):  # The engine's rungs have far fewer nodes.
        assert all(low < high for low, high in zip(family, family[4:], strict=False))


def test_the_result(suite):
    answers = {puzzle.position: puzzle.solutions[-1] for puzzle in suite}
    for puzzle in (missed := [*suite[:30], *suite[650:900]]):
        moves = puzzle.position.moves()
        answers[puzzle.position] = next(move for move in moves if move not in puzzle.solutions)
    result = score(players.Function(answers.get, name="<b>"), iter(suite))
    assert result.missed == missed
    assert (result.name, result.count, result.solved) == ("<b>", 1200, 920 / 1200)
    assert result.by_turns == {1: 370 / 400, 2: 1, 3: 0, 4: 1, 5: 1}
    assert result.by_kind == {"win": 0.8, "defend": 1, "forced": 550 / 800}
    assert repr(result) == "<Score: <b> solves 920 of 1,200 (76.7%)>"
    assert "in 3 turns    0.0%" in str(result)
    assert "<b>" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)) == result


def test_another_path_to_the_same_position_is_right():
    paths = collections.defaultdict(list)
    position = pb.Position.parse("9x7 ball c4 men c5 d6 d5")
    for jump in position.jumps():
        paths[position.play(jump)].append(jump)
    (one, other), *_ = (both for both in paths.values() if len(both) == 2)
    result = score(players.Function(lambda _: other), [Puzzle(position, (one,), 0)])
    assert (result.solved, result.by_turns, result.by_kind) == (1, {1: 1}, {})


def test_batches_are_full_and_hold_one_board(suite):
    def policy(batch):
        seen.append((len(batch), batch.observations.shape[2]))
        return batch.action_masks.argmax(axis=1)

    small, seen = tactics.puzzles("force", count=5, rules="9x7"), []
    mixed = [*small[:2], *suite, *small[2:]]
    result = score(player := players.Policy(policy), mixed)
    assert seen == [(5, 9), (1200, 19)]
    assert result.missed == [p for p in mixed if player.choose(p.position) not in p.solutions]
    assert score("engine:nodes=500", small).by_turns == {2: 1}


@pytest.mark.parametrize("player", ["greedy:noise=0.5", "mcts:simulations=4", "engine:nodes=30"])
def test_only_the_seed_matters(suite, player):
    one, same, other = (
        score(player, suite, seed=s, threads=t) for s, t in [(0, 1), (0, 3), (1, 3)]
    )
    assert one == same != other


def test_bad_input(suite):
    over = Puzzle(pb.Position.parse("h17 men h18").play("h17-h19"), (), 0)
    for puzzles, error, message in [
        ([], ValueError, "at least one"),
        ([suite[0].position], TypeError, "must be Puzzles, not Position"),
        (None, TypeError, "not NoneType"),
        ([over], ValueError, "over"),
    ]:
        with pytest.raises(error, match=message):
            score("greedy", puzzles)
    with pytest.raises(pb.IllegalMoveError, match="the player 'bad' in '19x15"):
        score(players.Policy(lambda batch: np.full(len(batch), 293), name="bad"), suite)
    assert_ctrl_c_stops("", "pb.tactics.score('alphabeta:nodes=100000000', '19x15-v1')")


def test_the_command(suite):
    result, found = score("level:9", suite, seed=2), cli("score", "level:9", "--seed", 2, "--json")
    figures = json.loads(found.stdout)
    assert (figures["name"], figures["solved"]) == ("level:9", result.solved)
    assert figures["missed"] == [puzzle.position.text for puzzle in result.missed]
    assert cli("score", "level:9", "--seed", 2).stdout == f"{result}\n"
    assert "never changes" in cli("score", "greedy", "--rules", "9x7").output


@pytest.mark.parametrize("kind", ["win", "defend", "force", "forced"])
def test_a_puzzle_knows_its_kind_even_from_a_pickle_that_lacks_it(kind):
    for puzzle in tactics.puzzles(kind, count=10, rules="11x9"):
        state = {name: value for name, value in vars(puzzle).items() if name != "kind"}
        (old := object.__new__(Puzzle)).__setstate__((2, state))
        is_both = set(puzzle.solutions) == set(tactics.defences(puzzle.position))
        assert puzzle.kind == kind
        assert old.kind == ("defend" if kind == "force" and is_both else kind)
