"""Files from elsewhere, and files that are wrong."""

import os
import random
import re
import shutil
from pathlib import Path

import numpy as np
import onnx
import phutball as pb
import pytest
from helpers import assert_same, cli
from models import evaluator, linear, saved, with_constant
from onnx import TensorProto, helper
from phutball import players
from phutball._onnx import file
from phutball.players import Model

SOME = [f"9x7 men {column}{row}" for column in "abc" for row in range(1, 10)] * 3
PATH = Path("ck.onnx")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_refused(message, path=PATH, **options):
    with pytest.raises(ValueError, match=f"^{re.escape(str(path))} .*{message}"):
        Model(path, **options)


@pytest.mark.parametrize("rows", ["B", None, 1, 16])
@pytest.mark.parametrize("dtype", ["FLOAT", "DOUBLE", "FLOAT16", "UINT8", "BOOL", "INT64"])
def test_any_batch_size_and_type_of_input(rows, dtype):
    model = Model(saved(PATH, linear((rows, 3, 9, 7), getattr(TensorProto, dtype))))
    assert (model.rules, model.features, model.frame) == (pb.Rules(9, 7), None, "mover")
    assert_same(model.evaluate(SOME), evaluator()(players.Batch(SOME)))


def test_the_input_tells_the_features_and_options_tell_the_rest():
    planes = len(pb.Position().observation(features="jumps"))
    saved(PATH, linear(("B", planes, 9, 7), planes=planes))
    model = players.parse("ck.onnx:frame=ball")
    batch = players.Batch(SOME, features="jumps", frame="ball")
    assert_same(model.evaluate(SOME), evaluator(planes=planes)(batch))
    assert (str(model), model == Model(PATH)) == ("ck.onnx:frame=ball", False)
    saved(PATH, linear(("B", "planes", "rows", "cols"), planes=planes))
    assert_refused("tells no board.*give rules=")
    assert_refused("fails on a batch", rules="9x7")
    text = "ck.onnx:rules=9x7,features=jumps"
    assert (str(players.parse(text)), players.parse(text).features) == (text, "jumps")


def with_weights_beside(path):
    path.parent.mkdir(exist_ok=True)
    onnx.save(linear(), path, save_as_external_data=True, location="ck.onnx.data")
    return path.with_name("ck.onnx.data")


def test_weights_beside_it_are_read_at_once_and_count_in_its_hash():
    data = with_weights_beside(path := "run" / PATH)
    Path("latest.onnx").symlink_to(path)
    model = Model(path)
    assert Model("latest.onnx") == model
    data.write_bytes(bytes(data.stat().st_size))
    assert Model(path) != model
    data.write_bytes(bytes(100))
    assert_refused("'ck.onnx.data', which is cut short", path)
    data.unlink()
    assert_refused("'ck.onnx.data', and there is no such file", path)
    shutil.rmtree("run")
    assert_same(model.evaluate(SOME), evaluator()(players.Batch(SOME)))


def hidden_places(model, tensor):
    """Puts a tensor in each place that a file can have one, in turn."""
    graph = helper.make_graph([], "inner", [], [], [tensor])
    constant = helper.make_node("Constant", [], ["unused"], value=tensor)
    for put in [
        lambda m: m.graph.initializer.append(tensor),
        lambda m: m.graph.node.append(constant),
        lambda m: m.graph.sparse_initializer.add(values=tensor),
        lambda m: m.graph.node.append(helper.make_node("If", ["x"], ["y"], then_branch=graph)),
        lambda m: m.functions.add(name="f", node=[constant]),
    ]:
        put(changed := onnx.ModelProto.FromString(model.SerializeToString()))
        yield changed


@pytest.mark.parametrize(
    "location", ["../private", "{}/private", "link", "up/private", "a/../../private"]
)
def test_it_reads_no_file_outside_its_folder(location, tmp_path):
    Path("private").write_bytes(bytes(4))
    Path("run/a").mkdir(parents=True)
    Path("run/link").symlink_to(tmp_path / "private")
    Path("run/up").symlink_to(tmp_path)
    tensor = TensorProto(name="t", dims=[1], data_type=TensorProto.FLOAT, data_location=1)
    tensor.external_data.add(key="location", value=location.format(tmp_path))
    for model in hidden_places(linear(), tensor):
        ("run" / PATH).write_bytes(model.SerializeToString())
        assert_refused("must be inside its own folder", "run" / PATH)


@pytest.mark.parametrize("operator", ["Loop", "EPContext"])
def test_operators_that_could_hang_or_run_code(operator):
    model = linear()
    model.functions.add(name="f", node=[helper.make_node(operator, [], ["x"])])
    assert_refused(f"has the operator {operator}, which", saved(PATH, model))


def test_an_operator_of_its_authors_own():
    model = linear()
    model.graph.node[1].op_type, model.graph.node[1].domain = "PyOp", "mine"
    model.opset_import.add(domain="mine", version=1)
    assert_refused("does not load in ONNX Runtime: .*PyOp", saved(PATH, model))


