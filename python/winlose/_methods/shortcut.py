"""Ways to answer that need no search over positions, and the classic games that have one."""

import abc
import dataclasses
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from winlose._model.cells import Cells
from winlose._model.table import Table
from winlose._rule.options import Function, Options
from winlose._rule.snapshot import Reads

from .job import Job

ABOUT_OUTCOME = ("wins", "outcome", "outlook")


def loss_and_win(question: str) -> tuple[int, int]:
    """The answers to a question about the outcome, as the Rust core gives them."""
    return {"wins": (0, 1), "outcome": (-1, 1), "outlook": (0b0000, 0b1010)}[question]


class Shortcut(abc.ABC):
    """For normal play, on possible positions."""

    #: It knows Grundy values, and not just who wins.
    has_grundy = True

    def answers(self, question: str) -> bool:
        return question in ABOUT_OUTCOME or (question == "grundy" and self.has_grundy)

    @abc.abstractmethod
    def value(self, position: Any, job: Job) -> int:
        """The Grundy value, or else any number that is zero for just the losses."""

    @abc.abstractmethod
    def fill(self, question: str, cells: Cells, table: Table, job: Job) -> bool:
        """False leaves the cells to be asked about one by one."""

    @abc.abstractmethod
    def moves_to(self, position: Any, value: int, most: int | None, job: Job) -> Iterator[Any]:
        """The moves to a value, in the rule's order. Far more than `most` are refused at once."""

    @abc.abstractmethod
    def line_size(self, position: Any) -> int:
        """A lower bound on the count of numbers in the line of best moves."""

    @abc.abstractmethod
    def explain(self) -> str: ...

    def clear(self) -> None:  # noqa: B027
        """Frees what has been computed."""


@dataclasses.dataclass(frozen=True, eq=False)
class ClassicRule(Reads):
    """A built-in game on heaps, whose rule is written as a user's would be."""

    name: str
    doc: str
    moves: Function
    #: Makes the shortcut for normal play under these options, if there is one.
    shortcut: Callable[[Options], Shortcut | None]
    #: The least possible coordinate.
    floor: int = 0
    #: Some moves leave a `Sum`.
    splits: bool = False
    #: For one of a family, the function and the argument that made its game. Pickles hold these.
    recipe: tuple[Function, Any] | None = None

    def __post_init__(self) -> None:
        described = {"__name__": self.name, "__doc__": self.doc}
        vars(self).update(described, __signature__=inspect.signature(self.moves))

    def __call__(self, *coordinates: int) -> Any:
        return self.moves(*coordinates)

    def _reads(self) -> tuple[()]:
        return ()
