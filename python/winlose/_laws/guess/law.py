"""A guessed law, as users hold it."""

import dataclasses
import functools
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from winlose._model.formula import (
    Constant,
    Coordinate,
    Node,
    Operation,
    Recognised,
    all_of,
    evaluator,
)
from winlose._model.limit import Limit, in_words
from winlose._model.markup import block, words
from winlose._model.question import WINS, Question, question_named
from winlose._model.text import brief, count, plainly
from winlose._rule.options import Function

from .code import function_of
from .diagram import diagram
from .forms import Style, write

_INTEGERS = int | np.integer


@dataclasses.dataclass(frozen=True)
class Domain:
    """The positions that a law speaks of."""

    #: Those of the coordinates that its table gave.
    names: tuple[str, ...]
    axes: tuple[Coordinate, ...]
    #: Where the axes start, and what they skip.
    limits: tuple[Limit, ...] = ()
    fixed: Mapping[int, Any] = dataclasses.field(default_factory=dict)
    #: The names of the coordinates that were left at their defaults.
    optional: tuple[str, ...] = ()
    has_start: bool = False
    start: Function | None = None
    is_of_lists: bool = False

    def __getstate__(self) -> dict[str, Any]:
        # A lambda does not pickle. Whoever proves the law has the game, and so its start.
        return vars(self) | {"start": None}

    def in_words(self) -> str:
        """What a reader would not assume."""
        told = [x for x in self.limits if x.is_upper or x.step or x.number > 1]
        fixed = (f"{self.names[place]} = {brief(value)}" for place, value in self.fixed.items())
        return ", ".join([*in_words(told, self.names), *fixed])

    @property
    def signature(self) -> inspect.Signature:
        """A law is for one number of heaps, so each `heaps[i]` is a parameter of its own."""
        kind = inspect.Parameter
        if self.names[0].startswith("*"):
            return inspect.Signature([kind(self.names[0][1:], kind.VAR_POSITIONAL)])
        plain = functools.partial(kind, kind=kind.POSITIONAL_OR_KEYWORD)
        required = [plain(name.replace("[", "_").rstrip("]")) for name in self.names]
        return inspect.Signature([*required, *(plain(n, default=None) for n in self.optional)])


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class Guess:
    """A formula, or an automaton, that fits a table. It is a claim: call it at any size.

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
    _domain: Domain
    _law: Node
    #: If the law is a test: the answers where it fails and where it holds.
    _answers: tuple[int, int] | None
    _fitted: int = 0
    _beyond: int = 0
    #: The positions that it was not fitted to and agrees with, but where the game is over.
    _finished: int = 0
    #: Some positions that do not win are drawn, so they must not be said to lose.
    _has_draws: bool = False

    def _text(self, style: Style, negated: bool = False) -> str:
        hidden = self.__signature__.parameters if style == "python" else ()
        return write(self._law, style, negated, hidden)

    @property
    def _key(self) -> str:
        names = ", ".join(axis.name for axis in self._domain.axes)
        return names if len(self._domain.axes) == 1 else f"({names})"

    @property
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

    @property
    def code(self) -> str:
        """The law as a short Python function, with its imports.

        >>> from winlose.games import chocolate
        >>> print(chocolate.guess(range(1, 60)).code)
        from winlose import is_prime
        <BLANKLINE>
        <BLANKLINE>
        def wins(n):
            return not is_prime(n)
        """
        answers = None if question_named(self.of) is WINS else self._answers
        exceptions = self._key, self.exceptions
        return function_of(self.of, self._domain.names, self._law, answers, exceptions)

    def _evaluator(self) -> Callable[[Sequence[int]], int]:
        law, exceptions = evaluator(self._law), self.exceptions
        key = operator.itemgetter(*(axis.index for axis in self._domain.axes))

        def evaluate(at: Sequence[int]) -> int:
            if exceptions and key(at) in exceptions:
                return exceptions[key(at)]
            return self._answers[bool(law(at))] if self._answers else law(at)

        return evaluate

    def __call__(self, *coordinates: Any) -> int:
        names = self._domain.names
        if names[0].startswith("*"):
            coordinates = (tuple(map(operator.index, coordinates)),)
        elif not len(names) <= len(coordinates) <= len(self.__signature__.parameters):
            raise TypeError(
                f"the guess takes {count(len(names), 'positional argument')}, "
                f"{self.__signature__}, but was given {len(coordinates)}"
            )
        if "_evaluate" not in vars(self):
            vars(self)["_evaluate"] = self._evaluator()
        plain = [operator.index(c) if isinstance(c, _INTEGERS) else c for c in coordinates]
        answer: int = vars(self)["_evaluate"](plain)
        return answer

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
        setting = self._domain.in_words()
        return (
            f"With {setting}, {subject}" if setting else subject[0].upper() + subject[1:],
            law,
            f"{but}.",
        )

    def _evidence(self) -> str:
        if not self._fitted:
            return ""
        beyond = f", {self._beyond:,} of them beyond the table" if self._beyond else ""
        over = f", not counting {self._finished:,} where the game is over" if self._finished else ""
        return (
            f" Fitted to {self._fitted:,} positions and confirmed on {self.confirmed:,} "
            f"more{beyond}{over}. This is a guess, not a proof."
        )

    def __repr__(self) -> str:
        return plainly(self._sentence())

    def _law_alone(self) -> str:
        before, law, after = self._parts("words")
        return f"{before} {law}".rstrip() + after

    def _sentence(self) -> str:
        return self._law_alone() + self._evidence()

    def _repr_latex_(self) -> str | None:
        if self._domain.is_of_lists or isinstance(self._law, Recognised):
            return None
        before, law, after = self._parts("latex")
        before, after = (text.replace("$", r"\$") for text in (before, after + self._evidence()))
        return f"{before} ${law}${after}" if law else before + after

    def _repr_html_(self) -> str | None:
        if isinstance(self._law, Recognised):
            return block(words(self._sentence()) + diagram(self._law))
        return block(words(self._sentence())) if self._domain.is_of_lists else None


def whole_guess(question: Question, law: Recognised, limits: Sequence[Limit]) -> Guess:
    """For a law that rests on a proof, and on no table of the user's."""
    axes = tuple(arg for arg in law.args if isinstance(arg, Coordinate))
    domain = Domain(tuple(axis.name for axis in axes), axes, tuple(limits))
    answers = (False, True) if question is WINS else None
    return Guess(question.name, 0, {}, domain.signature, domain, law, answers)


def tree_of(guess: Guess) -> Node:
    """The whole of a guess, its exceptions included. If it has `_answers`, this is a test."""
    tree, answers = guess._law, guess._answers
    for key, value in guess.exceptions.items():
        at = zip(guess._domain.axes, key if isinstance(key, tuple) else [key], strict=True)
        is_there = all_of(Operation("equal", (axis, Constant(x))) for axis, x in at)
        tree = Operation(
            "if", (is_there, Constant(value == answers[1] if answers else value), tree)
        )
    return tree
