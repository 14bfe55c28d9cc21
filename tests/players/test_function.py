"""A function of one position as a player, and the names of users' players."""

import pickle
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor

import gymnasium as gym
import numpy as np
import phutball as pb
import pytest
from helpers import ID, assert_ctrl_c_stops, first_jump, flat, last_legal
from phutball.datasets.dataset import games_of
from phutball.players import Function, Mcts, Policy

BOT = Function(first_jump, name="mine")
SMALL = {"rules": "7x5", "opening": 6, "max_turns": 30}


def test_it_plays_whole_turns_in_true_colours_on_the_calling_thread():
    threads = set()

    def as_text(position):
        threads.add(threading.get_ident())
        return str(first_jump(position)).upper()

    result = pb.tournament([Function(as_text, name="mine"), "random"], games=60, threads=3, **SMALL)
    own = [
        (position, move)
        for game in result.data
        for position, move in zip(game.positions, game.moves, strict=False)
        if game.tags[position.turn.capitalize()] == "mine"
    ]
    assert {(position.turn, move.is_jump) for position, move in own} == {
        (side, jump) for side in pb.Side for jump in (False, True)
    }
    assert all(move == first_jump(position) for position, move in own)
    assert threads == {threading.get_ident()}


def test_it_plays_wherever_a_player_does():
    assert BOT.choose("jumping h12 men h13") == pb.Move("stop")
    envs = gym.make_vec(ID, 2, opponent=pickle.loads(pickle.dumps(BOT)))
    envs.reset()
    envs.step([157, 1])
    assert [p.text for p in envs.positions] == [
        "19x15 red ball h12",
        "19x15 red ball h10 men a1 b1",
    ]
    board = pb.display.play(opponent=BOT, side="blue")
    assert (board.game.moves, board.game.tags) == ((pb.Move("a1"),), {"Red": "mine"})
    options = {"games": 70, "red": BOT, "blue": "random", **SMALL}
    with ProcessPoolExecutor(2) as executor:
        shared = pb.selfplay(executor=executor, **options)
    assert len(games_of(shared).pieces) > 10
    assert shared.table() == pb.selfplay(**options).table()


@pytest.mark.parametrize(
    ("answer", "error", "why"),
    [
        ("h10", pb.IllegalMoveError, "chose h10 in .*: the ball is there"),
        ("h10-h12", pb.IllegalMoveError, "chose h10-h12 in .*no man on h11"),
        ("pass", pb.NotationError, "cannot read 'pass'"),
        (None, TypeError, "not NoneType"),
        (7, TypeError, "not int"),
    ],
)
def test_a_bad_move_names_the_player_the_position_and_the_move(answer, error, why):
    env = gym.make(ID, opponent=Function(lambda _: answer, name="clumsy"))
    env.reset()
    with pytest.raises(error, match=why) as caught:
        env.step(0)
    assert "the player 'clumsy'" in str(caught.value)
    assert "'19x15 blue ball h10 men a1'" in str(caught.value)
    assert env.unwrapped.position == pb.Position()


def test_its_own_exception_is_unchanged():
    with pytest.raises(ZeroDivisionError, match=r"^division by zero$"):
        pb.selfplay(games=1, player=Function(lambda _: 1 / 0))


def test_ctrl_c():
    assert_ctrl_c_stops("", "pb.selfplay(games=10**9, player=pb.players.Function(first_jump))")


@pytest.mark.parametrize(
    "call",
    [
        lambda f: pb.selfplay(games=1, player=f),
        lambda f: gym.make(ID, opponent=f),
        lambda f: pb.tournament([f, "greedy"]),
    ],
)
def test_a_bare_function_is_told_how_to_become_a_player(call):
    with pytest.raises(TypeError, match=r"players\.Function.*players\.Policy"):
        call(first_jump)


KINDS = [(Function, first_jump), (Policy, last_legal), (Mcts, flat)]


@pytest.mark.parametrize(("kind", "function"), KINDS)
def test_a_name_is_part_of_the_identity(kind, function, tmp_path):
    def play(out, name):
        entrants = {"A": kind(function, name=name), "B": "random"}
        return pb.tournament(entrants, games=2, out=tmp_path / out, rules="5x3", max_turns=4)

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert play("named", "ck1").standings == play("named", "ck1").standings
        play("unnamed", None)
    with pytest.raises(ValueError, match=r"other settings.*name=ck1.*name=ck2"):
        play("named", "ck2")
    assert games_of(play("unnamed", None).data).played == 0


@pytest.mark.parametrize(("kind", "function"), KINDS)
def test_names(kind, function):
    player = kind(function, name="Level: 3")
    result = pb.tournament([player, player], games=2, rules="5x3", max_turns=2)
    assert {row.name for row in result.standings} == {"Level: 3", "Level: 3 #2"}
    with pytest.raises(ValueError, match="name must not be empty"):
        kind(function, name=" ")
    with pytest.raises(TypeError, match="name must be a str, not int"):
        kind(function, name=100)


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: Function(None), "fn must be a function, not NoneType"),
        (lambda: Policy(np.zeros(3)), "a policy must be a function, not ndarray"),
        (lambda: Policy(flat, features=["jumps"]), "features must be 'jumps', not list"),
        (lambda: Mcts(flat, simulations=None), "simulations must be an integer, not NoneType"),
    ],
)
def test_an_option_of_the_wrong_type_is_named(make, why):
    with pytest.raises(TypeError, match=why):
        make()
