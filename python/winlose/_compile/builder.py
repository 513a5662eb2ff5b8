"""Emitting the IR, and following the rule's variables through branches and loops."""

import array
import contextlib
import dataclasses
import functools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, Literal, NoReturn, TypeVar

from . import ir
from .heap import Heap, box, call, can_box, sequence
from .ir import Code, Ending, Op, Operand, Place, Statement, Var
from .values import (
    MAX_FIXED,
    Boxed,
    Choice,
    Consumer,
    Fixed,
    ListRef,
    MoveOf,
    Range,
    Stream,
    Unsupported,
    Unusable,
    as_move,
    describe,
    is_constant,
    is_integer,
    is_move,
    is_number,
    is_settled,
    storable,
)

T = TypeVar("T")
Environment = dict[Hashable, object]
#: A `for` loop's counter, start, stop and step.
Counting = tuple[Var, Operand, Operand, Operand]
#: How a variable is carried round a loop: in variables of its own shape, as one object, or not.
Carried = Literal["shape", "object", "lost"]
#: Counts statements that are emitted and taken back, too, which bounds the time spent.
MAX_STATEMENTS = 30_000
_SHAPE_CHANGES = Unusable("a variable whose type or length depends on the path taken")


class Unreachable(Exception):
    """Nothing can follow the code just emitted."""


@dataclasses.dataclass(eq=False)
class Label:
    number: int
    #: For each exit to it: the copies to make before it, the variables there, and the result.
    arrivals: list[tuple[Code, Environment, object]]


def _same(a: object, b: object) -> bool:
    return a is b or (is_number(a) and type(a) is type(b) and a == b)


def _fixed(value: object) -> Fixed | None:
    if type(value) is tuple and len(value) <= MAX_FIXED:
        return Fixed(value)
    return value if isinstance(value, Fixed) else None


def _alike(values: Sequence[object]) -> list[Fixed] | None:
    """The values as sequences of one kind and length, if they are."""
    rows = [row for row in map(_fixed, values) if row]
    shapes = {(row.kind, len(row.items)) for row in rows}
    return rows if len(rows) == len(values) and len(shapes) == 1 else None


def _have_one_shape(before: object, now: object) -> bool:
    if rows := _alike([before, now]):
        return all(map(_have_one_shape, rows[0].items, rows[1].items))
    return before is now or isinstance(before, Boxed) or (is_number(before) and is_number(now))


def _as_stream(value: object) -> Stream | None:
    """A list or tuple that can no longer change, as a loop."""
    row = Fixed(tuple(value), list) if type(value) is list else _fixed(value)
    if row is None or len(row.items) > MAX_FIXED or not is_settled(row):
        return value if isinstance(value, Stream) and value.kind else None

    def each(consume: Consumer) -> None:
        for item in row.items:
            consume(item)

    return Stream(each, row.kind, is_settled=True)


@dataclasses.dataclass(frozen=True, slots=True)
class _PendingExit(ir.Exit):
    #: Assignments to make first, which are known only once the whole block has been translated.
    copies: Code


def _with_copies(statement: Statement) -> Code:
    if isinstance(statement, _PendingExit):
        return [*statement.copies, ir.Exit(statement.label)]
    return [statement]


