from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, Self, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "DEPENDS_ON_ORDER",
    "LOST_NOW",
    "MAX_DEPTH",
    "MAX_MOVES",
    "MAX_NESTING",
    "MAX_POSITION_BYTES",
    "VERSION",
    "Automaton",
    "Builtin",
    "BuiltinMoves",
    "Data",
    "Families",
    "Heaps",
    "Native",
    "Packed",
    "Reason",
    "Recall",
    "Solved",
    "Stop",
    "Stopped",
    "builtins",
    "bytes_held_by_all",
    "cores",
    "find_law",
    "interpret",
    "interpret_table",
    "is_prime",
    "method_titles",
    "read_rule",
]

_Route: TypeAlias = list[tuple[str, bool, str] | int]
_HeapRules: TypeAlias = tuple[Sequence[int], Sequence[int], Sequence[int], bool, int, Sequence[int]]
_OnDeepLine: TypeAlias = Callable[[list[list[int]], int], None] | None
_Job: TypeAlias = tuple[
    int, int, Callable[[int, int, float], None], str | None, _Route, _OnDeepLine
]
_Column: TypeAlias = tuple[NDArray[np.int64], list[int]] | tuple[int, int, list[int]]
_Grid: TypeAlias = tuple[list[int], list[_Column]]
_Buffer: TypeAlias = tuple[NDArray[Any], NDArray[np.uint8] | None]

VERSION: str
LOST_NOW: int
MAX_DEPTH: int
MAX_MOVES: int
MAX_NESTING: int
MAX_POSITION_BYTES: int

def bytes_held_by_all() -> int: ...

@final
class Recall:
    def __new__(cls, numpy_integer: type) -> Recall: ...
    def open_compiled(self, sample: object, native: Native, solved: Solved) -> None: ...
    def open_interpreted(self, length: int | None, solved: Solved) -> None: ...
    def close_interpreted(self) -> None: ...
    def close(self) -> None: ...
    def find(self, question: str, position: object) -> int | None: ...
    def answer(
        self,
        terms: tuple[list[Callable[[], object]], list[object], tuple[object, ...], int, bool],
        question: str,
        given: tuple[object, ...],
    ) -> int | None: ...
    def take_last(self) -> tuple[Hashable, bool] | None: ...

def method_titles() -> list[tuple[str, str]]: ...
def cores() -> int: ...
def find_law(
    coordinates: NDArray[np.int64],
    values: NDArray[np.int64],
    is_truth: bool,
    cells: tuple[int, int],
    rounds: Sequence[tuple[Sequence[Any], int, int]],
    seconds: float,
    job: _Job,
) -> tuple[Any, list[int]] | None: ...
def interpret(
    reader: object, question: str, misere: bool, position: Any, solved: Solved, job: _Job
) -> int | None: ...
def interpret_table(
    reader: object,
    question: str,
    misere: bool,
    work: tuple[Sequence[int], list[Any], list[tuple[int, int]] | None],
    buffer: _Buffer,
    solved: Solved,
    job: _Job,
) -> None: ...

class Stopped(Exception): ...

@final
class Reason:
    GAP: ClassVar[Reason]
    REFUSED: ClassVar[Reason]
    DECLINED: ClassVar[Reason]
    OVERFLOW: ClassVar[Reason]
    MEMORY: ClassVar[Reason]
    DEPTH: ClassVar[Reason]
    SIZE: ClassVar[Reason]
    MOVES: ClassVar[Reason]
    TIMED_SUM: ClassVar[Reason]
    MISERE: ClassVar[Reason]
    LOOP: ClassVar[Reason]
    STATED_WIN: ClassVar[Reason]
    STATED_DRAW: ClassVar[Reason]
    AGAIN: ClassVar[Reason]
    SCORE_LOOP: ClassVar[Reason]
    def __int__(self) -> int: ...

@final
class Stop:
    @property
    def reason(self) -> Reason: ...
    @property
    def line(self) -> list[Any]: ...
    @property
    def length(self) -> int: ...
    @property
    def cell(self) -> int | None: ...
    @property
    def words(self) -> str: ...

@final
class Solved:
    def __new__(cls) -> Self: ...
    @property
    def bytes(self) -> int: ...

@final
class BuiltinMoves:
    def __iter__(self) -> Self: ...
    def __next__(self) -> list[int]: ...

@final
class Builtin:
    @staticmethod
    def euclid() -> Builtin: ...
    @staticmethod
    def peas() -> Builtin: ...
    @staticmethod
    def chocolate() -> Builtin: ...
    @staticmethod
    def chomp() -> Builtin: ...
    def fault(self, at: Sequence[int]) -> str | None: ...
    def moves(self, at: Sequence[int]) -> BuiltinMoves: ...
    def search(
        self, question: str, misere: bool, at: Sequence[int], solved: Solved, job: _Job
    ) -> int | None: ...
    def search_table(
        self, question: str, misere: bool, grid: _Grid, buffer: _Buffer, solved: Solved, job: _Job
    ) -> None: ...
    def theorem(self, question: str, at: Sequence[int], job: _Job) -> int: ...
    def theorem_table(self, question: str, grid: _Grid, buffer: _Buffer, job: _Job) -> None: ...
    def winning_moves(self, at: Sequence[int], most: int, job: _Job) -> BuiltinMoves: ...
    def winning_move(self, at: Sequence[int], job: _Job) -> list[int]: ...
    def line_size(self, at: Sequence[int]) -> int: ...

