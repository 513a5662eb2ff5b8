"""What a function's bytecode shows of its use of names, with no need of its source."""

import dataclasses
import dis
import functools
import inspect
import types
from itertools import pairwise

from winlose._model.outcome import Outcome

#: Methods that change a container and give something from it, and those that only change it.
_TAKERS = frozenset({"pop", "popitem", "popleft", "setdefault"})
_SETTERS = frozenset(
    {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "move_to_end"}
    | {"remove", "reverse", "sort", "update"}
)
_ASSIGNMENTS = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR")
_STORES = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", *_ASSIGNMENTS)
_LOOPS = ("GET_ITER", "GET_YIELD_FROM_ITER", "CONTAINS_OP", "FOR_ITER")


@dataclasses.dataclass
class Names:
    #: Globals and builtins.
    read: set[str] = dataclasses.field(default_factory=set)
    #: Variables and attributes that are assigned.
    written: set[str] = dataclasses.field(default_factory=set)
    #: Those whose value is changed in place, as in `name[i] = x` or `name.append(x)`.
    mutated: set[str] = dataclasses.field(default_factory=set)
    #: Those whose value is put to any other use than being changed.
    used: set[str] = dataclasses.field(default_factory=set)
    #: Those that follow an `in` or a `yield from`.
    looped: set[str] = dataclasses.field(default_factory=set)
    #: Those given to `next`.
    stepped: set[str] = dataclasses.field(default_factory=set)
    #: Attributes, imports and strings: all that might name something in a module.
    mentioned: set[str] = dataclasses.field(default_factory=set)

    def add(self, other: "Names") -> None:
        for field, names in vars(self).items():
            names |= getattr(other, field)


def _loaded(step: dis.Instruction) -> str | None:
    """The variable or attribute that the step leaves on top of the stack."""
    if "LOAD_" not in step.opname or step.opname in ("LOAD_CONST", "LOAD_CLOSURE"):
        return None
    name = step.argval[-1] if isinstance(step.argval, tuple) else step.argval
    return name if isinstance(name, str) else None


def _start(step: dis.Instruction) -> object:
    return step.positions and (step.positions.lineno, step.positions.col_offset)


@functools.lru_cache(maxsize=1024)
def names_in(code: types.CodeType) -> Names:
    names = Names(mentioned=set(code.co_names))
    steps = [s for s in dis.get_instructions(code) if s.opname not in ("EXTENDED_ARG", "PUSH_NULL")]
    # The names in `a.b[i] = x` that lead to the target begin where the target does.
    targets = {_start(s) for s in steps if s.opname in _STORES or _loaded(s) in _SETTERS}
    taken = {_start(s) for s in steps if _loaded(s) in _TAKERS}
    is_in_next = False
    for step, following in pairwise(steps):
        name = _loaded(step)
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            names.read.add(step.argval)
        elif step.opname in _ASSIGNMENTS:
            names.written.add(step.argval)
        if name and (_start(step) in targets or _start(step) in taken):
            names.mutated.add(name)
        if name and (_start(step) not in targets or _start(step) in taken):
            names.used.add(name)
        if name and following.opname in _LOOPS:
            names.looped.add(name)
        if name and is_in_next:
            names.stepped.add(name)
        is_in_next = name == "next" or (is_in_next and step.opname.startswith("LOAD_"))
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names.add(names_in(constant))
        elif isinstance(constant, str):
            names.mentioned.add(constant)
    return names


@functools.lru_cache(maxsize=1024)
def never_gives_moves(code: types.CodeType) -> bool:
    """Whether it has no yield, can return None, and can return nothing else but a result."""
    if code.co_flags & inspect.CO_GENERATOR:
        return False
    steps = list(dis.get_instructions(code))
    ends = {step.offset for step in steps if step.opname == "RETURN_VALUE"}
    returned = [step for step in steps if step.opname == "RETURN_CONST"]
    for before, step in pairwise(steps):
        if step.offset in ends or (step.opcode in dis.hasjrel and step.argval in ends):
            returned.append(before)
    given = [step for step in returned if "CONST" not in step.opname or step.argval is not None]
    return len(given) < len(returned) and all(_loaded(s) in Outcome.__members__ for s in given)
