"""Arguments that several functions take, each described once."""

import inspect
import re
from collections.abc import Callable
from typing import Any, TypeVar

_Callable = TypeVar("_Callable", bound=Callable[..., Any])


def with_args(shared: str | None) -> Callable[[_Callable], _Callable]:
    """Ends a docstring's `Args` with those of the `shared` ones that it takes and lacks."""
    entries = re.findall(r"^    (\w+)(:.*(?:\n     .*)*)", inspect.cleandoc(shared or ""), re.M)

    def decorate(function: _Callable) -> _Callable:
        own, taken = inspect.getdoc(function) or "", inspect.signature(function).parameters
        lines = [f"    {n}{words}" for n, words in entries if n in taken and f"  {n}:" not in own]
        function.__doc__ = "\n".join([own if "Args:" in own else f"{own}\n\nArgs:", *lines])
        return function

    return decorate
