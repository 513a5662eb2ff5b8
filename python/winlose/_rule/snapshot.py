"""Noticing that something which a rule reads has been changed."""

import array
import builtins
import collections
import contextlib
import copyreg
import enum
import functools
import gc
import io
import logging
import operator
import os
import site
import sys
import sysconfig
import threading
import types
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from .bytecode import Names, names_in

_MISSING = object()
_ATOMS = frozenset({int, bool, str, bytes, float, complex, range, type(None), object})
_CONTAINERS = (list, set, dict, collections.deque)
_BUFFERS = (bytearray, array.array, memoryview)
#: These lead to the rest of the process, and are written to rather than read.
_OUTLETS = (io.IOBase, logging.Logger, threading.Thread, types.FrameType)
#: Builtins with which code can read globals that it does not name.
_REFLECTIVE = frozenset({"globals", "eval", "exec", "__import__"})
#: The same for the attributes of a module.
_LOOKUPS = frozenset({"getattr", "hasattr", "attrgetter", "vars", "__dict__"})
#: More instances of libraries' classes than this are not worth watching.
_MAX_LIBRARY_OBJECTS = 2000
#: Larger containers are compared with ==, which is far quicker but takes 2.0 for 2.
_MAX_BY_IDENTITY = 1000
_PLAIN_PACKAGES = ("builtins", "collections", "types")
_CODE = (types.FunctionType, types.ModuleType, type)


class Place(NamedTuple):
    """How a rule reaches an object."""

    #: The last variable or attribute on the way.
    name: str = ""
    #: The classes of the instances on the way.
    owners: frozenset[type] = frozenset()

    def named(self, name: str) -> "Place":
        return Place(name, self.owners)


class Change(NamedTuple):
    place: Place
    #: A container has "grown" if it still has all that it had, as a cache does.
    how: Literal["rebound", "grown", "altered", "advanced"]
    #: The object, or what the variable held.
    thing: object

    @property
    def is_filling(self) -> bool:
        """Whether it adds to the state and takes nothing away, as filling a cache does."""
        return self.how == "grown" or (self.how == "rebound" and self.thing is None)

    @property
    def spares_position(self) -> bool:
        """An object may keep a cache. A list that is itself a coordinate is none."""
        return self.is_filling and bool(self.place.owners)


#: Functions, and the object that each gives for as long as nothing has changed.
Checks = tuple[list[Callable[[], object]], list[object]]
_Found = Iterable[tuple[Any, Place]]


@functools.cache
def _library_folders() -> tuple[str, ...]:
    # On Windows the list begins with Python's own folder, where users may keep their work.
    sites = [*site.getsitepackages(), site.getusersitepackages()]
    folders = [sysconfig.get_path("stdlib"), *(f for f in sites if f.endswith("-packages"))]
    return tuple(_comparable(folder) + os.sep for folder in folders)


@functools.lru_cache(maxsize=1024)
def _comparable(path: str) -> str:
    return os.path.normcase(os.path.normpath(path))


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


def _has_grown(thing: object, before: Any) -> bool:
    """`before` is a copy of the container, or a list of its `_items`."""
    if isinstance(thing, dict):
        half = len(before) // 2
        if not isinstance(before, dict):
            before = dict(zip(before[:half], before[half:], strict=True))
        if isinstance(thing, collections.Counter):
            return all(key in thing and thing[key] >= count for key, count in before.items())
        return all(dict.get(thing, key, _MISSING) is value for key, value in before.items())
    if isinstance(thing, list):
        return _same_objects(thing[: len(before)], before)
    return isinstance(thing, set) and thing.issuperset(before)


def _progress(iterator: Any) -> object:
    """It changes as an iterator is read. One that wraps others moves with those."""
    if not isinstance(iterator, types.GeneratorType):
        return operator.length_hint(iterator, -1)
    frame = iterator.gi_frame
    return frame and (frame.f_lasti, list(map(id, frame.f_locals.values())))


def is_exhausted(iterator: object) -> bool:
    return not _progress(iterator)


class Reads:
    """Tells a snapshot which of an object's parts its answers depend on."""

    def __winlose_reads__(self) -> Iterable[Any]:
        raise NotImplementedError


