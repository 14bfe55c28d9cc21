"""Loading a user's module, in the process of a command and on its workers."""

import dataclasses
import functools
import importlib
import importlib.util
import secrets
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Self

from phutball._files import expanded

_loading = threading.RLock()
_imported: set[str] = set()
"""The modules that were imported for some command."""


@dataclasses.dataclass(frozen=True)
class Command:
    """One run of a command. Each loads modules anew, since a worker may outlive their code."""

    folder: Path
    token: str

    @classmethod
    def begin(cls) -> Self:
        return cls(Path.cwd(), secrets.token_hex(8))

    def module(self, where: str) -> ModuleType:
        """The module with this name, or in this Python file."""
        with _loading:
            modules = _modules_of(self)
            if where not in modules:
                importlib.invalidate_caches()
                modules[where] = self._run(where) if where.endswith(".py") else self._import(where)
            return modules[where]

    def _import(self, name: str) -> ModuleType:
        _search_first(self.folder)
        is_stale = name in _imported and name in sys.modules
        _imported.add(name)
        return importlib.reload(sys.modules[name]) if is_stale else importlib.import_module(name)

    def _run(self, file: str) -> ModuleType:
        """The file's neighbours can be imported, as in a script, but it is not `__main__`."""
        # A worker on another machine may have the file in the folder that it runs in.
        places = [folder / expanded(file) for folder in (self.folder, Path.cwd())]
        if (path := next(filter(Path.is_file, places), None)) is None:
            raise FileNotFoundError(f"there is no file {places[-1]}")
        _search_first(path.parent)
        # Under its own name, a file called random.py would take the place of Python's.
        spec = importlib.util.spec_from_file_location(f"_phutball_player_{path.stem}", path)
        assert spec is not None
        assert spec.loader is not None
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


@functools.lru_cache(maxsize=2)
def _modules_of(command: Command) -> dict[str, ModuleType]:
    """What was loaded for one of the latest commands. The caller adds to it."""
    return {}


def _search_first(folder: Path) -> None:
    sys.path[:] = [str(folder), *(other for other in sys.path if other != str(folder))]
