"""Optional dependencies."""

import contextlib
from collections.abc import Iterator


@contextlib.contextmanager
def needs(extra: str) -> Iterator[None]:
    """Turns a failed import into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs {error.name}, which comes with: pip install 'phutball[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
