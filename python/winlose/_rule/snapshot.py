"""Noticing that something which a rule reads has been changed."""

import array
import builtins
import collections
import dis
import functools
import gc
import io
import logging
import operator
import site
import sys
import sysconfig
import threading
import types
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

_MISSING = object()
_ATOMS = frozenset({int, bool, str, bytes, float, complex, range, type(None), object})
_CONTAINERS = (list, set, dict, collections.deque)
_BUFFERS = (bytearray, array.array, memoryview)
#: These lead to the rest of the process, and are written to rather than read.
_OUTLETS = (io.IOBase, logging.Logger, threading.Thread, types.FrameType, types.GeneratorType)
#: Builtins with which code can read globals that it does not name.
_REFLECTIVE = frozenset({"globals", "eval", "exec", "__import__"})
#: The same for the attributes of a module.
_LOOKUPS = frozenset({"getattr", "hasattr", "attrgetter", "vars", "__dict__"})
#: More instances of libraries' classes than this are not worth watching.
_MAX_LIBRARY_OBJECTS = 2000
#: Larger containers are compared with ==, which is far quicker but takes 2.0 for 2.
_MAX_BY_IDENTITY = 1000


class _Names(NamedTuple):
    read: frozenset[str]
    written: frozenset[str]
    #: Attributes, imports and strings: all that might name something in a module.
    mentioned: frozenset[str]


@functools.lru_cache(maxsize=1024)
def _names(code: types.CodeType) -> _Names:
    read, written, mentioned = set(), set(), set(code.co_names)
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            read.add(step.argval)
        elif step.opname in ("STORE_GLOBAL", "STORE_DEREF"):
            written.add(step.argval)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            for names, inner in zip((read, written, mentioned), _names(constant), strict=True):
                names |= inner
        elif isinstance(constant, str):
            mentioned.add(constant)
    return _Names(frozenset(read), frozenset(written), frozenset(mentioned))


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())


def _package(thing: Any) -> str:
    name = thing.__name__ if isinstance(thing, types.ModuleType) else thing.__module__
    return str(name).partition(".")[0]


