"""Games as bytes: the rule and all that it reads as they are now, and nothing that was solved.

A game pickles itself with cloudpickle, and hands the bytes to whichever pickler asked.
"""

import functools
import hashlib
import io
import marshal
import pickle
import sys
import types
import typing
import weakref
from collections.abc import Callable
from typing import Any

import cloudpickle

from winlose._ask.solver import Facade, Solver, solver_of
from winlose._compile.source import attach_source
from winlose._rule.declaration import Declaration
from winlose._rule.options import Options
from winlose._rule.rule import Rule
from winlose._rule.snapshot import Snapshot

_CACHED_FUNCTION = type(functools.cache(len))
#: Classes that were pickled by value here, and those that arrived here so.
_SENT: "weakref.WeakSet[type]" = weakref.WeakSet()
_RECEIVED: "weakref.WeakSet[type]" = weakref.WeakSet()


def _declared_by(make: Callable[[object], Facade], argument: object) -> Declaration:
    return solver_of(make(argument)).rule.declared


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _module(name: str) -> types.ModuleType:
    return types.ModuleType(name)


def _fill_class(kind: type, filling: tuple[Callable[[type, Any], None], Any]) -> None:
    # Back home cloudpickle finds the original, whose methods must go on reading live globals.
    if kind in _RECEIVED or kind not in _SENT:
        _RECEIVED.add(kind)
        fill, state = filling
        fill(kind, state)


def _twin(function: types.FunctionType) -> types.FunctionType:
    """A copy. No module holds it, so it goes by value; no snapshot watches its attributes."""
    twin = types.FunctionType(
        function.__code__, function.__globals__, None, function.__defaults__, function.__closure__
    )
    for name in (*functools.WRAPPER_ASSIGNMENTS, "__kwdefaults__"):
        setattr(twin, name, getattr(function, name))
    vars(twin).update(vars(function))
    # They mean nothing to a rule, and can name what the other side cannot import.
    twin.__annotations__ = {}
    return twin


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """With `by_value`, the user's own modules travel too: another process's may differ."""

    def __init__(self, game: Facade, by_value: bool) -> None:
        self._file = io.BytesIO()
        super().__init__(self._file, protocol=5)
        self._game = game
        self._games: list[Facade] = []
        self._by_value = by_value
        self._snapshot = Snapshot([game])

    def pickled(self) -> bytes:
        """Empty games first and their rules after, since a rule may refer to its own game."""
        self.dump(self._game)
        for game in self._games:  # It grows as rules lead to further games.
            rule = solver_of(game).rule
            source = rule.declared if rule.declared.recipe else rule.function
            self.dump((game, source, vars(rule.options)))
        self.dump(None)
        return self._file.getvalue()

    def reducer_override(self, thing: object) -> object:
        if isinstance(thing, Declaration):
            return _declared_by, thing.recipe
        if isinstance(thing, Facade):
            self._games.append(thing)
            return object.__new__, (type(thing),)
        # From Python 3.14, a class's unevaluated annotations hold its whole namespace.
        if isinstance(thing, typing.ForwardRef):
            return str, (thing.__forward_arg__,)
        if isinstance(thing, types.FunctionType):
            if thing.__name__ == "__annotate__":
                return type(None), ()
            if self._is_carried(thing):
                return super().reducer_override(self._prepared(_twin(thing)))
        elif isinstance(thing, _CACHED_FUNCTION):
            if self._is_carried(thing.__wrapped__):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
        elif isinstance(thing, types.ModuleType):
            if self._by_value and (read := self._snapshot.read_from(thing)) is not None:
                return _module, (thing.__name__,), read
        elif isinstance(thing, types.CodeType):
            return self._reduce_code(thing)
        elif isinstance(thing, type):
            return self._reduce_class(thing)
        return super().reducer_override(thing)

    def _is_carried(self, function: object) -> bool:
        if not isinstance(function, types.FunctionType) or self._snapshot.is_foreign(function):
            return False
        if self._by_value or function.__module__ == "__main__":
            return True
        return super().reducer_override(function) is not NotImplemented

    def _prepared(self, twin: types.FunctionType) -> types.FunctionType:
        attach_source(twin)
        return twin

    def _reduce_code(self, code: types.CodeType) -> object:
        # cloudpickle would drop the file's name, which errors and tracebacks show.
        return marshal.loads, (marshal.dumps(code),)

    def _reduce_class(self, kind: type) -> object:
        reduced = super().reducer_override(kind)
        if reduced is NotImplemented or len(reduced) < 6:
            return reduced
        _SENT.add(kind)
        make, arguments, state, _, _, fill = reduced
        return make, arguments, (fill, state), None, None, _fill_class


class _Fingerprinter(_Pickler):
    """Writes what is never read back, and leaves out what differs between equal games."""

    def persistent_id(self, thing: Any) -> object:
        # A pickle shows which equal strings are one object, and the order of a set.
        kind = type(thing)
        if kind is str:
            return bytearray(b"s" + thing.encode(errors="surrogatepass"))
        if kind is bytes:
            return bytearray(b"b" + thing)
        if kind is set or kind is frozenset:
            return [kind, *sorted(thing, key=repr)]
        return None

    def _prepared(self, twin: types.FunctionType) -> types.FunctionType:
        twin.__dict__ = {n: v for n, v in vars(twin).items() if not n.startswith("__winlose")}
        return twin

    def _reduce_code(self, code: types.CodeType) -> object:
        counts = code.co_argcount, code.co_kwonlyargcount, code.co_flags
        names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        steps = code.co_code, code.co_exceptiontable, list(code.co_consts)
        return tuple, (counts, *map(list, names), steps)

    def _reduce_class(self, kind: type) -> object:
        if not self._by_value or self._snapshot.is_foreign(kind):
            return super()._reduce_class(kind)
        attributes = {
            name: value
            for name, value in sorted(vars(kind).items())
            if isinstance(value, types.FunctionType)
            or not (name.startswith("__") or name == "_abc_impl")
        }
        return tuple, (kind.__module__, kind.__qualname__, *kind.__bases__), attributes


def _write(pickler: type[_Pickler], game: Facade) -> bytes:
    try:
        return pickler(game, by_value=True).pickled()
    except Exception:
        # What cannot be pickled may sit in a module that the other side can import.
        try:
            return pickler(game, by_value=False).pickled()
        except Exception as error:
            raise pickle.PicklingError(
                f"the game {solver_of(game).rule.name} cannot be pickled, because of something "
                f"that its rule or options read: {error}. Move that into a function of an "
                "importable module"
            ) from error


def reduce(game: Facade) -> tuple[Callable[..., Facade], tuple[str, bytes]]:
    return restore, (_python(), _write(_Pickler, game))


def restore(python: str, pickled: bytes) -> Facade:
    if python != _python():
        raise pickle.UnpicklingError(
            f"this game was pickled by Python {python} and cannot be read by Python {_python()}, "
            "whose bytecode differs; use one version on both sides"
        )
    load = pickle.Unpickler(io.BytesIO(pickled)).load
    root: Facade = load()
    # Only when all is read is every function whole.
    for game, source, options in list(iter(load, None)):
        Facade.__init__(game, Solver(Rule(source, Options(**options))))
    return root


def token(game: Facade) -> str:
    """Equal for games with the same code and options that read the same values."""
    return hashlib.sha256(_write(_Fingerprinter, game)).hexdigest()


def _python() -> str:
    return f"{sys.version_info.major}.{sys.version_info.minor}"
