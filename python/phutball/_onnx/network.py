"""A model's bytes, and running them on ONNX Runtime."""

import dataclasses
import functools
import hashlib
import os
import weakref
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from phutball import _native
from phutball._native import Batch, Rules
from phutball._onnx.metadata import KEY, Metadata, shape_text
from phutball._support.encoding import Frame
from phutball._support.extras import needs

Evaluation = tuple[NDArray[np.float32], NDArray[np.float32]]

_CPU = "CPUExecutionProvider"
_GPUS = [f"{name}ExecutionProvider" for name in ("CUDA", "MIGraphX", "ROCM", "Dml")]
_CPU_ROWS = 32
"""For one run on one thread. It never depends on the threads, so that no answer can."""
_GPU_ROWS = 1024
_DTYPES = {"float": "float32", "double": "float64", "float16": "float16", "bool": "bool"}
_DTYPES |= {name: name for name in ("int8", "uint8", "int16", "int32", "int64")}

_in_use: "weakref.WeakValueDictionary[str, Network]" = weakref.WeakValueDictionary()


def network_of(data: bytes) -> "Network":
    """Equal files share their memory and their sessions."""
    digest = hashlib.sha256(data).hexdigest()
    return _in_use.setdefault(digest, Network(data, digest))


def network_in_use(digest: str) -> "Network | None":
    return _in_use.get(digest)


@dataclasses.dataclass(frozen=True)
class _Input:
    name: str
    dtype: str
    rows: int | None
    """Its batch size, if that is fixed."""
    shape: list[int | None]