@final
class Native:
    def __new__(cls, program: object) -> Self: ...
    def ask(
        self, question: str, misere: bool, at: Sequence[int], solved: Solved, job: _Job
    ) -> int | None: ...
    def table(
        self, question: str, misere: bool, grid: _Grid, buffer: _Buffer, solved: Solved, job: _Job
    ) -> None: ...
    def losing(self, misere: bool, grid: _Grid, job: _Job) -> NDArray[np.int64]: ...
    @property
    def splits(self) -> bool: ...
    def heap_rules(self, job: _Job) -> tuple[_HeapRules, int] | None: ...

DEPENDS_ON_ORDER: str

def builtins() -> list[tuple[str, str, bool]]: ...

@final
class Data:
    def __new__(cls, value: object, classes: object) -> Self: ...

@final
class Packed:
    def __new__(cls, program: object, sample: Data, classes: object) -> Self: ...
    def ask(
        self, question: str, misere: bool, at: Data, solved: Solved, job: _Job
    ) -> int | None: ...
    def table(
        self,
        question: str,
        misere: bool,
        cells: tuple[_Grid, Data, list[int] | None],
        buffer: _Buffer,
        solved: Solved,
        job: _Job,
    ) -> None: ...

@final
class Families:
    def __new__(cls, native: Native, bounds: Sequence[tuple[int, int]]) -> Self: ...
    @property
    def described(self) -> list[str]: ...
    @property
    def opaque(self) -> list[int]: ...
    def layout(
        self, asked: Sequence[tuple[int, int]]
    ) -> tuple[list[tuple[int, int]], list[str], list[tuple[int, bool]] | None] | None: ...
    def offsets(
        self, bounds: Sequence[tuple[int, int]], job: _Job
    ) -> list[list[tuple[list[int], list[tuple[int, int]]]] | None]: ...
    def end(self, at: Sequence[int]) -> str | None: ...
    def moves(self, at: Sequence[int], job: _Job) -> list[tuple[bool, list[list[int]]]]: ...

@final
class Heaps:
    def __new__(cls, rules: _HeapRules) -> Self: ...
    def extend(
        self, length: int, until_periodic: bool, steps: int, job: _Job
    ) -> tuple[int, tuple[int, int, int] | None]: ...
    def search_period(self, job: _Job) -> None: ...
    def table(self, question: str, grid: _Grid, buffer: _Buffer, job: _Job) -> None: ...
    def value(self, heap: int, job: _Job) -> int: ...

def is_prime(number: int, job: _Job | None) -> bool: ...
def read_rule(program: object) -> tuple[list[Any], list[Any], list[Any]] | None: ...

_Numeration: TypeAlias = tuple[int, int]
_Weights: TypeAlias = Sequence[tuple[int, int]]

@final
class Automaton:
    __hash__: ClassVar[None]  # type: ignore[assignment]
    def __eq__(self, value: object, /) -> bool: ...
    @staticmethod
    def of_table(
        numeration: _Numeration,
        tracks: Sequence[int],
        next: Sequence[Sequence[int]],
        outputs: Sequence[int],
        job: _Job,
    ) -> Automaton: ...
    @staticmethod
    def clamped(
        numeration: _Numeration, weights: _Weights, ends: tuple[int, int], job: _Job
    ) -> Automaton: ...
    @staticmethod
    def residue(
        numeration: _Numeration, weights: _Weights, modulus: int, job: _Job
    ) -> Automaton: ...
    @staticmethod
    def learnt(
        numeration: _Numeration,
        values: NDArray[np.int32],
        axes: Sequence[tuple[int, int, bool]],
        most_states: int,
        job: _Job,
    ) -> tuple[Automaton, int] | None: ...
    @property
    def numeration(self) -> _Numeration: ...
    @property
    def tracks(self) -> list[int]: ...
    @property
    def states(self) -> int: ...
    @property
    def values(self) -> list[int]: ...
    def table(self) -> tuple[list[list[int]], list[int | None]]: ...
    def combined(self, other: Automaton, results: Sequence[int], job: _Job) -> Automaton: ...
    def mapped(self, results: Sequence[int], job: _Job) -> Automaton: ...
    def renamed(self, names: Sequence[int], job: _Job) -> Automaton: ...
    def projected(self, track: int, job: _Job) -> Automaton: ...
    def example(self) -> list[int] | None: ...
    def outputs_at(self, numbers: Sequence[int], job: _Job) -> list[int]: ...
    def solutions(self, numbers: Sequence[int], most: int, job: _Job) -> list[list[int]]: ...
