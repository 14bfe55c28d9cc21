"""Turning a PyTorch module into a model's file."""

import contextlib
import functools
import logging
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from phutball._native import Batch, Position, Rules
from phutball._onnx import file
from phutball._onnx.metadata import KEY, Metadata, shape_text
from phutball._onnx.network import network_of, require_bounded, runtime
from phutball._support.extras import needs

Forward = Callable[[Any, Any], Any]
"""Takes a module and a tensor of observations, and gives the logits and the values."""

_TOLERANCE = 0.01
"""Both absolute and relative. A GPU multiplies with only ten bits."""
_POSITIONS = 99


class _Exported(torch.nn.Module):  # type: ignore[misc]
    """It takes observations as they are, and gives the shapes that an evaluator does."""

    def __init__(self, net: Any, forward: Forward, dtype: Any) -> None:
        super().__init__()
        self.net, self.call, self.dtype = net, forward, dtype

    def forward(self, observations: Any) -> tuple[Any, Any]:
        answer = self.call(self.net, observations.to(self.dtype))
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2
        if not (is_pair and all(map(torch.is_tensor, answer))):
            raise ValueError("it must return a pair of tensors, (logits, values)")
        logits, values = answer
        return logits.float(), (values.squeeze(1) if values.dim() == 2 else values).float()


def exported(net: Any, forward: Forward, metadata: Metadata, path: Path) -> bytes:
    """A file for `path`, which has been loaded and found to answer as the module does."""
    runtime()
    with needs("onnx"):
        import onnxscript  # noqa: F401 (PyTorch's exporter runs on it.)

    batch = Batch(_positions(metadata.rules), **metadata.encoding)
    with _evaluating(net), torch.no_grad():
        module, observations = _runnable(net, forward, batch, metadata)
        expected = [answer.cpu().numpy() for answer in module(observations)]
        with _plain_tracing():
            model = _traced(module, observations[:3])
    for part in file.messages(model):
        # These hold tracebacks, with the paths and the code of whoever exports.
        for field in {"metadata_props", "doc_string"} & set(part.DESCRIPTOR.fields_by_name):
            part.ClearField(field)
    model.producer_name = KEY
    model.ClearField("producer_version")
    model.metadata_props.add(key=KEY, value=metadata.text)
    with file.blamed(f"{path} was not written, because the exported network"):
        network = network_of(file.whole(model.SerializeToString(), path.parent.resolve()))
        found = network.evaluate(batch, may_use_gpu=False)
        require_bounded(found[1])
        for name, ours, theirs in zip(("logits", "values"), found, expected, strict=True):
            if (wrong := ~np.isclose(ours, theirs, _TOLERANCE, _TOLERANCE)).any():
                raise ValueError(
                    f"gives {name} such as {ours[wrong][0]:.4g} where the module gives "
                    f"{theirs[wrong][0]:.4g}. Its answer must depend on the observation alone, "
                    "and not on chance or on the rest of the batch."
                )
    return network.data


def _runnable(net: Any, forward: Forward, batch: Batch, metadata: Metadata) -> tuple[Any, Any]:
    """The module, and observations on its device. Most take floats, and some take the `int8`."""
    weights = [t for t in (*net.parameters(), *net.buffers()) if t.is_floating_point()]
    first = weights[0] if weights else torch.zeros(0)
    observations, errors = torch.tensor(batch.observations, device=first.device), []
    for dtype in (first.dtype, torch.int8):
        module = _Exported(net, forward, dtype).eval()
        try:
            module(observations)
        except Exception as error:
            errors.append(error)
        else:
            return module, observations
    raise ValueError(
        f"the module fails on observations of shape {shape_text(metadata.shape)}, which are those "
        f"of {metadata.rules} with features={metadata.features!r}: {errors[0]}"
    ) from errors[0]


def _traced(module: Any, observations: Any) -> Any:
    """The `ModelProto`, with a free batch size."""
    shapes = {"dynamic_shapes": ({0: torch.export.Dim("batch")},)}
    options = {"input_names": ["observations"], "output_names": ["logits", "values"]}
    convert = functools.partial(torch.onnx.export, dynamo=True, verbose=False, **shapes, **options)
    try:
        model = convert(module, (observations,)).model_proto
        if model.graph.input[0].type.tensor_type.shape.dim[0].dim_param:
            return model
        # That tracer takes `len(x)` for a constant. This one does not, but it knows less Python.
        program = torch.export.export(module, (observations,), strict=True, **shapes)
        return convert(program, (observations,)).model_proto
    except RuntimeError as error:
        why = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ValueError(f"PyTorch cannot export the module for any batch: {why}") from error


@contextlib.contextmanager
def _plain_tracing() -> Iterator[None]:
    """With no remarks on the exporter's workings, and no distribution that checks its arguments."""
    logger, distribution = logging.getLogger("torch"), torch.distributions.Distribution
    level, validates = logger.level, vars(distribution)["_validate_args"]
    try:
        logger.setLevel(logging.CRITICAL)
        distribution.set_default_validate_args(False)  # ONNX has no such checks.
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
        distribution.set_default_validate_args(validates)


@contextlib.contextmanager
def _evaluating(net: Any) -> Iterator[None]:
    """Each layer gets its own mode back, since some may have been frozen."""
    modes = [(layer, layer.training) for layer in net.modules()]
    try:
        net.eval()
        yield
    finally:
        for layer, mode in modes:
            layer.training = mode


def _positions(rules: Rules) -> list[Position]:
    """From random games that hop often, so that some are in mid-jump."""
    draw, found = np.random.default_rng(0), [Position(rules=rules)]
    odds = np.where(np.arange(rules.num_actions) < rules.rows * rules.cols, 1, rules.cols)
    position = found[0]
    for step in range(1, 3 * _POSITIONS):
        weights = odds * position.action_mask()
        position = position.step(draw.choice(len(odds), p=weights / weights.sum()))
        position = found[0] if position.winner else position
        found += [position] * (step % 3 == 0)
    return found
