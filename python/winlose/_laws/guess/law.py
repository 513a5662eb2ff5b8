"""A guessed law, as users hold it."""

import dataclasses
import functools
import operator
import re
from collections.abc import Callable
from typing import Any

from winlose._compile.source import carry_source
from winlose._model.text import brief

from .forms import Style, Tree, write

_SUBJECTS = {"outcome": "The outcome", "grundy": "The Grundy value", "remoteness": "The remoteness"}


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
    #: The number of positions that it was not fitted to, and agrees with.
    confirmed: int
    #: The answers where the law fails, by the values of the table's axes. The formula has them.
    exceptions: dict[Any, Any]
    _tree: Tree
    _is_truth: bool
    _parameters: str
    _axes: tuple[str, ...]
    #: The fixed coordinates, and the axes that start late or skip values.
    _setting: str
    _fitted: int
    _beyond: int
    #: Some positions that do not win are drawn, so they must not be said to lose.
    _has_draws: bool = False

    def _law(self, style: Style, negated: bool = False) -> str:
        if self._is_truth and self._tree[0] == "constant":
            return str(bool(self._tree[1][0]))
        return write(self._tree, self._axes, style, negated)

    @property
    def _key(self) -> str:
        return self._axes[0] if len(self._axes) == 1 else f"({', '.join(self._axes)})"

    @functools.cached_property
    def formula(self) -> str:
        """A Python expression in the coordinates' names, exact for integers, that needs no import.

        >>> from winlose.games import nim
        >>> nim.guess(range(9), range(9), of="grundy").formula
        'heaps[0] ^ heaps[1]'
        """
        law = self._law("python")
        if self.exceptions and self._is_truth:
            law = f"({law}) != ({self._key} in {{{', '.join(map(repr, self.exceptions))}}})"
        elif self.exceptions:
            law = f"{self.exceptions!r}.get({self._key}, {law})"
        return f"1 if {law} else -1" if self._is_truth and self.of == "outcome" else law

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        source = f"lambda {self._parameters}: {self.formula}"
        # A law is for one number of heaps, so each `heaps[i]` is a parameter of its own.
        source = re.sub(r"(\w)\[(\d+)\]", r"\1_\2", source)
        return carry_source(eval(source, {"__name__": __name__}), source)

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        """Lets `inspect.signature` see the coordinates."""
        return self._function

    def __call__(self, *coordinates: Any) -> Any:
        exact = (operator.index(c) if hasattr(c, "__index__") else c for c in coordinates)
        return self._function(*exact)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def _parts(self, style: Style) -> tuple[str, str, str]:
        """The words before the law, the law, and those after it."""
        fails = "fails to win" if self._has_draws else "loses"
        if not self._is_truth:
            subject, law = f"{_SUBJECTS[self.of]} is", self._law(style)
        elif self._tree[0] == "constant":
            subject, law = f"The mover always {'wins' if self._tree[1][0] else fails}", ""
        else:
            # Say it the way round that needs fewer negations.
            counts = [
                sum(map(self._law("words", flip).count, ("≠", "∉", " not ")))
                for flip in (False, True)
            ]
            loses = counts[1] < counts[0]
            subject, law = (
                f"The mover {fails if loses else 'wins'} exactly when",
                self._law(style, loses),
            )
        listed = (
            brief(at) if self._is_truth else f"{brief(at)} ({value})"
            for at, value in self.exceptions.items()
        )
        but = f", except at {self._key} = {', '.join(listed)}" if self.exceptions else ""
        beyond = f", {self._beyond:,} of them beyond the table" if self._beyond else ""
        return (
            f"With {self._setting}, t{subject[1:]}" if self._setting else subject,
            law,
            f"{but}. Fitted to {self._fitted:,} positions and confirmed on {self.confirmed:,} "
            f"more{beyond}. This is a guess, not a proof.",
        )

    def __repr__(self) -> str:
        before, law, after = self._parts("words")
        return f"{before} {law}".rstrip() + after

    def _repr_latex_(self) -> str:
        before, law, after = self._parts("latex")
        before, after = (text.replace("$", r"\$") for text in (before, after))
        return f"{before} ${law}${after}" if law else before + after