def _contents(cell: types.CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _MISSING


def _same_objects(now: Iterable[Any], before: list[Any]) -> bool:
    now = list(now)
    return len(now) == len(before) and all(map(operator.is_, now, before))


def _items(container: Any) -> Iterable[Any]:
    return chain(container, container.values()) if isinstance(container, dict) else container


def _raw(buffer: Any) -> Any:
    if isinstance(buffer, np.ndarray):
        return buffer.shape, buffer.dtype, np.asarray(buffer).tobytes()
    return bytes(buffer)


class Reads:
    """Tells a snapshot which of an object's parts its answers depend on."""

    def __winlose_reads__(self) -> Iterable[Any]:
        raise NotImplementedError


class Snapshot:
    """The state of everything reachable from some functions through the names that they use."""

    def __init__(self, functions: list[Any]) -> None:
        #: A variable's name, how to read it, and what it held.
        self._variables: list[tuple[str, Callable[[], Any], Any]] = []
        #: Each tells whether an object still has its contents.
        self._objects: list[Callable[[], bool]] = []
        self._written: set[str] = set()
        self._mentioned: set[str] = set()
        self._modules: list[tuple[types.ModuleType, set[str]]] = []
        self._library_objects = 0
        self._is_complete = True
        self._own_packages = {_package(f) for f in functions if isinstance(f, types.FunctionType)}
        self._walk(functions)

    def is_current(self) -> bool:
        try:
            return (
                self._is_complete
                and all(read() is held for _, read, held in self._variables)
                and all(unchanged() for unchanged in self._objects)
            )
        except Exception:  # Comparing ran into something new, such as an array in a list.
            return False

    def was_rebound_from_outside(self) -> bool:
        """Whether a variable has changed that the functions themselves never assign to."""
        return any(r() is not held for n, r, held in self._variables if n not in self._written)

    def is_foreign(self, thing: types.FunctionType | type) -> bool:
        """Whether a function or a class is a library's, not the user's."""
        # A decorator's wrapper may claim the module of what it wraps, so ask its globals.
        home = thing.__globals__.get("__name__", "") if type(thing) is types.FunctionType else ""
        return self._is_library(sys.modules.get(home, thing))

    def read_from(self, module: types.ModuleType) -> dict[str, Any] | None:
        """What the functions can read in one of the user's modules, if that is known."""
        names = next((names for met, names in self._modules if met is module), None)
        if names is None or not self._is_complete or self._is_library(module):
            return None
        return {name: vars(module)[name] for name in sorted(names & vars(module).keys())}

    def _walk(self, pending: list[Any]) -> None:
        seen: dict[int, Any] = {}
        pending = list(pending)
        while pending and self._is_complete:
            thing = pending.pop()
            if type(thing) not in _ATOMS and id(thing) not in seen:
                seen[id(thing)] = thing
                pending.extend(self._watch(thing))
            if not pending:
                pending.extend(self._watch_modules())

    def _is_library(self, thing: Any) -> bool:
        package = _package(thing)
        if package in self._own_packages or package == "__main__":
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        is_installed = file.startswith(_library_folders())
        return (
            is_installed or package in sys.stdlib_module_names and not file or package == "winlose"
        )

    def _watch(self, thing: Any) -> Iterable[Any]:
        """Starts watching one object, and gives those that it leads to."""
        kind = type(thing)
        if kind is tuple or kind is frozenset:
            return () if _ATOMS.issuperset(map(type, thing)) else thing
        is_large = kind in _CONTAINERS and len(thing) > _MAX_BY_IDENTITY
        if is_large and _ATOMS.issuperset(map(type, _items(thing))):
            self._objects.append(functools.partial(operator.eq, thing, thing.copy()))
            if kind is dict:
                order = list(thing)
                self._objects.append(lambda: list(thing) == order)
            return ()
        if kind in _CONTAINERS:
            return self._watch_parts(lambda: _items(thing))
        if isinstance(thing, Reads):
            return thing.__winlose_reads__()
        if kind is types.FunctionType:
            return self._watch_function(thing)
        if isinstance(thing, types.ModuleType):
            self._modules.append((thing, set()))
            return ()
        if isinstance(thing, type):
            if self._is_library(thing):
                return ()
            return [*thing.__bases__, *self._watch_parts(lambda: vars(thing).values())]
        if isinstance(thing, np.ndarray) and thing.dtype.hasobject:
            return self._watch_parts(lambda: thing.flat)
        if isinstance(thing, (np.ndarray, *_BUFFERS)):
            held = _raw(thing)
            self._objects.append(lambda: bool(_raw(thing) == held))
            return [getattr(thing, "__dict__", None)]
        if isinstance(thing, (*_OUTLETS, np.ufunc)):
            return ()
        if hasattr(kind, "cache_info"):
            return [getattr(thing, "__wrapped__", None)]
        if kind is types.BuiltinFunctionType:
            return [thing.__self__]
        self._library_objects += self._is_library(kind)
        self._is_complete = self._library_objects <= _MAX_LIBRARY_OBJECTS
        # Asking for the dictionary first makes the collector report it, not just its values.
        attributes = vars(thing) if kind.__dictoffset__ else None
        keys = thing.keys() if isinstance(thing, dict) else ()
        return [kind, attributes, *self._watch_parts(lambda: chain(gc.get_referents(thing), keys))]

    def _watch_parts(self, parts: Callable[[], Iterable[Any]]) -> list[Any]:
        held = list(parts())
        self._objects.append(lambda: _same_objects(parts(), held))
        return held

    def _watch_variable(self, name: str, read: Callable[[], Any]) -> Any:
        self._variables.append((name, read, read()))
        return self._variables[-1][2]

    def _watch_function(self, function: types.FunctionType) -> Iterator[Any]:
        code, space = function.__code__, function.__globals__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            yield self._watch_variable(name, functools.partial(_contents, cell))
        if self.is_foreign(function):
            return
        yield from self._watch_parts(
            lambda: (
                function.__code__,
                function.__defaults__,
                function.__kwdefaults__,
                vars(function),
            )
        )
        names = _names(code)
        self._written |= names.written
        self._mentioned |= names.mentioned
        self._is_complete &= names.read.isdisjoint(_REFLECTIVE)
        for name in names.read:
            value = self._watch_variable(name, functools.partial(space.get, name, _MISSING))
            if value is _MISSING:
                value = self._watch_variable(name, functools.partial(vars(builtins).get, name))
            yield value
        # Modules that the function may import for itself.
        yield from (sys.modules[n] for n in names.mentioned - names.read if n in sys.modules)

    def _watch_modules(self) -> Iterator[Any]:
        """Watches those attributes of modules that any code seen so far mentions."""
        for module, watched in self._modules:
            space = vars(module)
            is_library = self._is_library(module)
            names = self._mentioned
            if not is_library and not names.isdisjoint(_LOOKUPS):
                if "__dict__" not in watched:
                    self._watch_parts(space.keys)
                names = names | {"__dict__", *(n for n in space if not n.startswith("__"))}
            for name in names - watched:
                watched.add(name)
                if name in space or not is_library:
                    self._written.add(name)
                    yield self._watch_variable(name, functools.partial(space.get, name, _MISSING))
