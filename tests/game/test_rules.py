import copy
import itertools
import pickle
import random

import numpy as np
import phutball as pb
import pytest
from helpers import cases, crowded, position_of
from reference import State, flipped, random_position, random_rules, random_walk

EXAMPLE = pb.Position("k6", ["j7", "h8", "g10", "h11", "h9"])


@pytest.mark.parametrize("case", cases("jumps.jsonl"), ids=lambda case: case.get("name"))
def test_jump_cases(case):
    position = position_of(case)
    assert sorted(map(str, position.jumps())) == case["jumps"]
    outcomes = [position.play(jump) for jump in position.jumps(distinct=True)]
    assert len(outcomes) == len(set(outcomes)) == case["distinct"]
    assert any(after.winner == position.turn for after in outcomes) == case["can_win"]
    legal = np.flatnonzero(position.action_mask())
    assert legal[legal >= case["rows"] * case["cols"]].tolist() == case["hop_actions"]


@pytest.mark.parametrize("case", cases("perft.jsonl"))
def test_perft_cases(case):
    counts = [pb.perft(position_of(case), depth) for depth in range(len(case["perft"]) + 1)]
    assert counts == [1, *case["perft"]]


@pytest.mark.parametrize("seed", range(60))
def test_actions_match_the_reference(seed):
    rng = random.Random(seed)
    rules = random_rules(rng, 25 if seed % 3 == 0 else 8)
    for position in random_walk(rng, random_position(rng, rules, rng.random() * 0.7), 25):
        state, actions = State.of(position), State.of(position).actions()
        assert position.winner == state.winner
        assert np.flatnonzero(position.action_mask()).tolist() == sorted(actions)
        np.testing.assert_array_equal(position.observation(), state.observation(), strict=True)
        for action in sorted(actions)[-12:]:
            assert State.of(position.step(action)) == actions[action]
        np.testing.assert_array_equal(flipped(position).observation(), position.observation())
        np.testing.assert_array_equal(flipped(position).action_mask(), position.action_mask())


@pytest.mark.parametrize("seed", range(80))
def test_turns_match_the_reference(seed):
    rng = random.Random(seed)
    for position in random_walk(rng, random_position(rng, random_rules(rng, 6), 0.3), 6):
        jumps, turns = dict(State.of(position).jumps()), State.of(position).turns()
        assert sorted(map(str, position.jumps())) == sorted(jumps)
        outcomes = [State.of(position.play(move)) for move in position.moves()]
        assert len(outcomes) == len(set(outcomes)) == pb.perft(position, 1)
        assert set(outcomes) == {after for _, after in turns}
        for text, expected in turns:
            after = position
            for action in position.actions(text):
                after = after.step(action)
            assert after == position.play(text)
            assert State.of(after) == expected


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [
        (EXAMPLE, "K6-G9-J9-G7", "hop 3 from j9 to g7 fails: the man on h8 has gone"),
        (EXAMPLE, "k6-k8", "hop 1 from k6 to k8 fails: there is no man on k7"),
        (EXAMPLE, "k6-h8", "a man stands on h8"),
        (EXAMPLE, "k6-l8", "not on one line"),
        (EXAMPLE, "k6-k7", "no man in between"),
        (EXAMPLE, "a1-a3", "the ball is on k6"),
        (EXAMPLE, "*k6", "the ball is on k6 already"),
        (EXAMPLE, "k6-q6", "off the 19x15 board"),
        (EXAMPLE, "k6", "cannot place a man on k6: the ball is there"),
        (EXAMPLE, "j7", "a man is there already"),
        (EXAMPLE, "a20", "off the 19x15 board"),
        (EXAMPLE, "stop", "there is no pass"),
        (EXAMPLE.step(292), "a1", "a jump is under way"),
        ("h18 men h19 j19", "h18-h20-k18", "the turn ended when the ball crossed"),
        ("19x15,must-continue h10 men h11 h13", "h10-h12", "must-continue"),
        ("h19", "a1", "the game is over: red has won"),
    ],
)
def test_an_illegal_move_says_why(position, move, why):
    position = pb.Position.parse(position) if isinstance(position, str) else position
    with pytest.raises(pb.IllegalMoveError, match=why):
        position.play(move)


