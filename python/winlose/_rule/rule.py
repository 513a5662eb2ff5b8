"""A game's rule under its options, whether it is built in or a user's."""

import dataclasses
import functools
import inspect
import warnings
from collections.abc import Hashable, Iterator

from winlose._model.move import Move
from winlose._model.position import Position
from winlose._model.question import GRUNDY, REMOTENESS, SCORE, Question
from winlose._model.sum import (
    NO_SCORES_IN_SUMS,
    NO_TURNS_IN_SUMS,
    Sum,
    is_sum,
    map_parts,
    moves_in_sum,
    parts_of,
)
from winlose._model.text import brief

from .bytecode import never_gives_moves
from .declaration import Declaration
from .domain import CoreNumbers, Domain, Heaps
from .exact import exact
from .objects import is_mutable
from .options import Function, Options, is_function
from .reader import Details, Name, Reader
from .signature import Signature, name_of, require_function
from .watch import Watch

_CACHED = type(functools.cache(len))


class Rule:
    """It knows the moves and the possible positions, and nothing of who wins."""

    def __init__(
        self, source: Function | Declaration, options: Options, *, is_watched: bool = True
    ) -> None:
        self.declared = source if isinstance(source, Declaration) else Declaration(_plain(source))
        self.function = self.declared.function
        self.name = self.declared.name or name_of(self.function)
        self.doc = self.declared.doc or inspect.getdoc(self.function)
        self.options = options
        if options.scoring and self.declared.recipe:
            raise ValueError(
                f"the moves of {self.name} have no scores, so it cannot have scoring=True; write "
                "a rule that yields wl.Move(position, score=...)"
            )
        self.signature = _signature(self.function, options)
        self.domain = _domain(self.declared, self.signature)
        #: The options, with the domain as a part of `valid`.
        self.search_options = dataclasses.replace(options, valid=self.domain.within(options.valid))
        #: The user's code that answers depend on, which may change between questions.
        self.user_functions = [
            function
            for function in (self.function, options.valid, options.bound, options.key)
            if function and not (function is self.function and self.declared.recipe)
        ]
        self.watch = Watch(self.user_functions if is_watched else [])
        self.reader = Reader(self.function, self.signature, self.search_options, self.watch)
        #: Gives a position's key, if the game has that option.
        self.key_of: Name | None = self.reader.keys.of if self.reader.keys else None

    @property
    def in_python(self) -> Function | None:
        """The rule as a proof reads it."""
        return self.declared.twin if self.declared.core else self.function

    @property
    def proof_options(self) -> Options:
        own, given = self.declared.twin_valid, self.search_options.valid
        valid = (lambda *at: own(*at) and given(*at)) if own and given else own or given
        return dataclasses.replace(self.search_options, valid=valid)

    def require(self, question: Question) -> None:
        """Refuses a question that this kind of game has no answer to."""
        if not self.options.scoring:
            if question is SCORE:
                raise TypeError(
                    f"{self.name} is won or lost, and has no score; if its moves have scores, "
                    "give it the option scoring=True"
                )
        elif question is GRUNDY or question is REMOTENESS:
            raise ValueError(
                f"{question.noun} is not defined in a game with scoring=True; ask for its score"
            )

    def refuse_sum(self, position: Position) -> None:
        if self.options.scoring and is_sum(position):
            raise ValueError(f"{brief(position)} is no position, since {NO_SCORES_IN_SUMS}")

    def fault(self, position: Position) -> str | None:
        """Why a position, which is no sum, is impossible."""
        if fault := self.domain.fault(position):
            return fault
        is_valid = not self.options.valid or self.reader.passes("valid", position)
        return None if is_valid else "valid returns False for it"

    def is_beyond(self, position: Position) -> bool:
        """Whether any part of it lies beyond the bound."""
        return not all(self.reader.passes("bound", part) for part in parts_of(position))

    def moves(self, position: Position) -> Iterator[Position]:
        """The possible next positions in the rule's order, without repeats."""
        return self._moves(position, self.key_of)

    def full_moves(self, position: Position) -> Iterator[Move]:
        """As `moves`, with a position once for each score and turn with which it is reached."""
        return self._full_moves(position, self.key_of, _effects)

    def every_move(self, position: Position) -> Iterator[Move]:
        """With those that differ only in name, or though their keys are equal: all are choices."""
        return self._full_moves(position, self.exactly if self.key_of else None, _looks)

    def _full_moves(self, position: Position, name: Name | None, told: Details) -> Iterator[Move]:
        if self.declared.recipe:
            return map(Move, self._moves(position, name))
        if is_sum(position):
            return self._full_moves_in_sum(position, name, told)
        moves = self.reader.moves(position, name, told)
        return (move if type(move) is Move else Move(move) for _, move in moves)

    def _full_moves_in_sum(self, position: Sum, name: Name | None, told: Details) -> Iterator[Move]:
        called = None

        def moves_in(part: Position) -> Iterator[Position]:
            nonlocal called
            for move in self._full_moves(part, name, told):
                if move.again:
                    raise ValueError(f"{brief(part)} has {brief(move)}, but {NO_TURNS_IN_SUMS}")
                called = move.name
                yield move.position

        return (Move(to, name=called) for to in moves_in_sum(moves_in, position, name))

    def _moves(self, position: Position, name: Name | None) -> Iterator[Position]:
        if is_sum(position):
            return moves_in_sum(lambda part: self._moves(part, name), position, name)
        if self.declared.core and not (self.options.valid or name):
            moves: Iterator[Position] = self.function(*self.signature.coordinates(position))
            return moves
        return (move for _, move in self.reader.moves(position, name))

    def named_moves(self, position: Position, name: Name) -> Iterator[tuple[Hashable, Position]]:
        """Each after its name, which is worked out once."""
        if is_sum(position):
            return ((name(move), move) for move in self._moves(position, name))
        return self.reader.moves(position, name)

    def namer(self) -> Name:
        """Tells when positions are one to a search."""
        if self.key_of:
            return self.key_of
        state = self.watch.objects.keys()
        return lambda p: map_parts(state, p) if is_mutable(p) else p

    def exactly(self, position: Position) -> Hashable:
        """Equal for equal positions, hashable or not."""
        key_of = self.key_of
        return map_parts(lambda p: (key_of(p), exact(p)), position) if key_of else position

    def allows(self, position: Position, move: Position) -> bool | None:
        """Whether the move is legal, if that is known without reading the moves."""
        is_known = not self.options.valid and not is_sum(position)
        return self.declared.allows(position, move) if self.declared.allows and is_known else None


