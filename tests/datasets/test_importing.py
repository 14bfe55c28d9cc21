"""`Dataset.from_games`."""

import pickle

import duckdb
import numpy as np
import pandas as pd
import phutball as pb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import files_in, rows_of
from phutball.datasets.sharding import sharded


@pytest.fixture(autouse=True)
def small_shards(shard_by):
    shard_by(games=7)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out, field = tmp_path_factory.mktemp("games"), ["greedy", "mcts:simulations=4", "level:11"]
    pb.tournament(field, games=20, rules="9x7", max_turns=14, out=out)
    return out


def test_games_keep_their_moves_and_tags(tmp_path):
    texts = [
        'Red: Zoë\nblue: Bo\n[Event "\\"club\\" 2"]\nh11 g9 h10-h12',
        '[Start "blue h2 men h1"] \n*h0',
        "*",
    ]
    games = [pb.Game.parse(text) for text in texts] * 3
    data = pb.Dataset.from_games(iter(games))
    for same in (data, data.save(tmp_path), pickle.loads(pickle.dumps(data))):
        assert list(same) == games
    table = data.table().select(["game", "red", "blue", "turns", "winner"]).to_pydict()
    assert [values[:3] for values in table.values()] == [
        [0, 1, 2],
        ["Zoë", None, None],
        ["Bo", None, None],
        [3, 1, 0],
        [None, "blue", None],
    ]
    assert data.moves()["move"].to_pylist() == ["h11", "g9", "h10-h12", "h2-h0"] * 3
    assert {row.name: row.truncated for row in pb.ratings(data, data[:4])} == {"Zoë": 3, "Bo": 3}


def test_ratings_equal_those_of_the_job(folder):
    data = pb.Dataset(folder)
    for games in (list(data), data.table()):
        assert repr(pb.ratings(pb.Dataset.from_games(games))) == repr(pb.ratings(data))


VIEWS = {"arrow_output_list_view": True, "arrow_output_version": "1.5"}
READERS = {
    "arrow": pq.read_table,
    "pandas": lambda folder: pd.read_parquet(folder).assign(note=object()),
    "polars": polars.read_parquet,
    "duckdb": lambda folder: duckdb.sql(f"from '{folder}/*.parquet'"),
    "duckdb to pandas": lambda folder: duckdb.sql(f"from '{folder}/*.parquet'").df(),
    "duckdb to numpy": lambda folder: duckdb.sql(f"from '{folder}/*.parquet'").fetchnumpy(),
    "duckdb's connection": lambda folder: duckdb.connect().execute(f"from '{folder}/*.parquet'"),
    "list views": lambda folder: duckdb.connect(config=VIEWS).sql(f"from '{folder}/*.parquet'"),
    "lazy polars": polars.scan_parquet,
    "dict": lambda folder: pq.read_table(folder).to_pydict(),
    "dataset": pb.Dataset,
    "lists": lambda folder: pd.DataFrame(pq.read_table(folder).to_pylist()),
    "categories": lambda folder: pd.read_parquet(folder).astype(
        {"red": "category", "winner": "category"}
    ),
}


@pytest.mark.parametrize("reader", READERS)
def test_tables_of_other_tools(folder, reader):
    data, ours = pb.Dataset(folder), pb.Dataset.from_games(READERS[reader](folder))
    assert ours.table() == data.table()
    assert (list(ours), rows_of(ours.batches(99))) == (list(data), rows_of(data.batches(99)))


@pytest.mark.parametrize("kind", [pa.binary(), pa.large_binary()])
def test_a_slice_of_stored_policies(folder, kind):
    table = pq.read_table(folder)
    table = table.set_column(9, "policy_weight_bytes", table["policy_weight_bytes"].cast(kind))
    with sharded(games=7):
        ours = pb.Dataset.from_games(table[5:])
    assert rows_of(ours.batches(99)) == rows_of(pb.Dataset(folder)[5:].batches(99))


@pytest.mark.parametrize("reader", [*READERS, "table"])
def test_no_conversion_drops_tags_comments_or_resignations(folder, reader, tmp_path):
    texts = ["[Rules 9x7]\n[Red Zoë]\n[Site 1]\n{Rain} d6 {why?} a1 resigns", "[Rules 9x7]\nd6"]
    games = [*map(pb.Game.parse, texts), *pb.Dataset(folder)[[9, 4]]]
    data = pb.Dataset.concat([pb.Dataset.from_games(games[:2]), pb.Dataset(folder)[[9, 4]]])
    saved = data.save(tmp_path)
    ours = pb.Dataset.from_games(data.table() if reader == "table" else READERS[reader](tmp_path))
    for same in (saved, ours):
        assert [game.text for game in same] == [game.text for game in games]


def test_names_that_were_changed_in_a_table_change_in_the_tags():
    frame = pb.Dataset.from_games([pb.Game.parse("Red: Ada\nBlue: Bo\nh11")]).table().to_pandas()
    data = pb.Dataset.from_games(frame.assign(red="Ann").drop(columns="blue"))
    assert (data[0].tags, data.table()["blue"].to_pylist()) == (
        {"Red": "Ann", "Blue": "Bo"},
        ["Bo"],
    )


def test_columns_of_ones_own_may_have_our_names():
    table = pa.Table.from_pylist([GOOD | {"tags": ["long", "close"], "comments": "a good one"}])
    (game,) = pb.Dataset.from_games(table)
    assert (game.tags, game.comments) == ({"Game": "0"}, {})


