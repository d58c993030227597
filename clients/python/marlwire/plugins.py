"""A user's own code, named as `FILE.py:name` or `package.module:name`."""

import hashlib
import importlib
import importlib.util
import pkgutil
import sys
import sysconfig
import traceback
from pathlib import Path
from types import ModuleType
from typing import Any

from marlwire.errors import BadInput, unknown

_NOT_THE_CAUSE = ("<", __file__)


def load(reference: str) -> Any:
    """The object that `reference` names. Any failure is a one-line BadInput."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise BadInput(f"{reference!r} is not of the form FILE.py:name or package.module:name")
    module = load_module(source)
    if not hasattr(module, name):
        public = [other for other in dir(module) if not other.startswith("_")]
        raise BadInput(f"{source}: {unknown('name', name, public)}")
    return getattr(module, name)


def subclass(reference: str, base: type) -> Any:
    """The class that `reference` names, which must extend `base`."""
    found = load(reference)
    if not (isinstance(found, type) and issubclass(found, base)):
        raise BadInput(f"{reference} is not a subclass of marlwire.{base.__name__}")
    return found


def load_module(source: str) -> ModuleType:
    """`FILE.py` or `package.module`, run at most once. An import's exception is the BadInput's cause."""
    path = Path(source).expanduser().resolve() if source.endswith(".py") else None
    if path and not path.is_file():
        raise BadInput(f"{source}: {unknown('file', path.name, (p.name for p in path.parent.glob('*.py')))}")
    try:
        return _import_file(path) if path else importlib.import_module(source)
    except (Exception, SystemExit) as error:
        absent = error.name if isinstance(error, ModuleNotFoundError) else None
        if not path and absent and f"{source}.".startswith(f"{absent}."):
            raise unknown("module", absent, _neighbours(absent)) from error
        raise BadInput(f"cannot import {source}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """An exception from a user's code in one line, with the file and line that it came from."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)][1:]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places, text = [(error.filename, error.lineno)], error.msg
    places = [place for place in places if not place[0].startswith(_NOT_THE_CAUSE)]
    # The user's own line says more than one inside a library that it called.
    libraries = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(Path(__file__).parent))
    places = [place for place in places if not place[0].startswith(libraries)] or places
    summary = " ".join(f"{type(error).__name__}: {text}".split()).removesuffix(":")
    return summary + (f" ({places[-1][0]}, line {places[-1][1]})" if places else "")


def _import_file(path: Path) -> ModuleType:
    # Last on the path, so that a sibling called `random.py` hides nothing.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # Under its own name where that is free, so that a sibling which imports it gets the same objects.
    if path.stem.isidentifier() and _origin(path.stem) == path:
        return importlib.import_module(path.stem)
    name = "marlwire_plugin_" + hashlib.sha256(bytes(path)).hexdigest()[:16]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _origin(name: str) -> Path | None:
    """The file that `import name` gives."""
    if name in sys.modules:
        file = getattr(sys.modules[name], "__file__", None)
    else:
        file = getattr(importlib.util.find_spec(name), "origin", None)
    return Path(file).resolve() if file else None


def _neighbours(name: str) -> list[str]:
    """The modules in the package that `name` would be in."""
    parent, dot, _ = name.rpartition(".")
    folders = getattr(sys.modules[parent], "__path__", []) if parent else None
    return [module.name for module in pkgutil.iter_modules(folders, parent + dot)]
