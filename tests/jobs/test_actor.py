"""Self-play that keeps its games under way between calls."""

import pickle

import numpy as np
import phutball as pb
import pytest
from helpers import Hashed, assert_ctrl_c_stops, flat, last_legal
from phutball.players import Mcts, Policy

GAMES = {"rules": "9x7", "opening": (2, 6), "max_turns": 20}
PLAYERS = {
    "search": lambda: Mcts(Hashed(), simulations=8, quick=(2, 0.5), name="net", version="1"),
    "policy": lambda: Policy(last_legal),
    "core": lambda: "mcts:simulations=4",
}


def by_number(*datasets):
    kept = ("start", "actions", "winner", "resigned", "policy_weights", "search_values")
    return {
        int(game.tags["Game"]): [row[column] for column in kept]
        for data in datasets
        for game, row in zip(data, data.table().to_pylist(), strict=True)
    }


@pytest.mark.parametrize("kind", PLAYERS)
def test_one_player_plays_the_games_of_selfplay_each_once(kind):
    options = GAMES | {"seed": 3, "resign": None if kind == "policy" else 0.5}
    actor = pb.Actor(PLAYERS[kind](), batch_size=8, **options)
    calls = [actor.play(games) for games in (1, 30, 5, 64)]
    played = by_number(*calls)
    assert ([len(data) for data in calls], len(played)) == ([1, 30, 5, 64], 100)
    expected = by_number(pb.selfplay(games=200, player=PLAYERS[kind](), **options))
    assert played.items() <= expected.items()
    assert set(range(50)) <= set(played)


def rounds(actor, numbers):
    for number in numbers:
        actor.player = Mcts(Hashed(seed=number), simulations=6, name=f"round {number}")
        yield actor.play(40).table()


def test_the_threads_change_nothing_and_a_copy_goes_on_alike():
    one, many = (
        pb.Actor(batch_size=70, resign=0.6, threads=n, player="mcts", **GAMES) for n in (1, 3)
    )
    expected = list(rounds(one, range(6)))
    assert list(rounds(many, range(3))) == expected[:3]
    assert list(rounds(pickle.loads(pickle.dumps(many)), range(3, 6))) == expected[3:]


def test_a_new_player_takes_over_the_games_under_way_and_is_asked_afresh():
    def valuing(value):
        def evaluate(batch):
            return flat(batch)[0], np.full(len(batch), value)

        return Mcts(evaluate, simulations=2, exact=False, name=str(value))

    actor = pb.Actor(valuing(0), opening=4, max_turns=6, batch_size=4)
    actor.play(1)
    actor.player = valuing(0.5)
    data = actor.play(30)
    assert (str(actor.player), data[-1].tags["Red"]) == ("0.5", "0.5")
    is_new = [np.array(values) != 0 for values in data.table()["search_values"].to_pylist()]
    assert any(not each[0] and each[-1] for each in is_new)
    assert all((np.sort(each) == each).all() for each in is_new)


@pytest.mark.parametrize("games", [10, 100])
def test_no_game_falls_far_behind_the_others(games):
    actor = pb.Actor(Mcts(Hashed(), simulations=16), batch_size=40, **GAMES)
    numbers = [int(game.tags["Game"]) for _ in range(600 // games) for game in actor.play(games)]
    assert set(range(600 - 2 * 80)) <= set(numbers)


def test_every_batch_is_full():
    network, actor = Hashed(), pb.Actor(batch_size=64, **GAMES | {"opening": 9})
    for call in range(20):
        actor.player = Mcts(network, simulations=8, name=str(call))
        actor.play(32)
    assert (set(network.sizes), network.padding) == ({64}, 0)


def test_each_side_may_have_its_own_player():
    actor = pb.Actor(PLAYERS["search"](), blue="random", batch_size=8, **GAMES)
    data = actor.play(20)
    assert {(game.tags["Red"], game.tags["Blue"]) for game in data} == {("net", "random")}
    assert repr(actor) == "<Actor: net against random on 9x7>"
    assert [row.wins + row.losses + row.truncated for row in pb.ratings(data)] == [20, 20]


def test_a_folder_holds_the_same_games_and_is_never_written_over(tmp_path):
    first, second = (pb.Actor(PLAYERS["search"](), batch_size=8, **GAMES) for _ in range(2))
    assert first.play(9, out=tmp_path).table() == second.play(9).table()
    assert len(pb.Dataset(tmp_path)) == 9
    with pytest.raises((ValueError, OSError), match="empty"):
        first.play(9, out=tmp_path)
    with pytest.raises(OSError, match="null"):
        first.play(9, out="/dev/null/games")
    assert first.play(9).table() == second.play(9).table()


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("threads", [1, 3])
def test_no_game_is_lost_or_changed_when_the_evaluator_fails(error, threads):
    network, done = Hashed(), []

    def evaluate(batch):
        answer = network(batch)
        if len(network.sizes) % 97 == 0:
            raise error
        return answer

    actor = pb.Actor(Mcts(evaluate, simulations=4), batch_size=40, threads=threads, **GAMES)
    failures = 0
    while len(done) < 5:
        try:
            done.append(actor.play(100))
        except error:
            failures += 1
    expected = by_number(pb.selfplay(games=700, player=Mcts(Hashed(), simulations=4), **GAMES))
    assert by_number(*done).items() <= expected.items()
    assert (failures > 2, set(range(300)) <= set(by_number(*done))) == (True, True)


@pytest.mark.parametrize("player", ["pb.players.Mcts(flat, simulations=999)", "'alphabeta'"])
def test_ctrl_c_stops_it(player):
    assert_ctrl_c_stops(f"actor = pb.Actor({player}, threads=2)", "actor.play(10**6)")


@pytest.mark.parametrize("use", [lambda actor: actor.play(1), pickle.dumps])
def test_its_own_evaluator_cannot_use_it(use):
    actor = pb.Actor(Mcts(lambda _: use(actor)), batch_size=4, **GAMES)
    with pytest.raises(RuntimeError, match="this actor is playing"):
        actor.play(1)
    actor.player = "greedy"
    assert len(actor.play(2)) == 2


def test_bad_input_changes_nothing():
    actor = pb.Actor("mcts:simulations=2", resign=0.9, **GAMES)
    for games in (0, 1.5, 10**7):
        with pytest.raises((TypeError, ValueError), match="games"):
            actor.play(games)
    for player, why in [("gredy", "gredy"), (3, "player"), ("random", "resign")]:
        with pytest.raises((TypeError, ValueError), match=why):
            actor.player = player
    assert actor.play(1)[0].tags["Red"] == "mcts:simulations=2"
