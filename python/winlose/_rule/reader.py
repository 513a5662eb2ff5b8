"""Reading a user's rule, and naming the mistakes in it.

The Rust core reads ordinary moves by itself, and calls in here for all the rest.
"""

import contextlib
import numbers
import sys
import types
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any, NoReturn, Self

import numpy as np

from winlose import _core
from winlose._model.errors import LimitError
from winlose._model.move import Move, retargeted, target
from winlose._model.outcome import Outcome
from winlose._model.place import describe_line, is_ours
from winlose._model.position import BadValue, Position, plain
from winlose._model.sum import NO_SCORES_IN_SUMS, NO_TURNS_IN_SUMS, Sum, is_sum, map_parts, parts_of
from winlose._model.text import brief, count, line_of_play

from .keys import Keys
from .objects import is_mutable
from .options import Function, Options
from .running import Moves, Result, probed, read_ahead, rehearse
from .signature import Signature, add_position_note
from .watch import Disturbed, Watch

#: Gives equal values for positions that count as one.
Name = Callable[[Position], Hashable]
#: What tells apart the moves to one position. All are false for a plain move.
Details = Callable[[Any], tuple[Hashable, ...]]

_INTEGERS = (
    "a score is an integer; write // in place of /, and multiply all scores by a common "
    "denominator if they are fractions"
)


def _depth(value: object) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, tuple | frozenset) else 0


def _list_depth(value: object) -> int:
    """By the first items, so that it costs little."""
    depth = 0
    while isinstance(value, list | tuple) and depth < _core.MAX_NESTING:
        if not value:
            return _core.MAX_NESTING
        value, depth = value[0], depth + 1
    return depth + (value.ndim if isinstance(value, np.ndarray) else 0)


def _is_whole(value: object) -> bool:
    """It cannot be a part of a position."""
    return type(value) is Sum or type(value) is Move


def _is_integer(value: object) -> bool:
    return isinstance(value, numbers.Integral | np.bool_) and not isinstance(value, Outcome)


def _is_placed(error: Exception, position: Position) -> bool:
    """Whether it names the position already, as when it comes by way of a watched call."""
    place = f"at the position {brief(position)}"
    notes = getattr(error, "__notes__", ())
    is_a_mistake = type(error) in (TypeError, ValueError) and str(error).startswith(place)
    return is_a_mistake or any(note.endswith(place) for note in notes)


