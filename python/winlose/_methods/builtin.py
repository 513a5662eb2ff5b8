"""The games whose rules and theorems are written in Rust."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from winlose import _core
from winlose._model.cells import Cells, as_columns, is_axis
from winlose._model.table import Table
from winlose._model.text import brief
from winlose._rule.options import Function, Options
from winlose._rule.signature import Signature
from winlose._rule.snapshot import Reads

from .engine import Engine
from .job import Job
from .shortcut import ABOUT_OUTCOME


@dataclasses.dataclass(frozen=True, eq=False)
class BuiltinRule(Reads):
    """A built-in game. Called with coordinates, it yields the next positions as any rule does."""

    #: A function with the game's name, coordinates and docstring.
    declaration: Function
    native: _core.Builtin
    theorem: str | None
    search: str
    #: The type of the last coordinate. The core takes a collection as further numbers.
    last: type = int
    #: Tells a legal move at once, where a position can have too many to read.
    allows: Callable[[Any, Any], bool] | None = None
    #: The same rule in Python, which is what a proof reads.
    twin: Function | None = None

    def __post_init__(self) -> None:
        described = {"__name__": self.declaration.__name__, "__doc__": self.declaration.__doc__}
        vars(self).update(described, __signature__=inspect.signature(self.declaration))

    def __call__(self, *coordinates: Any) -> Iterator[tuple[Any, ...]]:
        position = coordinates[0] if self.last is tuple else coordinates
        yield from map(self.position, self.native.moves(self.numbers(position)))

    def _reads(self) -> tuple[()]:
        return ()

    def numbers(self, position: tuple[Any, ...]) -> Sequence[Any]:
        return (*position[:-1], *sorted(position[-1])) if self.last is frozenset else position

    def position(self, numbers: list[int]) -> tuple[Any, ...]:
        if self.last is not frozenset:
            return tuple(numbers)
        single = self.declaration.__code__.co_argcount - 1
        return (*numbers[:single], frozenset(numbers[single:]))


class BuiltinEngine(Engine):
    def __init__(self, rule: BuiltinRule, signature: Signature, options: Options) -> None:
        super().__init__(signature, options)
        self._rule = rule
        self._native = rule.native
        #: Its one coordinate is a tuple.
        self.takes_tuple = rule.last is tuple
        self._has_theorem = bool(rule.theorem) and options.theorem and not options.misere

    def accept(self, position: tuple[Any, ...]) -> tuple[Any, ...]:
        names = self.signature.names
        if self._rule.last is tuple:
            return _rows(names[0], position)
        single = len(names) - (self._rule.last is frozenset)
        for name, value in zip(names[:single], position, strict=False):
            if not isinstance(value, int):
                raise TypeError(f"coordinate {name} must be an integer, not {brief(value)}")
        for value in position[single:]:
            if not isinstance(value, frozenset) or not all(isinstance(n, int) for n in value):
                raise TypeError(
                    f"coordinate {names[-1]} must be a frozenset of integers, such as "
                    f"frozenset({{1, 2}}), not {brief(value)}"
                )
        return (*map(int, position[:single]), *position[single:])

    def fault(self, position: tuple[Any, ...]) -> str | None:
        return self._native.fault(self._rule.numbers(position))

    def moves(self, position: tuple[Any, ...]) -> Iterator[Any]:
        return self._rule(*self.signature.coordinates(position))

    def allows(self, position: Any, move: Any) -> bool | None:
        return self._rule.allows(position, move) if self._rule.allows else None

    def ask(self, question: str, position: tuple[Any, ...], job: Job) -> int | None:
        native, misere, at = self._native, self.options.misere, self._rule.numbers(position)
        if self._has_theorem and question in ABOUT_OUTCOME:
            return self._run(lambda _, budget: native.theorem(question, at, budget), job)
        return self._run(lambda *core: native.search(question, misere, at, *core), job)

    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> None:
        if self._rule.last is tuple:
            return super().fill(question, cells, table, job)
        given = self.signature.completed(cells.values)
        sample = self.accept(tuple(0 if is_axis(value) else value for value in given))
        values = tuple(g if is_axis(g) else s for g, s in zip(given, sample, strict=True))
        if cells.count and not self._fill_grid(
            question, cells, self._rule.numbers(values), table, job
        ):
            super().fill(question, cells, table, job)

    def _fill_chunk(self, question: str, positions: Sequence[Any], table: Table, job: Job) -> None:
        cells = as_columns([self._rule.numbers(position) for position in positions])
        if cells is None:
            return super()._fill_chunk(question, positions, table, job)
        self._fill_grid(question, cells, cells.values, table, job)

    def _fill_grid(
        self, question: str, cells: Cells, values: Sequence[Any], table: Table, job: Job
    ) -> bool:
        grid = cells.grid(values)
        if grid is None:
            return False
        native, sheet = self._native, table.for_core()

        def work(solved: _core.Solved, budget: Any) -> None:
            if self._has_theorem and question in ABOUT_OUTCOME:
                native.theorem_table(question, grid, sheet, budget)
            else:
                native.search_table(question, self.options.misere, grid, sheet, solved, budget)

        self._run(work, job, table.first)
        return True

    def winning_moves(self, position: Any, most: int, job: Job) -> Iterator[Any] | None:
        if not self._has_theorem:
            return None
        at = self._rule.numbers(position)
        moves = self._run(lambda _, budget: self._native.winning_moves(at, most, budget), job)
        return map(self._rule.position, moves)

    def winning_move(self, position: Any, job: Job) -> Any:
        if not self._has_theorem:
            return NotImplemented
        at = self._rule.numbers(position)
        move = self._run(lambda _, budget: self._native.winning_move(at, budget), job)
        return self._rule.position(move)

    def line_size(self, position: Any) -> int:
        return self._native.line_size(self._rule.numbers(position)) if self._has_theorem else 0

    def explain(self) -> str:
        search = f"a search over the rules alone, in Rust: {self._rule.search}"
        if not self._rule.theorem:
            return f"Every answer comes from {search}"
        if self._has_theorem:
            return (
                f"Who wins, and by which moves, comes from a theorem: {self._rule.theorem}\n"
                f"It says nothing of Grundy values or remoteness, so those come from {search}\n"
                "With using(theorem=False) every answer comes from the search."
            )
        why = (
            "the theorem is for normal play, not misère"
            if self.options.theorem
            else "theorem=False"
        )
        return f"As {why}, every answer comes from {search}"


def _rows(name: str, rows: Any) -> tuple[int, ...]:
    """Empty rows at the end are dropped."""
    if not isinstance(rows, tuple) or not all(isinstance(length, int) for length in rows):
        raise TypeError(
            f"coordinate {name} must be a tuple of integers, such as (4, 4, 2), not {brief(rows)}"
        )
    kept = max((i + 1 for i, length in enumerate(rows) if length), default=0)
    return tuple(map(int, rows[:kept]))