@pytest.mark.parametrize(
    ("call", "error", "why"),
    [
        (lambda: pb.Rules(2, 5), ValueError, "rows must be from 3 to 25, not 2"),
        (lambda: pb.Rules(9, -1), ValueError, "cols must be from 1 to 25, not -1"),
        (lambda: pb.Rules(10**50), ValueError, "rows must be from"),
        (lambda: pb.Rules(9.0), TypeError, "rows must be an integer, not float"),
        (lambda: pb.Rules(must_continue="no"), TypeError, "must_continue must be True or False"),
        (lambda: pb.Position().jumps(distinct=1), TypeError, "distinct must be True or False"),
        (lambda: pb.Position("h21"), ValueError, "off the 19x15 board"),
        (lambda: pb.Position(men=["h10"]), ValueError, "both stand on h10"),
        (lambda: pb.Position(men=["h0"]), ValueError, "off the 19x15 board"),
        (lambda: pb.Position(men=itertools.repeat("a1")), ValueError, "twice"),
        (lambda: pb.Position(men=[3]), TypeError, "each man must be a point"),
        (lambda: pb.Position(turn="green"), ValueError, "'red' or 'blue'"),
        (lambda: pb.Position(rules=9), TypeError, "rules must be"),
        (lambda: pb.Position().play(3), TypeError, "a move must be"),
        (lambda: pb.Position().step(-1), ValueError, "from 0 to 293, not -1"),
        (lambda: pb.Position().step(True), TypeError, "not bool"),
        (lambda: pb.Position().step(285), pb.IllegalMoveError, "no man is next to the ball"),
        (lambda: pb.Position("b5", ["a5"]).step(291), pb.IllegalMoveError, "sideline"),
        (lambda: pb.Position().afterstates(max_jumps=10**9), ValueError, "max_jumps"),
        (lambda: pb.perft("h10", -1), ValueError, "depth"),
        (lambda: pb.Position.from_array(np.zeros((9, 7), int)), ValueError, "one ball"),
        (lambda: pb.Position.from_array(np.zeros((9, 7))), TypeError, "not float64"),
        (lambda: pb.Position.from_array([[0], [258], [0]]), ValueError, "258 on a2"),
        (lambda: pb.Position.from_array([0, 2, 0]), ValueError, "shape"),
        (lambda: pb.Position.from_array([[0], [2], [0]], rules="9x7"), ValueError, r"\(9, 7\)"),
    ],
)
def test_bad_input_names_its_cause(call, error, why):
    with pytest.raises(error, match=why):
        call()


def test_boards_go_there_and_back_in_any_layout():
    board = EXAMPLE.board
    assert (board.dtype, board.shape, board[5, 9], board[6, 8]) == (np.int8, (19, 15), 2, 1)
    for form in (board, board.tolist(), np.asfortranarray(board, np.int64), board.astype(">u2")):
        assert pb.Position.from_array(form) == EXAMPLE
    assert pb.Position("a20").board[18, 0] == 2


def test_afterstates():
    position = pb.Position("h17", ["h18", "g16"])
    after = position.afterstates(max_jumps=2)
    assert after.complete
    assert after.moves == tuple(position.moves())
    assert after.winners == tuple(position.play(move).winner for move in after.moves)
    assert after.winners.count(pb.Side.RED) == 1
    expected = [position.play(move).observation() for move in after.moves]
    np.testing.assert_array_equal(after.observations, expected)
    assert not position.afterstates(max_jumps=1).complete
    assert pb.Position("h1").afterstates(max_jumps=0).observations.shape == (0, 3, 19, 15)


def test_a_crowded_board_is_listed_lazily_and_in_bounded_memory():
    position = crowded()
    assert pb.Position.parse(str(position)) == eval(f"pb.{position!r}") == position
    assert max(len(jump.points) for jump in itertools.islice(position.jumps(), 5000)) > 10
    assert not position.afterstates(max_jumps=100).complete
    with pytest.raises(pb.BudgetError, match="5000000"):
        pb.perft(position, 1)


def test_values_copy_pickle_and_hash():
    jumping = pb.Position.parse("9x7,must-continue blue d5 men d6 d8").step(67)
    assert jumping.is_jumping
    for value in (jumping, jumping.rules, pb.Position("a20"), pb.Move("*g9"), pb.Side.BLUE):
        for twin in (pickle.loads(pickle.dumps(value)), copy.deepcopy(value)):
            assert (twin, hash(twin)) == (value, hash(value))
    with pytest.raises(AttributeError):
        jumping.ball = "a1"


def test_a_game_is_a_history():
    game = pb.Game("h17")
    game.play("H18")
    with pytest.raises(pb.IllegalMoveError):
        game.play("h18")
    game.play("jump h19")
    assert (game.winner, list(map(str, game.moves))) == ("red", ["h18", "h17-h19"])
    assert pickle.loads(pickle.dumps(game)) == game
    twin = copy.copy(game)
    assert [str(game.undo()), str(game.undo())] == ["h17-h19", "h18"]
    assert (game.positions, len(twin.positions)) == ((pb.Position("h17"),), 3)
    with pytest.raises(ValueError, match="no move to undo"):
        game.undo()


def test_a_history_is_copied_once_for_each_change():
    game = pb.Game.parse("h11 g9")
    before = game.positions
    assert (game.positions is before, game.moves is game.moves) == (True, True)
    game.play("a1")
    assert (len(before), len(game.positions), len(game.moves)) == (3, 4, 3)
    game.undo(), game.undo(), game.play("b2")
    assert (game.positions[-1].men, game.moves[-1]) == (("b2", "h11"), pb.Move("b2"))
