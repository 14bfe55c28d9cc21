import json
import pickle

import duckdb
import pandas as pd
import phutball as pb
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import cli, files_in, with_lists

SMALL = {"player": "random", "rules": "7x5", "max_turns": 20, "opening": 2}


def test_rows_replay_to_their_results():
    data = pb.selfplay(games=300, **SMALL)
    rows = data.table().to_pylist()
    assert [row["game"] for row in rows] == list(range(300))
    assert {row["winner"] for row in rows} == {"red", "blue", None}
    for row, game in zip(rows, data, strict=True):
        position = pb.Position.parse(row["start"])
        assert (len(position.men), position) == (2, game.positions[0])
        for action in row["actions"]:
            position = position.step(action)
        assert (position, position.winner) == (game.position, row["winner"])
        assert len(game.moves) == row["turns"] <= 20
        assert row["winner"] or row["turns"] == 20
    assert data[-1] == data[299] == pickle.loads(pickle.dumps(data))[299]
    with pytest.raises(IndexError, match="no game 300"):
        data[300]


def test_a_game_depends_only_on_the_seed_and_its_number(tmp_path):
    table = pb.selfplay(tmp_path, games=25_000, threads=3, **SMALL).table()
    assert len(list(files_in(tmp_path))) == 3
    assert pb.selfplay(games=11_000, threads=1, **SMALL).table() == table.slice(0, 11_000)
    other = pb.selfplay(games=100, seed=1, **SMALL).table()["actions"].to_pylist()
    assert not set(map(tuple, other)) & set(map(tuple, table["actions"][:101].to_pylist()))


def test_other_tools_open_a_dataset(tmp_path):
    data = pb.selfplay(tmp_path, games=50, red="greedy", blue="random")
    table = pq.read_table(tmp_path)
    assert with_lists(table.to_pylist()) == data.table().to_pylist()
    assert table["actions"].type.value_type == pa.uint16()
    header = json.loads(table.schema.metadata[b"phutball"])
    assert (header["format"], header["job"]["players"]) == (3, ["greedy", "random"])
    assert set(pd.read_parquet(tmp_path)["blue"]) == {"random"}
    query = f"select count(*) from '{tmp_path}/*.parquet' where winner = 'red'"
    assert duckdb.sql(query).fetchall() == [(50,)]


@pytest.mark.parametrize(
    "read",
    [
        lambda folder: pq.read_table(folder).to_pylist(),
        lambda folder: pd.read_parquet(folder).to_dict("records"),
        lambda folder: polars.read_parquet(folder).to_dicts(),
        lambda folder: pa.table(duckdb.sql(f"from '{folder}/*.parquet'")).to_pylist(),
    ],
)
def test_other_tools_read_policies(read, tmp_path):
    field = ["greedy", "random", "mcts:simulations=4"]
    data = pb.tournament(field, games=4, rules="9x7", opening=0, out=tmp_path).data
    rows = with_lists(read(tmp_path))
    for name in ("policy_actions", "policy_weights"):
        assert [row[name] for row in rows] == data.table()[name].to_pylist()
    assert sum(row["policy_actions"] is None for row in rows) == 4 < len(rows)


def test_a_folder_with_other_contents_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(ValueError, match=r"already holds 'thesis\.txt'"):
        pb.selfplay(tmp_path, games=1)
    with pytest.raises(ValueError, match="is a file"):
        pb.selfplay(tmp_path / "thesis.txt", games=1)
    assert [path.read_text() for path in files_in(tmp_path)] == ["mine"]


@pytest.mark.parametrize(
    "options",
    [
        {"games": 0},
        {"games": 1e3},
        {"seed": -1},
        {"seed": None},
        {"threads": 0},
        {"player": 3},
        {"opening": -1},
    ],
)
def test_bad_arguments_write_nothing(options, tmp_path):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        pb.selfplay(tmp_path / "out", **{"games": 1, **options})
    assert not list(files_in(tmp_path))


def test_the_command_line(tmp_path):
    result = cli("selfplay", "--games", 200, "--out", tmp_path, "--rules", "9x7", "--json")
    summary, table = json.loads(result.stdout), pb.Dataset(tmp_path).table()
    assert summary["red_wins"] == table["winner"].to_pylist().count("red")
    assert summary["turns"] == sum(table["turns"].to_pylist())
    assert (summary["played"], "200/200" in result.stderr) == (200, True)
    assert (
        "nothing to play"
        in cli("selfplay", "--games", 200, "--out", tmp_path, "--rules", "9x7").stdout
    )
    assert f"blue wins  {summary['blue_wins']} (" in cli("show", tmp_path).stdout


@pytest.mark.parametrize(
    "mistake",
    [["--player", "gredy"], ["--rules", "9"], ["--games", "-1"], ["--out", "/dev/null/x"]],
)
def test_a_mistake_gives_one_message(mistake, tmp_path):
    result = cli("selfplay", "--games", 1, "--out", tmp_path, *mistake)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)


def test_tqdms_variable_turns_the_bar_off(tmp_path, monkeypatch):
    monkeypatch.setenv("TQDM_DISABLE", "1")
    assert cli("selfplay", "--games", 2, "--out", tmp_path).stderr == ""
