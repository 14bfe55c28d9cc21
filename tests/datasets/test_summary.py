"""`Dataset.summary`, against a count of the games themselves."""

import pickle
import statistics

import phutball as pb
import pytest
from helpers import HERE, cli
from phutball.datasets.sharding import sharded


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("games")
    with sharded(games=4, group_actions=30):
        pb.tournament(["greedy", "random", "level:5"], games=30, rules="9x7", max_turns=20, out=out)
    return out


def with_a_stranger(data):
    game = pb.Game.parse("[Rules 9x7]\nd6 Blue resigns")
    return pb.Dataset.concat([data[3:9], pb.Dataset.from_games([game])])


@pytest.mark.parametrize(
    "choose",
    [
        lambda data: data,
        lambda data: data[5:41:3],
        lambda data: data[[70, 2, 2, 33]],
        with_a_stranger,
        lambda _: pb.Dataset(HERE / "samples" / "dataset-1-tournament"),
    ],
)
def test_it_counts_the_games_that_are_chosen(folder, choose):
    data = choose(pb.Dataset(folder))
    games, summary = list(data), data.summary()
    winners, turns = [game.winner for game in games], [len(game.moves) for game in games]
    assert [summary.red_wins, summary.blue_wins, summary.truncated] == [
        winners.count(winner) for winner in ("red", "blue", None)
    ]
    assert (summary.games, summary.turns) == (len(games), sum(turns))
    assert summary.resigned == sum(bool(game.resigned) for game in games)
    assert summary.actions == sum(map(len, data.table()["actions"].to_pylist()))
    assert summary.lengths == (min(turns), statistics.median_low(turns), max(turns))
    expected = {}
    for game in games:
        for place, side in ((0, "Red"), (2, "Blue")):
            if side in game.tags:
                own = expected.setdefault(game.tags[side], [0] * 4)
                own[place] += 1
                own[place + 1] += game.winner == side.lower()
    assert summary.players == {name: tuple(own) for name, own in expected.items()}
    assert pickle.loads(pickle.dumps(summary)) == summary


def test_it_prints_what_the_command_does(folder):
    data = pb.Dataset(folder)
    assert f"{data.summary()}\n" == cli("show", folder).stdout
    assert "games as Red" in str(data.summary())
    assert str(data[:0].summary()) == "games      0 on 9x7"


def test_a_crowd_of_players_is_cut_short():
    games = [pb.Game.parse(f'[Red "p{number}"]\nh11') for number in range(300)]
    lines = str(pb.Dataset.from_games(games).summary()).splitlines()
    assert (len(lines), lines[-1]) == (21, "and 288 more")