def _effects(move: Move) -> tuple[int, bool]:
    return move.score, move.again


def _looks(move: Move) -> tuple[int, bool, str]:
    return move.score, move.again, "" if move.name is None else str(move.name)


def _plain(function: Function) -> Function:
    if is_function(function) and not (
        inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    ):
        # The search has a memo of its own, and a cache would hand back used-up iterators.
        while isinstance(function, _CACHED):
            function = function.__wrapped__
        _warn_if_moveless(function)
        return function
    mend = "; change a game's options with game.using(...)" if hasattr(function, "using") else ""
    if inspect.isgenerator(function):
        mend = "; pass the function itself, without calling it"
    raise TypeError(
        f"a rule is a plain function that yields the next positions, not {brief(function)}{mend}"
    )


def _warn_if_moveless(function: Function) -> None:
    code = getattr(getattr(function, "func", function), "__code__", None)
    if code and never_gives_moves(code):
        words = (
            f"the rule {name_of(function)} has no yield and never returns any moves, so the game "
            "is over at every position; yield each next position, or return the list of them"
        )
        warnings.warn_explicit(words, UserWarning, code.co_filename, code.co_firstlineno)


def _signature(function: Function, options: Options) -> Signature:
    signature = Signature(function, "the rule", has_key=options.key is not None)
    if not signature.names and signature.rest is None:
        raise TypeError("the rule has no parameters; give it one for each coordinate of a position")
    for role, test in (("valid", options.valid), ("bound", options.bound), ("key", options.key)):
        if test is not None and signature.rest is None:
            require_function(role, test, signature.names)
    return signature


def _domain(declared: Declaration, signature: Signature) -> Domain:
    if declared.core:
        return CoreNumbers(signature, declared.core, declared.last)
    return Domain() if declared.floor is None else Heaps(signature, declared.floor)
