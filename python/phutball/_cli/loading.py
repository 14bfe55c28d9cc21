"""Loading a user's module, in the process of a command and on its workers."""

import contextlib
import dataclasses
import functools
import importlib
import importlib.util
import secrets
import sys
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Self

from phutball._support.files import expanded

_importing = threading.RLock()


class Namespace:
    """The modules of one folder, which Python knows only while that folder's code runs.

    So two bots may each have a `helper.py`, and a worker that outlives an edit keeps nothing.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = folder, [str(folder), *sys.path]
        self._modules: dict[str, ModuleType] = {}
        self._loaded: dict[str, ModuleType] = {}
        self._known: set[str] = set()
        """The modules that belong to the whole process."""

    def load(self, where: str) -> ModuleType:
        """The module with this name, or in the folder's Python file of this name."""
        with self.entered():
            if where not in self._loaded:
                importlib.invalidate_caches()
                is_new = where not in sys.modules
                module = (
                    self._run(where) if where.endswith(".py") else importlib.import_module(where)
                )
                self._loaded[where] = module
                if is_new:
                    self._own(module.__name__)
            return self._loaded[where]

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        with _importing:
            if len(self._known) != len(sys.modules):
                self._known = set(sys.modules)
            hidden = {name: sys.modules[name] for name in self._modules if name in sys.modules}
            sys.modules.update(self._modules)
            outer, sys.path, count = sys.path, self._path, len(sys.modules)
            try:
                yield
            finally:
                self._path, sys.path = sys.path, outer
                if len(sys.modules) != count:
                    self._adopt(set(sys.modules) - self._known, outer)
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)

    def _run(self, file: str) -> ModuleType:
        # Under its own name, a file called random.py would take the place of Python's.
        path = self._folder / file
        spec = importlib.util.spec_from_file_location(f"_phutball_player_{path.stem}", path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def _adopt(self, names: set[str], outer: list[str]) -> None:
        """Take those that came from the folder, or from one that its code put on the path."""
        added = (Path(entry).absolute() for entry in self._path if entry not in outer)
        folders = {self._folder, *(path for path in added if "site-packages" not in path.parts)}
        for name in names:
            # Reading an attribute would wake a module that loads itself lazily.
            spec = getattr(sys.modules.get(name.partition(".")[0]), "__dict__", {}).get("__spec__")
            places = spec and (spec.submodule_search_locations or [spec.origin or ""])
            if any(Path(p).is_absolute() and Path(p).parent in folders for p in places or ()):
                self._own(name)

    def _own(self, name: str) -> None:
        module = self._modules[name] = sys.modules[name]
        # Python trusts compiled code whose source has the same size and the same second.
        with contextlib.suppress(OSError, AttributeError, TypeError):
            spec = module.__spec__
            if time.time() - Path(spec.origin).stat().st_mtime < 2:  # type: ignore[union-attr,arg-type]
                Path(spec.cached).unlink()  # type: ignore[union-attr,arg-type]


@dataclasses.dataclass(frozen=True)
class Command:
    """One run of a command. Each loads modules anew, since a worker may outlive their code."""

    folder: Path
    token: str

    @classmethod
    def begin(cls) -> Self:
        return cls(Path.cwd(), secrets.token_hex(8))

    def find(self, where: str) -> tuple[Namespace, str]:
        """The namespace of a module or a Python file, and what it is called there."""
        folder = self.folder
        if where.endswith(".py"):
            # A worker on another machine may have the file in the folder that it runs in.
            places = [folder / expanded(where) for folder in (self.folder, Path.cwd())]
            if (path := next(filter(Path.is_file, places), None)) is None:
                raise FileNotFoundError(f"there is no file {places[-1]}")
            folder, where = path.parent.resolve(), path.name
        with _importing:
            return _namespaces_of(self).setdefault(folder, Namespace(folder)), where


@functools.lru_cache(maxsize=2)
def _namespaces_of(command: Command) -> dict[Path, Namespace]:
    """Those of one of the latest commands. The caller adds to it."""
    return {}
