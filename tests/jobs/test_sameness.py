"""Stored games are used only for the player that played them."""

import dataclasses
import json
import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import phutball as pb
import pyarrow.parquet as pq
import pytest
from helpers import HERE, Net, cli, files_in, first_jump, last_legal
from phutball import players
from phutball._support import networks
from phutball.datasets.dataset import games_of
from phutball.players import Function, Mcts, Policy
from phutball.players.identity import Identity, name_in
from phutball.players.kinds import traits

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*fork:DeprecationWarning")

KINDS = [Function, Policy, Mcts]
SMALL = {"rules": "9x7", "opening": 4, "max_turns": 40, "progress": False}
CALLS = {
    "match": lambda p, out, games: pb.match(p, "level:5", games=games, out=out, **SMALL).data,
    "test": lambda p, out, games: (
        pb.match(p, "level:5", games=games, sprt=(0, 1), out=out, **SMALL).data
    ),
    "tournament": lambda p, out, n: pb.tournament(["level:5", p], games=n, out=out, **SMALL).data,
    "selfplay": lambda p, out, games: pb.selfplay(out, games=games, player=p, **SMALL),
}


def contents(folder):
    return {path.name: path.read_bytes() for path in files_in(folder)}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_changed_network_is_refused_and_a_rounded_one_is_not(kind, call, tmp_path):
    call(Net().player(kind, name="net"), tmp_path, 10)
    before = contents(tmp_path)
    for games in (10, 20):
        with pytest.raises(ValueError, match=r"games of 'net', which .*another folder.*version="):
            call(Net(trained=0.2).player(kind, name="net"), tmp_path, games)
    assert contents(tmp_path) == before
    data = call(Net(noise=1e-5).player(kind, name="net"), tmp_path, 14)
    assert repr(data) == "<Dataset: 14 games on 9x7 (10 read, 4 played)>"


@pytest.mark.parametrize("rules", ["7x5", "7x5,must-continue"])
@pytest.mark.parametrize("player", [Function(first_jump), Policy(last_legal)])
def test_stored_moves_are_recognised_from_any_start(player, rules, tmp_path):
    starts = [f"{rules} blue jumping ball c4 men c3 d2 b1", f"{rules} ball c4 men c5 d6"]
    for games in (9, 12):
        assert len(pb.selfplay(tmp_path, games=games, blue=player, start=starts)) == games


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_stored_actions_are_compared_in_the_policys_own_frame(call, tmp_path):
    player = Policy(last_legal, features="jumps", frame="ball")
    call(player, tmp_path, 10)
    assert repr(call(player, tmp_path, 14)) == "<Dataset: 14 games on 9x7 (10 read, 4 played)>"


def test_an_edit_that_changes_one_move_in_a_hundred_is_refused(tmp_path):
    def bot(position):
        is_rare = is_edited and hash(position) % 100 == 0
        return next(position.moves()) if is_rare else players.Greedy().choose(position)

    is_edited = False
    pb.selfplay(tmp_path, games=60, player=Function(bot), opening=4)
    is_edited = True
    with pytest.raises(ValueError, match="now plays another move in"):
        pb.selfplay(tmp_path, games=60, player=Function(bot), opening=4)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_player_that_answers_at_random_must_be_vouched_for(kind, call, tmp_path):
    def play(games, **options):
        return call(Net(noise=3).player(kind, **options), tmp_path, games)

    opened = play(4)
    with pytest.raises(ValueError, match=rf"vouch .* players.{kind.__name__}\(\.\.\., version="):
        play(4)
    assert play(4, version="v7").table() == opened.table()
    assert play(8, version="v7")[:4].table() == opened.table()
    for other in ("v8", None):
        with pytest.raises(ValueError, match=f"at version='v7', not {other!r}"):
            play(8, version=other)


def test_a_version_spares_the_function_every_question_but_excuses_no_option(tmp_path):
    CALLS["match"](Policy(last_legal, version="1"), tmp_path, 4)
    assert (
        len(CALLS["match"](Policy(lambda _: pytest.fail("it was asked"), version="1"), tmp_path, 4))
        == 4
    )
    with pytest.raises(ValueError, match=r"other settings.*features=jumps"):
        CALLS["match"](Policy(last_legal, version="1", features="jumps"), tmp_path, 4)
    with pytest.raises(TypeError, match="version must be a str, not int"):
        Policy(last_legal, version=1)


