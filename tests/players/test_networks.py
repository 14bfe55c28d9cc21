"""The files of the learned engine's networks, and players that use their own."""

import importlib.resources
import os
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import phutball as pb
import pytest
from helpers import cli, drawn_network, sealed
from phutball import players
from phutball._native import Network
from phutball.players import Engine

SHIPPED = importlib.resources.files("phutball").joinpath("engine.network").read_bytes()


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "My Network.bin").write_bytes(drawn_network(0))
    return path


def test_the_shipped_network_is_a_small_file_like_any_other(path):
    assert (SHIPPED[:16], len(SHIPPED) < 2_000_000) == (b"phutball net\x02\0\0\0", True)
    assert Network(SHIPPED).to_bytes() == sealed(SHIPPED[:-4]) == SHIPPED
    assert Engine(network=path).analyse("h10") != Engine().analyse("h10")
    path.write_bytes(SHIPPED)
    assert Engine(network=path).analyse("h10") == Engine().analyse("h10")


@pytest.mark.parametrize(
    ("file", "words"),
    [
        *((SHIPPED[:size], f"is cut short: it has {size} of") for size in (0, 5, 14, 9999)),
        (SHIPPED[:-1], "is cut short"),
        (SHIPPED + b"\n", "is damaged"),
        (SHIPPED[:5000] + bytes([SHIPPED[5000] ^ 1]) + SHIPPED[5001:], "is damaged"),
        (SHIPPED.replace(b"\n", b"\r\n"), "is damaged"),
        (sealed(SHIPPED[:12] + bytes(4) + SHIPPED[16:-4]), "is damaged"),
        (b"PK\x03\x04" + bytes(99), "is not a network of the engine"),
        (pickle.dumps(Engine()), "is not a network of the engine"),
        (sealed(SHIPPED[:12] + b"\x03\0\0\0" + bytes(99)), "is a network of version 3.*upgrade"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_by_name(file, words, path):
    path.write_bytes(file)
    with pytest.raises(ValueError, match=f"My Network.bin {words}"):
        Engine(network=path)
    result = cli("analyse", "h10", "--player", f"engine:network={path}")
    assert (result.exit_code, "My Network.bin is" in result.stderr) == (1, True)


def test_what_is_no_file_is_refused(tmp_path):
    with pytest.raises(FileNotFoundError, match="nothing"):
        Engine(network=tmp_path / "nothing")
    with pytest.raises(pb.NotationError, match="nothing: No such file"):
        players.parse(f"engine:network={tmp_path / 'nothing'}")
    if hasattr(os, "mkfifo"):
        os.mkfifo(tmp_path / "pipe")
    for other in (tmp_path, *tmp_path.iterdir()):
        with pytest.raises(ValueError, match="is not a file"):
            Engine(network=other)


@pytest.mark.parametrize("byte", [0x00, 0x7F, 0x80, 0xFF, None])
def test_any_weights_play_legally(byte, path):
    size = len(SHIPPED) - 20
    weights = np.random.default_rng(0).bytes(size) if byte is None else bytes([byte]) * size
    path.write_bytes(sealed(SHIPPED[:16] + weights))
    data = pb.selfplay(games=2, player=Engine(nodes=200, network=path), opening=40, max_turns=30)
    assert len(pb.Dataset.from_games(data.table())) == 2


def test_the_text_keeps_the_path_as_it_is_written(path):
    engine = players.parse(f"ENGINE: Nodes=50, NETWORK={path}")
    assert engine == Engine(nodes=50, network=path) == players.parse(str(engine))
    assert (str(engine), engine.network) == (f"engine:nodes=50,network={path}", str(path))
    assert len({engine, Engine(nodes=50, network=str(path)), Engine(nodes=50)}) == 2


def test_a_player_outlives_its_file(path):
    engine = Engine(nodes=200, network=path)
    games = pb.selfplay(games=4, player=engine, rules="9x7").table()
    path.unlink()
    copy = pickle.loads(pickle.dumps(engine))
    assert (copy, copy.analyse("h10")) == (engine, engine.analyse("h10"))
    with ProcessPoolExecutor(1) as pool:
        assert pb.selfplay(games=4, player=engine, rules="9x7", executor=pool).table() == games
    assert len(pickle.dumps(Engine())) < 1000


def test_a_folder_knows_a_network_by_its_weights(path, tmp_path):
    options = {"out": tmp_path / "games", "rules": "7x5"}
    old = Engine(nodes=20, network=path)
    pb.selfplay(games=2, player=old, **options)
    path.write_bytes(drawn_network(1))
    new = Engine(nodes=20, network=path)
    with pytest.raises(ValueError, match="sha256"):
        pb.selfplay(games=4, player=new, **options)
    assert len(pb.selfplay(games=4, player=old, **options)) == 4
    assert [row.name[-3:] for row in pb.ratings(pb.match(new, old, rules="7x5").data)].count(" #2")


@pytest.mark.parametrize("nodes", [1, 400, 30_000])
def test_a_calibration_multiplies_the_scores_and_keeps_the_moves(nodes, path):
    coefficients = np.random.default_rng(0).normal(scale=0.1, size=Network.TERMS)
    engines = []
    for own in (0 * coefficients, coefficients):
        path.write_bytes(Network(SHIPPED).calibrated(own.tolist()).to_bytes())
        engines.append(Engine(nodes=nodes, network=path))
    for position in pb.selfplay(games=1, player="level:13", opening=4)[0].positions[:-1:5]:
        plain, found = (engine.analyse(position) for engine in engines)
        terms = Network.calibration_terms(position.rules, plain.nodes, plain.score)
        factor = 1 if abs(plain.score) > 500 else np.exp(coefficients @ terms)
        assert (found.line, found.score) == (
            plain.line,
            pytest.approx(factor * plain.score, abs=0.01),
        )
        assert found.value == pytest.approx(np.tanh(found.score / 2), abs=1e-5)