def test_files_that_are_cut_or_are_not_onnx(capfd):
    data = linear(format=1).SerializeToString()
    others = [b"PK\3\4" + data, b"version https://git-lfs\n", random.Random(0).randbytes(999)]
    for wrong in [data[:size] for size in (0, 1, 2, 50, len(data) // 2, len(data) - 1)] + others:
        PATH.write_bytes(wrong)
        assert_refused("is not an ONNX file, or has been cut short")
    assert cli("rate", PATH).output == "Error: ck.onnx is not an ONNX file, or has been cut short\n"
    assert capfd.readouterr() == ("", "")


def test_an_export_that_is_cut_just_before_its_metadata():
    """What is left is a whole ONNX file, which must not pass for one in the mover's frame."""
    model = linear()
    model.producer_name = "phutball"
    assert_refused("has lost its metadata", saved(PATH, model))


def test_damage_is_refused_or_harmless():
    data, draw = linear(format=1).SerializeToString(), random.Random(0)
    refused = 0
    for _ in range(300):
        damaged = bytearray(data)
        damaged[draw.randrange(-400, 400)] = draw.randrange(256)
        PATH.write_bytes(damaged)
        try:
            Model(PATH, simulations=2).choose("9x7")
        except ValueError as error:
            refused += 1
            assert str(error).startswith("ck.onnx ")  # noqa: PT017
    assert refused > 100


def test_a_folder_a_pipe_and_a_file_that_is_too_large(monkeypatch):
    Path("folder.onnx").mkdir()
    os.mkfifo("pipe.onnx")
    for path in ("folder.onnx", "pipe.onnx"):
        assert_refused("is not a file", path)
    with PATH.open("wb") as sparse:
        sparse.truncate(2**30 + 1)
    assert_refused("has 1,073,741,825 bytes.*may have 1 GiB")
    data = with_weights_beside(PATH)
    monkeypatch.setattr(file, "MAX_BYTES", data.stat().st_size)
    assert_refused("with its weights")


def test_other_inputs_and_outputs():
    more, fewer, swapped = linear(), linear(), linear()
    more.graph.input.append(helper.make_tensor_value_info("masks", TensorProto.BOOL, ["B", 72]))
    del fewer.graph.output[1]
    swapped.graph.output.reverse()
    for model, message in [
        (more, r"a tensor\(bool\) of shape \('B', 72\), where a model takes one array"),
        (linear(("B", 189)), r"of shape \(B, planes, rows, cols\)"),
        (linear(("B", 21, 3, 3)), r"\(B, 21, 3, 3\), and on 3x3 .* they are \(B, 3, 3, 3\)"),
        (linear(("B", 5, 9, 7), planes=5), r"\(B, 5, 9, 7\), and on 9x7 .* \(B, 3, 9, 7\)"),
        (linear((10**6, 3, 9, 7)), "batches of 1,000,000 rows"),
        (fewer, r"'logits', where a model gives two arrays, \(logits, values\)"),
        (swapped, r"gives float32 \(2, 1\) and .* logits of shape \(2, 72\)"),
    ]:
        assert_refused(message, saved(PATH, model))


def test_another_board_or_encoding():
    saved(PATH, frame="ball")
    assert_refused("was made for 9x7, not 7x9", rules="7x9")
    assert_refused("was made for frame='ball', not 'mover'", frame="mover")
    assert_refused("was made for features=None, not 'jumps'", features="jumps")
    assert Model(PATH, rules="9x7,must-continue").rules.must_continue
    assert_refused(r"on 11x9 .* they are \(B, 3, 11, 9\)", saved(PATH, rules="11x9"))
    assert_refused(r"on 11x9 .* they are \(B, 3, 11, 9\)", saved(PATH, linear()), rules="11x9")


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": "1"}', "[" * 10**5])
def test_metadata_that_cannot_be_read(text):
    (model := linear()).metadata_props.add(key="phutball", value=text)
    assert_refused("where it needs JSON with a format, rules", saved(PATH, model))


def test_metadata_from_a_later_release():
    assert_refused("format 2 from a newer phutball", saved(PATH, linear(format=2, frame="new")))


@pytest.mark.parametrize("simulations", [0, 4])
@pytest.mark.parametrize("column", [5, -1])
def test_nan_names_the_file_and_the_position(simulations, column):
    """The empty board is answered well, and two men in a corner overflow."""
    model = linear()
    model.graph.node[3].input[0] = "same"
    model.graph.node.insert(3, helper.make_node("Sub", ["sums", "sums"], ["same"]))

    def huge(matrix):
        matrix[:2, column] = 3e38
        return matrix

    player = Model(saved(PATH, with_constant(model, "matrix", huge)), simulations=simulations)
    with pytest.raises(ValueError, match=r"^ck.onnx answers NaN .* in '9x7 red ball d5 men a1 b1'"):
        player.choose("9x7 men a1 b1")
    saved(PATH, with_constant(linear(), "bias", lambda bias: bias * np.nan))
    assert_refused("answers NaN", simulations=simulations)


def test_only_a_search_needs_values_from_minus_one_to_one():
    saved(PATH, with_constant(with_constant(linear(), "high", lambda _: 9), "low", lambda _: 7))
    assert_refused("gives the value 7, where a search needs values from -1 to 1")
    assert Model(PATH, simulations=0).choose("9x7 men d6") == pb.Move("d5-d7")
