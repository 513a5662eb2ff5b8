"""A guessed law, as users hold it."""

import dataclasses
import functools
import inspect
import operator
from collections.abc import Callable, Sequence
from typing import Any

from winlose._model.question import WINS, question_named
from winlose._model.text import brief, count, plainly

from .forms import Style, write
from .tree import Constant, Coordinate, Node, Operation, evaluator


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Guess:
    """A formula that fits a table. It is a claim: call it on coordinates of any size.

    >>> from winlose.games import peas
    >>> law = peas.using(theorem=False).guess(range(12), range(12))
    >>> law.formula, law(10**30, 5)
    ('mine > theirs', True)
    """

    __module__ = "winlose"

    #: The question that it answers.
    of: str
    #: The number of positions, still in play, that it was not fitted to and agrees with.
    confirmed: int
    #: The answers where the law fails, by the values of the table's axes. The formula has them.
    exceptions: dict[Any, int]
    #: The coordinates that it takes, where `inspect.signature` looks for them.
    __signature__: inspect.Signature
    _required: int
    _law: Node
    #: If the law is a test: the answers where it fails and where it holds.
    _answers: tuple[int, int] | None
    _axes: tuple[Coordinate, ...]
    #: The fixed coordinates, and the axes that start late or skip values.
    _setting: str
    _fitted: int
    _beyond: int
    #: The positions that it was not fitted to and agrees with, but where the game is over.
    _finished: int = 0
    #: Some positions that do not win are drawn, so they must not be said to lose.
    _has_draws: bool = False

    def _text(self, style: Style, negated: bool = False) -> str:
        hidden = self.__signature__.parameters if style == "python" else ()
        return write(self._law, style, negated, hidden)

    @property
    def _key(self) -> str:
        names = ", ".join(axis.name for axis in self._axes)
        return names if len(self._axes) == 1 else f"({names})"

    @functools.cached_property
    def formula(self) -> str:
        """A Python expression in the coordinates' names, exact for integers, that needs no import.

        >>> from winlose.games import nim
        >>> nim.guess(range(9), range(9), of="grundy").formula
        'heaps[0] ^ heaps[1]'
        """
        law = self._text("python")
        if self.exceptions and self._answers:
            law = f"({law}) != ({self._key} in {{{', '.join(map(repr, self.exceptions))}}})"
        elif self.exceptions:
            law = f"{self.exceptions!r}.get({self._key}, {law})"
        if self._answers and question_named(self.of) is not WINS:
            return f"{self._answers[1]} if {law} else {self._answers[0]}"
        return law

    @functools.cached_property
    def _evaluate(self) -> Callable[[Sequence[int]], int]:
        law, exceptions = evaluator(self._law), self.exceptions
        key = operator.itemgetter(*(axis.index for axis in self._axes))

        def evaluate(at: Sequence[int]) -> int:
            if exceptions and key(at) in exceptions:
                return exceptions[key(at)]
            return self._answers[bool(law(at))] if self._answers else law(at)

        return evaluate

    def __call__(self, *coordinates: Any) -> int:
        if not self._required <= len(coordinates) <= len(self.__signature__.parameters):
            raise TypeError(
                f"the guess takes {count(self._required, 'positional argument')}, "
                f"{self.__signature__}, but was given {len(coordinates)}"
            )
        return self._evaluate(
            [operator.index(c) if hasattr(c, "__index__") else c for c in coordinates]
        )

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _parts(self, style: Style) -> tuple[str, str, str]:
        """The words before the law, the law, and those after it."""
        fails = "fails to win" if self._has_draws else "loses"
        if not self._answers:
            subject, law = f"{question_named(self.of).noun} is", self._text(style)
        elif isinstance(self._law, Constant):
            subject, law = f"the mover always {'wins' if self._law.value else fails}", ""
        else:
            # Say it the way round that needs fewer negations.
            counts = [
                sum(map(self._text("words", flip).count, ("≠", "∉", " not ")))
                for flip in (False, True)
            ]
            loses = counts[1] < counts[0]
            subject, law = (
                f"the mover {fails if loses else 'wins'} exactly when",
                self._text(style, loses),
            )
        listed = (
            brief(at) if self._answers else f"{brief(at)} ({value})"
            for at, value in self.exceptions.items()
        )
        but = f", except at {self._key} = {', '.join(listed)}" if self.exceptions else ""
        beyond = f", {self._beyond:,} of them beyond the table" if self._beyond else ""
        over = f", not counting {self._finished:,} where the game is over" if self._finished else ""
        return (
            f"With {self._setting}, {subject}"
            if self._setting
            else subject[0].upper() + subject[1:],
            law,
            f"{but}. Fitted to {self._fitted:,} positions and confirmed on {self.confirmed:,} "
            f"more{beyond}{over}. This is a guess, not a proof.",
        )

    def __repr__(self) -> str:
        return plainly(self._sentence())

    def _sentence(self) -> str:
        before, law, after = self._parts("words")
        return f"{before} {law}".rstrip() + after

    def _repr_latex_(self) -> str:
        before, law, after = self._parts("latex")
        before, after = (text.replace("$", r"\$") for text in (before, after))
        return f"{before} ${law}${after}" if law else before + after


def tree_of(guess: Guess) -> Node:
    """The whole of a guess, its exceptions included."""
    tree = guess._law
    for key, value in guess.exceptions.items():
        at = zip(guess._axes, key if isinstance(key, tuple) else [key], strict=True)
        tests = (Operation("equal", (axis, Constant(x))) for axis, x in at)
        is_there = functools.reduce(lambda a, b: Operation("and", (a, b)), tests)
        tree = Operation("if", (is_there, Constant(value), tree))
    return tree
