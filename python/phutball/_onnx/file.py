"""Reading a model's file, with any weights beside it, into bytes that need no other file."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phutball._onnx.metadata import KEY
from phutball._support.extras import needs

MAX_BYTES = 1 << 30
_REFUSED = {
    "Loop": "which might never end",
    "EPContext": "which loads compiled code",
}


@contextlib.contextmanager
def blamed(name: str) -> Iterator[None]:
    """This folder's errors say what a file does, and this puts its name in front."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name} {error}") from None


def read(path: Path) -> bytes:
    """The file's own bytes, unless it keeps weights beside it."""
    if path.exists() and not path.is_file():
        raise ValueError("is not a file; a model is one ONNX file")  # A pipe could hang.
    _require_room(path.stat().st_size)
    return whole(path.read_bytes(), path.resolve().parent)


def whole(data: bytes, folder: Path) -> bytes:
    """A model that is safe to load, with the weights that it has in `folder` taken in."""
    with needs("onnx"):
        import onnx
        from google.protobuf.message import DecodeError

    _require_room(size := len(data))
    model = onnx.ModelProto()
    try:
        model.ParseFromString(data)
    except DecodeError:
        model.Clear()
    if not (model.graph.output and model.opset_import):
        raise ValueError("is not an ONNX file, or has been cut short")
    # The metadata stands last, so a file that is cut just before it is still good ONNX.
    if model.producer_name == KEY and all(entry.key != KEY for entry in model.metadata_props):
        raise ValueError("has lost its metadata, or has been cut short")
    parts = list(messages(model))
    for node in parts:
        if isinstance(node, onnx.NodeProto) and node.op_type in _REFUSED:
            raise ValueError(f"has the operator {node.op_type}, {_REFUSED[node.op_type]}")
    tensors = (part for part in parts if isinstance(part, onnx.TensorProto))
    spans = [(t, *_span(t, folder)) for t in tensors if t.data_location == t.EXTERNAL]
    _require_room(size + sum(length for *_, length in spans))
    for tensor, path, offset, length in spans:
        with path.open("rb") as file:
            file.seek(offset)
            tensor.raw_data = file.read(length)
        tensor.ClearField("data_location")
        tensor.ClearField("external_data")
    return bytes(model.SerializeToString()) if spans else data


def messages(message: Any) -> Iterator[Any]:
    """It and all within it. The walks that onnx has pass over some tensors, such as sparse ones."""
    yield message
    for field in message.DESCRIPTOR.fields:
        if field.message_type is None:
            continue
        if not hasattr(value := getattr(message, field.name), "DESCRIPTOR"):
            for item in value:
                yield from messages(item)
        elif message.HasField(field.name):
            yield from messages(value)


def _span(tensor: Any, folder: Path) -> tuple[Path, int, int]:
    """The file that holds a tensor's weights, their offset and their length."""
    where = {entry.key: str(entry.value) for entry in tensor.external_data}
    name = where.get("location", "")
    path = Path(os.path.realpath(folder / name.replace("\0", "")))
    if not path.is_relative_to(folder):
        raise ValueError(f"has weights in {name[:200]!r}, and they must be inside its own folder")
    if not os.path.isfile(path):  # noqa: PTH113 (Unlike Path's, it takes a name that is too long.)
        raise ValueError(f"has weights in {name[:200]!r}, and there is no such file beside it")
    size = path.stat().st_size
    with contextlib.suppress(ValueError):
        offset = int(where.get("offset", 0))
        if 0 <= offset <= offset + (length := int(where.get("length", size - offset))) <= size:
            return path, offset, length
    raise ValueError(f"has weights in {name!r}, which is cut short or belongs to another model")


def _require_room(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"has {size:,} bytes with its weights, and a model may have 1 GiB")