class Snapshot:
    """The state of everything reachable from some functions or objects, by the names in use."""

    def __init__(self, roots: list[Any], *, apart_from: Container[int] | None = None) -> None:
        """`apart_from` leaves out the objects with these identities, and all code."""
        #: Each gives the object that is held beside it, for as long as nothing has changed.
        self._reads: list[Callable[[], object]] = []
        self._held: list[object] = []
        self.checks: Checks = self._reads, self._held
        #: For each: the place, the object (missing for a variable) and its earlier contents.
        self._subjects: list[tuple[Place, object, object]] = []
        self._modules: list[tuple[types.ModuleType, set[str]]] = []
        self._library_objects = 0
        self._apart_from = apart_from
        self._is_library_class: dict[type, bool] = {}
        self._own_packages = {_package(f) for f in roots if isinstance(f, types.FunctionType)}
        self.is_complete = True
        self.names = Names()
        #: By identity.
        self.objects: dict[int, object] = {}
        self.iterators: list[tuple[Place, object]] = []
        #: Functions under `functools.cache`.
        self.caches: list[Any] = []
        #: Roughly the items that a comparison looks at.
        self.size = 0
        self.extend(roots)

    def is_current(self) -> bool:
        return self.is_complete and self._is_unchanged()

    def _is_unchanged(self) -> bool:
        try:
            return all(map(operator.is_, map(operator.call, self._reads), self._held))
        except Exception:  # Comparing ran into something new, such as an array in a list.
            return False

    def changes(self) -> list[Change]:
        if self._is_unchanged():
            return []
        found = []
        for read, held, subject in zip(self._reads, self._held, self._subjects, strict=True):
            with contextlib.suppress(Exception):
                if read() is held:
                    continue
            place, thing, before = subject
            if thing is _MISSING:
                found.append(Change(place, "rebound", held))
            elif isinstance(thing, Iterator):
                found.append(Change(place, "advanced", thing))
            else:
                is_growth = False
                with contextlib.suppress(TypeError):
                    is_growth = before is not None and _has_grown(thing, before)
                found.append(Change(place, "grown" if is_growth else "altered", thing))
        return found

    def is_write_only(self, place: Place) -> bool:
        """As a count of calls or a log is. What a library's methods read is not known."""
        bases = {base for kind in place.owners for base in kind.__mro__}
        return (
            place.name in self.names.mutated
            and place.name not in self.names.used
            and not any(self._is_library(b) and _package(b) not in _PLAIN_PACKAGES for b in bases)
        )

    def is_foreign(self, thing: types.FunctionType | type) -> bool:
        """Whether a function or a class is a library's, not the user's."""
        # A decorator's wrapper may claim the module of what it wraps, so ask its globals.
        home = thing.__globals__.get("__name__", "") if type(thing) is types.FunctionType else ""
        return self._is_library(sys.modules.get(home, thing))

    def read_from(self, module: types.ModuleType) -> dict[str, Any] | None:
        """What the functions can read in one of the user's modules, if that is known."""
        names = next((names for met, names in self._modules if met is module), None)
        if names is None or not self.is_complete or self._is_library(module):
            return None
        return {name: vars(module)[name] for name in sorted(names & vars(module).keys())}

    def extend(self, roots: Iterable[object]) -> None:
        """Watches these too, as they are at this moment."""
        pending, left_out = [(root, Place()) for root in roots], self._apart_from
        while pending and self._library_objects <= _MAX_LIBRARY_OBJECTS:
            thing, place = pending.pop()
            is_new = type(thing) not in _ATOMS and id(thing) not in self.objects
            if is_new and (
                left_out is None or not (isinstance(thing, _CODE) or id(thing) in left_out)
            ):
                self.objects[id(thing)] = thing
                pending.extend(self._watch(thing, place))
            if not pending:
                pending.extend(self._watch_modules())
        self.is_complete &= self._library_objects <= _MAX_LIBRARY_OBJECTS

    def _is_library(self, thing: Any) -> bool:
        package = _package(thing)
        if package in self._own_packages or package == "__main__":
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        is_installed = _comparable(file).startswith(_library_folders())
        return (
            is_installed or package in sys.stdlib_module_names and not file or package == "winlose"
        )

    def _watch(self, thing: Any, place: Place) -> _Found:
        """Starts watching one object, and gives those that it leads to."""
        kind = type(thing)
        if kind is tuple or kind is frozenset:
            return _at(place, thing)
        if kind in _CONTAINERS:
            return self._watch_container(thing, place)
        if isinstance(thing, Reads):
            return _at(place, thing.__winlose_reads__())
        if kind is types.FunctionType:
            return self._watch_function(thing)
        if isinstance(thing, types.ModuleType):
            self._modules.append((thing, set()))
            return ()
        if isinstance(thing, type):
            if self._is_library(thing):
                return ()
            # Copying an instance leaves a note in its class, so that is brought about first.
            with contextlib.suppress(Exception):
                vars(copyreg)["_slotnames"](thing)
            return [*_at(place, thing.__bases__), *self._watch_attributes(vars(thing), Place())]
        if isinstance(thing, np.ndarray) and thing.dtype.hasobject:
            return self._watch_parts(thing, place, lambda: thing.flat)
        if isinstance(thing, (np.ndarray, *_BUFFERS)):
            held = _raw(thing)
            self._expect(lambda: bool(_raw(thing) == held), True, (place, thing, None))
            self.size += getattr(thing, "nbytes", 0) // 64
            return [(getattr(thing, "__dict__", None), place)]
        if isinstance(thing, (*_OUTLETS, np.ufunc)):
            return ()
        if isinstance(thing, enum.Enum) and self._is_library(kind):
            return ()
        if hasattr(kind, "cache_info"):
            self.caches.append(thing)
            return [(getattr(thing, "__wrapped__", None), place)]
        if kind is types.BuiltinFunctionType:
            return () if thing.__self__ is builtins else [(thing.__self__, place)]
        if isinstance(thing, Iterator) and not kind.__dictoffset__:
            self.iterators.append((place, thing))
            reached = _progress(thing)
            self._expect(lambda: _progress(thing) == reached, True, (place, thing, None))
            if kind is types.GeneratorType:
                return ()
        return self._watch_instance(thing, Place(place.name, place.owners | {kind}))

    def _watch_instance(self, thing: Any, place: Place) -> Iterator[tuple[Any, Place]]:
        kind = type(thing)
        if kind not in self._is_library_class:
            self._is_library_class[kind] = self._is_library(kind)
        self._library_objects += self._is_library_class[kind]
        yield kind, place
        # Asking for the dictionary first makes the collector report it, not just its values.
        if kind.__dictoffset__:
            self.objects[id(vars(thing))] = vars(thing)
            yield from self._watch_attributes(vars(thing), place)
        keys = thing.keys() if isinstance(thing, dict) else ()
        before = dict(thing.items()) if isinstance(thing, dict) else None
        yield from self._watch_parts(
            thing, place, lambda: chain(gc.get_referents(thing), keys), before
        )

    def _expect(
        self, read: Callable[[], object], held: object, subject: tuple[Place, object, object]
    ) -> None:
        self._reads.append(read)
        self._held.append(held)
        self._subjects.append(subject)
        self.size += 1

    def _watch_container(self, thing: Any, place: Place) -> _Found:
        if not thing:
            self._expect(functools.partial(len, thing), 0, (place, thing, ()))
            return ()
        if len(thing) > _MAX_BY_IDENTITY and _ATOMS.issuperset(map(type, _items(thing))):
            copy = thing.copy()
            self.size += len(copy) // 8
            self._expect(functools.partial(operator.eq, thing, copy), True, (place, thing, copy))
            if type(thing) is dict:
                order = list(thing)
                self._expect(lambda: list(thing) == order, True, (place, thing, copy))
            return ()
        return self._watch_parts(thing, place, lambda: _items(thing))

    def _watch_parts(
        self, thing: object, place: Place, parts: Callable[[], Iterable[Any]], before: object = None
    ) -> _Found:
        held = list(parts())
        self.size += len(held)
        subject = place, thing, held if type(thing) in _CONTAINERS else before
        self._expect(lambda: _same_objects(parts(), held), True, subject)
        return _at(place, held)

    def _watch_variable(self, place: Place, read: Callable[[], Any]) -> tuple[Any, Place]:
        self._expect(read, read(), (place, _MISSING, None))
        return self._held[-1], place

    def _watch_attributes(self, space: Mapping[str, Any], place: Place) -> _Found:
        """A new attribute counts as growth, since it is how `cached_property` keeps its value."""
        number = len(space)
        # Small integers are one object each, which saves a call.
        read: Callable[[], int] = (
            functools.partial(len, space) if number < 256 else lambda: len(space) - number
        )
        self._expect(read, read(), (place, {}, ()))
        return [
            self._watch_variable(place.named(name), functools.partial(space.get, name, _MISSING))
            for name in list(space)
        ]

    def _watch_function(self, function: types.FunctionType) -> Iterator[tuple[Any, Place]]:
        code, space = function.__code__, function.__globals__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            yield self._watch_variable(Place(name), functools.partial(_contents, cell))
        if self.is_foreign(function):
            return
        for name in ("__code__", "__defaults__", "__kwdefaults__"):
            self._watch_variable(Place(name), functools.partial(getattr, function, name))
        parameters = reversed(code.co_varnames[: code.co_argcount])
        yield from zip(reversed(function.__defaults__ or ()), map(Place, parameters), strict=False)
        if function.__kwdefaults__:
            yield from self._watch_attributes(function.__kwdefaults__, Place())
        yield from self._watch_attributes(vars(function), Place(function.__name__))
        names = names_in(code)
        self.names.add(names)
        self.is_complete &= names.read.isdisjoint(_REFLECTIVE)
        for name in names.read:
            for scope in (space, vars(builtins)):
                yield self._watch_variable(
                    Place(name), functools.partial(scope.get, name, _MISSING)
                )
                if name in scope:
                    break
        # Modules that the function may import for itself.
        for name in names.mentioned - names.read:
            yield sys.modules.get(name), Place(name)

    def _watch_modules(self) -> Iterator[tuple[Any, Place]]:
        """Watches those attributes of modules that any code seen so far mentions."""
        for module, watched in self._modules:
            space = vars(module)
            is_library = self._is_library(module)
            names = self.names.mentioned
            if not is_library and not names.isdisjoint(_LOOKUPS):
                if "__dict__" not in watched:
                    self._watch_parts(module, Place(module.__name__), space.keys)
                names = names | {"__dict__", *(n for n in space if not n.startswith("__"))}
            for name in names - watched:
                watched.add(name)
                if name in space or not is_library:
                    read = functools.partial(space.get, name, _MISSING)
                    yield self._watch_variable(Place(name), read)


def _at(place: Place, things: Iterable[Any]) -> _Found:
    return [(thing, place) for thing in things if type(thing) not in _ATOMS]
