"""What makes self-play cheaper and more varied: quick searches, resigning, and ranges of men."""

import collections
import json

import numpy as np
import phutball as pb
import pytest
from helpers import Hashed, cli
from phutball import players
from phutball.players import Mcts

GAMES = {"rules": "9x7", "opening": 4, "max_turns": 30}


@pytest.mark.parametrize("evaluator", [None, Hashed()])
def test_only_full_searches_store_a_policy(evaluator):
    player = Mcts(evaluator, simulations=12, quick=(2, 0.75))
    (batch,) = pb.selfplay(games=200, player=player, **GAMES).batches(10**5)
    assert batch.searched.mean() == pytest.approx(0.25, abs=0.04)
    assert (batch.policy[~batch.searched].argmax(axis=1) == batch.actions[~batch.searched]).all()
    assert (batch.policy[~batch.searched].max(axis=1) == 1).all()
    assert not np.isnan(batch.search_values).any()
    assert set(player.search(["9x7"] * 50).visits.sum(axis=1)) == {12}


def test_a_quick_search_is_that_of_its_simulations():
    def rows(**options):
        network = Hashed()
        player = Mcts(network, version="1", **options)
        data = pb.selfplay(games=60, player=player, batch_size=1, **GAMES)
        return len(network.sizes) / sum(map(len, data.batches(999)))

    mixed = rows(simulations=32, quick=(4, 0.75))
    assert mixed == pytest.approx(0.75 * rows(simulations=4) + 0.25 * rows(simulations=32), rel=0.2)


def test_rows_with_no_search_are_not_searched():
    data = pb.selfplay(games=20, red="mcts:simulations=4", blue="greedy", **GAMES)
    (batch,) = data.batches(10**5, shuffle=True)
    assert batch.searched.tolist() == [position.turn == "red" for position in batch.positions]


def test_the_options_of_a_search_have_a_text():
    player = Mcts(simulations=32, quick=[8, 0.75], considered=4, value_scale=1)
    assert str(player) == "mcts:simulations=32,quick=8@0.75,considered=4,value_scale=1"
    assert players.parse(str(player)) == player


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"quick": quick}
            for quick in (8, (8,), (0, 0.5), (65, 0.5), (8, 1.5), (8, np.nan), "ab")
        ),
        *({"considered": count} for count in (0, 1001, 2.5)),
        *({"value_scale": scale} for scale in (-1, np.inf, np.nan, "1")),
    ],
)
def test_a_bad_option_of_a_search_is_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        Mcts(**options)


def test_an_opening_draws_each_number_of_its_range(tmp_path):
    data = pb.selfplay(tmp_path, games=800, opening=(2, 5), max_turns=1)
    counts = collections.Counter(len(game.positions[0].men) for game in data)
    assert (sorted(counts), min(counts.values()) > 160) == ([2, 3, 4, 5], True)
    with pytest.raises(ValueError, match="opening"):
        pb.selfplay(tmp_path, games=900, opening=(2, 6), max_turns=1)
    assert pb.selfplay(games=9, opening=[3, 3]).table() == pb.selfplay(games=9, opening=3).table()
    paired = pb.match("greedy", "random", games=20, opening=(0, 30)).data.table()["start"]
    assert paired.to_pylist()[::2] == paired.to_pylist()[1::2]


@pytest.mark.parametrize(
    "options",
    [
        *({"opening": men} for men in ((5, 2), (-1, 2), (1, 2, 3), (0, 10**6), (0.5, 2))),
        *({"resign": bound} for bound in (-0.9, 1.1, np.nan, "0.9", False, np.False_)),
        {"resign": 0.9, "player": "greedy"},
    ],
)
def test_a_bad_option_of_a_job_is_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        pb.selfplay(games=1, **{"player": "mcts"} | options)


@pytest.mark.parametrize("player", ["mcts:simulations=4", Mcts(Hashed(), simulations=4)])
def test_a_side_resigns_at_its_first_hopeless_turn_but_in_a_tenth_of_games(player):
    whole, cut = (pb.selfplay(games=600, player=player, resign=r, **GAMES) for r in (None, 0.3))
    hopeless = {}
    for turn in whole.moves().to_pylist():
        if turn["search_value"] <= np.float32(-0.3):
            hopeless.setdefault(turn["game"], turn)
    resigned, comebacks = 0, []
    for number, (full, game) in enumerate(zip(whole, cut, strict=True)):
        turn = hopeless.get(number)
        if game.resigned:
            assert (game.resigned, game.moves) == (turn["side"], full.moves[: turn["turn"]])
            resigned += 1
            continue
        assert game.moves == full.moves
        if turn and not full.positions[turn["turn"]].winner:
            comebacks.append(full.winner == turn["side"])
    assert len(comebacks) / (len(comebacks) + resigned) == pytest.approx(0.1, abs=0.04)
    assert cut.false_resignations() == (sum(comebacks), len(comebacks))
    assert (whole.false_resignations(), any(comebacks)) == ((0, 0), True)


def test_the_command_line_takes_them_and_reports_false_resignations(tmp_path):
    options = ["--player=mcts:simulations=8,quick=2@0.5", "--opening=0-8", "--resign=0.3"]
    result = cli("selfplay", "--games=300", "--rules=9x7", "--out", tmp_path, "--json", *options)
    summary, (won, played_on) = json.loads(result.stdout), pb.Dataset(tmp_path).false_resignations()
    assert (summary["false_resignations"], summary["played_on"]) == (won, played_on)
    assert f"{played_on} that would have resigned, of which {won} " in cli("show", tmp_path).stdout
    assert "--opening" in cli("selfplay", "--games=1", "--out", tmp_path, "--opening=1-").stderr
