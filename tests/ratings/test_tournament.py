import json
import math
import pickle

import phutball as pb
import pytest
from helpers import cli

FIELD = ["random", "greedy", "greedy:noise=0.3"]


def test_each_opening_is_played_with_both_colours():
    result = pb.tournament(FIELD, games=20, rules="9x7", max_turns=30)
    rows = result.data.table().to_pylist()
    assert len({row["start"] for row in rows}) == len(rows) // 2 == 30
    for first, second in zip(rows[::2], rows[1::2], strict=True):
        assert (first["start"], first["red"], first["blue"]) == (
            second["start"],
            second["blue"],
            second["red"],
        )
    assert [row.name for row in result.standings] == [FIELD[1], FIELD[2], FIELD[0]]
    for row in result.standings:
        own = [game for game in rows if row.name in (game["red"], game["blue"])]
        assert row.wins == sum(game.get(game["winner"]) == row.name for game in own)
        assert row.truncated == sum(game["winner"] is None for game in own)
        assert row.wins + row.losses + row.truncated == row.distinct == 40
    assert pickle.loads(pickle.dumps(result)).standings == result.standings


def test_a_shut_out_stays_finite_and_repeats_are_counted():
    greedy, random = pb.tournament(["greedy", "random"], games=100).standings
    assert (greedy.elo, greedy.wins) == (0, 100)
    assert -math.inf < random.low < random.elo < random.high < -550
    fixed = pb.tournament(["greedy", "greedy"], games=10, start="3x1 a2 men a3", opening=0)
    assert [(row.name, row.distinct) for row in fixed.standings] == [
        ("greedy", 2),
        ("greedy #2", 2),
    ]
    assert "repeat one game with each colour" in str(fixed)
    with pytest.warns(UserWarning, match="no finished game or anchor connects"):
        cut = pb.tournament(FIELD, games=2, max_turns=1).standings
    assert "was truncated, which tells nothing" in str(cut)
    assert all(row.elo == 0 and math.isfinite(row.high) and row.truncated == 4 for row in cut)


def test_results_merge_with_stored_ones(tmp_path):
    stored = pb.tournament(FIELD[:2], games=10, out=tmp_path)
    fresh = pb.tournament(FIELD[1:], games=30)
    merged = pb.ratings(fresh.data, tmp_path, stored.data, pb.selfplay(games=5))
    assert {row.name: row.wins + row.losses for row in merged} == dict(
        zip(FIELD, (10, 40, 30), strict=True)
    )
    with pytest.raises(ValueError, match="different rules"):
        pb.ratings(fresh.data, pb.selfplay(games=1, rules="5x5"))
    with pytest.raises(ValueError, match="nothing to rate"):
        pb.ratings(pb.selfplay(games=1))


def test_names_stay_text():
    result = pb.tournament({"<b>&": "greedy", "\x1b[2J\n": "random"}, games=2)
    assert "&lt;b&gt;&amp;" in result._repr_html_()
    assert ("\x1b" in str(result), str(result).count("\n")) == (False, 4)
    for shown in (result, result.standings.crosstable()):
        assert "<b>" not in shown._repr_html_()
        assert "\x1b" not in shown._repr_html_() + str(shown)


def test_names_are_shown_as_written_and_aligned_by_their_width():
    widths = {"山田\u3000太郎": 10, "Ada\u00a0L": 5, "Zoe\u0308": 3, "می\u200cرود": 5}
    result = pb.tournament(dict.fromkeys(widths, "random"), games=2, rules="5x5")
    head, *lines = str(result).splitlines()
    for row, line in zip(result.standings, lines, strict=False):
        assert line.startswith(row.name)
        assert len(line) - len(row.name) + widths[row.name] == len(head)
        assert row.name in result._repr_html_()
    steering = "\u202e\u2028\x85\uffff"
    assert not set(steering) & set(str(pb.tournament({steering: "random", "b": "random"}, games=2)))


@pytest.mark.parametrize(
    ("players", "games", "why"),
    [
        (["greedy"], 2, "2 to 256"),
        ("greedy", 2, "list or a dict"),
        (FIELD, 3, "even"),
        ({1: "greedy"}, 2, "names"),
    ],
)
def test_bad_input(players, games, why):
    with pytest.raises((ValueError, TypeError), match=why):
        pb.tournament(players, games=games)


def test_the_command_line():
    arguments = "tournament", "level:1", "greedy", "--games", 20
    best = json.loads(cli(*arguments, "--json").stdout)["standings"][0]
    assert cli(*arguments).stdout.splitlines()[1].split()[:4] == [
        "greedy",
        "0",
        "anchor",
        str(best["wins"]),
    ]
    wins = json.loads(cli(*arguments, "--crosstable", "--json").stdout)["crosstable"]
    assert wins == [[0, best["wins"]], [best["losses"], 0]]
    assert f"{best['wins']}-{best['losses']}" in cli(*arguments, "--crosstable").stdout