def test_a_kill_while_a_version_is_noted_harms_nothing(tmp_path, shard_by):
    shard_by(games=16)
    expected = CALLS["selfplay"](Function(first_jump), tmp_path, 40).table()
    first, unvouched = min(contents(tmp_path).items())
    CALLS["selfplay"](Function(first_jump, version="1"), tmp_path, 40)
    (tmp_path / first).write_bytes(unvouched)
    assert pb.Dataset(tmp_path).table() == expected
    with pytest.raises(ValueError, match="at version='1', not '2'"):
        CALLS["selfplay"](Function(first_jump, version="2"), tmp_path, 40)


def test_a_function_that_knows_only_its_own_positions_can_resume(tmp_path):
    start = pb.Position.parse("ball h17 men h18")
    player = Function({start: "h17-h19"}.__getitem__)
    for games in (1, 2):
        assert len(pb.selfplay(tmp_path, games=games, red=player, start=start)) == games


@pytest.mark.parametrize(
    ("sample", "kind"),
    [("dataset-2-function", Function), ("dataset-2-policy", Policy)]
    + [(f"dataset-3-{kind.__name__.lower()}", kind) for kind in KINDS],
)
def test_a_released_folder_knows_its_function(sample, kind, tmp_path):
    folder = shutil.copytree(HERE / "samples" / sample, tmp_path / sample)
    with pytest.raises(ValueError, match="If it has changed"):
        CALLS["match"](Net(trained=1).player(kind, name="net, round=3"), folder, 6)
    assert games_of(CALLS["match"](Net().player(kind, name="net, round=3"), folder, 6)).played == 2
    assert pq.read_table(folder)["policy_action_bytes"].null_count == (kind is not Mcts) * 6


def test_it_always_says_what_was_read_and_what_was_played(tmp_path, capsys):
    sentence = "{} games were read from the folder, and {} were played."
    assert sentence.format(0, 4) in str(pb.match("greedy", "random", games=4, out=tmp_path))
    assert "were read" not in capsys.readouterr().err
    assert sentence.format(2, 0) in str(pb.match("greedy", "random", games=2, out=tmp_path))
    assert sentence.format(2, 0) in capsys.readouterr().err
    result = pb.tournament(["greedy", "random"], games=6, out=tmp_path, progress=False)
    assert sentence.format(4, 2) in str(result)
    assert (sentence.format(4, 2) in result._repr_html_(), capsys.readouterr().err) == (True, "")
    for command in ("match", "tournament"):
        arguments = "greedy", "random", "--games", 6, "--out", tmp_path, "--json"
        printed = json.loads(cli(command, *arguments).stdout)
        assert (printed["read"], printed["played"]) == (6, 0)


def test_progress_that_is_no_flag_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(TypeError, match="progress must be True, False or None"):
        pb.selfplay(tmp_path / "games", games=1, progress=print)
    assert not list(files_in(tmp_path))


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("play", [pb.match, lambda *two, **rest: pb.tournament(two, **rest)])
def test_a_pickled_result_never_takes_up_other_games(play, is_old, tmp_path, monkeypatch):
    result, state = play("greedy", "level:9", out=tmp_path / "m"), pb.Dataset._state
    if is_old:
        monkeypatch.setattr(pb.Dataset, "_state", lambda data: {"shards": state(data)["shards"]})
        monkeypatch.setattr(type(result), "__getstate__", lambda old: (2, vars(old)))
    pickled = pickle.dumps(result)
    assert pickle.loads(pickled).data.table() == result.data.table()
    shutil.rmtree(tmp_path / "m")
    play("greedy", "level:7", out=tmp_path / "m")
    with pytest.raises(ValueError, match="has changed since"):
        pickle.loads(pickled)


@pytest.mark.parametrize("dropout", [0, 0.01])
@pytest.mark.parametrize("games", [2, 300])
def test_an_evaluator_that_depends_on_its_batch_is_warned_of(games, dropout):
    net = Net(noise=dropout)

    def normalised(batch):
        logits, values = net.evaluate(batch)
        return logits - logits.mean(axis=0), values

    with pytest.warns(UserWarning, match=r"depends on the other positions.*eval\(\)") as caught:
        CALLS["selfplay"](Mcts(normalised, simulations=2), None, games)
    assert caught[0].filename == __file__
    CALLS["selfplay"](Mcts(net.evaluate, simulations=2), None, games)


SHARED = Net()


def shared(batch):
    return SHARED.evaluate(batch)


