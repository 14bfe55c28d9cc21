import contextlib
import os

import pytest
from phutball.datasets.sharding import sharded

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # For the tests that import ONNX Runtime themselves.


@pytest.fixture
def shard_by():
    """Takes the fields of the runner's `Sharding`, which then hold for the rest of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **changes: stack.enter_context(sharded(**changes))