@pytest.mark.parametrize("tool", ["pandas", "duckdb"])
def test_a_rewritten_shard_is_told_the_way_forward(folder, tmp_path, tool):
    (original,), path = files_in(folder), tmp_path / "long.parquet"
    if tool == "pandas":
        pd.read_parquet(original).query("turns > 9").to_parquet(path)
    else:
        duckdb.sql(f"copy (from '{original}' where turns > 9) to '{path}'")
    with pytest.raises(ValueError, match=r"Dataset\.from_games"):
        pb.Dataset(tmp_path)
    expected = [game for game in pb.Dataset(folder) if len(game.moves) > 9]
    assert list(pb.Dataset.from_games(pq.read_table(path))) == expected != []


def test_a_start_and_actions_are_enough():
    data = pb.Dataset.from_games(
        pa.table({"start": ["H17 men h18", "h10"], "actions": [[285], []]})
    )
    assert data.table()["start"].to_pylist() == ["19x15 red ball h17 men h18", "19x15 red ball h10"]
    assert [(game.winner, game.tags) for game in data] == [
        ("red", {"Game": "0"}),
        (None, {"Game": "1"}),
    ]


BARE = {"start": ["h7"], "actions": [[1]]}
GOOD = {
    "start": "5x3 b3",
    "actions": [10, 0, 15],
    "turns": 3,
    "winner": "red",
    "resigned": False,
    "comments": None,
    "policy_sizes": [0, 2, 0],
    "policy_actions": [0, 1],
    "policy_weights": [0.5, 0.5],
    "search_values": [np.nan, -1, np.nan],
}


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"actions": [10, 0, 16]}, "action 16 is illegal"),
        ({"actions": [10, 0, 99]}, "action 99 is outside"),
        ({"actions": [10, -1, 15]}, "actions cannot hold -1"),
        ({"actions": [10, 0, 65551]}, "actions cannot hold 65551"),
        ({"actions": [10, 0.5, 15]}, "actions cannot hold 0.5"),
        ({"actions": [10, None, 15]}, "actions cannot hold nan"),
        ({"actions": None}, "actions is missing"),
        (
            {"start": "5x3 b2 men b5", "actions": [7, 2, 15], "policy_actions": [0, 2]},
            "the middle of a jump",
        ),
        ({"start": None}, "start is missing"),
        ({"start": "5x3 b9"}, "off the 5x3 board"),
        ({"start": "5x3,must-continue"}, "different rules cannot be joined"),
        ({"winner": "blue"}, "winner is 'blue', but the actions give 'red'"),
        ({"winner": None}, "winner is None"),
        ({"resigned": True}, "ends in a goal, so it was not resigned"),
        ({"resigned": True, "actions": [10, 0, 1], "winner": None}, "needs a winner"),
        ({"comments": "{1: 'a'}"}, "comments must be a JSON object"),
        ({"comments": '{"last": "a"}'}, "keys of comments must be turns"),
        ({"turns": 4}, "turns is 4, but the actions give 3"),
        ({"policy_sizes": [2]}, "policies do not fit"),
        ({"policy_actions": [0, 7]}, "legal actions"),
        ({"policy_weights": [0.5, 0.2]}, "sum to 1"),
        ({"policy_weights": [1.5, -0.5]}, "sum to 1"),
        ({"policy_weights": [np.nan, 1]}, "sum to 1"),
        ({"search_values": [0]}, "search values do not fit"),
        ({"search_values": [0, 2, 0]}, "from -1 to 1, or NaN, not 2"),
    ],
)
def test_a_bad_game_names_its_row(change, why):
    with pytest.raises(ValueError, match=f"^row 9: .*({why})"):
        pb.Dataset.from_games(pa.Table.from_pylist([GOOD] * 9 + [GOOD | change, GOOD]))


@pytest.mark.parametrize(
    ("games", "error", "why"),
    [
        ([], ValueError, "no games"),
        (pa.Table.from_pylist([GOOD]).slice(0, 0), ValueError, "no games"),
        ("club.txt", TypeError, r"Game\.load_all"),
        (pb.Game(), TypeError, "a list of Games or a table, not Game"),
        ([pb.Game(), "h11"], TypeError, "row 1: each game must be a Game, not str"),
        (
            [pb.Game(), pb.Game("9x7")],
            ValueError,
            "row 1: .* is on 9x7, and those before it are on 19x15",
        ),
        (pa.table({"start": ["h7"]}), ValueError, "needs a column 'actions'"),
        (pa.table({"start": ["h7"], "actions": ["h11"]}), TypeError, "'actions' must be list"),
        (BARE | {"policy_action_bytes": [[1]]}, TypeError, "'policy_action_bytes' must be binary"),
        (BARE | {"policy_weight_bytes": [b"123456"]}, ValueError, "4 bytes for each entry"),
        (BARE | {"policy_weight_bytes": [b"1234"]}, ValueError, "row 0: .*policies do not fit"),
        (pd.DataFrame({"start": ["h7", 3], "actions": [[1], [1]]}), ValueError, "column start"),
    ],
)
def test_other_bad_input(games, error, why):
    with pytest.raises(error, match=why):
        pb.Dataset.from_games(games)