class Network:
    """Its errors are for `blamed`. It loads ONNX Runtime only once it is asked something."""

    def __init__(self, data: bytes, digest: str) -> None:
        self.data, self.digest = data, digest
        self._on_gpu: dict[int, Any] = {}
        """A session or None, by process, since a GPU's state does not survive a fork."""

    def metadata(
        self, rules: Rules | None, features: Literal["jumps"] | None, frame: Frame | None
    ) -> Metadata:
        """Its own, or for a file from elsewhere, what its input and a user's options tell."""
        shape = self._input.shape
        if self.has_metadata:
            own = Metadata.read(self._properties[KEY]).agreeing(rules, features, frame)
        else:
            own = Metadata.guessed(shape, rules, features, frame)
        if any(size not in (None, needed) for size, needed in zip(shape, own.shape, strict=True)):
            raise ValueError(
                f"takes observations of shape {shape_text(shape)}, and on {own.rules} with "
                f"features={own.features!r} they are {shape_text(own.shape)}"
            )
        return own

    @property
    def has_metadata(self) -> bool:
        return KEY in self._properties

    def evaluate(self, batch: Batch, *, may_use_gpu: bool = True) -> Evaluation:
        gpu = self._gpu() if may_use_gpu else None
        session, own, observations = gpu or self._on_cpu, self._input, batch.observations
        rows = own.rows or (_GPU_ROWS if gpu else _CPU_ROWS)
        actions = batch.action_masks.shape[1]
        logits, values = np.empty((len(batch), actions), "f4"), np.empty(len(batch), "f4")

        def run(first: int) -> None:
            part = observations[first : first + rows].astype(own.dtype, copy=False)
            # A product with one row is summed in another order, and so rounds differently.
            count, size = len(part), own.rows or max(len(part), 2)
            shown = part if count == size else np.resize(part, (size, *part.shape[1:]))
            found = _answers(session, {own.name: shown}, size, actions)
            logits[first : first + count], values[first : first + count] = (
                a[:count] for a in found
            )

        if gpu:
            for first in range(0, len(batch), rows):
                run(first)
        else:
            _native.in_parts(batch, rows, run)
        if not (logits.max(initial=0) < np.inf and np.isfinite(values).all()):
            row = int(np.argmin((logits < np.inf).all(axis=1) & np.isfinite(values)))
            raise ValueError(
                f"answers NaN or infinity in {batch.positions[row].text!r}; each value must be "
                "finite, and each logit finite or -inf"
            )
        return logits, values

    @property
    def _properties(self) -> Any:
        return self._on_cpu.get_modelmeta().custom_metadata_map

    @functools.cached_property
    def _input(self) -> _Input:
        inputs, outputs = self._on_cpu.get_inputs(), self._on_cpu.get_outputs()
        dtype = inputs and _DTYPES.get(inputs[0].type.removeprefix("tensor(").removesuffix(")"))
        if len(inputs) != 1 or not dtype or len(inputs[0].shape) != 4:
            listed = ", ".join(f"a {one.type} of shape {tuple(one.shape)}" for one in inputs[:4])
            raise ValueError(
                f"takes {listed or 'nothing'}, where a model takes one array of observations, of "
                "shape (B, planes, rows, cols)"
            )
        if len(outputs) != 2 or not all(one.type.startswith("tensor(") for one in outputs):
            listed = ", ".join(f"a {one.type} called {one.name[:40]!r}" for one in outputs[:4])
            raise ValueError(f"gives {listed}, where a model gives two arrays, (logits, values)")
        rows, *shape = (size if isinstance(size, int) else None for size in inputs[0].shape)
        if rows is not None and not 1 <= rows <= 1 << 16:
            raise ValueError(f"takes batches of {rows:,} rows, where a model takes 1 to 65,536")
        return _Input(inputs[0].name, dtype, rows, shape)

    @functools.cached_property
    def _on_cpu(self) -> Any:
        return self._session([_CPU])

    def _gpu(self) -> Any:
        """It is made at the first move, so that a process which only hands out work has none."""
        if (process := os.getpid()) not in self._on_gpu:
            offered = [name for name in _GPUS if name in runtime().get_available_providers()]
            session = self._session([*offered, _CPU]) if offered else None
            # A build for GPUs offers them on any machine, and falls back where there is none.
            is_on_gpu = session is not None and session.get_providers()[0] != _CPU
            self._on_gpu[process] = session if is_on_gpu else None
        return self._on_gpu[process]

    def _session(self, providers: list[str]) -> Any:
        """One with no threads of its own, which would compete with ours and not survive a fork."""
        options = (onnxruntime := runtime()).SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # Errors are raised too.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        own = {"enable_fallback": providers != [_CPU], "read_config_from_model": False}
        try:
            return onnxruntime.InferenceSession(self.data, options, providers, **own)
        except Exception as error:
            raise ValueError(f"does not load in ONNX Runtime: {_gist(error)}") from None


def runtime() -> Any:
    """ONNX Runtime, which reports on its use to its maker unless it is told not to, beforehand."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    with needs("onnx"):
        import onnxruntime
    return onnxruntime


def require_bounded(values: NDArray[np.float32]) -> None:
    """Rounding may take a value a little past its bound, as the search allows."""
    if len(values) and abs(worst := values[np.abs(values).argmax()]) > 1.001:
        raise ValueError(
            f"gives the value {worst:.4g}, where a search needs values from -1 to 1, as tanh gives"
        )


def _answers(session: Any, inputs: dict[str, Any], rows: int, actions: int) -> Evaluation:
    try:
        logits, values = session.run(None, inputs)
    except Exception as error:
        raise ValueError(f"fails on a batch of {rows}: {_gist(error)}") from None
    are_floats = logits.dtype.kind == values.dtype.kind == "f"
    if (
        not are_floats
        or logits.shape != (rows, actions)
        or values.shape not in ((rows,), (rows, 1))
    ):
        raise ValueError(
            f"gives {logits.dtype} {logits.shape} and {values.dtype} {values.shape}, where a model "
            f"gives floats: logits of shape {(rows, actions)}, and then values of shape {(rows,)}"
        )
    return logits, values.reshape(rows)


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:500]
