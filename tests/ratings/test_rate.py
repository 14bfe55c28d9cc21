import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import phutball as pb
import pytest
import simulated
from helpers import HERE, assert_ctrl_c_stops, cli
from phutball import players
from phutball.players import ladder

pytestmark = pytest.mark.filterwarnings("error")

PUBLISHED = ladder._published()


def figures(result):
    return {**vars(result), "data": result.data.table()}


def disguised(level, seed):
    rung, seeds = players.parse(f"level:{level}"), random.Random(seed)
    return players.Function(lambda position: rung.choose(position, seed=seeds.getrandbits(63)))


@pytest.mark.parametrize("board", ["19x15", "13x11", "9x7"])
def test_the_published_ladders_rise_and_are_in_the_manual(board):
    elos = PUBLISHED[board]
    assert elos[9] == 0
    assert 17 <= len(elos) <= len(PUBLISHED["19x15"]) == len(players.ladder.RUNGS)
    assert all(np.diff(elos) > 0)
    manual = (HERE.parent / "docs" / "guides" / "players.md").read_text("utf-8")
    rows = [line.split("|") for line in manual.splitlines() if line[2:4].strip().isdigit()]
    cells = [row[3 + list(PUBLISHED).index(board)].split() for row in rows]
    assert [int(cell[0]) for cell in cells if cell] == elos[::-1]
    assert [players.parse(row[2].strip(" `")) for row in rows[::-1]] == [
        *players.ladder.RUNGS.values()
    ]


@pytest.mark.parametrize("level", range(1, 13))
def test_a_rung_in_disguise_is_found(level):
    found = pb.rate(disguised(level, level), seed=level)
    assert abs(found.level - level) < 0.6
    assert abs(found.elo - PUBLISHED["19x15"][level - 1]) < 150
    assert found.wins + found.losses + found.truncated == len(found.data) <= 400
    table = found.data.table()
    opponents = [name for name in table["red"].to_pylist() if name.startswith("level:")]
    assert np.mean([abs(int(name[6:]) - level) <= 1 for name in opponents]) > 0.7


@pytest.mark.parametrize("openings", ["even", "lopsided"])
def test_every_level_is_found_in_made_up_results(openings):
    rng, truths = np.random.default_rng(0), np.repeat(PUBLISHED["19x15"], 20)
    elo, low, high, games = np.array([simulated.rate(rng, t, openings) for t in truths]).T
    assert np.abs(elo - truths).max() < 200
    assert 0.92 < np.mean((low < truths) & (truths < high)) < 0.98
    assert games.max() <= 400


def test_the_engine_is_placed_above_the_yardsticks():
    found = pb.rate(players.Engine(nodes=400), rules="13x11", games=96)
    assert found.bound is None
    assert found.level_high > found.level > 17
    assert {"level:18", "level:19"} & set(found.data.table()["red"].to_pylist())


def test_the_board_sets_the_scale():
    small = pb.rate("level:5", rules="9x7")
    assert small.low - 20 < PUBLISHED["9x7"][4] < small.high + 20
    assert small.level_low < small.level < small.level_high
    assert f"On 9x7, level:5 is at level {small.level:.1f}" in str(small)
    for rules in ("11x9", "19x15,must-continue", pb.Rules(25, 25)):
        other = pb.rate("level:5", rules=rules)
        assert (round(other.level), other.elo, other.low, other.high) == (5, None, None, None)
        assert "Elo" not in str(other)


def test_a_player_beyond_either_end_gets_a_bound(monkeypatch):
    weak = pb.rate("random")
    assert (weak.bound, weak.level, weak.elo, weak.low) == ("below", 1, None, None)
    assert f"below level 1, with at most {weak.high:.0f} Elo" in str(weak)
    assert weak.high < PUBLISHED["19x15"][0]
    # A ladder that is cut short costs less to climb.
    monkeypatch.setattr(ladder, "_published", lambda: {"19x15": PUBLISHED["19x15"][:11]})
    strong = pb.rate("level:13")
    assert (strong.bound, strong.level, strong.elo, strong.high) == ("above", 11, None, None)
    assert f"above level 11, with at least {strong.low:.0f} Elo" in str(strong)
    assert strong.low > PUBLISHED["19x15"][10]
    assert len(strong.data) < 400


def test_the_result_depends_on_the_seed_alone():
    found = pb.rate("level:6", threads=1)
    with ThreadPoolExecutor(2) as executor:
        assert figures(pb.rate("level:6", executor=executor)) == figures(found)
    assert figures(pickle.loads(pickle.dumps(found))) == figures(found)
    assert pb.rate("level:6", seed=2**70).elo != found.elo
    assert len(set(found.data.table()["start"].to_pylist())) == len(found.data) // 2


@pytest.mark.parametrize("games", [2, 10, 14, 502])
def test_games_that_are_asked_for_are_played(games):
    assert len(pb.rate("greedy:noise=0.3", games=games).data) == games


def test_its_games_can_be_rated_with_others():
    found = pb.rate(players.Greedy(noise=0.2))
    rows = {row.name: row for row in pb.ratings(found, anchors={"level:8": PUBLISHED["19x15"][7]})}
    assert rows[found.name].low < found.elo < rows[found.name].high


def test_truncated_games_give_no_rating():
    with pytest.warns(UserWarning, match="Raise max_turns"):
        found = pb.rate("level:5", max_turns=1)
    assert (found.elo, found.level_low, found.level_high, found.bound) == (None, 1, 25, None)
    assert "could be at any level" in str(found)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"games": 5}, "even"),
        ({"seed": -1}, "seed"),
        ({"rules": "2x2"}, "rows"),
        ({"player": len}, "Function"),
    ],
)
def test_bad_input(options, why):
    with pytest.raises((ValueError, TypeError), match=why):
        pb.rate(**{"player": "greedy", **options})


def test_ctrl_c_stops_it():
    assert_ctrl_c_stops("pb.rate", "pb.rate('level:17')")


def test_the_command_line():
    found = pb.rate("level:4", rules="9x7")
    assert cli("rate", "level:4", "--rules", "9x7").stdout == f"{found}\n"
    printed = json.loads(cli("rate", "level:4", "--rules", "9x7", "--json").stdout)
    assert (printed["level"], printed["elo"], printed["bound"]) == (found.level, found.elo, None)


@pytest.mark.parametrize(
    ("rules", "level", "width"), [("5x5", 8, 4.5), ("5x5", 11, 6), ("19x5", 8, 2)]
)
def test_intervals_cover_on_boards_with_no_published_ladder(rules, level, width):
    """On 5x5, levels 8 and 11 are about as strong, so an interval must often hold both."""
    found = [pb.rate(f"level:{level}", rules=rules, seed=seed) for seed in range(20)]
    assert sum(each.level_low <= level <= each.level_high for each in found) >= 17
    widths = [each.level_high - each.level_low for each in found]
    assert np.median(widths) < width