class Builder:
    def __init__(self, arity: int, is_unbounded: bool, heap: Heap | None = None) -> None:
        #: With one, lists and whatever else has no fixed shape are objects of the runtime.
        self.heap = heap
        #: How many of the calls emitted may allocate, and how many may change an object.
        self.calls = self.changes = 0
        #: A variable holds any integer, as a proof needs, and not just a word.
        self.is_unbounded = is_unbounded
        self.code: Code = []
        #: That of the innermost statement that is being translated.
        self.place: Place = None
        self.env: Environment = {}
        self.variables = arity
        self.tables: dict[bytes, int] = {}
        #: Variables known to be above zero, so that dividing by them cannot raise.
        self.positive: set[Operand] = set()
        #: How many of the operations emitted could make Python raise.
        self.risks = 0
        #: How many copies of the current code the unrolled loops around it make.
        self.copies = 1
        #: Lists that have been read ahead of time, and that must not change.
        self.watched: set[ListRef] = set()
        #: Integers that were found unequal to a constant, since that is no number.
        self.compared: list[tuple[Operand, object]] = []
        #: Copies, as they were before dead code was removed, if anything was `compared`.
        self.copied: list[ir.Set] = []
        self._open: list[Label] = []
        self._emitted = 0

    def finished(self, emit: Callable[[], object]) -> Code:
        """All that `emit` emits, as one part of a program."""
        self.code, self.env = [], {}
        try:
            with contextlib.suppress(Unreachable):
                emit()
            ir.rewrite(self.code, _with_copies)
            if self.compared:
                self.copied += ir.copies(self.code)
            ir.remove_dead_code(self.code)
            return self.code
        except RecursionError:
            raise Unsupported("code that is nested too deeply") from None

    def function(self, emit: Callable[[], object]) -> ir.Program:
        code = self.finished(emit)
        return ir.Program(1, self.variables, list(self.tables), [], code)

    @property
    def records(self) -> list[Any]:
        """The classes of the named tuples that may be met."""
        return self.heap.classes.records if self.heap else []

    def fits(self, integer: int) -> bool:
        """Whether a variable can hold it. No shortcut may rest on `WORD` without asking here."""
        return self.is_unbounded or integer in ir.WORD

    def operand(self, value: object) -> Operand:
        if isinstance(value, Var):
            return value
        if self.heap and isinstance(value, Boxed | Choice):
            unboxed: Var = call(self, "unbox", value)
            return unboxed
        if not is_integer(value):
            raise Unsupported(f"{describe(value)} where an integer is needed")
        if not self.fits(value):
            raise Unsupported("a constant of more than 64 bits")
        # `flags.py` follows the bools.
        return value if self.heap else int(value)

    def emit(self, statement: Statement) -> None:
        self._emitted += 1
        if self._emitted > MAX_STATEMENTS:
            raise Unsupported("more code than the compiler takes, once its helpers are inlined")
        self.code.append(statement)

    def new_variable(self) -> Var:
        self.variables += 1
        return Var(self.variables - 1)

    def op(self, op: Op, left: Operand, right: Operand = 0) -> Var:
        result = self.new_variable()
        self.emit(ir.Set(result, op, left, right))
        return result

    def load(self, entries: Iterable[int], index: Operand) -> Var:
        if self.heap:
            entries = list(entries)
            self.heap.has_flag_table |= bool in set(map(type, entries))
        try:
            table = array.array("q", entries).tobytes()
        except OverflowError:
            raise Unsupported("a table with an integer of more than 64 bits") from None
        return self.op("load", index, self.tables.setdefault(table, len(self.tables)))

    def new_list(self, items: Iterable[object]) -> ListRef | Boxed:
        if self.heap:
            return sequence(self, list, storable(items))
        reference = ListRef()
        self.store_list(reference, items)
        return reference

    def store_list(self, reference: ListRef, items: Iterable[object]) -> None:
        if reference in self.watched:
            raise Unsupported("changing a list that something else still refers to")
        self.env[reference] = held = Fixed(storable(items), list)
        if len(held.items) > MAX_FIXED:
            raise Unsupported(f"a list of more than {MAX_FIXED} items made in the rule")

    def frozen(self, value: object, env: Environment | None = None) -> object:
        """The value with its lists as they are now. They may no longer be changed."""
        env = self.env if env is None else env
        if isinstance(value, ListRef):
            self.watched.add(value)
            value = env.get(value, _SHAPE_CHANGES)
        if not isinstance(value, Fixed):
            return value
        if value.origin:
            self.watched.add(value.origin)
        items = tuple(self.frozen(item, env) for item in value.items)
        return value.kind(items) if all(map(is_constant, items)) else Fixed(items, value.kind)

    def has_changed_lists(self, before: Environment) -> bool:
        return any(isinstance(k, ListRef) and self.env.get(k) is not v for k, v in before.items())

    def exits(self) -> int:
        """How many ways out of the enclosing blocks have been emitted."""
        return sum(len(label.arrivals) for label in self._open)

    def end(self, how: Ending) -> NoReturn:
        self.risks += how == "fail"
        self.emit(ir.End(how))
        raise Unreachable

    def leave(self, label: Label, result: object = None) -> NoReturn:
        copies: Code = []
        label.arrivals.append((copies, dict(self.env), result))
        self.emit(_PendingExit(label.number, copies))
        raise Unreachable

    def _nested(self, body: Callable[[], object]) -> tuple[Code, bool]:
        """The code that `body` emits, and whether it runs off its end."""
        outer = self.code
        inner: Code = []
        self.code = inner
        try:
            body()
        except Unreachable:
            return inner, False
        finally:
            self.code = outer
        return inner, True

    def when(self, test: Operand, go: Callable[[], NoReturn]) -> None:
        """Goes elsewhere if the test is not zero."""
        if isinstance(test, Var):
            self.emit(ir.If(test, self._nested(go)[0]))
        elif test:
            go()

    def fail_if(self, test: Operand) -> None:
        self.when(test, lambda: self.end("fail"))

    def leave_if(self, test: Operand, label: Label, result: object = None) -> None:
        self.when(test, lambda: self.leave(label, result))

    def block(self, body: Callable[[Label], object]) -> object:
        """Runs `body`, which may leave early by its label. Gives the result of either way out."""
        label = Label(self.new_variable().number, [])
        self._open.append(label)
        try:
            inner, _ = self._nested(lambda: self.leave(label, body(label)))
        finally:
            self._open.pop()
        if not label.arrivals:
            self.code += inner
            raise Unreachable
        last = inner[-1]
        if len(label.arrivals) == 1 and isinstance(last, ir.Exit) and last.label == label.number:
            self.code += inner[:-1]
        else:
            self.emit(ir.Block(label.number, inner))
        copies, envs, results = zip(*label.arrivals, strict=True)
        self.env = dict(envs[0])
        differing = {
            key: None
            for env in envs[1:]
            for key, v in envs[0].items()
            if env.get(key, env) is not v
        }
        for key in differing:
            if not all(key in env for env in envs):
                del self.env[key]
                continue
            joined = self._join([env[key] for env in envs], copies, envs)
            # A list's items must stay in variables to be changed.
            is_lost = isinstance(key, ListRef) and not isinstance(joined, Fixed)
            self.env[key] = _SHAPE_CHANGES if is_lost else joined
        return self._join(results, copies, envs)

    def branch(
        self,
        leave_unless: Callable[[Label], None],
        then: Callable[[], object],
        other: Callable[[], object],
    ) -> object:
        def whole(done: Label) -> object:
            def taken(otherwise: Label) -> NoReturn:
                leave_unless(otherwise)
                self.leave(done, then())

            self.block(taken)
            return other()

        return self.block(whole)

    def _join(
        self, values: Sequence[object], copies: Sequence[Code], envs: Sequence[Environment]
    ) -> object:
        if all(_same(value, values[0]) for value in values[1:]):
            return values[0]
        if any(isinstance(v, ListRef) or (isinstance(v, Fixed) and v.origin) for v in values):
            values = list(map(self.frozen, values, envs))
        if all(map(is_number, values)):
            joined = self.new_variable()
            for before_exit, value in zip(copies, values, strict=True):
                before_exit.append(ir.Set(joined, "copy", self.operand(value), 0))
            return joined
        if rows := _alike(values):
            columns = zip(*(row.items for row in rows), strict=True)
            items = tuple(self._join(column, copies, envs) for column in columns)
            if not any(isinstance(item, Unusable) for item in items):
                return Fixed(items, rows[0].kind)
        if all(map(is_constant, values)):
            return Choice(values, self._way_taken(copies, envs))
        if move := self._join_moves(values, copies, envs):
            return move
        ranges = [(v.start, v.stop, v.step) for v in values if isinstance(v, range | Range)]
        if len(ranges) == len(values):
            ends = zip(*ranges, strict=True)
            return Range(*(self.operand(self._join(column, copies, envs)) for column in ends))
        if self.heap:
            return self._join_objects(values, copies)
        streams = [stream for stream in map(_as_stream, map(self.frozen, values, envs)) if stream]
        if len(streams) == len(values) and len({stream.kind for stream in streams}) == 1:
            return self._one_of(streams, self._way_taken(copies, envs))
        return _SHAPE_CHANGES

    def _join_moves(
        self, values: Sequence[object], copies: Sequence[Code], envs: Sequence[Environment]
    ) -> MoveOf | None:
        """Without a heap, bare positions may be among them."""
        bare = [value for value in values if not is_move(value)]
        are_positions = all(is_number(value) or _fixed(value) for value in bare)
        if len(bare) == len(values) or not are_positions or (bare and self.heap):
            return None
        moves = list(map(as_move, values))
        columns = zip(*(move.fields for move in moves), strict=True)
        position, score, again = fields = [self._join(c, copies, envs) for c in columns]
        if any(isinstance(field, Unusable) for field in fields):
            return None
        return MoveOf(position, score, again, all(move.is_sure for move in moves))

    def _join_objects(self, values: Sequence[object], copies: Sequence[Code]) -> object:
        if not all(can_box(self, value) for value in values):
            return _SHAPE_CHANGES
        joined = self.new_variable()

        def copy(value: object) -> None:
            self.emit(ir.Set(joined, "copy", box(self, value).word, 0))

        for before_exit, value in zip(copies, values, strict=True):
            before_exit += self._nested(functools.partial(copy, value))[0]
        return Boxed(joined)

    def _way_taken(self, copies: Sequence[Code], envs: Sequence[Environment]) -> Operand:
        return self.operand(self._join(range(len(envs)), copies, envs))

    def _one_of(self, streams: list[Stream], index: Operand) -> Stream:
        def each(consume: Consumer, i: int = 0) -> object:
            if i == len(streams) - 1:
                return streams[i].each(consume)
            return self.branch(
                lambda no: self.leave_if(self.op("ne", index, i), no),
                lambda: streams[i].each(consume),
                lambda: each(consume, i + 1),
            )

        return Stream(each, streams[0].kind, is_settled=True)

    def attempt(self, work: Callable[[], T], keep: Callable[[T], bool]) -> T:
        """Runs `work`, and takes back what it emitted unless `keep` approves of its result."""
        length, env, risks = len(self.code), dict(self.env), self.risks
        arrived = [len(label.arrivals) for label in self._open]
        result = work()
        if not keep(result):
            del self.code[length:]
            self.env, self.risks = env, risks
            for label, count in zip(self._open, arrived, strict=True):
                del label.arrivals[count:]
        return result

    def repeat(self, body: Callable[[], object], over: Counting | None = None) -> None:
        """A loop: for ever, or `over` a range.

        Which variables change from turn to turn is found by translating the body until none is new.
        """
        changing: dict[Hashable, Carried] = {}
        while found := self.attempt(lambda: self._loop(body, over, changing), lambda new: not new):
            changing.update(found)
        if not over:
            raise Unreachable

    def _loop(
        self, body: Callable[[], object], over: Counting | None, changing: dict[Hashable, Carried]
    ) -> dict[Hashable, Carried]:
        """`changing` tells how each such variable is carried. Gives what it lacks."""
        for key, how in changing.items():
            value = box(self, self.env[key]) if how == "object" else self.env[key]
            self.env[key] = _SHAPE_CHANGES if how == "lost" else self._in_variables(value)
        head, calls = dict(self.env), self.calls
        found: dict[Hashable, Carried] = {}
        mark = self.heap and call(self, "mark")

        def turn() -> None:
            body()
            pairs: list[tuple[Var | Boxed, Operand]] = []
            for key, before in head.items():
                now = self.env.get(key, _SHAPE_CHANGES)
                if _same(now, before) or isinstance(before, Unusable):
                    continue
                if key not in changing and (not self.heap or _have_one_shape(before, now)):
                    found[key] = "shape"
                elif key not in changing or not self._pair_up(before, now, pairs):
                    is_new = changing.get(key) != "object"
                    may_box = is_new and can_box(self, before) and can_box(self, now)
                    found[key] = "object" if may_box else "lost"
            # All are read before any is written.
            for held, value in [(target, self.op("copy", new)) for target, new in pairs]:
                self.emit(ir.Set(held.word if isinstance(held, Boxed) else held, "copy", value, 0))
            live = [held for held, _ in pairs if isinstance(held, Boxed)]
            if self.calls != calls and len(live) < MAX_FIXED:
                call(self, "release", mark, *live)

        inner, _ = self._nested(turn)
        self.emit(ir.For(*over, inner) if over else ir.Loop(inner))
        self.env = head
        return found

    def _in_variables(self, value: object) -> object:
        if is_number(value):
            return self.op("copy", self.operand(value))
        if isinstance(value, Boxed):
            return Boxed(self.op("copy", value.word))
        row = _fixed(value)
        return Fixed(tuple(map(self._in_variables, row.items)), row.kind) if row else value

    def _pair_up(
        self, before: object, now: object, pairs: list[tuple[Var | Boxed, Operand]]
    ) -> bool:
        if isinstance(before, Var) and is_number(now):
            pairs.append((before, self.operand(now)))
            return True
        if isinstance(before, Boxed) and can_box(self, now):
            pairs.append((before, box(self, now).word))
            return True
        if rows := _alike([before, now]):
            items = zip(rows[0].items, rows[1].items, strict=True)
            return all(self._pair_up(old, new, pairs) for old, new in items)
        return before is now
