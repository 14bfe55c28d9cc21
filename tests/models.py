"""ONNX files that are built by hand, so that most tests need no PyTorch."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

METADATA = {"format": 1, "rules": "9x7", "features": None, "frame": "mover"}


def weights(planes=3, area=63, seed=0):
    """Those of a linear network, and biases that make it hop towards its goal."""
    numbers = np.arange(planes * area * (area + 10.0)).reshape(planes * area, -1) + seed
    bias = np.zeros(area + 10, np.float32)
    bias[[area, area + 1, area + 7]] = 3
    return (np.round(np.sin(numbers**2) * 16) / 64).astype(np.float32), bias


def evaluator(**options):
    """What `linear` computes, in numpy."""
    matrix, bias = weights(**options)

    def evaluate(batch):
        sums = batch.observations.reshape(len(batch), -1) @ matrix + bias
        return sums[:, :-1], (sums[:, -1] / 4).clip(-1, 1)

    return evaluate


def linear(shape=("B", 3, 9, 7), dtype=TensorProto.INT8, planes=3, area=63, seed=0, **metadata):
    """It has no metadata unless some is given. Its sums are exact, in whatever order."""
    matrix, bias = weights(planes, area, seed)
    constants = {"matrix": matrix, "bias": bias, "sizes": np.int64([area + 9, 1])}
    constants |= {"quarter": np.float32(0.25), "low": np.float32(-1), "high": np.float32(1)}
    nodes = [
        helper.make_node("Cast", ["observations"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Flatten", ["floats"], ["flat"]),
        helper.make_node("Gemm", ["flat", "matrix", "bias"], ["sums"]),
        helper.make_node("Split", ["sums", "sizes"], ["logits", "last"], axis=1),
        helper.make_node("Mul", ["last", "quarter"], ["scaled"]),
        helper.make_node("Clip", ["scaled", "low", "high"], ["values"]),
    ]
    graph = helper.make_graph(
        nodes,
        "linear",
        [helper.make_tensor_value_info("observations", dtype, shape)],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, None) for n in ("logits", "values")],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
    if metadata:
        model.metadata_props.add(key="phutball", value=json.dumps(METADATA | metadata))
    return model


def with_constant(model, name, change):
    (tensor,) = (tensor for tensor in model.graph.initializer if tensor.name == name)
    value = numpy_helper.to_array(tensor).copy()
    tensor.CopyFrom(numpy_helper.from_array(np.asarray(change(value), value.dtype), name))
    return model


def saved(path, model=None, **options):
    """The path, as text. With no model, it holds a `linear` one with metadata."""
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model or linear(format=1, **options), path)
    return str(path)
