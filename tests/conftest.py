import contextlib

import pytest
from phutball.datasets.sharding import sharded


@pytest.fixture
def shard_by():
    """Takes the fields of the runner's `Sharding`, which then hold for the rest of the test."""
    with contextlib.ExitStack() as stack:
        yield lambda **changes: stack.enter_context(sharded(**changes))