class Reader:
    generator_type = types.GeneratorType
    sum_type = Sum
    move_type = Move

    def __init__(
        self, rule: Function, signature: Signature, options: Options, watch: Watch
    ) -> None:
        self.rule, self._options, self._watch = rule, options, watch
        self._signature = signature
        self.bare, self.scoring = signature.bare, options.scoring
        self.least_length = len(signature.names)
        self.keys = Keys(options.key, signature, watch) if options.key else None
        self.key = self.keys and self.keys.of_part
        #: That of what the memo knows every position by, if those are tuples of one length.
        self.length = None if signature.bare or signature.rest or self.keys else self.least_length
        #: The identity of the latest error, and the position at which it arose.
        self._blamed: tuple[int, Position] = (0, None)

    @property
    def itself(self) -> Self:
        return self

    @property
    def valid(self) -> Function | None:
        return self._watch.uncached(self._options.valid)

    @property
    def bound(self) -> Function | None:
        return self._watch.uncached(self._options.bound)

    def _call(self, role: str, function: Function, position: Position) -> Any:
        self._watch.has_run = True
        try:
            return function(*self._signature.coordinates(position))
        except Exception as error:
            self.blame(error, role, position)
            raise

    def passes(self, role: str, position: Position) -> bool:
        """What the option `valid` or `bound` says of the position."""
        test = getattr(self, role)
        verdict = True if test is None else self._call(role, test, position)
        if verdict is None:
            self.no_verdict(role, position)
        return bool(verdict)

    def open(self, position: Position) -> tuple[Moves | Result, int]:
        """Calls the rule with due care. The core may then make so many calls by itself."""
        watch = self._watch
        if watch.is_due():
            moves: Moves | Result = probed(self._start, self._checked, position, watch)
        elif watch.reads_ahead:
            moves = read_ahead(self._start, self._checked, position, watch)
        else:
            moves = self._start(position)
        return moves, watch.calls_to_skip()

    def _start(self, position: Position) -> Moves | Result:
        given = self._call("the rule", self.rule, position)
        return given if isinstance(given, types.GeneratorType) else self.returned(position, given)

    def admit(self, position: Position) -> Position:
        """What the search may hold in place of a position that comes from outside it."""
        if not is_mutable(position):
            return position
        watch = self._watch
        rehearse(self._start, position, watch)
        if watch.objects.are_copied:
            copy = watch.objects.copy(position)
            return copy if self.keys else watch.objects.merged(copy)
        watch.adopt(position)
        return position

    def release(self) -> None:
        """Ends a search. What is kept under a key holds if the user goes on to change the board."""
        if self.keys and not self.keys.hold_objects:
            self._watch.release()

    def moves(
        self, position: Position, name: Name | None, details: Details | None = None
    ) -> Iterator[tuple[Hashable, Any]]:
        """The possible next positions, each after its name, without repeats of a name.

        With `details` a `Move` stays one, and is a repeat only if those are the same too.
        """
        if is_mutable(position):
            rehearse(self._start, position, self._watch)
        seen: set[Position] = set()
        skipped, iterator = 0, None
        for iterator, yielded in self._yields(position):
            move = self._checked(position, iterator, yielded)
            known = to = target(move)
            is_valid = not self.valid or all(self.passes("valid", part) for part in parts_of(to))
            if is_valid and name:
                known = name(to)
            if details is None:
                move = to
            elif move is not to and any(told := details(move)):
                known = Move, known, told
            if not is_valid or known in seen:
                skipped += 1
                if skipped == _core.MAX_MOVES:
                    break
            else:
                seen.add(known)
                yield known, move
        else:
            return
        raise LimitError(
            f"{self._where(position, iterator)} has yielded {_core.MAX_MOVES:,} repeated or "
            "impossible moves, which is the limit; a rule must stop yielding by itself, as "
            "valid=... and bound=... do not end its loops"
        )

    def _yields(self, position: Position) -> Iterator[tuple[Moves, object]]:
        """Each with its source. If the rule proves to need more care, it is called again."""
        watch, given = self._watch, 0
        while True:
            version, (moves, _), number = watch.version, self.open(position), 0
            if isinstance(moves, Result):
                return
            while version == watch.version:
                try:
                    yielded = next(moves)
                except StopIteration as stop:
                    if stop.value is not None:
                        self.stated(position, stop.value, number > 0)
                    return
                except Disturbed:
                    break
                except Exception as error:
                    self.blame(error, "the rule", position)
                    raise
                number += 1
                if number > given:
                    given = number
                    yield moves, yielded

    def last_score(self, position: Position) -> int:
        """What the rule of a scoring game returns, at a position with no possible move."""
        (moves, _), has_yielded = self.open(position), False
        if isinstance(moves, Result):
            return moves
        try:
            while True:
                next(moves)
                has_yielded = True
        except StopIteration as stop:
            return 0 if stop.value is None else self.stated(position, stop.value, has_yielded)

    def blame(self, error: BaseException, role: str, position: Position) -> None:
        if isinstance(error, Exception) and not _is_placed(error, position):
            add_position_note(error, role, position)
            self._blamed = id(error), position

    def trace(self, error: BaseException, line: list[Position], length: int) -> None:
        """Notes how the search came to the position of an error."""
        (blamed, position), self._blamed = self._blamed, (0, None)
        # The search has not entered a position whose first call fails.
        if blamed == id(error) and line and line[-1] is not position:
            line, length = [*line, position], length + 1
        if not isinstance(error, Exception) or length < 2:
            return
        error.add_note(f"winlose: the search came there by {line_of_play(line, length)}")
        if self.bare and isinstance(line[-1], tuple | range) and isinstance(line[-2], int):
            error.add_note(
                f"winlose: the rule has the one coordinate {self._signature.names[0]}, so the "
                f"{type(line[-1]).__name__} it yielded at {brief(line[-2])} was taken as one "
                "value; yield a bare value, or use `yield from` for several moves, or wl.Sum(...) "
                "for independent parts"
            )

    def no_verdict(self, role: str, position: Position) -> NoReturn:
        raise TypeError(
            f"{role} returned None at the position {brief(position)}; it must return True or False"
        )

    def returned(self, position: Any, value: object) -> Moves | Result:
        """The moves, or the result, of a rule that is no generator."""
        if value is None or (type(value) is list and type(position) is not list):
            return iter(value or ())
        if isinstance(value, Iterable) and not self._could_be_position(value, position):
            return iter(value)
        return self.stated(position, value, has_yielded=False)

    def _could_be_position(self, value: Iterable[object], position: object) -> bool:
        if isinstance(value, list) and isinstance(position, list):
            # Moves are often returned as a list, so only a board's own likeness is refused.
            is_alike = len(value) == len(position) and not any(map(_is_whole, value))
            return is_alike and _list_depth(value) == _list_depth(position) < _core.MAX_NESTING
        if isinstance(value, tuple):
            if not isinstance(position, tuple) or not (
                self.bare or self._signature.fits(len(value))
            ):
                return False
        elif not (isinstance(value, frozenset) and isinstance(position, frozenset)):
            return isinstance(value, str | bytes | Sum) or type(value) is type(position)
        # Several positions nest deeper than one.
        depth = _depth(position)
        return bool(value) and not any(_is_whole(item) or _depth(item) >= depth for item in value)

    def stated(self, position: Position, value: Any, has_yielded: bool) -> Result:
        """What the rule returned: an `Outcome`, or in a scoring game an `int`."""
        is_result = _is_integer(value) if self.scoring else isinstance(value, Outcome)
        if is_result and not has_yielded:
            return int(value) if self.scoring else Outcome(value)
        results = "the mover's last score" if self.scoring else "wl.WIN, wl.LOSS or wl.DRAW"
        if is_result:
            mend = " after a yield; a result must come first, so test for the end before any yield"
        elif isinstance(value, Outcome):
            mend = (
                ", but with scoring=True the totals say who wins; return the integer that the "
                "mover collects at the end, such as 0, or leave out scoring=True"
            )
        elif self.scoring and isinstance(value, numbers.Number):
            mend = f", but {_INTEGERS}"
        elif isinstance(value, int | float):
            mend = (
                "; a result is wl.WIN, wl.LOSS or wl.DRAW for the player to move, and a next "
                "position is given with yield"
                + ". If it is a score, give the game the option scoring=True"
                * (type(value) is not bool)
            )
        elif isinstance(value, Iterable) and not self._could_be_position(value, position):
            mend = ", but it is a generator; write `yield from` in place of `return`"
        else:
            mend = ", which could be one position" * isinstance(value, tuple | frozenset | list) + (
                f"; yield each next position, or return a list of them, or return {results}"
            )
        error = TypeError(f"{self._where(position)} returned {brief(value)}{mend}")
        self._blamed = id(error), position
        raise error

    def tidy(self, position: Position, iterator: Iterator[object], yielded: object) -> Position:
        """What the search holds for a yielded position or sum.

        It is a `Move` only if it has a score or an extra turn, and then it holds no sum.
        """
        move = self._checked(position, iterator, yielded)
        if type(move) is Move and not (move.score or move.again):
            move = move.position
        merged = self._watch.objects.merged
        return move if self.keys else retargeted(lambda to: map_parts(merged, to), move)

    def _checked(self, position: Position, iterator: Moves, yielded: object) -> Position:
        """A yielded position, sum or `Move`, with Python's own ints and its defaults filled in."""
        kind: type[Exception] = TypeError
        try:
            move = map_parts(self._whole, target(yielded))
        except BadValue as bad:
            problem = f"{bad}{self._likely_meaning(yielded, iterator)}"
        else:
            if is_sum(move) and (problem := self._fault_of_sum(yielded)):
                kind = ValueError
            elif type(yielded) is not Move:
                return move
            elif not (problem := self._fault_of_fields(yielded)):
                return Move(move, int(yielded.score), bool(yielded.again), yielded.name)
        verb = "yielded" if isinstance(iterator, types.GeneratorType) else "listed"
        raise kind(f"{self._where(position, iterator)} {verb} {brief(yielded)}: {problem}")

    def _fault_of_sum(self, yielded: object) -> str:
        if self.scoring:
            return NO_SCORES_IN_SUMS
        return NO_TURNS_IN_SUMS if type(yielded) is Move and yielded.again else ""

    def _fault_of_fields(self, move: Move) -> str:
        if not _is_integer(move.score):
            if isinstance(move.score, Outcome | numbers.Number):
                return _INTEGERS
            return "a score is an integer, and the fields are Move(position, score, again, name)"
        if move.score and not self.scoring:
            return (
                "a score needs the option scoring=True, as in @wl.game(scoring=True); without it "
                "the game is won by the last move"
            )
        if getattr(move.again, "ndim", 0):
            return "again is True or False, and the fields are Move(position, score, again, name)"
        return ""

    def _likely_meaning(self, yielded: object, iterator: Iterator[object]) -> str:
        """A second mend, where the mistake may be in the number of moves or parts."""
        several = (list, set, Iterator)
        if type(yielded) is Move:
            is_spread = not self.bare and not isinstance(yielded.position, tuple)
            return ". A Move takes the whole position first: wl.Move((a, b), score=...)" * is_spread
        if is_sum(yielded):
            if len(yielded.parts) == 1 and isinstance(yielded.parts[0], several):
                return ". If those are the parts, unpack them: wl.Sum(*parts)"
            return ". Each part of a Sum is a whole position"
        if not isinstance(iterator, types.GeneratorType):
            return ". Each item of what is returned is a whole position"
        if isinstance(yielded, several):
            return ". If those are several moves, write `yield from`"
        return ""

    def _whole(self, yielded: object) -> Position:
        signature = self._signature
        try:
            position = plain(yielded, has_key=self.keys is not None)
        except BadValue as bad:
            raise BadValue(f"a position cannot be or hold {bad}") from None
        if signature.bare:
            return position
        if not isinstance(position, tuple):
            mend = f"yield {signature.describe_count()}"
            if signature.fits(1):
                mend = "a tuple of one is written (x,)"
            if signature.fits(1) and signature.defaults:
                mend += ", and a parameter that is only a setting goes after a star: (x, *, ...)"
            raise BadValue(f"that is one value, but a position is a tuple {signature}; {mend}")
        if not signature.fits(len(position)):
            raise BadValue(
                f"that has {count(len(position), 'coordinate')}, but a position is {signature}; "
                f"yield {signature.describe_count()}"
            )
        return signature.completed(tuple(position))

    def _where(self, position: Position, iterator: Any = None) -> str:
        while isinstance(getattr(iterator, "gi_yieldfrom", None), types.GeneratorType):
            iterator = iterator.gi_yieldfrom
        frame = getattr(iterator, "gi_frame", None)
        frame = None if frame and is_ours(frame.f_code.co_filename) else frame
        place = (frame.f_code.co_filename, frame.f_lineno) if frame else self._last_line(position)
        line = f" ({describe_line(*place)})" if place else ""
        return f"at the position {brief(position)} the rule{line}"

    def _last_line(self, position: Position) -> tuple[str, int] | None:
        """Runs the rule again to see where it returns: a finished frame keeps no line."""
        place = None

        def watch(frame: types.FrameType, event: str, _: object) -> Any:
            nonlocal place
            if event == "return" and not is_ours(frame.f_code.co_filename):
                place = frame.f_code.co_filename, frame.f_lineno
            return watch

        coordinates, tracer = self._signature.coordinates(position), sys.gettrace()
        with contextlib.suppress(Exception):
            try:
                sys.settrace(watch)
                given = self.rule(*coordinates)
                if isinstance(given, types.GeneratorType):
                    deque(islice(given, _core.MAX_MOVES), maxlen=0)
            finally:
                sys.settrace(tracer)
        return place