def test_a_worker_that_was_forked_before_a_round_of_training_is_refused(monkeypatch, tmp_path):
    options = {"games": 4, "player": Mcts(shared, simulations=2), **SMALL}
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        assert pb.selfplay(**options, executor=pool).table() == pb.selfplay(**options).table()
        monkeypatch.setattr(SHARED, "weights", Net(trained=0.2).weights)
        with pytest.raises(ValueError, match=r"a worker's copy .* answers differently"):
            pb.selfplay(tmp_path, **options, executor=pool)
        with pytest.raises(ValueError, match="a worker's copy"):
            pb.rate(options["player"], rules="9x7", executor=pool)
        for kind in KINDS:  # These travel with their weights.
            assert len(
                pb.selfplay(**options | {"player": Net(noise=1).player(kind)}, executor=pool)
            )
    assert not list(files_in(tmp_path))


@pytest.mark.parametrize("kind", KINDS)
def test_unnamed_functions_get_a_row_each(kind):
    a, b, c = (Net(trained=share).player(kind) for share in (0, 0.2, 0.4))
    first, second = (pb.match(*two, games=20, **SMALL) for two in ((b, a), (c, b)))
    games = [row.wins + row.losses + row.truncated for row in pb.ratings(first, second)]
    assert sorted(games) == [20, 20, 40]
    for anchor, wins in ((a, first.losses), (b, first.wins + second.losses), (c, second.wins)):
        rows = pb.ratings(first, second, anchors={anchor: 1234})
        assert [row.wins for row in rows if row.low == row.high == 1234] == [wins]


def test_functions_share_a_row_only_by_proof_or_by_name():
    def rows(one, other):
        results = (
            pb.match(p, "greedy", games=8, seed=n, **SMALL) for n, p in enumerate([one, other])
        )
        return {row.name for row in pb.ratings(*results)} - {"greedy"}

    chancy, old, new = Net(noise=3), Net(), Net(trained=1)
    with pytest.warns(UserWarning, match="each is rated apart"):
        assert len(rows(chancy.player(Policy), chancy.player(Policy))) == 2
    assert len(rows(*[chancy.player(Policy, version="1")] * 2)) == 1
    assert rows(*[chancy.player(Policy, name="net")] * 2) == {"net"}
    with pytest.warns(UserWarning, match="different players are stored under the name 'net'"):
        assert rows(old.player(Policy, name="net"), new.player(Policy, name="net")) == {"net"}
    versions = (old.player(Policy, name="net", version=word) for word in ("v1", "v2"))
    assert rows(*versions) == {"net (v1)", "net (v2)"}


def test_a_network_is_known_by_its_contents_and_stored_text_opens_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        shutil.copy(HERE / "samples" / "network-1.network", name)
        pb.match(
            f"engine:nodes=20,network={name}", f"level:{ord(name) - 90}", games=4, out=f"m{name}"
        )
    assert (
        games_of(pb.match("engine:nodes=20,network=b", "level:7", games=4, out="ma").data).played
        == 0
    )
    Path("g.txt").write_text('[Red "Ada"]\n[Blue "engine:network=a"]\n1. h11 {Blue resigns.}')
    Path("open.txt").write_text('[Blue "engine:network=a"]\n1. h11')
    monkeypatch.setattr(networks.Weights, "load", lambda path: pytest.fail(f"{path} was opened"))
    assert len(pb.ratings("ma", "mb")) == 3
    assert "Ada leads" in cli("ratings", "g.txt").stdout
    assert "never loads code or a network" in cli("play", "--resume", "open.txt", input="").stdout


@pytest.mark.parametrize("text", ["random", "greedy:noise=0.5", "alphabeta", "engine", "mcts"])
def test_every_player_takes_a_name(text):
    plain = players.parse(text)
    named = dataclasses.replace(plain, name="Ck 3")
    assert (str(named), traits(named).identity) == ("Ck 3", traits(plain).identity)
    assert players.parse(f"{text}{',' if ':' in text else ':'}name=Ck 3") == named != plain
    assert eval(repr(named), vars(players)) == pickle.loads(pickle.dumps(named)) == named
    assert pb.selfplay(games=1, red=named, max_turns=1)[0].tags["Red"] == "Ck 3"


@pytest.mark.parametrize("kind", [players.AlphaBeta, players.Engine])
def test_a_default_that_is_spelled_out_is_the_same_player(kind):
    assert {kind(nodes=20_000), kind()} == {kind()}
    assert kind(nodes=20_000, depth=3) != kind(depth=3)


@pytest.mark.parametrize(
    ("stored", "today", "name"),
    [
        ("policy:fn=f,name=a,b=c,features=jumps", "policy:fn=f,features=jumps", "a,b=c"),
        ("mcts:name=ck:1\n", "mcts", "ck:1\n"),
        ("alphabeta:nodes=20000,noise=0.1", "alphabeta:noise=0.1", None),
    ],
)
def test_stored_text(stored, today, name):
    assert (Identity.read(stored), name_in(stored)) == (Identity.read(today), name)
